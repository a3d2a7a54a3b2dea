package systemtest

import (
	"slices"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/topology"
)

func (w *desk) pendingRequests() (ids []string) {
	w.Helper()
	for _, r := range got(w.reviewer.List(w.ctx, contracts.ListInput{State: contracts.StatePending}))(w).Items {
		ids = append(ids, r.ID)
	}
	return ids
}

func TestAWithdrawalThatOvertakesItsRequestLeavesNothingPending(t *testing.T) {
	w := newDesk(t, "", without("approval"))
	w.must(w.startApart("approval").Stop())

	// The test takes the approval service's messages, and hands them back last first.
	js := w.private()
	consumer := got(js.Consumer(w.ctx, topology.Outbox, "approval-question"))(w)
	var taken []jetstream.Msg
	take := func(n int) {
		for range n {
			msg := got(consumer.Next(jetstream.FetchContext(w.ctx)))(w)
			w.must(msg.DoubleAck(w.ctx))
			taken = append(taken, msg)
		}
	}
	answered := make(chan error, 2)
	for i, text := range []string{"replaced", "revoked"} {
		go func() { answered <- failure(w.agent.File(w.ctx, draft(byHook, text))) }()
		take(i + 1) // a re-filing withdraws, and asks
	}
	id := w.obligations(contracts.ListObligationsInput{})[0].ID
	got(w.reviewer.RevokeObligation(w.ctx, contracts.EvidenceInput{ID: id, Evidence: "They have called."}))(w)
	take(1)

	w.startApart("approval")
	for _, msg := range slices.Backward(taken) {
		got(js.Publish(w.ctx, msg.Subject(), msg.Data()))(w)
		w.drain("approval-question")
		w.same(len(w.pendingRequests()), 0)
	}
	w.must(<-answered)
	w.must(<-answered)
	w.same(len(got(w.reviewer.List(w.ctx, contracts.ListInput{State: contracts.StateSuperseded}))(w).Items), 2)
	w.expectTexts(w.arrived(byHook))
	w.same(w.history(id), "filed refiled closed")
}

func TestWorkMessagesThatComeTwiceChangeNothing(t *testing.T) {
	w := newDesk(t, "internal: {platform: mail, channel: ops@example.com, verified: true}")
	js := w.private()
	// again has each work message so far come once more, last first.
	again := func() {
		for _, msg := range slices.Backward(w.outbox(topology.WorkPrefix + ">")) {
			got(js.Publish(w.ctx, msg.Subject, msg.Data))(w)
		}
		w.drain("approval-question", "delivery-answer", "notifier-notice")
	}
	timed := w.file(w.timed("Timed", "timed", minDelay))
	w.mail.Await(1) // its notice would be dropped, if it were late and the draft decided
	w.clock.Advance(minDelay)
	w.settles(timed.ID, "sent delivered")
	rejected := w.file(draftFor("Rejected", byHook, "rejected"))
	w.decide(rejected, contracts.Reject)
	w.settles(rejected.ID, "rejected")

	w.hook.Down()
	w.file(draft(byHook, "replaced"))
	returned := w.file(draft(byHook, "returned"))
	w.decide(returned, contracts.RequestChanges)
	w.settles(returned.ID, "drafted")
	w.release(draft(byHook, "approved"))
	again() // while the message waits
	w.hook.Up()
	w.settles(returned.ID, "sent delivered")
	again() // and after it has left

	w.same(len(w.pendingRequests()), 0)
	w.same(w.history(timed.ID), "filed auto_send_fired approved claimed dispatching sent")
	w.same(w.history(rejected.ID), "filed rejected")
	w.same(w.history(returned.ID), "filed refiled changes_requested refiled approved claimed dispatching sent")
	w.expectTexts(w.arrived(byHook), "timed", "approved")
	const notices = 6 // of four drafts, with that of arrived, of one that came back changed, and of a rejection
	w.mail.Await(notices)
	w.drain("notifier-notice")
	w.same(len(w.mail.Received()), notices)
}
