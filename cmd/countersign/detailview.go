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

// detailView formats one record in full for a terminal. Only the command's own labels start at the
// left edge. Text from anyone else is escaped, and is wrapped behind a gutter, so that it cannot
// imitate a label.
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

// jsonBlock adds a caller's JSON under a heading, unless it is empty. A JSON string is shown as
// plain text, and any other value is indented.
func (view *detailView) jsonBlock(heading string, raw json.RawMessage) {
	if len(raw) == 0 {
		return
	}
	var text string
	if value := jsontext.Value(raw).Clone(); value.Kind() == '"' && json.Unmarshal(raw, &text) == nil {
		heading += " (text)"
	} else {
		_ = value.Indent(jsontext.WithIndent("  ")) // A value that cannot be indented is shown unchanged.
		text = string(value)
	}
	view.block(heading, text)
}

// textBlock adds a caller's text under a heading, unless the text is empty.
func (view *detailView) textBlock(heading, text string) {
	if text != "" {
		view.block(heading, text)
	}
}

// table adds a table under a heading, unless it has no rows. Long rows are wrapped and never cut
// short.
func (view *detailView) table(heading, columns string, rows [][]string) {
	if len(rows) > 0 {
		view.block(heading, strings.TrimSuffix(alignColumns(columns, rows), "\n"))
	}
}

// block adds text under a heading, with each line escaped and behind the gutter.
func (view *detailView) block(heading, text string) {
	fmt.Fprintf(&view.text, "\n%s\n", visible.Line(heading))
	for line := range strings.SplitSeq(text, "\n") {
		// Trailing spaces would be invisible, so they are escaped.
		knownHead := strings.TrimRight(line, " ")
		line = visible.Line(knownHead) + strings.Repeat(`\u0020`, len(line)-len(knownHead))
		prefix := gutter
		for _, piece := range visible.Wrap(line, view.textWidth(len(gutter))) {
			fmt.Fprintf(&view.text, "%s%s\n", prefix, piece)
			prefix = "  + " // This marks the continuation of a wrapped line.
		}
	}
}

// textWidth returns the width that is left for text after an indent, or 0 if text should not be
// wrapped.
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
