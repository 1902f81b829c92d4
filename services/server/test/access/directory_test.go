package access_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	h "example.com/bothy/services/server/test/harness"
)

func addPerson(w *h.World, handle, name string) *h.Client {
	person := w.AddUser(handle)
	w.Owner.Patch(h.Object{"display_name": name}, "/users/%s", person.ID).OK()
	return person
}

// handlesAt returns the handles in a list of principals.
func handlesAt(c *h.Client, format string, args ...any) []string {
	handles := []string{}
	for _, item := range h.Decode[api.PrincipalRefList](c.Get(format, args...)).Items {
		handles = append(handles, item.Handle)
	}
	return handles
}

func holding(level api.Level, capabilities ...api.Capability) api.MyAccess {
	return api.MyAccess{Level: level, Capabilities: append([]api.Capability{}, capabilities...)}
}

func TestAnswersTellTheCallerTheirOwnRightsAndEventsDoNot(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	everything := holding(api.LevelTrigger, api.CapabilityApproveActions, api.CapabilityManage, api.CapabilityUpload)
	assert.Equal(t, everything, w.Support.MyAccess)
	assert.Equal(t, everything, w.Allgemein.MyAccess)
	assert.Equal(t, everything, w.SetChannel(w.Allgemein, h.Object{"topic": "News"}).MyAccess)

	for _, c := range []struct {
		caller         *h.Client
		space, channel api.MyAccess
	}{
		{w.Owner, everything, everything},
		{w.Alex, holding(api.LevelTrigger, api.CapabilityUpload), holding(api.LevelTrigger, api.CapabilityUpload)},
		{w.Sam, api.MyAccess{}, holding(api.LevelRead)},
		{w.Lotse, holding(api.LevelWrite, api.CapabilityUpload), holding(api.LevelWrite, api.CapabilityUpload)},
	} {
		snapshot := h.Decode[api.Snapshot](c.caller.Get("/sync/snapshot"))
		assert.Equal(t, []api.MyAccess{c.space, c.space, c.space, c.channel, c.channel, c.channel}, []api.MyAccess{
			snapshot.Spaces[0].MyAccess,
			h.Decode[api.SpaceList](c.caller.Get("/spaces")).Items[0].MyAccess,
			h.Decode[api.Space](c.caller.Get("/spaces/%s", w.Support.ID)).MyAccess,
			snapshot.Channels[0].MyAccess,
			h.Decode[api.ChannelList](c.caller.Get("/spaces/%s/channels", w.Support.ID)).Items[0].MyAccess,
			h.Decode[api.Channel](c.caller.Get("/channels/%s", w.Allgemein.ID)).MyAccess,
		}, c.caller.Handle)
	}
	for _, status := range []int{http.StatusCreated, http.StatusOK} {
		dm := h.Decode[api.Channel](w.Sam.Post(api.DMCreate{UserIDs: []ids.ID{w.Robin.ID}}, "/dms").Is(status))
		assert.Equal(t, holding(api.LevelWrite, api.CapabilityUpload), dm.MyAccess)
	}
	assert.Zero(t, w.Count("event_log WHERE payload::text LIKE '%my_access%'"))
}

func TestOwnRightsCostNoQueryPerChannel(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	queriesAfterAChange := func() int {
		w.Grant(w.Robin, w.Support, api.LevelRead)
		return len(w.RoundTrips(func() { w.Alex.Get("/spaces/%s/channels", w.Support.ID).OK() }))
	}
	w.Alex.Get("/me").OK()
	withTwo := queriesAfterAChange()
	for i := range 10 {
		w.AddChannel(api.ChannelCreate{Name: fmt.Sprint("Channel ", i)})
	}

	assert.Equal(t, withTwo, queriesAfterAChange())
}

func TestTheSnapshotNamesThePartnersOfDirectConversations(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	w.Alex.Post(api.DMCreate{UserIDs: []ids.ID{w.Sam.ID, w.Robin.ID}}, "/dms").OK()
	w.Alex.Post(api.DMCreate{UserIDs: []ids.ID{w.Sam.ID}}, "/dms").OK()

	people := h.Decode[api.Snapshot](w.Alex.Get("/sync/snapshot")).People

	assert.Equal(t, []api.Principal{w.Sam.Principal, w.Robin.Principal}, people)
	assert.Empty(t, h.Decode[api.Snapshot](w.Owner.Get("/sync/snapshot")).People)
}

