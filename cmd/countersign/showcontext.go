package main

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/requestview"
	"github.com/countersign/countersign/pkg/client"
)

// requestContext is what other calls tell about a request. A part is empty if it cannot be read, because a
// person can decide without it.
type requestContext struct {
	obligation *contracts.Obligation // set if the request is about its current draft
	effect     string                // what another service has done with an approval
	versions   []contracts.Version   // including those from before an escalation
	voided     []contracts.VoidedVote
}

func readContext(ctx context.Context, c *client.Client, r *contracts.Request) (x requestContext) {
	approved := r.State == contracts.StateApproved
	if draft, ok := asDraft(r.Origin, r.Content); ok {
		o, err := c.GetObligation(ctx, draft.ObligationID)
		if err == nil && o.ApprovalID == r.ID {
			x.obligation = o
		}
		if err == nil && approved {
			x.effect = requestview.DraftStatus(*r, *o, time.Now())
		}
	} else if gate, ok := asGate(r); ok && approved {
		if l, err := c.GetLineage(ctx, gate.LineageID); err == nil {
			x.effect, _ = requestview.GateStatus(r.ID, *l)
		}
	}
	if r.EditedBy == "" || !r.ErasedAt.IsZero() {
		return x
	}
	chain, _ := requestview.Chain(*r, func(id string) (contracts.History, error) {
		history, err := c.History(ctx, id)
		if err != nil {
			return contracts.History{}, err
		}
		return *history, nil
	})
	x.versions = requestview.Versions(chain)
	for _, history := range chain {
		x.voided = slices.Concat(x.voided, history.VoidedVotes)
	}
	return x
}

// describeEdits adds the editors of r to the view, and the votes that no longer count.
func (x requestContext) describeEdits(view *detailView, r *contracts.Request) {
	if len(x.versions) == 0 {
		view.field("Edited by", r.EditedBy)
	}
	view.field("Edited by", strings.Join(requestview.Editors(x.versions), ", "))
	describeVoidedVotes(view, x.voided)
	if r.State == contracts.StatePending {
		view.field("Vote again", strings.Join(r.VoidedVoters, ", "))
	}
}

// describeChanges adds the lines in which r differs from what was first asked for.
func (x requestContext) describeChanges(view *detailView, r *contracts.Request) {
	if len(x.versions) > 0 {
		view.textBlock("Changes from what "+requestview.Owner(*r)+" asked for", requestview.ChangedLines(*r, x.versions[0].Content))
	}
}

func describeVoidedVotes(view *detailView, votes []contracts.VoidedVote) {
	for _, v := range votes {
		view.field("Voided vote", string(v.Verdict)+" by "+v.Signer()+", "+formatTime(v.At)+"; "+requestview.WhyVoided(v))
		view.field("  Comment", v.Comment)
	}
}
