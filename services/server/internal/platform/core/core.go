// Package core bundles the services that every module is built from.
package core

import (
	"log/slog"

	"go.opentelemetry.io/otel/metric"

	"example.com/bothy/services/server/internal/kernel/auditlog"
	"example.com/bothy/services/server/internal/kernel/authorize"
	"example.com/bothy/services/server/internal/kernel/clock"
	"example.com/bothy/services/server/internal/kernel/eventlog"
	"example.com/bothy/services/server/internal/kernel/txn"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/internal/platform/idempotency"
	"example.com/bothy/services/server/internal/platform/jobs"
)

// Services are made once per process by wire.
type Services struct {
	Config      config.Config
	DB          *txn.DB
	Clock       clock.Clock
	Authorizer  authorize.Authorizer
	Permissions authorize.Version
	Audit       auditlog.Recorder
	Events      *eventlog.Log
	Keys        *idempotency.Keys
	Jobs        *jobs.Runner
	Logger      *slog.Logger
	Meter       metric.Meter
}
