package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"
)

const (
	// growth is how many times more of everything the larger instance holds.
	growth = 10
	// mostTurns ends the timing of a quick call before its window is over.
	mostTurns = 30
)

// measureOperations times every call in timedCalls on two instances, which run side by side.
func measureOperations(ctx context.Context, r *rig) error {
	routes, err := readRoutes()
	if err != nil {
		return err
	}
	if err := checkCoverage(routes, timedCalls); err != nil {
		return err
	}
	return r.withSeededSite(ctx, routes, func(ctx context.Context, large *seededSite) error {
		tenth := *r
		tenth.people, tenth.channels, tenth.messages = r.people/growth, r.channels/growth, r.messages/growth
		return tenth.withSeededSite(ctx, routes, func(ctx context.Context, small *seededSite) error {
			var results []comparison
			for _, c := range inTimingOrder(routes, timedCalls) {
				if !r.calls.MatchString(c.name()) {
					continue
				}
				result, err := compare(ctx, c, small, large)
				if err != nil {
					return fmt.Errorf("%s: %w", c.name(), err)
				}
				results = append(results, result)
			}
			r.reportComparisons(results)
			return nil
		})
	})
}

// checkCoverage fails unless the calls name exactly the operations of the OpenAPI file.
func checkCoverage(routes map[string]route, calls []call) error {
	lacking := maps.Clone(routes)
	for _, c := range calls {
		if _, ok := routes[c.op]; !ok {
			return fmt.Errorf("timedCalls names %s, which is not in the OpenAPI file", c.op)
		}
		delete(lacking, c.op)
	}
	if len(lacking) > 0 {
		return fmt.Errorf("add a line to timedCalls in test/bench/operations_calls.go for: %s",
			strings.Join(slices.Sorted(maps.Keys(lacking)), ", "))
	}
	return nil
}

// inTimingOrder puts the reads first and the creations last, because what a
// call leaves behind brings the two sizes closer together.
func inTimingOrder(routes map[string]route, calls []call) []call {
	rank := func(c call) int {
		switch {
		case routes[c.op].method == http.MethodGet:
			return 0
		case strings.HasPrefix(c.op, "create"):
			return 2
		default:
			return 1
		}
	}
	return slices.SortedStableFunc(slices.Values(calls), func(a, b call) int { return cmp.Compare(rank(a), rank(b)) })
}

// comparison holds the timings of one call at both sizes.
type comparison struct {
	call
	small, large timings
}

// timings are the times that a call took on one instance, and the size of its last answer.
type timings struct {
	latencies
	bytes uint64
}

func (c comparison) ratio() float64 { return c.large.percentile(50) / c.small.percentile(50) }

// compare makes the call on both instances in turns, so that a busy moment of the machine slows both.
func compare(ctx context.Context, c call, small, large *seededSite) (comparison, error) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	result := comparison{call: c}
	sides := []struct {
		site   *seededSite
		taken  *timings
		caller *caller
	}{{site: small, taken: &result.small}, {site: large, taken: &result.large}}
	for i := range sides {
		var err error
		if sides[i].caller, err = sides[i].site.newCaller(ctx); err != nil {
			return result, err
		}
	}
	turns, began := 0, time.Now()
	for ; turns < 2*large.runs || turns < mostTurns && time.Since(began) < large.shortWindow(); turns++ {
		for _, side := range sides {
			answer, err := side.caller.perform(ctx, c, maps.Clone(side.site.variables))
			if err != nil {
				return result, err
			}
			side.taken.latencies = append(side.taken.latencies, answer.took)
			side.taken.bytes = uint64(len(answer.body))
		}
	}
	// The first third is the warm-up, in which caches fill and PostgreSQL settles on its plans.
	for _, side := range sides {
		side.taken.latencies = side.taken.latencies[turns/3:]
	}
	return result, nil
}

// reportComparisons lists the calls whose answer grows, and of the others the worst and all that miss their target.
func (r *rig) reportComparisons(results []comparison) {
	slices.SortStableFunc(results, func(a, b comparison) int { return cmp.Compare(b.ratio(), a.ratio()) })
	table := tabwriter.NewWriter(r.report.out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "  the answer itself grows\tp50\tratio\tanswer\tat a tenth\twith")
	bounded := 0
	for _, c := range results {
		if c.grows != "" {
			fmt.Fprintf(table, "  %s\t%s ms\t%s\t%s\t%s\t%s\n", c.name(), number(c.large.percentile(50)),
				number(c.ratio()), humanize.IBytes(c.large.bytes), humanize.IBytes(c.small.bytes), c.grows)
			continue
		}
		target := 2.0
		if c.op == "search" {
			target = 3
		}
		if bounded++; bounded <= r.worst || c.ratio() > target {
			r.report.add(figure{
				name: c.name(), unit: "ms", value: c.large.percentile(50),
				against: "a tenth", reference: c.small.percentile(50), atMost: target,
			})
		}
	}
	_ = table.Flush() // There is nobody to tell.
	fmt.Fprintf(
		r.report.out,
		"\n  The worst of the other %d calls by p50. Those not listed meet their target.\n",
		bounded,
	)
}
