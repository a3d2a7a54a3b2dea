package systemtest

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/text"
	"github.com/countersign/countersign/services/internal/topology"
	"github.com/countersign/countersign/services/internal/work"
)

func large(fill string) json.RawMessage { return raw(`"` + strings.Repeat(fill, 5000) + `"`) }

func TestWhatWasAskedComesBackAsItWasWritten(t *testing.T) {
	eachTransport(t, func(w *world, as func(string) *client.Client) {
		agent := as("agent")
		for _, body := range []string{
			`{"z":1.50,"a":[1e400,-0,12345678901234567890123],"html":"<a href=\"x\">&</a>","text":"é مرحبا 😀"}`,
			`{}`, `[]`, `""`, `0`, `false`, string(large("<é>")),
		} {
			in := contracts.OpenInput{Title: "<b>Pay?</b>", Content: raw(body), Continuation: raw(body), OnExpired: raw(body)}
			r := got(agent.Get(w.ctx, got(agent.Open(w.ctx, in))(w).ID))(w)
			w.same([]any{r.Title, string(r.Content), string(r.Continuation), string(r.OnExpired)}, []any{in.Title, body, body, body})
			w.same(r.Digest, r.ComputeDigest())
			w.approve(r)

			first := got(agent.Resume(w.ctx, contracts.ResumeInput{ID: r.ID, Key: "k"}))(w)
			again := got(agent.Resume(w.ctx, contracts.ResumeInput{ID: r.ID, Key: "k"}))(w)
			w.same([]any{string(first.Content), string(first.Continuation), len(first.OnExpired)}, []any{body, body, 0})
			w.same([]any{first.Replayed, again.Replayed, first.Decision.Nonce != ""}, []any{false, true, true})
			again.Replayed = false
			w.sameJSON(again, first)
		}
	})
}

func TestAKeyIsSafeToRepeatForEver(t *testing.T) {
	w := newWorld(t)
	replica := w.addReplica()
	in := contracts.OpenInput{Title: "Pay?", Key: "order " + strings.Repeat(".>*", 60), Content: large("x")}
	ids := make([]string, 20)
	var all errgroup.Group
	for i := range ids {
		all.Go(func() error {
			r, err := w.agent.Open(w.ctx, in)
			if err == nil {
				ids[i] = r.ID
			}
			return err
		})
	}
	w.must(all.Wait())
	w.must(replica.Stop())
	w.restart(400 * 24 * time.Hour)

	for _, id := range ids {
		w.same(id, w.open(in).ID)
	}
	w.same(names(w.events()), "requested run_paused expired run_ended")
	if got(w.reviewer.Open(w.ctx, in))(w).ID == ids[0] {
		t.Fatal("two principals share a key")
	}
	in.RunID = got(w.agent.StartRun(w.ctx, contracts.StartRunInput{Key: in.Key}))(w).ID
	w.is(failure(w.agent.Open(w.ctx, in)), client.ErrKeyConflict)
	w.same(got(w.agent.StartRun(w.ctx, contracts.StartRunInput{Key: in.Key}))(w).ID, in.RunID)
	w.is(failure(w.agent.StartRun(w.ctx, contracts.StartRunInput{Key: in.Key, Session: "s"})), client.ErrKeyConflict)
}

func TestAWaitEndsWithTheResolutionOrItsTime(t *testing.T) {
	eachTransport(t, func(w *world, as func(string) *client.Client) {
		w.addReplica()
		agent, r := as("agent"), w.open(contracts.OpenInput{})
		w.same(got(agent.Wait(w.ctx, r.ID, time.Millisecond))(w).State, contracts.StatePending)
		var waits errgroup.Group
		for range 10 {
			waits.Go(func() error {
				if r, err := agent.Wait(w.ctx, r.ID, time.Minute); err != nil || r.State != contracts.StateApproved {
					return fmt.Errorf("got %+v (%w)", r, err)
				}
				return nil
			})
		}
		w.approve(r)
		w.must(waits.Wait())
		w.same(w.is(failure(agent.Wait(w.ctx, r.ID, time.Minute+time.Millisecond)), client.ErrInvalid).Field, "wait_ms")
	})
}

func TestHistoryKeepsEveryEventAndBothContents(t *testing.T) {
	eachTransport(t, func(w *world, as func(string) *client.Client) {
		r := w.open(contracts.OpenInput{Editable: true, Quorum: 2, Content: large("a")})
		edit := approval(r)
		edit.EditedContent = large("b")
		w.approve(got(as("admin").Decide(w.ctx, edit))(w))
		w.same(string(got(w.agent.Await(w.ctx, r.ID))(w).Content), string(large("b")))

		history := got(as("agent").History(w.ctx, r.ID))(w)
		w.same(names(history.Items), "requested run_paused edited voted approved resumed run_ended")
		w.sameJSON(history.Items, w.events())
		w.sameJSON(history.Versions, []contracts.Version{
			{Digest: r.Digest, By: "agent", At: w.clock.Now(), Content: large("a")},
			{Digest: history.Items[2].Data.Digest, By: "admin", At: w.clock.Now(), Content: large("b")},
		})
	})
}

