package rules_test

import (
	"strings"
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/delivery/internal/rules"
	"github.com/countersign/countersign/services/internal/record"
)

func TestADecisionHasOneClaimAndAClaimOneBegin(t *testing.T) {
	w := newWorld(t)
	o := w.file(draft("Hello"))
	w.refused(w.claim(o.ID, "k"), contracts.WrongState)
	w.decide(o, "approved")
	w.refused(w.begin(o.ID, ""), contracts.Forbidden)
	w.must(w.claim(o.ID, "k"))
	w.unchanged(func() {
		w.must(w.claim(o.ID, "k"))
		w.refused(w.claim(o.ID, "other"), contracts.ClaimActive)
		w.refused(w.begin(o.ID, "other"), contracts.Forbidden)
		w.refused(w.complete(o.ID, "k", "m1"), contracts.WrongState)
		w.refused(w.markFailed(o.ID, "k"), contracts.WrongState)
	})
	w.must(w.begin(o.ID, "k"))
	w.unchanged(func() {
		w.refused(w.begin(o.ID, "k"), contracts.WrongState)
		w.refused(w.cancelClaim(o.ID, "k"), contracts.WrongState)
		w.refused(w.complete(o.ID, "k", " "), contracts.Invalid)
		w.refused(w.complete(o.ID, "other", "m1"), contracts.Forbidden)
		w.refused(w.reconcile(o.ID, "m1"), contracts.WrongState)
		w.refused(w.abandon(o.ID), contracts.WrongState)
	})
	w.must(w.complete(o.ID, "k", "m1"))
	w.unchanged(func() {
		w.must(w.complete(o.ID, "k", "m1"))
		w.refused(w.complete(o.ID, "k", "m2"), contracts.WrongState)
		w.refused(w.claim(o.ID, "other"), contracts.WrongState)
		w.refused(w.markUnknown(o.ID, "k"), contracts.WrongState)
		w.refused(w.revoke(o.ID), contracts.WrongState)
	})
	w.hasState(o.ID, "sent delivered")
	w.same(*w.get(o.ID).Receipt, contracts.Receipt{ID: w.get(o.ID).Decision.ID, Coordinate: "m1", At: w.now, By: "host"})
	w.same(w.newEvents(), "filed approved claimed dispatching sent")
}

func TestWhatIsNotTheSnapshotCannotClaimOrBegin(t *testing.T) {
	other := record.NewBody([]byte(`"Other"`))
	for name, alter := range map[string]func(*rules.Obligation){
		"epoch":           func(o *rules.Obligation) { o.Draft.Epoch++ },
		"text":            func(o *rules.Obligation) { o.Draft.Text = other },
		"text and hash":   func(o *rules.Obligation) { o.Draft.Text, o.Draft.SHA256 = other, record.Sum([]byte("Other")) },
		"both texts":      func(o *rules.Obligation) { o.Draft.Text, o.Snapshot.Text = other, other },
		"snapshot's text": func(o *rules.Obligation) { o.Snapshot.Text = other },
		"hash":            func(o *rules.Obligation) { o.Draft.SHA256 = strings.Repeat("0", 64) },
		"subject":         func(o *rules.Obligation) { o.Draft.Subject = "Other" },
		"platform":        func(o *rules.Obligation) { o.Destination.Platform = "mail" },
		"channel":         func(o *rules.Obligation) { o.Destination.Channel = "Orders" },
		"thread":          func(o *rules.Obligation) { o.Destination.Thread = "7" },
		"decision":        func(o *rules.Obligation) { o.Decision.ID = o.ID },
		"obligation":      func(o *rules.Obligation) { o.Snapshot.ObligationID = o.Decision.ID },
	} {
		for _, step := range []string{"claim", "begin"} {
			t.Run(name+" at "+step, func(t *testing.T) {
				w := newWorld(t)
				id, try := w.approved(draft("Hello")), w.claim
				if step == "begin" {
					w.must(w.claim(id, "k"))
					try = w.begin
				}
				rec := w.record(id)
				alter(rec.Obligation)
				w.records[id] = w.encode(rec)
				w.unchanged(func() { w.refused(try(id, "k"), contracts.Stale) })
			})
		}
	}
}

func TestWithoutASnapshotNothingIsSent(t *testing.T) {
	w := newWorld(t)
	id := w.approved(draft("Hello"))
	rec := w.record(id)
	rec.Obligation.Snapshot = nil
	w.records[id] = w.encode(rec)
	w.unchanged(func() { w.refused(w.claim(id, "k"), contracts.WrongState) })
}

