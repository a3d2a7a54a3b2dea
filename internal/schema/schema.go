// Package schema reads the struct tags of the contract's input types. The same
// JSON Schema checks every command and is published in the OpenAPI file, so the
// two cannot disagree.
//
// Beside huma's tags it knows the formats name, ref, currency and ulid, and maxBytes,
// which marks a field as the caller's own JSON and limits its size.
package schema

import (
	"strconv"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"

	"github.com/countersign/countersign/contracts"
)

// RefPrefix starts a reference to a named schema.
const RefPrefix = "#/components/schemas/"

var formats = map[string]struct {
	pattern, description string
	maxLength            int // where the pattern has no bound
}{
	"name":     {`^[a-z0-9][a-z0-9_-]{0,63}$`, "a name: up to 64 of a-z, 0-9, _ and -, starting with a letter or digit", 0},
	"ref":      {`^[A-Za-z0-9._:/@*+=#~-]+$`, "an identifier: letters, digits and . _ : / @ * + = # ~ -", 200},
	"currency": {`^[A-Z][A-Z0-9_]{0,15}$`, "a currency in capitals, such as USD", 0},
	"ulid":     {`^[0-7][0-9A-HJKMNP-TV-Za-hjkmnp-tv-z]{25}$`, "an id: a ULID of 26 characters", 0},
}

// Input is the schema of one input type.
type Input struct {
	// Schema describes the type. It refers to nested types in the registry.
	Schema *huma.Schema

	// MaxBody is the limit on the size of a body.
	MaxBody int

	registry huma.Registry
	fields   map[string]field
}

type field struct {
	index    int
	maxBytes int  // above zero for the caller's own JSON
	id       bool // read without regard to case
}

// NewRegistry returns an empty set of named schemas.
func NewRegistry() huma.Registry { return huma.NewMapRegistry(RefPrefix, huma.DefaultSchemaNamer) }

// For builds the schema of an operation's input, and adds it to the registry.
func For(registry huma.Registry, op contracts.Operation) *Input {
	in := &Input{Schema: registry.Schema(op.Input, false, "NoInput"), MaxBody: maxBody, registry: registry, fields: map[string]field{}}
	if op.Service == contracts.ReplannerStart.Service {
		in.MaxBody = maxReplannerBody
	}
	for f := range op.Input.Fields() {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		maxBytes, _ := strconv.Atoi(f.Tag.Get("maxBytes"))
		in.fields[name] = field{index: f.Index[0], maxBytes: maxBytes, id: f.Tag.Get("format") == "ulid"}
		if maxBytes > 0 {
			in.Schema.Properties[name].Extensions = map[string]any{"x-max-bytes": maxBytes}
		}
	}
	for _, named := range registry.Map() {
		for _, property := range named.Properties {
			expandFormat(property)
		}
	}
	return in
}

// OnDemand builds an operation's schema when it is first wanted. Those of all operations take megabytes.
func OnDemand(op contracts.Operation) func() *Input {
	return sync.OnceValue(func() *Input { return For(NewRegistry(), op) })
}

// expandFormat turns one of our formats into a pattern that any tool can check.
// On an array it applies to the items.
func expandFormat(s *huma.Schema) {
	format, ours := formats[s.Format]
	if !ours {
		return
	}
	s.Format = ""
	if s.Items != nil {
		s = s.Items
	}
	s.Pattern, s.PatternDescription = format.pattern, format.description
	if format.maxLength > 0 {
		s.MaxLength = &format.maxLength
	}
	s.PrecomputeMessages()
}

// Takes reports whether the named field is of the given JSON Schema type.
func (in *Input) Takes(name, jsonType string) bool {
	property := in.Schema.Properties[name]
	return property != nil && property.Type == jsonType
}
