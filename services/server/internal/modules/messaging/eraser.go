package messaging

import (
	"context"
	"time"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
)

// Eraser deletes messages for retention, on the path that deleteMessage takes. It checks no permission, so
// it also reaches archived channels and direct conversations.
type Eraser interface {
	// Expiry returns the removal of a channel's messages, from the oldest, and of its threads that have none.
	Expiry(channelID ids.ID) Expiry
	// Preview counts what the channels would lose if all that was written before that time went.
	Preview(ctx context.Context, channelIDs []ids.ID, before time.Time) (api.RetentionPreview, error)
}

// Expiry removes up to limit more of what was written before that time, and reports whether it should be called again.
// Each call commits by itself. An Expiry that is dropped halfway leaves nothing that a new one would not find.
type Expiry func(ctx context.Context, before time.Time, limit int) (more bool, err error)
