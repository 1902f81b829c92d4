package telemetry

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"go.opentelemetry.io/otel/codes"
	semconv "go.opentelemetry.io/otel/semconv/v1.45.0"
	"go.opentelemetry.io/otel/trace"
)

// sqlTracer gives each statement of a traced request or job a span. It records
// no argument and no error text, since both can quote a message. Statements
// outside a trace, such as the steady polling for jobs, get none.
type sqlTracer struct{ tracer trace.Tracer }

func (t sqlTracer) TraceQueryStart(ctx context.Context, _ *pgx.Conn, data pgx.TraceQueryStartData) context.Context {
	if !trace.SpanFromContext(ctx).IsRecording() {
		return ctx
	}
	return t.start(ctx, statementName(data.SQL))
}

func (sqlTracer) TraceQueryEnd(ctx context.Context, _ *pgx.Conn, data pgx.TraceQueryEndData) {
	endStatement(ctx, data.Err)
}

func (t sqlTracer) TraceBatchStart(ctx context.Context, _ *pgx.Conn, data pgx.TraceBatchStartData) context.Context {
	if !trace.SpanFromContext(ctx).IsRecording() {
		return ctx
	}
	var names []string
	for _, query := range data.Batch.QueuedQueries {
		names = append(names, statementName(query.SQL))
	}
	return t.start(ctx, strings.Join(slices.Compact(names), " "))
}

// TraceBatchQuery does nothing: a batch is one round trip, so its statements have no time of their own.
func (sqlTracer) TraceBatchQuery(context.Context, *pgx.Conn, pgx.TraceBatchQueryData) {}

func (sqlTracer) TraceBatchEnd(ctx context.Context, _ *pgx.Conn, data pgx.TraceBatchEndData) {
	endStatement(ctx, data.Err)
}

// statementKey keeps the end of an untraced statement from ending its caller's span.
type statementKey struct{}

func (t sqlTracer) start(ctx context.Context, name string) context.Context {
	_, span := t.tracer.Start(ctx, name,
		trace.WithSpanKind(trace.SpanKindClient), trace.WithAttributes(semconv.DBSystemNamePostgreSQL))
	return context.WithValue(ctx, statementKey{}, span)
}

func endStatement(ctx context.Context, err error) {
	span, traced := ctx.Value(statementKey{}).(trace.Span)
	if !traced {
		return
	}
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		span.SetAttributes(semconv.DBResponseStatusCode(refusal.Code))
	}
	if err != nil {
		span.SetStatus(codes.Error, "")
	}
	span.End()
}

// statementName is the name that sqlc puts in front of a query, or else its first word.
func statementName(sql string) string {
	for word := range strings.FieldsSeq(strings.TrimPrefix(sql, "-- name:")) {
		return word
	}
	return "SQL"
}
