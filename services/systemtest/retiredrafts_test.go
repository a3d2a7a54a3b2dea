package systemtest

import (
	"archive/zip"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/text"
	"github.com/countersign/countersign/services/internal/topology"
	"github.com/countersign/countersign/services/maintenance"
)

const draftRetention = 30 * 24 * time.Hour

// compactDrafts compacts the stopped store and starts it again. If retiring is true, everything is past its age.
func (w *desk) compactDrafts(retiring bool) {
	w.Helper()
	if retiring {
		w.restart(0) // A start waits for the relays. A record with an event that is not published would be kept.
	}
	w.stop()
	var keep maintenance.Retention
	if retiring {
		keep.OlderThan = draftRetention
		w.clock.Advance(draftRetention + time.Hour)
	}
	got(maintenance.Compact(w.ctx, maintenance.Config{Dir: w.cfg.Dir, Clock: w.clock}, keep, quietly))(w)
	w.restart(0)
}

func TestACompactionLeavesNoByteOfAnErasedDraft(t *testing.T) {
	together(t, map[string]bool{"erased": false, "erased and retired": true}, func(t *testing.T, retiring bool) {
		w := startDesk(t, erasablePlatforms)
		_, upload := w.privateHistory()
		w.awaitEvents(9, contracts.EventNoticeDelivered)
		name, channel := text.Fold(erasableName), "files\n"+private+"@example.com"
		traces := []string{
			private, upload.ID, upload.SHA256, sha("File " + private), record.DeriveID("counterparty", name),
			record.DeriveID("slot", name+"\n"+channel), record.DeriveID("likeness", channel+"\n"+text.Fold(privateDraft("files", "rejected").Text)),
		}
		before := w.folderText()
		for _, trace := range traces {
			w.same([]any{trace, strings.Contains(before, trace)}, []any{trace, true})
		}

		w.eraseAll(contracts.EraseInput{Counterparty: erasableName})
		w.compactDrafts(retiring)
		after := w.folderText()
		for _, trace := range traces {
			if i := strings.Index(after, trace); i >= 0 {
				w.Errorf("the data folder still has %s, in %q", trace, after[max(i-300, 0):min(i+100, len(after))])
			}
		}
		w.is(failure(w.agent.File(w.ctx, privateDraft("files", "first"))), contracts.Gone)
		w.is(failure(w.agent.Signal(w.ctx, privateSignal())), contracts.Gone)
		if !retiring {
			w.showsNoPrivateDraft()
		}
	})
}

// An erasure finds nothing of a retired draft, so the retirement must leave nothing either. A subscriber that does not
// read keeps the draft's events in the outbox, and with them the place of its notices, which nobody takes.
func TestARetiredDraftLeavesNoTextAmongEventsThatAreHeldBack(t *testing.T) {
	together(t, map[string]string{"no notifier": "", "a notifier that is behind": erasablePlatforms}, func(t *testing.T, platforms string) {
		w := startDesk(t, platforms)
		s := got(w.admin.Subscribe(w.ctx, "absent", "delivery.filed"))(w)
		for name := range got(w.private().Stream(w.ctx, topology.Outbox))(w).ConsumerNames(w.ctx).Name() {
			if strings.HasPrefix(name, "notifier-notice") {
				w.pause(name)
			}
		}
		in := draft(byBot, "Text "+private)
		in.Counterparty, in.DataSubject = "Acme", "Person "+private
		in.Destination.Channel = private
		f := w.file(in)
		w.decideWith(f, contracts.Reject, "Comment "+private)
		w.eventually("both notices are published", func() bool { return len(w.outbox(topology.WorkPrefix+"notifier.notice")) == 2 })
		w.drain("approval-question", "delivery-answer")

		w.compactDrafts(true)
		w.is(failure(w.admin.GetObligation(w.ctx, f.ID)), contracts.Gone)
		w.same(w.eraseAll(contracts.EraseInput{DataSubject: in.DataSubject}), "[]")
		w.same(len(w.outbox(topology.WorkPrefix+"notifier.notice")), 0)
		w.lacks(w.folderText(), private)
		w.same(got(got(jetstream.New(w.plainNATS("admin")))(w).Consumer(w.ctx, s.Stream, s.Consumer))(w).CachedInfo().NumPending, 1)
	})
}

