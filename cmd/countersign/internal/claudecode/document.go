package claudecode

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// document is valid JSON that is changed by splicing, so that every other byte of
// it stays as its owner wrote it.
type document []byte

// span is where a value stands in a document. Its name is empty in a list.
type span struct {
	name       string
	start, end int
}

func (d document) root() span {
	const space = " \t\r\n"
	return span{start: len(d) - len(bytes.TrimLeft(d, space)), end: len(bytes.TrimRight(d, space))}
}

func (d document) value(s span) jsontext.Value { return jsontext.Value(d[s.start:s.end]) }

// children returns the members of an object, or the items of a list.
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

// set gives an object's member a value that fits on one line.
func (d document) set(object span, name string, value []byte) document {
	if old, found := d.member(object, name); found {
		return slices.Concat(d[:old.start], value, d[old.end:])
	}
	return d.add(object, name, value)
}

var firstIndent = regexp.MustCompile(`\n([ \t]+)\S`)

// add appends a member to an object, or an item with no name to a list, with the
// document's own indentation and line ends.
func (d document) add(parent span, name string, value jsontext.Value) document {
	var indent string
	if found := firstIndent.FindSubmatch(d); found != nil {
		indent = string(found[1])
	}
	indent = cmp.Or(indent, "  ")
	line := d[bytes.LastIndexByte(d[:parent.start], '\n')+1:]
	margin := string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])

	value = value.Clone()
	_ = value.Indent(jsontext.WithIndentPrefix(margin+indent), jsontext.WithIndent(indent)) // the value is our own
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

// line returns the number of the line that holds an offset.
func (d document) line(offset int) int { return 1 + bytes.Count(d[:min(offset, len(d))], []byte("\n")) }
