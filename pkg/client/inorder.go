package client

import (
	"cmp"
	"math/big"
	"regexp"
	"strconv"

	"github.com/countersign/countersign/contracts"
)

// Try is one candidate of [InOrder].
type Try struct {
	Candidate string
	Usage     contracts.Usage // the estimated usage, at its 95th percentile

	// Success is the probability that the call succeeds, above 0 and below 1. The default is "0.9".
	// It affects the expected cost, but not the worst-case cost.
	Success contracts.Decimal
}

// InOrder returns a proposal that tries each candidate in turn, and moves to the next after any
// failure. Its nodes are named try-1, try-2 and so on.
func InOrder(id string, tries ...Try) contracts.Proposal {
	p := contracts.Proposal{ID: id, Root: "try-1"}
	for i, try := range tries {
		n := contracts.Node{ID: "try-" + strconv.Itoa(i+1), Role: contracts.RolePrimary, Candidate: try.Candidate, Usage: try.Usage}
		var next string
		if i > 0 {
			n.Role = contracts.RoleFallback
		}
		if i < len(tries)-1 {
			next = "try-" + strconv.Itoa(i+2)
		}
		// All failures lead to the same node, so the way that their probability is divided does not
		// affect the cost.
		success := cmp.Or(try.Success, "0.9")
		n.Outcomes = []contracts.NodeOutcome{
			{Code: contracts.OutcomeSuccess, Probability: success},
			{Code: contracts.OutcomeExecutionFailed, Probability: shareOfFailure(success, 2), Next: next},
			{Code: contracts.OutcomeValidationFailed, Probability: shareOfFailure(success, 4), Next: next},
			{Code: contracts.OutcomeCandidateUnavailable, Probability: shareOfFailure(success, 4), Next: next},
		}
		p.Nodes = append(p.Nodes, n)
	}
	return p
}

var shortDecimal = regexp.MustCompile(`^[0-9.]{1,64}([eE][-+]?[0-9]{1,2})?$`)

// shareOfFailure returns (1 - success) / parts exactly, where parts is 2 or 4. If success is not a
// valid number it returns 0, and the server then rejects the proposal.
func shareOfFailure(success contracts.Decimal, parts int64) contracts.Decimal {
	share := new(big.Rat)
	if !shortDecimal.MatchString(string(success)) {
		return "0"
	} else if _, ok := share.SetString(string(success)); !ok {
		return "0"
	}
	share.Sub(big.NewRat(1, 1), share).Mul(share, big.NewRat(1, parts))
	places, _ := share.FloatPrec()
	return contracts.Decimal(share.FloatString(places))
}
