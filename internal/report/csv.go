package report

import (
	"encoding/csv"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/visible"
)

// Incomplete starts the last row of a file that a failure has cut short.
const Incomplete = "INCOMPLETE: this report failed before its end"

// byteOrderMark tells Excel that the file is in UTF-8.
const byteOrderMark = "\uFEFF"

// A column is one cell of a row, with the name of its heading.
type column struct{ name, value string }

func columns(d *contracts.DecisionEntry) []column {
	return []column{
		{"at", timestamp(d.At)}, {"request_id", d.RequestID}, {"topic", string(d.Topic)}, {"action", d.Action}, {"title", d.Title},
		{"owner", d.Owner}, {"on_behalf_of", d.OnBehalfOf}, {"teams", strings.Join(d.Teams, " ")},
		{"verdict", string(d.Verdict)}, {"decider", string(d.Decider)}, {"by", d.By}, {"role", d.Role}, {"for", d.For},
		{"comment", d.Comment}, {"rule", rule(d.Rule)}, {"grant_id", d.GrantID},
		{"quorum", strconv.Itoa(d.Quorum)}, {"final", strconv.FormatBool(d.Final)}, {"voided", strconv.FormatBool(d.Voided)},
		{"outcome", string(d.Outcome)}, {"resumed_at", timestamp(d.ResumedAt)}, {"escalated_to", d.EscalatedTo},
		{"digest", d.Digest}, {"previous_digest", d.PreviousDigest}, {"event_id", d.EventID}, {"erased_at", timestamp(d.ErasedAt)},
	}
}

// WriteCSV writes a heading, and one line for each decision. If the first page fails, it writes nothing. If a later
// one fails, it ends the file with the row Incomplete, for a reader who never learns of the error.
func WriteCSV(w io.Writer, pages Pages) error {
	out := csv.NewWriter(w)
	out.UseCRLF = true
	var row []string
	for page, err := range pages {
		if err != nil && row != nil {
			clear(row)
			row[0] = Incomplete
			_ = out.WriteAll([][]string{row}) // The first error matters more.
		}
		if err != nil {
			return err
		}
		if row == nil {
			if _, err := io.WriteString(w, byteOrderMark); err != nil {
				return err
			}
			for _, c := range columns(&contracts.DecisionEntry{}) {
				row = append(row, c.name)
			}
			_ = out.Write(row) // Error reports a failure.
		}
		for i := range page {
			for j, c := range columns(&page[i]) {
				row[j] = asText(c.value)
			}
			_ = out.Write(row)
		}
		out.Flush()
		if err := out.Error(); err != nil {
			return err
		}
	}
	return nil
}

// formulaStarts has the characters with which a spreadsheet may begin a formula, also in their full-width forms.
const formulaStarts = "=+-@＝＋－＠"

// asText returns s in a form that a spreadsheet or a terminal shows as text on one line. It writes control characters
// as escapes, such as \n, and puts an apostrophe before a formula. A formula can also start after a semicolon, because
// that is where a spreadsheet in many locales splits a line.
func asText(s string) string {
	var out strings.Builder
	out.Grow(len(s))
	cellStarts := true
	for i, r := range s {
		if cellStarts && startsFormula(s[i:]) {
			out.WriteByte('\'')
		}
		cellStarts = r == ';'
		if unicode.IsControl(r) || r > unicode.MaxASCII && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			out.WriteString(visible.Line(string(r)))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// startsFormula reports whether s begins like a formula, after anything that a spreadsheet might skip.
func startsFormula(s string) bool {
	for _, r := range s {
		if r != '"' && !unicode.IsSpace(r) && !unicode.Is(unicode.Cf, r) {
			return strings.ContainsRune(formulaStarts, r)
		}
	}
	return false
}

func timestamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format("2006-01-02T15:04:05.000Z")
}

func rule(r *contracts.Rule) string {
	switch {
	case r == nil:
		return ""
	case r.Line == 0:
		return fmt.Sprintf("%s revision %d: %s", r.RuleSet, r.Revision, r.Text)
	default:
		return fmt.Sprintf("%s revision %d line %d: %s", r.RuleSet, r.Revision, r.Line, r.Text)
	}
}
