package wire

import (
	"context"
	"errors"

	"go.opentelemetry.io/otel/metric"

	messagingapp "example.com/bothy/services/server/internal/modules/messaging/app"
	runsapp "example.com/bothy/services/server/internal/modules/runs/app"
	"example.com/bothy/services/server/internal/platform/core"
)

// observe registers the metrics that are read only when someone asks for them.
func observe(s core.Services, messages *messagingapp.Service, runs *runsapp.Service) error {
	commits, err1 := s.Meter.Int64ObservableCounter(
		"bothy.commits",
		metric.WithDescription("Units of work that this process has committed."),
	)
	waiting, err2 := s.Meter.Int64ObservableGauge(
		"bothy.sends.waiting",
		metric.WithDescription("Sends that wait for a commit in this process."),
	)
	active, err3 := s.Meter.Int64ObservableGauge(
		"bothy.runs.active",
		metric.WithDescription("Runs of the instance that have not ended."),
	)
	held, err4 := s.Meter.Int64ObservableGauge(
		"bothy.runs.held",
		metric.WithDescription("Active runs that wait for the check of a file."),
	)
	_, err5 := s.Meter.RegisterCallback(func(ctx context.Context, o metric.Observer) error {
		o.ObserveInt64(commits, s.DB.Commits())
		o.ObserveInt64(waiting, int64(messages.WaitingSends()))
		activeRuns, heldRuns, err := runs.CountActive(ctx)
		if err == nil {
			o.ObserveInt64(active, activeRuns)
			o.ObserveInt64(held, heldRuns)
		}
		return err
	}, commits, waiting, active, held)
	return errors.Join(err1, err2, err3, err4, err5)
}
