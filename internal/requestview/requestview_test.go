package requestview_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/requestview"
)

func TestANumberIsWrittenOutWithoutItsExponent(t *testing.T) {
	for literal, want := range map[string]string{
		"5e3": "5000", "-1.50E+1": "-15", "12e-4": "0.0012", "0e5": "0", "5000": "", "true": "", "false": "",
		"1e41": "1 times 10 to the power of 41", "2e-99999999999999999999": "2 times 10 to the power of -99999999999999999999",
	} {
		if have := requestview.PlainNumber(literal); have != want {
			t.Errorf("%s: got %q, want %q", literal, have, want)
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		literal := fmt.Sprintf("%d.%03de%d", random.IntN(200)-100, random.IntN(1000), random.IntN(81)-40)
		want, _ := new(big.Rat).SetString(literal)
		if have, ok := new(big.Rat).SetString(requestview.PlainNumber(literal)); !ok || have.Cmp(want) != 0 {
			t.Fatalf("%s: got %s", literal, requestview.PlainNumber(literal))
		}
	}
}

func TestAnApprovedDraftIsLabelledByWhatBecameOfIt(t *testing.T) {
	closed := func(reason contracts.ClosedReason) contracts.Obligation {
		return contracts.Obligation{State: contracts.ObligationClosed, ClosedReason: reason}
	}
	claimed := func(state contracts.ClaimState) contracts.Obligation {
		return contracts.Obligation{State: contracts.ObligationApproved, Claim: &contracts.Claim{State: state}}
	}
	for want, o := range map[string]contracts.Obligation{
		"sent": {State: contracts.ObligationSent}, "stale": {State: contracts.ObligationSent, ApprovalID: "a later draft"},
		"waiting to be sent": claimed(contracts.ClaimClaimed), "sending": claimed(contracts.ClaimDispatching), "unknown": claimed(contracts.ClaimUnknown),
		"failed": closed(contracts.ClosedFailed), "revoked": closed(contracts.ClosedRevoked), "not sent": closed(contracts.ClosedNoSnapshot),
		"not sent in time": closed(contracts.ClosedSendByPassed), "abandoned, may have been sent": closed(contracts.ClosedAbandoned),
	} {
		if have := requestview.DraftStatus(contracts.Request{State: contracts.StateApproved}, o, time.Time{}); have != want {
			t.Errorf("got %q, want %q", have, want)
		}
	}
}
