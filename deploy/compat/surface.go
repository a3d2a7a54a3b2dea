package main

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

// A surface is what a program can depend on: a set of objects, each with its fields.
// An object may be a JSON object, a command with its flags, or a Go type with its members.
//
// The objects named inputs and outputs are the roots. Every other object is found by
// following shape.Object from a root, so the name of such an object is not a promise.
type surface map[string]map[string]shape

const (
	inputs  = "inputs"  // what a program sends, which may only be widened
	outputs = "outputs" // what a program reads, which may only gain detail
)

// A shape describes the values of one field.
type shape struct {
	Type     string   `json:"type,omitempty"`   // alternatives separated by |, or empty for any value
	Object   string   `json:"object,omitempty"` // the object that lists the value's fields
	Items    *shape   `json:"items,omitzero"`   // the elements of an array, or the values of a map
	Required bool     `json:"required,omitzero"`
	Enum     []string `json:"enum,omitempty"`

	// Limits holds JSON Schema's numeric bounds, such as minimum and maxLength.
	Limits map[string]float64 `json:"limits,omitempty"`

	// Checks holds the other conditions on a value, such as a pattern. An input may lose a check, but not gain one.
	Checks map[string]string `json:"checks,omitempty"`

	// Traits holds the facts that may never change, such as a flag's shorthand.
	Traits map[string]string `json:"traits,omitempty"`

	// Inherited marks a flag that is the same on the parent command. A record leaves it out.
	Inherited bool `json:"inherited,omitzero"`
}

func (s surface) set(object, field string, value shape) {
	if s[object] == nil {
		s[object] = map[string]shape{}
	}
	s[object][field] = value
}

// format returns one line for each field: the object, the field and its shape, separated by tabs.
func (s surface) format() ([]byte, error) {
	var text bytes.Buffer
	for _, object := range slices.Sorted(maps.Keys(s)) {
		for _, field := range slices.Sorted(maps.Keys(s[object])) {
			if s[object][field].Inherited {
				continue
			}
			encoded, err := json.Marshal(s[object][field], json.Deterministic(true))
			if err != nil {
				return nil, err
			}
			fmt.Fprintf(&text, "%s\t%s\t%s\n", object, field, encoded)
		}
	}
	return text.Bytes(), nil
}

// parse adds the fields that text lists, in the form that format writes.
func (s surface) parse(text []byte) error {
	for line := range strings.Lines(string(text)) {
		columns := strings.Split(line, "\t")
		if len(columns) != 3 {
			return fmt.Errorf("the line %q does not have three columns", line)
		}
		var value shape
		if err := json.Unmarshal([]byte(columns[2]), &value, json.RejectUnknownMembers(true)); err != nil {
			return fmt.Errorf("the line %q: %w", line, err)
		}
		s.set(columns[0], columns[1], value)
	}
	return nil
}
