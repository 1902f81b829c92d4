package telemetry

import (
	"slices"

	"go.opentelemetry.io/otel/attribute"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	semconv "go.opentelemetry.io/otel/semconv/v1.45.0"
)

// requestLabels keeps only labels that have few values. otelhttp also records
// the Host header, with which any caller could fill the table of series.
var requestLabels = sdkmetric.NewView(sdkmetric.Instrument{Name: "http.server.*"}, sdkmetric.Stream{
	AttributeFilter: attribute.NewAllowKeysFilter(
		semconv.HTTPRequestMethodKey,
		semconv.HTTPRouteKey,
		semconv.HTTPResponseStatusCodeKey,
	),
})

// callersText are the attributes that hold whatever a caller typed, such as a
// reaction in a path. http.route says which operation it was.
var callersText = []attribute.Key{
	semconv.URLPathKey, semconv.URLQueryKey, semconv.URLFullKey,
	semconv.UserAgentOriginalKey, semconv.HTTPRequestMethodOriginalKey,
}

// privateSpan is a span as it may leave the process.
type privateSpan struct{ sdktrace.ReadOnlySpan }

func (s privateSpan) Attributes() []attribute.KeyValue {
	return slices.DeleteFunc(slices.Clone(s.ReadOnlySpan.Attributes()), func(a attribute.KeyValue) bool {
		return slices.Contains(callersText, a.Key)
	})
}
