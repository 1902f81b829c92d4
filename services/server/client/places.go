package client

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Place is a space, or a channel in it.
type Place struct {
	Space Space
	// Channel is zero for the space itself.
	Channel Channel
}

// String returns the name as people write it: Support, or Support/Allgemein.
func (p Place) String() string {
	if !p.IsChannel() {
		return p.Space.Name
	}
	return p.Space.Name + "/" + p.Channel.Name
}

// IsChannel reports whether p is a channel and not a whole space.
func (p Place) IsChannel() bool { return p.Channel.ID != ID{} }

// Places returns every space that the caller can see, each followed by its readable channels.
func (c *Conn) Places(ctx context.Context) (places []Place, _ error) {
	spaces, err := All[Space](func(cursor *ID) (*ListSpacesResponse, error) {
		return c.ListSpacesWithResponse(ctx, &ListSpacesParams{Cursor: cursor})
	})
	if err != nil {
		return nil, err
	}
	for _, space := range spaces {
		channels, err := All[Channel](func(cursor *ID) (*ListChannelsResponse, error) {
			return c.ListChannelsWithResponse(ctx, space.ID, &ListChannelsParams{Cursor: cursor})
		})
		if err != nil {
			return nil, err
		}
		places = append(places, Place{Space: space})
		for _, channel := range channels {
			places = append(places, Place{Space: space, Channel: channel})
		}
	}
	return places, nil
}

// FindChannel returns the channel that name means: Support/Allgemein in any
// case and with any spaces around the slash, an id, or Allgemein or #Allgemein if only one space has it.
func (c *Conn) FindChannel(ctx context.Context, name string) (Place, error) {
	return c.find(ctx, name, "channel", Place.IsChannel)
}

// FindPlace is like FindChannel, but name may also mean a space, which goes first.
func (c *Conn) FindPlace(ctx context.Context, name string) (Place, error) {
	return c.find(ctx, name, "space or channel", func(Place) bool { return true })
}

// maxSuggestions keeps the error of a failed search readable.
const maxSuggestions = 20

func (c *Conn) find(ctx context.Context, name, what string, wanted func(Place) bool) (Place, error) {
	places, err := c.Places(ctx)
	if err != nil {
		return Place{}, err
	}
	typed := norm.NFC.String(strings.TrimSpace(name))
	is := func(known string) bool { return strings.EqualFold(typed, norm.NFC.String(known)) }
	resembles := func(known string) bool { return strings.EqualFold(tighten(typed), tighten(known)) }
	var all, full, short, similar []Place
	for _, p := range places {
		if !wanted(p) {
			continue
		}
		all = append(all, p)
		switch {
		case is(p.String()), p.IsChannel() && is(p.Channel.ID.String()), !p.IsChannel() && is(p.Space.ID.String()):
			full = append(full, p)
		case p.IsChannel() && (is(p.Channel.Name) || is("#"+p.Channel.Name) || is(p.Space.Name+"/#"+p.Channel.Name)):
			short = append(short, p)
		case resembles(p.String()), p.IsChannel() && resembles(p.Channel.Name):
			similar = append(similar, p)
		}
	}
	if len(full) == 0 {
		full = short
	}
	if len(full) == 0 {
		full = similar
	}
	switch {
	case len(full) == 1:
		return full[0], nil
	case len(full) > 1:
		return Place{}, fmt.Errorf("%q can mean %s", name, list(full, func(p Place) string {
			return fmt.Sprintf("%q (id %s)", p, p.Channel.ID)
		}))
	case len(all) == 0:
		return Place{}, fmt.Errorf("this token can read no %s; an owner has to grant it access", what)
	}
	return Place{}, fmt.Errorf("this token can read no %s %q; it can read %s",
		what, name, list(all, func(p Place) string { return fmt.Sprintf("%q", p) }))
}

// separator matches what people put between a space and a channel, or before a channel.
var separator = regexp.MustCompile(` ?/ ?(# ?)?|^# ?`)

// tighten returns a name with plain, single spaces and bare slashes, so that "Support / #Allgemein" as the browser
// shows it equals "Support/Allgemein".
func tighten(name string) string {
	name = strings.Join(strings.Fields(norm.NFC.String(name)), " ")
	return strings.TrimPrefix(separator.ReplaceAllString(name, "/"), "/")
}

func list(places []Place, describe func(Place) string) string {
	var names []string
	for _, p := range places[:min(len(places), maxSuggestions)] {
		names = append(names, describe(p))
	}
	if more := len(places) - len(names); more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(names, ", ")
}