func TestTheConfigurationIsCheckedAgainAtClaimAndAtBegin(t *testing.T) {
	for name, change := range map[string]func(*rules.Platform){
		"blocked":     func(p *rules.Platform) { p.Blocked = rules.Channels([]string{"ORDERS"}) },
		"not allowed": func(p *rules.Platform) { p.Allowed = rules.Channels([]string{}) },
		"built in":    func(p *rules.Platform) { p.External = false },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			id, was := w.approved(draft("Hello")), w.Platforms["bot"]
			for _, try := range []func(id, key string) error{w.claim, w.begin} {
				w.configure(change)
				w.unchanged(func() { w.refused(try(id, "k"), contracts.Forbidden) })
				w.Platforms["bot"] = was
				w.must(try(id, "k"))
			}
		})
	}
	w := newWorld(t)
	id := w.approved(draft("Hello"))
	for _, by := range []contracts.Principal{rules.Worker, {Name: "tied", Kind: contracts.Host, Platforms: []string{"mail"}}} {
		w.refused(w.on(id, rules.Claim{By: by, Token: "k", ClaimInput: contracts.ClaimInput{ID: id, Key: "k"}}), contracts.Forbidden)
	}
	w.configure(func(p *rules.Platform) { p.Limits.Text.MaxBytes = 2 })
	w.refused(w.claim(id, "k"), contracts.TooLarge)
}

func TestASendWithoutAnOutcomeTurnsUnknownAndStaysSo(t *testing.T) {
	w := newWorld(t)
	id := w.at(contracts.ClaimDispatching)
	w.same(w.Next(w.get(id), false), w.now.Add(sendTimeout))
	w.pass(sendTimeout - time.Millisecond)
	w.unchanged(func() { w.must(w.on(id, rules.Tick{})) })
	w.pass(time.Millisecond)
	w.refused(w.markFailed(id, "k"), contracts.WrongState) // with or without a timer
	w.hasState(id, "approved unknown")

	w.pass(10 * 365 * 24 * time.Hour)
	w.unchanged(func() {
		w.must(w.on(id, rules.Tick{}))
		w.must(w.markUnknown(id, "k"))
		w.refused(w.claim(id, "other"), contracts.ClaimActive)
		w.refused(w.begin(id, "k"), contracts.WrongState)
		w.refused(w.cancelClaim(id, "k"), contracts.WrongState)
		w.decide(w.get(id), "approved")
	})
	w.same([]any{w.newEvents(), w.Next(w.get(id), false).IsZero()}, []any{"unknown", true})
}

func TestUnknownEndsByEvidenceAlone(t *testing.T) {
	w := newWorld(t)
	id := w.at(contracts.ClaimUnknown)
	w.refused(w.on(id, rules.Reconcile{By: reviewer, ReconcileInput: contracts.ReconcileInput{ID: id, Coordinate: "m1"}}), contracts.Invalid)
	w.refused(w.reconcile(id, ""), contracts.Invalid)
	w.must(w.reconcile(id, "m1"))
	w.hasState(id, "sent delivered")
	w.same([]any{w.get(id).Receipt.Reconciled, w.get(id).Receipt.Evidence}, []any{true, "In the sent folder"})

	id = w.at(contracts.ClaimUnknown)
	w.must(w.complete(id, "k", "m2"))
	w.same([]any{w.get(id).Receipt.Reconciled, w.newEvents()}, []any{true, "sent"})
}

func TestAbandoningFreesTheSlotAndWarnsUntilAPersonHasApprovedAgain(t *testing.T) {
	w := newWorld(t)
	id := w.at(contracts.ClaimUnknown)
	w.must(w.abandon(id))
	w.unchanged(func() { w.must(w.abandon(id)) })
	w.hasState(id, "closed abandoned unknown")

	w.file(draft("Again"))
	next := w.file(draft("Filing twice does not wash it"))
	w.take(w.answer(next, "cancelled", "agent"))
	next = w.file(draft("Nor does cancelling"))
	w.same(codes(next.Draft.Warnings), "[unknown_delivery]")
	w.decide(next, "approved")
	w.same(codes(w.file(draft("Later")).Draft.Warnings), "[]")

	w.must(w.reconcile(id, "found after all"))
	w.hasState(id, "sent delivered")
}

