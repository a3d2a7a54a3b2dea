package systemtest

import (
	"errors"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/countersign/countersign/contracts"
)

func TestUpToHoldsForRacingCallsOnTwoReplicasAndAcrossARestart(t *testing.T) {
	w := newShop(t)
	replica := w.addReplica()
	var allowed atomic.Int64
	var all errgroup.Group
	for i := range 100 {
		all.Go(func() error {
			in := refundOf("50")
			in.Key = strconv.Itoa(i)
			r, err := w.agent.Open(w.ctx, in)
			for errors.Is(err, contracts.Unavailable) && w.ctx.Err() == nil { // The calls queue for one record.
				r, err = w.agent.Open(w.ctx, in)
			}
			if err == nil && r.State == contracts.StateApproved {
				allowed.Add(1)
			}
			return err
		})
	}
	w.must(all.Wait())
	w.same(allowed.Load(), 4)
	w.must(replica.Stop())

	w.restart(24*time.Hour - time.Millisecond)
	w.same(w.refunds("0.01"), "[support:1]")
	w.clock.Advance(time.Millisecond)
	w.same(w.refunds("50", "50", "50", "49.99", "0.02", "0.01"), "[allowed allowed allowed allowed support:1 allowed]")
}

func TestEachPrincipalHasItsOwnAllowance(t *testing.T) {
	w := newShop(t)
	w.setRules("sum: amount, max: 200", "count: 2")
	keyed := refundOf("1")
	keyed.Key = "order 1042"
	for range 3 {
		w.same(termsOf(got(w.agent.Open(w.ctx, keyed))(w)), "allowed")
	}
	w.same(w.refunds("400", "1", "1"), "[support:1 allowed support:1]")

	w.bind("host", "shop")
	w.same(termsOf(got(w.overNATS("host").Open(w.ctx, refundOf("1")))(w)), "allowed")
}

func TestNoNewRevisionResetsATotal(t *testing.T) {
	w := newShop(t)
	w.same(w.refunds("50", "50", "50", "40"), "[allowed allowed allowed allowed]")
	for _, change := range [][]string{
		{"rules:", "# A comment moves every rule.\nrules:"},
		{"> 0 <= 50", "> 0 <= 49"},
		{"allow: refund", "allow: [refund, repay]"},
		{"per: 24h", "per: 48h"},
		{"sum: amount, max: 200", "count: 4"},
	} {
		w.setRules(change...)
		w.same(w.refunds("20"), "[support:1]")
	}
	got(w.admin.PutRuleSet(w.ctx, contracts.PutRuleSetInput{Name: "copy", Source: shopRules}))(w)
	w.bind("agent", "copy")
	w.same(w.refunds("20", "10", "1"), "[support:1 allowed support:1]")
}

func TestANegativeValueDoesNotLowerATotal(t *testing.T) {
	w := newShop(t)
	w.setRules("<= 0", "< -5000", "> 0 <= 50", "<= 50")
	w.same(w.refunds("50", "50", "50", "-1000", "50", "1"), "[allowed allowed allowed allowed allowed support:1]")
}

func TestJudgingAnAllowedActionAgainDoesNotCountItTwice(t *testing.T) {
	w := newShop(t)
	opened := []*contracts.Request{w.refund("50"), w.refund("50"), w.refund("50")}
	w.setRules("> 0 <= 50", "> 1 <= 50")
	for _, r := range opened {
		w.proofOf(r)
	}
	last := w.refund("50")
	w.same([]any{termsOf(last), w.refunds("2")}, []any{"allowed", "[support:1]"})
	w.setRules()
	w.proofOf(last)
}

func TestAnAllowanceCannotBeSavedUp(t *testing.T) {
	w := newShop(t)
	inTime, late := w.refund("50"), w.refund("50")
	w.same(late.ResumeBy.Sub(late.CreatedAt), 24*time.Hour)
	w.clock.Advance(24*time.Hour - time.Millisecond)
	proof := w.proofOf(inTime)
	w.clock.Advance(time.Millisecond)
	out := got(w.resume(late))(w)
	w.same([]any{out.Outcome, len(out.Content), out.Proof}, []any{"expired", 0, ""})
	w.same(w.proofOf(inTime), proof)
}

func TestARequestPastTheBoundSaysWhyPeopleAreAsked(t *testing.T) {
	w := newShop(t)
	w.setRules("max: 200", "max: 10", "role: support}\n  -", "role: support, quorum: 2}\n  -")
	const why = "the call would exceed the up_to of the rule on line 13"
	w.same(w.refund("20").Rule.Text, why)
	w.same(got(w.editAs("helpdesk", w.refund("400"), "20"))(w).Rule.Text, why)
}

func TestAnEditThatReliesOnAnAllowanceCountsAgainstIt(t *testing.T) {
	w := newShop(t)
	editTo50 := func() string { return termsOf(got(w.editAs("helpdesk", w.refund("400"), "50"))(w)) }

	// Support may approve 50 without the rule that allows it, so these edits are not counted.
	for range 5 {
		w.same(editTo50(), "support:1")
	}
	w.setRules("defaults: {role: support}", "defaults: {role: finance}")
	w.same([]string{editTo50(), editTo50()}, "[support:1 support:1]")
	w.setRules("<= 500\"}, role: support", "<= 500\"}, quorum: 1", "defaults: {role: support}", "defaults: {role: support, quorum: 2}")
	w.same([]string{editTo50(), editTo50(), editTo50()}, "[support:1 support:1 support:2]")
	w.same(w.refunds("1"), "[support:2]")
}
