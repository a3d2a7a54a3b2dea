package delivery

import (
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/audit"
	"github.com/countersign/countersign/services/delivery/internal/rules"
	"github.com/countersign/countersign/services/internal/holds"
	"github.com/countersign/countersign/services/internal/mend"
	"github.com/countersign/countersign/services/internal/record"
)

// Mending makes slots and filings agree with their obligations after a write was lost.
var Mending = mend.Rule[rules.Record]{Fixes: rules.Fixes, Bodies: func(rec *rules.Record) []string {
	if rec.Upload == nil {
		return nil
	}
	return slices.Clone(rec.Upload.Parts)
}}

// Unfinished selects the obligations that a restore puts on hold, which are all drafts that have
// not ended. Any of them may have been sent after the backup, even one that was still waiting for
// approval.
var Unfinished holds.Rule[rules.Record] = func(rec rules.Record) (contracts.Hold, bool) {
	o := rec.Obligation
	if o == nil {
		return contracts.Hold{}, false
	}
	summary := fmt.Sprintf("to %s, at %s:%s", o.Counterparty, o.Destination.Platform, o.Destination.Channel)
	hold := contracts.Hold{ID: o.ID, State: string(o.State), Summary: summary}
	if o.Draft.Subject != "" {
		hold.Summary += ": " + o.Draft.Subject
	}
	hold.Summary += " (reference " + o.Reference() + ")"
	if o.State == contracts.ObligationApproved && o.Claim.State != "" {
		hold.State = string(o.Claim.State)
	}
	return hold, !o.IsSignal() && !o.Ended()
}

// releases reports whether cmd can release a message and to whom, and is therefore blocked by a hold. The rules
// themselves block a timed approval.
func releases(cmd rules.Command) (to contracts.Principal, _ bool) {
	switch cmd := cmd.(type) {
	case rules.Claim:
		return cmd.By, true
	case rules.Begin:
		return cmd.By, true
	case rules.Dispatch:
		return rules.Worker, true
	default:
		return to, false
	}
}

// Evidence adds the message to the audit entry of an event that says that it was sent, or that its
// delivery is unknown. It adds nothing if the obligation is erased.
func Evidence(entry *audit.Entry, state []byte, load func(record.Body) ([]byte, error)) error {
	if t := entry.Event.Type; t != contracts.EventSent && t != contracts.EventDeliveryUnknown {
		return nil
	}
	var rec rules.Record
	err := json.Unmarshal(state, &rec)
	o := rec.Obligation
	if err != nil || o == nil || o.Snapshot == nil || o.Decision == nil {
		return fmt.Errorf("obligation %s was sent, and its snapshot cannot be read", entry.Event.Subject)
	}
	if o.IsErased() {
		return nil
	}
	text, err := load(o.Snapshot.Text)
	entry.Message = &audit.Message{
		Counterparty: o.Counterparty, Destination: o.Snapshot.Destination, Subject: o.Snapshot.Subject, Text: rules.TextOf(text),
		Decision: *o.Decision, Receipt: o.Receipt, Extras: o.Snapshot.Extras,
	}
	return err
}
