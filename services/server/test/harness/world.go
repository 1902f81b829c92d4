package harness

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
)

// World is a server with a small team. Lotse is the operator of the space
// Support, which has the text channels Allgemein and Eskalation.
type World struct {
	*Server
	Owner *Client
	// Alex has trigger and upload on Support.
	Alex *Client
	// Sam reads Allgemein, through the group Leser.
	Sam *Client
	// Robin has no grant.
	Robin *Client
	// Lotse is an agent with write and upload on Support.
	Lotse *Client

	Support               api.Space
	Allgemein, Eskalation api.Channel
	// Main is the main thread of Allgemein.
	Main                            ids.ID
	Leser                           api.Group
	AlexGrant, SamGrant, LotseGrant api.Grant
}

// New starts a server with the team in it.
func New(t testing.TB, options ...Option) *World {
	t.Helper()
	w := &World{Server: NewServer(t, options...)}
	owner, err := w.Host.BootstrapOwner(t.Context(), api.PrincipalCreate{Handle: "owner", DisplayName: "Owner"})
	require.NoError(t, err)
	w.Owner = w.clientFor(owner)
	w.Alex, w.Sam, w.Robin, w.Lotse = w.AddUser("alex"), w.AddUser("sam"), w.AddUser("robin"), w.AddAgent("lotse")
	w.Support = Decode[api.Space](
		w.Owner.Post(api.SpaceCreate{Name: "Support", DefaultOperatorAgentID: w.Lotse.ID}, "/spaces"),
	)
	w.Allgemein, w.Eskalation = w.AddChannel(
		api.ChannelCreate{Name: "Allgemein"},
	), w.AddChannel(
		api.ChannelCreate{Name: "Eskalation"},
	)
	w.Main = w.Allgemein.MainThreadID
	w.Leser = Decode[api.Group](w.Owner.Post(api.GroupName{Name: "Leser"}, "/groups"))
	w.Owner.Post(api.UserRef{UserID: w.Sam.ID}, "/groups/%s/members", w.Leser.ID).Is(http.StatusNoContent)
	w.AlexGrant = w.Grant(w.Alex, w.Support, api.LevelTrigger, api.CapabilityUpload)
	w.SamGrant = w.Grant(w.Leser, w.Allgemein, api.LevelRead)
	w.LotseGrant = w.Grant(w.Lotse, w.Support, api.LevelWrite, api.CapabilityUpload)
	return w
}

func (w *World) clientFor(p api.Principal, scopes ...api.Scope) *Client {
	token, err := w.Host.TokenFor(w.T.Context(), p.Handle, api.TokenCreate{Name: "test", Scopes: scopes})
	require.NoError(w.T, err)
	return &Client{Principal: p, Server: w.Server, Token: token.Token}
}

func (w *World) add(path, handle string, scopes ...api.Scope) *Client {
	request := api.PrincipalCreate{Handle: handle, DisplayName: strings.ToUpper(handle[:1]) + handle[1:]}
	return w.clientFor(Decode[api.Principal](w.Owner.Post(request, "%s", path)), scopes...)
}

// AddUser adds a person without rights.
func (w *World) AddUser(handle string) *Client { return w.add("/users", handle) }

// AddGuest adds a guest without rights.
func (w *World) AddGuest(handle string) *Client {
	request := api.PrincipalCreate{Handle: handle, DisplayName: strings.ToUpper(handle[:1]) + handle[1:], Guest: true}
	return w.clientFor(Decode[api.Principal](w.Owner.Post(request, "/users")))
}

// AddAgent adds an agent without rights.
func (w *World) AddAgent(handle string) *Client { return w.add("/agents", handle) }

// AddApp adds an app without rights, whose token has those scopes.
func (w *World) AddApp(handle string, scopes ...api.Scope) *Client {
	return w.add("/apps", handle, scopes...)
}

// AddChannel adds a channel to Support.
func (w *World) AddChannel(request api.ChannelCreate) api.Channel {
	return Decode[api.Channel](w.Owner.Post(request, "/spaces/%s/channels", w.Support.ID))
}

// SetChannel changes a channel as the owner.
func (w *World) SetChannel(channel api.Channel, change Object) api.Channel {
	return Decode[api.Channel](w.Owner.Patch(change, "/channels/%s", channel.ID))
}

// GrantRequest describes a grant to a *Client or an api.Group, on an api.Space,
// an api.Channel, or with nil the instance.
func GrantRequest(subject, target any, level api.Level, capabilities ...api.Capability) api.GrantCreate {
	request := api.GrantCreate{TargetKind: api.TargetKindInstance, Level: level, Capabilities: capabilities}
	switch s := subject.(type) {
	case *Client:
		request.SubjectKind, request.SubjectID = api.SubjectKind(s.Kind), s.ID
	case api.Group:
		request.SubjectKind, request.SubjectID = api.SubjectKindGroup, s.ID
	}
	switch t := target.(type) {
	case api.Space:
		request.TargetKind, request.TargetID = api.TargetKindSpace, t.ID
	case api.Channel:
		request.TargetKind, request.TargetID = api.TargetKindChannel, t.ID
	}
	return request
}

// Grant makes the grant that GrantRequest describes, as the owner.
func (w *World) Grant(subject, target any, level api.Level, capabilities ...api.Capability) api.Grant {
	return Decode[api.Grant](w.Owner.Post(GrantRequest(subject, target, level, capabilities...), "/grants"))
}

// Revoke revokes a grant as the owner.
func (w *World) Revoke(grant api.Grant) { w.Owner.Post(nil, "/grants/%s/revoke", grant.ID).OK() }

// Move moves a thread as the owner.
func (w *World) Move(threadID ids.ID, to api.Channel) {
	w.Owner.Post(api.ThreadMove{ChannelID: to.ID}, "/threads/%s/move", threadID).OK()
}
