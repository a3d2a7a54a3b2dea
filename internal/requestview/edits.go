package requestview

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign/countersign/contracts"
)

// Chain returns the histories of the requests that were escalated to r, followed by r's own. The function read
// returns the history of one request.
func Chain(r contracts.Request, read func(id string) (contracts.History, error)) (chain []contracts.History, _ error) {
	for id := r.ID; id != ""; {
		history, err := read(id)
		if err != nil {
			return nil, err
		}
		chain, id = append(chain, history), ""
		for _, e := range history.Items {
			if e.Type == contracts.EventRequested {
				id = e.Data.EscalatedFrom
			}
		}
	}
	slices.Reverse(chain)
	return chain, nil
}

// Versions returns the content as it was first asked for, followed by the content after each edit in a chain. It
// returns nil if nobody has edited any request of the chain.
func Versions(chain []contracts.History) (versions []contracts.Version) {
	for _, history := range chain {
		own := history.Versions
		if len(versions) > 0 && len(own) > 0 {
			own = own[1:] // An escalated request starts with the last version of the request before it.
		}
		versions = append(versions, own...)
	}
	return versions
}

// Editors returns the people who wrote the versions after the first, each once and in order.
func Editors(versions []contracts.Version) (names []string) {
	for i, v := range versions {
		if i > 0 && !slices.Contains(names, v.By) {
			names = append(names, v.By)
		}
	}
	return names
}

// Comparable returns a version of r's content as text, for a diff.
func Comparable(r contracts.Request, content []byte) string {
	var (
		draft contracts.DraftContent
		topUp contracts.TopUpContent
		call  contracts.ToolCall
		text  string
	)
	is := func(v any) bool { return json.Unmarshal(content, v, json.RejectUnknownMembers(true)) == nil }
	switch {
	case r.Origin == contracts.DraftOrigin && is(&draft):
		return draftHeading(draft) + draft.Text
	case r.Origin == contracts.TopUpOrigin && is(&topUp):
		return fmt.Sprintf("Allow %s %s more", topUp.TopUp, topUp.Currency)
	case r.Action == contracts.ToolCallAction && is(&call):
		content = call.Arguments // The server refuses an edit of anything else.
	case jsontext.Value(r.Content).Kind() == '"' && is(&text):
		return text
	}
	value := jsontext.Value(content).Clone()
	_ = value.Indent(jsontext.WithIndent("  ")) // A value that cannot be indented stays as it is.
	return string(value)
}

func draftHeading(d contracts.DraftContent) (heading string) {
	fields := []Detail{
		{"Cc", strings.Join(d.CC, ", ")}, {"Bcc", strings.Join(d.BCC, ", ")}, {"Replies to", d.ReplyTo},
		{"Thread", d.Destination.Thread}, {"Subject", d.Subject}, {"Format", string(d.Format)},
	}
	for _, a := range d.Attachments {
		fields = append(fields, Detail{"Attachment", fmt.Sprintf("%s (%s, sha256 %.16s)", a.Name, a.ContentType, a.SHA256)})
	}
	for _, field := range fields {
		if field.Value != "" {
			heading += field.Label + ": " + field.Value + "\n\n"
		}
	}
	return heading
}

// ChangedLines compares an earlier version of r's content with the current one, for a reader of plain text. Each
// line of the result starts with "- " if it was removed, or with "+ " if it was added. Other lines are left out.
func ChangedLines(r contracts.Request, earlier []byte) string {
	before := Comparable(r, earlier) + "\n"
	var lines []string
	mark := func(sign, text string) {
		for line := range strings.Lines(text) {
			lines = append(lines, sign+strings.TrimSuffix(line, "\n"))
		}
	}
	for _, edit := range udiff.Lines(before, Comparable(r, r.Content)+"\n") {
		mark("- ", before[edit.Start:edit.End])
		mark("+ ", edit.New)
	}
	return strings.Join(lines, "\n")
}
