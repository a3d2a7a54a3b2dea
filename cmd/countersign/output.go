package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"golang.org/x/term"

	"github.com/countersign/countersign/internal/visible"
)

// writeJSON prints v on one line. Characters that do not show are escaped, which
// changes nothing for a JSON reader.
func writeJSON(w io.Writer, v any) error {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		return err
	}
	_, err := fmt.Fprintln(w, visible.Line(strings.TrimSuffix(line.String(), "\n")))
	return err
}

// printResult prints v with --json, and otherwise the sentence.
func (a *app) printResult(v any, format string, args ...any) error {
	if a.json {
		return writeJSON(a.out, v)
	}
	_, err := fmt.Fprintln(a.out, visible.Line(fmt.Sprintf(format, args...)))
	return err
}

// logf tells the person what is happening, apart from the command's output.
func (a *app) logf(format string, args ...any) {
	fmt.Fprintln(a.errOut, visible.Line(fmt.Sprintf(format, args...)))
}

// terminalWidth returns the width of w if it is a terminal, and otherwise 0.
func terminalWidth(w io.Writer) int {
	if file, ok := w.(*os.File); ok {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil {
			return width
		}
	}
	return 0
}

// printTable prints aligned rows under a heading. On a terminal, a row that is too
// long ends in an ellipsis, so the last column is the place for free text.
func printTable(w io.Writer, heading string, rows [][]string) error {
	width := terminalWidth(w)
	for line := range strings.Lines(alignColumns(heading, rows)) {
		pieces := visible.Wrap(strings.TrimSuffix(line, "\n"), width-1)
		if len(pieces) > 1 {
			pieces[0] += "…"
		}
		if _, err := fmt.Fprintln(w, pieces[0]); err != nil {
			return err
		}
	}
	return nil
}

// alignColumns returns rows in columns, each on one line. An empty cell is a dash.
func alignColumns(heading string, rows [][]string) string {
	var aligned strings.Builder
	tabs := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	fmt.Fprintln(tabs, strings.ReplaceAll(heading, " ", "\t"))
	for _, row := range rows {
		for i, cell := range row {
			if row[i] = visible.Line(cell); cell == "" {
				row[i] = "-"
			}
		}
		fmt.Fprintln(tabs, strings.Join(row, "\t"))
	}
	_ = tabs.Flush() // a Builder does not fail
	return aligned.String()
}

// formatTime returns a time in UTC, and how far off it is.
func formatTime(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format("2006-01-02 15:04:05 UTC") + " (" + formatRelative(t) + ")"
}

// formatRelative says how far t is from now, in its two largest units.
func formatRelative(t time.Time) string {
	d, format := time.Until(t).Round(time.Second), "in %s"
	if d <= 0 {
		d, format = -d, "%s ago"
	}
	const day = 24 * time.Hour
	switch {
	case d >= day:
		return fmt.Sprintf(format, fmt.Sprintf("%dd%dh", d/day, d%day/time.Hour))
	case d >= time.Hour:
		return fmt.Sprintf(format, fmt.Sprintf("%dh%dm", d/time.Hour, d%time.Hour/time.Minute))
	default:
		return fmt.Sprintf(format, d)
	}
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
