// Package work defines the private messages between services. They travel
// through the outbox, and may come twice and out of order, so each carries the
// sender's whole wanted state.
package work

import (
	"encoding/json"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/text"
)

// The types of work message.
const (
	TypeQuestion = "question" // to the approval service
	TypeAnswer   = "answer"   // from it, to the service that asked
	TypeNotice   = "notice"   // to the notifier
	TypeCallback = "callback" // to the notifier: a Resolution
)

// OriginDraft marks the request for an outbound draft, which alone may have no deadline.
const OriginDraft = contracts.DraftOrigin

// AutoTTL is the decider of a timed approval. No principal may have its name.
const AutoTTL = "auto-ttl"

// Question is the request that a service wants to stand. Its terms never change:
// to ask something else, withdraw it and ask under a new id.
type Question struct {
	ID        string `json:"id"`
	Revision  uint64 `json:"revision"` // the receiver keeps the highest
	Withdrawn bool   `json:"withdrawn,omitzero"`

	From   string `json:"from"`   // the service that asks, and gets the Answer
	Origin string `json:"origin"` // what the request is for
	Owner  string `json:"owner"`  // the principal that caused it, who may not decide it

	Kind     contracts.RequestKind `json:"kind"`
	Title    string                `json:"title"`
	Content  json.RawMessage       `json:"content,omitzero"`
	Role     string                `json:"role,omitzero"`
	Quorum   int                   `json:"quorum"`
	Deadline time.Time             `json:"deadline,omitzero"`

	// These set its place in the queue, and nothing else.
	Priority string    `json:"priority,omitzero"`
	DueAt    time.Time `json:"due_at,omitzero"`

	// Edits names the members of Content, a JSON object, that an approver may
	// change. Without any the request is not editable.
	Edits map[string]text.Limit `json:"edits,omitzero"`

	// AutoAfterMS, if set, has AutoTTL approve the request, provided that no person has
	// touched it and the approval service has been up for this many milliseconds.
	AutoAfterMS int64 `json:"auto_after_ms,omitzero"`
}

// Answer is the resolution of a Question. There is one for each.
type Answer struct {
	ID       string              `json:"id"`
	State    contracts.State     `json:"state"`
	Digest   string              `json:"digest"`
	Decision *contracts.Decision `json:"decision,omitzero"`
	Signers  []string            `json:"signers,omitzero"`

	Content     json.RawMessage `json:"content,omitzero"`   // if approved: the bytes that were signed
	EditedBy    string          `json:"edited_by,omitzero"` // set if anybody edited it, however it ended
	CancelledBy string          `json:"cancelled_by,omitzero"`
}

// RequestStatus is the part of the approval service's record that an asker may read
// from its bucket, to see that its question has arrived.
type RequestStatus struct {
	Request struct {
		State contracts.State `json:"state"`
	} `json:"request"`
}

// Validate has nothing to check: nothing is decided on a Standing.
func (RequestStatus) Validate() error { return nil }

// RequestDetails is the part of that record which the notifier reads, to tell people of a request.
type RequestDetails struct {
	Request struct {
		contracts.Request // the record has no Decision: that is its last vote

		Content      record.Body `json:"content"`
		Continuation record.Body `json:"continuation"`
		OnExpired    record.Body `json:"on_expired"`
	} `json:"request"`
}

// Validate has nothing to check: a card's digest is computed from what it shows.
func (RequestDetails) Validate() error { return nil }
