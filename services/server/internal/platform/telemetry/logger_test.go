package telemetry_test

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/trace"

	"example.com/bothy/services/server/internal/kernel/correlation"
	"example.com/bothy/services/server/internal/platform/config"
	"example.com/bothy/services/server/internal/platform/telemetry"
)

func TestLoggerAddsIDsFromContext(t *testing.T) {
	t.Parallel()
	var out bytes.Buffer
	logger := telemetry.NewLogger(&out, config.Log{Level: "info", Format: "json"}).With("module", "files")
	id := uuid.New()
	span := trace.NewSpanContext(trace.SpanContextConfig{TraceID: trace.TraceID{1}, SpanID: trace.SpanID{2}})
	ctx := trace.ContextWithSpanContext(correlation.With(t.Context(), id), span)

	logger.InfoContext(ctx, "checked")
	var line map[string]string
	require.NoError(t, json.Unmarshal(out.Bytes(), &line))
	require.Subset(t, line, map[string]string{
		"msg": "checked", "module": "files", "correlation_id": id.String(),
		"trace_id": span.TraceID().String(), "span_id": span.SpanID().String(),
	})

	out.Reset()
	logger.WithGroup("scan").InfoContext(ctx, "checked")
	require.Contains(t, out.String(), id.String())
}

func TestLoggerLevelAndTextFormat(t *testing.T) {
	t.Parallel()
	var out bytes.Buffer
	logger := telemetry.NewLogger(&out, config.Log{Level: "warn", Format: "text"})
	logger.InfoContext(t.Context(), "hidden")
	logger.WarnContext(t.Context(), "shown")
	require.Regexp(t, `^time=\S+ level=WARN msg=shown\n$`, out.String())
}
