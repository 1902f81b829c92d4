package app

import (
	"context"
	"slices"
	"time"

	"github.com/riverqueue/river"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/actor"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/modules/chat"
	"example.com/bothy/services/server/internal/modules/messaging"
	"example.com/bothy/services/server/internal/modules/runs/adapters/postgres/sqlcgen"
)

// followUp gives a message to the active run of its thread. It holds one whose files are not ready, and one whose
// author has an earlier follow-up held, because the two may belong together. mayAwait is as in open.
func (s *Service) followUp(
	ctx context.Context, runID ids.ID, e messaging.MessagePosted, thread *chat.Thread, mayAwait []ids.ID,
) error {
	r, err := s.lockRow(ctx, runID)
	if err != nil {
		return err
	}
	if err := s.addPeople(ctx, r.ID, e.AuthorID); err != nil {
		return err
	}
	if err := s.Writer.SetTriggerState(ctx, e.MessageID, api.TriggerStateReceived, ""); err != nil {
		return err
	}
	if e.HasAttachments {
		mayAwait = append(mayAwait, e.MessageID) // the send has locked its files
	}
	awaited, old, err := s.filesThatCount(ctx, thread, []ids.ID{e.MessageID}, mayAwait)
	if err != nil {
		return err
	}
	// A run does not wait again for a file that it has gone without, or that its invocation waits for.
	_, ofInvocation := r.splitAwaited()
	settled := messagesOf(slices.Concat(r.MissingFiles, ofInvocation))
	_, awaited = splitByMessage(awaited, settled)
	earlier := slices.DeleteFunc(append(messagesOf(slices.Concat(awaited, old)), e.ReplyToID), func(id ids.ID) bool {
		return id == ids.None || id == e.MessageID || slices.Contains(settled, id)
	})
	behind := slices.ContainsFunc(r.heldFollowups(), func(held sqlcgen.RunFollowup) bool {
		return held.AuthorID == e.AuthorID
	})
	r.AwaitedFiles = withFiles(r.AwaitedFiles, awaited)
	r.followups = append(r.followups, sqlcgen.RunFollowup{
		RunID: r.ID, MessageID: e.MessageID, AuthorID: e.AuthorID, ThreadSeq: e.ThreadSeq, SentAt: e.CreatedAt,
		Status: followupWaiting, Held: true, EarlierMessageIDs: earlier,
	})
	f := &r.followups[len(r.followups)-1]
	until := s.limits.Until(f.SentAt, awaited)
	if until.IsZero() && !behind {
		return s.releaseFollowup(ctx, r, f)
	}
	if err := s.deferred.SaveFollowup(ctx, sqlcgen.SaveFollowupParams(*f)); err != nil || len(awaited) == 0 {
		return err // the job of the earlier follow-up releases this one too
	}
	if err := s.announce(ctx, r); err != nil {
		return err
	}
	return s.Jobs.Insert(ctx, followupRelease{RunID: r.ID}, &river.InsertOpts{ScheduledAt: until})
}

// releaseFollowup lets the agent see one of r.followups, as the answer to its question or in the list of follow-ups.
func (s *Service) releaseFollowup(ctx context.Context, r *run, f *sqlcgen.RunFollowup) error {
	card, err := s.questionAnsweredBy(ctx, r, *f)
	if err != nil {
		return err
	}
	missing, err := s.Attachments.Unready(ctx, f.EarlierMessageIDs)
	if err != nil {
		return err
	}
	own, _ := splitByMessage(r.AwaitedFiles, []ids.ID{f.MessageID})
	r.endHoldOf(f)
	// A file that another follow-up still waits for may yet reach the agent with that one.
	missing = slices.DeleteFunc(append(missing, own...), func(file api.UnreadyFile) bool {
		return slices.Contains(r.AwaitedFiles, file)
	})
	r.MissingFiles = withFiles(r.MissingFiles, missing)
	if card != nil {
		f.Status = followupAbsorbed
	}
	if err := s.deferred.SaveFollowup(ctx, sqlcgen.SaveFollowupParams(*f)); err != nil {
		return err
	}
	if card != nil {
		if err := s.Writer.SetTriggerState(ctx, f.MessageID, api.TriggerStateFollowupDelivered, ""); err != nil {
			return err
		}
		return s.resume(ctx, r, card, api.RunInputStateAnswered, api.RunAnswer{
			MessageID: f.MessageID, AnsweredBy: f.AuthorID,
		})
	}
	if len(missing) > 0 {
		if err := s.announce(ctx, r); err != nil {
			return err
		}
	}
	return s.appendForAgent(ctx, r, api.EventTypeAgentFollowup, api.AgentFollowupPayload{
		RunID: r.ID, ThreadID: r.ThreadID, ChannelID: r.ChannelID, MessageID: f.MessageID, AuthorID: f.AuthorID,
	})
}

