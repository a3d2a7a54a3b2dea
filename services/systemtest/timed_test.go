package systemtest

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
	"github.com/countersign/countersign/services/internal/topology"
)

func (w *desk) timed(counterparty, text string, after time.Duration) contracts.FileInput {
	in := draftFor(counterparty, byHook, text)
	in.AutoSendAfter = w.clock.Now().Add(after)
	return in
}

// pass moves the clock, and waits until the approval service has received the work that became due.
// A filing records the due work first, and its own work message follows that work.
func (w *desk) pass(d time.Duration) {
	w.Helper()
	w.clock.Advance(d)
	f := w.file(draftFor("The clock", byMail, "Tick."))
	w.eventually("its work message is out", func() bool {
		return slices.ContainsFunc(w.outbox(topology.WorkPrefix+"approval.question"), func(m *jetstream.RawStreamMsg) bool {
			return strings.Contains(string(m.Data), f.ApprovalID)
		})
	})
	w.drain("approval-question")
}

func TestATimedApprovalNeverSendsReplacedText(t *testing.T) {
	w := newDesk(t, "")
	moved, cleared := w.file(w.timed("Moved", "old", minDelay)), w.file(w.timed("Cleared", "old", minDelay))
	w.file(w.timed("Moved", "new", 2*minDelay))
	w.file(draftFor("Cleared", byHook, "for a person"))
	w.pass(2*minDelay - time.Millisecond)
	w.expectTexts(w.arrived(byHook))

	w.clock.Advance(time.Millisecond)
	o := w.settles(moved.ID, "sent delivered")
	w.same([]any{o.Decision.By, o.Decision.Epoch}, []any{"auto-ttl", 2})

	// This one is replaced after auto-ttl has approved it.
	late := w.file(w.timed("Late", "old", minDelay))
	resume := w.pause("delivery-answer")
	w.clock.Advance(minDelay)
	w.same(got(w.reviewer.Wait(w.ctx, late.ApprovalID, time.Minute))(w).State, contracts.StateApproved)
	w.file(draftFor("Late", byHook, "for a person"))
	resume()

	w.pass(365 * 24 * time.Hour)
	w.expectTexts(w.arrived(byHook), "new")
	w.hasState(cleared.ID, "drafted")
	w.same(w.history(late.ID), "filed auto_send_fired refiled stale")
}

func TestTheInboxNamesTheTimerInAPersonsWords(t *testing.T) {
	w := newDesk(t, "")
	f := w.file(w.timed("Acme", "Hello", minDelay))
	w.pass(minDelay)
	w.settles(f.ID, "sent delivered")
	page := w.signedIn("reviewer").visit("GET /requests/"+f.ApprovalID).expect(200, "its timer")
	w.lacks(page.body, "auto-ttl")
}

func TestATimedApprovalNeedsThePlatformsLeaveAndDelay(t *testing.T) {
	w := newDesk(t, "")
	early, elsewhere := w.timed("Acme", "t", minDelay-time.Millisecond), w.timed("Acme", "t", time.Hour)
	elsewhere.Destination = byMail
	for _, in := range []contracts.FileInput{early, elsewhere} {
		w.same(w.is(failure(w.agent.File(w.ctx, in)), client.ErrInvalid).Field, "auto_send_after")
	}
}

func TestATimedApprovalWaitsOutTheDelayAfterAStart(t *testing.T) {
	w := newDesk(t, "")
	f := w.file(w.timed("Acme", "Hello.", minDelay))
	w.restart(time.Hour)
	w.pass(minDelay - time.Millisecond)
	w.same([]any{w.state(f.ApprovalID), w.history(f.ID)}, []any{"pending", "filed"})
	w.clock.Advance(time.Millisecond)
	w.settles(f.ID, "sent delivered")
	w.expectTexts(w.arrived(byHook), "Hello.")
}

