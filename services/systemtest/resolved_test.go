package systemtest

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

func (w *world) rejectWith(r *contracts.Request, by *client.Client, comment string) {
	w.Helper()
	got(by.Decide(w.ctx, contracts.DecideInput{ID: r.ID, Digest: r.Digest, Verdict: contracts.Reject, Comment: comment}))(w)
}

func TestResolvedRequestsAreListedByTheTimeOfTheirResolution(t *testing.T) {
	w := newWorld(t)
	run := got(w.agent.StartRun(w.ctx, contracts.StartRunInput{}))(w)
	oldest := w.open(contracts.OpenInput{Title: "oldest", Content: raw(`{"city":"Z\u00fcrich"}`)})
	pair := w.approve(w.open(contracts.OpenInput{Title: "pair", Quorum: 2}))
	w.approve(w.open(contracts.OpenInput{Title: "voided", RunID: run.ID}))
	w.approve(w.open(contracts.OpenInput{Title: "pending", Quorum: 2}))
	got(w.admin.Decide(w.ctx, approval(pair)))(w)
	got(w.admin.CancelRun(w.ctx, contracts.CancelInput{ID: run.ID, Reason: "Forgotten"}))(w)
	w.restart(time.Hour)
	later := oldest.CreatedAt.Add(time.Hour)
	w.rejectWith(oldest, w.admin, "Too dear")

	titles := func(in contracts.ResolvedInput) (all []string) {
		for more := true; more; more = in.Cursor != "" {
			page := got(w.reviewer.Resolved(w.ctx, in))(w)
			for _, r := range page.Items {
				if r.Title != "Filler" {
					all = append(all, r.Title)
				}
			}
			in.Cursor = page.Next
		}
		return all
	}
	check := func() {
		for in, want := range map[contracts.ResolvedInput]string{
			{Limit: 500}:                              "[oldest pair voided]",
			{Until: later, Limit: 1}:                  "[pair voided]",
			{Since: later, Limit: 500}:                "[oldest]",
			{State: contracts.StateApproved}:          "[pair voided]",
			{Decider: "reviewer"}:                     "[pair voided]",
			{Decider: "admin", Limit: 500}:            "[oldest pair]",
			{About: contracts.AboutDrafts}:            "[]",
			{Search: "ZÜRICH dear"}:                   "[oldest]",
			{Search: "forgotten", Until: later}:       "[voided]",
			{Search: pair.ID, Until: later}:           "[pair]",
			{Search: "agent", Until: later, Limit: 1}: "[pair voided]",
		} {
			w.same([]any{in, titles(in)}, []any{in, want})
		}
	}
	check()
	w.restart(0)
	check()
	w.summarize()
	w.restart(0)
	check()

	stopped := got(w.reviewer.Resolved(w.ctx, contracts.ResolvedInput{Search: "dear"}))(w)
	w.same([]any{len(stopped.Items), stopped.Next != "", stopped.Reached.Equal(later)}, "[0 true true]")
	w.is(failure(w.reviewer.Resolved(w.ctx, contracts.ResolvedInput{Cursor: "x"})), client.ErrInvalid)
	w.is(failure(w.reviewer.Resolved(w.ctx, contracts.ResolvedInput{Since: later, Until: later})), client.ErrInvalid)
	w.is(failure(w.agent.Resolved(w.ctx, contracts.ResolvedInput{})), client.ErrForbidden)
}

// listsEachResolution checks that the list of resolved requests has each request that the plain list shows as resolved.
func (w *world) listsEachResolution() {
	var want, have []string
	for _, r := range got(w.admin.List(w.ctx, contracts.ListInput{Limit: 500}))(w).Items {
		if r.State.Resolved() {
			want = append(want, r.ID)
		}
	}
	for _, r := range got(w.admin.Resolved(w.ctx, contracts.ResolvedInput{Limit: 500}))(w).Items {
		have = append(have, r.ID)
	}
	slices.Sort(want)
	slices.Sort(have)
	w.same([]any{len(have) > 0, have}, []any{true, want})
}

func TestTheOverviewCountsWaitsDecidersAndRules(t *testing.T) {
	w := newShop(t)
	large, first, second, edited := w.refund("900"), w.refund("100"), w.refund("200"), w.refund("300")
	cancelled, waiting := w.refund("901"), w.refund("902")
	w.refund("10")
	overview := func(in contracts.OverviewInput) *contracts.Overview { return got(w.reviewer.Overview(w.ctx, in))(w) }
	w.restart(time.Minute)
	w.approveAs(first, "helpdesk")
	w.restart(time.Minute)
	w.approveAs(second, "helpdesk")
	w.restart(8 * time.Minute)
	w.rejectWith(w.approveAs(large, "treasurer"), w.overNATS("controller"), "No")
	got(w.agent.Cancel(w.ctx, contracts.CancelInput{ID: cancelled.ID}))(w)

	o := overview(contracts.OverviewInput{})
	w.same([]any{o.Pending, o.Decided}, "[{2 600000 600000 600000} {3 120000 600000 600000}]")
	w.same([]int{o.Resolved, o.Automatic, o.Expired, o.Withdrawn}, "[5 1 0 1]")
	w.same(o.Deciders, "[{helpdesk 2 0 0} {controller 0 1 0} {treasurer 1 0 0}]")
	counts := func(rules []contracts.RuleTally) (all []string) {
		for _, r := range rules {
			all = append(all, fmt.Sprint(r.Asked, r.Approved, r.Edited, r.Refused, r.Undecided))
		}
		return all
	}
	w.same([]any{counts(o.Rules), counts(o.AlwaysApproved)}, "[[2 2 0 0 0 2 0 0 1 1] [2 2 0 0 0]]")
	w.contains(o.AlwaysApproved[0].Rule, "<= 500")
	period := contracts.OverviewInput{Since: waiting.CreatedAt.Add(time.Minute), Until: waiting.CreatedAt.Add(2 * time.Minute)}
	w.same(overview(period).Decided, "{1 60000 60000 60000}")

	// The edit hands the request to the other rule, but it is the first rule whose request needed an edit.
	w.approveAs(got(w.editAs("helpdesk", edited, "700"))(w), "treasurer", "controller")
	o = overview(contracts.OverviewInput{})
	w.same([]any{counts(o.Rules), o.AlwaysApproved}, "[[3 2 1 0 0 2 0 0 1 1] []]")
	w.restart(0)
	w.sameJSON(overview(contracts.OverviewInput{}), o)
}
