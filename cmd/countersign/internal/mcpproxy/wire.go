package mcpproxy

import (
	"bufio"
	"bytes"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign/countersign/internal/toolrules"
)

// maxMessage is the size of the largest message that the proxy reads, in bytes.
const maxMessage = 16 << 20

// These are error codes of JSON-RPC.
const (
	codeParseError     = -32700
	codeInvalidRequest = -32600
	codeMethodNotFound = -32601
	codeInternalError  = -32603
)

// message is a JSON-RPC request, notification or response. Its members stay as JSON text, so that no id
// or number is rounded.
//
// The proxy never forwards the bytes that it received. It encodes the message again from these fields, so the
// receiver cannot find a second method, or a second message, that the proxy did not see.
type message struct {
	Version string         `json:"jsonrpc"`
	ID      jsontext.Value `json:"id,omitzero"`
	Method  string         `json:"method,omitzero"`
	Params  jsontext.Value `json:"params,omitzero"`
	Result  jsontext.Value `json:"result,omitzero"`
	Error   jsontext.Value `json:"error,omitzero"`
}

// verbatim lets JSON text through as it was written. A tool call's parameters are read again without it.
var verbatim = json.JoinOptions(
	jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true), jsontext.PreserveRawStrings(true))

func (m *message) isRequest() bool  { return m.Method != "" && m.ID != nil }
func (m *message) isResponse() bool { return m.Method == "" }

// line returns the message as one line of JSON, with its line break.
func (m message) line() []byte {
	m.Version = "2.0"
	return append(encode(m), '\n')
}

// idKey is a form of an id that is the same for all spellings of one string. A number keeps its digits.
type idKey string

func keyOf(id jsontext.Value) idKey { return idKey(toolrules.Canonical(id)) }

// splitBatch returns the items of a batch. If text is not a batch, it returns text as the only item.
func splitBatch(text []byte) (items []jsontext.Value, isBatch bool) {
	if json.Unmarshal(text, &items, verbatim) != nil || len(items) == 0 {
		return []jsontext.Value{text}, false
	}
	return items, true
}

// parseMessage returns nil if text is not a JSON-RPC message. It treats a null id as absent.
func parseMessage(text []byte) *message {
	m := new(message)
	if json.Unmarshal(text, m, verbatim) != nil || m.Version != "2.0" {
		return nil
	}
	switch m.ID.Kind() {
	case 'n':
		m.ID = nil
	case '"', '0', 0:
	default:
		return nil
	}
	switch {
	case m.Method != "":
		m.Result, m.Error = nil, nil
	case m.Error.Kind() == '{':
		m.Params, m.Result = nil, nil
	case m.Result != nil:
		m.Params, m.Error = nil, nil
	default:
		return nil
	}
	return m
}

// eachLine calls handle with each line of r, without its line ending. It returns nil at the end of r. An object
// that is printed with indentation, from a line with just { to one that starts with }, counts as one line.
func eachLine(r io.Reader, handle func(line []byte)) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxMessage)
	var object []byte
	for lines.Scan() {
		line := lines.Bytes()
		if object != nil {
			closes := bytes.HasPrefix(line, []byte("}"))
			inside := closes || bytes.IndexAny(line, " \t") == 0
			if inside {
				object = append(append(object, '\n'), line...)
			}
			if len(object) > maxMessage {
				return bufio.ErrTooLong
			} else if inside && !closes {
				continue
			}
			handle(object)
			object = nil
			if closes {
				continue
			}
		}
		if string(trimLine(line)) == "{" {
			object = []byte("{")
		} else {
			handle(line)
		}
	}
	return lines.Err()
}

// trimLine removes the white space around a line, and the byte order mark that some programs write first.
func trimLine(line []byte) []byte { return bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF"))) }

// member returns the value at a path of names in a JSON object, or nil if there is none.
func member(value jsontext.Value, path ...string) jsontext.Value {
	for _, name := range path {
		var members map[string]jsontext.Value
		if json.Unmarshal(value, &members, verbatim) != nil {
			return nil
		}
		value = members[name]
	}
	return value
}

// stringMember returns the string at a path of names in a JSON object, or "" if there is none.
func stringMember(value jsontext.Value, path ...string) (text string) {
	_ = json.Unmarshal(member(value, path...), &text, verbatim)
	return text
}

// withMember returns a JSON object with one member set. It returns any other value unchanged.
func withMember(object jsontext.Value, name string, value any) jsontext.Value {
	var members map[string]jsontext.Value
	if json.Unmarshal(object, &members, verbatim) != nil || members == nil {
		return object
	}
	members[name] = encode(value)
	return encode(members)
}

// encode marshals v and ignores errors. It must only be given strings and values that were decoded
// from JSON, for which marshalling cannot fail.
func encode(v any) jsontext.Value {
	data, _ := json.Marshal(v, verbatim, json.Deterministic(true))
	return data
}

func rpcError(code int, text string) *message {
	return &message{Error: encode(map[string]any{"code": code, "message": text})}
}
