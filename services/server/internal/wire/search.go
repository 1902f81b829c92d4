package wire

import (
	"context"
	"errors"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/chat"
	"example.com/bothy/services/server/internal/messaging"
	"example.com/bothy/services/server/internal/platform/core"
)

type searchDeps struct {
	Channels chat.Directory
	Messages messaging.Reader
}

type searchHandler struct{}

func (searchHandler) Search(context.Context, api.SearchRequestObject) (api.SearchResponseObject, error) {
	return nil, errors.New("the search module is not wired")
}

type searchModule struct {
	Handler          searchHandler
	OnMessageDeleted func(context.Context, messaging.MessageDeleted) error
	OnThreadMoved    func(context.Context, chat.ThreadMoved) error
	// Follow keeps the index current until the context ends.
	Follow func(context.Context)
	// CatchUp indexes everything up to the end of the log.
	CatchUp func(context.Context) error
}

func newSearch(core.Services, searchDeps) *searchModule {
	return &searchModule{
		OnMessageDeleted: func(context.Context, messaging.MessageDeleted) error { return nil },
		OnThreadMoved:    func(context.Context, chat.ThreadMoved) error { return nil },
		Follow:           func(context.Context) {},
		CatchUp:          func(context.Context) error { return nil },
	}
}
