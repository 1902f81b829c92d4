package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/platform/apispec"
)

// CreateTicket returns an address at which a servable file, or one of its thumbnails, can be fetched for a short time
// without a credential. host is the server's name in the request, for an instance without http.public_url.
func (s *Service) CreateTicket(
	ctx context.Context, fileID ids.ID, request api.FileTicketCreate, host string,
) (api.FileTicket, error) {
	file, err := s.load(ctx, fileID)
	if err != nil {
		return api.FileTicket{}, err
	}
	if err := s.Authorizer.Require(ctx, authorize.FileTicket, file.resource()); err != nil {
		return api.FileTicket{}, err
	}
	if err := s.requireServable(file); err != nil {
		return api.FileTicket{}, err
	}
	path := fmt.Sprintf("%s/files/%s/content", api.Base, fileID)
	if request.Thumbnail != "" {
		thumbnails := file.view().Thumbnails
		i := slices.IndexFunc(thumbnails, func(t api.Thumbnail) bool { return t.Size == request.Thumbnail })
		if i < 0 {
			return api.FileTicket{}, errs.Missing()
		}
		path = thumbnails[i].URL
	}
	ticket, expiresAt, err := s.Tickets.Issue(ctx, path)
	origin := cmp.Or(s.Config.HTTP.PublicURL, "http://"+host)
	return api.FileTicket{
		URL: fmt.Sprintf("%s%s?%s=%s", origin, path, apispec.TicketParameter, ticket), ExpiresAt: expiresAt,
	}, err
}
