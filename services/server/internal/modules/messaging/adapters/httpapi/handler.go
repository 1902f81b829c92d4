// Package httpapi connects the operations of messaging to its use cases.
package httpapi

import (
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/page"
	"example.com/bothy/services/server/internal/modules/messaging/app"
)

// Handler is this module's part of api.StrictServerInterface.
type Handler struct{ Service *app.Service }

// CreateMessage answers createMessage.
func (h Handler) CreateMessage(
	ctx context.Context,
	r api.CreateMessageRequestObject,
) (api.CreateMessageResponseObject, error) {
	posted, err := h.Service.Send(ctx, r.ThreadID, *r.Body)
	if posted.Repeat {
		return api.CreateMessage200JSONResponse{
			Body:    posted.Message,
			Headers: api.CreateMessage200ResponseHeaders{IdempotentReplay: true},
		}, err
	}
	return api.CreateMessage201JSONResponse(posted.Message), err
}

// CreateThread answers createThread.
func (h Handler) CreateThread(
	ctx context.Context,
	r api.CreateThreadRequestObject,
) (api.CreateThreadResponseObject, error) {
	created, repeat, err := h.Service.CreateThread(ctx, r.ChannelID, *r.Body)
	if repeat {
		return api.CreateThread200JSONResponse{
			Body:    created,
			Headers: api.CreateThread200ResponseHeaders{IdempotentReplay: true},
		}, err
	}
	return api.CreateThread201JSONResponse(created), err
}

// ListThreadMessages answers listThreadMessages.
func (h Handler) ListThreadMessages(
	ctx context.Context,
	r api.ListThreadMessagesRequestObject,
) (api.ListThreadMessagesResponseObject, error) {
	result, err := h.Service.History(ctx, r.ThreadID, r.Params)
	return api.ListThreadMessages200JSONResponse(result), err
}

// GetMessage answers getMessage.
func (h Handler) GetMessage(ctx context.Context, r api.GetMessageRequestObject) (api.GetMessageResponseObject, error) {
	result, err := h.Service.Get(ctx, r.MessageID)
	return api.GetMessage200JSONResponse(result), err
}

// EditMessage answers editMessage.
func (h Handler) EditMessage(
	ctx context.Context,
	r api.EditMessageRequestObject,
) (api.EditMessageResponseObject, error) {
	result, err := h.Service.Edit(ctx, r.MessageID, r.Params.IfMatch, *r.Body)
	return api.EditMessage200JSONResponse(result), err
}

// DeleteMessage answers deleteMessage.
func (h Handler) DeleteMessage(
	ctx context.Context,
	r api.DeleteMessageRequestObject,
) (api.DeleteMessageResponseObject, error) {
	return api.DeleteMessage204Response{}, h.Service.Delete(ctx, r.MessageID, r.Params.IfMatch)
}

// ListRevisions answers listRevisions.
func (h Handler) ListRevisions(
	ctx context.Context,
	r api.ListRevisionsRequestObject,
) (api.ListRevisionsResponseObject, error) {
	result, err := h.Service.Revisions(ctx, r.MessageID, page.Request{Cursor: r.Params.Cursor, Limit: r.Params.Limit})
	return api.ListRevisions200JSONResponse(result), err
}

// AddReaction answers addReaction.
func (h Handler) AddReaction(
	ctx context.Context,
	r api.AddReactionRequestObject,
) (api.AddReactionResponseObject, error) {
	return api.AddReaction204Response{}, h.Service.React(ctx, r.MessageID, r.Emoji, true)
}

// RemoveReaction answers removeReaction.
func (h Handler) RemoveReaction(
	ctx context.Context,
	r api.RemoveReactionRequestObject,
) (api.RemoveReactionResponseObject, error) {
	return api.RemoveReaction204Response{}, h.Service.React(ctx, r.MessageID, r.Emoji, false)
}

// PinMessage answers pinMessage.
func (h Handler) PinMessage(ctx context.Context, r api.PinMessageRequestObject) (api.PinMessageResponseObject, error) {
	return api.PinMessage204Response{}, h.Service.Pin(ctx, r.MessageID, true)
}

// UnpinMessage answers unpinMessage.
func (h Handler) UnpinMessage(
	ctx context.Context,
	r api.UnpinMessageRequestObject,
) (api.UnpinMessageResponseObject, error) {
	return api.UnpinMessage204Response{}, h.Service.Pin(ctx, r.MessageID, false)
}

// ListPins answers listPins.
func (h Handler) ListPins(ctx context.Context, r api.ListPinsRequestObject) (api.ListPinsResponseObject, error) {
	result, err := h.Service.Pins(ctx, r.ChannelID, page.Request{Cursor: r.Params.Cursor, Limit: r.Params.Limit})
	return api.ListPins200JSONResponse(result), err
}

// ListMentions answers listMentions.
func (h Handler) ListMentions(
	ctx context.Context,
	r api.ListMentionsRequestObject,
) (api.ListMentionsResponseObject, error) {
	result, err := h.Service.Mentions(ctx, page.Request{Cursor: r.Params.Cursor, Limit: r.Params.Limit})
	return api.ListMentions200JSONResponse(result), err
}
