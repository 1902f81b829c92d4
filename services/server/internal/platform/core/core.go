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
	"example.com/bothy/services/server/internal/platform/idempotency"
	"example.com/bothy/services/server/internal/platform/jobs"
)

// Services are made once per process by wire. The configuration is not among them: each module
// declares a Config with the part that it reads, so that none holds a secret that it does not need.
type Services struct {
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
