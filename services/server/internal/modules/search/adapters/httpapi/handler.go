// Package httpapi connects the operation of search to its use case.
package httpapi

import (
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/modules/search/app"
)

// Handler is this module's part of api.StrictServerInterface.
type Handler struct{ Service *app.Service }

// Search answers search.
func (h Handler) Search(ctx context.Context, r api.SearchRequestObject) (api.SearchResponseObject, error) {
	result, err := h.Service.Search(ctx, r.Params)
	return api.Search200JSONResponse(result), err
}
