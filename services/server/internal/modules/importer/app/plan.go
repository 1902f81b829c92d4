package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/input"
	"example.com/bothy/services/server/internal/modules/chat"
	"example.com/bothy/services/server/internal/modules/importer"
	"example.com/bothy/services/server/internal/modules/importer/domain"
)

// target is a channel here, with what goes into it.
type target struct {
	// sources has several only for a direct conversation, of which a set of people has one here.
	sources []*domain.Channel
	// channel has no id until it exists, and wanted describes it until then.
	channel api.Channel
	wanted  chat.ImportedChannel
	// known says that an earlier import has made the channel.
	known bool
	// members are the people among those of the sources, and creator is whoever made the first one, if that is known.
	members []api.Principal
	creator api.Principal
	// writes says of each member whether they may write. A map file can join several people, of whom one is enough.
	writes map[ids.ID]bool
	// grantedBy is the oldest principal, usually the first owner. The export does not say who let someone in.
	grantedBy ids.ID
	// onlookers join the channel without having been its members.
	onlookers []ids.ID
}

// planner decides where the channels of an export go. It writes no channel.
type planner struct {
	*job
	space api.Space
	// byName has the channels of the space, and the zero value for each name that the plan has given away.
	byName map[string]api.Channel
	made   map[ids.ID]ids.ID
	// owners are those who are not in the export.
	owners        []ids.ID
	oldest        ids.ID
	conversations map[string]*target
	targets       []*target
	// elsewhere counts the channels that an earlier import has put into another space.
	elsewhere int
	// closed counts the new channels that are private only as a precaution.
	closed int
}

func (j *job) channelKey(c *domain.Channel) ids.ID { return j.key("channel", c.Key) }

// privateKey marks a channel that was private in the export which first brought it.
func (j *job) privateKey(c *domain.Channel) ids.ID { return j.key("private", c.Key) }

// plan returns the targets of all channels that can be imported. It creates the space if one of them needs it.
func (j *job) plan(ctx context.Context) ([]*target, error) {
	p := &planner{job: j, byName: map[string]api.Channel{}, conversations: map[string]*target{}}
	if err := p.load(ctx); err != nil {
		return nil, err
	}
	for _, source := range j.export.Channels() {
		t, err := p.describe(ctx, source)
		if err != nil {
			return nil, err
		}
		switch channelID, known := p.made[j.channelKey(source)]; {
		case source.Kind == domain.Direct:
			err = p.addConversation(ctx, t)
		case known:
			err = p.addKnown(ctx, t, channelID)
		default:
			err = p.addNew(ctx, t)
		}
		if err != nil {
			return nil, err
		}
	}
	if p.elsewhere > 0 {
		j.tally.note("Channels that an earlier import has put into another space stay there: %d.", p.elsewhere)
	}
	if p.closed > 0 {
		j.tally.note("Where the export does not say who could read them, the channels arrive private: %d. An owner "+
			"lets people in. With --public, new ones are open to everyone.", p.closed)
	}
	if err := p.warnOfRetention(ctx); err != nil {
		return nil, err
	}
	return p.targets, p.addSpace(ctx)
}

func (p *planner) load(ctx context.Context) error {
	space, channels, err := p.Places.SpaceNamed(ctx, p.request.Space)
	if err != nil && !errs.Is(err, errs.NotFound) {
		return err
	}
	p.space = space
	p.tally.count(func(r *importer.Report) { r.Space = space.Name })
	for _, channel := range channels {
		p.byName[input.NameKey(channel.Name)] = channel.Channel
	}
	everybody, err := p.People.All(ctx)
	if err != nil {
		return err
	}
	inExport := map[ids.ID]bool{}
	for _, principal := range p.people.byKey {
		inExport[principal.ID] = true
	}
	for _, member := range everybody {
		p.oldest = cmp.Or(p.oldest, member.ID)
		if member.Owner && !inExport[member.ID] {
			p.owners = append(p.owners, member.ID)
		}
	}
	var keys []ids.ID
	for _, source := range p.export.Channels() {
		keys = append(keys, p.channelKey(source), p.privateKey(source))
	}
	p.made, err = p.lookUp(ctx, keys)
	return err
}

// describe returns the target of a channel as if it were new, but for its name.
func (p *planner) describe(ctx context.Context, source *domain.Channel) (t *target, err error) {
	t = &target{sources: []*domain.Channel{source}, writes: map[ids.ID]bool{}}
	for _, person := range source.Members {
		// An app gets no access. An owner can make a token for it, which would read other people's conversations.
		if member, err := p.principalOf(ctx, person); err != nil {
			return nil, err
		} else if member.Kind == api.PrincipalKindUser {
			writes, seen := t.writes[member.ID]
			if !seen {
				t.members = append(t.members, member)
			}
			t.writes[member.ID] = writes || !source.OnlyReads[person.Key]
		}
	}
	if source.Creator != nil || p.oldest == ids.None {
		if t.creator, err = p.principalOf(ctx, source.Creator); err != nil {
			return nil, err
		}
	}
	t.grantedBy = cmp.Or(p.oldest, t.creator.ID)
	t.wanted = chat.ImportedChannel{
		Kind: api.ChannelKindText, Topic: domain.Label(source.Topic, domain.MaxTopicChars),
		Private: source.Private, Archived: source.Archived,
		// Otherwise every sidebar would hold every channel.
		AutoJoin:  source.General || source.Private || len(source.Members) == 0,
		CreatedBy: cmp.Or(t.creator.ID, p.oldest), CreatedAt: source.CreatedAt,
	}
	if source.ManagersPost {
		t.wanted.Posting = api.PostingManagers
	}
	if source.Kind == domain.Forum {
		t.wanted.Kind = api.ChannelKindForum
	}
	return t, nil
}

