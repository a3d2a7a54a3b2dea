package ledger

import (
	"context"

	"github.com/countersign/countersign/services/internal/quota"
)

const (
	// messageOverhead is about what JetStream stores for a message besides its data.
	messageOverhead = 170

	// eventBytes is about what a published event takes, in the outbox and in its mirror together. That is twice
	// as much until its blocks are compressed, and half as much afterwards.
	eventBytes = 700
)

// charge counts a stored change, with its new bodies and its published effects, against a storage limit. The
// context may name the payer. Otherwise the owners of the change's events share the cost, so that a principal
// also pays for what timers and other people do with its records.
func (tx *Tx[S]) charge(ctx context.Context, w *write, bytes int) {
	bytes += int(w.storedBytes.Load()) + len(w.puts)*messageOverhead
	var payers []string
	for _, effects := range tx.effects {
		for _, e := range effects {
			if e.Work != nil {
				bytes += len(e.Work.Body) + messageOverhead
			} else if e.Event != nil {
				bytes, payers = bytes+eventBytes, append(payers, e.Event.Data.Owner)
			}
		}
	}
	if payer := quota.Payer(ctx); payer != "" {
		payers = []string{payer}
	}
	for _, payer := range payers {
		tx.ledger.env.Storage.Charge(payer, bytes/len(payers))
	}
}
