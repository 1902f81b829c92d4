package app

import (
	"context"
	"math"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/lifecycle"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/authz"
	"example.com/bothy/services/server/internal/modules/authz/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/modules/authz/domain"
	"example.com/bothy/services/server/internal/modules/identity"
)

// OnExport adds the grants in force on the channel, or to the person.
func (s *Service) OnExport(ctx context.Context, e lifecycle.Export) error {
	rows, err := sqlcgen.New(txn.Replanned{DB: s.DB}).Grants(ctx, sqlcgen.GrantsParams{
		TargetID: e.ChannelID, SubjectID: e.PersonID, Now: s.Clock.Now(), Fetch: math.MaxInt64,
	})
	if err != nil {
		return err
	}
	for _, row := range rows {
		grant := grantView(row)
		if !e.Overseen() {
			grant.Reason = "" // The note on a grant is written for those who manage it.
		}
		if err := e.Add("grants", grant); err != nil {
			return err
		}
	}
	return nil
}

// ReadersOf implements authz.Exporter.
func (s *Service) ReadersOf(ctx context.Context, channelID ids.ID) (readers authz.ChannelReaders, err error) {
	place, err := s.structure.ChannelPlace(ctx, channelID)
	if err != nil {
		return readers, err
	}
	members, err := s.directory.All(ctx)
	if err != nil {
		return readers, err
	}
	grants, err := s.grantsAlong(ctx, place)
	if err != nil {
		return readers, err
	}
	holdings := domain.NewHoldings(grants, place, s.Clock.Now())
	for i := range members {
		if rights := holdings.Of(&members[i]); rights.Has(domain.Read) {
			readers.ReaderIDs = append(readers.ReaderIDs, members[i].ID)
			if !rights.Has(domain.Write) {
				readers.OnlyReaderIDs = append(readers.OnlyReaderIDs, members[i].ID)
			}
		}
	}
	anybody := identity.Member{
		Principal: api.Principal{ID: ids.New(), Kind: api.PrincipalKindUser}, GroupIDs: []ids.ID{identity.Everyone},
	}
	readers.Everyone = holdings.Of(&anybody).Has(domain.Read)
	return readers, nil
}
