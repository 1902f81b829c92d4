package httpapi

import (
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/platform/httpserver"
)

// PollAgentEvents answers pollAgentEvents.
func (h Handler) PollAgentEvents(
	ctx context.Context, r api.PollAgentEventsRequestObject,
) (api.PollAgentEventsResponseObject, error) {
	result, err := h.Service.Poll(ctx, httpserver.Credential(ctx), r.Consumer, r.Params)
	return api.PollAgentEvents200JSONResponse(result), err
}

// AckAgentEvents answers ackAgentEvents.
func (h Handler) AckAgentEvents(
	ctx context.Context, r api.AckAgentEventsRequestObject,
) (api.AckAgentEventsResponseObject, error) {
	return api.AckAgentEvents204Response{}, h.Service.Acknowledge(ctx, r.Consumer, r.Body.Seq)
}
