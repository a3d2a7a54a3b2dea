// Package document decodes a YAML or JSON file that a person wrote into one of the
// types of package contracts. Numbers are read exactly, and never as floating point.
package document

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/countersign/countersign/internal/yamlfile"
)

var options = yamlfile.Options{MaxSize: 8 << 20, ValueSize: 1, MaxErrors: 20, IgnoreTags: true, FoldKey: fold}

// Document is a file that has been read.
type Document struct {
	name string
	root yamlfile.Field
}

// Read decodes text into the struct that into points to, using the struct's json tags.
// A field of an interface type accepts any value, and is left unset.
// The error has one line for each problem: "name:LINE: field: cause; what to do".
//
// Read only validates what the server could not see, such as a zero that would be
// sent as an absent field. The server validates the rest, and Place finds the line
// of a field that the server rejects.
func Read(name string, text []byte, into any) (*Document, error) {
	d := &decoder{Reader: yamlfile.NewReader(options), fields: map[reflect.Type]fields{}}
	root := d.Parse(text)
	if !root.Present() {
		d.Fail(root, "the file is empty")
	}
	d.value(root, reflect.ValueOf(into).Elem(), "")
	return &Document{name, root}, d.Err(name)
}

// Place returns "name:LINE" for a field such as proposals[0].nodes[2].id. If the file
// does not contain the field, Place uses its nearest parent, or returns "" if it has none.
func (d *Document) Place(field string) string {
	r, f, place := yamlfile.NewReader(options), d.root, ""
	for step := range strings.FieldsFuncSeq(field, func(r rune) bool { return r == '.' || r == '[' || r == ']' }) {
		if i, err := strconv.Atoi(step); err != nil {
			s, _ := r.Section(f)
			f = s.Get(step)
		} else if items := r.Items(f); i < len(items) {
			f = items[i]
		} else {
			break
		}
		if !f.Present() {
			break
		}
		place = fmt.Sprintf("%s:%d", d.name, f.Line)
	}
	return place
}
