package app

import (
	"context"
	"errors"
	"time"

	"go.opentelemetry.io/otel/metric"

	"example.com/bothy/services/server/internal/kernel/eventlog"
)

func (t *Tail) registerGauges() error {
	_, socketsErr := t.s.Meter.Int64ObservableGauge("bothy.sockets",
		metric.WithDescription("Open gateway connections of this process."), metric.WithUnit("{socket}"),
		metric.WithInt64Callback(func(_ context.Context, o metric.Int64Observer) error {
			t.mu.Lock()
			defer t.mu.Unlock()
			o.Observe(int64(len(t.sockets)))
			return nil
		}))
	_, lagErr := t.s.Meter.Float64ObservableGauge(
		"bothy.event.lag",
		metric.WithDescription(
			"Time that the latest events took from being written to being queued for every socket. Zero when there are none.",
		),
		metric.WithUnit("s"),
		metric.WithFloat64Callback(func(_ context.Context, o metric.Float64Observer) error {
			o.Observe(time.Duration(t.lag.Load()).Seconds())
			return nil
		}),
	)
	return errors.Join(socketsErr, lagErr)
}

func (t *Tail) noteLag(handedOut []eventlog.Record) {
	var lag time.Duration
	if len(handedOut) > 0 {
		lag = max(t.s.Clock.Now().Sub(handedOut[0].OccurredAt), 0) // the writer may have had another clock
	}
	t.lag.Store(int64(lag))
}
