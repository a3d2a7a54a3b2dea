package requestview

import (
	"cmp"
	"slices"
	"time"

	"github.com/countersign/countersign/contracts"
)

// Message returns the message of o, in the form in which a request shows it.
func Message(o contracts.Obligation) contracts.DraftContent {
	return contracts.DraftContent{
		ObligationID: o.ID, Epoch: o.Epoch, Warnings: o.Warnings, Destination: o.Destination,
		Subject: o.Subject, Text: o.Text, Extras: o.Extras,
	}
}

// Unsent reports whether o was closed without being sent, although nobody decided to stop it.
func Unsent(o contracts.Obligation) bool {
	switch o.ClosedReason {
	case contracts.ClosedFailed, contracts.ClosedNoSnapshot, contracts.ClosedSendByPassed:
		return true
	default:
		return false
	}
}

// Repeatable reports whether o is in a state from which it can be filed again or sent again.
func Repeatable(o contracts.Obligation) bool {
	return o.ErasedAt.IsZero() && (Unsent(o) || o.ClosedReason == contracts.ClosedAbandoned)
}

// NeverApproved reports whether o was closed at its send_by time while it was still a draft.
func NeverApproved(o contracts.Obligation) bool {
	return o.ClosedReason == contracts.ClosedSendByPassed && (o.Decision == nil || o.Decision.Verdict != contracts.Approve)
}

// SortByApproval puts obligations in the order in which they were approved. For an obligation that
// has no decision, it uses the time of the filing.
func SortByApproval(obligations []contracts.Obligation) {
	decided := func(o contracts.Obligation) time.Time {
		if o.Decision == nil {
			return o.CreatedAt
		}
		return o.Decision.At
	}
	slices.SortFunc(obligations, func(a, b contracts.Obligation) int {
		return cmp.Or(decided(a).Compare(decided(b)), a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.ID, b.ID))
	})
}

// DelayCause returns a clause that says what holds a message up, to follow the word "because".
func DelayCause(d contracts.Delay) string {
	switch d.Cause {
	case contracts.DelayPlatformDown:
		return "its platform is down"
	case contracts.DelayPlatformResting:
		return "its platform is resting after a failure"
	case contracts.DelayPlatformStopped:
		return "its platform has stopped until a person resumes it"
	case contracts.DelayDeferred:
		return "the provider refuses a recipient for the time being"
	case contracts.DelayNotAllowed:
		return "the server's configuration no longer allows it"
	default:
		return "of the cause " + string(d.Cause)
	}
}

// Progress returns a phrase that says how far the message of o has got, to follow a subject such as
// "the copy".
func Progress(o contracts.Obligation) string {
	switch {
	case o.State == contracts.ObligationSent:
		return "has been sent"
	case o.Claim != nil && o.Claim.State == contracts.ClaimUnknown:
		return "may have been sent"
	case o.State == contracts.ObligationApproved:
		return "is approved and waiting to be sent"
	case o.State == contracts.ObligationRejected:
		return "was rejected"
	case o.State == contracts.ObligationClosed:
		return "was closed without being sent"
	case o.Decision != nil:
		return "was sent back for changes"
	default:
		return "is waiting for a decision"
	}
}
