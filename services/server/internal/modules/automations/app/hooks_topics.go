package app

import (
	"cmp"
	"context"
	"time"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/automations/adapters/postgres/sqlcgen"
	"example.com/bothy/services/server/internal/modules/automations/domain/hook"
	"example.com/bothy/services/server/internal/modules/chat"
)

// topic is an incident, an issue or a pull request. With the empty key, it stands for the deliveries that have none.
type topic = sqlcgen.HookTopic

// postInTopics stores the deliveries of a locked hook one by one, each with all that follows from it.
func (s *Hooks) postInTopics(ctx context.Context, a automation, channel chat.Channel, calls []*deliveryCall) error {
	topics, err := s.lockTopics(ctx, a, channel, calls)
	if err != nil {
		return err
	}
	for _, call := range calls {
		d := call.Item
		t := topics[string(d.topicKey)]
		if t == nil {
			t = &topic{HookID: a.ID, Key: d.topicKey}
		}
		if err := s.postInTopic(ctx, a, channel, t, call); err != nil {
			return err
		}
		// In a forum, a delivery without a topic is a post of its own, for which nothing else waits.
		if !d.hasTopic() && channel.MainThreadID == ids.None {
			continue
		}
		topics[string(d.topicKey)] = t
		if err := s.deferred.SaveTopic(ctx, sqlcgen.SaveTopicParams(*t)); err != nil {
			return err
		}
	}
	return nil
}

// lockTopics returns the stored topics of the deliveries by key, and locks all threads that they can reach at once,
// which keeps the lock order. A topic that needs a new thread comes without one.
func (s *Hooks) lockTopics(
	ctx context.Context, a automation, channel chat.Channel, calls []*deliveryCall,
) (map[string]*topic, error) {
	p := sqlcgen.TopicsParams{HookID: a.ID}
	for _, call := range calls {
		p.Keys = append(p.Keys, call.Item.topicKey)
	}
	rows, err := s.queries.Topics(ctx, p)
	if err != nil {
		return nil, err
	}
	threadIDs, firstIDs := []ids.ID{channel.MainThreadID}, []ids.ID{}
	for _, t := range rows {
		threadIDs, firstIDs = append(threadIDs, t.ThreadID), append(firstIDs, t.FirstMessageID)
	}
	threads, err := s.lockExisting(ctx, present(threadIDs...))
	if err != nil {
		return nil, err
	}
	firsts, err := s.Messages.Load(ctx, present(firstIDs...)...)
	if err != nil {
		return nil, err
	}
	shown := map[ids.ID]bool{}
	for _, first := range firsts {
		shown[first.ID] = first.DeletedAt.IsZero()
	}
	topics := map[string]*topic{}
	for _, t := range rows {
		thread := threads[t.ThreadID]
		if t.ThreadID != ids.None && (!shown[t.FirstMessageID] || thread == nil || thread.ChannelID != channel.ID) {
			t.FirstMessageID, t.ThreadID, t.RunID = ids.None, ids.None, ids.None
		}
		topics[string(t.Key)] = &t
	}
	return topics, nil
}

// lockExisting locks those of the threads that retention has not removed.
func (s *Hooks) lockExisting(ctx context.Context, threadIDs []ids.ID) (map[ids.ID]*chat.Thread, error) {
	threads, err := s.ThreadLocker.Lock(ctx, threadIDs...)
	if errs.Is(err, errs.NotFound) {
		return s.ThreadLocker.TryLock(ctx, threadIDs...) // The unit holds the others by now.
	}
	return threads, err
}

// present returns the ids that are not ids.None.
func present(list ...ids.ID) (kept []ids.ID) {
	for _, id := range list {
		if id != ids.None {
			kept = append(kept, id)
		}
	}
	return kept
}

