package wording

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/transport/slack"
	"github.com/countersign/countersign/services/notifier/internal/rules"
)

// Card returns the blocks of a request's card, and the text for its notification. r must include
// its bodies. Our own words are in headings and notes, and the requester's are in sections, with a
// bar before each line.
//
// The card has an Approve button only if it shows everything that the digest covers, and the button
// sends the digest of what is shown. changedAt is when the card's content last changed.
func Card(r *contracts.Request, edits Edits, changedAt time.Time, inbox string) (text string, blocks []slack.Block) {
	heading := headingOf(r)
	blocks = []slack.Block{slack.Heading(heading), slack.Note(terms(r))}
	fields, fits := fieldsOf(r)
	missing := withheld(r, fits)
	if r.Rule != nil {
		fields = append(fields, ruleField(r, withBar))
	}
	for _, f := range fields {
		blocks = append(blocks, slack.Note(f.label), f.block())
	}
	blocks = append(blocks, edits.blocks(r)...)
	digest := r.ComputeDigest()
	blocks = append(blocks, slack.Note(particulars(r, digest)))
	for _, line := range progress(r, edits, missing, !changedAt.IsZero()) {
		blocks = append(blocks, slack.Note(line))
	}
	if inbox != "" {
		blocks = append(blocks, slack.Link(link(inbox, r.ID), linkLabel))
	}
	if r.State == contracts.StatePending {
		blocks = append(blocks, buttons(rules.ButtonValue(r.ID, digest, changedAt), missing == ""))
	}
	return heading + ": " + quote(r.Title), blocks
}

// ErasedCard is like Card, for a request that has been erased.
func ErasedCard(r *contracts.Request) (text string, blocks []slack.Block) {
	heading := "Erased"
	if r.State.Resolved() {
		heading = headingOf(r) + ", and since erased"
	}
	return heading, []slack.Block{slack.Heading(heading), slack.Note("Request " + r.ID)}
}

func buttons(value string, whole bool) slack.Block {
	reject := slack.Button{Label: "Reject", Action: string(contracts.Reject), Value: value, Style: "danger"}
	if !whole {
		return slack.Buttons(reject)
	}
	return slack.Buttons(slack.Button{Label: "Approve", Action: string(contracts.Approve), Value: value, Style: "primary"}, reject)
}

func headingOf(r *contracts.Request) string {
	var decider string
	if len(r.Votes) > 0 {
		decider = " by " + r.Votes[len(r.Votes)-1].Signer()
	}
	switch r.State {
	case contracts.StatePending:
		if r.EscalatedFrom != "" {
			return "Escalated, and waiting for a decision"
		}
		return "Waiting for a decision"
	case contracts.StateApproved:
		if r.Voided != nil {
			return "Voided: nothing was released"
		}
		return "Approved" + decider
	case contracts.StateRejected:
		return "Rejected" + decider
	case contracts.StateChangesRequested:
		return "Changes requested" + decider
	case contracts.StateExpired:
		if r.EscalatedTo != "" {
			return "Expired, and escalated"
		}
		return "Expired"
	case contracts.StateSuperseded:
		return "Replaced or withdrawn"
	default:
		return "Cancelled"
	}
}

// particulars returns the remaining details that the digest covers, apart from the requester and
// the fields.
func particulars(r *contracts.Request, digest string) string {
	parts := []string{"Request " + r.ID, "kind " + string(r.Kind)}
	if r.Action != "" && r.Action != contracts.ToolCallAction {
		parts = append(parts, "action "+r.Action)
	}
	if r.Callback != "" {
		parts = append(parts, "its outcome is posted to the callback "+r.Callback)
	}
	if d, ok := Draft(r); ok {
		parts = append(parts, fmt.Sprintf("message %s, draft %d", d.ObligationID, d.Epoch))
	}
	return strings.Join(append(parts, "digest "+digest[:16]), " · ")
}

// progress returns notes on the votes and edits so far, and any warning that a person should read
// before clicking. missing is why the card does not show everything, or "".
func progress(r *contracts.Request, edits Edits, missing string, changed bool) (lines []string) {
	var signers []string
	for _, v := range r.Votes {
		if v.Verdict == contracts.Approve {
			signers = append(signers, v.Signer())
		}
	}
	if len(signers) > 0 && r.Quorum > 1 {
		lines = append(lines, fmt.Sprintf("%d of %d have approved: %s.", len(signers), r.Quorum, strings.Join(signers, ", ")))
	}
	if t, ok := topUp(r); ok {
		lines = append(lines, topUpNotes(t, r.State)...)
	}
	if r.Voided != nil {
		lines = append(lines, "Its run ended after the approval by "+strings.Join(signers, ", ")+", and before the outcome was taken.")
	}
	lines = append(lines, grantNotes(r)...)
	lines = append(lines, edits.notes(r)...)
	switch {
	case r.State != contracts.StatePending && missing != "":
		lines = append(lines, missing+".")
	case r.State != contracts.StatePending:
	case missing != "":
		lines = append(lines, missing+", so it cannot be approved here. Read it in the inbox, or with: countersign show "+r.ID)
	case changed:
		lines = append(lines, "⚠ "+cmp.Or(r.EditedBy, r.OnBehalfOf)+" has changed this since the card was posted. Read it again before you approve.")
	}
	return lines
}
