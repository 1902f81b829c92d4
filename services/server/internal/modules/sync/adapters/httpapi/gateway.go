package httpapi

import (
	"context"
	"net/http"
	"strings"

	"github.com/coder/websocket"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/platform/httpserver"
)

// OpenGateway answers openGateway.
func (h Handler) OpenGateway(
	ctx context.Context,
	r api.OpenGatewayRequestObject,
) (api.OpenGatewayResponseObject, error) {
	serve, err := h.Service.OpenGateway(ctx, httpserver.Credential(ctx), r.Params)
	return upgrade{request: httpserver.Request(ctx), serve: serve}, err
}

type upgrade struct {
	request *http.Request
	serve   func(*websocket.Conn)
}

func (u upgrade) VisitOpenGatewayResponse(w http.ResponseWriter) error {
	connection := strings.ToLower(strings.Join(u.request.Header.Values("Connection"), ","))
	if !strings.EqualFold(u.request.Header.Get("Upgrade"), "websocket") || !strings.Contains(connection, "upgrade") {
		return errs.Invalid("#header/Upgrade", "required",
			"Open this route as a WebSocket. A proxy must pass on the headers Upgrade and Connection.")
	}
	// The chain has checked the origin wherever a cookie makes it matter.
	// Accept answers a faulty handshake itself.
	if conn, err := websocket.Accept(w, u.request, &websocket.AcceptOptions{InsecureSkipVerify: true}); err == nil {
		u.serve(conn)
	}
	return nil
}
