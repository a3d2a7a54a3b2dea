//go:build chaos

package chaos

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

// asking is a request, and all that its callers were told of it.
type asking struct {
	*trial
	in     contracts.OpenInput
	opened *contracts.Request

	mu      sync.Mutex
	history []porcupine.Operation
}

// askAPerson opens a request, on which decisions, a cancellation, resumptions and
// the deadline race each other.
func askAPerson(tr *trial, name string, random *rand.Rand) (check func()) {
	a := &asking{trial: tr, in: contracts.OpenInput{
		Title: name, Key: name, Quorum: pick(random, 1, 1, 2),
		Content: fmt.Appendf(nil, "%q", name+strings.Repeat(".", pick(random, 0, 0, 0, 2000))), // a large body is stored apart
	}}
	if random.IntN(3) == 0 {
		a.in.TimeoutMS = 1 + random.Int64N(300)
	}
	if a.opened = call(tr, agent, "open", (*client.Client).Open, a.in).out; a.opened == nil {
		return func() {}
	}
	var rivals []func()
	for _, operator := range operators[:pick(random, 0, 1, 2, 2, 3, 3)] {
		verdict := pick(random, contracts.Approve, contracts.Approve, contracts.Reject)
		rivals = append(rivals, func() { a.vote(operator, verdict) })
	}
	for _, other := range []func(){a.cancel, a.read, func() { a.resume("early") }} {
		if random.IntN(4) == 0 {
			rivals = append(rivals, other)
		}
	}
	if a.in.TimeoutMS > 0 {
		tr.pass(time.Until(a.opened.Deadline) - between(random, -2*time.Millisecond, 60*time.Millisecond))
	}
	if race(rivals...); len(rivals) > 0 {
		race(func() { a.resume("one") }, func() { a.resume("another") })
	}
	return a.check
}

func (a *asking) vote(operator string, verdict contracts.Verdict) {
	r := a.decide(operator, contracts.DecideInput{ID: a.opened.ID, Digest: a.opened.Digest, Verdict: verdict})
	if r.ok() && !r.first.Before(a.opened.Deadline) {
		a.breach(inTime, "request %s took a verdict that was sent at %v, with the deadline %v", a.opened.ID, r.first, a.opened.Deadline)
	}
	note(a, move{verb: string(verdict), by: operator}, r, requestState)
}

func (a *asking) cancel() {
	r := rival(a.trial, agent, "cancel", (*client.Client).Cancel, contracts.CancelInput{ID: a.opened.ID}, contracts.AlreadyResolved, contracts.Expired)
	note(a, move{verb: "cancel"}, r, requestState)
}

func (a *asking) read() {
	note(a, move{verb: "read"}, call(a.trial, agent, "read", (*client.Client).Get, a.opened.ID), requestState)
}

func (a *asking) resume(key string) {
	r := rival(a.trial, agent, "resume", (*client.Client).Resume, contracts.ResumeInput{ID: a.opened.ID, Key: key}, contracts.NotResolved, contracts.AlreadyResumed)
	if r.ok() {
		var want []byte
		if r.out.Outcome == contracts.StateApproved {
			want = a.in.Content
		}
		if !bytes.Equal(r.out.Content, want) {
			a.breach(approvedBytes, "request %s released %s", a.opened.ID, printable(r.out))
		}
	}
	note(a, move{verb: "resume", by: key}, r, func(r *contracts.Resumption) told { return told{state: r.Outcome} })
}

func requestState(r *contracts.Request) told {
	t := told{state: r.State, whole: true, resumed: !r.ResumedAt.IsZero()}
	for _, v := range r.Votes {
		t.voters |= voter(v.By)
	}
	return t
}

// note adds a call to the history. Its repeats can take effect once between them, so
// one operation without an end stands for all that got no answer.
func note[Out any](a *asking, m move, r reply[Out], view func(*Out) told) {
	answer := told{code: r.code}
	if r.ok() {
		answer = view(r.out)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.history = append(a.history, porcupine.Operation{Input: m, Call: instant(r.began), Output: answer, Return: instant(r.ended)})
	if r.first.Before(r.began) {
		a.history = append(a.history, unanswered(m, instant(r.first)))
	}
}

func (a *asking) check() {
	id := a.opened.ID
	if a.in.TimeoutMS > 0 {
		a.awaitResolution(id) // before any read, which would expire it in the timer's place
		a.history = append(a.history, unanswered(move{verb: "expire"}, 0))
	}
	again := call(a.trial, agent, "open", (*client.Client).Open, a.in)
	r := again.out
	if r == nil {
		return
	}
	if r.ID != id || !r.CreatedAt.Equal(a.opened.CreatedAt) || !r.Deadline.Equal(a.opened.Deadline) || !bytes.Equal(r.Content, a.in.Content) {
		a.breach(nothingLost, "a request was opened as %s, and is %s", printable(a.opened), printable(r))
	}
	note(a, move{verb: "read"}, again, requestState)
	if !porcupine.CheckOperations(porcupineModel(a.in.Quorum), a.history) {
		a.breach(oneResolution, "no order of the calls on request %s, with the quorum %d, explains their answers:%s", id, a.in.Quorum, transcript(a.history))
	}
	late := slices.ContainsFunc(r.Votes, func(v contracts.Vote) bool { return !v.At.Before(r.Deadline) })
	if late || (r.State.Resolved() && r.ResolvedAt.Before(r.Deadline) == (r.State == contracts.StateExpired)) {
		a.breach(inTime, "%s", printable(r))
	}
	a.figures.add(requestsSeen, string(r.State), 1)
	a.checkRequestEvents(r)
}
