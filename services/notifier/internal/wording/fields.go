package wording

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/requestview"
	"github.com/countersign/countersign/internal/visible"
	"github.com/countersign/countersign/services/internal/transport/slack"
)

const (
	// maxFields limits the total length of a card's fields. Slack does not document its limit for a
	// message, and a longer text is unlikely to be read in a chat.
	maxFields = 6000

	// maxBody is the size above which JSON cannot fit in maxFields, even if all of it is escapes.
	maxBody = 6 * maxFields
)

// field is text that the requester or an admin wrote, with our label for it.
type field struct{ label, text string }

// block returns the block for the field's text. A command of one short line is shown as code. A longer one
// gets a section, because only a section can tell Slack not to collapse it.
func (f field) block() slack.Block {
	if f.label == commandLabel && len(f.text) <= maxCode && !strings.Contains(f.text, "\n") {
		return slack.Code(f.text)
	}
	return slack.Section(f.text)
}

// withBar returns text with hidden characters escaped, and a bar before each line.
func withBar(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = "│ " + visible.Line(line)
	}
	return strings.Join(lines, "\n")
}

// Draft decodes the content of a draft's request, provided that the content has no unknown members.
// A request counts as a draft's only if the delivery service opened it, and never because its
// content looks like a draft.
func Draft(r *contracts.Request) (d contracts.DraftContent, ok bool) {
	ok = r.Origin == contracts.DraftOrigin && json.Unmarshal(r.Content, &d, json.RejectUnknownMembers(true)) == nil
	return d, ok
}

// fieldsOf returns the title and the bodies, or just the title if they do not all fit. It never
// truncates, because the missing part could change the meaning of the rest.
func fieldsOf(r *contracts.Request) (fields []field, whole bool) {
	label := "Title"
	if r.RuleSet != "" {
		label += ", " + titleAuthor(r)
	}
	fields = []field{{label, withBar(visible.Line(r.Title))}}
	if len(r.Content)+len(r.Continuation)+len(r.OnExpired) > maxBody {
		return fields, false
	}
	bodies := []field{{"Content", string(r.Content)}, {"Continuation", string(r.Continuation)}, {"If it expires", string(r.OnExpired)}}
	if d, ok := Draft(r); ok {
		fields, bodies = append(fields, draftFields(d)...), bodies[1:]
	} else if t, ok := topUp(r); ok {
		fields, bodies = append(fields, topUpFields(t)...), bodies[1:]
	} else if call := requestview.ToolCall(*r); call != nil {
		fields, bodies = append(fields, toolCallFields(call)...), bodies[1:]
	}
	for _, body := range bodies {
		if body.text != "" {
			fields = append(fields, jsonField(body.label, jsontext.Value(body.text)))
		}
	}
	if numbers := requestview.Exponents(r.Content); numbers != "" {
		fields = append(fields, field{"Its numbers, written out", withBar(numbers)})
	}
	length := 0
	for _, f := range fields {
		length += slack.Length(f.text)
		if length > maxFields || !slack.Fits(f.text) {
			return fields[:1], false
		}
	}
	return fields, true
}

func draftFields(d contracts.DraftContent) []field {
	var warnings []string
	for _, w := range d.Warnings {
		warnings = append(warnings, visible.Line(string(w.Code)+": "+w.Detail))
	}
	var attachments []string
	for _, a := range d.Attachments {
		attachments = append(attachments, fmt.Sprintf("%s (%s, %s)", a.Name, a.ContentType, requestview.Size(a.Size)))
	}
	textLabel := "Text"
	if d.Format != "" {
		textLabel += ", in Markdown, which is also sent as HTML"
	}
	var targets []string
	links, _ := requestview.Links(d) // withheld reports the error
	for _, link := range links {
		targets = append(targets, link.Target+"\n    shown as: "+link.Text)
	}
	fields := slices.DeleteFunc([]field{
		{"⚠ Warnings", strings.Join(warnings, "\n")},
		{"To, on the platform " + d.Destination.Platform, d.Destination.Channel},
		{"Cc", strings.Join(d.CC, "\n")},
		{"Bcc, hidden from the other recipients", strings.Join(d.BCC, "\n")},
		{"Replies go to", d.ReplyTo},
		{"Thread", d.Destination.Thread},
		{"Subject", d.Subject},
		{textLabel, d.Text},
		{"Where its links lead", strings.Join(targets, "\n")},
		{"Attachments", strings.Join(attachments, "\n")},
	}, func(f field) bool { return f.text == "" })
	for i := range fields {
		fields[i].text = withBar(fields[i].text)
	}
	return fields
}

// withheld returns why a card cannot show all that r's digest covers, or "" if it can. fits is whether
// the card has all of r's fields.
func withheld(r *contracts.Request, fits bool) string {
	if !fits {
		return "Its content is too long for a card"
	}
	d, _ := Draft(r)
	if _, err := requestview.Links(d); err != nil {
		return "A card cannot show its links"
	}
	if len(d.Attachments) > 0 {
		return "A card cannot show what is in its attachments"
	}
	return ""
}

// jsonField shows a JSON string as its text, and any other value as indented JSON. Numbers stay as
// they were written, and unnecessary escapes are decoded so that they cannot hide a word.
func jsonField(label string, value jsontext.Value) field {
	var text string
	if value.Kind() == '"' && json.Unmarshal(value, &text) == nil {
		return field{label + ", a text", withBar(text)}
	}
	_ = value.Format(jsontext.Multiline(true), jsontext.WithIndent("  ")) // if it fails, the value is shown as it is
	return field{label, withBar(string(value))}
}
