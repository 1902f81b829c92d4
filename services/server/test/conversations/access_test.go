package conversations_test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	h "example.com/bothy/services/server/test/harness"
)

func requestDM(c *h.Client, with ...*h.Client) *h.Response {
	var request api.DMCreate
	for _, other := range with {
		request.UserIDs = append(request.UserIDs, other.ID)
	}
	return c.Post(request, "/dms")
}

func openDM(c *h.Client, with ...*h.Client) api.Channel {
	return h.Decode[api.Channel](requestDM(c, with...))
}

func TestOneDMPerSetOfPeople(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	var both sync.WaitGroup
	var fromSam, fromRobin *h.Response
	both.Go(func() { fromSam = requestDM(w.Sam, w.Robin) })
	both.Go(func() { fromRobin = requestDM(w.Robin, w.Sam, w.Robin, w.Sam) })
	both.Wait()
	assert.ElementsMatch(t, []int{http.StatusOK, http.StatusCreated}, []int{fromSam.Status, fromRobin.Status})
	dm := h.Decode[api.Channel](fromSam)
	assert.Equal(t, dm, h.Decode[api.Channel](fromRobin))

	group := openDM(w.Alex, w.Sam, w.Robin)
	assert.Equal(t, []api.Channel{dm, group}, h.Decode[api.ChannelList](w.Sam.Get("/me/dms")).Items)
	requestDM(w.Alex, w.Lotse).Invalid("/user_ids/0", "not_found")
	requestDM(w.Lotse, w.Alex).Refused(http.StatusForbidden, "forbidden")
}

func TestDMsAreOnlyForTheirMembers(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	head := w.Head()
	dm := openDM(w.Alex, w.Robin)
	file := w.Alex.Upload(dm, "private.txt", []byte("x"))
	m := w.Alex.Say(dm.MainThreadID, "private @lotse @owner", file.ID)
	w.Robin.Put(nil, "/messages/%s/pin", m.ID).OK()
	w.Robin.Delete("/messages/%s", m.ID).Refused(http.StatusForbidden, "forbidden")
	w.RunJobs()
	index(w)

	assert.Empty(t, m.TriggerState)
	assert.Equal(
		t,
		[]string{"channel.created", "message.created", "pin.added", "file.updated", "file.updated"},
		h.Types(w.Robin.Events(head)),
	)
	assert.Equal(t, idsOf(m), search(w.Robin, "private"))
	for _, outsider := range []*h.Client{w.Owner, w.Lotse, w.Sam} {
		outsider.Get("/channels/%s", dm.ID).Missing()
		outsider.Get("/files/%s/content", file.ID).Missing()
		outsider.Delete("/messages/%s", m.ID).Missing()
		assert.Empty(t, outsider.Events(head))
		assert.Empty(t, search(outsider, "private"))
		assert.Empty(t, mentions(outsider))
	}
	w.Owner.Post(h.GrantRequest(w.Owner, dm, api.LevelRead), "/grants").Missing()
}

func TestAccessSaysWhoAndWhy(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	explain := func(c *h.Client, channel api.Channel) (lines []string) {
		for _, access := range h.Decode[api.AccessList](c.Get("/channels/%s/access", channel.ID)).Items {
			line := fmt.Sprint(access.Principal.Handle, " ", access.Level, " ", access.Capabilities)
			for _, reason := range access.Reasons {
				if line += " " + string(reason.Source); reason.Grant != nil {
					line += fmt.Sprintf(
						"(%s on %s%s)",
						reason.Grant.SubjectKind,
						reason.Grant.TargetKind,
						reason.Grant.Reason,
					)
				}
			}
			lines = append(lines, line)
		}
		return lines
	}
	visit := h.GrantRequest(w.Robin, nil, api.LevelWrite)
	visit.ExpiresAt, visit.Reason = new(w.Clock.Now().Add(time.Hour)), ": trial"
	w.Owner.Post(visit, "/grants").OK()
	lasting := []string{
		"owner trigger [approve_actions manage upload] owner",
		"alex trigger [upload] grant(user on space)",
		"sam read [] grant(group on channel)",
		"lotse write [upload] operator grant(agent on space)",
	}
	assert.ElementsMatch(
		t,
		append(lasting, "robin write [] grant(user on instance: trial)"),
		explain(w.Owner, w.Allgemein),
	)
	assert.ElementsMatch(
		t,
		append(lasting, "robin write [] grant(user on instance)"),
		explain(w.Sam, w.Allgemein),
		"the note is for managers",
	)
	w.Time.Advance(time.Hour)
	assert.Equal(t, lasting, explain(w.Sam, w.Allgemein))

	w.SetChannel(w.Allgemein, h.Object{"private": true})
	private := explain(w.Sam, w.Allgemein)
	assert.Len(t, private, 2)
	assert.Contains(t, private, lasting[2])
	assert.Equal(
		t,
		[]string{"alex write [upload] member", "sam write [upload] member"},
		explain(w.Sam, openDM(w.Sam, w.Alex)),
	)
	w.Sam.Get("/channels/%s/access", ids.New()).Missing()
}