// questionAnsweredBy returns the question that a run waits on, if it was already open and had not yet expired
// when that follow-up was sent. Otherwise it returns nil.
func (s *Service) questionAnsweredBy(ctx context.Context, r *run, f sqlcgen.RunFollowup) (*api.RunInput, error) {
	if r.State != api.RunStateWaitingInput || !f.SentAt.Before(r.Deadline) {
		return nil, nil
	}
	messages, err := s.Messages.Load(ctx, r.InputMessageID)
	if err != nil {
		return nil, err
	}
	// The card is not deleted, because that would have ended the wait.
	if card := messages[0]; card.ThreadSeq < f.ThreadSeq && card.Components[0].Kind == api.RunInputKindQuestion {
		return &card.Components[0], nil
	}
	return nil, nil
}

// hasHeldAnswer reports whether the question of a run was answered in time by a follow-up that is still held.
func (s *Service) hasHeldAnswer(ctx context.Context, r *run) (bool, error) {
	for _, f := range r.heldFollowups() {
		if card, err := s.questionAnsweredBy(ctx, r, f); err != nil || card != nil {
			return card != nil, err
		}
	}
	return false, nil
}

// followupRelease is a job, because a release changes messages. That needs the lock of
// their thread, which the unit of work that has made a file ready may no longer take.
type followupRelease struct {
	RunID ids.ID `json:"run_id"`
}

func (followupRelease) Kind() string { return "runs.release_followups" }

func (followupRelease) InsertOpts() river.InsertOpts { return river.InsertOpts{Queue: holdQueue} }

// releaseFollowups releases the follow-ups of a run that are due, and comes again for as long as any is held.
func (s *Service) releaseFollowups(ctx context.Context, job followupRelease) error {
	var waits []time.Duration
	err := s.withLock(ctx, job.RunID, func(ctx context.Context, r *run) (err error) {
		waits, err = s.releaseDueFollowups(ctx, r)
		return err
	})
	if err != nil || len(waits) == 0 {
		return unlessGone(err)
	}
	return river.JobSnooze(slices.Min(waits))
}

// releaseDueFollowups keeps each author's follow-ups in order. It returns how long each author's next one is held.
func (s *Service) releaseDueFollowups(ctx context.Context, r *run) (waits []time.Duration, err error) {
	if !r.active() {
		return nil, nil
	}
	var heldAuthors []ids.ID
	for i := range r.followups {
		f := &r.followups[i]
		if f.Status != followupWaiting || !f.Held || slices.Contains(heldAuthors, f.AuthorID) {
			continue
		}
		files, _ := splitByMessage(r.AwaitedFiles, messagesWithFilesOf(*f))
		if wait := s.limits.Until(f.SentAt, files).Sub(s.Clock.Now()); wait > 0 {
			heldAuthors, waits = append(heldAuthors, f.AuthorID), append(waits, wait)
			continue
		}
		author, err := s.People.Principal(ctx, f.AuthorID)
		if err != nil {
			return nil, err
		}
		// The audit log names the author as the one who answered.
		if err := s.releaseFollowup(actor.With(ctx, actor.Actor{PrincipalRef: author.Ref()}), r, f); err != nil {
			return nil, err
		}
	}
	return waits, nil
}
