package main

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
)

func measureExport(ctx context.Context, r *rig) error {
	return measureChannelWork(ctx, r, exportChannel)
}

// exportChannel asks for an export, and follows it as a browser does.
func exportChannel(ctx context.Context, s *site, channelID ids.ID, messages int) error {
	owner, err := s.node.dial(ctx, s.ownerToken)
	if err != nil {
		return err
	}
	var export api.Export
	err = owner.call(http.MethodPost, "/exports", api.ExportCreate{ChannelID: channelID}, &export)
	for err == nil && (export.State == api.ExportStateQueued || export.State == api.ExportStateRunning) {
		if err = pause(ctx, 100*time.Millisecond); err == nil {
			err = owner.call(http.MethodGet, "/exports/"+export.ID.String(), nil, &export)
		}
	}
	if err == nil && (export.State != api.ExportStateReady || export.MessageCount != int64(messages)) {
		return fmt.Errorf("the export is %s (%s), with %d of %d messages",
			export.State, export.Reason, export.MessageCount, messages)
	}
	return err
}
