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

// writeJSON prints v as JSON on one line. It escapes invisible characters, which does not change
// the value for a JSON parser.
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

// printResult prints a command's result to standard output: v if --json is set, and otherwise the
// formatted text.
func (a *app) printResult(v any, format string, args ...any) error {
	if a.json {
		return writeJSON(a.out, v)
	}
	_, err := fmt.Fprintln(a.out, visible.Line(fmt.Sprintf(format, args...)))
	return err
}

// logf prints a line of progress to standard error, so that it stays out of the command's result.
func (a *app) logf(format string, args ...any) {
	fmt.Fprintln(a.errOut, visible.Line(fmt.Sprintf(format, args...)))
}

// terminalWidth returns the width of w in columns, or 0 if w is not a terminal.
func terminalWidth(w io.Writer) int {
	if file, ok := w.(*os.File); ok {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil {
			return width
		}
	}
	return 0
}

// printTable prints aligned rows under a heading, whose column names are separated by spaces. On a
// terminal, it cuts a long row short with an ellipsis, so free text belongs in the last column.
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

// alignColumns returns the heading and the rows as aligned text, with each row on one line. It
// escapes the cells in place, and replaces an empty cell with a dash.
func alignColumns(heading string, rows [][]string) string {
	var aligned strings.Builder
	tabs := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	fmt.Fprintln(tabs, strings.ReplaceAll(heading, " ", "\t"))
	for _, row := range rows {
		for i, cell := range row {
			row[i] = visible.Line(cell)
			if cell == "" {
				row[i] = "-"
			}
		}
		fmt.Fprintln(tabs, strings.Join(row, "\t"))
	}
	_ = tabs.Flush() // Writing to a strings.Builder cannot fail.
	return aligned.String()
}

// formatTime returns t in UTC followed by its distance from now, or "" for the zero time.
func formatTime(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format("2006-01-02 15:04:05 UTC") + " (" + formatRelative(t) + ")"
}

// formatRelative returns the distance from now to t in its two largest units, as in "in 2h5m" or
// "3d1h ago".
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
