// Package rules contains the logic of the notifier as pure functions. They decide which news is
// announced, when a notice or a callback is finished, and whose click in Slack counts.
package rules

import (
	"errors"
	"time"

	"github.com/countersign/countersign/services/internal/record"
)

// Record is the value that is stored under one id. Exactly one of its pointers is set.
type Record struct {
	*Receipt
	Topic    *Topic    `json:"topic,omitzero"`
	Quota    *Quota    `json:"quota,omitzero"`
	Deferred *Deferred `json:"later,omitzero"`
	Callback *Callback `json:"callback,omitzero"`

	ErasedAt time.Time `json:"erased_at,omitzero"` // set by a compaction
}

// Validate reports why the record cannot be used.
func (r Record) Validate() error {
	switch {
	case r.Callback != nil:
		return r.Callback.validate()
	case r.Deferred != nil && !record.IsID(r.Deferred.Notice.ID):
		return errors.New("its notice has no id")
	case r == Record{ErasedAt: r.ErasedAt}:
		return errors.New("it is empty")
	}
	return nil
}
