package app

import (
	"context"

	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/modules/chat"
)

var _ chat.Periods = (*Directory)(nil)

// LimitedChannels implements chat.Periods.
func (d *Directory) LimitedChannels(ctx context.Context) (limited []ids.ID, err error) {
	if d.directDays > 0 {
		if limited, err = d.InheritingChannels(ctx, ids.None); err != nil {
			return nil, err
		}
	}
	inSpaces, err := d.inSpaces.Get(ctx)
	for _, channel := range inSpaces.channels {
		if channel.KeptDays > 0 {
			limited = append(limited, channel.ID)
		}
	}
	return limited, err
}

// InheritingChannels implements chat.Periods.
func (d *Directory) InheritingChannels(ctx context.Context, spaceID ids.ID) ([]ids.ID, error) {
	return d.queries.InheritingChannels(ctx, spaceID)
}

// announcePeriod publishes PeriodShortened if a change of the days lets more messages go. Zero days never end.
func announcePeriod(ctx context.Context, before, after int) error {
	if after == 0 || before != 0 && after >= before {
		return nil
	}
	return txn.Publish(ctx, chat.PeriodShortened{})
}
