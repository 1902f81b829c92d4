package audience_test

import (
	"net/http"
	"slices"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
	h "example.com/bothy/services/server/test/harness"
)

// run is the record of the active run.
type run struct {
	id ids.ID
	// thread is where it lives, and triggerThread where it was asked for.
	thread, triggerThread *thread
	people                []*h.Client
	followups             []ids.ID
	// model holds the invocation token.
	model *h.Client
	// uploads holds an upload that the run has left open, by channel.
	uploads map[ids.ID]ids.ID
}

func (w *world) audience() []*h.Client { return w.holders(w.run.thread.channel, read) }

// runHolds reports whether the agent and all of the run's people have those rights.
func (w *world) runHolds(c *api.Channel, level int, capabilities ...api.Capability) bool {
	return w.has(w.Lotse, c, level, capabilities...) &&
		all(w.run.people, func(p *h.Client) bool { return w.has(p, c, level, capabilities...) })
}

func (w *world) runReads(c *api.Channel) bool {
	return w.runHolds(c, read) && all(w.audience(), func(p *h.Client) bool { return w.has(p, c, read) })
}

func (w *world) readOnlyByAudience(c *api.Channel) bool {
	return all(w.holders(c, read), func(p *h.Client) bool { return slices.Contains(w.audience(), p) })
}

func (w *world) runSeesSpace(space api.Space) bool {
	return w.runReads(&api.Channel{SpaceID: space.ID}) ||
		slices.ContainsFunc(w.channels, func(c *api.Channel) bool { return c.SpaceID == space.ID && w.runReads(c) })
}

// ensureRun starts a run unless one is active. Whether a change has ended the last one is not this test's subject, so
// the server is asked.
func (w *world) ensureRun() {
	if w.run != nil && w.Owner.Run(w.run.id).FinishedAt.IsZero() {
		return
	}
	asked := pick(w, w.threads)
	if !w.has(w.Lotse, asked.channel, write) {
		w.grants = append(w.grants, w.Grant(w.Lotse, *asked.channel, api.LevelWrite))
	}
	starter := pick(w, w.holders(asked.channel, trigger))
	queued := w.Owner.RunFor(starter.Say(asked.id, "@lotse please").ID)
	home := asked
	if asked.main {
		home = &thread{id: queued.ThreadID, channel: asked.channel}
	}
	w.begin(queued.ID, &run{thread: home, triggerThread: asked, people: []*h.Client{starter}})
}

func (w *world) begin(id ids.ID, r *run) {
	r.id, r.model, r.uploads = id, w.Lotse.As(w.Lotse.StartRun(id)), map[ids.ID]ids.ID{}
	w.run = r
}

// changeRun takes one random step that can change the people or the audience of the run.
func (w *world) changeRun() {
	r := w.run
	// A report ends a run whose rights have expired.
	if w.Lotse.Post(api.RunProgress{}, "/runs/%s/progress", r.id).Status != http.StatusOK {
		return
	}
	switch w.random.IntN(6) {
	case 0:
		p := pick(w, w.holders(r.thread.channel, trigger))
		r.followups = append(r.followups, p.Say(r.thread.id, "@lotse and also").ID)
		r.people = append(r.people, p)
		w.seen["a follow-up"]++
	case 1:
		w.answer(api.RunInputKindQuestion, pick(w, w.holders(r.thread.channel, trigger)))
	case 2:
		w.answer(api.RunInputKindApproval, pick(w, w.holders(r.thread.channel, trigger, api.CapabilityApproveActions)))
	case 3:
		w.fail()
		w.retry(pick(w, w.holders(r.thread.channel, read, api.CapabilityManage)))
	case 4:
		r.thread.channel = pick(w, w.channels)
		w.Move(r.thread.id, *r.thread.channel)
		w.seen["a move"]++
	default:
		w.fail()
	}
}

func (w *world) answer(kind api.RunInputKind, p *h.Client) {
	card := api.RunInputRequest{Kind: kind, Prompt: "May I?", Options: []api.RunOption{{ID: "no", Label: "No"}}}
	w.Lotse.Post(card, "/runs/%s/await-input", w.run.id).OK()
	given := api.RunAnswerCreate{OptionID: "no"}
	if !w.oneIn(3) {
		given.Text, w.run.people = "Do this instead", append(w.run.people, p)
		w.seen["an answer with text"]++
	}
	p.Post(given, "/runs/%s/answer", w.run.id).OK()
}

func (w *world) fail() {
	end := api.RunFinish{State: api.RunEndStateFailed, AbsorbedMessageIDs: w.run.followups}
	w.Lotse.Post(end, "/runs/%s/finish", w.run.id).OK()
}

func (w *world) retry(p *h.Client) {
	old := w.run
	people := slices.DeleteFunc(old.people, func(p *h.Client) bool { return !w.has(p, old.thread.channel, read) })
	w.run = &run{id: old.id, thread: old.thread, triggerThread: old.triggerThread, people: append(people, p)}
	answer := p.Post(nil, "/runs/%s/retry", old.id)
	if !w.runReads(old.triggerThread.channel) {
		answer.Refused(http.StatusConflict, "invalid_state_transition", "access_revoked")
		return
	}
	w.begin(h.Decode[api.Run](answer).ID, w.run)
	w.seen["a retry"]++
}
