// Package bothyexport reads the export of a channel of Bothy, whose format is in the package exportzip.
package bothyexport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/exportzip"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/importer/adapters/archive"
	"example.com/bothy/services/server/internal/modules/importer/domain"
	"example.com/bothy/services/server/internal/platform/config"
)

type export struct {
	tree     *archive.Tree
	limits   config.Import
	manifest exportzip.Manifest
	size     int64

	people     []*domain.Person
	byID       map[ids.ID]*domain.Person
	principals map[ids.ID]api.PrincipalRef
	// keys has the key of each person by their handle there.
	keys    map[string]string
	source  exportzip.Channel
	channel *domain.Channel
}

// Open checks the export at a path, and reads its people and its channel. An error is that of ctx, or a sentence for
// the user that starts with the path.
func Open(ctx context.Context, path string, limits config.Import, leaveOut domain.LeaveOut) (domain.Export, error) {
	tree, err := archive.Open(path, limits)
	if err != nil {
		return nil, err
	}
	e := &export{
		tree: tree, limits: limits,
		byID: map[ids.ID]*domain.Person{}, principals: map[ids.ID]api.PrincipalRef{}, keys: map[string]string{},
	}
	if err := e.load(ctx); err != nil {
		return nil, errors.Join(cmp.Or(ctx.Err(), fmt.Errorf("%s %w", path, err)), tree.Close())
	}
	e.reportSettings(leaveOut)
	return e, nil
}

func (e *export) load(ctx context.Context) error {
	if err := e.readManifest(); err != nil {
		return err
	}
	if err := e.verify(ctx); err != nil {
		return err
	}
	if err := e.readPeople(); err != nil {
		return err
	}
	for line, err := range records[exportzip.Channel](e, exportzip.Channels) {
		if err != nil {
			return err
		}
		if line.value.ID == e.manifest.ChannelID {
			e.source = line.value
			e.channel = e.channelOf(line.place)
			return e.readCreator()
		}
	}
	return edited("it does not hold the channel that it names")
}

func (e *export) readPeople() error {
	for line, err := range records[api.PrincipalRef](e, exportzip.People) {
		if err != nil {
			return err
		}
		p := line.value
		person := &domain.Person{
			Key: p.ID.String(), PrincipalID: p.ID, SourceID: p.ID.String(), Name: p.Handle, DisplayName: p.DisplayName,
			Bot: p.Kind != api.PrincipalKindUser, Guest: p.Guest, Deactivated: p.Disabled,
		}
		e.people, e.byID[p.ID], e.principals[p.ID], e.keys[p.Handle] = append(e.people, person), person, p, person.Key
	}
	return nil
}

func (e *export) channelOf(place string) *domain.Channel {
	c := &e.source
	channel := &domain.Channel{
		Key: c.ID.String(), Name: c.Name, Topic: c.Topic, Archived: c.Archived, CreatedAt: c.CreatedAt, Place: place,
		// A channel that only some could reach through its space must not open to everyone in another.
		Private:      c.Private || !c.ReadByEveryone,
		General:      c.AutoJoin == nil || *c.AutoJoin,
		ManagersPost: c.Posting == api.PostingManagers,
		OnlyReads:    map[string]bool{},
	}
	for _, id := range c.OnlyReaderIDs {
		channel.OnlyReads[id.String()] = true
	}
	memberIDs := c.ReaderIDs
	switch c.Kind {
	case api.ChannelKindDm:
		channel.Kind, channel.Private, memberIDs = domain.Direct, true, c.MemberIDs
	case api.ChannelKindForum:
		channel.Kind = domain.Forum
		for _, tag := range c.Tags {
			channel.Tags = append(channel.Tags, tag.Name)
		}
	default:
	}
	for _, id := range memberIDs {
		if person := e.byID[id]; person != nil {
			channel.Members = append(channel.Members, person)
		}
	}
	return channel
}

// readCreator reads all threads, so that one that cannot be read stops the import before it has stored anything.
func (e *export) readCreator() error {
	for line, err := range records[exportzip.Thread](e, exportzip.Threads) {
		if err != nil {
			return err
		}
		if line.value.Kind == api.ThreadKindMain {
			e.channel.Creator = e.byID[line.value.CreatedBy]
		}
	}
	return nil
}

// reportSettings names what someone has to set up again.
func (e *export) reportSettings(leaveOut domain.LeaveOut) {
	c := &e.source
	// In a channel that is not private, all but guests get the rights of its space.
	followsSpace := func(p *domain.Person) bool { return e.channel.OnlyReads[p.Key] && !p.Guest && !p.Bot }
	for _, setting := range []struct {
		name  string
		isSet bool
	}{
		{"read only", c.ReadOnly},
		{"who may only read", !e.channel.Private && slices.ContainsFunc(e.channel.Members, followsSpace)},
		{"instructions for agents", c.Prompt != ""},
		{"operator", c.OperatorAgentID != ids.None},
		{"retention", c.RetentionDays != nil},
	} {
		if setting.isSet {
			leaveOut("settings of the channel", e.channel.Place, setting.name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(e.manifest.Lists)) {
		for _, part := range e.manifest.Lists[name] {
			leaveOut("other data, which stays readable in the zip", part.Path,
				fmt.Sprintf("%s (%d)", strings.ReplaceAll(name, "_", " "), part.Records))
		}
	}
}

// Workspace implements domain.Export.
func (e *export) Workspace() string { return "bothy/" + e.manifest.Instance.ID.String() }

// People implements domain.Export.
func (e *export) People() []*domain.Person { return e.people }

// Channels implements domain.Export.
func (e *export) Channels() []*domain.Channel { return []*domain.Channel{e.channel} }

// Size implements domain.Export.
func (e *export) Size() int64 { return e.size }

// Close implements domain.Export.
func (e *export) Close() error { return e.tree.Close() }
