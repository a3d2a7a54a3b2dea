package systemtest

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/standin"
	"github.com/countersign/countersign/pkg/client"
)

func TestTheQueueIsByPriorityAndTimeLeft(t *testing.T) {
	w := newDesk(t, "")
	w.file(draftFor("Untimed", byBot, "Hello"))
	w.file(w.timed("Timed", "Hello", 2*minDelay))
	w.open(contracts.OpenInput{Title: "Later", TimeoutMS: 30 * minuteMS, Role: "finance"})
	w.open(contracts.OpenInput{Title: "Low", TimeoutMS: 1, Priority: "P3", OnBehalfOf: "reviewer"})
	w.approve(w.open(contracts.OpenInput{Title: "Sooner", TimeoutMS: minuteMS, Quorum: 2}))
	high := w.open(contracts.OpenInput{Title: "Très High", Priority: "P1"})
	w.approve(w.open(contracts.OpenInput{Title: "Decided"}))

	queue := func(in contracts.QueueInput) (ends []string) {
		for more := true; more; more = in.Cursor != "" {
			q := got(w.reviewer.Queue(w.ctx, in))(w)
			for _, r := range q.Items {
				ends = append(ends, strings.Trim(r.Title[strings.LastIndex(r.Title, " ")+1:], "?"))
			}
			if in.Cursor = q.Next; in.Cursor == "" {
				w.same([]any{q.Matching, q.Pending}, []any{len(ends), 6})
			}
		}
		return ends
	}
	w.same(queue(contracts.QueueInput{}), "[High Sooner Timed Later Untimed Low]")
	w.same(queue(contracts.QueueInput{Limit: 2}), "[High Sooner Timed Later Untimed Low]")
	w.same(queue(contracts.QueueInput{Mine: true}), "[High Timed Untimed]")
	w.same(queue(contracts.QueueInput{About: "drafts", Search: "AGENT unt"}), "[Untimed]")
	w.same(queue(contracts.QueueInput{About: "plans"}), "[]")
	w.same(queue(contracts.QueueInput{Search: "finance"}), "[Later]")
	w.same(queue(contracts.QueueInput{Search: "TRÈS"}), "[High]")
	w.same(queue(contracts.QueueInput{Search: strings.ToLower(high.ID)}), "[High]")
	w.is(failure(w.reviewer.Queue(w.ctx, contracts.QueueInput{Cursor: "x"})), client.ErrInvalid)
	w.call("host", "GET /v1/queue", "").expect(403)
}

func TestTheQueueSearchesContentsAlsoAfterEditsAndRestarts(t *testing.T) {
	w := newDesk(t, "")
	long := func(start string) string { return start + strings.Repeat(" filler", 300) + " beyond" }
	w.open(contracts.OpenInput{Title: "Small", Content: raw(`{"customer":"M\u00fcller"}`), OnBehalfOf: "dana"})
	w.open(contracts.OpenInput{Title: "Large", Content: raw(`"` + long("Иван") + `"`)})
	w.file(draftFor("Initech", byBot, long("Invoice")))
	edit := approval(w.open(contracts.OpenInput{Title: "Edited", Content: raw(`"` + long("before") + `"`), Editable: true, Quorum: 2}))
	titles := func(search string) (found []string) {
		q := got(w.reviewer.Queue(w.ctx, contracts.QueueInput{Search: search}))(w)
		w.same([]int{q.Matching, q.Unsearched}, []int{len(q.Items), 0})
		for _, r := range q.Items {
			found = append(found, r.Title)
		}
		return found
	}
	w.same(titles("before"), "[Edited]")
	edit.EditedContent = raw(`"` + long("afterwards") + `"`)
	got(w.reviewer.Decide(w.ctx, edit))(w)
	check := func() {
		for search, want := range map[string]string{
			"MÜLLER": "[Small]", "u00fc": "[]", "dana": "[Small]", "иВАН large": "[Large]", "beyond": "[]",
			"initech INVOICE": "[Send this message to Initech?]", "before": "[]", "afterwards": "[Edited]",
		} {
			w.same([]any{search, titles(search)}, []any{search, want})
		}
	}
	check()
	w.restart(0)
	check()
	w.summarize()
	w.restart(0)
	check()
}