func TestListsFilterAndPage(t *testing.T) {
	eachTransport(t, func(w *world, as func(string) *client.Client) {
		agent := as("agent")
		run := got(agent.StartRun(w.ctx, contracts.StartRunInput{}))(w)
		w.approve(w.open(contracts.OpenInput{Title: "a", Content: raw(`1`), Key: "100%&"}))
		w.open(contracts.OpenInput{Title: "b", Role: "finance"})
		w.open(contracts.OpenInput{Title: "c", RunID: run.ID})
		w.open(contracts.OpenInput{Title: "d", RunID: run.ID})
		got(w.reviewer.Open(w.ctx, contracts.OpenInput{Title: "e"}))(w)

		titles := func(c *client.Client, in contracts.ListInput) (all string) {
			for {
				page := got(c.List(w.ctx, in))(w)
				for _, r := range page.Items {
					all += r.Title + string(r.Content)
				}
				if in.Cursor = page.Next; page.Next == "" {
					return all
				}
				all += "|"
			}
		}
		w.same(titles(as("admin"), contracts.ListInput{Limit: 2}), "ed|cb|a")
		w.same(titles(agent, contracts.ListInput{Limit: 2}), "dc|ba")
		w.same(titles(agent, contracts.ListInput{State: contracts.StatePending}), "cb")
		w.same(titles(agent, contracts.ListInput{State: contracts.StateApproved}), "a")
		w.same(titles(agent, contracts.ListInput{Role: "finance"}), "b")
		w.same(titles(agent, contracts.ListInput{RunID: run.ID, State: contracts.StateQueued}), "d")
		w.same(titles(as("admin"), contracts.ListInput{Key: "100%&"}), "a")
		w.same(titles(as("host"), contracts.ListInput{}), "")
		w.same(w.is(failure(agent.List(w.ctx, contracts.ListInput{Cursor: "x"})), client.ErrInvalid).Field, "cursor")

		runs := got(agent.ListRuns(w.ctx, contracts.ListRunsInput{State: contracts.RunAwaitingHuman}))(w).Items
		w.same([]any{len(runs), runs[0].ID, len(runs[0].Branches)}, []any{1, run.ID, 2})
	})
}

func TestAPageIsBoundedInBytes(t *testing.T) {
	w := newWorld(t)
	const requests = 40
	for range requests {
		vote := approval(w.open(contracts.OpenInput{}))
		vote.Comment = strings.Repeat("😀", 4096)
		got(w.reviewer.Decide(w.ctx, vote))(w)
	}
	first := got(w.agent.List(w.ctx, contracts.ListInput{}))(w)
	rest := got(w.agent.List(w.ctx, contracts.ListInput{Cursor: first.Next}))(w)
	w.same([]any{first.Next != "", len(first.Items) + len(rest.Items), rest.Next}, []any{true, requests, ""})
}

func TestAnIdOfTheWrongSortIsNotFound(t *testing.T) {
	w := newWorld(t)
	run := got(w.agent.StartRun(w.ctx, contracts.StartRunInput{}))(w)
	r := w.open(contracts.OpenInput{RunID: run.ID})
	w.is(failure(w.agent.Get(w.ctx, run.ID)), client.ErrNotFound)
	w.is(failure(w.agent.CancelRun(w.ctx, contracts.CancelInput{ID: r.ID})), client.ErrNotFound)
	w.is(failure(w.agent.Open(w.ctx, contracts.OpenInput{Title: "t", RunID: r.ID})), client.ErrNotFound)
	w.is(failure(w.agent.Get(w.ctx, record.DeriveID("no", "such"))), client.ErrNotFound)
	w.same(w.state(strings.ToLower(r.ID)), contracts.StatePending)
}

func TestAServiceAsksAndIsAnsweredThroughJetStream(t *testing.T) {
	w := newWorld(t)
	js := w.private()
	send := func(q work.Question) {
		got(js.Publish(w.ctx, topology.WorkPrefix+"approval."+work.TypeQuestion, got(json.Marshal(q))(w)))(w)
	}
	answers := got(got(js.OrderedConsumer(w.ctx, topology.Outbox, jetstream.OrderedConsumerConfig{
		FilterSubjects: []string{topology.WorkPrefix + "delivery." + work.TypeAnswer},
	}))(w).Messages())(w)
	defer answers.Stop()
	answer := func() (a work.Answer) {
		w.must(json.Unmarshal(got(answers.Next(jetstream.NextContext(w.ctx)))(w).Data(), &a))
		return a
	}
	draft := work.Question{
		ID: record.DeriveID("draft", "1"), Revision: 1, From: "delivery", Origin: work.OriginDraft, Owner: "agent", Title: "Send?",
		Content: raw(`{"text":` + string(large("<")) + `}`), Edits: map[string]text.Limit{"text": {}},
	}

	overtaken := draft
	overtaken.ID, overtaken.Revision, overtaken.Withdrawn = record.DeriveID("draft", "0"), 2, true
	send(overtaken)
	w.same(answer().State, contracts.StateSuperseded)
	overtaken.Revision, overtaken.Withdrawn = 1, false
	send(overtaken)

	send(draft)
	send(draft)
	w.eventually("the draft's request is open", func() bool { return failure(w.agent.Get(w.ctx, draft.ID)) == nil })
	r := got(w.agent.Get(w.ctx, draft.ID))(w)
	w.same([]any{r.Origin, r.Requester, r.Deadline.IsZero(), r.Digest}, []any{"draft", "delivery", true, r.ComputeDigest()})
	edit := approval(r)
	edit.EditedContent = raw(`{"text":"  Hello\u0007 there "}`)
	r = got(w.reviewer.Decide(w.ctx, edit))(w)

	a := answer()
	w.same([]any{a.ID, a.State, a.Digest, string(a.Content)}, []any{draft.ID, "approved", r.ComputeDigest(), `{"text":"Hello there"}`})
	w.same(w.state(overtaken.ID), contracts.StateSuperseded)
}
