package app

import (
	"cmp"
	"context"
	"math"
	"time"

	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/kernel/lifecycle"
	"example.com/bothy/services/server/internal/modules/inbox/adapters/postgres/sqlcgen"
)

type exportedReadState struct {
	ThreadID    ids.ID    `json:"thread_id"`
	LastReadSeq int64     `json:"last_read_seq"`
	Following   bool      `json:"following"`
	UpdatedAt   time.Time `json:"updated_at"`
}

type exportedItem struct {
	ID        ids.ID `json:"id"`
	Kind      string `json:"kind"`
	ThreadID  ids.ID `json:"thread_id"`
	MessageID ids.ID `json:"message_id,omitzero"`
	Unread    bool   `json:"unread"`
}

// OnExport adds what the module keeps of a person. All of it is private, so no export for anybody else gets it.
func (s *Inbox) OnExport(ctx context.Context, e lifecycle.Export) error {
	if !e.Private() {
		return nil
	}
	if err := s.exportOwn(ctx, e); err != nil {
		return err
	}
	return s.exportDerived(ctx, e)
}

// exportOwn adds what the person has written or chosen.
func (s *Inbox) exportOwn(ctx context.Context, e lifecycle.Export) error {
	drafts, err := s.queries.Drafts(ctx, sqlcgen.DraftsParams{PrincipalID: e.PersonID, Max: math.MaxInt64})
	if err != nil {
		return err
	}
	var sources []lifecycle.Source
	for _, row := range drafts {
		readable, err := e.Allows(ctx, authorize.ThreadRead, authorize.Thread(row.ThreadID))
		if err == nil && readable {
			sources = append(sources, lifecycle.Source{Kind: lifecycle.FromThread, ID: row.ThreadID})
			err = e.Add("drafts", draftView(row))
		}
		if err != nil {
			return err
		}
	}
	if err := e.Hold(ctx, sources...); err != nil {
		return err
	}
	preferences, err := s.queries.Preferences(ctx, e.PersonID)
	if err != nil {
		return err
	}
	for _, row := range preferences {
		if err := e.Add("channel_preferences", preferencesView(row)); err != nil {
			return err
		}
	}
	return nil
}

// exportDerived adds the rows that the server also makes by itself, after a mention for example.
// They must not tell of a thread that the person cannot read.
func (s *Inbox) exportDerived(ctx context.Context, e lifecycle.Export) error {
	add := func(list string, threadID ids.ID, record any) error {
		readable, err := s.Authorizer.AllowsFor(ctx, e.PersonID, authorize.ThreadRead, authorize.Thread(threadID))
		if err != nil || !readable {
			return err
		}
		return e.Add(list, record)
	}
	states, err := s.queries.AllReadStates(ctx, e.PersonID)
	if err != nil {
		return err
	}
	for _, row := range states {
		state := exportedReadState{row.ThreadID, row.LastReadSeq, row.Following.Bool, row.UpdatedAt}
		if err := add("read_states", row.ThreadID, state); err != nil {
			return err
		}
	}
	items, err := s.queries.AllItems(ctx, e.PersonID)
	if err != nil {
		return err
	}
	for _, row := range items {
		item := exportedItem{row.ID, row.Kind, row.ThreadID, row.MessageID, row.Unread}
		if err := add("inbox_items", row.ThreadID, item); err != nil {
			return err
		}
	}
	return nil
}

// OnErase deletes all that the module keeps of a person.
func (s *Inbox) OnErase(ctx context.Context, e lifecycle.Erase) error {
	s.Events.AtCommit(ctx, func(ctx context.Context) error {
		return cmp.Or(s.deferred.LockEventCounter(ctx), s.deferred.EraseThreadRows(ctx, e.PersonID))
	})
	return s.deferred.ErasePreferences(ctx, e.PersonID)
}
