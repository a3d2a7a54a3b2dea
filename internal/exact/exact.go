// Package exact implements exact arithmetic on money and probabilities. Nothing is rounded until a
// number is printed.
//
// Unlike a big.Rat, a Number is not reduced after each operation, because pricing a deep tree would
// spend nearly all of its time on that.
package exact

import (
	"math/big"
	"strings"

	"github.com/countersign/countersign/contracts"
)

// places is the number of decimal places to which a printed number is rounded up.
const places = 12

// Number is an immutable fraction. The zero Number is 0.
type Number struct {
	short    // used while num is nil
	num, den *big.Int
}

var one = big.NewInt(1)

// Int returns n as a Number.
func Int(n uint64) Number { return Number{short: short{n, 1}} }

func long(num, den *big.Int) Number { return Number{num: num, den: den} }

func (a Number) parts() (num, den *big.Int) {
	if a.num == nil {
		return new(big.Int).SetUint64(a.n), new(big.Int).SetUint64(max(a.d, 1))
	}
	return a.num, a.den
}

// Sign returns -1, 0 or 1.
func (a Number) Sign() int {
	if a.num == nil {
		return int(min(a.n, 1))
	}
	return a.num.Sign()
}

// over returns the numerators of a and b over a common denominator.
func over(a, b Number) (x, y, den *big.Int) {
	x, p := a.parts()
	y, q := b.parts()
	switch p.Cmp(q) {
	case 0:
		return x, y, p
	case 1:
		y, x, den = widen(y, q, x, p)
		return x, y, den
	default:
		return widen(x, p, y, q)
	}
}

// widen is like over, for x/p and y/q where p is less than q. One power of ten divides a larger
// one, so a long sum of decimals keeps a small denominator.
func widen(x, p, y, q *big.Int) (_, _, den *big.Int) {
	times, rest := new(big.Int).QuoRem(q, p, new(big.Int))
	if rest.Sign() == 0 {
		return times.Mul(times, x), y, q
	}
	return times.Mul(x, q), rest.Mul(y, p), new(big.Int).Mul(p, q)
}

// Add returns a + b.
func (a Number) Add(b Number) Number {
	if a.Sign() == 0 {
		return b
	} else if b.Sign() == 0 {
		return a
	}
	if sum, fits := a.add(b.short); fits {
		return Number{short: sum}
	}
	x, y, den := over(a, b)
	return long(new(big.Int).Add(x, y), den)
}

// Excess returns a - b, or 0 if that is negative.
func (a Number) Excess(b Number) Number {
	x, y, den := over(a, b)
	if x.Cmp(y) <= 0 {
		return Number{}
	}
	return long(new(big.Int).Sub(x, y), den)
}

// Mul returns a × b.
func (a Number) Mul(b Number) Number {
	if a.Sign() == 0 || b.Sign() == 0 {
		return Number{}
	}
	if product, fits := a.mul(b.short); fits {
		return Number{short: product}
	}
	x, p := a.parts()
	y, q := b.parts()
	return long(new(big.Int).Mul(x, y), new(big.Int).Mul(p, q))
}

// Per returns a / n. n must be greater than 0.
func (a Number) Per(n int64) Number { return a.Mul(Number{short: short{1, uint64(n)}}) }

// Cmp returns -1, 0 or 1 if a is less than, equal to or greater than b.
func (a Number) Cmp(b Number) int {
	if a.Sign() == 0 || b.Sign() == 0 {
		return a.Sign() - b.Sign()
	}
	if a.d != 0 && b.d != 0 {
		return a.compare(b.short)
	}
	x, y, _ := over(a, b)
	return x.Cmp(y)
}

// Max returns the greater of a and b.
func Max(a, b Number) Number {
	if a.Cmp(b) < 0 {
		return b
	}
	return a
}

// Decimal formats a, which must not be negative. It rounds up to 12 decimal places, and omits
// trailing zeros.
func (a Number) Decimal() contracts.Decimal { return a.roundUp(places) }

// Brief formats a for a person. It rounds up to two decimal places, or to two significant digits if a is
// less than 0.1.
func (a Number) Brief() contracts.Decimal {
	places := 2
	for scaled := a.Mul(Int(10)); places < 12 && scaled.Cmp(Int(1)) < 0; scaled = scaled.Mul(Int(10)) {
		places++
	}
	return a.roundUp(places)
}

func (a Number) roundUp(places int) contracts.Decimal {
	num, den := a.parts()
	scaled, rest := new(big.Int).QuoRem(new(big.Int).Mul(num, tens[places]), den, new(big.Int))
	if rest.Sign() > 0 {
		scaled.Add(scaled, one)
	}
	digits := scaled.String()
	digits = strings.Repeat("0", max(places+1-len(digits), 0)) + digits
	point := len(digits) - places
	return contracts.Decimal(strings.TrimSuffix(digits[:point]+"."+strings.TrimRight(digits[point:], "0"), "."))
}

// MarshalText writes a in full, as a reduced fraction such as 1/3.
func (a Number) MarshalText() ([]byte, error) { return new(big.Rat).SetFrac(a.parts()).MarshalText() }

// UnmarshalText reads what MarshalText wrote. Use Parse for a caller's input.
func (a *Number) UnmarshalText(text []byte) error {
	var r big.Rat
	err := r.UnmarshalText(text)
	*a = long(r.Num(), r.Denom())
	return err
}
