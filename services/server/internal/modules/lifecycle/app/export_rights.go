package app

import (
	"context"
	"errors"
	"fmt"

	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/ids"
	hooks "example.com/bothy/services/server/internal/kernel/lifecycle"
	"example.com/bothy/services/server/internal/modules/lifecycle/adapters/postgres/sqlcgen"
)

// sourcesPage is how many sources one statement reads or deletes.
const sourcesPage = 2000

var (
	// errAccessLost says that the requester may no longer have all that is in an export.
	errAccessLost = errors.New("the requester has lost a right")
	// errSubjectLost says that they may not even ask for it.
	errSubjectLost = fmt.Errorf("%w on the subject", errAccessLost)
)

// requester implements lifecycle.Requester for one build.
type requester struct {
	exports *Exports
	row     sqlcgen.Export
}

func (r requester) ID() ids.ID { return r.row.RequesterID }

func (r requester) Allows(ctx context.Context, action authorize.Action, resource authorize.Resource) (bool, error) {
	return r.exports.Authorizer.AllowsFor(ctx, r.ID(), action, resource)
}

func (r requester) Hold(ctx context.Context, sources ...hooks.Source) error {
	held := sqlcgen.HoldSourcesParams{BuildID: r.row.BuildID}
	for _, source := range sources {
		if source.ID != ids.None {
			held.Kinds, held.SourceIDs = append(held.Kinds, string(source.Kind)), append(held.SourceIDs, source.ID)
		}
	}
	if len(held.Kinds) == 0 {
		return nil
	}
	// The rows go first, so that those who delete wait for nothing but the commit.
	return r.exports.DB.Run(ctx, func(ctx context.Context) error {
		if err := r.exports.queries.HoldSources(ctx, held); err != nil {
			return err
		}
		return r.exports.queries.AwaitWithdrawals(ctx)
	})
}

// checkRights returns errAccessLost unless the requester could ask for the export now, and may read every place that it
// has copied from, wherever its threads have moved.
func (s *Exports) checkRights(ctx context.Context, row sqlcgen.Export) error {
	asker := requester{s, row}
	action, subject := rightToExport(row.ChannelID, row.PersonID)
	if allowed, err := asker.Allows(ctx, action, subject); err != nil {
		return err
	} else if !allowed {
		return errSubjectLost
	}
	for kind, action := range map[hooks.SourceKind]authorize.Action{
		hooks.FromChannel: authorize.ChannelRead, hooks.FromThread: authorize.ChannelRead,
		hooks.FromManagedChannel: authorize.AutomationManage,
	} {
		channelIDs, err := s.channelsOfSources(ctx, row.BuildID, kind)
		if err != nil {
			return err
		}
		for _, id := range channelIDs {
			if allowed, err := asker.Allows(ctx, action, authorize.Channel(id)); err != nil {
				return err
			} else if !allowed {
				return errAccessLost
			}
		}
	}
	return nil
}

func (s *Exports) channelsOfSources(ctx context.Context, buildID ids.ID, kind hooks.SourceKind) ([]ids.ID, error) {
	var channelIDs []ids.ID
	for page := (sqlcgen.SourcesParams{BuildID: buildID, Kind: string(kind), Fetch: sourcesPage}); ; {
		found, err := s.queries.Sources(ctx, page)
		if err != nil || len(found) == 0 {
			return channelIDs, err
		}
		if page.After = found[len(found)-1]; kind == hooks.FromThread {
			if found, err = s.Places.ChannelsOfThreads(ctx, found); err != nil {
				return nil, err
			}
		}
		channelIDs = ids.Set(append(channelIDs, found...))
	}
}
