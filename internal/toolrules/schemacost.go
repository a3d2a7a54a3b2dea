package toolrules

import (
	"maps"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// A validator checks a value once for each way in which the schema leads to it. If a recursive schema
// has alternatives, that number doubles with each level of the value, so a few hundred bytes could
// take gigabytes. The validator cannot be interrupted, so its work is estimated before it runs.
const (
	maxCheckSteps = 300_000

	// maxCheckDepth limits the subschemas that are nested in one check, which a cycle of references exceeds.
	maxCheckDepth = 1000
)

// checkCost is the number of steps that a validation is estimated to take so far.
type checkCost int

// affordable reports whether value can be validated against s within the limits above.
func affordable(s *jsonschema.Schema, value any) bool { return new(checkCost).add(s, value, 0) }

// add counts the steps for one schema and one value, as if every alternative were tried. It stops and
// returns false as soon as a limit is exceeded.
func (c *checkCost) add(s *jsonschema.Schema, value any, depth int) bool {
	if s == nil {
		return true
	}
	*c += checkCost(1 + depth/16 + stepsToRead(value)) // An error contains its location, so a deep one costs more.
	all := func(value any, schemas ...*jsonschema.Schema) bool {
		return !slices.ContainsFunc(schemas, func(sub *jsonschema.Schema) bool { return !c.add(sub, value, depth+1) })
	}
	if *c > maxCheckSteps || depth > maxCheckDepth || !all(value, ofSameValue(s)...) {
		return false
	}
	switch value := value.(type) {
	case map[string]any:
		for name, member := range value {
			if !all(name, s.PropertyNames) || !all(member, ofMember(s, name)...) {
				return false
			}
		}
	case []any:
		for i, item := range value {
			if !all(item, ofItem(s, i)...) {
				return false
			}
		}
	}
	return true
}

// stepsToRead returns the steps that keywords such as pattern take for a large value.
func stepsToRead(value any) int {
	switch value := value.(type) {
	case string:
		return len(value) / 64
	case map[string]any:
		return len(value) / 8
	case []any:
		return len(value) / 8
	default:
		return 0
	}
}

// ofSameValue returns the subschemas of s that apply to the same value as s. Some may be nil.
func ofSameValue(s *jsonschema.Schema) []*jsonschema.Schema {
	single := []*jsonschema.Schema{s.Ref, s.RecursiveRef, s.Not, s.If, s.Then, s.Else}
	return slices.AppendSeq(slices.Concat(single, s.AllOf, s.AnyOf, s.OneOf), maps.Values(s.DependentSchemas))
}

func ofMember(s *jsonschema.Schema, name string) []*jsonschema.Schema {
	schemas := []*jsonschema.Schema{s.Properties[name]}
	if schemas[0] == nil {
		additional, _ := s.AdditionalProperties.(*jsonschema.Schema)
		schemas = append(schemas, additional, s.UnevaluatedProperties)
	}
	for pattern, sub := range s.PatternProperties {
		if pattern.MatchString(name) {
			schemas = append(schemas, sub)
		}
	}
	return schemas
}

// ofItem also reads the keywords of earlier drafts, which a schema can select with $schema.
func ofItem(s *jsonschema.Schema, i int) []*jsonschema.Schema {
	prefix, _ := s.Items.([]*jsonschema.Schema)
	if len(prefix) == 0 {
		prefix = s.PrefixItems
	}
	if i < len(prefix) {
		return []*jsonschema.Schema{prefix[i], s.Contains}
	}
	each, _ := s.Items.(*jsonschema.Schema)
	additional, _ := s.AdditionalItems.(*jsonschema.Schema)
	return []*jsonschema.Schema{s.Items2020, each, additional, s.UnevaluatedItems, s.Contains}
}
