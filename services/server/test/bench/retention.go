package main

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
)

func measureRetention(ctx context.Context, r *rig) error {
	return measureChannelWork(ctx, r, expireChannel)
}

// expireChannel gives the channel a period that all its messages are past, and waits for the pass.
func expireChannel(ctx context.Context, s *site, channelID ids.ID, messages int) error {
	owner, err := s.node.dial(ctx, s.ownerToken)
	if err != nil {
		return err
	}
	path := "/channels/" + channelID.String()
	var preview api.RetentionPreview
	if err := owner.call(http.MethodGet, path+"/retention-preview?days=1", nil, &preview); err != nil {
		return err
	} else if preview.Messages != int64(messages) {
		return fmt.Errorf("the preview counts %d of %d messages", preview.Messages, messages)
	}
	if err := owner.call(http.MethodPatch, path, api.ChannelUpdate{RetentionDays: new(1)}, nil); err != nil {
		return err
	}
	const pending = `SELECT count(*), max(errors::text) FROM river_job
		WHERE kind = 'lifecycle.retention' AND state <> 'completed'`
	for passes := 1; passes > 0; {
		if err := pause(ctx, 100*time.Millisecond); err != nil {
			return err
		}
		var failure *string
		if err := s.db.QueryRow(ctx, pending).Scan(&passes, &failure); err != nil {
			return err
		} else if failure != nil {
			return fmt.Errorf("the pass has failed: %s", *failure)
		}
	}
	const remains = `SELECT (SELECT count(*) FROM messages WHERE channel_id = $1)
		+ (SELECT count(*) FROM search_documents WHERE channel_id = $1)
		+ (SELECT count(*) FROM threads WHERE channel_id = $1 AND kind = 'thread')`
	var left int
	if err := s.db.QueryRow(ctx, remains, channelID).Scan(&left); err != nil || left == 0 {
		return err
	}
	return fmt.Errorf("the pass has left %d rows", left)
}
