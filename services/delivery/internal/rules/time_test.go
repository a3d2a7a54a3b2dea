package rules_test

import (
	"errors"
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/delivery/internal/rules"
)

func (w *world) timed(text string) contracts.FileInput {
	in := draft(text)
	in.AutoSendAfter = w.now.Add(minDelay)
	return in
}

// fires reports whether a tick asks for o's timed approval.
func (w *world) fires(id string, tick rules.Tick) bool {
	asked := len(w.questions)
	w.must(w.on(id, tick))
	if next := w.Next(w.get(id), false); !next.IsZero() && !next.After(w.now) {
		w.Fatal("the obligation is still due, so the timer would spin")
	}
	return len(w.questions) > asked && w.questions[asked].AutoAfterMS == minDelay.Milliseconds()
}

func TestATimedApprovalMustBeAllowedAndFarEnoughOff(t *testing.T) {
	w := newWorld(t)
	early, late := w.timed("Hello"), w.timed("Hello")
	early.AutoSendAfter, late.SendBy = early.AutoSendAfter.Add(-time.Millisecond), late.AutoSendAfter
	w.same(w.fileRefused(agent, early, contracts.Invalid).Field, "auto_send_after")
	w.same(w.fileRefused(agent, late, contracts.Invalid).Field, "auto_send_after")
	w.configure(func(p *rules.Platform) { p.AutoSendMinDelay = 0 })
	w.same(w.fileRefused(agent, w.timed("Hello"), contracts.Invalid).Field, "auto_send_after")
}

func TestATimedApprovalFiresOnceAndTakesTheNormalPath(t *testing.T) {
	w := newWorld(t)
	o := w.file(w.timed("Hello"))
	w.pass(minDelay - time.Millisecond)
	w.same(w.fires(o.ID, rules.Tick{}), false)
	w.pass(time.Millisecond)
	w.same([]bool{w.fires(o.ID, rules.Tick{}), w.fires(o.ID, rules.Tick{})}, "[true false]")
	w.same([]any{string(w.questions[1].Content), w.questions[1].Revision > w.questions[0].Revision}, []any{string(w.questions[0].Content), true})
	w.hasState(o.ID, "drafted")
	w.take(w.answer(o, "approved", "auto-ttl"))
	w.must(w.claim(o.ID, "k"))
}

func TestPeopleGetTheDelayAgainAfterEachStart(t *testing.T) {
	w := newWorld(t)
	o := w.file(w.timed("Hello"))
	for range 2 { // the second time, it was asked for just before a crash
		w.pass(time.Hour)
		w.Started = w.now
		w.pass(minDelay - time.Millisecond)
		w.same(w.fires(o.ID, rules.Tick{}), false)
		w.pass(time.Millisecond)
		w.same(w.fires(o.ID, rules.Tick{}), true)
	}
}

