package record

import (
	"reflect"
	"time"
)

// BodySums returns the hash of each Body in a state that is stored separately. It goes by the types, because a
// caller's content can look like such a reference in JSON.
func BodySums(state any) []string { return appendBodySums(nil, reflect.ValueOf(state)) }

func appendBodySums(sums []string, v reflect.Value) []string {
	switch kind := v.Kind(); {
	case v.Type() == reflect.TypeFor[Body]():
		if sum := v.FieldByName("SHA256").String(); sum != "" {
			sums = append(sums, sum)
		}
	case kind == reflect.Pointer && !v.IsNil():
		sums = appendBodySums(sums, v.Elem())
	case kind == reflect.Struct && v.Type() != reflect.TypeFor[time.Time]():
		for i := range v.NumField() {
			sums = appendBodySums(sums, v.Field(i))
		}
	case kind == reflect.Slice && v.Type().Elem().Kind() != reflect.Uint8:
		for i := range v.Len() {
			sums = appendBodySums(sums, v.Index(i))
		}
	case kind == reflect.Map:
		for _, value := range v.Seq2() {
			sums = appendBodySums(sums, value)
		}
	}
	return sums
}
