package rules_test

import (
	"strings"
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/approval/internal/rules"
	"github.com/countersign/countersign/services/internal/text"
	"github.com/countersign/countersign/services/internal/work"
)

func (w *world) draft() work.Question {
	return work.Question{
		ID: w.newID(), Revision: 1, From: "delivery", Origin: work.OriginDraft, Owner: "admin",
		Kind: contracts.KindReview, Title: "Send this?", Content: raw(`{"to":{"a":1.0,"b":2},"subject":"Hi","text":"Hello"}`),
		Edits: map[string]text.Limit{
			"subject": {Optional: true, MaxChars: 5},
			"text":    {Multiline: true, MaxBytes: 20, Forbidden: []text.Pattern{{Pattern: `(?i)secret`, Reason: "no secrets"}}},
		},
	}
}

func (w *world) ask(q work.Question) {
	w.t.Helper()
	w.must(w.apply(rules.Ask{Question: q}, q.ID))
}

func withdrawn(q work.Question) work.Question {
	q.Revision, q.Withdrawn = q.Revision+1, true
	return q
}

func TestAServiceAsksOnBehalfOfAPrincipal(t *testing.T) {
	w := newWorld(t)
	q := w.draft()
	w.ask(q)
	w.ask(q)
	w.same(w.newEvents(), "requested run_paused")
	w.same([]any{w.events[0].Data.Owner, w.request(q.ID).Origin, w.run(q.ID).UsesCapacity()}, []any{"admin", "draft", false})

	w.pass(400 * 24 * time.Hour) // a draft's request has no deadline
	w.refused(w.approve(admin, q.ID), contracts.Forbidden)
	w.must(w.approve(reviewer, q.ID))
	_, err := w.tryResume(admin, q.ID, "key")
	w.refused(err, contracts.Forbidden)

	w.ask(withdrawn(q)) // too late
	w.same(len(w.answers), 1)
	answer := w.answers[0]
	w.same([]any{answer.State, answer.Digest, answer.Decision.By, answer.Signers, string(answer.Content), answer.EditedBy},
		[]any{"approved", w.request(q.ID).Digest, "reviewer", []string{"reviewer"}, string(q.Content), ""})
}

func TestContentCannotMakeARequestADraft(t *testing.T) {
	w := newWorld(t)
	id := w.open(contracts.OpenInput{Content: w.draft().Content})
	q := withdrawn(w.draft())
	q.ID = id
	w.ask(q)
	w.must(w.approve(reviewer, id))
	w.same([]any{w.request(id).Origin, len(w.answers)}, []any{"", 0})
}

func TestAWithdrawalWinsInAnyOrder(t *testing.T) {
	for _, order := range []string{"ask withdraw", "withdraw ask", "ask withdraw ask withdraw", "withdraw withdraw ask ask"} {
		w := newWorld(t)
		q := w.draft()
		for message := range strings.FieldsSeq(order) {
			w.ask(map[string]work.Question{"ask": q, "withdraw": withdrawn(q)}[message])
		}
		w.states("superseded", q.ID)
		w.refused(w.approve(reviewer, q.ID), contracts.Stale)
		w.same([]any{len(w.answers), w.answers[0].State}, []any{1, "superseded"})
	}
}

func TestAQuestionIsAnsweredAndNeverRefused(t *testing.T) {
	w := newWorld(t)
	endless, late := w.draft(), w.draft()
	endless.Origin = "challenge"
	late.Origin, late.Deadline = "challenge", w.now
	w.ask(endless)
	w.ask(late)
	w.same([]any{w.answers[0].State, w.answers[1].State}, []any{"cancelled", "expired"})
}

func TestAnEditOfAServicesContentIsCleanedAndChecked(t *testing.T) {
	w := newWorld(t)
	q := w.draft()
	q.Quorum = 2
	w.ask(q)
	const to = `"to":{"b":2,"a":1.0}`
	for edit, field := range map[string]string{
		`"Hello"`: "edited_content",
		`{"to":{"a":1.0,"b":3},"subject":"Hi","text":"Hello"}`:    "edited_content.to",
		`{"subject":"Hi","text":"Hello"}`:                         "edited_content.to",
		`{` + to + `,"subject":"Hi","text":"Hello","cc":"x"}`:     "edited_content.cc",
		`{` + to + `,"subject":"Hi"}`:                             "edited_content.text",
		`{` + to + `,"subject":"Hi","text":7}`:                    "edited_content.text",
		`{` + to + `,"subject":"Hi","text":" \u0000\n"}`:          "edited_content.text",
		`{` + to + `,"subject":"Hi","text":"a SEC\u0007RET one"}`: "edited_content.text",
		`{` + to + `,"subject":"Hi there","text":"Hello"}`:        "edited_content.subject",
	} {
		w.same(w.refused(w.edit(reviewer, q.ID, edit), contracts.Invalid).Field, field)
	}
	w.refused(w.edit(reviewer, q.ID, `{`+to+`,"subject":"Hi","text":"ééééééééééé"}`), contracts.TooLarge)
	w.same(len(w.request(q.ID).Edits), 0)

	w.must(w.edit(reviewer, q.ID, `{`+to+`,"subject":" é\n\té ","text":"A\r\n\u001bB"}`))
	w.must(w.approve(treasurer, q.ID))
	const cleaned = `{"subject":"é é","text":"A\nB","to":{"a":1.0,"b":2}}`
	view := w.request(q.ID).View()
	view.Content = raw(cleaned)
	w.same([]any{string(w.answers[0].Content), w.answers[0].Digest, w.answers[0].EditedBy}, []any{cleaned, view.ComputeDigest(), "reviewer"})
}

func TestATimedApprovalNeedsAnUntouchedRequestThatPeopleCouldSee(t *testing.T) {
	for name, c := range map[string]struct {
		before func(w *world, q work.Question)
		upFor  time.Duration
		want   string
	}{
		"untouched":   {func(w *world, q work.Question) { w.ask(q) }, time.Minute, "approved"},
		"just up":     {func(w *world, q work.Question) { w.ask(q) }, time.Minute - time.Millisecond, "pending"},
		"never shown": {func(*world, work.Question) {}, time.Minute, "pending"},
		"voted":       {func(w *world, q work.Question) { w.ask(q); w.must(w.approve(treasurer, q.ID)) }, time.Minute, "pending"},
		"edited": {func(w *world, q work.Question) {
			w.ask(q)
			w.must(w.edit(treasurer, q.ID, `{"to":{"a":1.0,"b":2},"subject":"Hi","text":"Bye"}`))
		}, time.Minute, "pending"},
		"withdrawn":     {func(w *world, q work.Question) { w.ask(q); w.ask(withdrawn(q)) }, time.Minute, "superseded"},
		"other content": {func(w *world, q work.Question) { q.Content = raw(`{}`); w.ask(q) }, time.Minute, "pending"},
		"not a draft": {func(w *world, q work.Question) {
			q.Origin, q.Deadline = "challenge", w.now.Add(time.Hour)
			w.ask(q)
		}, time.Minute, "pending"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			q := w.draft()
			q.Role, q.Quorum = "finance", 2
			c.before(w, q)
			q.Revision, q.AutoAfterMS = 3, 60_000
			for range 2 {
				w.must(w.apply(rules.Ask{Question: q, Started: w.now.Add(-c.upFor)}, q.ID))
			}
			if w.states(c.want, q.ID); c.want == "approved" {
				w.same([]any{len(w.answers), w.answers[0].Decision.By, string(w.answers[0].Content)}, []any{1, "auto-ttl", string(q.Content)})
			}
		})
	}
}
