package systemtest

import (
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

func (w *desk) signal(as *client.Client, age time.Duration) string {
	w.Helper()
	in := contracts.SignalInput{Counterparty: "Acme", Destination: byBot, Summary: "Where is my order?", ReceivedAt: w.clock.Now().Add(-age)}
	return got(as.Signal(w.ctx, in))(w).ID
}

func answering(signal string) contracts.FileInput {
	in := draft(byBot, "It is on its way.")
	in.SignalObligationID = signal
	return in
}

func TestALinkAloneMarksASignalAsHandled(t *testing.T) {
	w := newDesk(t, "")
	in := contracts.SignalInput{Counterparty: "Acme", Destination: byBot, Summary: "Where is my order?", Key: "mail-7"}
	signal := got(w.host.Signal(w.ctx, in))(w)
	w.clock.Advance(time.Minute)
	w.sameJSON(got(w.host.Signal(w.ctx, in))(w), signal)
	in.Summary = "Something else"
	w.is(failure(w.host.Signal(w.ctx, in)), client.ErrKeyConflict)

	unlinked := w.file(draft(byBot, "About something else."))
	w.hasState(signal.ID, "open")
	for _, id := range []string{unlinked.ID, unlinked.ApprovalID} {
		w.same(w.is(failure(w.agent.File(w.ctx, answering(id))), client.ErrNotFound).Field, "signal_obligation_id")
	}
	f := w.file(answering(signal.ID))
	w.same([]any{f.Epoch, f.SignalObligationID, w.hasState(signal.ID, "closed handled").HandledBy}, []any{2, signal.ID, f.ID})
}

func TestTheLatencyReportMeasuresFromTheSignal(t *testing.T) {
	w := newDesk(t, "")
	since := w.clock.Now().Add(-time.Hour)
	w.signal(w.host, 2*time.Hour)
	drafted, sent := w.signal(w.agent, 10*time.Second), w.signal(w.agent, time.Second)
	f := w.file(answering(sent))
	w.clock.Advance(2 * time.Second)
	w.release(answering(sent))
	claim := w.claim(f.ID)
	got(w.host.Begin(w.ctx, claim))(w)
	w.clock.Advance(4 * time.Second)
	got(w.host.Complete(w.ctx, contracts.CompleteInput{ID: f.ID, Token: claim.Token, Coordinate: "1"}))(w)
	w.file(answering(drafted))

	report := got(w.reviewer.Latency(w.ctx, contracts.LatencyInput{}))(w)
	w.same([]any{report.Signals, report.Open}, []any{3, 1})
	w.same(report.ToDraft, contracts.Spread{Count: 2, P50MS: 1000, P95MS: 16_000, MaxMS: 16_000})
	w.same(report.ToDecision, contracts.Spread{Count: 1, P50MS: 3000, P95MS: 3000, MaxMS: 3000})
	w.same(report.ToDelivery, contracts.Spread{Count: 1, P50MS: 7000, P95MS: 7000, MaxMS: 7000})

	w.restart(time.Hour)
	w.sameJSON(got(w.reviewer.Latency(w.ctx, contracts.LatencyInput{}))(w), report)
	w.same(got(w.agent.Latency(w.ctx, contracts.LatencyInput{}))(w).Signals, 2)
	reviewer := w.overHTTP("reviewer")
	page := got(reviewer.Latency(w.ctx, contracts.LatencyInput{Since: since, Limit: 1}))(w)
	rest := got(reviewer.Latency(w.ctx, contracts.LatencyInput{Since: since, Cursor: page.Next}))(w)
	w.same([]any{page.Signals, page.Items[0].ID, len(rest.Items), rest.Items[0].ID}, []any{2, sent, 1, drafted})
}

func TestAMessageThatIsFiledAgainStillAnswersItsSignal(t *testing.T) {
	w := newDesk(t, "")
	signal := w.signal(w.host, time.Second)
	failed := w.release(answering(signal))
	claim := w.claim(failed)
	got(w.host.Begin(w.ctx, claim))(w)
	got(w.host.MarkFailed(w.ctx, contracts.MarkFailedInput{ID: failed, Token: claim.Token, Evidence: "refused"}))(w)

	w.clock.Advance(4 * time.Second)
	again := got(w.reviewer.FileAgain(w.ctx, failed))(w)
	w.decide(again, contracts.Approve)
	w.eventually("the approval is stored", func() bool { return w.obligation(again.ID).Decision != nil })
	claim = w.claim(again.ID)
	got(w.host.Begin(w.ctx, claim))(w)
	got(w.host.Complete(w.ctx, contracts.CompleteInput{ID: again.ID, Token: claim.Token, Coordinate: "1"}))(w)

	report := got(w.reviewer.Latency(w.ctx, contracts.LatencyInput{}))(w)
	w.same([]any{again.SignalObligationID, report.ToDraft.MaxMS, report.ToDelivery.MaxMS}, []any{signal, 1000, 5000})
}
