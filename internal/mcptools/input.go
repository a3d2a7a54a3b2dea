package mcptools

import (
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/schema"
)

// operation returns an operation whose input type is In, which package schema needs in order
// to build the schema of a tool's arguments.
func operation[In any]() contracts.Operation {
	if input := reflect.TypeFor[In](); input != contracts.ReplannerSelect.Input {
		return contracts.Operation{Input: input}
	}
	return contracts.ReplannerSelect.Operation // The replanner's operations accept a larger body.
}

func inputOf[In any]() *schema.Input { return schema.For(schema.NewRegistry(), operation[In]()) }

// toolSchema returns the JSON Schema that a tool advertises, without the hidden fields. The
// schema contains no references and no lists of types, because some model providers reject them.
func toolSchema[In any](hidden []string) *huma.Schema {
	registry := schema.NewRegistry()
	s := schema.For(registry, operation[In]()).Schema
	schema.Standardize(registry)
	for _, name := range hidden {
		delete(s.Properties, name)
	}
	return inlineRefs(registry, s)
}

// inlineRefs returns s with every reference replaced by the schema that it refers to.
func inlineRefs(registry huma.Registry, s *huma.Schema) *huma.Schema {
	if s.Ref != "" {
		named := *registry.SchemaFromRef(s.Ref)
		named.Description = s.Description
		s = &named
	}
	s.Nullable, s.Extensions = false, nil
	if s.Type == huma.TypeInteger {
		s.Format = ""
	}
	if s.Items != nil {
		s.Items = inlineRefs(registry, s.Items)
	}
	for name, property := range s.Properties {
		s.Properties[name] = inlineRefs(registry, property)
	}
	return s
}