func TestTheQueueLocatesARequestAlsoAfterItHasLeft(t *testing.T) {
	w := newWorld(t)
	var opened []*contracts.Request
	names := map[string]string{"": "-"}
	for _, title := range strings.Split("abcdefg", "") {
		r := w.open(contracts.OpenInput{Title: title})
		opened, names[r.ID] = append(opened, r), title
	}
	var previous string
	page := func(in contracts.QueueInput) (said string) {
		in.Limit = 2
		q := got(w.reviewer.Queue(w.ctx, in))(w)
		for _, r := range q.Items {
			said += r.Title
		}
		previous = q.Previous
		return fmt.Sprint(said, " ", q.Offset, " ", names[q.BeforeID], names[q.AfterID])
	}
	for i, want := range []string{"ab 0 -b", "ab 0 ac", "cd 2 bd", "cd 2 ce", "ef 4 df", "ef 4 eg", "g 6 f-"} {
		w.same(page(contracts.QueueInput{Around: opened[i].ID}), want)
	}
	for _, want := range []string{"ef 4 de", "cd 2 bc", "ab 0 -a"} {
		w.same(page(contracts.QueueInput{Cursor: previous}), want)
	}
	w.approve(opened[6])
	w.same(page(contracts.QueueInput{Around: opened[6].ID}), "ef 4 f-")
	w.approve(opened[3])
	w.same(page(contracts.QueueInput{Around: opened[3].ID}), "ce 2 ce")
	w.same(page(contracts.QueueInput{Around: unknownID}), "ab 0 -a")
}

func TestTheQueueNamesTheRequestThatBecamePendingLast(t *testing.T) {
	w := newWorld(t)
	newest := func() *contracts.Arrival {
		return got(w.reviewer.Queue(w.ctx, contracts.QueueInput{Attention: true}))(w).Newest
	}
	w.same(newest() == nil, true)
	run := got(w.agent.StartRun(w.ctx, contracts.StartRunInput{}))(w)
	first, queued := w.open(contracts.OpenInput{RunID: run.ID}), w.open(contracts.OpenInput{Title: "Queued", RunID: run.ID})
	alone := w.open(contracts.OpenInput{Title: "Alone", Priority: "P3"})
	w.sameJSON(newest(), contracts.Arrival{ID: alone.ID, Title: "Alone", At: alone.CreatedAt})
	w.restart(time.Minute)
	got(w.agent.Resume(w.ctx, contracts.ResumeInput{ID: w.approve(first).ID, Key: "k"}))(w)
	w.sameJSON(newest(), contracts.Arrival{ID: queued.ID, Title: "Queued", At: alone.CreatedAt.Add(time.Minute)})
}

func TestAFailedMessageIsFiledAgainForANewApproval(t *testing.T) {
	w := newDesk(t, "")
	attention := func() int { return len(w.obligations(contracts.ListObligationsInput{Attention: true})) }
	w.hook.Behave(standin.Refuse)
	failed := w.release(draft(byHook, "Hello"))
	got(w.admin.AwaitObligation(w.ctx, failed))(w)
	w.hook.Behave(standin.Accept)
	w.same(attention(), 1)

	newer := w.file(draft(byHook, "Something else"))
	w.is(failure(w.reviewer.FileAgain(w.ctx, failed)), client.ErrWrongState)
	w.is(failure(w.reviewer.FileAgain(w.ctx, newer.ID)), client.ErrWrongState)
	got(w.reviewer.RevokeObligation(w.ctx, contracts.EvidenceInput{ID: newer.ID, Evidence: "not this"}))(w)

	again := got(w.reviewer.FileAgain(w.ctx, failed))(w)
	w.same([]any{got(w.admin.FileAgain(w.ctx, failed))(w).ID, again.Owner, again.State, attention(), len(w.hook.Received())}, []any{again.ID, "agent", "drafted", 0, 0})
	w.decide(again, contracts.Approve)
	w.expectTexts(w.hook.Await(1), "Hello")
	got(w.admin.AwaitObligation(w.ctx, again.ID))(w) // The slot is taken until the outcome is recorded.

	w.hook.Behave(standin.HangUp)
	unknown := w.release(draft(byHook, "Once"))
	got(w.admin.AwaitObligation(w.ctx, unknown))(w)
	w.same(attention(), 1)
	w.is(failure(w.reviewer.DismissObligation(w.ctx, unknown)), client.ErrWrongState)
	w.is(failure(w.reviewer.FileAgain(w.ctx, unknown)), client.ErrWrongState)
	got(w.reviewer.AbandonObligation(w.ctx, contracts.EvidenceInput{ID: unknown, Evidence: "not found"}))(w)
	w.same(warnings(got(w.reviewer.FileAgain(w.ctx, unknown))(w)), "[unknown_delivery]")
	w.same(attention(), 0)
}