func TestATimedApprovalIsVoidIfNobodyCouldHaveObjected(t *testing.T) {
	w := newDesk(t, "", without("approval"))
	approvals := w.startApart("approval")
	f := w.file(w.timed("Acme", "Hello.", minDelay))
	w.must(approvals.Stop())
	w.clock.Advance(minDelay)
	w.eventually("the time has come", func() bool { return w.history(f.ID) == "filed auto_send_fired" })

	w.startApart("approval")
	w.pass(0)
	w.same(w.state(f.ApprovalID), contracts.StatePending)
	w.expectTexts(w.arrived(byHook))
}

func TestATimedApprovalYieldsToAnyDoubt(t *testing.T) {
	w := newDesk(t, "  pair: {$hook, quorum: 2, auto_send_min_delay: 10m}")
	held := map[string]string{}
	for name, object := range map[string]func(*contracts.Filing){
		"Rejected": func(f *contracts.Filing) { w.decide(f, contracts.Reject) },
		"Returned": func(f *contracts.Filing) { w.decide(f, contracts.RequestChanges) },
		"Edited": func(f *contracts.Filing) {
			got(w.reviewer.Decide(w.ctx, w.edited(f, func(c *contracts.DraftContent) { c.Text = "edited" })))(w)
		},
	} {
		f := w.file(draftFor(name, byHook, "first"))
		object(f)
		got(w.agent.AwaitObligation(w.ctx, f.ID))(w)
		held[w.file(w.timed(name, name, minDelay)).ID] = "a person has objected"
	}

	got(w.host.PutCounterparty(w.ctx, contracts.PutCounterpartyInput{Name: "Signed", Contract: contracts.Contract{Status: contracts.ContractSigned}}))(w)
	forced := w.timed("Signed", "forced", minDelay)
	forced.ForceDespiteSignedContract = true
	held[w.file(forced).ID] = "warning"

	held[got(w.add("dismissed", contracts.Agent).File(w.ctx, w.timed("Orphan", "orphan", minDelay)))(w).ID] = "revoked"
	got(w.admin.RevokePrincipal(w.ctx, "dismissed"))(w)

	in := w.timed("Voted", "voted", minDelay)
	in.Destination.Platform = "pair"
	voted := w.file(in)
	w.decide(voted, contracts.Approve)

	// A person's plain approval ends an objection.
	w.decide(w.file(draftFor("Forgiven", byHook, "first")), contracts.RequestChanges)
	w.settles(w.release(draftFor("Forgiven", byHook, "approved")), "sent delivered")
	forgiven := w.file(w.timed("Forgiven", "timed", minDelay))

	w.pass(minDelay)
	w.settles(forgiven.ID, "sent delivered")
	w.expectTexts(w.arrived(byHook), "edited", "approved", "timed")
	w.same(w.state(voted.ApprovalID), contracts.StatePending)
	for id, why := range held {
		w.contains(w.hasState(id, "drafted").AutoSendHeld, why)
	}
}

func TestAnApprovalThatHasNotBegunBySendByIsClosed(t *testing.T) {
	w := newDesk(t, "")
	soon := func(counterparty string, to contracts.Destination) contracts.FileInput {
		in := draftFor(counterparty, to, "The offer ends in a minute.")
		in.SendBy = w.clock.Now().Add(time.Minute)
		return in
	}
	w.hook.Down()
	waiting, undecided := w.release(soon("Waiting", byHook)), w.file(soon("Undecided", byHook))
	claimed := w.claim(w.release(soon("Claimed", byBot)))
	begun := w.claim(w.release(soon("Begun", byBot)))
	got(w.host.Begin(w.ctx, begun))(w)

	w.clock.Advance(time.Minute - time.Millisecond)
	w.hasState(waiting, "approved")
	w.clock.Advance(time.Millisecond)
	w.awaitEvents(3, contracts.EventObligationClosed) // by the timer, since a read would close them too
	w.hook.Up()
	w.hasState(waiting, "closed send_by_passed")
	w.is(failure(w.host.Begin(w.ctx, claimed)), client.ErrWrongState)
	w.hasState(claimed.ID, "closed send_by_passed cancelled")
	w.hasState(begun.ID, "approved dispatching")

	w.hasState(undecided.ID, "closed send_by_passed")
	w.eventually("the request is withdrawn", func() bool { return w.review(undecided).State == contracts.StateSuperseded })
	w.expectTexts(w.arrived(byHook))
}
