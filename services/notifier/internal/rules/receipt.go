package rules

import (
	"cmp"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/work"
)

// maxSends limits how many copies of a notice a destination can get if it never confirms one. A
// failure to connect does not count as a send.
const maxSends = 5

// Receipt records the outcome of one notice, and is stored under the notice's id.
type Receipt struct {
	ObligationID string    `json:"obligation_id,omitzero"`
	RequestID    string    `json:"request_id,omitzero"`
	DecisionID   string    `json:"decision_id,omitzero"`
	Sends        int       `json:"sends"`
	At           time.Time `json:"at"`
	Attempt
}

// Attempt is the result of one attempt to send a notice. The zero Attempt is a send that was not
// confirmed.
type Attempt struct {
	Delivered  bool   `json:"delivered,omitzero"`
	Coordinate string `json:"coordinate,omitzero"`
	Withheld   string `json:"withheld,omitzero"` // why the notice will not be retried
	Evidence   string `json:"-"`                 // the details of a failure, for the log
}

// Final reports whether the notice has been delivered or withheld. r may be nil.
func (r *Receipt) Final() bool { return r != nil && (r.Delivered || r.Withheld != "") }

// TooOld returns the reason to withhold a notice because of its age, or "".
func TooOld(n work.Notice, now time.Time) string {
	if now.Sub(n.At) > work.MaxNoticeAge {
		return "it is over a day old"
	}
	return ""
}

// After returns the receipt with one more attempt. r may be nil.
func (r *Receipt) After(n work.Notice, a Attempt, now time.Time) *Receipt {
	next := &Receipt{ObligationID: n.ObligationID, RequestID: n.RequestID, DecisionID: n.DecisionID, At: now, Attempt: a}
	if r != nil {
		next.Sends = r.Sends
	}
	if a.Withheld == "" {
		next.Sends++
	}
	if !next.Final() && next.Sends >= maxSends {
		next.Withheld = "the internal destination confirmed none of its sends"
	}
	return next
}

// Event returns the event for a final receipt.
func (r *Receipt) Event(n work.Notice) record.Effect {
	event := contracts.EventNoticeWithheld
	if r.Delivered {
		event = contracts.EventNoticeDelivered
	}
	return record.Effect{Event: &record.Event{
		Type: event, Subject: cmp.Or(n.ObligationID, n.RequestID, n.ID),
		Data: contracts.EventData{Owner: n.Owner, Kind: string(n.Kind), NoticeID: n.ID, DecisionID: n.DecisionID, Role: n.Role, Teams: n.Teams},
	}}
}
