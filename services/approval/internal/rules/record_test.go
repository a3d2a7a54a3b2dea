package rules_test

import (
	"strings"
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/approval/internal/rules"
)

func TestInvalidRecordsAreKnown(t *testing.T) {
	for want, damage := range map[string]func(*rules.Record){
		"neither":            func(r *rules.Record) { *r = rules.Record{} },
		"belong together":    func(r *rules.Record) { r.Run = nil },
		"lacks an id":        func(r *rules.Record) { r.Request.RunID = "x" },
		"unknown state":      func(r *rules.Record) { r.Request.State = "granted" },
		"match its digest":   func(r *rules.Record) { r.Request.Title = "Another question" },
		"without a deadline": func(r *rules.Record) { r.Request.Deadline = time.Time{} },
		"without a vote":     func(r *rules.Record) { r.Request.State, r.Request.Votes = contracts.StateApproved, nil },
		"without its quorum": func(r *rules.Record) { r.Request.State = contracts.StateApproved },
		"with open requests": func(r *rules.Record) { r.Run.Ended = contracts.RunFailed },
	} {
		w := newWorld(t)
		id := w.open(contracts.OpenInput{Quorum: 2})
		w.must(w.approve(reviewer, id))
		rec := w.record(id)
		damage(&rec)
		if err := rec.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestRecordsFromDifferentMomentsAreNotWhole(t *testing.T) {
	w := newWorld(t)
	run := w.startRun(contracts.PresentOne)
	id := w.open(contracts.OpenInput{RunID: run})
	pending := w.state([]string{id})
	w.must(w.approve(reviewer, id))
	approved := w.state([]string{id})
	w.resume(id)
	resumed := w.state([]string{id})

	w.same(rules.State{Run: approved.Run, Requests: pending.Requests}.Consistent(), false)
	w.same(rules.State{Run: pending.Run, Requests: approved.Requests}.Consistent(), false)
	w.same(rules.State{Run: resumed.Run, Requests: pending.Requests}.Consistent(), false)
}

// A stored key is compared with input that later releases decode.
func TestTheFingerprintOfAKeyNeverChanges(t *testing.T) {
	w := newWorld(t)
	id := w.open(contracts.OpenInput{Key: "k", Content: raw(`{"a":1}`), Escalate: []contracts.Escalation{{Role: "audit"}}})
	w.same(w.request(id).Fingerprint, "5ff8ca26aa91a8d9aded76440d51e310a1b4bddaec87ae8e90ed9e45eb62ea94")
}
