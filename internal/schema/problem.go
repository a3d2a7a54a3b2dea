package schema

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign/countersign/contracts"
)

// Invalid returns a problem with the code invalid that names the field and the cause.
// The field name may come from the caller, so it is truncated to 100 characters.
func Invalid(field, cause string) error {
	field = fmt.Sprintf("%.100s", strings.ToValidUTF8(field, "\uFFFD"))
	return contracts.Invalid.Errorf("%s: %s", field, cause).WithField(field)
}

// syntaxProblem returns the problem for a body that is not valid JSON.
func syntaxProblem(err error) error {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case !ok:
		return contracts.Invalid.Errorf("the body is not valid JSON")
	case errors.Is(err, jsontext.ErrDuplicateName):
		return Invalid(fieldPath("", syntax.JSONPointer), "this field appears twice")
	case syntax.JSONPointer == "":
		return contracts.Invalid.Errorf("the body is not valid JSON at byte %d: %v", syntax.ByteOffset, syntax.Err)
	default:
		return Invalid(fieldPath("", syntax.JSONPointer), fmt.Sprintf("not valid JSON at byte %d: %v", syntax.ByteOffset, syntax.Err))
	}
}

// typeProblem returns the problem for a value that does not match the type of the named field.
func typeProblem(name string, err error) error {
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok || semantic.GoType == nil {
		return Invalid(name, "not a valid value")
	}
	name = fieldPath(name, semantic.JSONPointer)
	if errors.Is(err, json.ErrUnknownName) {
		return Invalid(name, "unknown field")
	}
	if errors.Is(err, errTimeForm) || errors.Is(err, errTimeRange) {
		return Invalid(name, semantic.Err.Error())
	}
	if semantic.GoType == reflect.TypeFor[contracts.Decimal]() {
		return Invalid(name, `expected a decimal in quotes, such as "0.8", so that no JSON parser can round it`)
	}
	switch semantic.GoType.Kind() {
	case reflect.String:
		return Invalid(name, "expected a string")
	case reflect.Bool:
		return Invalid(name, "expected true or false")
	case reflect.Slice:
		return Invalid(name, "expected an array")
	case reflect.Struct:
		return Invalid(name, "expected an object")
	default:
		return Invalid(name, "expected a whole number, written in digits and within its limit")
	}
}

// fieldPath appends a JSON pointer to a field's name, giving a path such as escalate[0].role.
func fieldPath(name string, pointer jsontext.Pointer) string {
	for token := range pointer.Tokens() {
		_, err := strconv.Atoi(token)
		switch {
		case name == "":
			name = token
		case err == nil:
			name += "[" + token + "]"
		default:
			name += "." + token
		}
	}
	return name
}

// topField returns the name of the top-level field that pointer leads into.
func topField(pointer jsontext.Pointer) string {
	for token := range pointer.Tokens() {
		return token
	}
	return ""
}
