package client

import (
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/countersign/countersign/contracts"
)

// checkText returns an error if any text in an operation's input is not UTF-8. Otherwise
// encoding/json would replace each bad byte with U+FFFD. A person would then approve different
// words from the caller's, and two different keys could become the same.
func checkText(input any) error {
	for field, value := range reflect.ValueOf(input).Fields() {
		if !isUTF8(value) {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			return contracts.Invalid.Errorf("%s: the text is not UTF-8; convert it, and check that it was not cut inside a character", name).WithField(name)
		}
	}
	return nil
}

func isUTF8(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.String:
		return utf8.ValidString(v.String())
	case reflect.Pointer:
		return v.IsNil() || isUTF8(v.Elem())
	case reflect.Struct:
		for _, member := range v.Fields() {
			if !isUTF8(member) {
				return false
			}
		}
	case reflect.Slice:
		if v.Type().Elem().Kind() == reflect.Uint8 {
			return true // JSON is sent as it is, and the server checks it
		}
		for _, item := range v.Seq2() {
			if !isUTF8(item) {
				return false
			}
		}
	}
	return true
}