func TestADraftStaysWhileAnotherQuotesIt(t *testing.T) {
	w := startDesk(t, "")
	about := func(person string) contracts.FileInput {
		in := draftFor(person, byBot, "Shipped.")
		in.DataSubject = person
		return in
	}
	w.decideWith(w.file(about("Ann")), contracts.Reject, "Ann is "+private)
	w.drain("approval-question", "delivery-answer")
	quoting := w.file(about("Bob"))
	w.contains(quoting.Warnings[0].Detail, private)
	w.compactDrafts(true)

	w.revoke(quoting.ID, "Not needed")
	w.eventually("the withdrawal has arrived", func() bool { return w.state(quoting.ApprovalID).Resolved() })
	w.eraseAll(contracts.EraseInput{DataSubject: "Ann"})
	w.same(w.obligation(quoting.ID).ErasedAt.IsZero(), false)
	w.compactDrafts(false)
	w.lacks(w.folderText(), private)
	w.compactDrafts(true)
	w.is(failure(w.admin.GetObligation(w.ctx, quoting.ID)), contracts.Gone)
}

func TestADestinationThatWasRemovedHoldsEventsBackForADay(t *testing.T) {
	w := startDesk(t, erasablePlatforms)
	w.cfg.Settings = w.settings(t, "")
	w.restart(0)
	w.finish(contracts.OpenInput{})
	w.relaysCaughtUp()
	w.stop()
	w.clock.Advance(23 * time.Hour)
	w.same(w.compactStopped(time.Hour).HeldBackBy, "notifier-notice")
	w.clock.Advance(2 * time.Hour)
	w.same(w.compactStopped(time.Hour).HeldBackBy, "")
	w.restart(0)
	w.same(len(w.outbox(topology.Events)), 0)
}

func TestForgettingADraftMakesNoLaterOneEasierToRelease(t *testing.T) {
	type forgetting struct{ erase, compact, retire bool }
	together(t, map[string]forgetting{
		"erased":               {erase: true},
		"erased and compacted": {erase: true, compact: true},
		"erased and retired":   {erase: true, compact: true, retire: true},
		"retired":              {compact: true, retire: true},
	}, func(t *testing.T, f forgetting) {
		w := startDesk(t, "")
		timed := func(counterparty, channel, text string) contracts.FileInput {
			in := w.timed(counterparty, text, minDelay)
			in.Destination.Channel = channel
			return in
		}
		forget := func() {
			if f.erase {
				w.eraseAll(contracts.EraseInput{Counterparty: "Acme"})
			}
			if f.compact {
				w.compactDrafts(f.retire)
			}
		}
		w.decideWith(w.file(timed("Acme", "rejected", "Too cheap.")), contracts.Reject, private)
		revoked := w.file(timed("Acme", "revoked", "Too soon."))
		w.revoke(revoked.ID, "Not yet.")
		w.eventually("the withdrawal has arrived", func() bool { return w.state(revoked.ApprovalID).Resolved() })
		abandoned := w.abandoned(draft(byBot, "Did it arrive?"))
		w.settles(w.release(draft(byHook, "Routine.")), "sent delivered")
		forget()

		sameText := w.file(timed("Another name", "rejected", "too  cheap."))
		w.same(sameText.AutoSendHeld != "", true)
		w.contains(w.file(timed("Another name", "revoked", "Too soon.")).AutoSendHeld, "the same text")
		w.same(w.file(timed("Unrelated", "rejected", "Something else.")).AutoSendHeld, "")
		repeat := w.file(draftFor("Another name", byHook, "Routine."))
		if !f.retire {
			w.same([]any{warnings(sameText), warnings(repeat)}, "[[repeats_rejected] [repeats_sent]]")
			w.lacks(sameText.Warnings[0].Detail, private)
			w.decideWith(sameText, contracts.Approve, "")
			w.settles(sameText.ID, "sent delivered")
			w.same(w.file(timed("A third name", "rejected", "Too cheap.")).AutoSendHeld, "")
		}

		w.hasState(abandoned, "closed abandoned unknown")
		w.same(warnings(w.file(draftFor("Another name", byBot, "Hello"))), "[unknown_delivery]")
		warned := w.file(draft(byBot, "Hello again"))
		w.same(warnings(warned), "[unknown_delivery]")
		w.decideWith(warned, contracts.Approve, "")
		w.revoke(warned.ID, "Not needed.")
		w.same(warnings(w.file(draftFor("A third name", byBot, "Goodbye"))), "[]")

		// A person's approval ends the objection on a slot, and that too outlasts the slot's record.
		sameSlot := w.file(timed("Acme", "revoked", "Reworded."))
		w.contains(sameSlot.AutoSendHeld, "a draft to this recipient")
		w.decideWith(sameSlot, contracts.Approve, "")
		w.settles(sameSlot.ID, "sent delivered")
		forget()
		w.same(w.file(timed("Acme", "revoked", "Something new.")).AutoSendHeld, "")
	})
}

