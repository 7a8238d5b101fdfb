package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"text/tabwriter"
	"time"
)

// A report is the figures of a workload, with tabs between their columns, and its targets.
type report struct {
	lines   []string
	targets []target
}

// A target's figure is not a number if it, or what it is compared with, was not measured.
type target struct {
	what, relation string
	figure, bound  float64
}

func (r *report) line(format string, args ...any) {
	r.lines = append(r.lines, fmt.Sprintf(format, args...))
}

func (r *report) atLeast(what string, figure, bound float64) {
	r.targets = append(r.targets, target{what, "at least", figure, bound})
}

func (r *report) atMost(what string, figure, bound float64) {
	r.targets = append(r.targets, target{what, "at most", figure, bound})
}

// mostGrowth is what -check allows an operation to cost on a long run, in times its cost on a short one.
const mostGrowth = 1.5

// addGrowth gives the cost of an operation on a short run and on a long one.
func (r *report) addGrowth(operation, short, long string, onShort, onLong time.Duration) {
	r.line("%s\tµs each\n%s\t%.1f\n%s\t%.1f", operation, short, 1000*ms(onShort), long, 1000*ms(onLong))
	r.atMost("A "+operation+" "+long+" ÷ one "+short, float64(onLong)/float64(onShort), mostGrowth)
}

// unmeasured is the result of a workload that could not be run.
func unmeasured(workload string) *report {
	return &report{targets: []target{{what: workload, figure: math.NaN()}}}
}

func (t target) isMet() bool {
	return (t.relation == "at least" && t.figure >= t.bound) || (t.relation == "at most" && t.figure <= t.bound)
}

func (t target) String() string {
	if math.IsNaN(t.figure) {
		return t.what + ": not measured"
	}
	return fmt.Sprintf("%s: %.3g, and the target is %s %.4g", t.what, t.figure, t.relation, t.bound)
}

func (r *report) print(out io.Writer) error {
	text := strings.Join(r.lines, "\n") + "\n"
	for _, t := range r.targets {
		text += map[bool]string{true: "met     ", false: "MISSED  "}[t.isMet()] + t.String() + "\n"
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	_, err := fmt.Fprintln(table, text)
	return errors.Join(err, table.Flush())
}

func (r *report) misses() (errs []error) {
	for _, t := range r.targets {
		if !t.isMet() {
			errs = append(errs, errors.New(t.String()))
		}
	}
	return errs
}

// ratio is not a number if either figure is zero, which means that it was not measured.
func ratio[Figure float64 | time.Duration](figure, other Figure) float64 {
	if figure == 0 || other == 0 {
		return math.NaN()
	}
	return float64(figure) / float64(other)
}

func ms(d time.Duration) float64 { return d.Seconds() * 1000 }

func mib(bytes int64) float64 { return float64(bytes) / (1 << 20) }
