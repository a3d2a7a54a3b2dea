package yamlfile

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"
)

// jsonReader builds YAML nodes from JSON that is known to be valid.
type jsonReader struct {
	*jsontext.Decoder
	text         []byte
	line, offset int
}

func newJSONReader(text []byte) *jsonReader {
	return &jsonReader{Decoder: jsontext.NewDecoder(bytes.NewReader(text), jsontext.AllowDuplicateNames(true)), text: text, line: 1}
}

func (r *jsonReader) value() *yaml.Node {
	token, _ := r.ReadToken()
	end := int(r.InputOffset())
	r.line, r.offset = r.line+bytes.Count(r.text[r.offset:end], []byte("\n")), end
	n := &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.FlowStyle, Line: r.line}
	switch token.Kind() {
	case '{':
		n.Kind = yaml.MappingNode
	case '[':
		n.Kind = yaml.SequenceNode
	case 'n':
		n.Tag, n.Value = nullTag, "null"
		return n
	case '"':
		n.Style, n.Value = yaml.DoubleQuotedStyle, token.String()
		return n
	default:
		n.Value = token.String() // A number keeps the text that it was written as.
		return n
	}
	for r.PeekKind() != '}' && r.PeekKind() != ']' {
		n.Content = append(n.Content, r.value())
	}
	_, _ = r.ReadToken()
	return n
}
