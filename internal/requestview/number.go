package requestview

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// maxExponent is the largest exponent whose zeros are written out.
const maxExponent = 40

// PlainNumber returns a JSON number that has an exponent in a form that anybody can read, such as 5000 for 5e3. It
// returns "" for any other literal.
func PlainNumber(literal string) string {
	mantissa, exponent, found := strings.Cut(strings.ToLower(literal), "e")
	if !found || jsontext.Value(literal).Kind() != '0' {
		return ""
	}
	shift, err := strconv.Atoi(exponent)
	if err != nil || shift > maxExponent || shift < -maxExponent {
		return mantissa + " times 10 to the power of " + strings.TrimPrefix(exponent, "+")
	}
	unsigned := strings.TrimPrefix(mantissa, "-")
	whole, fraction, _ := strings.Cut(unsigned, ".")
	zeros := strings.Repeat("0", maxExponent+1)
	digits, point := zeros+whole+fraction+zeros, len(zeros)+len(whole)+shift
	whole = strings.TrimLeft(digits[:point-1], "0") + digits[point-1:point]
	plain := strings.TrimSuffix(whole+"."+strings.TrimRight(digits[point:], "0"), ".")
	return strings.TrimSuffix(mantissa, unsigned) + plain
}

// Exponents spells out the numbers in a JSON value that have an exponent, as in "5e3 is 5000". It returns ""
// if there are none.
func Exponents(value []byte) string {
	var notes []string
	dec := jsontext.NewDecoder(bytes.NewBuffer(value))
	for token, err := dec.ReadToken(); err == nil; token, err = dec.ReadToken() {
		if token.Kind() != '0' {
			continue
		}
		if plain := PlainNumber(token.String()); plain != "" {
			notes = append(notes, token.String()+" is "+plain)
		}
	}
	return strings.Join(slices.Compact(notes), "; ")
}
