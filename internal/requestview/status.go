package requestview

import (
	"strings"
	"time"

	"github.com/countersign/countersign/contracts"
)

// These are the labels that stand in for a request's state when that state alone would mislead.
const (
	StatusAllowed   = "allowed by a rule"
	StatusGranted   = "allowed by a grant"
	StatusVoided    = "voided"
	StatusLapsed    = "lapsed"
	StatusStale     = "stale"
	StatusWithdrawn = "withdrawn"
)

// These are the labels of a message that has been approved or closed.
const (
	StatusWaiting   = "waiting to be sent"
	StatusSending   = "sending"
	StatusSent      = "sent"
	StatusFailed    = "failed"
	StatusUnknown   = "unknown"
	StatusAbandoned = "abandoned, may have been sent"
	StatusRevoked   = "revoked"
	StatusTooLate   = "not sent in time"
	StatusNotSent   = "not sent"
)

// Status returns the label of r at the time now. Use [DraftStatus] for a draft's request if its obligation is known.
func Status(r contracts.Request, now time.Time) string {
	switch {
	case r.Voided != nil:
		return StatusVoided
	case Lapsed(r, now):
		return StatusLapsed
	case !r.StaleAt.IsZero():
		return StatusStale
	case AllowedByGrant(r):
		return StatusGranted
	case r.State == contracts.StateApproved && SettledByRule(r.Action, r.Quorum):
		return StatusAllowed
	case r.State == contracts.StateSuperseded:
		return StatusWithdrawn // What it asked about may have been closed, and not replaced.
	default:
		return strings.ReplaceAll(string(r.State), "_", " ")
	}
}

// DraftStatus returns the label of a draft's request r, whose obligation is o. For an approved draft, the label
// says what has become of the message.
func DraftStatus(r contracts.Request, o contracts.Obligation, now time.Time) string {
	switch current := o.ApprovalID == r.ID; {
	case r.State == contracts.StateApproved && !current:
		return StatusStale
	case r.State == contracts.StatePending && !current:
		return StatusWithdrawn
	case current && o.State != contracts.ObligationDrafted:
		return MessageStatus(o)
	default:
		return Status(r, now)
	}
}

// MessageStatus returns the label of the message of o.
func MessageStatus(o contracts.Obligation) string {
	var claim contracts.ClaimState
	if o.Claim != nil {
		claim = o.Claim.State
	}
	switch {
	case o.State == contracts.ObligationSent:
		return StatusSent
	case o.State == contracts.ObligationClosed:
		return closedStatus(o.ClosedReason)
	case claim == contracts.ClaimUnknown:
		return StatusUnknown
	case claim == contracts.ClaimDispatching:
		return StatusSending
	case o.State == contracts.ObligationApproved:
		return StatusWaiting
	case o.State == contracts.ObligationDrafted && o.Decision != nil:
		return "changes requested"
	case o.State == contracts.ObligationDrafted:
		return string(contracts.StatePending)
	default:
		return string(o.State)
	}
}

func closedStatus(reason contracts.ClosedReason) string {
	switch reason {
	case contracts.ClosedFailed:
		return StatusFailed
	case contracts.ClosedAbandoned:
		return StatusAbandoned
	case contracts.ClosedRevoked:
		return StatusRevoked
	case contracts.ClosedSendByPassed:
		return StatusTooLate
	case contracts.ClosedCancelled, contracts.ClosedHandled:
		return string(reason)
	default:
		return StatusNotSent
	}
}
