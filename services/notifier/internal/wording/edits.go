package wording

import (
	"strings"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/requestview"
	"github.com/countersign/countersign/services/internal/transport/slack"
)

// maxChanges limits the changed lines on a card. They come on top of maxFields, and never cost the card its button.
const maxChanges = 1500

// Edits describes the edits of a request, including those from before an escalation. It is zero if there were none.
type Edits struct {
	By    []string // the editors, each once and in order
	Asked []byte   // the content before the first edit; only a card needs it
}

// notes returns sentences that say who edited r, and who therefore has to approve it again. They contain only names.
func (e Edits) notes(r *contracts.Request) (notes []string) {
	if len(e.By) > 0 {
		notes = append(notes, "Edited by "+strings.Join(e.By, ", ")+" after "+requestview.Owner(*r)+" asked for it.")
	}
	if len(r.VoidedVoters) > 0 && r.State == contracts.StatePending {
		notes = append(notes, "An edit voided the approval of "+strings.Join(r.VoidedVoters, ", ")+". Read it again, and vote again.")
	}
	return notes
}

// blocks returns the lines that the edits changed in r, or a note if they are too long for a card.
func (e Edits) blocks(r *contracts.Request) []slack.Block {
	if len(e.By) == 0 {
		return nil
	}
	changed := requestview.ChangedLines(*r, e.Asked)
	if changed == "" {
		return nil
	}
	text := withBar(changed)
	if slack.Length(text) > maxChanges || !slack.Fits(text) {
		return []slack.Block{slack.Note("The changes are too long for a card. The inbox marks them.")}
	}
	return []slack.Block{slack.Note("Changes from what " + requestview.Owner(*r) + " asked for"), slack.Section(text)}
}
