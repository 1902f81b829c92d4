// Package httpapi connects the operations of agents to its use cases.
package httpapi

import (
	"context"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/page"
	"example.com/bothy/services/server/internal/modules/agents/app"
)

// Handler is this module's part of api.StrictServerInterface.
type Handler struct{ Service *app.Service }

// ListAgents answers listAgents.
func (h Handler) ListAgents(ctx context.Context, r api.ListAgentsRequestObject) (api.ListAgentsResponseObject, error) {
	result, err := h.Service.List(ctx, page.Request{Cursor: r.Params.Cursor, Limit: r.Params.Limit})
	return api.ListAgents200JSONResponse(result), err
}

// CreateAgent answers createAgent.
func (h Handler) CreateAgent(
	ctx context.Context,
	r api.CreateAgentRequestObject,
) (api.CreateAgentResponseObject, error) {
	result, err := h.Service.Create(ctx, *r.Body)
	return api.CreateAgent201JSONResponse(result), err
}

// GetAgent answers getAgent.
func (h Handler) GetAgent(ctx context.Context, r api.GetAgentRequestObject) (api.GetAgentResponseObject, error) {
	result, err := h.Service.Get(ctx, r.AgentID)
	return api.GetAgent200JSONResponse(result), err
}

// UpdateAgent answers updateAgent.
func (h Handler) UpdateAgent(
	ctx context.Context,
	r api.UpdateAgentRequestObject,
) (api.UpdateAgentResponseObject, error) {
	result, err := h.Service.Update(ctx, r.AgentID, r.Params.IfMatch, *r.Body)
	return api.UpdateAgent200JSONResponse(result), err
}
