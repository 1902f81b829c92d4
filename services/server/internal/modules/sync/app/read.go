package app

import (
	"context"

	"github.com/go-json-experiment/json"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/errs"
	"example.com/bothy/services/server/internal/kernel/eventlog"
	"example.com/bothy/services/server/internal/kernel/ids"
)

// pageEvents is how many events are read from the log at a time.
const pageEvents = 256

// readPage returns the next events of a range. It pins ctx to a permission
// version that knows every revocation before them, so ctx must have a pin.
func (s *Service) readPage(ctx context.Context, r eventlog.Range) (eventlog.Page, error) {
	ctx, cancel := context.WithTimeout(ctx, s.Config.HTTP.RequestTimeout) // The catch-up of a socket has no deadline.
	defer cancel()
	page, err := s.Events.Read(ctx, r, s.refreshPin)
	if err == nil {
		s.Permissions.AwaitLeases()
	}
	return page, err
}

func (s *Service) refreshPin(ctx context.Context) error {
	_, err := s.Permissions.Pin(ctx)
	return err
}

// withPin gives work that is no request a pin of its own, which readPage fills.
func withPin(ctx context.Context) context.Context {
	return authorize.WithVersion(ctx, authorize.Versions{})
}

// checkCursor refuses a cursor from which the log cannot be read without missing something.
func checkCursor(head eventlog.Head, after int64, epoch ids.ID) error {
	if after < head.Pruned || after > head.Seq || epoch != ids.None && epoch != head.Epoch {
		return errs.New(errs.ResyncRequired,
			"This cursor does not lie in the log that is kept. Load /sync/snapshot and go on from its head_seq.")
	}
	return nil
}

// receives is the one rule for who gets an event, by whichever route. The reader is the actor of ctx.
func (s *Service) receives(ctx context.Context, readerID ids.ID, record *eventlog.Record) (bool, error) {
	if record.Receive == authorize.AgentEventsConsume || !record.IsFor(readerID) {
		return false, nil
	}
	return s.Authorizer.Allows(ctx, record.Receive, record.Subject())
}

// eventFor returns an event as a reader gets it. That is the same for all, except for
// an access.changed with recipients, which names the reader as if it were only theirs.
func eventFor(readerID ids.ID, record *eventlog.Record) api.Event {
	event := record.Event
	if event.Type != api.EventTypeAccessChanged || record.Recipients == nil {
		return event
	}
	var payload api.AccessPayload
	err := json.Unmarshal(event.Payload, &payload)
	if err == nil {
		event.Resource.ID, payload.PrincipalID = readerID, readerID
		event.Payload, err = json.Marshal(payload)
	}
	if err != nil {
		panic(err) // the server has written this payload from the same type
	}
	return event
}
