package document

import (
	"reflect"
	"regexp"
	"strconv"
	"time"

	"github.com/countersign/countersign/internal/yamlfile"
)

// decoder fills Go values from the fields of a file.
type decoder struct {
	*yamlfile.Reader
	fields map[reflect.Type]fields
}

func (d *decoder) value(f yamlfile.Field, v reflect.Value, tag reflect.StructTag) {
	if f.Kind == yamlfile.Reported || v.Kind() == reflect.Interface {
		return
	}
	if v.Kind() == reflect.Pointer {
		v.Set(reflect.New(v.Type().Elem()))
		v = v.Elem()
	}
	switch {
	case v.Kind() == reflect.Slice:
		d.list(f, v, tag)
	case v.Kind() == reflect.Map:
		d.mapping(f, v)
	case v.Kind() == reflect.Struct && v.Type() != reflect.TypeFor[time.Time]():
		d.object(f, v)
	default:
		if text, ok := d.Text(f); ok {
			if err := parseScalar(text, v, tag); err != nil {
				d.Fail(f, "%v", err)
			}
		}
	}
}

func (d *decoder) list(f yamlfile.Field, v reflect.Value, tag reflect.StructTag) {
	if f.Kind == yamlfile.Blank {
		return
	}
	items := d.Items(f)
	if limit, err := strconv.Atoi(tag.Get("maxItems")); err == nil && len(items) > limit {
		d.Fail(f, "the list has %d items, and the limit is %d", len(items), limit)
		return
	}
	v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	for i, item := range items {
		item.Path += "[" + strconv.Itoa(i) + "]"
		d.value(item, v.Index(i), tag)
	}
}

var digits = regexp.MustCompile(`^[0-9][0-9.]*$`)

// followsComma reports whether an entry is the rest of the previous entry's number. In {amount: 0,8},
// YAML reads the 8 as a key.
func followsComma(entries []yamlfile.Field, i int) bool {
	return i > 0 && entries[i].Kind == yamlfile.Blank && digits.MatchString(entries[i].Key)
}

// mapping fills a map whose keys are strings.
func (d *decoder) mapping(f yamlfile.Field, v reflect.Value) {
	s, _ := d.Section(f)
	v.Set(reflect.MakeMap(v.Type()))
	for i, entry := range s.Entries {
		if followsComma(s.Entries, i) {
			d.Fail(s.Entries[i-1], "%s", commaAdvice)
		} else if !entry.Null() {
			item := reflect.New(v.Type().Elem()).Elem()
			d.value(entry, item, "")
			v.SetMapIndex(reflect.ValueOf(entry.Key), item)
		}
	}
}

func (d *decoder) object(f yamlfile.Field, v reflect.Value) {
	known := d.fieldsOf(v.Type())
	if f.Kind == yamlfile.Scalar || f.Kind == yamlfile.List {
		d.Fail(f, "the value is not a mapping; write key: value, with a space after the colon, for %s", known)
		return
	}
	before := d.ErrorCount()
	s, _ := d.Section(f)
	for i, entry := range s.Entries {
		switch target := known.named(entry.Key); {
		case target != nil && entry.Null(): // The server also treats null as an absent field.
		case target != nil:
			d.value(entry, v.FieldByIndex(target.index), target.tag)
		case followsComma(s.Entries, i):
			d.Fail(s.Entries[i-1], "%s", commaAdvice)
		default:
			entry.Path = f.Path
			d.Fail(entry, "unknown field %.40q; use one of %s", entry.Key, known)
		}
	}
	// Flags may supply the top-level fields, and a misspelled field should not also be reported as missing.
	if f.Path == "" || d.ErrorCount() > before {
		return
	}
	for _, target := range known {
		if !target.required {
			continue
		}
		if entry := s.Get(target.name); entry.Kind == yamlfile.Blank {
			d.Fail(entry, "this field is required")
		}
	}
}
