package jobs

import (
	"context"

	"github.com/go-json-experiment/json"
	"github.com/riverqueue/river/rivertype"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
)

// traceMetadata is the part of a job's metadata that names its trace.
type traceMetadata struct {
	Trace propagation.MapCarrier `json:"trace"`
}

// metadataFor is nil outside a trace.
func metadataFor(ctx context.Context) ([]byte, error) {
	if !trace.SpanContextFromContext(ctx).IsValid() {
		return nil, nil
	}
	metadata := traceMetadata{Trace: propagation.MapCarrier{}}
	propagation.TraceContext{}.Inject(ctx, metadata.Trace)
	return json.Marshal(metadata)
}

// traced gives a job a span in the trace that queued it. The span gets no error text, which could quote a user.
func (r *Runner) traced(
	ctx context.Context, job *rivertype.JobRow, perform func(context.Context, *rivertype.JobRow) error,
) error {
	var metadata traceMetadata
	_ = json.Unmarshal(job.Metadata, &metadata) // Without it, the job starts a trace of its own.
	ctx, span := r.tracer.Start(propagation.TraceContext{}.Extract(ctx, metadata.Trace), job.Kind,
		trace.WithSpanKind(trace.SpanKindConsumer),
		trace.WithAttributes(attribute.Int("bothy.job.attempt", job.Attempt)))
	defer span.End()
	err := perform(ctx, job)
	if failed(err) {
		span.SetStatus(codes.Error, "")
	}
	return err
}