func TestADraftIsRetiredWithAllThatItNeedsAndNothingElse(t *testing.T) {
	w := newDesk(t, erasablePlatforms)
	signal := func(summary string) string {
		return got(w.agent.Signal(w.ctx, contracts.SignalInput{Counterparty: "Acme", Destination: byMail, Summary: summary}))(w).ID
	}
	old := privateDraft("files", "old")
	old.SignalObligationID, old.Attachments = signal("Answered"), &attachments{{Name: "old.txt", Data: []byte(private)}}
	sent := w.settles(w.release(old), "sent delivered")
	waiting := fullMail(byMail)
	waiting.Key, waiting.SignalObligationID = "waiting", signal("Being answered")
	first := w.file(waiting)
	current := w.file(draft(byMail, "Without the file"))
	failed := w.refused(draft(byHook, "Try again"))
	uncopied := w.begun(draftFor("Other", byBot, "Give up"))
	got(w.host.MarkFailed(w.ctx, contracts.MarkFailedInput{ID: uncopied.ID, Token: uncopied.Token, Evidence: "Bounced"}))(w)
	copied := got(w.reviewer.FileAgain(w.ctx, failed))(w)
	held := draftFor("Held", byHook, "Evidence")
	held.DataSubject = "Ada"
	exempt := w.settles(w.release(held), "sent delivered").ID
	got(w.admin.AddLegalHold(w.ctx, contracts.AddLegalHoldInput{DataSubject: "Ada", Reason: "A case"}))(w)
	got(w.host.PutCounterparty(w.ctx, contracts.PutCounterpartyInput{Name: "Recorded"}))(w)
	w.awaitEvents(5, contracts.EventNoticeDelivered)
	w.compactDrafts(true)

	w.same(strings.Contains(w.folderText(), private), false)
	w.is(failure(w.admin.GetObligation(w.ctx, sent.ID)), contracts.Gone)
	w.is(failure(w.admin.Get(w.ctx, sent.ApprovalID)), contracts.Gone)
	w.is(failure(w.admin.Erase(w.ctx, contracts.EraseInput{ID: sent.ID})), contracts.Gone)
	w.is(failure(w.agent.File(w.ctx, old)), contracts.Gone)
	w.is(failure(w.reviewer.FileAgain(w.ctx, uncopied.ID)), contracts.Gone)
	w.same(w.obligation(failed).Text, "Try again")
	old.Key = "new"
	w.same(w.is(failure(w.agent.File(w.ctx, old)), client.ErrNotFound).Field, "signal_obligation_id")
	reviewer := w.signedIn("reviewer")
	reviewer.visit("GET /obligations/"+sent.ID).expect(410, "no longer kept")
	reviewer.visit("GET /requests/"+copied.ApprovalID).expect(200, "Try again")

	w.same([]any{w.file(waiting).ID, w.state(first.ApprovalID), w.obligation(waiting.SignalObligationID).HandledBy}, []any{first.ID, "superseded", first.ID})
	file := got(w.agent.Download(w.ctx, contracts.DownloadPartInput{ID: first.ID, SHA256: sha(invoice), ApprovalID: first.ApprovalID}))(w)
	w.same([]any{string(file), w.obligation(exempt).Text}, []any{invoice, "Evidence"})
	got(w.host.GetCounterparty(w.ctx, "Recorded"))(w)
	for _, f := range []*contracts.Filing{current, copied} {
		w.decideWith(f, contracts.Approve, "")
		w.settles(f.ID, "sent delivered")
	}
}

