//go:build chaos

package chaos

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

// acting is one call of an action, and all that its callers were told of it.
type acting struct {
	*trial
	allowance *allowance
	amount    int
	in        contracts.OpenInput

	verdict  contracts.Verdict // what the operators say if they are asked
	edited   []byte            // the arguments that an operator approves in place of the agent's, if any
	repeated bool              // whether two calls race to open the request with the same key

	id      string
	opened  *contracts.Request // It is nil if the call was denied.
	resumed *contracts.Resumption

	mu       sync.Mutex
	redeemed map[claim]*contracts.Redemption
}

// claim is a redeemer with one of its keys.
type claim struct{ by, key string }

// rivalClaims race for each proof. Two of them share a redeemer, and two share a key.
var rivalClaims = []claim{{redeemers[0], "one"}, {redeemers[0], "another"}, {redeemers[1], "one"}}

// callAnAction has one agent call one action several times at once, so that the calls race for the
// room under its up_to. Each request is decided and resumed, and the redeemers race for its proof. An
// admin sometimes stores a new revision of the rule set, before the resumes or during the opens.
func callAnAction(tr *trial, name string, random *rand.Rand) (check func()) {
	allowance := pick(random, tr.allowances...)
	var opens, finishes, checks []func()
	for i := range 3 + random.IntN(3) {
		a := newActing(tr, allowance, fmt.Sprint(name, "-", i), random)
		opens, finishes, checks = append(opens, a.open), append(finishes, a.finish), append(checks, a.check)
	}
	source := allowance.ruleSet.source(name, random.IntN(3))
	revise := func() { tr.putRuleSet(allowance.ruleSet, source) }
	if random.IntN(3) == 0 {
		opens = append(opens, revise)
	}
	race(opens...)
	if random.IntN(2) == 0 {
		revise()
	}
	race(finishes...)
	return func() { race(checks...) }
}

func newActing(tr *trial, allowance *allowance, key string, random *rand.Rand) *acting {
	small := smallAmount - random.IntN(smallAmount/2)
	a := &acting{
		trial: tr, allowance: allowance, amount: pick(random, small, small, small, small, largeAmount, -small),
		verdict: pick(random, contracts.Approve, contracts.Approve, contracts.Reject), repeated: random.IntN(4) == 0,
		redeemed: map[claim]*contracts.Redemption{},
	}
	a.in = allowance.input(key, a.amount)
	if a.amount == small && a.verdict == contracts.Approve && random.IntN(3) == 0 {
		a.edited = allowance.input(key, small+smallAmount).Content
	}
	return a
}

func (a *acting) open() {
	var replies [2]reply[contracts.Request]
	attempt := func(i int) func() {
		return func() {
			replies[i] = call(a.trial, a.allowance.agent, "open action", (*client.Client).Open, a.in, contracts.Denied)
		}
	}
	if a.repeated {
		race(attempt(0), attempt(1))
	} else {
		attempt(0)()
	}
	a.id, a.opened = openedID(replies[0]), replies[0].out
	if a.repeated && !sameOpening(replies[0], replies[1]) {
		a.breach(nothingLost, "the key %s opened both %s and %s", a.in.Key, printable(a.opened), printable(replies[1].out))
	}
	if denied := replies[0].code == contracts.Denied; denied != (a.amount <= 0) {
		a.breach(asRuled, "the call with %s got the code %q", a.in.Content, replies[0].code)
	}
	if a.opened != nil {
		a.allowance.note(a.trial, a.opened, a.amount)
	}
}

// openedID returns the id of the request that an open stored. A denied request is stored too.
func openedID(r reply[contracts.Request]) string {
	if r.ok() {
		return r.out.ID
	}
	return r.record
}

func sameOpening(a, b reply[contracts.Request]) bool {
	if a.code != b.code || openedID(a) != openedID(b) {
		return false
	}
	return !a.ok() || a.out.CreatedAt.Equal(b.out.CreatedAt) && a.out.Quorum == b.out.Quorum
}

// want returns the state in which the request must end, and who must have signed it.
func (a *acting) want() (_ contracts.State, signers []string) {
	switch {
	case a.amount <= 0:
		return contracts.StateDenied, nil
	case a.amount == largeAmount && a.verdict == contracts.Approve:
		return contracts.StateApproved, operators[:largeQuorum]
	case a.amount != largeAmount && a.opened.Quorum == 0:
		return contracts.StateApproved, nil
	case a.verdict == contracts.Approve:
		return contracts.StateApproved, operators[:1]
	default:
		return contracts.StateRejected, nil
	}
}

// approvedContent returns the arguments that an approval of the request covers.
func (a *acting) approvedContent() []byte {
	if a.edited != nil && a.opened.Quorum > 0 {
		return a.edited
	}
	return a.in.Content
}

// finish takes an opened request through its decision, its resume and the race for its proof.
func (a *acting) finish() {
	if a.id == "" || a.opened == nil && a.amount > 0 {
		a.id = "" // The open was a breach, so there is nothing more to check.
		return
	}
	if a.opened != nil && a.opened.State == contracts.StatePending {
		a.askOperators()
	}
	a.resumed = a.resume()
	if a.resumed == nil {
		return
	}
	a.checkRelease()
	if a.resumed.Proof == "" {
		return
	}
	var rivals []func()
	for _, c := range rivalClaims {
		rivals = append(rivals, func() { a.redeem(c) })
	}
	race(rivals...)
}

