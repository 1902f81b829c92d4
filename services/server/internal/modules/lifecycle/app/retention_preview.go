package app

import (
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/ids"
)

// Settings returns the periods that the configuration sets.
func (s *Retention) Settings(ctx context.Context) (none api.Retention, err error) {
	if err := s.Authorizer.Require(ctx, authorize.InstanceManage, authorize.Instance()); err != nil {
		return none, err
	}
	return api.Retention{
		DirectDays: s.settings.DirectDays, RunDays: s.settings.RunDays, AuditDays: s.settings.AuditDays,
	}, nil
}

// PreviewChannel counts what a period would remove from a channel.
func (s *Retention) PreviewChannel(ctx context.Context, id ids.ID, days int) (none api.RetentionPreview, err error) {
	if err := s.Authorizer.Require(ctx, authorize.ChannelUpdate, authorize.Channel(id)); err != nil {
		return none, err
	}
	return s.Messages.Preview(ctx, []ids.ID{id}, s.daysAgo(days))
}

// PreviewSpace counts what a period would remove from the channels of a space that have none of their own.
func (s *Retention) PreviewSpace(ctx context.Context, id ids.ID, days int) (none api.RetentionPreview, err error) {
	if err := s.Authorizer.Require(ctx, authorize.SpaceManage, authorize.Space(id)); err != nil {
		return none, err
	}
	return s.previewInheriting(ctx, id, days)
}

// PreviewDirect counts what a period would remove from all direct conversations.
func (s *Retention) PreviewDirect(ctx context.Context, days int) (none api.RetentionPreview, err error) {
	if err := s.Authorizer.Require(ctx, authorize.InstanceManage, authorize.Instance()); err != nil {
		return none, err
	}
	return s.previewInheriting(ctx, ids.None, days)
}

func (s *Retention) previewInheriting(ctx context.Context, spaceID ids.ID, days int) (api.RetentionPreview, error) {
	channelIDs, err := s.Periods.InheritingChannels(ctx, spaceID)
	if err != nil {
		return api.RetentionPreview{}, err
	}
	return s.Messages.Preview(ctx, channelIDs, s.daysAgo(days))
}
