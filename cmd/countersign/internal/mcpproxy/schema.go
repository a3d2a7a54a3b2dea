package mcpproxy

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"sync"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

// toolList contains the input schemas that the upstream server has listed, by the name of the tool.
type toolList struct {
	mu       sync.Mutex
	schemas  map[string][]byte
	upToDate map[string]bool // It lacks the tools that were not listed again since the server announced a change.
}

// record stores the schemas in a response to tools/list, which may be one page of the list.
func (l *toolList) record(response *message) {
	var tools []jsontext.Value
	_ = jsonv2.Unmarshal(member(response.Result, "tools"), &tools, verbatim)
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, tool := range tools {
		name := stringMember(tool, "name")
		l.schemas[name], l.upToDate[name] = member(tool, "inputSchema"), true
	}
}

func (l *toolList) markChanged() {
	l.mu.Lock()
	defer l.mu.Unlock()
	clear(l.upToDate)
}

func (l *toolList) schema(tool string) (schema []byte, upToDate bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.schemas[tool], l.upToDate[tool]
}

// check returns an error if the arguments do not fit the tool's current input schema. The check only saves
// people from useless requests, so it passes if there is no schema that can be used.
func (l *toolList) check(tool string, arguments []byte) error {
	schema, upToDate := l.schema(tool)
	if !upToDate {
		return nil
	}
	return checkArguments(schema, arguments)
}

// A validator cannot be interrupted, and a short schema can make it work for hours, so the work is bounded before
// it starts. The bound is the size of the schema with its references expanded, times the size of the arguments.
const (
	maxCheckSteps  = 1_000_000
	maxSchemaSize  = 10_000
	maxCheckDepth  = 64
	bytesInOneStep = 64
)

// formats are the formats that the validator would enforce for older drafts. Servers differ in what they
// accept for each, so the proxy leaves that to them.
var formats = strings.Fields(`date date-time duration email hostname ipv4 ipv6 iri iri-reference json-pointer period
	relative-json-pointer semver time uri uri-reference uri-template uuid`)

func checkArguments(schemaText, argumentsText []byte) error {
	document, schemaErr := jsonschema.UnmarshalJSON(bytes.NewReader(schemaText))
	arguments, argumentsErr := jsonschema.UnmarshalJSON(bytes.NewReader(argumentsText))
	if schemaErr != nil || argumentsErr != nil || !affordable(document, arguments) {
		return nil //nolint:nilerr // A schema that cannot be used must not block its tool.
	}
	const location = "countersign:///schema"
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // The default loader reads files.
	for _, name := range formats {
		compiler.RegisterFormat(&jsonschema.Format{Name: name, Validate: func(any) error { return nil }})
	}
	_ = compiler.AddResource(location, document) // It fails only for a location that is invalid or already used.
	validator, err := compiler.Compile(location)
	if err != nil {
		return nil //nolint:nilerr // The same applies here.
	}
	failure, invalid := errors.AsType[*jsonschema.ValidationError](validator.Validate(arguments))
	if !invalid {
		return nil
	}
	var causes []string
	for _, cause := range failure.Causes[:min(len(failure.Causes), 5)] {
		causes = append(causes, strings.TrimPrefix(strings.Join(strings.Fields(cause.Error()), " "), "at '': "))
	}
	return fmt.Errorf("do not fit the tool's input schema: %.1000s", strings.Join(causes, "; "))
}

// affordable reports whether the arguments can be checked against the schema within the limits above. A recursive
// schema never can.
func affordable(schema, arguments any) bool {
	expanded := sizer{schema: schema, left: maxSchemaSize}
	if !expanded.add(schema, 0) {
		return false
	}
	return (&sizer{left: maxCheckSteps / (maxSchemaSize - expanded.left)}).add(arguments, 0)
}

// sizer subtracts the size of JSON values from an allowance.
type sizer struct {
	schema any // If it is set, references are followed in it.
	left   int
}

// hugeNumber matches numbers such as 1e999999999, which would take minutes to compare exactly.
var hugeNumber = regexp.MustCompile(`[eE][-+]?\d{4}`)

// add reports false as soon as the allowance is used up, or the size cannot be determined.
func (s *sizer) add(value any, depth int) bool {
	s.left--
	if s.left < 0 || depth > maxCheckDepth {
		return false
	}
	switch value := value.(type) {
	case string:
		s.left -= len(value) / bytesInOneStep
	case json.Number:
		return len(value) <= 400 && !hugeNumber.MatchString(string(value))
	case []any:
		for _, item := range value {
			if !s.add(item, depth+1) {
				return false
			}
		}
	case map[string]any:
		for name, item := range value {
			s.left -= len(name) / bytesInOneStep
			if !s.add(item, depth+1) || !s.addTarget(name, item, depth) {
				return false
			}
		}
	}
	return s.left >= 0
}

// addTarget adds what a member of a schema refers to. It follows only references that are paths of names from the
// schema's root, and reports false for any other kind, and for a member that changes where such a path starts.
func (s *sizer) addTarget(keyword string, value any, depth int) bool {
	reference, isString := value.(string)
	if s.schema == nil || !isString {
		return true
	}
	switch keyword {
	case "$dynamicRef", "$recursiveRef":
		return false
	case "$id", "id":
		return depth == 0
	case "$ref":
		path, err := url.PathUnescape(reference)
		if err != nil || !strings.HasPrefix(reference, "#/") {
			return false
		}
		target := s.schema
		for _, name := range strings.Split(path, "/")[1:] {
			members, _ := target.(map[string]any)
			target = members[strings.NewReplacer("~1", "/", "~0", "~").Replace(name)]
		}
		return target != nil && s.add(target, depth+1)
	}
	return true
}
