package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
)

const (
	kib = 1 << 10
	mib = 1 << 20
)

// figure is one result of one run.
type figure struct {
	name, unit string
	value      float64
	// against names the reference, which has the same unit. Empty means that there is none.
	against   string
	reference float64
	// The target bounds the ratio to the reference, or without one the value. Zero is no bound.
	atLeast, atMost float64
	// needs, if set, says what is lacking to measure the figure.
	needs string
}

// report collects the runs of a scenario, and prints their medians.
type report struct {
	out         io.Writer
	rows        [][]figure
	met, missed int
}

// add enters figures. Those of one name are the runs of one row.
func (r *report) add(figures ...figure) {
	for _, f := range figures {
		if i := slices.IndexFunc(r.rows, func(runs []figure) bool { return runs[0].name == f.name }); i >= 0 {
			r.rows[i] = append(r.rows[i], f)
		} else {
			r.rows = append(r.rows, []figure{f})
		}
	}
}

func (r *report) flush() {
	table := tabwriter.NewWriter(r.out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "  \tfigure\treference\tratio\ttarget\t")
	for _, runs := range r.rows {
		fmt.Fprintln(table, "  "+r.row(runs))
	}
	_ = table.Flush() // There is nobody to tell.
	r.rows = nil
}

func (r *report) row(runs []figure) string {
	f := runs[0]
	value := median(runs, func(f figure) float64 { return f.value })
	if math.IsNaN(value) {
		f.needs = "/proc of Linux"
	}
	if f.needs != "" {
		return f.name + "\tnot measured\tneeds " + f.needs + "\t\t\t"
	}
	judged, unit := value, " "+f.unit
	var reference, ratio, target, verdict string
	if f.against != "" {
		// Each run's own ratio, so that drift between the runs cancels out.
		judged, unit = median(runs, func(f figure) float64 { return f.value / f.reference }), ""
		reference = fmt.Sprintf("%s %s (%s)", number(median(runs, func(f figure) float64 {
			return f.reference
		})), f.unit, f.against)
		ratio = number(judged)
	}
	switch {
	case f.atLeast != 0:
		target, verdict = fmt.Sprintf("at least %g%s", f.atLeast, unit), r.count(judged >= f.atLeast)
	case f.atMost != 0:
		target, verdict = fmt.Sprintf("at most %g%s", f.atMost, unit), r.count(judged <= f.atMost)
	}
	return fmt.Sprintf("%s\t%s %s\t%s\t%s\t%s\t%s", f.name, number(value), f.unit, reference, ratio, target, verdict)
}

func (r *report) count(met bool) string {
	if met {
		r.met++
		return "met"
	}
	r.missed++
	return "missed"
}

func median(runs []figure, of func(figure) float64) float64 {
	values := make([]float64, len(runs))
	for i, f := range runs {
		values[i] = of(f)
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

// number keeps three digits, or all those before the point.
func number(value float64) string {
	if math.Abs(value) >= 100 {
		return humanize.Commaf(math.Round(value))
	}
	return fmt.Sprintf("%.3g", value)
}
