// Package app writes what any export holds, through the ports of the other modules.
//
// An import first plans: it looks up what earlier imports have made, and decides where each channel goes. Then one
// goroutine reads the channels in turn and cuts their messages into batches, and a few workers store them, each batch
// in one unit of work. All that is stored has a key which follows from the export alone, and is written in the same
// unit as that key. So an import needs no position to resume from: it reads everything, and skips what has its key.
package app

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/semaphore"

	"example.com/bothy/services/server/internal/kernel/auditlog"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/input"
	"example.com/bothy/services/server/internal/modules/authz"
	"example.com/bothy/services/server/internal/modules/chat"
	"example.com/bothy/services/server/internal/modules/files"
	"example.com/bothy/services/server/internal/modules/identity"
	"example.com/bothy/services/server/internal/modules/importer"
	"example.com/bothy/services/server/internal/modules/importer/adapters/fetch"
	"example.com/bothy/services/server/internal/modules/importer/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/modules/importer/domain"
	"example.com/bothy/services/server/internal/modules/inbox"
	"example.com/bothy/services/server/internal/modules/messaging"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/internal/platform/core"
)

// Config is the part of the configuration that the importer reads.
type Config struct {
	Import    config.Import
	Message   config.Message
	File      config.File
	Outbound  config.Outbound
	Retention config.Retention
}

// Ports are the modules that the importer uses.
type Ports struct {
	People       identity.Directory
	NewPeople    identity.Importer
	Grants       authz.Importer
	Channels     chat.Directory
	Places       chat.Importer
	Threads      chat.ThreadReader
	ThreadLocker chat.ThreadLocker
	Memberships  inbox.Memberships
	Messages     messaging.Reader
	NewMessages  messaging.Importer
	MessageFiles messaging.FileImporter
	Files        files.Imports
}

// Service implements importer.Host.
type Service struct {
	core.Services
	Ports
	Config  Config
	pool    *pgxpool.Pool
	queries *sqlcgen.Queries
}

var _ importer.Host = (*Service)(nil)

// New returns the service. It takes the lock that keeps imports apart on a connection of pool.
func New(services core.Services, cfg Config, ports Ports, pool *pgxpool.Pool) *Service {
	return &Service{Services: services, Ports: ports, Config: cfg, pool: pool, queries: sqlcgen.New(services.DB)}
}

// job is one import.
type job struct {
	*Service
	request   importer.Request
	export    domain.Export
	tally     *tally
	people    *people
	fetcher   *fetch.Fetcher
	fileTurns *semaphore.Weighted
}

// Import implements importer.Host.
func (s *Service) Import(ctx context.Context, request importer.Request) (_ importer.Report, err error) {
	if request.Space, err = spaceName(request.Space); err != nil {
		return importer.Report{}, err
	}
	j := &job{Service: s, request: request, tally: newTally(request)}
	j.fetcher = fetch.New(s.Config.Import.Fetch, s.Config.Outbound, s.Config.File.MaxUploadBytes)
	j.fileTurns = semaphore.NewWeighted(int64(s.Config.Import.FileWorkers))
	if j.export, err = j.open(ctx); err != nil {
		return importer.Report{}, err
	}
	defer func() { _ = j.export.Close() }() // It was only read.
	if request.DryRun {
		err = j.run(ctx)
	} else {
		err = s.alone(ctx, j.run)
	}
	return j.tally.finish(), err
}

func spaceName(typed string) (string, error) {
	name, err := input.Label("", typed)
	if err != nil || domain.Storable(name) != name || len([]rune(name)) > domain.MaxNameChars {
		return "", errors.New("the name of the space must be one line of 1 to " +
			strconv.Itoa(domain.MaxNameChars) + " characters")
	}
	return name, nil
}

func (j *job) run(ctx context.Context) error {
	// The import's own changes would outdate the caches again and again. What it reads from them while it stores
	// messages, such as the kind of a principal, never changes, so one version serves to the end.
	ctx, err := j.Permissions.Pin(ctx)
	if err != nil {
		return err
	}
	if err := j.addPeople(ctx); err != nil {
		return err
	}
	targets, err := j.plan(ctx)
	if err != nil {
		return err
	}
	if err := j.transferWithFiles(ctx, targets); err != nil || j.request.DryRun {
		return err
	}
	report := j.tally.finish()
	return j.DB.Run(ctx, func(ctx context.Context) error {
		return j.Audit.Record(ctx, auditlog.Entry{
			Action: "import.finished", TargetKind: "instance", Details: map[string]string{
				"format": string(j.request.Format), "people": fmt.Sprint(report.People.New),
				"channels": fmt.Sprint(report.Channels.New), "messages": fmt.Sprint(report.Messages.New),
			},
		})
	})
}

// key returns the key of an object of the export.
func (j *job) key(parts ...string) ids.ID { return domain.KeyOf(j.export.Workspace(), parts...) }

// lookUp returns what earlier imports have made for those of the keys that they know.
func (s *Service) lookUp(ctx context.Context, keys []ids.ID) (map[ids.ID]ids.ID, error) {
	made := map[ids.ID]ids.ID{}
	if len(keys) == 0 {
		return made, nil
	}
	rows, err := s.queries.Targets(ctx, keys)
	for _, row := range rows {
		made[row.Key] = row.TargetID
	}
	return made, err
}

// remember stores what has been made for each key, in the unit of work that makes it.
func (s *Service) remember(ctx context.Context, made map[ids.ID]ids.ID) error {
	if len(made) == 0 {
		return nil
	}
	var p sqlcgen.AddKeysParams
	for key, target := range made {
		p.Keys, p.Targets = append(p.Keys, key), append(p.Targets, target)
	}
	return s.queries.AddKeys(ctx, p)
}
