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

// detailView lays out one record in full. Its own words start at the left edge, and
// nobody else's can: their text is escaped, and wrapped behind a gutter.
type detailView struct {
	text  strings.Builder
	width int
}

func newDetailView(w io.Writer) *detailView { return &detailView{width: terminalWidth(w)} }

// field adds a labelled line, unless value is empty.
func (view *detailView) field(label, value string) {
	if value == "" {
		return
	}
	for _, piece := range visible.Wrap(visible.Line(value), view.textWidth(labelWidth)) {
		fmt.Fprintf(&view.text, "%-*s%s\n", labelWidth, label, piece)
		label = gutter
	}
}

// jsonBlock adds a caller's JSON under a heading: a string as its text, and anything
// else indented.
func (view *detailView) jsonBlock(heading string, raw json.RawMessage) {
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
	view.block(heading, text)
}

// textBlock adds somebody's text under a heading, unless it is empty.
func (view *detailView) textBlock(heading, text string) {
	if text != "" {
		view.block(heading, text)
	}
}

// table adds a table under a heading, unless it has no rows. No row is cut short.
func (view *detailView) table(heading, columns string, rows [][]string) {
	if len(rows) > 0 {
		view.block(heading, strings.TrimSuffix(alignColumns(columns, rows), "\n"))
	}
}

func (view *detailView) block(heading, text string) {
	fmt.Fprintf(&view.text, "\n%s\n", visible.Line(heading))
	for line := range strings.SplitSeq(text, "\n") {
		// Spaces that end a line would not show.
		knownHead := strings.TrimRight(line, " ")
		line = visible.Line(knownHead) + strings.Repeat(`\u0020`, len(line)-len(knownHead))
		prefix := gutter
		for _, piece := range visible.Wrap(line, view.textWidth(len(gutter))) {
			fmt.Fprintf(&view.text, "%s%s\n", prefix, piece)
			prefix = "  + " // the line goes on
		}
	}
}

func (view *detailView) textWidth(indent int) int {
	if view.width == 0 {
		return 0
	}
	return max(view.width-indent-1, 1)
}

func (view *detailView) print(w io.Writer) error {
	_, err := io.WriteString(w, view.text.String())
	return err
}
