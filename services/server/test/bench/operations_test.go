package main

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryOperationIsTimed(t *testing.T) {
	t.Parallel()
	routes, err := readRoutes()
	require.NoError(t, err)
	require.NoError(t, checkCoverage(routes, timedCalls))

	without := slices.DeleteFunc(slices.Clone(timedCalls), func(c call) bool { return c.op == "getMe" })
	require.ErrorContains(t, checkCoverage(routes, without), "for: getMe")
	require.ErrorContains(t, checkCoverage(routes, append(without, call{op: "getYou"})), "names getYou")
}

func TestTheWorstCallsAndEveryMissAreListed(t *testing.T) {
	t.Parallel()
	slower := func(c call, times time.Duration) comparison {
		return comparison{
			call:  c,
			small: timings{latencies: latencies{time.Millisecond}, bytes: 10},
			large: timings{latencies: latencies{times * time.Millisecond}, bytes: 100},
		}
	}
	var out strings.Builder
	r := rig{options: options{worst: 1}, report: &report{out: &out}}
	r.reportComparisons([]comparison{
		slower(call{op: "getMe"}, 1), slower(call{op: "listFiles"}, 3), slower(call{op: "search"}, 3),
		slower(call{op: "listRuns"}, 4), slower(call{op: "getSnapshot", grows: "channels"}, 9),
	})
	r.report.flush()
	growing, others, _ := strings.Cut(strings.Join(strings.Fields(out.String()), " "), "The worst of the other 4 calls")
	assert.Contains(t, growing, "getSnapshot 9 ms 9 100 B 10 B channels")
	assert.Regexp(t, `target listRuns 4 ms .* missed listFiles 3 ms .* missed$`, others)
}