func (p *planner) addConversation(ctx context.Context, t *target) error {
	source := t.sources[0]
	if len(t.members) == 0 {
		p.tally.leaveOut("direct conversations without a person", source.Place, source.Name)
		return nil
	}
	var memberIDs []ids.ID
	for _, member := range t.members {
		memberIDs = append(memberIDs, member.ID)
	}
	memberIDs = ids.Set(memberIDs)
	if same := p.conversations[fmt.Sprint(memberIDs)]; same != nil {
		same.sources = append(same.sources, source)
		return nil
	}
	t.wanted = chat.ImportedChannel{
		Kind: api.ChannelKindDm, Private: true, AutoJoin: true, MemberIDs: memberIDs,
		CreatedBy: memberIDs[0], CreatedAt: source.CreatedAt,
	}
	channel, err := p.Places.ConversationOf(ctx, memberIDs)
	if err == nil {
		t.channel = channel.Channel
	} else if !errs.Is(err, errs.NotFound) {
		return err
	}
	if t.channel.ID.String() == source.Key {
		p.tally.leaveOut("direct conversations that were exported from here", source.Place, source.Name)
		return nil
	}
	p.conversations[fmt.Sprint(memberIDs)], p.targets = t, append(p.targets, t)
	return nil
}

func (p *planner) addKnown(ctx context.Context, t *target, channelID ids.ID) error {
	channel, err := p.Channels.Channel(ctx, channelID)
	if err != nil {
		return err
	}
	source := t.sources[0]
	// One that arrived private is public here because someone here has opened it.
	if _, wasPrivate := p.made[p.privateKey(source)]; source.Private && !wasPrivate && !channel.Private {
		p.tally.leaveOut("channels that have become private but are public here", source.Place, channel.Name)
		return nil
	}
	if channel.SpaceID != p.space.ID {
		p.elsewhere++
	}
	t.channel, t.known, p.targets = channel.Channel, true, append(p.targets, t)
	return nil
}

func (p *planner) addNew(ctx context.Context, t *target) error {
	p.targets = append(p.targets, t)
	if t.sources[0].ReadersUnknown {
		p.closed++
	}
	if !t.wanted.AutoJoin && !t.wanted.Archived {
		t.onlookers = p.owners
	}
	// The name keeps room for what sets it apart.
	const suffixChars = 20
	wish := cmp.Or(domain.Label(t.sources[0].Name, domain.MaxNameChars), "unnamed")
	name := wish
	for n := 1; ; n++ {
		namesake, taken := p.byName[input.NameKey(name)]
		if !taken {
			break
		}
		suffix := string(p.request.Format)
		if n > 1 {
			suffix = fmt.Sprint(suffix, " ", n)
		} else if adopt, err := p.canAdopt(ctx, namesake, t); err != nil {
			return err
		} else if adopt {
			t.channel = namesake
			break
		}
		name = fmt.Sprintf("%s (%s)", domain.Label(wish, domain.MaxNameChars-suffixChars), suffix)
	}
	if name != wish {
		p.tally.note("The space has a channel %q, so this one arrives as %q.", wish, name)
	}
	t.wanted.Name, p.byName[input.NameKey(name)] = name, api.Channel{}
	return nil
}

// canAdopt reports whether a channel that someone has made here can take the place of a new one. It must be empty,
// and show the history to nobody whom the new one would not.
func (p *planner) canAdopt(ctx context.Context, here api.Channel, t *target) (bool, error) {
	if here.Kind != api.ChannelKindText || t.wanted.Kind != here.Kind || here.Private || t.wanted.Private ||
		t.wanted.Posting == api.PostingManagers || here.Archived || t.wanted.Archived || here.HasGuests {
		return false, nil
	}
	if imported, err := p.queries.IsTarget(ctx, here.ID); err != nil || imported {
		return false, err
	}
	main, err := p.Threads.Thread(ctx, here.MainThreadID)
	return main.LastSeq == 0, err
}

// addSpace creates the space if there is none and a new channel needs it. All colleagues can then write in its
// public channels, as they could where those come from.
func (p *planner) addSpace(ctx context.Context) error {
	isNew := func(t *target) bool { return t.channel.ID == ids.None && t.wanted.Kind != api.ChannelKindDm }
	first := slices.IndexFunc(p.targets, isNew)
	if first < 0 {
		return nil
	}
	newSpace := p.space.ID == ids.None
	if newSpace && !p.request.DryRun {
		if err := p.administer(ctx, func(ctx context.Context) (err error) {
			if p.space, err = p.Places.ImportSpace(ctx, p.request.Space); err != nil {
				return err
			}
			return p.Grants.ImportGrants(
				ctx, api.TargetKindSpace, p.space.ID, p.targets[first].grantedBy, everyoneWrites)
		}); err != nil {
			return err
		}
	}
	for _, t := range p.targets {
		if isNew(t) {
			t.wanted.SpaceID = p.space.ID
		}
	}
	p.tally.count(func(r *importer.Report) { r.Space, r.NewSpace = cmp.Or(p.space.Name, p.request.Space), newSpace })
	return nil
}
