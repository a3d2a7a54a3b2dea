package main

import (
	"strings"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/requestview"
)

// printOutcome prints how a request ended. It returns nil only if the request was approved, and
// returns err if there is no outcome.
func (a *app) printOutcome(out *contracts.Resumption, err error) error {
	if out == nil {
		return err
	}
	status, verdict := summarizeOutcome(out)
	if out.EscalatedTo != "" {
		verdict += "; it was escalated to request " + out.EscalatedTo
	}
	if out.Decision != nil && out.Decision.Comment != "" {
		a.logf("%s: %s", verdict, out.Decision.Comment)
	} else {
		a.logf("%s.", strings.TrimSuffix(verdict, "."))
	}

	var printErr error
	switch {
	case a.json:
		printErr = writeJSON(a.out, out)
	case a.proofOnly && out.Proof != "":
		printErr = a.printResult(out, "%s", out.Proof)
	case !a.proofOnly && len(out.Content) > 0:
		printErr = writeJSON(a.out, out.Content)
	}
	if printErr != nil || status == 0 {
		return printErr
	}
	return exitStatus(status)
}

// summarizeOutcome returns the exit status for an outcome, and a sentence about it without a full stop.
func summarizeOutcome(out *contracts.Resumption) (status int, verdict string) {
	byRule := requestview.SettledByRule(out.Action, out.Quorum)
	switch out.Outcome {
	case contracts.StateApproved:
		if byRule {
			return 0, "Allowed by " + explainRule(out.Rule)
		}
		return 0, "Approved by " + joinCommas(out.Signers)
	case contracts.StateDenied:
		return exitRejected, "Denied by " + explainRule(out.Rule)
	case contracts.StateRejected:
		return exitRejected, "Rejected by " + out.Decision.By
	case contracts.StateChangesRequested:
		return exitRejected, "Changes requested by " + out.Decision.By
	case contracts.StateExpired:
		if byRule {
			return exitExpired, "Expired: a rule allowed the request, but it was not resumed in time"
		}
		return exitExpired, "Expired: nobody decided in time"
	case contracts.StateCancelled:
		return exitCancelled, "Cancelled"
	default:
		return exitFailed, "Not approved: " + string(out.Outcome)
	}
}
