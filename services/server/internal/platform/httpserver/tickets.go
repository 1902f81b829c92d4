package httpserver

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"

	"example.com/bothy/services/server/internal/kernel/actor"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/ids"
	"example.com/bothy/services/server/internal/platform/apispec"
)

// ticketHolder is whoever has a ticket of that principal. Holders have a bucket of their own, so that a ticket that
// was passed on cannot use up the requests of its maker.
type ticketHolder struct{ principalID ids.ID }

// HasTicket reports whether a request for an operation that takes tickets has one. It then counts in place of any
// other credential.
func HasTicket(r *http.Request) bool { return r.URL.Query().Has(apispec.TicketParameter) }

// admitTicket is admit for a request with a ticket.
func (s *server) admitTicket(ctx context.Context, r *http.Request) (context.Context, error) {
	ctx, err := s.Version.PinLeased(ctx)
	if err != nil {
		return nil, err
	}
	caller, err := s.AuthenticateTicket(ctx, r.URL.Query().Get(apispec.TicketParameter), r.URL.Path)
	if errs.Is(err, errs.NotFound) {
		stranger := anonymousCaller{network: s.clientNetwork(r), purpose: unknownTicket}
		return nil, cmp.Or(s.limits.take(anonymous, stranger), err)
	} else if err != nil {
		return nil, err
	}
	return actor.With(ctx, caller), s.limits.take(read, ticketHolder{caller.ID})
}

// toldToTicketHolders are the refusals that a player acts on. None of them says why a file cannot be had.
var toldToTicketHolders = []errs.Code{errs.Unavailable, errs.RangeNotSatisfiable, errs.VersionConflict}

// concealRefusal gives the holder of a ticket the same 404 for every other refusal.
func concealRefusal(err error) error {
	if refusal, ok := errors.AsType[*errs.Error](err); ok && !slices.Contains(toldToTicketHolders, refusal.Code) {
		return errs.Missing()
	}
	return err
}
