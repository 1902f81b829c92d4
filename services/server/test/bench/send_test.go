package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/test/program"
)

func TestSendIsComparedWithTheBaseline(t *testing.T) {
	t.Parallel()
	for baseline, row := range map[string]string{
		program.Binary(t): `1 client, to the baseline .*/s \(baseline\) .* at least 0.85 +(met|missed)`,
		"":                `1 client, to the baseline +not measured +needs -baseline`,
	} {
		o := tiny(t, "send")
		o.baseline = baseline
		var out strings.Builder
		require.NoError(t, run(t.Context(), o, &out))
		assert.Regexp(t, row, out.String())
	}
}
