package main

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

// value is one value of an enum, with a description of what it means.
type value struct{ text, meaning string }

// valuesOf returns the values that a field can have, or nil if the field is not an enum.
//
// The values are the constants of the field's type, unless the field has a values tag. That
// tag is a comma-separated list. Each item adds the constants of a type, a single constant or,
// if it ends in "*", the untyped constants whose names start that way. An item that starts
// with "-" removes values instead.
func (src *source) valuesOf(field reflect.StructField) ([]value, error) {
	tag, tagged := field.Tag.Lookup("values")
	if !tagged {
		typ := field.Type
		if typ.Kind() == reflect.Slice || typ.Kind() == reflect.Pointer {
			typ = typ.Elem()
		}
		return src.values(typ.Name())
	}
	var all []value
	for item := range strings.SplitSeq(tag, ",") {
		name, remove := strings.CutPrefix(item, "-")
		values, err := src.values(name)
		switch {
		case err != nil:
			return nil, err
		case len(values) == 0:
			return nil, fmt.Errorf("the values tag names %s, which matches no string constant", name)
		case remove:
			all = slices.DeleteFunc(all, func(v value) bool { return slices.Contains(values, v) })
		default:
			all = append(all, values...)
		}
	}
	return all, nil
}

// values returns the values of the constants that name selects. See [constant.matches].
func (src *source) values(name string) ([]value, error) {
	switch name {
	case "":
		return nil, nil
	case "relatedRef":
		return src.relatedRefs()
	}
	var values []value
	for _, c := range src.constants {
		if !c.matches(name) {
			continue
		}
		meaning := src.proseAfter(c.name, " means that ")
		if meaning == "" {
			return nil, fmt.Errorf("the doc comment of %s must begin %q", c.name, c.name+" means that")
		}
		values = append(values, value{c.value, meaning})
	}
	return values, nil
}

// matches reports whether name is the name of c, the name of its type, or a prefix and "*".
func (c constant) matches(name string) bool {
	if prefix, ok := strings.CutSuffix(name, "*"); ok {
		return c.typeName == "" && strings.HasPrefix(c.name, prefix)
	}
	// GateStale has the type State, but no request is ever in that state.
	return c.name == name || (c.typeName == name && c.name != "GateStale")
}

// relatedRefs returns the values of an event's related_ref, which follow the states of a
// request. A queued request is reported as pending.
func (src *source) relatedRefs() ([]value, error) {
	states, err := src.values("State")
	var refs []value
	for _, state := range states {
		if state.text != "queued" {
			refs = append(refs, value{"decision:" + state.text, state.meaning})
		}
	}
	return refs, err
}

// setEnum lists the values in a field's schema, and explains them in its description.
//
// The server validates an input against the field's enum tag. If there is such a tag, setEnum
// returns an error unless the tag lists the same values.
func setEnum(property *huma.Schema, values []value) error {
	target := property
	if property.Items != nil {
		target = property.Items
	}
	texts, list := describeValues(values)
	if target.Enum != nil && !slices.Equal(target.Enum, texts) {
		return fmt.Errorf("the enum tag lists %v, but the field's values are %v; update the enum tag or the values tag", target.Enum, texts)
	}
	if len(values) > 0 {
		target.Enum = texts
		property.Description += list
	}
	return nil
}

// describeValues returns the distinct values, and a Markdown list of their meanings. A value
// that several kinds of record share is listed once, with each of its meanings.
func describeValues(values []value) (texts []any, list string) {
	meanings := map[any][]string{}
	for _, v := range values {
		if meanings[v.text] == nil {
			texts = append(texts, v.text)
		}
		meanings[v.text] = append(meanings[v.text], v.meaning)
	}
	var b strings.Builder
	b.WriteString("\n\n")
	for _, text := range texts {
		if shared := meanings[text]; len(shared) > 1 {
			fmt.Fprintf(&b, "- `%s` has one of these meanings:\n  - %s\n", text, strings.Join(shared, "\n  - "))
		} else {
			fmt.Fprintf(&b, "- `%s`: %s\n", text, shared[0])
		}
	}
	b.WriteString("\nLater releases may add values.")
	return texts, b.String()
}
