package main

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/requestview"
	"github.com/countersign/countersign/pkg/client"
)

func (a *app) showCommand() *cobra.Command {
	var history bool
	cmd := &cobra.Command{
		Use:   "show ID",
		Short: "Show a request in full",
		Long: `Show a request in full. Invisible and control characters are printed as escapes, such as
\u202e.`,
		Args:              argsOfUsage,
		ValidArgsFunction: a.completeRequests(""),
		RunE: a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
			if history {
				return a.showHistory(c.History(ctx, args[0]))
			}
			r, err := findRequest(ctx, c, args[0])
			if err != nil {
				return err
			}
			if a.json {
				return writeJSON(a.out, r)
			}
			return describeRequest(newDetailView(a.out), r, readContext(ctx, c, r)).print(a.out)
		}),
	}
	cmd.Flags().BoolVar(&history, "history", false, "show the request's history of events, and each version of its content")
	return cmd
}

// getVerifiedRequest fetches a request and checks that its digest matches its fields. A digest that
// a command shows or signs therefore covers what the command shows. An erased request lacks those fields, and can be in
// no state in which it could be signed.
func getVerifiedRequest(ctx context.Context, c *client.Client, id string) (*contracts.Request, error) {
	r, err := c.Get(ctx, id)
	if err != nil {
		return nil, err
	}
	erased := !r.ErasedAt.IsZero() && r.State.Resolved()
	if !strings.EqualFold(r.ID, id) || !erased && r.ComputeDigest() != r.Digest {
		return nil, fmt.Errorf("the response for request %s does not match its digest; check any proxy between you and the server", id)
	}
	return r, nil
}

// describeRequest adds a request to the view, with every field that its digest covers.
func describeRequest(view *detailView, r *contracts.Request, x requestContext) *detailView {
	obligation := x.obligation
	view.field("Request", r.ID)
	view.field("Title", r.Title)
	if !r.ErasedAt.IsZero() {
		view.field("Erased", formatTime(r.ErasedAt)+"; its title, content and comments are gone")
	}
	view.field("Data subject", r.DataSubject)
	if requestview.InOwnWords(*r) {
		view.field("  Written by", r.Requester+", in its own words; check it against the content")
	}
	switch {
	case whyNotReleased(r) != "" || !requestview.SettledByRule(r.Action, r.Quorum):
		view.field("State", formatState(r))
	case requestview.AllowedByGrant(*r):
		view.field("State", "approved by a grant, without a person")
	default:
		view.field("State", string(r.State)+" by a rule, without a person")
	}
	view.field("Not released", whyNotReleased(r))
	view.field("Effect", x.effect)
	view.holdNotice(r.Held || (obligation != nil && obligation.Held))
	view.field("Kind", string(r.Kind))
	view.field("Requester", r.Requester)
	view.field("Origin", r.Origin)
	view.field("On behalf of", r.OnBehalfOf)
	describeRuleSet(view, r)
	describeGrant(view, r)
	view.field("Teams", strings.Join(r.Teams, ", "))
	view.field("Role", r.Role)
	if r.Quorum > 1 {
		view.field("Quorum", strconv.Itoa(r.Quorum))
	}
	view.field("Asked", formatTime(r.CreatedAt))
	view.field("Deadline", formatTime(r.Deadline))
	describeEscalation(view, r.Escalate)
	view.field("Took over", r.EscalatedFrom)
	view.field("Escalated to", r.EscalatedTo)
	if r.RunID != r.ID {
		view.field("Run", r.RunID)
	}
	view.field("Branch", r.Branch)
	view.field("Callback", r.Callback)
	if r.Editable {
		view.field("Editable", "yes")
	}
	x.describeEdits(view, r)
	for _, v := range r.Votes {
		view.field("Vote", fmt.Sprintf("%s by %s, %s", v.Verdict, v.Signer(), formatTime(v.At)))
		view.field("  Grant", formatGrantTerms(v.Grant))
		view.field("  Comment", v.Comment)
	}
	if r.Cancellation != nil {
		view.field("Cancelled by", r.Cancellation.By)
		view.field("Reason", r.Cancellation.Reason)
	}
	if r.ResumedAt.IsZero() {
		view.field("Resume by", formatTime(r.ResumeBy))
	}
	view.field("Resumed", formatTime(r.ResumedAt))
	if r.RedeemedBy != "" {
		view.field("Redeemed", "by "+r.RedeemedBy+", "+formatTime(r.RedeemedAt))
	}
	view.field("Digest", r.Digest)
	for _, warning := range r.Warnings {
		view.field("Warning", warning.Detail)
	}
	if draft, ok := asDraft(r.Origin, r.Content); ok {
		view.field("Obligation", fmt.Sprintf("%s, epoch %d", draft.ObligationID, draft.Epoch))
		if obligation != nil {
			describeDraftContext(view, obligation)
		}
		describeMessage(view, draft)
		if obligation != nil {
			describeFiledText(view, obligation)
		}
		x.describeChanges(view, r)
		return view
	}
	if content, ok := asGate(r); ok {
		describeGate(view, content)
	} else if topUp, ok := asTopUp(r.Origin, r.Content); ok {
		describeTopUp(view, topUp)
	} else if call := requestview.ToolCall(*r); call != nil {
		describeToolCall(view, call)
	} else {
		view.jsonBlock("Content", r.Content)
	}
	view.textBlock("Its numbers, written out", requestview.Exponents(r.Content))
	x.describeChanges(view, r)
	view.jsonBlock("Continuation, released with the content", r.Continuation)
	view.jsonBlock("On expiry, released if nobody decides", r.OnExpired)
	return view
}

func describeEscalation(view *detailView, steps []contracts.Escalation) {
	for _, step := range steps {
		view.field("Escalates to", fmt.Sprintf("%s, for %s", step.Role, milliseconds(step.TimeoutMS)))
	}
}

func (a *app) showHistory(history *contracts.History, err error) error {
	if err != nil {
		return err
	}
	if a.json {
		return writeJSON(a.out, history)
	}
	var rows [][]string
	for _, e := range history.Items {
		by := e.Data.By
		if by == "" && e.Type == contracts.EventApproved && e.Data.GrantID != "" {
			by = "the grant " + e.Data.GrantID
		} else if by == "" && (e.Type == contracts.EventApproved || e.Type == contracts.EventDenied) {
			by = "the rule set " + e.Data.RuleSet
			if e.Data.RuleLine != 0 {
				by += fmt.Sprintf(", line %d", e.Data.RuleLine)
			}
		}
		rows = append(rows, []string{e.Time.Format(eventTime), e.Type.Filter(), e.Data.State, by})
	}
	if err := printTable(a.out, "TIME EVENT STATE BY", rows); err != nil {
		return err
	}
	view := newDetailView(a.out)
	for i, v := range history.Versions {
		view.jsonBlock(fmt.Sprintf("Version %d, by %s, digest %s", i+1, v.By, v.Digest), v.Content)
		view.field("Title", v.Title)
		view.field("Comment", v.Comment)
	}
	describeVoidedVotes(view, history.VoidedVotes)
	return view.print(a.out)
}
