// Package work defines the private messages that services send to each other. Most go through the
// outbox. Such a message may be delivered twice or out of order, so each one carries the whole state
// that the sender wants.
package work

import (
	"encoding/json"
	"time"

	"github.com/tidwall/gjson"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/text"
)

// The types of work message.
const (
	TypeQuestion = "question" // a Question, sent to the approval service
	TypeAnswer   = "answer"   // an Answer, sent to the service that asked
	TypeNotice   = "notice"   // a Notice, sent to the notifier
	TypeCallback = "callback" // a Resolution, sent to the notifier

	TypeRevocation = "revocation" // a Revocation, sent to the approval and delivery services
)

// MaxNoticeAge is the age after which a notice is dropped. It prevents a flood of old notices after a
// long outage, or when a destination is added to a system with a long history.
const MaxNoticeAge = 24 * time.Hour

// OriginDraft is the origin of a draft's request. No other kind of request may be without a
// deadline.
const OriginDraft = contracts.DraftOrigin

// AutoTTL is the decider of a timed approval. No principal may have its name.
const AutoTTL = "auto-ttl"

// Question asks the approval service to open or withdraw a request on behalf of another service.
// The request's terms never change. To ask something else, withdraw the request and ask again under
// a new id.
type Question struct {
	ID        string `json:"id"`
	Revision  uint64 `json:"revision"` // the receiver keeps the highest revision
	Withdrawn bool   `json:"withdrawn,omitzero"`

	From   string `json:"from"`   // the service that asks, and gets the Answer
	Origin string `json:"origin"` // what the request is for
	Owner  string `json:"owner"`  // the principal that caused it, who may not decide it

	Teams []string `json:"teams,omitempty"` // those of the record that the request is about

	Kind     contracts.RequestKind `json:"kind"`
	Title    string                `json:"title"`
	Content  json.RawMessage       `json:"content,omitzero"`
	Role     string                `json:"role,omitzero"`
	Quorum   int                   `json:"quorum"`
	Deadline time.Time             `json:"deadline,omitzero"`

	// Priority and DueAt affect only the request's place in the queue. Unlike the terms, DueAt follows a later revision.
	Priority string    `json:"priority,omitzero"`
	DueAt    time.Time `json:"due_at,omitzero"`

	// Edits lists the members of Content, a JSON object, that an approver may change. If it is
	// empty, the request is not editable.
	Edits map[string]text.Limit `json:"edits,omitzero"`

	// TitleEndsWith is set if the title quotes an editable member of Content. It describes how the title
	// ends, so that the title can follow an edit.
	TitleEndsWith Quote `json:"title_ends_with,omitzero"`

	// AutoAfterMS, if set, asks for a timed approval by AutoTTL. The request is approved only if no
	// person has acted on it, and the approval service has been running for this many milliseconds.
	AutoAfterMS int64 `json:"auto_after_ms,omitzero"`
}

// Ask is the approval service's private operation that handles a Question at once. It is a shortcut for a
// sender whose caller is waiting. The sender must have stored the same Question as a work message, which
// arrives later in any case.
var Ask = contracts.Op[Question, struct{}]{Operation: contracts.Operation{Service: "approval", Verb: "ask"}}

// TryDecision is the approval service's private operation that runs a decision of the caller's without storing it.
// It fails as the decision would, and otherwise returns the request as it would be, without its content.
var TryDecision = contracts.Op[contracts.DecideInput, contracts.Request]{Operation: contracts.Operation{Service: "approval", Verb: "try_decision"}}

// Quote is the value of a member of a request's content, followed by fixed text.
type Quote struct {
	Member string `json:"member"`
	Suffix string `json:"suffix"`
}

// In returns the quote for the given content, whose member must be a string.
func (q Quote) In(content []byte) string { return gjson.GetBytes(content, q.Member).Str + q.Suffix }

// Answer reports the resolution of a Question. Each Question gets one Answer.
type Answer struct {
	ID       string              `json:"id"`
	State    contracts.State     `json:"state"`
	Digest   string              `json:"digest"`
	Decision *contracts.Decision `json:"decision,omitzero"`
	Signers  []string            `json:"signers,omitzero"`

	SignedFor []string `json:"signed_for,omitzero"` // the colleagues for whom signers approved under a delegation

	Content     json.RawMessage `json:"content,omitzero"`   // the bytes that were approved, if any
	EditedBy    string          `json:"edited_by,omitzero"` // set if anybody edited the request, whatever its outcome
	CancelledBy string          `json:"cancelled_by,omitzero"`
}

// RuleSetID returns the id of a rule set's record in the approval service's bucket. It is not a ULID,
// so no caller can name it as a request or a run.
func RuleSetID(name string) string { return "ruleset/" + name }

// Presence stands for a rule set or a budget, which the identity service reads to see that it exists.
type Presence struct{}

// Validate accepts any Presence, because it has no fields.
func (Presence) Validate() error { return nil }

// RequestStatus is the part of the approval service's record that another service reads to see
// whether its Question has arrived.
type RequestStatus struct {
	Request struct {
		State contracts.State `json:"state"`
	} `json:"request"`
}

// Validate accepts any RequestStatus, because no decision depends on one.
func (RequestStatus) Validate() error { return nil }

// RequestDetails is the part of the approval service's record that the notifier reads in order to
// announce a request.
type RequestDetails struct {
	Request struct {
		contracts.Request // Decision is not stored, because it is the last vote

		Content      record.Body `json:"content"`
		Continuation record.Body `json:"continuation"`
		OnExpired    record.Body `json:"on_expired"`

		Edits []struct {
			By       string      `json:"by"`
			Replaced record.Body `json:"replaced"`
		} `json:"edits"`
	} `json:"request"`
}

// Validate accepts any RequestDetails, because a card's digest is computed from what the card
// shows.
func (RequestDetails) Validate() error { return nil }
