package systemtest

import (
	"strings"
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

func TestACrashOfTheWorkerAtEachStepSendsAtMostOnce(t *testing.T) {
	const (
		decision = `"snapshot":`
		begin    = `"claim":{"state":"dispatching"`
		receipt  = `"claim":{"state":"delivered"`
	)
	type crash struct {
		at      cutPoint
		before  int    // messages that left before the crash
		unknown bool   // no other replica may carry on
		stored  string // the last event that the crashed replica stored
	}
	together(t, map[string]crash{
		"before the decision is stored": {at: cutPoint{decision, false}, stored: "filed"},
		"after the decision":            {at: cutPoint{decision, true}, stored: "approved"},
		"before begin":                  {at: cutPoint{begin, false}, stored: "approved"},
		"after begin":                   {at: cutPoint{begin, true}, stored: "dispatching", unknown: true},
		"after the send":                {at: cutPoint{receipt, false}, stored: "dispatching", unknown: true, before: 1},
		"after the receipt":             {at: cutPoint{receipt, true}, stored: "sent", before: 1},
	}, func(t *testing.T, c crash) {
		w := startDesk(t, "", without("delivery"))
		cable, cfg := w.newCable(c.at), w.cfg
		cfg.NATSURL, cfg.Only = cable.url, []string{"delivery"}
		crashed := w.start(cfg)
		f := w.file(draft(byMail, "Hello."))
		w.decide(f, contracts.Approve)
		select {
		case <-cable.cut:
		case <-time.After(time.Minute):
			w.Fatal("the write never came")
		}
		w.eventually("the step is stored", func() bool { return w.lastStored(f.ID) == c.stored })
		w.same(len(w.mail.Received()), c.before)

		w.startApart("delivery")
		if c.unknown {
			w.hasState(f.ID, "approved dispatching")
			w.clock.Advance(sendTimeout)
			w.eventually("the timer has acted", func() bool { return w.lastStored(f.ID) == "unknown" })
			w.same(len(w.arrived(byMail)), c.before)
			w.is(failure(w.agent.File(w.ctx, draft(byMail, "Hello."))), client.ErrClaimActive)
		} else {
			w.settles(f.ID, "sent delivered")
			w.expectTexts(w.arrived(byMail), "Hello.")
		}

		// Worse than a crash: the replica was alive all along, and comes back.
		cable.mend()
		if c.before > 0 {
			// Read the bucket, because a call could reach the replica before its storage connection is back.
			w.eventually("its receipt has come after all", func() bool { return w.lastStored(f.ID) == "sent" })
		}
		w.must(crashed.Stop())
		o, messages := w.obligation(f.ID), w.arrived(byMail)
		if o.Receipt == nil {
			w.same([]any{describeState(o), len(messages) <= 1}, []any{"approved unknown", true})
			return
		}
		w.expectTexts(messages, "Hello.")
		w.same([]any{o.Receipt.Coordinate, o.Receipt.Reconciled}, []any{messages[0].Coordinate, c.unknown})
	})
}

// lastStored returns an obligation's newest event from the bucket, with no service's help.
func (w *desk) lastStored(id string) string {
	bucket := got(w.private().KeyValue(w.ctx, "countersign_delivery"))(w)
	const prefix = `"type":"countersign.v1.delivery.`
	stored := string(w.unpacked(got(bucket.Get(w.ctx, "rec."+id))(w).Value()))
	event, _, _ := strings.Cut(stored[strings.LastIndex(stored, prefix)+len(prefix):], `"`)
	return event
}

func TestACrashOfAHostAtEachStepSendsAtMostOnce(t *testing.T) {
	w := newDesk(t, "")
	// Each host gets one step further than the one before, and is never heard of again.
	const decided, claimed, begun, sent, completed = 0, 1, 2, 3, 4
	var ids, tokens [completed + 1]string
	channels := [...]string{"decided", "claimed", "begun", "sent", "completed"}
	for reached, channel := range channels {
		id := w.release(draft(contracts.Destination{Platform: "bot", Channel: channel}, "Hello."))
		var m *contracts.Outbound
		var coordinate string
		steps := []func(){
			func() { tokens[reached] = w.claim(id).Token },
			func() { m = got(w.host.Begin(w.ctx, contracts.TokenInput{ID: id, Token: tokens[reached]}))(w) },
			func() { coordinate = got(w.post(w.ctx, *m))(w) },
			func() {
				got(w.host.Complete(w.ctx, contracts.CompleteInput{ID: id, Token: tokens[reached], Coordinate: coordinate}))(w)
			},
		}
		for _, step := range steps[:reached] {
			step()
		}
		ids[reached] = id
	}

	w.restart(sendTimeout)
	w.runHost(w.host, client.Sender{})
	w.settles(ids[decided], "sent delivered")
	w.hasState(ids[claimed], "approved claimed")
	w.hasState(ids[begun], "approved unknown")
	w.hasState(ids[sent], "approved unknown")
	w.hasState(ids[completed], "sent delivered")

	got(w.reviewer.RevokeObligation(w.ctx, contracts.EvidenceInput{ID: ids[claimed], Evidence: "Its host has died."}))(w)
	for reached, want := range [...]int{decided: 1, claimed: 0, begun: 0, sent: 1, completed: 1} {
		if reached != decided {
			w.is(failure(w.host.Begin(w.ctx, contracts.TokenInput{ID: ids[reached], Token: tokens[reached]})), client.ErrWrongState)
		}
		w.same(len(w.arrived(contracts.Destination{Platform: "bot", Channel: channels[reached]})), want)
	}
	late := contracts.CompleteInput{ID: ids[sent], Token: tokens[sent], Coordinate: onChannel("sent", w.hook)[0].Coordinate}
	w.same(got(w.host.Complete(w.ctx, late))(w).Receipt.Reconciled, true)
}