func TestAMentionIsCompletedFromThoseInTheChannel(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	for handle, name := range map[string]string{"lo": "Zoë Lo", "rl": "Robin López", "ls": "Löwe Sam"} {
		w.Grant(addPerson(w, handle, name), w.Allgemein, api.LevelRead)
	}
	addPerson(w, "lonely", "Lonely")
	w.Grant(w.AddAgent("lookout"), w.Allgemein, api.LevelRead)
	w.Grant(w.AddApp("logger", api.ScopeMessagesWrite), w.Allgemein, api.LevelWrite)
	left := addPerson(w, "lost", "Lost")
	w.Grant(left, w.Allgemein, api.LevelRead)
	w.Owner.Post(nil, "/users/%s/disable", left.ID).OK()
	complete := func(query string) []string {
		return handlesAt(w.Alex, "/channels/%s/mentionable?%s", w.Allgemein.ID, query)
	}

	assert.Equal(t, []string{"lo", "lotse", "ls", "rl"}, complete("q=LO"))
	assert.Equal(t, []string{"lo", "lotse"}, complete("q=lo&limit=2"))
	assert.Equal(t, []string{"lo"}, complete("q=zoe"))
	assert.Equal(t, []string{"lotse", "ls", "owner", "rl", "sam", "lo", "alex"}, complete(""))
	assert.Empty(t, complete("q=lonely"))
	w.Robin.Get("/channels/%s/mentionable", w.Allgemein.ID).Missing()
	w.Lotse.Get("/channels/%s/mentionable", w.Allgemein.ID).Refused(http.StatusForbidden, "forbidden")

	w.Sam.Patch(h.Object{"display_name": "Sam Zoeller"}, "/users/%s", w.Sam.ID).OK()
	assert.Equal(t, []string{"lo", "sam"}, complete("q=zoe"))
	w.Revoke(w.SamGrant)
	assert.Equal(t, []string{"lo"}, complete("q=zoe"))
	dm := h.Decode[api.Channel](w.Alex.Post(api.DMCreate{UserIDs: []ids.ID{w.Robin.ID}}, "/dms"))
	assert.Equal(t, []string{"robin", "alex"}, handlesAt(w.Alex, "/channels/%s/mentionable", dm.ID))
}

func TestPeopleAreFoundByTextAndByID(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	addPerson(w, "rs", "Robin Sämann")
	w.Owner.Post(nil, "/users/%s/disable", addPerson(w, "samuel", "Samuel").ID).OK()
	guest := w.AddGuest("visitor")
	w.Grant(guest, w.Allgemein, api.LevelRead)
	find := func(c *h.Client, format string, args ...any) (handles []string) {
		for _, person := range h.Decode[api.PrincipalList](c.Get("/users?"+format, args...)).Items {
			handles = append(handles, person.Handle)
		}
		return handles
	}
	some := fmt.Sprintf("ids=%s,%s,%s,%s,%[1]s", w.Robin.ID, w.Sam.ID, w.Lotse.ID, ids.New())

	assert.Equal(t, []string{"sam", "rs", "samuel"}, find(w.Alex, "q=Sam"))
	assert.Equal(t, []string{"sam"}, find(w.Alex, "q=Sam&limit=1"))
	assert.Empty(t, find(w.Alex, "q=lotse"))
	assert.Equal(t, []string{"sam", "robin"}, find(w.Alex, "%s", some))
	assert.Equal(t, []string{"sam"}, find(guest, "q=sam"))
	assert.Empty(t, find(guest, "q=robin"))
	assert.Equal(t, []string{"sam"}, find(guest, "%s", some))

	w.Alex.Get("/users?q=sam&%s", some).Invalid("#query/ids", "invalid")
	w.Alex.Get("/users?q=sam&cursor=%s", w.Sam.ID).Invalid("#query/cursor", "invalid")
	for _, list := range []string{"", "sam", strings.Repeat(w.Sam.ID.String()+",", 100) + w.Sam.ID.String()} {
		w.Alex.Get("/users?ids=%s", list).Refused(http.StatusBadRequest, "validation_failed")
	}
}

func TestTheAccessListIsFiltered(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	for query, want := range map[string][]string{
		"level=write":   {"owner", "alex", "lotse"},
		"level=trigger": {"owner", "alex"},
		"level=trigger&capability=approve_actions": {"owner"},
		"principal_id=" + w.Sam.ID.String():        {"sam"},
		"principal_id=" + w.Robin.ID.String():      nil,
		"level=write&cursor=" + w.Alex.ID.String(): {"lotse"},
	} {
		var got []string
		for _, entry := range h.Decode[api.AccessList](w.Sam.Get("/channels/%s/access?%s", w.Allgemein.ID, query)).Items {
			got = append(got, entry.Principal.Handle)
		}
		assert.Equal(t, want, got, query)
	}
}
