// Package app holds the use cases of search: keeping the index, and asking it.
package app

import (
	"context"
	"sync/atomic"
	"time"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/chat"
	"example.com/bothy/services/server/internal/modules/files"
	"example.com/bothy/services/server/internal/modules/identity"
	"example.com/bothy/services/server/internal/modules/messaging"
	"example.com/bothy/services/server/internal/modules/search/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/internal/platform/core"
)

// Ports are the modules that search uses.
type Ports struct {
	People   identity.Directory
	Channels chat.Directory
	Threads  chat.ThreadReader
	Messages messaging.Reader
	Texts    files.Texts
}

// Service keeps and serves the index.
type Service struct {
	core.Services
	Ports
	settings                     config.File
	queries, deferred, replanned *sqlcgen.Queries
	// importSeenAt is when the follower last met a batch of an import.
	importSeenAt atomic.Pointer[time.Time]
}

// New returns the service and registers its job.
func New(services core.Services, settings config.File, ports Ports) *Service {
	s := &Service{
		Services:  services,
		Ports:     ports,
		settings:  settings,
		queries:   sqlcgen.New(services.DB),
		deferred:  sqlcgen.New(txn.Deferred{}),
		replanned: sqlcgen.New(txn.Replanned{DB: services.DB}),
	}
	s.registerJobs(settings.CleanupInterval)
	return s
}

// OnThreadMoved moves the documents of a thread. It must run after the messages
// have moved, which has waited for an indexer that held some of them.
func (s *Service) OnThreadMoved(ctx context.Context, event chat.ThreadMoved) error {
	anyFiles, err := s.queries.MoveDocuments(ctx, sqlcgen.MoveDocumentsParams{
		ThreadID: event.ThreadID, ChannelID: event.ToChannelID,
	})
	if err != nil || !anyFiles {
		return err
	}
	return s.Jobs.Insert(ctx, indexFilesJob{}, nil)
}

// texts returns what a message itself holds, with the title that it is found by. A deleted one has nothing.
func texts(m api.Message, title string) []string {
	list := append(textAndNames(m), title)
	for _, attachment := range m.Attachments {
		list = append(list, attachment.File.Transcript.Text)
	}
	return list
}

func textAndNames(m api.Message) []string {
	list := []string{m.ContentMd}
	for _, attachment := range m.Attachments {
		list = append(list, attachment.File.OriginalName)
	}
	return list
}
