package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/jackc/pgx/v5"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	identity "example.com/bothy/services/server/internal/modules/identity/domain"
)

// site is one instance of Bothy, with a database and a folder of its own.
type site struct {
	*rig
	name, url, dataDir string
	// program, if set, runs in place of the one in -bothy.
	program string
	// settings are variables for its servers.
	settings []string
	db       *pgx.Conn
	// node is its first server. nodes are all that run.
	node   *node
	nodes  []*node
	ledger *ledger

	ownerToken string
	team       []person
	space      api.Space
	rooms      []api.Channel
}

// person may write, upload and start agents in every channel.
type person struct {
	api.PrincipalRef
	token string
}

// withSite runs work on a new instance with that many channels, checks what was
// acknowledged, and removes the instance. The connections of work end with it.
func (r *rig) withSite(
	ctx context.Context,
	channels int,
	settings []string,
	work func(context.Context, *site) error,
) error {
	return r.withCopy(
		ctx,
		&site{rig: r, name: "template0", settings: settings},
		func(ctx context.Context, s *site) error {
			if err := s.populate(ctx, channels); err != nil {
				return err
			}
			return work(ctx, s)
		},
	)
}

// withCopy is withSite for a copy of original, to which nobody may be connected. No server runs yet.
func (r *rig) withCopy(ctx context.Context, original *site, work func(context.Context, *site) error) (err error) {
	r.sites++
	s := *original
	s.name = fmt.Sprintf("site%d", r.sites)
	s.dataDir, s.ledger = filepath.Join(r.folder.Path, s.name), newLedger()
	if s.url, err = r.databaseURL(s.name); err != nil {
		return err
	}
	if err := execAll(ctx, r.admin, "CREATE DATABASE "+s.name+" TEMPLATE "+original.name); err != nil {
		return err
	}
	if s.db, err = pgx.Connect(ctx, s.url); err != nil {
		return err
	}
	connections, hangUp := context.WithCancel(ctx)
	if err = work(connections, &s); err == nil {
		err = s.verify(ctx)
	}
	hangUp()
	if err = errors.Join(err, s.stopNodes(), s.db.Close(ctx)); err != nil {
		return err
	}
	// Its vacuum and its unwritten pages would disturb what is measured next.
	//nolint:gosec // Within our throwaway folder.
	return errors.Join(execAll(ctx, r.admin, "DROP DATABASE "+s.name+" WITH (FORCE)"), os.RemoveAll(s.dataDir))
}

func (s *site) populate(ctx context.Context, channels int) (err error) {
	if _, err := s.hostCommand(ctx, "setup", "bootstrap-owner", "--handle", "alex"); err != nil {
		return err
	}
	if s.ownerToken, err = s.hostCommand(ctx, "token", "create", "--handle", "alex"); err != nil {
		return err
	}
	if err := s.addPeople(ctx); err != nil {
		return err
	}
	if err := s.restart(ctx); err != nil {
		return err
	}
	owner, err := s.node.dial(ctx, s.ownerToken)
	if err != nil {
		return err
	}
	if err := owner.call(http.MethodPost, "/spaces", api.SpaceCreate{Name: "Bench"}, &s.space); err != nil {
		return err
	}
	s.rooms = make([]api.Channel, channels)
	for i := range s.rooms {
		request := api.ChannelCreate{Name: fmt.Sprintf("Room %d", i+1)}
		if err := owner.call(
			http.MethodPost,
			"/spaces/"+s.space.ID.String()+"/channels",
			request,
			&s.rooms[i],
		); err != nil {
			return err
		}
	}
	grant := api.GrantCreate{
		SubjectKind: api.SubjectKindGroup, TargetKind: api.TargetKindSpace, TargetID: s.space.ID,
		Level: api.LevelTrigger, Capabilities: []api.Capability{api.CapabilityUpload},
	}
	if err := s.db.QueryRow(ctx, `SELECT id FROM groups WHERE built_in`).Scan(&grant.SubjectID); err != nil {
		return err
	}
	return owner.call(http.MethodPost, "/grants", grant, nil)
}

// addPeople writes to the tables, since the API gives nobody another person's token.
func (s *site) addPeople(ctx context.Context) error {
	var principals, tokens [][]any
	now := time.Now()
	for i := range s.people {
		p := person{
			PrincipalRef: api.PrincipalRef{
				ID:          ids.New(),
				Kind:        api.PrincipalKindUser,
				Handle:      fmt.Sprintf("sam%d", i),
				DisplayName: fmt.Sprintf("Sam %d", i),
			},
			token: identity.NewSecret(identity.TokenPrefix(api.PrincipalKindUser)),
		}
		s.team = append(s.team, p)
		principals = append(principals, []any{p.ID, string(p.Kind), p.Handle, p.DisplayName, now})
		tokens = append(tokens, []any{ids.New(), p.ID, "bench", identity.Digest(p.token), []string{}, now})
	}
	if err := copyRows(
		ctx,
		s.db,
		"principals",
		"id kind handle display_name created_at",
		pgx.CopyFromRows(principals),
	); err != nil {
		return err
	}
	return copyRows(ctx, s.db, "tokens",
		"id principal_id name secret_sha256 scopes created_at", pgx.CopyFromRows(tokens))
}

// person returns the person of client i. Clients share people only when there are too few.
func (s *site) person(i int) person { return s.team[i%len(s.team)] }

// settle waits until the search index has caught up, so that the work which
// one window leaves behind does not slow the next.
func (s *site) settle(ctx context.Context) error {
	// An earlier release, against which this one is compared, has its cursor in another table.
	var cursors string
	err := s.db.QueryRow(ctx, `SELECT coalesce(to_regclass('event_followers'), to_regclass('search_cursor'))::text`).
		Scan(&cursors)
	if err != nil {
		return err
	}
	return await(ctx, "the search index to catch up", func() (done bool, err error) {
		err = s.db.QueryRow(ctx, `SELECT bool_and(seq >= last_seq) FROM event_counter, `+cursors).Scan(&done)
		return done, err
	})
}