func TestFailingCancellingAndRevokingSpendTheDecision(t *testing.T) {
	for want, end := range map[string]func(*world) (string, func() error){
		"closed failed failed": func(w *world) (string, func() error) {
			id := w.at(contracts.ClaimDispatching)
			return id, func() error { return w.markFailed(id, "k") }
		},
		"closed claim_cancelled cancelled": func(w *world) (string, func() error) {
			id := w.at(contracts.ClaimClaimed)
			return id, func() error { return w.cancelClaim(id, "k") }
		},
		"closed revoked cancelled": func(w *world) (string, func() error) {
			id := w.at(contracts.ClaimClaimed)
			return id, func() error { return w.revoke(id) }
		},
		"closed revoked": func(w *world) (string, func() error) {
			id := w.approved(draft("Hello"))
			return id, func() error { return w.revoke(id) }
		},
	} {
		t.Run(want, func(t *testing.T) {
			w := newWorld(t)
			id, call := end(w)
			w.must(call())
			w.hasState(id, want)
			w.unchanged(func() {
				w.must(call())
				w.refused(w.claim(id, "other"), contracts.WrongState)
				w.same([]bool{w.begin(id, "k") != nil, w.complete(id, "k", "m") != nil}, "[true true]")
			})
			w.same([]any{w.get(id).Snapshot != nil, w.file(draft("Hello")).ID != id}, "[true true]")
		})
	}
}

func TestAClaimFreezesItsSlot(t *testing.T) {
	for _, state := range []contracts.ClaimState{"claimed", "dispatching", "unknown"} {
		w := newWorld(t)
		first, second := w.approved(draft("One")), w.approved(draft("Two"))
		w.must(w.claim(first, "k"))
		if state != "claimed" {
			w.must(w.begin(first, "k"))
		}
		if state == "unknown" {
			w.must(w.markUnknown(first, "k"))
		}
		w.same(w.fileRefused(agent, draft("Three"), contracts.ClaimActive).RecordID, first)
		w.same(w.fileRefused(stranger, draft("Three"), contracts.ClaimActive).RecordID, "")
		w.refused(w.claim(second, "k"), contracts.ClaimActive)
		w.same([]any{w.view(first).Text, len(w.view(first).Refused) > 0}, []any{"One", state != "claimed"})
	}
}

func TestWhatCameTooLateIsKeptForWhoeverReconciles(t *testing.T) {
	w := newWorld(t)
	id := w.at(contracts.ClaimDispatching)
	w.refused(w.revoke(id), contracts.ClaimActive)
	w.fileRefused(agent, draft("Not this"), contracts.ClaimActive)
	long := strings.Repeat("But this. ", 500)
	w.fileRefused(stranger, draft(long), contracts.ClaimActive)
	w.unchanged(func() { w.fileRefused(stranger, draft(long), contracts.ClaimActive) })

	kept := w.get(id).Refused
	w.same([]any{len(kept), kept[0].Verb, kept[0].Evidence, kept[1].By, w.text(kept[1].Body)}, []any{2, "revoke", "Wrong price", "stranger", long})
	w.same(w.get(id).View(agent).Refused, "[]")
	w.must(w.complete(id, "k", "m1"))
}

func TestAnApprovalThatHasNotBegunBySendByIsClosed(t *testing.T) {
	for _, c := range []struct {
		before []string
		want   string
	}{
		{nil, "closed send_by_passed"},
		{[]string{"approve"}, "closed send_by_passed"},
		{[]string{"approve", "claim"}, "closed send_by_passed cancelled"},
		{[]string{"approve", "claim", "begin"}, "approved dispatching"},
	} {
		w := newWorld(t)
		in := draft("Hello")
		in.SendBy = w.now.Add(time.Hour)
		o := w.file(in)
		steps := []func() error{
			func() error { w.decide(o, "approved"); return nil },
			func() error { return w.claim(o.ID, "k") },
			func() error { return w.begin(o.ID, "k") },
		}
		w.pass(time.Hour - time.Millisecond)
		for i, step := range steps {
			if i == len(c.before) {
				w.pass(time.Millisecond)
			}
			if err := step(); i < len(c.before) {
				w.must(err)
			}
		}
		w.pass(time.Second)
		w.must(w.on(o.ID, rules.Tick{}))
		w.hasState(o.ID, c.want)
	}
}
