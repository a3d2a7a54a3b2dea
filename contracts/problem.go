package contracts

import "fmt"

// Code is the stable name of the reason why a call failed. Code implements error, so
// errors.Is(err, contracts.Stale) tests for a particular code.
type Code string

// These are the error codes.
const (
	// Invalid means that the input is not valid. If one field is at fault, field names it.
	Invalid Code = "invalid"
	// Unauthenticated means that the token is missing or wrong, or has expired or been replaced or revoked.
	Unauthenticated Code = "unauthenticated"
	// Forbidden means that the caller's kind, roles or relation to the record do not allow the call.
	Forbidden Code = "forbidden"
	// Denied means that the caller's rule set denies the action. The detail gives the rule's reason.
	Denied Code = "denied"
	// NotFound means that the record does not exist, or the caller may not see it.
	NotFound Code = "not_found"
	// Gone means that the record has been retired, or that the call needs content that has been erased. A key
	// that named such a record gets it too. Whatever the record asked for may have happened, so do not ask again
	// under a new key without finding that out.
	Gone Code = "gone"
	// Stale means that the digest, revision or evidence that the call relies on is no longer current.
	// Read the record again.
	Stale Code = "stale"
	// AlreadyResolved means that the request has already been resolved in a different way.
	AlreadyResolved Code = "already_resolved"
	// NotResolved means that the request cannot be resumed yet, because it is not resolved.
	NotResolved Code = "not_resolved"
	// AlreadyResumed means that the request was resumed with a different key. Do not act on it,
	// because another process may have done so.
	AlreadyResumed Code = "already_resumed"
	// AlreadyRedeemed means that the proof was redeemed with a different key. Do not act on it,
	// because another process may have done so.
	AlreadyRedeemed Code = "already_redeemed"
	// KeyConflict means that the idempotency key was already used with different input.
	KeyConflict Code = "key_conflict"
	// WrongState means that the record's current state does not allow the call.
	WrongState Code = "wrong_state"
	// ClaimActive means that a message in the same slot is claimed, is being sent or may have been
	// sent.
	ClaimActive Code = "claim_active"
	// BaselineRefused means that the draft was refused because its counterparty has a signed or
	// delivered contract.
	BaselineRefused Code = "baseline_refused"
	// NoQualifiedPlan means that none of the proposals qualifies. The rejected field gives the
	// reasons.
	NoQualifiedPlan Code = "no_qualified_plan"
	// LimitReached means that the record has reached one of its own limits, such as the number of
	// edits or replans.
	LimitReached Code = "limit_reached"
	// OverBudget means that a dispatch or a metered call does not fit under a budget's cap. If a person
	// has been asked to raise the cap, record_id is the ID of that request.
	OverBudget Code = "over_budget"
	// Expired means that the request, permit or proof expired before the call arrived.
	Expired Code = "expired"
	// TooLarge means that the body or one of its fields exceeds its size limit.
	TooLarge Code = "too_large"
	// CapacityExceeded means that a server-wide limit has been reached. Nothing was written.
	CapacityExceeded Code = "capacity_exceeded"
	// RateLimited means that the caller has exceeded one of its own limits. Nothing was written.
	RateLimited Code = "rate_limited"
	// Unavailable means that the server could not confirm the call, which may or may not have taken
	// effect. Retry it with the same idempotency key.
	Unavailable Code = "unavailable"
)

// Error returns the code as a string.
func (c Code) Error() string { return string(c) }

// Errorf returns a [Problem] with code c, the matching HTTP status and a detail that is formatted
// as by [fmt.Sprintf].
func (c Code) Errorf(format string, args ...any) *Problem {
	return &Problem{
		Type: "urn:countersign:problem:" + string(c), Title: string(c), Status: c.status(),
		Code: c, Detail: fmt.Sprintf(format, args...),
	}
}

func (c Code) status() int {
	switch c {
	case Invalid:
		return 400
	case Unauthenticated:
		return 401
	case OverBudget:
		return 402
	case Forbidden, Denied:
		return 403
	case NotFound:
		return 404
	case Expired, Gone:
		return 410
	case TooLarge:
		return 413
	case CapacityExceeded, RateLimited:
		return 429
	case Unavailable:
		return 503
	default:
		return 409
	}
}

// Problem describes why a call failed, in the problem details format of RFC 9457.
type Problem struct {
	Type     string `json:"type" doc:"A URI for the kind of problem, which is urn:countersign:problem: followed by the code."`
	Title    string `json:"title" doc:"A short name for the kind of problem, which is the same as the code."`
	Status   int    `json:"status" doc:"The HTTP status code for the problem. It is also set in responses over NATS."`
	Code     Code   `json:"code" doc:"The stable name of the cause, for programs to test."`
	Detail   string `json:"detail" doc:"The cause and what to do next, for a person to read. The wording can change between releases."`
	Field    string `json:"field,omitempty" doc:"The path of the input field that is at fault, such as escalate[0].role. It is absent if no single field is at fault."`
	RecordID string `json:"record_id,omitempty" doc:"The ID or name of the record that the problem is about, if there is one."`
	State    string `json:"state,omitempty" values:"State,RunState,ObligationState,LineageState,CallbackState,CallState,PrincipalRevoked" doc:"The current state of the record in record_id."`

	Rejected []Rejection `json:"rejected,omitempty" doc:"Why each proposal was rejected. It is present only with the code no_qualified_plan."`
	Trigger  Trigger     `json:"trigger,omitempty" doc:"The trigger to give in a replan. It is present only if a dispatch was refused because its permit expired or its evidence changed."`
}

// Error returns the problem's code and detail.
func (p *Problem) Error() string { return string(p.Code) + ": " + p.Detail }

// Unwrap returns the problem's code, so that [errors.Is] can test for it.
func (p *Problem) Unwrap() error { return p.Code }

// WithField sets the input field that is at fault, and returns p.
func (p *Problem) WithField(field string) *Problem {
	p.Field = field
	return p
}

// WithRecord sets the ID and the current state of the record that the problem is about, and
// returns p.
func (p *Problem) WithRecord(id, state string) *Problem {
	p.RecordID, p.State = id, state
	return p
}
