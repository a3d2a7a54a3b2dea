package approval

import (
	"cmp"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
)

// A request's escalations are written long after the call that opened it, and its caller could open many
// more requests in between. Those that fall due within the storage limit's hour are therefore counted in
// advance.

const (
	// escalationBytes is about what one escalation stores, besides the caller's texts.
	escalationBytes = 5 << 10

	// textCopies is about how often an escalation stores each text that is inside the request's record. A text
	// is taken to be as long when it is packed.
	textCopies = 3
)

// escalationCost returns what the steps that fall due within an hour will store. textBytes is the size of the
// caller's texts in the record. A timeout of 0 stands for the default, which is taken to be longer.
func escalationCost(timeoutMS int64, steps []contracts.Escalation, textBytes int) (bytes int) {
	hour := time.Hour.Milliseconds()
	due := cmp.Or(timeoutMS, hour)
	for _, step := range steps {
		if due >= hour {
			break
		}
		bytes += escalationBytes + textCopies*textBytes
		due += cmp.Or(step.TimeoutMS, hour)
	}
	return bytes
}

func escalationsOfInput(in contracts.OpenInput) int {
	textBytes := len(in.Title) + record.InlineBytes(in.Content) + record.InlineBytes(in.Continuation) + record.InlineBytes(in.OnExpired)
	return escalationCost(in.TimeoutMS, in.Escalate, textBytes)
}

// refundEscalations gives back what was counted for the escalations of the requests that a change has resolved
// before their time.
func (a *approvals) refundEscalations(change result) {
	for id, r := range change.Requests {
		if was, existed := change.before.Requests[id]; !existed || was.State.Resolved() || !r.State.Resolved() || r.EscalatedTo != "" {
			continue
		}
		textBytes := len(r.Title) + len(r.Content.Inline) + len(r.Continuation.Inline) + len(r.OnExpired.Inline)
		a.env.Storage.Refund(r.Owner(), escalationCost(r.TimeoutMS, r.Escalate, textBytes))
	}
}
