// Package telemetry builds the logger and the OpenTelemetry providers.
//
// It sets no globals, so that several servers can run in one test process.
// Whatever records spans or metrics must be handed its provider.
package telemetry

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"

	"github.com/jackc/pgx/v5"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	otelprometheus "go.opentelemetry.io/otel/exporters/prometheus"
	"go.opentelemetry.io/otel/metric"
	metricnoop "go.opentelemetry.io/otel/metric/noop"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/resource"
	semconv "go.opentelemetry.io/otel/semconv/v1.45.0"
	"go.opentelemetry.io/otel/trace"
	tracenoop "go.opentelemetry.io/otel/trace/noop"
)

// Options configures [Start].
type Options struct {
	// Version is reported as service.version.
	Version string
	// Logger is told when traces cannot be sent or metrics cannot be gathered. Required.
	Logger *slog.Logger
	// Metrics turns the recording of metrics on.
	Metrics bool
}

// Providers holds what instrumented code records into. A provider that is
// turned off is a no-op, never nil.
type Providers struct {
	TracerProvider trace.TracerProvider
	MeterProvider  metric.MeterProvider
	// SQL is the tracer for a pool. It is nil without traces, so that statements pay nothing.
	SQL pgx.QueryTracer

	metricsHandler http.Handler
	shutdowns      []func(context.Context) error
}

// Off returns providers that record nothing.
func Off() *Providers {
	return &Providers{
		TracerProvider: tracenoop.NewTracerProvider(),
		MeterProvider:  metricnoop.NewMeterProvider(),
		metricsHandler: http.NotFoundHandler(),
	}
}

// Start builds the providers. Traces are recorded only when the standard OTEL_
// variables name an OTLP endpoint. It does not wait for the collector.
func Start(ctx context.Context, opts Options) (*Providers, error) {
	p := Off()
	tracing, err := tracingWanted()
	if err != nil {
		return nil, err
	}
	if !tracing && !opts.Metrics {
		return p, nil
	}
	res, err := resource.New(ctx,
		resource.WithAttributes(semconv.ServiceName("bothy"), semconv.ServiceVersion(opts.Version)),
		resource.WithTelemetrySDK(),
		resource.WithFromEnv(), // last, so that OTEL_SERVICE_NAME wins
	)
	if err != nil {
		return nil, fmt.Errorf("read OTEL_RESOURCE_ATTRIBUTES: %w", err)
	}
	if opts.Metrics {
		if err := p.startMetrics(res, opts.Logger); err != nil {
			return nil, fmt.Errorf("start metrics: %w", err)
		}
	}
	if tracing {
		if err := p.startTraces(ctx, res, opts.Logger); err != nil {
			return nil, fmt.Errorf("start traces: %w", err)
		}
	}
	return p, nil
}

func (p *Providers) startMetrics(res *resource.Resource, logger *slog.Logger) error {
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
	)
	reader, err := otelprometheus.New(otelprometheus.WithRegisterer(registry), otelprometheus.WithoutScopeInfo())
	if err != nil {
		return err
	}
	provider := sdkmetric.NewMeterProvider(
		sdkmetric.WithResource(res),
		sdkmetric.WithReader(reader),
		sdkmetric.WithView(requestLabels),
	)
	p.MeterProvider = provider
	p.shutdowns = append(p.shutdowns, provider.Shutdown)
	p.metricsHandler = promhttp.HandlerFor(registry, promhttp.HandlerOpts{
		ErrorLog:      slog.NewLogLogger(logger.Handler(), slog.LevelWarn),
		ErrorHandling: promhttp.ContinueOnError,
	})
	return nil
}

// MetricsHandler serves the recorded metrics, and those of the Go runtime and the
// process, in the Prometheus format. With metrics off it answers 404.
func (p *Providers) MetricsHandler() http.Handler { return p.metricsHandler }

// Shutdown sends the spans that are still buffered, for as long as ctx allows,
// and stops the providers. Call it once, with a context that is not yet cancelled.
func (p *Providers) Shutdown(ctx context.Context) error {
	var errs []error
	for _, shutdown := range p.shutdowns {
		errs = append(errs, shutdown(ctx))
	}
	return errors.Join(errs...)
}
