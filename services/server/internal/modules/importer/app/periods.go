package app

import (
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
)

// warnOfRetention notes how many of the targets keep messages only for a time, because most of a history is older.
func (p *planner) warnOfRetention(ctx context.Context) error {
	limited, shortest := 0, 0
	for _, t := range p.targets {
		days, err := p.keptDays(ctx, t)
		if err != nil {
			return err
		}
		if days > 0 {
			if limited++; limited == 1 || days < shortest {
				shortest = days
			}
		}
	}
	if limited > 0 {
		p.tally.note("Channels and conversations that keep messages for a limited time: %d (the shortest period in "+
			"days: %d). The next pass of retention removes what is older, and no later import brings it back.",
			limited, shortest)
	}
	return nil
}

func (p *planner) keptDays(ctx context.Context, t *target) (int, error) {
	switch {
	case t.channel.ID != ids.None:
		channel, err := p.Channels.Channel(ctx, t.channel.ID)
		return channel.KeptDays, err
	case t.wanted.Kind == api.ChannelKindDm:
		return p.Config.Retention.DirectDays, nil
	default:
		return p.space.RetentionDays, nil
	}
}
