package app

import (
	"context"

	"example.com/bothy/services/server/internal/kernel/lifecycle"
)

// OnDelete forgets the topics whose first message leaves. One whose deliveries still wait stays, and like the others
// gets a new thread with its next delivery.
func (s *Hooks) OnDelete(ctx context.Context, event lifecycle.Delete) error {
	if !event.RemovesRows {
		return nil
	}
	return s.deferred.RemoveTopics(ctx, event.MessageIDs())
}
