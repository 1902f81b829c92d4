package app

import (
	"context"
	"fmt"
	"io"
	"strings"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/input"
	hooks "example.com/bothy/services/server/internal/kernel/lifecycle"
	"example.com/bothy/services/server/internal/modules/lifecycle"
	"example.com/bothy/services/server/internal/modules/lifecycle/adapters/postgres/sqlcgen"
)

// WriteExport implements lifecycle.ExportHost.
func (s *Exports) WriteExport(
	ctx context.Context, of lifecycle.ExportSubject, out io.Writer, progress func(lifecycle.ExportProgress),
) error {
	ctx, err := s.Permissions.Pin(ctx)
	if err != nil {
		return err
	}
	var export hooks.Export
	if of.Person != "" {
		export.PersonID, err = s.personNamed(ctx, of.Person)
	} else {
		export.ChannelID, err = s.channelNamed(ctx, of.Channel)
	}
	if err != nil {
		return err
	}
	// It comes first, because whoever reads the output has what was written also if the export fails.
	subject := sqlcgen.Export{ChannelID: export.ChannelID, PersonID: export.PersonID}
	if err := s.audit(ctx, "export.made_on_host", subject); err != nil {
		return err
	}
	walk := &exportWalk{Exports: s, export: export, before: ids.New(), report: progress}
	return walk.write(ctx, out)
}

func (s *Exports) personNamed(ctx context.Context, handle string) (ids.ID, error) {
	found, err := s.People.ByHandles(ctx, []string{strings.ToLower(strings.TrimPrefix(handle, "@"))})
	switch {
	case err != nil:
		return ids.None, err
	case len(found) == 0:
		return ids.None, fmt.Errorf("nobody has the handle %q", handle)
	case found[0].Kind != api.PrincipalKindUser:
		return ids.None, fmt.Errorf("%q is an %s, not a person", handle, found[0].Kind)
	}
	return found[0].ID, nil
}

// channelNamed tries each slash as the one between the space and the channel, since both names may hold some.
func (s *Exports) channelNamed(ctx context.Context, typed string) (ids.ID, error) {
	var id ids.ID
	if id.UnmarshalText([]byte(typed)) == nil {
		_, err := s.Places.Channel(ctx, id)
		if errs.Is(err, errs.NotFound) {
			return ids.None, fmt.Errorf("no channel has the id %s", id)
		}
		return id, err
	}
	if !strings.Contains(typed, "/") {
		return ids.None, fmt.Errorf("name the channel with its space, as SPACE/%s", strings.TrimPrefix(typed, "#"))
	}
	var choices []string
	missing := fmt.Errorf("%q begins with the name of no space", typed)
	for i, r := range typed {
		if r != '/' {
			continue
		}
		space, channels, err := s.Places.SpaceNamed(ctx, strings.TrimSpace(typed[:i]))
		if errs.Is(err, errs.NotFound) {
			continue
		} else if err != nil {
			return ids.None, err
		}
		name := strings.TrimSpace(typed[i+1:])
		missing = fmt.Errorf("the space %q has no channel %q", space.Name, name)
		for _, channel := range channels {
			// The browser shows a name behind a "#", and people type what they see.
			key := input.NameKey(name)
			if input.NameKey(channel.Name) == key || input.NameKey("#"+channel.Name) == key {
				id = channel.ID
				choices = append(choices, fmt.Sprintf("%s  %q in the space %q, created on %s",
					id, channel.Name, space.Name, channel.CreatedAt.Format("2006-01-02")))
			}
		}
	}
	switch len(choices) {
	case 0:
		return ids.None, missing
	case 1:
		return id, nil
	}
	return ids.None, fmt.Errorf(
		"%q names several channels; give the id of one instead:\n%s",
		typed,
		strings.Join(choices, "\n"),
	)
}
