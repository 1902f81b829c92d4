package wire

import (
	"context"
	"fmt"
	"sync"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/modules/chat"
	"example.com/bothy/services/server/internal/modules/files"
	"example.com/bothy/services/server/internal/modules/files/adapters/clamd"
	"example.com/bothy/services/server/internal/modules/files/adapters/fs"
	"example.com/bothy/services/server/internal/modules/files/adapters/httpapi"
	filejobs "example.com/bothy/services/server/internal/modules/files/adapters/jobs"
	"example.com/bothy/services/server/internal/modules/files/adapters/s3"
	"example.com/bothy/services/server/internal/modules/files/app"
	"example.com/bothy/services/server/internal/modules/identity"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/internal/platform/core"
)

// fileDeps are the ports that the files module uses.
type fileDeps struct {
	Chat       chat.Directory
	Principals identity.Principals
	Drafts     files.Drafts
	// Works says that this process runs jobs, and so needs a scanner.
	Works bool
}

type fileHandler = *httpapi.Handler

// fileModule is what the rest of the server uses of the files module.
type fileModule struct {
	Handler       fileHandler
	Attachments   files.Attachments
	Host          files.Host
	OnThreadMoved func(context.Context, chat.ThreadMoved) error
	// Scanner describes the scanner as it is now.
	Scanner func(context.Context) api.Scanner
	// AwaitScanner blocks while the private clamd loads its signatures, or until the context ends.
	AwaitScanner func(context.Context)
	// Close stops the private clamd.
	Close func()
}

// newFiles builds the module and registers its jobs. It waits for neither the
// store nor the scanner: chat works without them.
func newFiles(ctx context.Context, s core.Services, deps fileDeps) (*fileModule, error) {
	settings := s.Config.File
	module := &fileModule{AwaitScanner: func(context.Context) {}, Close: func() {}}
	needs := app.Deps{Chat: deps.Chat, Principals: deps.Principals, Drafts: deps.Drafts}

	if settings.Storage.Driver == config.DriverS3 {
		store, err := s3.New(settings)
		if err != nil {
			return nil, err
		}
		needs.Store = store
	} else {
		store := fs.New(settings.FS.Root)
		needs.Store, needs.FreeBytes = store, store.FreeBytes
	}

	switch {
	case !deps.Works || settings.Scan.Mode == config.ScanOff:
	case settings.Scan.ClamdAddress != "":
		needs.Scanner = clamd.Outside(settings.Scan, s.Clock)
	default:
		daemon, err := clamd.StartDaemon(ctx, s.Config.DataDir, settings, s.Logger)
		if err != nil {
			return nil, fmt.Errorf("prepare the folder of the virus scanner: %w", err)
		}
		needs.Scanner = clamd.Private(daemon, settings.Scan, s.Clock)
		module.AwaitScanner = func(ctx context.Context) { _ = daemon.Wait(ctx) } // Scanner tells how it went.
		module.Close = sync.OnceFunc(func() {
			if err := daemon.Stop(); err != nil {
				s.Logger.Warn("the folder of the virus scanner was not removed", "error", err)
			}
		})
	}

	service, err := app.New(s, needs)
	if err != nil {
		module.Close()
		return nil, err
	}
	filejobs.Register(s.Jobs, service, settings)
	module.Handler, module.Attachments, module.Host = httpapi.New(service), service, service
	module.OnThreadMoved, module.Scanner = service.OnThreadMoved, service.ScannerState
	return module, nil
}