func TestWhatHoldsATimedApproval(t *testing.T) {
	earlier := func(f func(w *world, o *rules.Obligation)) func(*world) {
		return func(w *world) { f(w, w.file(draft("Earlier"))) }
	}
	rejected := earlier(func(w *world, o *rules.Obligation) { w.decide(o, "rejected") })
	for name, c := range map[string]struct {
		before, after func(*world)
		tick          rules.Tick
		fires         bool
	}{
		"nothing":                 {fires: true},
		"a warning":               {before: func(w *world) { w.baseline.Unavailable = true }},
		"a revoked filer":         {tick: rules.Tick{FilerRevoked: true}},
		"a later unknown":         {tick: rules.Tick{Traffic: rules.Traffic{Unknown: true}}},
		"the setting is gone":     {after: func(w *world) { w.configure(func(p *rules.Platform) { p.AutoSendMinDelay = 0 }) }},
		"a rejection":             {before: rejected},
		"requested changes":       {before: earlier(func(w *world, o *rules.Obligation) { w.decide(o, "changes_requested") })},
		"a revocation":            {before: earlier(func(w *world, o *rules.Obligation) { w.must(w.revoke(o.ID)) })},
		"a person's cancellation": {before: earlier(func(w *world, o *rules.Obligation) { w.decide(o, "cancelled") })},
		"its own cancellation":    {before: earlier(func(w *world, o *rules.Obligation) { w.take(w.answer(o, "cancelled", "agent")) }), fires: true},
		"an edit": {before: earlier(func(w *world, o *rules.Obligation) {
			w.take(w.edited(o, func(c *contracts.DraftContent) { c.Text = "Better" }))
		})},
		"an edit that a re-filing cut short": {before: earlier(func(w *world, o *rules.Obligation) {
			w.file(draft("Replaced"))
			a := w.answer(o, "superseded", "")
			a.EditedBy = "reviewer"
			w.take(a)
		})},
		"a rejection that a re-filing overtook": {before: earlier(func(w *world, o *rules.Obligation) {
			w.file(draft("Replaced"))
			w.decide(o, "rejected")
		})},
		"a rejection, and then an approval":  {before: func(w *world) { rejected(w); w.approved(draft("Good")) }, fires: true},
		"a stopped timer before a re-filing": {before: earlier(func(w *world, o *rules.Obligation) { w.must(w.stopTimer(o.ID)) })},
		"a re-filing without a time":         {after: func(w *world) { w.file(draft("Replaced")) }},
		"a re-filing with a later time":      {after: func(w *world) { w.pass(time.Millisecond); w.file(w.timed("Replaced")) }},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			if c.before != nil {
				c.before(w)
			}
			o := w.file(w.timed("Hello"))
			if c.after != nil {
				c.after(w)
			}
			w.now = o.Draft.Timed.After
			w.same(w.fires(o.ID, c.tick), c.fires)
		})
	}
}

func TestAnObjectionThatCrossesATimedApprovalStopsIt(t *testing.T) {
	w := newWorld(t)
	old := w.file(draft("Hello"))
	o := w.file(w.timed("Hello"))
	w.pass(minDelay)
	w.same(w.fires(o.ID, rules.Tick{}), true)
	w.decide(old, "rejected")
	w.take(w.answer(o, "approved", "auto-ttl"))
	w.hasState(o.ID, "closed no_snapshot")
}

func (w *world) stopTimer(id string) error { return w.on(id, rules.StopTimer{By: reviewer, ID: id}) }

func TestAStoppedTimerLeavesTheDraftToAPerson(t *testing.T) {
	w := newWorld(t)
	o := w.file(w.timed("Hello"))
	w.must(w.stopTimer(o.ID))
	stopped := w.get(o.ID).Version
	w.must(w.stopTimer(o.ID))
	w.pass(minDelay)
	w.same([]any{w.get(o.ID).Version, w.fires(o.ID, rules.Tick{})}, []any{stopped, false})
	w.decide(o, "approved")
	w.hasState(o.ID, "approved")
	w.same(errors.Is(w.stopTimer(o.ID), contracts.WrongState), true)
}

func TestAStoppedTimerLeavesTheRequestDueAtItsSendBy(t *testing.T) {
	w := newWorld(t)
	in := w.timed("Hello")
	in.SendBy = in.AutoSendAfter.Add(time.Hour)
	o := w.file(in)
	w.must(w.stopTimer(o.ID))
	first, again := w.questions[0], w.questions[1]
	w.same([]any{first.DueAt.Equal(in.AutoSendAfter), again.DueAt.Equal(in.SendBy), again.Revision > first.Revision}, "[true true true]")
	w.same([]any{again.ID, string(again.Content), again.AutoAfterMS}, []any{first.ID, string(first.Content), 0})
}

func TestAStopThatCrossesATimedApprovalReleasesNothing(t *testing.T) {
	w := newWorld(t)
	o := w.file(w.timed("Hello"))
	w.pass(minDelay)
	w.same(w.fires(o.ID, rules.Tick{}), true)
	w.must(w.stopTimer(o.ID))
	w.take(w.answer(o, "approved", "auto-ttl"))
	w.hasState(o.ID, "closed no_snapshot")
}
