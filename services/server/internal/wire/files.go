package wire

import (
	"context"
	"fmt"
	"io"
	"sync"
	"time"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/lifecycle"
	"example.com/bothy/services/server/internal/modules/chat"
	"example.com/bothy/services/server/internal/modules/files"
	"example.com/bothy/services/server/internal/modules/files/adapters/clamd"
	"example.com/bothy/services/server/internal/modules/files/adapters/fs"
	"example.com/bothy/services/server/internal/modules/files/adapters/httpapi"
	filejobs "example.com/bothy/services/server/internal/modules/files/adapters/jobs"
	"example.com/bothy/services/server/internal/modules/files/adapters/s3"
	"example.com/bothy/services/server/internal/modules/files/adapters/transcription"
	"example.com/bothy/services/server/internal/modules/files/app"
	"example.com/bothy/services/server/internal/modules/identity"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/internal/platform/core"
)

// fileDeps are the ports that the files module uses.
type fileDeps struct {
	Chat       chat.Directory
	Principals identity.Principals
	Instance   identity.Instance
	Tickets    identity.Tickets
	Drafts     files.Drafts
	// Works says that this process runs jobs, and so needs a scanner.
	Works bool
}

type fileHandler = *httpapi.Handler

// fileModule is what the rest of the server uses of the files module.
type fileModule struct {
	Handler       fileHandler
	Attachments   files.Attachments
	Deposits      files.Deposits
	Imports       files.Imports
	Texts         files.Texts
	Host          files.Host
	Exports       files.Exports
	OnExport      func(context.Context, lifecycle.Export) error
	Counter       files.Counter
	OnErase       func(context.Context, lifecycle.Erase) error
	OnThreadMoved func(context.Context, chat.ThreadMoved) error
	// Logo opens the logo of the instance.
	Logo func(context.Context) (io.ReadCloser, error)
	// Scanner describes the scanner as it is now.
	Scanner func(context.Context) api.Scanner
	// AwaitScanner blocks while the private clamd loads its signatures, or until the context ends.
	AwaitScanner func(context.Context)
	// Close stops the private clamd.
	Close func()
}

func filesConfig(cfg config.Config) app.Config {
	return app.Config{
		File: cfg.File, Voice: cfg.Voice, HTTP: cfg.HTTP, Sync: cfg.Sync,
		DataDir: cfg.DataDir, PrivateDatabase: cfg.Database.URL == "",
	}
}

// openStore does not contact the store. freeBytes is nil for one that has no disk of ours.
func openStore(settings config.File) (_ app.Store, freeBytes func() (int64, error), _ error) {
	if settings.Storage.Driver == config.DriverS3 {
		bucket, err := s3.New(settings)
		return bucket, nil, err
	}
	folder := fs.New(settings.FS.Root)
	return folder, folder.FreeBytes, nil
}

// BackupFiles returns the port of files for a backup or a restore, which need no App.
func BackupFiles(cfg config.Config) (files.Backup, error) {
	store, _, err := openStore(cfg.File)
	return app.NewBackup(filesConfig(cfg), store), err
}

// ProbeBucket tries the bucket of the settings, and needs no database. Each call has the timeout to itself.
func ProbeBucket(ctx context.Context, settings config.File, timeout time.Duration) (files.BucketProbe, error) {
	bucket, err := s3.New(settings)
	if err != nil {
		return files.BucketProbe{}, err
	}
	return app.ProbeBucket(ctx, bucket, timeout), nil
}

// newFiles builds the module and registers its jobs. It waits for neither the
// store nor the scanner: chat works without them.
func newFiles(ctx context.Context, s core.Services, cfg app.Config, deps fileDeps) (_ *fileModule, err error) {
	settings := cfg.File
	module := &fileModule{AwaitScanner: func(context.Context) {}, Close: func() {}}
	needs := app.Deps{
		Chat:       deps.Chat,
		Principals: deps.Principals,
		Instance:   deps.Instance,
		Tickets:    deps.Tickets,
		Drafts:     deps.Drafts,
	}
	if needs.Store, needs.FreeBytes, err = openStore(settings); err != nil {
		return nil, err
	}
	if cfg.Voice.Transcription.URL != "" {
		needs.Transcriber = transcription.New(cfg.Voice.Transcription, s.Clock)
	}

	switch {
	case !deps.Works || settings.Scan.Mode == config.ScanOff:
	case settings.Scan.ClamdAddress != "":
		needs.Scanner = clamd.Outside(settings.Scan, s.Clock)
	default:
		daemon, err := clamd.StartDaemon(ctx, cfg.DataDir, settings, s.Logger)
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

	service, err := app.New(s, cfg, needs)
	if err != nil {
		module.Close()
		return nil, err
	}
	filejobs.Register(s.Jobs, service, settings)
	module.Handler, module.Attachments, module.Texts, module.Host = httpapi.New(service), service, service, service
	module.Counter, module.OnErase = service, service.OnErase
	module.Deposits, module.OnThreadMoved, module.Scanner = service, service.OnThreadMoved, service.ScannerState
	module.Imports, module.Exports, module.OnExport = service, service, service.OnExport
	module.Logo = func(ctx context.Context) (io.ReadCloser, error) {
		logo, err := service.Logo(ctx)
		return logo.Content, err
	}
	return module, nil
}
