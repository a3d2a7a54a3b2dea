package markup

import (
	"bytes"
	"fmt"
	"html/template"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign/countersign/internal/requestview"
)

// maxNesting is how many levels are laid out as nested lists. More would not fit on a phone, and
// content that is pushed off the screen is in effect hidden.
const maxNesting = 5

// JSON renders a value for reading, in its original order and in full. An object becomes a list of
// fields, and a string becomes its text.
func JSON(raw []byte) template.HTML {
	var out strings.Builder
	if writeValue(&out, jsontext.NewDecoder(bytes.NewBuffer(raw))) != nil {
		return Text(string(raw))
	}
	return template.HTML(out.String())
}

func writeValue(out *strings.Builder, dec *jsontext.Decoder) error {
	if kind := dec.PeekKind(); (kind == '{' || kind == '[') && dec.StackDepth() == maxNesting {
		return writeRest(out, dec)
	}
	token, err := dec.ReadToken()
	switch kind := token.Kind(); {
	case err != nil:
		return err
	case kind == '{' || kind == '[':
		return writeMembers(out, dec, kind)
	case kind == '"':
		writeString(out, token.String())
	default:
		fmt.Fprintf(out, `<code class="literal">%s</code>`, token.String()) // a number, as it was written
		if plain := requestview.PlainNumber(token.String()); plain != "" {
			fmt.Fprintf(out, ` <span class="written-out">= %s</span>`, plain)
		}
	}
	return nil
}

// writeRest writes a value as JSON text that can wrap. Unnecessary escapes are decoded, so that
// they cannot hide a word.
func writeRest(out *strings.Builder, dec *jsontext.Decoder) error {
	value, err := dec.ReadValue()
	if err != nil {
		return err
	}
	value = value.Clone()
	err = value.Format(jsontext.SpaceAfterColon(true), jsontext.SpaceAfterComma(true))
	fmt.Fprintf(out, `<pre>%s</pre>`, Text(string(value)))
	if numbers := requestview.Exponents(value); numbers != "" {
		fmt.Fprintf(out, `<span class="written-out">%s</span>`, numbers)
	}
	return err
}

// writeString writes a string, in quotes if it is empty or has white space at either end.
func writeString(out *strings.Builder, s string) {
	if s == "" || s != strings.TrimSpace(s) {
		fmt.Fprintf(out, `<span class="text quoted">%s</span>`, Text(s))
	} else {
		fmt.Fprintf(out, `<span class="text">%s</span>`, Text(s))
	}
}

func writeMembers(out *strings.Builder, dec *jsontext.Decoder, kind jsontext.Kind) error {
	list, item, closing := "dl", "dd", jsontext.Kind('}')
	if kind == '[' {
		list, item, closing = "ol", "li", ']'
	}
	if dec.PeekKind() == closing {
		fmt.Fprintf(out, `<code class="literal">%c%c</code>`, kind, closing)
	} else {
		fmt.Fprintf(out, `<%s class="json">`, list)
		defer fmt.Fprintf(out, `</%s>`, list)
	}
	for dec.PeekKind() != closing {
		if kind == '{' {
			out.WriteString("<dt>")
			if err := writeValue(out, dec); err != nil {
				return err
			}
			out.WriteString("</dt>")
		}
		fmt.Fprintf(out, "<%s>", item)
		if err := writeValue(out, dec); err != nil {
			return err
		}
		fmt.Fprintf(out, "</%s>", item)
	}
	_, err := dec.ReadToken()
	return err
}

// Indent returns indented JSON for a person to edit. Numbers stay as they were written.
func Indent(raw []byte) string {
	value := jsontext.Value(raw).Clone()
	_ = value.Indent(jsontext.WithIndent("  ")) // if it cannot be indented, it stays as it is
	return string(value)
}
