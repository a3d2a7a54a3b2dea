package exact_test

import (
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/exact"
)

func TestDecimalsPrintRoundedUpWithoutTrailingZeros(t *testing.T) {
	for written, want := range map[contracts.Decimal]contracts.Decimal{
		"0": "0", "0.000": "0", "10": "10", "10.50": "10.5", ".5": "0.5", "5.": "5", "007": "7", "1E3": "1000", "2.5e-06": "0.0000025",
		"0.000000000001": "0.000000000001", "1e-64": "0.000000000001", "0.9999999999991": "1", "2.9999900000000002e-06": "0.000002999991",
		"1e63": contracts.Decimal("1" + strings.Repeat("0", 63)), "123456789012345678901234567890.5": "123456789012345678901234567890.5",
	} {
		if n, err := exact.Parse(written); err != nil || n.Decimal() != want {
			t.Errorf("%s: got %s (%v), want %s", written, n.Decimal(), err, want)
		}
	}
}

func TestWhatIsNoDecimalIsRefused(t *testing.T) {
	for cause, all := range map[string][]string{
		"expected a decimal": {"", ".", "-", "e5", "1e", "1e1.5", "0,8", "1_000", "1/3", "0x10", " 1", "1.2.3", "NaN", "Inf", "--1", "١"},
		"64 digits":          {"1e999999999", "1e-999999999", "1e64", "1e-65", "0e32767", strings.Repeat("9", 65), "0." + strings.Repeat("1", 1<<20)},
		"negative":           {"-1", "-1e-64"},
	} {
		for _, written := range all {
			if _, err := exact.Parse(contracts.Decimal(written)); err == nil || !strings.Contains(err.Error(), cause) {
				t.Errorf("%.70q: got %v, want %s", written, err, cause)
			}
		}
	}
}

func TestArithmeticAgreesWithBigRat(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		have, want := exact.Number{}, new(big.Rat)
		for range 5 {
			written, per := strconv.FormatUint(random.Uint64()>>(random.IntN(5)*15), 10)+"e"+strconv.Itoa(random.IntN(23)-20), 1+random.Int64N(2)*random.Int64N(60)
			n, _ := exact.Parse(contracts.Decimal(written))
			r, _ := new(big.Rat).SetString(written)
			if n, r = n.Per(per), r.Quo(r, big.NewRat(per, 1)); have.Cmp(n) != want.Cmp(r) {
				t.Fatalf("%s and %s compare wrongly", want, r)
			}
			switch random.IntN(4) {
			case 0:
				have, want = have.Mul(n), want.Mul(want, r)
			case 1:
				if have, want = have.Excess(n), want.Sub(want, r); want.Sign() < 0 {
					want.SetInt64(0)
				}
			default:
				have, want = have.Add(n), want.Add(want, r)
			}
			stored, _ := have.MarshalText()
			var read exact.Number
			if err := read.UnmarshalText(stored); err != nil || string(stored) != want.RatString() || read.Cmp(have) != 0 {
				t.Fatalf("got %s (%v), want %s", stored, err, want.RatString())
			}
		}
	}
}

func TestBriefRoundsUpAndKeepsSmallAmountsReadable(t *testing.T) {
	for text, want := range map[contracts.Decimal]contracts.Decimal{
		"0": "0", "5": "5", "4.611": "4.62", "0.8501": "0.86", "0.1": "0.1", "0.0991": "0.1", "0.01234": "0.013", "0.0000071": "0.0000071", "1e-20": "0.000000000001",
	} {
		if n, _ := exact.Parse(text); n.Brief() != want {
			t.Errorf("%s: got %s, want %s", text, n.Brief(), want)
		}
	}
}
