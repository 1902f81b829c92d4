package app

import (
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/identity"
	"example.com/bothy/services/server/internal/modules/importer"
)

var everyoneWrites = []api.GrantCreate{{
	SubjectKind: api.SubjectKindGroup, SubjectID: identity.Everyone,
	Level: api.LevelWrite, Capabilities: []api.Capability{api.CapabilityUpload},
}}

// administer runs change in a unit of work that has raised the directory version.
func (s *Service) administer(ctx context.Context, change func(context.Context) error) error {
	return s.DB.Run(ctx, func(ctx context.Context) error {
		if err := s.Permissions.RaiseDirectory(ctx); err != nil {
			return err
		}
		return change(ctx)
	})
}

// prepare makes the channel of a target and lets its members in. That happens just before its messages are stored,
// so that people have little time to write above them.
func (j *job) prepare(ctx context.Context, t *target) (err error) {
	existed, direct := t.channel.ID != ids.None, t.wanted.Kind == api.ChannelKindDm
	switch {
	case j.request.DryRun:
	case direct:
		err = j.prepareConversation(ctx, t)
	default:
		err = j.prepareChannel(ctx, t)
	}
	if err != nil {
		return err
	}
	j.tally.count(func(r *importer.Report) {
		count := &r.Channels
		if direct {
			count = &r.Conversations
		}
		if t.known || direct && existed {
			count.Already++
		} else {
			count.New++
		}
	})
	return nil
}

func (j *job) prepareConversation(ctx context.Context, t *target) error {
	if t.channel.ID != ids.None {
		return nil
	}
	return j.administer(ctx, func(ctx context.Context) error {
		// One of its members may have opened it since the plan was made.
		channel, err := j.Places.ConversationOf(ctx, t.wanted.MemberIDs)
		if errs.Is(err, errs.NotFound) {
			channel, err = j.Places.ImportChannel(ctx, t.wanted)
		}
		t.channel = channel.Channel
		return err
	})
}

func (j *job) prepareChannel(ctx context.Context, t *target) error {
	source, exists := t.sources[0], t.channel.ID != ids.None
	newcomers, err := j.newcomers(ctx, t)
	if err != nil || t.known && len(newcomers) == 0 {
		return err
	}
	return j.administer(ctx, func(ctx context.Context) error {
		if !exists {
			channel, err := j.Places.ImportChannel(ctx, t.wanted)
			if err != nil {
				return err
			}
			t.channel = channel.Channel
			if _, err := j.Places.ImportTags(ctx, t.channel.ID, tagNames(source.Tags)); err != nil {
				return err
			}
		}
		made := map[ids.ID]ids.ID{}
		if !t.known {
			made[j.channelKey(source)] = t.channel.ID
			if source.Private {
				made[j.privateKey(source)] = t.channel.ID
			}
		}
		for _, member := range newcomers {
			made[j.memberKey(t, member)] = member.ID
		}
		if err := j.remember(ctx, made); err != nil {
			return err
		}
		return j.admit(ctx, t, newcomers)
	})
}

// memberKey marks a person who has been let into a channel, so that access which was taken away here stays away.
func (j *job) memberKey(t *target, member api.Principal) ids.ID {
	return j.key("member", t.sources[0].Key, member.ID.String())
}

// newcomers returns the members of a channel whom no import has let in yet.
func (j *job) newcomers(ctx context.Context, t *target) (newcomers []api.Principal, err error) {
	if t.channel.Private && !t.sources[0].Private {
		return nil, nil // It was closed here, and its managers say who comes in.
	}
	keys := make([]ids.ID, len(t.members))
	for i, member := range t.members {
		keys[i] = j.memberKey(t, member)
	}
	admitted, err := j.lookUp(ctx, keys)
	for i, member := range t.members {
		if _, known := admitted[keys[i]]; !known {
			newcomers = append(newcomers, member)
		}
	}
	return newcomers, err
}

// admit gives a grant to those who need one: guests, and all members of a private channel.
func (j *job) admit(ctx context.Context, t *target, members []api.Principal) error {
	var grants []api.GrantCreate
	joining := append([]ids.ID{}, t.onlookers...)
	for _, member := range members {
		if member.Erased {
			continue
		}
		joining = append(joining, member.ID)
		if !t.channel.Private && !member.Guest {
			continue
		}
		grant := api.GrantCreate{
			SubjectKind: api.SubjectKindUser, SubjectID: member.ID,
			Level: api.LevelWrite, Capabilities: []api.Capability{api.CapabilityUpload},
		}
		if !t.writes[member.ID] {
			grant.Level, grant.Capabilities = api.LevelRead, []api.Capability{}
		} else if member.ID == t.creator.ID && !member.Guest {
			grant.Capabilities = append(grant.Capabilities, api.CapabilityManage)
		}
		grants = append(grants, grant)
	}
	if err := j.Grants.ImportGrants(ctx, api.TargetKindChannel, t.channel.ID, t.grantedBy, grants); err != nil {
		return err
	}
	if t.channel.Private || t.channel.Archived || *t.channel.AutoJoin {
		return nil
	}
	return j.Memberships.Join(ctx, t.channel.ID, joining)
}
