package document

import (
	"errors"
	"fmt"
	"math/big"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/exact"
)

const commaAdvice = "a comma in a number could be a decimal point or a separator; write 0.8, or 12000 or 12_000"

// scalar reads text into v. Quotes make no difference: v's type says what it is.
func parseScalar(text string, v reflect.Value, tag reflect.StructTag) (err error) {
	text = strings.TrimSpace(text)
	switch into := v.Addr().Interface().(type) {
	case *contracts.Decimal:
		*into, err = parseDecimal(text, strings.Contains(tag.Get("json"), "_token,"))
	case *time.Time:
		*into, err = parseTime(text)
	case *bool:
		*into, err = parseBool(text)
	case *int, *int64:
		err = parseInteger(text, v, tag)
	default:
		text, err = parseString(text, tag)
		v.SetString(text)
	}
	return err
}

var (
	underscoreGrouped = regexp.MustCompile(`^[0-9]{1,3}(_[0-9]{3})+(\.[0-9]+)?$`)
	pointGrouped      = regexp.MustCompile(`^[1-9][0-9]{0,2}\.[0-9]{3}$`)
)

// Number reads a decimal exactly. A number that is too long is refused before it is built.
func Number(text string) (*big.Rat, error) {
	if _, err := exact.ParseSigned(contracts.Decimal(text)); err != nil {
		return nil, err
	}
	n, _ := new(big.Rat).SetString(text) // it reads all that exact does
	return n, nil
}

// Plain writes out a number that has a finite decimal form, with no exponent and
// no trailing zeros. So a price that is spelt another way is not a change.
func Plain(n *big.Rat) contracts.Decimal {
	places, _ := n.FloatPrec()
	return contracts.Decimal(n.FloatString(places))
}

// decimal reads a number. One that counts things has no three decimal places.
func parseDecimal(text string, isCount bool) (contracts.Decimal, error) {
	if text = strings.TrimPrefix(text, "+"); underscoreGrouped.MatchString(text) {
		text = strings.ReplaceAll(text, "_", "")
	}
	switch n, err := Number(text); {
	case strings.Contains(text, ","):
		return "", fmt.Errorf("%.40q: %s", text, commaAdvice)
	case err != nil:
		return "", fmt.Errorf("%.40q: %w", text, err)
	case isCount && pointGrouped.MatchString(text):
		return "", fmt.Errorf("%q: the point could separate thousands; write a whole number, such as 12000 or 12_000", text)
	default:
		return Plain(n), nil
	}
}

// whole checks the minimum too, since a 0 would be sent as no value at all.
func parseInteger(text string, v reflect.Value, tag reflect.StructTag) error {
	plain, err := parseDecimal(text, true)
	if err != nil {
		return err
	}
	n, err := strconv.ParseInt(string(plain), 10, v.Type().Bits())
	if err != nil {
		return fmt.Errorf("%.40q is not a whole number, or is too large", text)
	}
	if minimum, err := strconv.ParseInt(tag.Get("minimum"), 10, 64); err == nil && n < minimum {
		return fmt.Errorf("%d is too small; write %d or more", n, minimum)
	}
	v.SetInt(n)
	return nil
}

func parseBool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	}
	return false, fmt.Errorf("%.40q is not a boolean; write true or false", text)
}

var zoneSuffix = regexp.MustCompile(` ?(?:UTC|Z)$| ([-+])`)

// moment reads a time with its zone, or a date, which is the start of that day in UTC.
func parseTime(text string) (time.Time, error) {
	normalized := zoneSuffix.ReplaceAllStringFunc(strings.ToUpper(text), func(zone string) string {
		if zone = strings.TrimSpace(zone); zone == "UTC" {
			return "Z"
		}
		return zone
	})
	for _, layout := range []string{"2006-1-2", "2006/1/2", "2006-1-2T15:04:05Z07:00", "2006-1-2T15:04Z07:00", "2006-1-2T15:04:05Z0700"} {
		if t, err := time.Parse(layout, strings.Replace(normalized, " ", "T", 1)); err == nil && !t.IsZero() { // a zero time would be no bound
			return t.UTC(), nil
		}
	}
	return time.Time{}, fmt.Errorf("%.40q is not a date such as 2030-01-31, or a time with its zone such as 2030-01-31T09:00Z", text)
}

// word reads a name, one of a fixed set, or free text.
func parseString(text string, tag reflect.StructTag) (string, error) {
	switch choices := strings.Split(tag.Get("enum"), ","); {
	case choices[0] != "" && !slices.Contains(choices, fold(text)):
		return "", fmt.Errorf("%.40q is not one of %s", text, strings.Join(choices, ", "))
	case choices[0] != "":
		return fold(text), nil
	case text == "" && tag.Get("format")+tag.Get("minLength") != "": // an empty role would let anyone decide
		return "", errors.New("empty; give it a value, or leave it out")
	case tag.Get("format") == "currency":
		return strings.ToUpper(text), nil
	default:
		return text, nil
	}
}
