package transport

import "fmt"

// maxEvidence limits the length of a provider's error, so that it fits in a claim.
const maxEvidence = 1000

// Because returns a Result with this outcome, and with the error as its evidence.
func (o Outcome) Because(evidence error) Result {
	return Result{Outcome: o, Evidence: fmt.Sprintf("%.*s", maxEvidence, evidence)}
}

// String returns the outcome in words.
func (o Outcome) String() string {
	switch o {
	case Delivered:
		return "delivered"
	case NotSent:
		return "not sent"
	default:
		return "unknown"
	}
}