// postInTopic stores one delivery, and brings its topic up to date.
func (s *Hooks) postInTopic(
	ctx context.Context, a automation, channel chat.Channel, t *topic, call *deliveryCall,
) error {
	d, now := call.Item, s.Clock.Now()
	if !t.ResolvedAt.IsZero() && now.Sub(t.ResolvedAt) > s.config.Hook.IncidentReopen {
		*t = topic{HookID: t.HookID, Key: t.Key}
	}
	shownResolved := !t.ResolvedAt.IsZero() && t.ThreadID != ids.None
	if err := s.place(channel, t, call); err != nil {
		return err
	}
	forAgent := d.isForAgent(a)
	if d.Incident != nil {
		forAgent = updateIncident(t, d, now) && forAgent
		if resolved := d.Incident.Resolved; resolved != shownResolved {
			if err := s.Writer.ShowResolved(call.Ctx, t.FirstMessageID, d.title(), resolved); err != nil {
				return err
			}
		}
		if d.Incident.Resolved && t.Waiting {
			if err := s.giveUp(ctx, t, incidentResolved); err != nil {
				return err
			}
		}
	}
	if !forAgent {
		return s.record(ctx, api.HookOutcomePosted, call)
	}
	// A stop concerns what has waited so far, and not this delivery.
	active, err := s.lookAtRun(ctx, t)
	if err != nil {
		return err
	}
	t.Waiting = true
	if err := s.record(ctx, api.HookOutcomeWaiting, call); err != nil || active {
		return err
	}
	return s.startWaiting(ctx, a, channel, t)
}

// place posts the message of a delivery, and opens the thread of its topic if that has none.
func (s *Hooks) place(channel chat.Channel, t *topic, call *deliveryCall) error {
	d, ctx := call.Item, call.Ctx
	post := func(threadID ids.ID) error {
		for _, fileID := range d.fileIDs {
			if err := s.Deposits.CompleteDeposit(ctx, fileID); err != nil {
				return err
			}
		}
		return s.Writer.PostForHooks(ctx, postOf(call, threadID))
	}
	if t.ThreadID != ids.None {
		return post(t.ThreadID)
	}
	// The title counts as a quote, so that it goes when the message is deleted.
	wanted := chat.NewThread{ChannelID: channel.ID, Quoted: d.id, QuotedText: d.title()}
	if channel.MainThreadID != ids.None {
		if err := post(channel.MainThreadID); err != nil || !d.hasTopic() {
			return err
		}
		wanted.Parent, wanted.ParentThreadID = d.id, channel.MainThreadID
	}
	thread, err := s.ThreadLocker.Create(ctx, wanted)
	if err != nil {
		return err
	}
	t.FirstMessageID, t.ThreadID = d.id, thread.ID
	if channel.MainThreadID != ids.None {
		return nil
	}
	return post(thread.ID)
}

func (d *delivery) title() string { return cmp.Or(d.Topic.Title, d.Markdown) }

// isForAgent reports whether the hook's settings let d start its agent. An incident must also have gained an alert.
func (d *delivery) isForAgent(a automation) bool {
	byGitHub := api.HookFormat(d.hook.Hook.Format) == api.HookFormatGithub
	return a.AgentID != ids.None && (!byGitHub || hook.Lists(d.hook.Hook.Events, d.Event))
}

// updateIncident notes which alerts fire now, and reports whether one of them did not before.
func updateIncident(t *topic, d *delivery, now time.Time) (gained bool) {
	if d.Incident.Resolved {
		t.FiringAlerts, t.ResolvedAt = nil, cmp.Or(t.ResolvedAt, now)
		return false
	}
	before := make(map[string]bool, len(t.FiringAlerts))
	for _, alert := range t.FiringAlerts {
		before[string(alert)] = true
	}
	// A sender that names no alerts still begins to fire once.
	gained, t.FiringAlerts, t.ResolvedAt = t.FiringAlerts == nil, [][]byte{}, time.Time{}
	for _, fingerprint := range d.Incident.Firing {
		alert := hook.Digest(fingerprint)
		gained, t.FiringAlerts = gained || !before[string(alert)], append(t.FiringAlerts, alert)
	}
	return gained
}
