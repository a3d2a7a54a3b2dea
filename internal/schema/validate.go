package schema

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/validation"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// errWrongType means that a value does not have the type or the fields of its schema. Decoding stops at that
// value or before it, and explains the mistake.
var errWrongType = errors.New("the value has the wrong type")

// validator checks one field's value against its schema, before the value is decoded. It reads the value as a
// stream and keeps just the first mistake, so a refusal costs little however many elements follow. huma checks
// each string and number, and would need the whole value as a tree of maps in order to check more.
type validator struct {
	registry huma.Registry
	dec      *jsontext.Decoder
	path     *huma.PathBuffer
}

// decoders saves each field the 4 KiB that a new decoder allocates when it reads a string.
var decoders = sync.Pool{New: func() any { return new(jsontext.Decoder) }}

// validate returns a problem if the value of the named field breaks its schema. It leaves a value of the wrong
// type to be refused when it is decoded.
func (in *Input) validate(name string, value jsontext.Value) error {
	dec := decoders.Get().(*jsontext.Decoder)
	dec.Reset(bytes.NewBuffer(value), checked)
	defer func() {
		dec.Reset(new(bytes.Buffer)) // so that the pool does not keep the value
		decoders.Put(dec)
	}()
	v := validator{in.registry, dec, huma.NewPathBuffer(nil, 0)}
	v.path.Push(name)
	if err := v.value(in.Schema.Properties[name]); !errors.Is(err, errWrongType) {
		return err
	}
	return nil
}

func (v validator) value(s *huma.Schema) error {
	for s.Ref != "" {
		s = v.registry.SchemaFromRef(s.Ref)
	}
	switch kind := v.dec.PeekKind(); {
	case s.Type == "":
		return v.dec.SkipValue()
	case kind == '[' && s.Type == huma.TypeArray:
		return v.array(s)
	case kind == '{' && s.Type == huma.TypeObject:
		return v.object(s)
	case kind != 'n' && kind != kinds[s.Type] && (s.Type != huma.TypeBoolean || kind != 'f'):
		return errWrongType
	default:
		return v.whole(s)
	}
}

var kinds = map[string]jsontext.Kind{huma.TypeString: '"', huma.TypeInteger: '0', huma.TypeNumber: '0', huma.TypeBoolean: 't'}

func (v validator) refuse(format string, args ...any) error {
	return Invalid(v.path.String(), plainWords.Replace(fmt.Sprintf(format, args...)))
}

// whole has huma check a value that is known to be small.
func (v validator) whole(s *huma.Schema) error {
	var plain any
	if json.UnmarshalDecode(v.dec, &plain) != nil {
		return errWrongType
	}
	var result huma.ValidateResult
	huma.Validate(v.registry, s, v.path, huma.ModeWriteToServer, plain, &result)
	if detail, failed := errors.AsType[*huma.ErrorDetail](errors.Join(result.Errors...)); failed {
		return v.refuse("%s", exponent.ReplaceAllStringFunc(detail.Message, writeOut))
	}
	return nil
}

// exponent matches the form in which huma prints a large bound.
var exponent = regexp.MustCompile(`\d(\.\d+)?e\+\d+$`)

func writeOut(number string) string {
	value, _ := strconv.ParseFloat(number, 64)
	return strconv.FormatFloat(value, 'f', -1, 64)
}

func (v validator) array(s *huma.Schema) error {
	if s.UniqueItems {
		return v.uniqueArray(s)
	}
	return v.items(s)
}

// uniqueArray checks an array of an enumeration's values, in which none may repeat. A valid one is short.
func (v validator) uniqueArray(s *huma.Schema) error {
	value, _ := v.dec.ReadValue()
	bounded := *s
	bounded.MaxItems = new(len(s.Items.Enum) + 1)
	if err := (validator{v.registry, jsontext.NewDecoder(bytes.NewBuffer(value), checked), v.path}).items(&bounded); err != nil {
		return err
	}
	return validator{v.registry, jsontext.NewDecoder(bytes.NewBuffer(value), checked), v.path}.whole(s)
}

func (v validator) items(s *huma.Schema) error {
	_, _ = v.dec.ReadToken() // The syntax has been checked.
	depth, path, n := v.dec.StackDepth(), v.path.String(), 0
	var mistake error // the first; a length that is over the limit is reported instead
	for ; v.dec.PeekKind() != ']'; n++ {
		switch {
		case s.MaxItems != nil && n == *s.MaxItems:
			return Invalid(path, plainWords.Replace(fmt.Sprintf(validation.MsgExpectedMaxItems, n)))
		case mistake != nil:
			_ = v.dec.SkipValue()
			continue
		}
		v.path.PushIndex(n)
		mistake = v.value(s.Items)
		if errors.Is(mistake, errWrongType) {
			return mistake
		}
		v.path.Pop()
		for v.dec.StackDepth() > depth {
			_, _ = v.dec.ReadToken()
		}
	}
	if mistake != nil {
		return mistake
	}
	if s.MinItems != nil && n < *s.MinItems {
		return v.refuse(validation.MsgExpectedMinItems, *s.MinItems)
	}
	_, err := v.dec.ReadToken()
	return err
}

func (v validator) object(s *huma.Schema) error {
	var present []string // of the required members
	_, _ = v.dec.ReadToken()
	for n := 0; v.dec.PeekKind() != '}'; n++ {
		if s.MaxProperties != nil && n == *s.MaxProperties {
			return v.refuse(validation.MsgExpectedMaxProperties, *s.MaxProperties)
		}
		token, _ := v.dec.ReadToken()
		name := token.String()
		member, named := s.Properties[name]
		if !named {
			member, _ = s.AdditionalProperties.(*huma.Schema)
		}
		required := slices.Contains(s.Required, name)
		if required {
			present = append(present, name)
		}
		switch {
		case member == nil:
			return errWrongType
		case named && !required && v.dec.PeekKind() == 'n':
			_ = v.dec.SkipValue()
			continue
		}
		v.path.Push(name)
		if err := v.value(member); err != nil {
			return err
		}
		v.path.Pop()
	}
	for _, name := range s.Required {
		if !slices.Contains(present, name) {
			return v.refuse(validation.MsgExpectedRequiredProperty, name)
		}
	}
	_, err := v.dec.ReadToken()
	return err
}
