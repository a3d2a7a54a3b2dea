package main

import (
	"fmt"
	"maps"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/schema"
)

// schemas contains the named schemas of one document, with their descriptions and enums.
type schemas struct {
	*source
	inputs, answers huma.Registry
}

func newSchemas(src *source) (*schemas, error) {
	s := &schemas{src, schema.NewRegistry(), schema.NewRegistry()}
	s.answer(reflect.TypeFor[contracts.Problem]())
	s.answer(reflect.TypeFor[contracts.Event]())
	for _, op := range contracts.Operations() {
		s.input(op)
		s.answer(op.Result)
	}
	for _, registry := range []huma.Registry{s.inputs, s.answers} {
		schema.Standardize(registry)
		for name, named := range registry.Map() {
			if err := s.annotate(named, registry.TypeFromRef(schema.RefPrefix+name)); err != nil {
				return nil, err
			}
		}
	}
	return s, nil
}

// annotate adds a struct type's doc comment and the enums of its fields to its schema.
func (s *schemas) annotate(named *huma.Schema, typ reflect.Type) error {
	typeName, _, _ := strings.Cut(typ.Name(), "[") // An instance of a generic type shares its comment.
	named.Description = s.prose(typeName)
	if typ.NumField() == 0 {
		named.Description = "The operation takes no input."
	}
	for _, field := range reflect.VisibleFields(typ) {
		if field.Anonymous {
			continue
		}
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		values, err := s.valuesOf(field)
		if err == nil {
			err = setEnum(named.Properties[name], values)
		}
		if err != nil {
			return fmt.Errorf("%s.%s: %w", typeName, field.Name, err)
		}
	}
	return nil
}

// input returns the schema of an operation's input.
func (s *schemas) input(op contracts.Operation) *huma.Schema { return schema.For(s.inputs, op).Schema }

// answer returns a reference to the schema of a type that the server sends.
func (s *schemas) answer(t reflect.Type) *huma.Schema { return s.answers.Schema(t, true, "") }

// named returns every schema by name. Inputs reject unknown fields, but results allow them,
// because a later release may add fields.
func (s *schemas) named() map[string]*huma.Schema {
	named := maps.Clone(s.answers.Map())
	for _, answer := range named {
		answer.AdditionalProperties = nil
	}
	maps.Copy(named, s.inputs.Map())
	return named
}

// describe returns the description of an operation, or "" if the doc comment of its variable
// does not begin with the variable's name.
func (s *schemas) describe(op contracts.Operation) string {
	var kinds []string
	for _, kind := range op.Kinds {
		kinds = append(kinds, "`"+string(kind)+"`")
	}
	for name, id := range s.operations {
		if id != operationID(op) {
			continue
		}
		if text := s.proseAfter(name, " "); text != "" {
			return text + "\n\nThese kinds of principal may call this operation: " + strings.Join(kinds, ", ") + "."
		}
	}
	return ""
}
