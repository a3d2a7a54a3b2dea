package yamlfile

import (
	"encoding/json"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// maxTypedDepth limits the nesting of a typed value, which an alias could otherwise make endless.
const maxTypedDepth = 64

var (
	decimal = regexp.MustCompile(`^([-+]?)(0|[1-9]\d*|[1-9]\d{0,2}(?:_\d{3})+)?(?:\.(\d*))?([eE][-+]?\d+)?$`)

	// otherNumber matches what some YAML readers take for a number and others for text.
	otherNumber = regexp.MustCompile(`^[-+]?(?:\d[\d_]*(?:\.[\d_]*)?|0[xo][[:xdigit:]]+|\.(?i:inf|nan))$`)
)

// Typed returns the value of f in the form that encoding/json decodes into with UseNumber. A number
// keeps its digits, so nothing is rounded.
func (r *Reader) Typed(f Field) any { return r.typed(f, 0) }

func (r *Reader) typed(f Field, depth int) any {
	if depth > maxTypedDepth {
		r.stop(Field{Line: f.Line}, "the value is nested over 64 levels deep, or contains itself through an alias; simplify it")
		return nil
	}
	switch f.Kind {
	case Mapping:
		s, _ := r.Section(f)
		object := make(map[string]any, len(s.Entries))
		for _, entry := range s.Entries {
			object[entry.Key] = r.typed(entry, depth+1)
		}
		return object
	case List:
		list := []any{}
		for _, item := range r.Items(f) {
			list = append(list, r.typed(item, depth+1))
		}
		return list
	case Scalar:
		return r.scalar(f)
	default:
		if !f.Null() {
			r.Text(f) // This records the error for a blank value.
		}
		return nil
	}
}

func (r *Reader) scalar(f Field) any {
	text := f.node.Value
	if f.node.Style&^yaml.FlowStyle != 0 { // The value is quoted, tagged or a block.
		return text
	}
	switch parts := decimal.FindStringSubmatch(text); {
	case strings.EqualFold(text, "true"), strings.EqualFold(text, "false"):
		return strings.EqualFold(text, "true")
	case parts != nil && parts[2]+parts[3] != "":
		sign, whole, fraction, exponent := strings.TrimPrefix(parts[1], "+"), strings.ReplaceAll(parts[2], "_", ""), parts[3], parts[4]
		if whole == "" {
			whole = "0"
		}
		return json.Number(sign + strings.TrimSuffix(whole+"."+fraction, ".") + exponent)
	case otherNumber.MatchString(text):
		r.Fail(f, "the value can be read as a number or as text; write it as a plain decimal, or put it in quotes")
	}
	return text
}
