package toolrules

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// This file works out what a schema says about one argument. It looks only at the common keywords, and
// assumes that anything is possible where it finds none of them.

// property returns the schema of an argument's values, or nil if that is not known. It also reports
// whether the schema certainly refuses the argument.
func (s *schema) property(argument string) (_ *jsonschema.Schema, forbidden bool) {
	for at := s.validator; at != nil; {
		if whole := at.Properties[argument]; whole != nil {
			return valuesOf(whole), false
		}
		first, rest, _ := strings.Cut(argument, ".")
		if at.Properties[first] == nil {
			closed := at.AdditionalProperties == false && len(at.PatternProperties) == 0
			return nil, closed || hasOnly(at, "string", "number", "integer", "boolean", "null")
		}
		at, argument = valuesOf(at.Properties[first]), rest
	}
	return nil, false
}

func (s *schema) forbids(argument string) bool {
	_, forbidden := s.property(argument)
	return forbidden
}

// valuesOf follows references, and passes from a list to its items, because a rule tests each item.
func valuesOf(s *jsonschema.Schema) *jsonschema.Schema {
	for range 32 { // References may form a cycle.
		switch {
		case s.Ref != nil && s.Types == nil && s.Enum == nil && s.Properties == nil:
			s = s.Ref
		case hasOnly(s, "array") && s.Items2020 != nil && s.PrefixItems == nil:
			s = s.Items2020
		default:
			return s
		}
	}
	return nil
}

// hasOnly reports whether s names its types, and all of them are among the given ones.
func hasOnly(s *jsonschema.Schema, types ...string) bool {
	return s != nil && s.Types != nil && !slices.ContainsFunc(s.Types.ToStrings(), func(t string) bool { return !slices.Contains(types, t) })
}

// excludesByEnum reports whether s lists its values, and none of them passes the test matches.
func excludesByEnum(s *jsonschema.Schema, matches func(*scalar) bool) bool {
	return s != nil && s.Enum != nil && !slices.ContainsFunc(s.Enum.Values, func(value any) bool {
		switch value.(type) {
		case string, bool, json.Number:
			return matches(newScalar(fmt.Sprint(value)))
		default:
			return value != nil
		}
	})
}
