package wire

import (
	"example.com/bothy/services/server/internal/chat"
	"example.com/bothy/services/server/internal/messaging"
	"example.com/bothy/services/server/internal/platform/core"
	searchhttp "example.com/bothy/services/server/internal/search/adapters/httpapi"
	searchapp "example.com/bothy/services/server/internal/search/app"
)

type searchDeps struct {
	Channels chat.Directory
	Messages messaging.Reader
}

type searchHandler = searchhttp.Handler

type searchModule struct {
	*searchapp.Service
	Handler searchHandler
}

func newSearch(s core.Services, deps searchDeps) *searchModule {
	service := searchapp.New(s, deps.Messages)
	return &searchModule{Service: service, Handler: searchHandler{Service: service}}
}
