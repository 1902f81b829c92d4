// Package httpapi connects the operations of chat to its use cases.
package httpapi

import (
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/page"
	"example.com/bothy/services/server/internal/modules/chat/app"
)

// Handler is this module's part of api.StrictServerInterface.
type Handler struct{ Service *app.Service }

// ListSpaces answers listSpaces.
func (h Handler) ListSpaces(ctx context.Context, r api.ListSpacesRequestObject) (api.ListSpacesResponseObject, error) {
	result, err := h.Service.Spaces(ctx, page.Request{Cursor: r.Params.Cursor, Limit: r.Params.Limit})
	return api.ListSpaces200JSONResponse(result), err
}

// CreateSpace answers createSpace.
func (h Handler) CreateSpace(
	ctx context.Context,
	r api.CreateSpaceRequestObject,
) (api.CreateSpaceResponseObject, error) {
	result, err := h.Service.CreateSpace(ctx, *r.Body)
	return api.CreateSpace201JSONResponse(result), err
}

// GetSpace answers getSpace.
func (h Handler) GetSpace(ctx context.Context, r api.GetSpaceRequestObject) (api.GetSpaceResponseObject, error) {
	result, err := h.Service.Space(ctx, r.SpaceID)
	return api.GetSpace200JSONResponse(result), err
}

// UpdateSpace answers updateSpace.
func (h Handler) UpdateSpace(
	ctx context.Context,
	r api.UpdateSpaceRequestObject,
) (api.UpdateSpaceResponseObject, error) {
	result, err := h.Service.UpdateSpace(ctx, r.SpaceID, r.Params.IfMatch, *r.Body)
	return api.UpdateSpace200JSONResponse(result), err
}

// ListChannels answers listChannels.
func (h Handler) ListChannels(
	ctx context.Context,
	r api.ListChannelsRequestObject,
) (api.ListChannelsResponseObject, error) {
	result, err := h.Service.Channels(ctx, r.SpaceID, page.Request{Cursor: r.Params.Cursor, Limit: r.Params.Limit})
	return api.ListChannels200JSONResponse(result), err
}

// CreateChannel answers createChannel.
func (h Handler) CreateChannel(
	ctx context.Context,
	r api.CreateChannelRequestObject,
) (api.CreateChannelResponseObject, error) {
	result, err := h.Service.CreateChannel(ctx, r.SpaceID, *r.Body)
	return api.CreateChannel201JSONResponse(result), err
}

// GetChannel answers getChannel.
func (h Handler) GetChannel(ctx context.Context, r api.GetChannelRequestObject) (api.GetChannelResponseObject, error) {
	result, err := h.Service.GetChannel(ctx, r.ChannelID)
	return api.GetChannel200JSONResponse(result), err
}

// UpdateChannel answers updateChannel.
func (h Handler) UpdateChannel(
	ctx context.Context,
	r api.UpdateChannelRequestObject,
) (api.UpdateChannelResponseObject, error) {
	result, err := h.Service.UpdateChannel(ctx, r.ChannelID, r.Params.IfMatch, *r.Body)
	return api.UpdateChannel200JSONResponse(result), err
}

// ListDMs answers listDMs.
func (h Handler) ListDMs(ctx context.Context, r api.ListDMsRequestObject) (api.ListDMsResponseObject, error) {
	result, err := h.Service.DMs(ctx, page.Request{Cursor: r.Params.Cursor, Limit: r.Params.Limit})
	return api.ListDMs200JSONResponse(result), err
}

// OpenDM answers openDM.
func (h Handler) OpenDM(ctx context.Context, r api.OpenDMRequestObject) (api.OpenDMResponseObject, error) {
	dm, created, err := h.Service.OpenDM(ctx, r.Body.UserIDs)
	if created {
		return api.OpenDM201JSONResponse(dm), err
	}
	return api.OpenDM200JSONResponse(dm), err
}

// ListTags answers listTags.
func (h Handler) ListTags(ctx context.Context, r api.ListTagsRequestObject) (api.ListTagsResponseObject, error) {
	result, err := h.Service.Tags(ctx, r.ChannelID, page.Request{Cursor: r.Params.Cursor, Limit: r.Params.Limit})
	return api.ListTags200JSONResponse(result), err
}

// CreateTag answers createTag.
func (h Handler) CreateTag(ctx context.Context, r api.CreateTagRequestObject) (api.CreateTagResponseObject, error) {
	result, err := h.Service.CreateTag(ctx, r.ChannelID, r.Body.Name)
	return api.CreateTag201JSONResponse(result), err
}

// UpdateTag answers updateTag.
func (h Handler) UpdateTag(ctx context.Context, r api.UpdateTagRequestObject) (api.UpdateTagResponseObject, error) {
	result, err := h.Service.RenameTag(ctx, r.ChannelID, r.TagID, r.Body.Name)
	return api.UpdateTag200JSONResponse(result), err
}

// DeleteTag answers deleteTag.
func (h Handler) DeleteTag(ctx context.Context, r api.DeleteTagRequestObject) (api.DeleteTagResponseObject, error) {
	return api.DeleteTag204Response{}, h.Service.DeleteTag(ctx, r.ChannelID, r.TagID)
}

// ListThreads answers listThreads.
func (h Handler) ListThreads(
	ctx context.Context,
	r api.ListThreadsRequestObject,
) (api.ListThreadsResponseObject, error) {
	result, err := h.Service.Threads(ctx, r.ChannelID, r.Params)
	return api.ListThreads200JSONResponse(result), err
}

// GetThread answers getThread.
func (h Handler) GetThread(ctx context.Context, r api.GetThreadRequestObject) (api.GetThreadResponseObject, error) {
	result, err := h.Service.GetThread(ctx, r.ThreadID)
	return api.GetThread200JSONResponse(result), err
}

// UpdateThread answers updateThread.
func (h Handler) UpdateThread(
	ctx context.Context,
	r api.UpdateThreadRequestObject,
) (api.UpdateThreadResponseObject, error) {
	result, err := h.Service.UpdateThread(ctx, r.ThreadID, r.Params.IfMatch, *r.Body)
	return api.UpdateThread200JSONResponse(result), err
}

// CloseThread answers closeThread.
func (h Handler) CloseThread(
	ctx context.Context,
	r api.CloseThreadRequestObject,
) (api.CloseThreadResponseObject, error) {
	result, err := h.Service.SetThreadState(ctx, r.ThreadID, r.Params.IfMatch, api.ThreadStateClosed)
	return api.CloseThread200JSONResponse(result), err
}

// ReopenThread answers reopenThread.
func (h Handler) ReopenThread(
	ctx context.Context,
	r api.ReopenThreadRequestObject,
) (api.ReopenThreadResponseObject, error) {
	result, err := h.Service.SetThreadState(ctx, r.ThreadID, r.Params.IfMatch, api.ThreadStateOpen)
	return api.ReopenThread200JSONResponse(result), err
}

// MoveThread answers moveThread.
func (h Handler) MoveThread(ctx context.Context, r api.MoveThreadRequestObject) (api.MoveThreadResponseObject, error) {
	result, err := h.Service.MoveThread(ctx, r.ThreadID, r.Params.IfMatch, r.Body.ChannelID)
	return api.MoveThread200JSONResponse(result), err
}
