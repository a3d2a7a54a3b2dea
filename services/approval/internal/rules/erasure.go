package rules

import (
	"errors"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
)

// Erasure is an erasure as it is stored. It never changes, and is kept for ever.
type Erasure struct {
	ID       string                    `json:"id"`
	At       time.Time                 `json:"at"`
	By       string                    `json:"by"`
	Selector contracts.Selector        `json:"selector"`
	Subject  string                    `json:"subject"` // a keyed hash of the forget.Subject
	Records  []contracts.ErasureRecord `json:"records"`

	Remaining int `json:"remaining,omitzero"`

	// Exempt has keyed hashes of the subjects that legal holds exempted, so that a restore can leave their records alone.
	Exempt []string `json:"exempt,omitempty"`
}

// ErasureID returns the id of an erasure's record. It is not a ULID, so no caller can name it as a request or a run.
func ErasureID(id string) string { return "erasure/" + id }

// View returns the erasure as callers see it.
func (e *Erasure) View() contracts.Erasure {
	return contracts.Erasure{ID: e.ID, At: e.At, By: e.By, Selector: e.Selector, Records: e.Records, Remaining: e.Remaining}
}

// Event returns the event that announces the erasure. It belongs to no team, so it names none of the records.
func (e *Erasure) Event() record.Effect {
	data := contracts.EventData{Owner: e.By, By: e.By, ErasureID: e.ID, Selector: e.Selector}
	return record.Effect{Event: &record.Event{Type: contracts.EventErasureRecorded, Subject: e.ID, Data: data}}
}

func (e *Erasure) validate() error {
	if !record.IsID(e.ID) || e.By == "" || e.Subject == "" {
		return errors.New("its erasure lacks an id, an admin or a subject")
	}
	return nil
}
