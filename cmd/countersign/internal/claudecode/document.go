package claudecode

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// document is valid JSON text. It is edited by splicing bytes, so that the rest of the file keeps
// its original formatting.
type document []byte

// span is the position of a value in a document. The name is that of the object member, and is
// empty for an array element.
type span struct {
	name       string
	start, end int
}

func (d document) root() span {
	const space = " \t\r\n"
	return span{start: len(d) - len(bytes.TrimLeft(d, space)), end: len(bytes.TrimRight(d, space))}
}

func (d document) value(s span) jsontext.Value { return jsontext.Value(d[s.start:s.end]) }

// children returns the members of an object, or the elements of an array.
func (d document) children(parent span) (children []span) {
	decoder := jsontext.NewDecoder(bytes.NewReader(d.value(parent)))
	opening, _ := decoder.ReadToken()
	object := opening.Kind() == '{'
	for !slices.Contains([]jsontext.Kind{'}', ']', 0}, decoder.PeekKind()) {
		var child span
		if object {
			name, _ := decoder.ReadToken()
			child.name = name.String()
		}
		value, _ := decoder.ReadValue()
		child.end = parent.start + int(decoder.InputOffset())
		child.start = child.end - len(value)
		children = append(children, child)
	}
	return children
}

func (d document) member(object span, name string) (span, bool) {
	for _, child := range d.children(object) {
		if child.name == name {
			return child, true
		}
	}
	return span{}, false
}

// set replaces or adds an object's member. The value must fit on one line.
func (d document) set(object span, name string, value []byte) document {
	if old, found := d.member(object, name); found {
		return slices.Concat(d[:old.start], value, d[old.end:])
	}
	return d.add(object, name, value)
}

var firstIndent = regexp.MustCompile(`\n([ \t]+)\S`)

// add appends a member to an object, or an element to an array if name is empty. It uses the
// document's own indentation and line endings.
func (d document) add(parent span, name string, value jsontext.Value) document {
	var indent string
	if found := firstIndent.FindSubmatch(d); found != nil {
		indent = string(found[1])
	}
	indent = cmp.Or(indent, "  ")
	line := d[bytes.LastIndexByte(d[:parent.start], '\n')+1:]
	margin := string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])

	value = value.Clone()
	// Indent cannot fail, because this package builds the value.
	_ = value.Indent(jsontext.WithIndentPrefix(margin+indent), jsontext.WithIndent(indent))
	if name != "" {
		value = append([]byte(`"`+name+`": `), value...)
	}
	text, from, to := "\n"+margin+indent+string(value)+"\n"+margin, parent.start+1, parent.end-1
	if children := d.children(parent); len(children) > 0 {
		text, from = ","+text, children[len(children)-1].end
	}
	added := []byte(text)
	if bytes.Contains(d, []byte("\r\n")) {
		added = bytes.ReplaceAll(added, []byte("\n"), []byte("\r\n"))
	}
	return slices.Concat(d[:from], added, d[to:])
}

// line returns the number of the line that contains a byte offset, counting from 1.
func (d document) line(offset int) int { return 1 + bytes.Count(d[:min(offset, len(d))], []byte("\n")) }
