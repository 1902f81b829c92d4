// Package app holds the use cases of search: keeping the index, and asking it.
package app

import (
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/chat"
	"example.com/bothy/services/server/internal/modules/messaging"
	"example.com/bothy/services/server/internal/modules/search/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/platform/core"
)

// Service keeps and serves the index.
type Service struct {
	core.Services
	messages                     messaging.Reader
	queries, deferred, replanned *sqlcgen.Queries
}

// New returns the service.
func New(services core.Services, messages messaging.Reader) *Service {
	return &Service{
		Services:  services,
		messages:  messages,
		queries:   sqlcgen.New(services.DB),
		deferred:  sqlcgen.New(txn.Deferred{}),
		replanned: sqlcgen.New(txn.Replanned{DB: services.DB}),
	}
}

// OnMessageDeleted removes the document of a message. The indexer cannot put
// it back, because it holds a message while it copies it.
func (s *Service) OnMessageDeleted(ctx context.Context, event messaging.MessageDeleted) error {
	return s.deferred.DeleteDocuments(ctx, []ids.ID{event.MessageID})
}

// OnThreadMoved moves the documents of a thread. It must run after the messages
// have moved, which has waited for an indexer that held some of them.
func (s *Service) OnThreadMoved(ctx context.Context, event chat.ThreadMoved) error {
	return s.deferred.MoveDocuments(ctx, sqlcgen.MoveDocumentsParams{
		ThreadID: event.ThreadID, ChannelID: event.ToChannelID,
	})
}

// texts returns what can be found of a message. A deleted one has nothing.
func texts(m api.Message) []string {
	list := []string{m.ContentMd}
	for _, attachment := range m.Attachments {
		list = append(list, attachment.File.OriginalName)
	}
	return list
}
