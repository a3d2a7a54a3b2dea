package main

import (
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// A table is part of the report.
type table struct {
	columns []string
	rows    []row
	ratios  bool // If it is set, the table shows the last column's ratio to each of the two columns before it.
}

type row struct {
	label string
	cells []cell
}

// A cell shows the median of one of a trial's figures. The zero cell is not run.
type cell struct {
	trial
	figure string
}

func (t table) trials() (all []trial) {
	for _, r := range t.rows {
		for _, c := range r.cells {
			if c.peer != "" {
				all = append(all, c.trial)
			}
		}
	}
	return all
}

func (c cell) median(got results) (_ float64, measured bool) {
	var values []float64
	for _, round := range got[c.trial] {
		values = append(values, round[c.figure])
	}
	if len(values) == 0 {
		return 0, false
	}
	return quantile(values, .5), true
}

// print writes the table as Markdown.
func (t table) print(out io.Writer, got results) {
	line := func(cells ...string) { fmt.Fprintf(out, "| %s |\n", strings.Join(cells, " | ")) }
	last, head := len(t.columns)-1, append([]string{""}, t.columns...)
	if t.ratios {
		head = append(head, "To "+t.columns[last-2], "To "+strings.ToLower(t.columns[last-1]))
	}
	line(head...)
	fmt.Fprintf(out, "|---|%s\n", strings.Repeat("--:|", len(head)-1))
	for _, r := range t.rows {
		cells := []string{r.label}
		for _, c := range r.cells {
			cells = append(cells, number(c.median(got)))
		}
		for other := last - 2; t.ratios && other < last; other++ {
			ours, measured := r.cells[last].median(got)
			theirs, too := r.cells[other].median(got)
			cells = append(cells, number(ours/theirs, measured && too))
		}
		line(cells...)
	}
	fmt.Fprintln(out)
}

func number(v float64, measured bool) string {
	switch english := message.NewPrinter(language.English); {
	case !measured:
		return "not run"
	case v < 1:
		return english.Sprintf("%.2f", v)
	case v < 20:
		return english.Sprintf("%.1f", v)
	default:
		return english.Sprintf("%.0f", v)
	}
}
