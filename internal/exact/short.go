package exact

import (
	"cmp"
	"math/bits"
)

// short is a fraction whose numerator and denominator each fit in a uint64, as most prices and
// probabilities do. It needs no allocation. A d of 0 marks a Number that is not short, and every
// operation on it reports that the result does not fit.
type short struct{ n, d uint64 }

func times(a, b uint64) (product uint64, fits bool) {
	high, low := bits.Mul64(a, b)
	return low, high == 0
}

func (a short) mul(b short) (_ short, fits bool) {
	n, nFits := times(a.n, b.n)
	d, dFits := times(a.d, b.d)
	return short{n, d}, nFits && dFits && d != 0
}

// over returns the numerators of a and b over their least common denominator.
func (a short) over(b short) (x, y, d uint64, fits bool) {
	if a.d == 0 || b.d == 0 {
		return 0, 0, 0, false
	}
	common := a.d
	for rest := b.d; rest != 0; {
		common, rest = rest, common%rest
	}
	x, xFits := times(a.n, b.d/common)
	y, yFits := times(b.n, a.d/common)
	d, dFits := times(a.d, b.d/common)
	return x, y, d, xFits && yFits && dFits
}

// compare returns -1, 0 or 1. It multiplies each numerator by the other denominator, in 128 bits.
func (a short) compare(b short) int {
	xHigh, xLow := bits.Mul64(a.n, b.d)
	yHigh, yLow := bits.Mul64(b.n, a.d)
	if xHigh != yHigh {
		return cmp.Compare(xHigh, yHigh)
	}
	return cmp.Compare(xLow, yLow)
}

func (a short) add(b short) (_ short, fits bool) {
	x, y, d, fits := a.over(b)
	n, carry := bits.Add64(x, y, 0)
	return short{n, d}, fits && carry == 0
}
