package document

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// field describes a struct field that has a json tag.
type field struct {
	name     string
	index    []int
	tag      reflect.StructTag
	required bool
}

type fields []field

func fieldsOf(t reflect.Type) (all fields) {
	for _, f := range reflect.VisibleFields(t) {
		if name, options, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" {
			all = append(all, field{name, f.Index, f.Tag, options == ""})
		}
	}
	return all
}

func (d *decoder) fieldsOf(t reflect.Type) fields {
	if d.fields[t] == nil {
		d.fields[t] = fieldsOf(t)
	}
	return d.fields[t]
}

func (all fields) named(name string) *field {
	if i := slices.IndexFunc(all, func(f field) bool { return f.name == name }); i >= 0 {
		return &all[i]
	}
	return nil
}

func (all fields) String() string {
	names := make([]string, len(all))
	for i, f := range all {
		names[i] = f.name
	}
	return strings.Join(names, ", ")
}

// fold converts a field name or an enum value to the spelling that package contracts uses.
func fold(parseString string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(parseString)), "-", "_")
}

// Set parses text into the named field of the struct that into points to, in the same way as Read. If
// the field is a list, it must be a list of strings, and Set appends the item unless it is already
// there.
func Set(into any, name, text string) error {
	v, tag, err := lookUp(into, name)
	if err != nil {
		return err
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		v = v.Elem()
	case reflect.Slice:
		item := reflect.New(v.Type().Elem()).Elem()
		err := parseScalar(text, item, tag)
		if list := v.Addr().Interface().(*[]string); err == nil && !slices.Contains(*list, item.String()) {
			*list = append(*list, item.String())
		}
		return err
	}
	return parseScalar(text, v, tag)
}

// Clear sets the named field of the struct that into points to to its zero value.
func Clear(into any, name string) error {
	v, _, err := lookUp(into, name)
	if err == nil {
		v.SetZero()
	}
	return err
}

func lookUp(into any, name string) (reflect.Value, reflect.StructTag, error) {
	v := reflect.ValueOf(into).Elem()
	known := fieldsOf(v.Type())
	f := known.named(fold(name))
	if f == nil {
		return v, "", fmt.Errorf("%.40q is not one of %s", name, known)
	}
	return v.FieldByIndex(f.index), f.tag, nil
}