func (a *acting) askOperators() {
	_, voters := a.want()
	if a.verdict == contracts.Reject {
		voters = operators[:1]
	}
	in := contracts.DecideInput{ID: a.id, Digest: a.opened.Digest, Verdict: a.verdict, EditedContent: a.edited}
	for _, operator := range voters {
		call(a.trial, operator, "decide", (*client.Client).Decide, in)
	}
}

// resume expects no refusal, because every revision judges the arguments in the same way.
func (a *acting) resume() *contracts.Resumption {
	return call(a.trial, a.allowance.agent, "resume", (*client.Client).Resume, contracts.ResumeInput{ID: a.id, Key: "only"}).out
}

// checkRelease checks that the resume released the approved arguments with a proof, or else nothing.
func (a *acting) checkRelease() {
	got := a.resumed
	want, signers := a.want()
	if want == contracts.StateApproved && !a.opened.ResumeBy.IsZero() && got.Outcome == contracts.StateExpired {
		want = contracts.StateExpired // The function check compares the time of the resume with resume_by.
	}
	var content []byte
	if want == contracts.StateApproved {
		content = a.approvedContent()
	}
	if got.Outcome != want || (got.Proof != "") != (want == contracts.StateApproved) || !slices.Equal(got.Signers, signers) {
		a.breach(asRuled, "the call with %s should be %s by %v, and released %s", a.in.Content, want, signers, printable(got))
	}
	if !bytes.Equal(got.Content, content) {
		a.breach(approvedBytes, "request %s should release %q, and released %s", a.id, content, printable(got))
	}
}

// redeem tries to redeem the proof. It records and checks the answer, and returns nil for a refusal.
func (a *acting) redeem(c claim) *contracts.Redemption {
	in := contracts.RedeemInput{Proof: a.resumed.Proof, Key: c.key, Action: a.in.Action, RuleSet: a.allowance.ruleSet.name}
	got := rival(a.trial, c.by, "redeem", (*client.Client).Redeem, in, contracts.AlreadyRedeemed).out
	if got == nil {
		return nil
	}
	if got.ID != a.id || got.Action != a.in.Action || !bytes.Equal(got.Content, a.resumed.Content) {
		a.breach(approvedBytes, "request %s released %s, and its proof was redeemed as %s", a.id, a.resumed.Content, printable(got))
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.redeemed[c] == nil {
		a.redeemed[c] = got
	}
	return got
}

func (a *acting) check() {
	if a.id == "" || a.resumed == nil {
		return
	}
	if again := a.resume(); again != nil && (!again.Replayed || again.Outcome != a.resumed.Outcome || again.Proof != a.resumed.Proof) {
		a.breach(nothingLost, "a resume gave %s, and its repeat gives %s", printable(a.resumed), printable(again))
	}
	r := call(a.trial, admin, "read", (*client.Client).Get, a.id).out
	if r == nil {
		return
	}
	if want, _ := a.want(); r.State != want || a.opened != nil && !r.CreatedAt.Equal(a.opened.CreatedAt) {
		a.breach(nothingLost, "a request that was opened as %s should be %s, and is %s", printable(a.opened), want, printable(r))
	}
	lapsed := !r.ResumeBy.IsZero() && !r.ResumedAt.Before(r.ResumeBy)
	if lapsed != (a.resumed.Outcome == contracts.StateExpired) {
		a.breach(withinBounds, "the outcome was %s for %s", a.resumed.Outcome, printable(r))
	}
	if a.resumed.Proof != "" {
		a.checkClaims(r)
	}
	a.checkRedeemedEvents(r)
	kind := string(a.resumed.Outcome)
	if a.resumed.Outcome == contracts.StateApproved && r.Quorum == 0 {
		kind = "allowed"
	}
	a.figures.add(actionsSeen, kind, 1)
}

// checkClaims checks that one claim got the proof, and that it still has it.
func (a *acting) checkClaims(r *contracts.Request) {
	a.redeem(claim{redeemers[1], "late"})
	if len(a.redeemed) != 1 {
		a.breach(oneRedemption, "the proof of request %s was redeemed with %d keys: %v", a.id, len(a.redeemed), slices.Collect(maps.Keys(a.redeemed)))
		return
	}
	for winner, first := range a.redeemed {
		again := a.redeem(winner)
		if again == nil || !again.Replayed || r.RedeemedBy != winner.by || !r.RedeemedAt.Equal(first.RedeemedAt) {
			a.breach(nothingLost, "%v redeemed %s; its repeat gives %s, and the request is %s", winner, printable(first), printable(again), printable(r))
		}
	}
	kind := "under the same revision"
	if r.RuleSetRevision != a.opened.RuleSetRevision {
		kind = "under a later revision"
	}
	a.figures.add(proofsRedeemed, kind, 1)
}

// checkRedeemedEvents checks that the events show one redemption of a proof, and none without a proof.
func (a *acting) checkRedeemedEvents(r *contracts.Request) {
	var got, want []string
	for _, e := range a.checkRequestEvents(r) {
		if e.Type == contracts.EventRedeemed {
			got = append(got, e.Data.By)
		}
	}
	if a.resumed.Proof != "" {
		want = append(want, r.RedeemedBy)
	}
	if !slices.Equal(got, want) {
		a.breach(oneRedemption, "the events of request %s show redemptions by %v, and not by %v", a.id, got, want)
	}
}
