package telemetry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"strings"

	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
)

// tracingWanted reads the standard variables. It refuses what the exporter would
// only warn about before it sends spans to its default address or in the wrong protocol.
func tracingWanted() (bool, error) {
	if strings.EqualFold(env("OTEL_SDK_DISABLED"), "true") || strings.EqualFold(env("OTEL_TRACES_EXPORTER"), "none") {
		return false, nil
	}
	name := "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"
	if env(name) == "" {
		name = "OTEL_EXPORTER_OTLP_ENDPOINT"
	}
	if env(name) == "" {
		return false, nil
	}
	if u, err := url.Parse(env(name)); err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Host == "" {
		return false, fmt.Errorf("%s must be an http or https URL, such as http://collector.example.com:4318", name)
	}
	protocol := cmp.Or(env("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL"), env("OTEL_EXPORTER_OTLP_PROTOCOL"))
	if strings.EqualFold(protocol, "grpc") {
		return false, errors.New("traces cannot be sent over gRPC: " +
			"set OTEL_EXPORTER_OTLP_TRACES_PROTOCOL to http/protobuf and use the collector's HTTP port")
	}
	return true, nil
}

func env(name string) string { return strings.TrimSpace(os.Getenv(name)) }

func (p *Providers) startTraces(ctx context.Context, res *resource.Resource, logger *slog.Logger) error {
	exporter, err := otlptracehttp.New(ctx)
	if err != nil {
		return err
	}
	provider := sdktrace.NewTracerProvider(
		sdktrace.WithResource(res),
		sdktrace.WithBatcher(privateExporter{exporter, logger}),
	)
	p.TracerProvider, p.SQL = provider, sqlTracer{provider.Tracer("bothy")}
	p.shutdowns = append(p.shutdowns, provider.Shutdown)
	return nil
}

// privateExporter leaves out what callers typed, and reports failed exports to our
// log. The SDK would write unstructured lines about them to standard error.
type privateExporter struct {
	sdktrace.SpanExporter
	logger *slog.Logger
}

func (e privateExporter) ExportSpans(ctx context.Context, spans []sdktrace.ReadOnlySpan) error {
	private := make([]sdktrace.ReadOnlySpan, len(spans))
	for i, span := range spans {
		private[i] = privateSpan{span}
	}
	if err := e.SpanExporter.ExportSpans(ctx, private); err != nil {
		e.logger.WarnContext(ctx, "could not send traces", "spans", len(spans), "error", err)
	}
	return nil
}
