// Package httpapi connects the operations of authz to its use cases.
package httpapi

import (
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/modules/authz/app"
)

// Handler is this module's part of api.StrictServerInterface.
type Handler struct{ Service *app.Service }

// ListGrants answers listGrants.
func (h Handler) ListGrants(ctx context.Context, r api.ListGrantsRequestObject) (api.ListGrantsResponseObject, error) {
	result, err := h.Service.List(ctx, r.Params)
	return api.ListGrants200JSONResponse(result), err
}

// CreateGrant answers createGrant.
func (h Handler) CreateGrant(
	ctx context.Context,
	r api.CreateGrantRequestObject,
) (api.CreateGrantResponseObject, error) {
	result, err := h.Service.Create(ctx, *r.Body)
	return api.CreateGrant201JSONResponse(result), err
}

// PreviewGrant answers previewGrant.
func (h Handler) PreviewGrant(
	ctx context.Context, r api.PreviewGrantRequestObject,
) (api.PreviewGrantResponseObject, error) {
	result, err := h.Service.Preview(ctx, *r.Body)
	return api.PreviewGrant200JSONResponse(result), err
}

// RevokeGrant answers revokeGrant.
func (h Handler) RevokeGrant(
	ctx context.Context,
	r api.RevokeGrantRequestObject,
) (api.RevokeGrantResponseObject, error) {
	result, err := h.Service.Revoke(ctx, r.GrantID)
	return api.RevokeGrant200JSONResponse(result), err
}

// ListChannelAccess answers listChannelAccess.
func (h Handler) ListChannelAccess(
	ctx context.Context,
	r api.ListChannelAccessRequestObject,
) (api.ListChannelAccessResponseObject, error) {
	result, err := h.Service.Access(ctx, r.ChannelID, r.Params)
	return api.ListChannelAccess200JSONResponse(result), err
}

// ListMentionable answers listMentionable.
func (h Handler) ListMentionable(
	ctx context.Context, r api.ListMentionableRequestObject,
) (api.ListMentionableResponseObject, error) {
	result, err := h.Service.Mentionable(ctx, r.ChannelID, r.Params)
	return api.ListMentionable200JSONResponse(result), err
}
