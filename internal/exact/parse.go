package exact

import (
	"errors"
	"math/big"
	"strconv"
	"strings"

	"github.com/countersign/countersign/contracts"
)

// maxDigits limits the digits of a decimal, both as it is written and when its exponent is
// expanded.
const maxDigits = 64

var (
	errForm     = errors.New(`expected a decimal with a point and no separators, such as "0.8" or "12000"`)
	errDigits   = errors.New("a decimal has 64 digits at most, when it is written without an exponent")
	errNegative = errors.New("this cannot be negative")
)

var tens = func() (powers [maxDigits + 1]*big.Int) {
	powers[0] = one
	for i := 1; i < len(powers); i++ {
		powers[i] = new(big.Int).Mul(powers[i-1], big.NewInt(10))
	}
	return powers
}()

// Parse reads a decimal that is not negative. Its errors do not quote d.
func Parse(d contracts.Decimal) (Number, error) {
	n, err := ParseSigned(d)
	if n.Sign() < 0 {
		return Number{}, errNegative
	}
	return n, err
}

// ParseSigned reads a decimal, with or without an exponent. It checks the number's size before it
// builds it.
func ParseSigned(d contracts.Decimal) (Number, error) {
	mantissa, negative := strings.CutPrefix(string(d), "-")
	exponent := 0
	if i := strings.IndexAny(mantissa, "eE"); i >= 0 {
		e, err := strconv.ParseInt(mantissa[i+1:], 10, 16)
		if errors.Is(err, strconv.ErrRange) {
			return Number{}, errDigits
		} else if err != nil {
			return Number{}, errForm
		}
		mantissa, exponent = mantissa[:i], int(e)
	}
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits, scale := whole+fraction, len(fraction)-exponent
	switch {
	case digits == "" || strings.ContainsFunc(digits, func(r rune) bool { return r < '0' || r > '9' }):
		return Number{}, errForm
	case max(len(digits), scale, len(digits)-scale) > maxDigits:
		return Number{}, errDigits
	}
	if n, err := strconv.ParseUint(digits, 10, 64); err == nil && !negative && scale >= 0 && tens[scale].IsUint64() {
		return Number{short: short{n, tens[scale].Uint64()}}, nil
	}
	num, _ := new(big.Int).SetString(digits, 10)
	if negative {
		num.Neg(num)
	}
	if scale < 0 {
		return long(num.Mul(num, tens[-scale]), one), nil
	}
	return long(num, tens[scale]), nil
}
