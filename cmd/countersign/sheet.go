package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign/countersign/internal/visible"
)

const (
	labelWidth = 14
	gutter     = "  | "
)

// sheet lays out one record in full. Its own words start at the left edge, and
// nobody else's can: their text is escaped, and wrapped behind a gutter.
type sheet struct {
	text    strings.Builder
	columns int
}

func newSheet(w io.Writer) *sheet { return &sheet{columns: columns(w)} }

// field adds a labelled line, unless value is empty.
func (s *sheet) field(label, value string) {
	if value == "" {
		return
	}
	for _, piece := range visible.Wrap(visible.Line(value), s.textWidth(labelWidth)) {
		fmt.Fprintf(&s.text, "%-*s%s\n", labelWidth, label, piece)
		label = gutter
	}
}

// body adds a caller's JSON under a heading: a string as its text, and anything
// else indented.
func (s *sheet) body(heading string, raw json.RawMessage) {
	if len(raw) == 0 {
		return
	}
	var text string
	if value := jsontext.Value(raw).Clone(); value.Kind() == '"' && json.Unmarshal(raw, &text) == nil {
		heading += " (text)"
	} else {
		_ = value.Indent(jsontext.WithIndent("  ")) // if it cannot be indented, it is shown as it is
		text = string(value)
	}
	s.lines(heading, text)
}

// passage adds somebody's text under a heading, unless it is empty.
func (s *sheet) passage(heading, text string) {
	if text != "" {
		s.lines(heading, text)
	}
}

// grid adds a table under a heading, unless it has no rows. No row is cut short.
func (s *sheet) grid(heading, columns string, rows [][]string) {
	if len(rows) > 0 {
		s.lines(heading, strings.TrimSuffix(align(columns, rows), "\n"))
	}
}

func (s *sheet) lines(heading, text string) {
	fmt.Fprintf(&s.text, "\n%s\n", visible.Line(heading))
	for line := range strings.SplitSeq(text, "\n") {
		// Spaces that end a line would not show.
		kept := strings.TrimRight(line, " ")
		line = visible.Line(kept) + strings.Repeat(`\u0020`, len(line)-len(kept))
		prefix := gutter
		for _, piece := range visible.Wrap(line, s.textWidth(len(gutter))) {
			fmt.Fprintf(&s.text, "%s%s\n", prefix, piece)
			prefix = "  + " // the line goes on
		}
	}
}

func (s *sheet) textWidth(indent int) int {
	if s.columns == 0 {
		return 0
	}
	return max(s.columns-indent-1, 1)
}

func (s *sheet) print(w io.Writer) error {
	_, err := io.WriteString(w, s.text.String())
	return err
}
