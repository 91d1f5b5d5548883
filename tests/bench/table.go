package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"text/tabwriter"
)

// figures holds what one run measured, by the name of the row.
type figures map[string]float64

// results holds the figures of all runs.
type results map[cell][]float64

type cell struct{ row, program string }

func (rs results) add(program string, got figures) {
	for name, value := range got {
		rs[cell{name, program}] = append(rs[cell{name, program}], value)
	}
}

// percentile returns the sample that has p percent of all below it.
func percentile(samples []float64, p int) float64 {
	return slices.Sorted(slices.Values(samples))[len(samples)*p/100]
}

// median is in the row's unit, and NaN for what was not measured.
func (rs results) median(r *row, program string) float64 {
	samples := rs[cell{r.name, program}]
	if len(samples) == 0 {
		return math.NaN()
	}
	return percentile(samples, 50) / r.unit.size
}

func (rs results) print(out io.Writer, chosen []*row) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "\tunit\tSluice\tsoju\tZNC\tto the better\ttarget\tresult")
	for _, r := range chosen {
		ours, soju, znc := rs.median(r, sluiceName), rs.median(r, sojuName), rs.median(r, zncName)
		better := soju
		if math.IsNaN(soju) || znc < soju {
			better = znc
		}
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\n", r.name, r.unit.name,
			number(ours), number(soju), number(znc), number(ours/better), describe(r.targets), rs.outcome(r))
	}
	return w.Flush()
}

func (rs results) outcome(r *row) string {
	if len(r.targets) == 0 {
		return ""
	}
	ours, outcome := rs.median(r, sluiceName), "met"
	for _, t := range r.targets {
		bound := t.most
		if t.peer != "" {
			bound *= rs.median(r, t.peer)
		}
		if ours > bound {
			return "missed"
		}
		if math.IsNaN(ours) || math.IsNaN(bound) {
			outcome = "unknown"
		}
	}
	return outcome
}

func describe(targets []target) string {
	var parts []string
	for _, t := range targets {
		part := fmt.Sprint(t.most)
		if t.peer != "" {
			part += " of " + t.peer
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ")
}

func number(x float64) string {
	switch {
	case math.IsNaN(x) || math.IsInf(x, 0):
		return "-"
	case math.Abs(x) >= 100:
		return fmt.Sprintf("%.0f", x)
	default:
		return fmt.Sprintf("%.3g", x)
	}
}
