package schema

import (
	"fmt"

	"github.com/danielgtaylor/huma/v2"
)

// Standardize prepares the schemas in a registry for publication. It expands the custom
// formats, and moves huma's patternDescription, which is not a JSON Schema keyword, into
// the description of each field.
//
// Validation errors are worded from patternDescription, so do not standardize a registry
// that is used to decode commands.
func Standardize(registry huma.Registry) {
	for _, named := range registry.Map() {
		for _, property := range named.Properties {
			expandFormat(property)
			describePattern(property)
		}
	}
}

func describePattern(property *huma.Schema) {
	value, subject := property, "The value"
	if property.Items != nil {
		value, subject = property.Items, "Each item"
	}
	if value.PatternDescription == "" {
		return
	}
	sentence := fmt.Sprintf("%s is %s.", subject, value.PatternDescription)
	if property.Description != "" {
		sentence = " " + sentence
	}
	property.Description += sentence
	value.PatternDescription = ""
}
