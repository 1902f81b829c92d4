package txn

import (
	"context"
	"reflect"
)

type subscriber struct {
	name   string
	handle func(ctx context.Context, event any) error
}

// Subscribe calls handle for every published E, after the subscribers
// registered before it. All subscriptions are made before the first unit runs.
func Subscribe[E any](db *DB, name string, handle func(ctx context.Context, event E) error) {
	eventType := reflect.TypeFor[E]()
	db.subscribers[eventType] = append(db.subscribers[eventType], subscriber{
		name:   name,
		handle: func(ctx context.Context, event any) error { return handle(ctx, event.(E)) },
	})
}

// Publish runs the subscribers of event at once, inside the unit of ctx. They
// may write, and the first error vetoes the unit.
func Publish[E any](ctx context.Context, event E) error {
	for _, s := range mustUnit(ctx).db.subscribers[reflect.TypeFor[E]()] {
		if err := s.handle(ctx, event); err != nil {
			return err
		}
	}
	return nil
}

// Subscriptions names the subscribers of each event type in the order they run.
func (db *DB) Subscriptions() map[string][]string {
	names := map[string][]string{}
	for eventType, subscribers := range db.subscribers {
		for _, s := range subscribers {
			names[eventType.String()] = append(names[eventType.String()], s.name)
		}
	}
	return names
}

// Consult is Publish for subscribers that only read, and for longer than a unit of work should last. It opens none.
func Consult[E any](ctx context.Context, db *DB, event E) error {
	for _, s := range db.subscribers[reflect.TypeFor[E]()] {
		if err := s.handle(ctx, event); err != nil {
			return err
		}
	}
	return nil
}