func TestACallbackOutlastsItsAgeAndIsNotPostedAgainOnceRetired(t *testing.T) {
	w := newBilling(t)
	r := w.stick()
	got(w.agent.Resume(w.ctx, contracts.ResumeInput{ID: r.ID, Key: "once"}))(w)
	resolution := w.outbox(topology.WorkPrefix + "notifier.callback")[0]
	w.compactDrafts(true)
	w.same([]any{w.state(r.ID), len(w.callbacks(true))}, []any{"approved", 1})

	w.endpoint.AnswerWith(nil)
	w.same(got(w.reviewer.RetryCallback(w.ctx, r.ID))(w).State, contracts.CallbackDelivered)
	w.compactDrafts(true)
	w.is(failure(w.admin.Get(w.ctx, r.ID)), contracts.Gone)
	got(w.private().Publish(w.ctx, resolution.Subject, resolution.Data))(w)
	w.drain("notifier-callback")
	w.same(len(w.callbacks(false)), 0)
	w.is(failure(w.reviewer.RetryCallback(w.ctx, r.ID)), contracts.Gone)
}

func TestTheDraftsOfFormat1CanBeErased(t *testing.T) {
	t.Parallel()
	w := loadSample(t, "testdata/format1")
	data := got(zip.OpenReader("testdata/format1/data.zip"))(w)
	defer data.Close()
	w.must(os.CopyFS(string(w.cfg.Dir), data))
	w.restart(0)

	var names []string
	for _, c := range got(w.admin.ListCounterparties(w.ctx, contracts.ListCounterpartiesInput{}))(w).Items {
		names = append(names, c.Name)
	}
	w.clock.Advance(time.Hour) // Whatever was being sent becomes unknown.
	for _, o := range w.obligations(contracts.ListObligationsInput{}) {
		names = append(names, o.Counterparty)
		end := contracts.EvidenceInput{ID: o.ID, Evidence: "To be erased."}
		w.eventually("it has ended", func() bool {
			_, _ = w.admin.RevokeObligation(w.ctx, end) // Its state allows at most one of these calls.
			_, _ = w.admin.AbandonObligation(w.ctx, end)
			return !slices.Contains([]contracts.ObligationState{"open", "drafted", "approved"}, w.obligation(o.ID).State)
		})
	}
	for _, name := range names {
		w.eventually("its requests are withdrawn", func() bool {
			return len(got(w.admin.Erase(w.ctx, contracts.EraseInput{Counterparty: name, DryRun: true}))(w).Unfinished) == 0
		})
		w.eraseAll(contracts.EraseInput{Counterparty: name})
	}
	before := w.folderText()
	w.compactDrafts(false)
	after := w.folderText()
	w.same(len(names) > 0, true)
	for _, name := range names { // The sample's names are ordinary words, so look for the forms in which they are stored.
		stored := regexp.MustCompile(`("counterparty":("|{"name":")|message to |draft to \\")` + regexp.QuoteMeta(name) + `["?\\]`)
		w.same([]any{name, stored.MatchString(before), stored.FindString(after)}, []any{name, true, ""})
	}
}
