package idempotency

import (
	"context"
	"regexp"

	"github.com/google/uuid"

	"example.com/bothy/services/server/internal/kernel/ids"
)

// ownID matches the id of each resource that an answer represents, and of the
// messages that a run quotes. Other references, such as thread_id, quote nothing.
var ownID = regexp.MustCompile(`"(?:message_)?id":"([0-9a-f-]{36})"`)

func quotedIDs(body []byte) []ids.ID {
	var found []ids.ID
	for _, match := range ownID.FindAllSubmatch(body, -1) {
		if id, err := uuid.ParseBytes(match[1]); err == nil {
			found = append(found, id)
		}
	}
	return ids.Set(found)
}

// Redact drops the stored answers that represent one of the resources. Their
// keys stay, so a repeat is answered with 410 and does not run again.
func (k *Keys) Redact(ctx context.Context, resourceIDs ...ids.ID) error {
	return k.queries.Redact(ctx, resourceIDs)
}
