package rules_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/delivery/internal/rules"
	"github.com/countersign/countersign/services/internal/work"
)

// history is a random run, in which answers come late, twice and out of order.
type history struct {
	*world
	random  *rand.Rand
	filings []*rules.Obligation    // each epoch, as it was filed
	answers map[string]work.Answer // a request has one, for ever
	sent    map[string]bool        // the obligations that begin has handed out
	last    map[string]*rules.Obligation
}

func TestAnySequenceOfCommandsSendsApprovedBytesAtMostOnce(t *testing.T) {
	reached := map[string]int{}
	for seed := range uint64(60) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			h := &history{
				world: newWorld(t), random: rand.New(rand.NewPCG(seed, 0)),
				answers: map[string]work.Answer{}, sent: map[string]bool{}, last: map[string]*rules.Obligation{},
			}
			h.file(0)
			for step := range 150 {
				h.check(h.step(step))
			}
			for name := range strings.FieldsSeq(h.newEvents()) {
				reached[name]++
			}
		})
	}
	for name := range strings.FieldsSeq("refiled approved rejected stale dispatching sent unknown failed refused closed auto_send_fired auto_send_held") {
		if reached[name] < 5 {
			t.Errorf("the runs reached %s %d times, which shows little", name, reached[name])
		}
	}
}

func pick[T any](h *history, from ...T) T { return from[h.random.IntN(len(from))] }

func (h *history) file(step int) {
	in := pick(h, draft, h.timed)(fmt.Sprint("Text ", step))
	in.Counterparty = pick(h, "Acme", "Globex")
	in.SendBy = pick(h, time.Time{}, h.now.Add(2*minDelay))
	if o, err := h.tryFile(agent, in); err == nil {
		h.filings = append(h.filings, o)
	}
}

// step does one thing to a recent filing's obligation, whether or not that is allowed.
func (h *history) step(step int) (id string) {
	o := pick(h, h.filings[max(len(h.filings)-3, 0):]...)
	token := pick(h, "a", "a", "a", "b")
	switch h.random.IntN(20) {
	case 0, 1:
		h.file(step)
	case 2, 3, 4, 5:
		h.take(h.resolve(o))
	case 6, 7, 8:
		_ = h.claim(o.ID, token)
	case 9, 10, 11:
		if h.begin(o.ID, token) == nil {
			h.handedOut(o.ID)
		}
	case 12:
		_ = h.complete(o.ID, token, pick(h, "m1", "m2"))
	case 13, 14:
		_ = pick(h, h.markFailed, h.markFailed, h.markUnknown, h.cancelClaim)(o.ID, token)
	case 15:
		_ = pick(h, h.revoke, h.abandon)(o.ID)
	case 16:
		_ = h.reconcile(o.ID, "m1")
	default:
		h.pass(pick(h, time.Second, sendTimeout, minDelay))
		h.fires(o.ID, rules.Tick{FilerRevoked: h.random.IntN(4) == 0})
	}
	return o.ID
}

func (h *history) resolve(o *rules.Obligation) work.Answer {
	if _, resolved := h.answers[o.Draft.ApprovalID]; !resolved {
		approved := h.answer(o, "approved", "reviewer")
		h.answers[o.Draft.ApprovalID] = pick(h, approved, approved, approved, h.answer(o, "approved", "auto-ttl"),
			h.edited(o, func(c *contracts.DraftContent) { c.Text += ", edited" }),
			h.answer(o, pick[contracts.State](h, "rejected", "changes_requested", "cancelled"), "reviewer"))
	}
	return h.answers[o.Draft.ApprovalID]
}

func (h *history) handedOut(id string) {
	s := h.state(id)
	answer, out := h.answers[s.Obligation.Draft.ApprovalID], s.Outbound()
	signed := decode[contracts.DraftContent](h.world, answer.Content)
	h.same([]any{h.sent[id], answer.State, out.Text, out.Destination, s.Obligation.Draft.Epoch}, []any{false, "approved", signed.Text, signed.Destination, signed.Epoch})
	if sendBy := s.Obligation.Draft.SendBy; !sendBy.IsZero() && !h.now.Before(sendBy) {
		h.Fatal("a message began after its send_by")
	}
	h.sent[id] = true
}

func (h *history) check(id string) {
	o, was := h.get(id), h.last[id]
	h.last[id] = o
	mayHaveLeft := o.State == "sent" || o.Claim.State == "dispatching" || o.Claim.State == "unknown"
	if h.sent[id] != (mayHaveLeft || o.Claim.State == "failed") {
		h.Fatalf("the state does not tell whether it was handed out: %+v", o)
	}
	if was == nil {
		return
	}
	changed := func(a, b any) bool { return !reflect.ValueOf(a).IsZero() && !reflect.DeepEqual(a, b) }
	if changed(was.Snapshot, o.Snapshot) || changed(was.Receipt, o.Receipt) || changed(was.Claim.Token, o.Claim.Token) {
		h.Fatalf("a snapshot, receipt or claim changed:\n%+v\n%+v", was, o)
	}
	if was.Claim.State == "unknown" && o.Claim.State != "unknown" && !o.Receipt.Reconciled {
		h.Fatal("an unknown claim ended without a reconciliation")
	}
}
