// Package app holds the use cases of the files module.
package app

import (
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"syscall"

	"go.opentelemetry.io/otel/metric"

	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/chat"
	"example.com/bothy/services/server/internal/modules/files"
	"example.com/bothy/services/server/internal/modules/files/adapters/extract"
	"example.com/bothy/services/server/internal/modules/files/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/modules/files/domain"
	"example.com/bothy/services/server/internal/modules/identity"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/internal/platform/core"
)

// Store keeps the bytes of files. It validates and locks nothing: the caller
// has checked the keys, and the database decides which objects count. The
// Service refuses to call it inside a unit of work.
//
// A write keeps nothing if its reader fails, is durable when it returns, and
// is never seen in part. What the store forbids fails with an error that wraps
// os.ErrPermission. An error that wraps neither domain.ErrStoreFull nor
// domain.ErrPartsLost counts as an outage.
type Store interface {
	// Put stores the size bytes of body under key, in place of what is there.
	Put(ctx context.Context, key string, body io.Reader, size int64) error
	// Open returns an object, or an error that wraps os.ErrNotExist.
	Open(ctx context.Context, key string) (io.ReadSeekCloser, error)
	// List returns the objects of files whose keys start with prefix.
	List(ctx context.Context, prefix string) ([]domain.StoredObject, error)
	// DeleteExcept deletes the objects under the prefix of a file but for keep, with all their versions.
	DeleteExcept(ctx context.Context, fileID ids.ID, keep []string) error
	// ListZips returns the exports of which anything is stored.
	ListZips(ctx context.Context) ([]ids.ID, error)
	// DeleteZip deletes all that is stored of an export.
	DeleteZip(ctx context.Context, id ids.ID) error

	// BeginParts returns a new domain.Upload.StoreID, or "" if the store needs none.
	BeginParts(ctx context.Context, fileID ids.ID) (string, error)
	// PutPart stores a part and returns its domain.Part.StoreETag.
	PutPart(ctx context.Context, upload domain.Upload, part domain.Part, body io.Reader) (string, error)
	// Join makes the parts the object domain.OriginalKey, unless that exists,
	// and writes its bytes to w. It can be cut off at any point and called again.
	Join(ctx context.Context, upload domain.Upload, parts []domain.Part, w io.Writer) error
	// Peek is Join for a backup, which runs beside the check and perhaps as another user. It changes as little as
	// the store allows. If bytes are missing it writes nothing, and returns os.ErrNotExist or domain.ErrPartsLost.
	Peek(ctx context.Context, upload domain.Upload, parts []domain.Part, w io.Writer) error
	// DiscardParts removes all parts of an upload. Having none is no error.
	DiscardParts(ctx context.Context, upload domain.Upload) error
}

// Scanner looks for malware.
type Scanner interface {
	// State asks whether the scanner is there and can be believed.
	State(ctx context.Context) domain.ScannerState
	// Scan judges what feed writes. Its writes never fail, and the error is
	// that of feed. If the scanner is unreachable, feed is not called.
	Scan(ctx context.Context, feed func(io.Writer) error) (domain.Verdict, error)
}

// Config is the part of the configuration that the module reads.
type Config struct {
	File    config.File
	Voice   config.Voice
	HTTP    config.HTTP
	Sync    config.Sync
	DataDir string
	// PrivateDatabase says that the database lies in DataDir.
	PrivateDatabase bool
}

// Deps are what the module needs besides the core services.
type Deps struct {
	Chat       chat.Directory
	Principals identity.Principals
	Instance   identity.Instance
	Tickets    identity.Tickets
	Drafts     files.Drafts
	Store      Store
	// FreeBytes measures the disk of the store. It is nil for S3.
	FreeBytes func() (int64, error)
	// Scanner is nil if scanning is off or this process runs no jobs.
	Scanner Scanner
	// Transcriber is nil unless voice.transcription.url is set.
	Transcriber Transcriber
}

// Service implements the use cases and the ports files.Attachments, files.Texts and files.Host.
type Service struct {
	core.Services
	Deps
	Config Config
	// settings is short for Config.File.
	settings config.File
	queries  *sqlcgen.Queries
	// deferred statements travel with the next one of their unit of work.
	deferred *sqlcgen.Queries
	// replanned is for the list, which has optional filters.
	replanned *sqlcgen.Queries

	uploadSize metric.Int64Histogram
	budget     *budget
	extractor  *extract.Extractor
	receiving  receivers
	// sweeping and workingBacklog each let one job of their kind run in this process.
	sweeping, workingBacklog sync.Mutex
	// lastProblem is what the previous sweep saw. sweeping guards it.
	lastProblem string
	// warnedOfStore is true from the warning that the store is not this instance's until it is again.
	warnedOfStore atomic.Bool
}

// New returns the service and registers its metrics.
func New(services core.Services, cfg Config, deps Deps) (*Service, error) {
	deps.Store = guardedStore{deps.Store}
	if deps.Scanner != nil {
		deps.Scanner = guardedScanner{deps.Scanner}
	}
	s := &Service{
		Services: services, Deps: deps, Config: cfg, settings: cfg.File, queries: sqlcgen.New(services.DB),
		deferred:  sqlcgen.New(txn.Deferred{}),
		replanned: sqlcgen.New(txn.Replanned{DB: services.DB}),
		budget:    newBudget(cfg.File.Image),
		extractor: extract.New(cfg.File.Text),
		receiving: receivers{count: map[ids.ID]int{}},
	}
	return s, s.registerMetrics()
}

// storeFailure logs the cause and returns what the caller is told.
func (s *Service) storeFailure(ctx context.Context, fileID ids.ID, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	s.Logger.WarnContext(ctx, "the file store failed", "file_id", fileID, "error", err)
	if errors.Is(err, domain.ErrStoreFull) || errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return errStorageFull()
	}
	return errs.New(errs.Unavailable,
		"The file store does not answer. What was confirmed is kept; repeat the request shortly.").
		Because("storage_unavailable")
}

func errStorageFull() error {
	return errs.New(errs.Unavailable,
		"The server has no room for this file. An owner must free space or lower file.fs.min_free_bytes.").
		Because("storage_full")
}
