package mcpproxy

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	sessionHeader = "Mcp-Session-Id"
	versionHeader = "Mcp-Protocol-Version"
)

// routingHeaders returns the HTTP headers that repeat parts of a message. They are required by the versions of MCP
// in which each request names its version. listed is the input schema of the tool that the message calls.
func routingHeaders(m *message, listed jsontext.Value) http.Header {
	header := http.Header{}
	version := stringMember(m.Params, "_meta", "io.modelcontextprotocol/protocolVersion")
	if version == "" {
		return header
	}
	header.Set(versionHeader, headerValue(version))
	header.Set("Mcp-Method", headerValue(m.Method))
	name := cmp.Or(stringMember(m.Params, "name"), stringMember(m.Params, "uri"), stringMember(m.Params, "taskId"))
	if name != "" {
		header.Set("Mcp-Name", headerValue(name))
	}
	addArgumentHeaders(header, listed, member(m.Params, "arguments"), 0)
	return header
}

// addArgumentHeaders adds a header for each argument whose schema has the keyword x-mcp-header.
func addArgumentHeaders(header http.Header, schema, value jsontext.Value, depth int) {
	if value.Kind() == '{' && depth < maxCheckDepth {
		var properties, members map[string]jsontext.Value
		_ = json.Unmarshal(member(schema, "properties"), &properties, verbatim)
		_ = json.Unmarshal(value, &members, verbatim)
		for name, property := range properties {
			addArgumentHeaders(header, property, members[name], depth+1)
		}
		return
	}
	name := stringMember(schema, "x-mcp-header")
	var decoded any
	if name == "" || json.Unmarshal(value, &decoded, verbatim) != nil {
		return
	}
	name = "Mcp-Param-" + name
	switch decoded := decoded.(type) {
	case string:
		header.Set(name, headerValue(decoded))
	case bool:
		header.Set(name, strconv.FormatBool(decoded))
	case float64:
		header.Set(name, strconv.FormatFloat(decoded, 'f', -1, 64))
	}
}

// headerValue returns text as it is if a header can carry it unchanged, and otherwise in MCP's Base64 form.
func headerValue(text string) string {
	const prefix, suffix = "=?base64?", "?="
	unsafe := strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
	if unsafe || strings.TrimSpace(text) != text || strings.HasPrefix(text, prefix) && strings.HasSuffix(text, suffix) {
		return prefix + base64.StdEncoding.EncodeToString([]byte(text)) + suffix
	}
	return text
}
