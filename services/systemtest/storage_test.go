package systemtest

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
	"github.com/countersign/countersign/services"
)

// storedBytes returns the size of all streams, once the relays and the mirror of events have caught up.
func (w *desk) storedBytes() (size uint64) {
	w.Helper()
	last := got(w.admin.Open(w.ctx, contracts.OpenInput{Title: "The end"}))(w)
	signal := got(w.admin.Signal(w.ctx, contracts.SignalInput{Counterparty: "The end", Destination: byBot, Summary: "The end"}))(w)
	events := got(w.steward().Stream(w.ctx, contracts.EventStream))(w)
	for subject, id := range map[string]string{"approval.requested": last.ID, "delivery.signalled": signal.ID} {
		w.eventually("the mirror has caught up", func() bool {
			msg, err := events.GetLastMsgForSubject(w.ctx, contracts.EventPrefix+subject+".admin")
			return err == nil && strings.Contains(string(msg.Data), id)
		})
	}
	for _, js := range []jetstream.JetStream{w.private(), w.steward()} {
		for info := range js.ListStreams(w.ctx).Info() {
			size += info.State.Bytes
		}
	}
	return size
}

func TestTheStorageLimitIsRightWithinAFactorOfTwo(t *testing.T) {
	const limit = 512 << 10
	open := func(in contracts.OpenInput) func(*desk, int) error {
		return func(w *desk, _ int) error { return failure(w.agent.Open(w.ctx, in)) }
	}
	steps := func(ms int64) contracts.OpenInput {
		return contracts.OpenInput{Title: "t", TimeoutMS: ms, Escalate: slices.Repeat([]contracts.Escalation{{Role: "boss", TimeoutMS: ms}}, 16)}
	}
	late, wordy := steps(1), steps(1)
	late.TimeoutMS = 30 * time.Minute.Milliseconds()
	text := func(name string) []byte { return raw(`"` + paddingOf(name)[:1000] + `"`) } // It cannot be compressed.
	wordy.Title, wordy.Content, wordy.Continuation, wordy.OnExpired = paddingOf("title")[:200], text("a"), text("b"), text("c")
	together(t, map[string]func(w *desk, n int) error{
		"requests that wait":             open(contracts.OpenInput{Title: "t"}),
		"requests that expire":           open(contracts.OpenInput{Title: "t", TimeoutMS: 1}),
		"requests that escalate at once": open(steps(1)),
		"requests that escalate later":   open(late),
		"long requests that escalate":    open(wordy),
		"requests that are decided before they escalate": func(w *desk, _ int) error {
			r, err := w.agent.Open(w.ctx, steps(time.Minute.Milliseconds()))
			if err == nil {
				w.approve(r)
			}
			return err
		},
		"requests that may escalate someday": open(steps(time.Hour.Milliseconds())),
		"one large content again and again":  open(contracts.OpenInput{Title: "t", Content: raw(fmt.Sprintf("%q", strings.Repeat("x", 100_000)))}),
		"large contents": func(w *desk, n int) error {
			return failure(w.agent.Open(w.ctx, contracts.OpenInput{Title: "t", Content: raw(fmt.Sprintf(`"%0100000d"`, n))}))
		},
		"requests that are decided and resumed": func(w *desk, _ int) error {
			r, err := w.agent.Open(w.ctx, contracts.OpenInput{Title: "t", Content: raw(fmt.Sprintf(`"%0900d"`, 0))})
			if err == nil {
				w.approve(r)
				_, err = w.agent.Resume(w.ctx, contracts.ResumeInput{ID: r.ID, Key: "k"})
			}
			return err
		},
		"drafts that are sent": func(w *desk, n int) error {
			f, err := w.agent.File(w.ctx, draftFor(fmt.Sprint("Customer ", n), byHook, fmt.Sprintf("%010000d", n)))
			if err == nil {
				w.decide(f, contracts.Approve)
				w.settles(f.ID, "sent delivered")
			}
			return err
		},
	}, func(t *testing.T, store func(*desk, int) error) {
		w := startDesk(t, "", func(cfg *services.Config) { cfg.StorageLimit, cfg.MaxPendingApprovals = limit, 1000 })
		before := w.storedBytes()
		var err error
		for n := 0; err == nil; n++ {
			err = store(w, n)
			if n%20 == 0 {
				w.clock.Advance(time.Millisecond)
				w.pendingRequests()
			}
		}
		if !errors.Is(err, client.ErrRateLimited) {
			t.Fatal(err)
		}
		w.clock.Advance(30 * time.Minute)
		for range 17 {
			w.clock.Advance(time.Millisecond)
			w.pendingRequests()
		}
		stored := w.storedBytes() - before
		t.Logf("stored %.2f times the limit", float64(stored)/limit)
		w.same(stored > limit/2 && stored < 2*limit, true)
	})
}
