//go:build chaos

package chaos

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
	"github.com/countersign/countersign/pkg/client"
)

// lastingHolds is the most legal holds that a trial leaves in force. The server allows 1,000.
const lastingHolds = 200

// What a scenario does with its record.
const erased, finished, held, unfinished = "erased", "finished", "under a legal hold", "unfinished"

// people has the scenarios whose records are about a person.
type people struct {
	holds atomic.Int64

	mu  sync.Mutex
	all []*person
}

// person is a data subject, and the one record that is about that person.
type person struct {
	*trial
	subject, marker string // The marker is in the record's texts.
	padding, fate   string
	kind, id        string
	created         time.Time

	read   func() (answers string, code contracts.Code)    // returns what the API says of the record
	create func() (created time.Time, code contracts.Code) // repeats the call that created it, with its key
	spend  func() (ok bool)                                // tries to use its approval or its permit again
}

// forgetAPerson makes a request, a draft or a lineage about a person. It leaves that record unfinished, or finishes it
// and then erases it, keeps it under a legal hold, or leaves it to be retired.
func forgetAPerson(tr *trial, _ string, random *rand.Rand) (check func()) {
	p := &person{trial: tr, subject: rig.Marker(), marker: rig.Marker(), padding: strings.Repeat(".", pick(random, 0, 2000))}
	p.fate = pick(random, erased, erased, erased, erased, finished, finished, held, unfinished)
	if p.fate == held && tr.people.holds.Add(1) > lastingHolds {
		p.fate = erased
	}
	// Without a legal hold, the record could be retired before the answer that finished it has arrived.
	var hold reply[contracts.LegalHold]
	if p.fate == held || (p.fate != unfinished && tr.retiring.Load()) {
		hold = p.addHold("the scenario")
	}
	pick(random, p.ask, p.ask, p.draft, p.plan)()
	if p.id == "" {
		return func() {}
	}
	if hold.out != nil && p.fate != held {
		p.release(hold.out.ID)
	}
	if p.fate == erased {
		if random.IntN(3) == 0 {
			p.raceAHold(between(random, 0, 20*time.Millisecond))
		}
		p.erase()
		p.verify()
	}
	tr.people.mu.Lock()
	defer tr.people.mu.Unlock()
	tr.people.all = append(tr.people.all, p)
	return func() {
		state := p.verify()
		tr.figures.add(peopleSeen, state, 1)
		tr.figures.add(forgottenKinds, p.kind+" "+state, 1)
	}
}

// reading returns a function that reads the person's record and its history.
func reading[Out any](p *person, get func(*client.Client, context.Context, string) (*Out, error),
	history func(*client.Client, context.Context, string) (*contracts.History, error),
) func() (string, contracts.Code) {
	return func() (string, contracts.Code) {
		record := call(p.trial, admin, "read", get, p.id, contracts.Gone, contracts.NotFound)
		events := call(p.trial, admin, "history", history, p.id, contracts.Gone, contracts.NotFound)
		answers, _ := json.Marshal([]any{record.out, events.out}) // Both came as JSON.
		return string(answers), record.code
	}
}

func (p *person) ask() {
	in := contracts.OpenInput{Title: p.marker, Key: p.marker, DataSubject: p.subject, Content: fmt.Appendf(nil, "%q", p.marker+p.padding)}
	r := call(p.trial, agent, "open", (*client.Client).Open, in).out
	if r == nil {
		return
	}
	p.kind, p.id, p.created, p.read = "request", r.ID, r.CreatedAt, reading(p, (*client.Client).Get, (*client.Client).History)
	p.create = func() (created time.Time, _ contracts.Code) {
		again := call(p.trial, agent, "open", (*client.Client).Open, in, contracts.Gone)
		if again.ok() {
			created = again.out.CreatedAt
		}
		return created, again.code
	}
	p.decide(operators[0], contracts.DecideInput{ID: r.ID, Digest: r.Digest, Verdict: contracts.Approve, Comment: p.marker})
	if p.fate == unfinished { // An approval is unfinished until it is resumed.
		return
	}
	call(p.trial, agent, "resume", (*client.Client).Resume, contracts.ResumeInput{ID: r.ID, Key: "first"})
	p.spend = func() bool {
		in := contracts.ResumeInput{ID: r.ID, Key: "second"}
		return call(p.trial, agent, "resume", (*client.Client).Resume, in, contracts.AlreadyResumed, contracts.Gone).ok()
	}
}

func (p *person) draft() {
	d := &drafting{
		trial: p.trial, name: p.marker, padding: p.padding, dataSubject: p.subject,
		filed: map[string][]string{}, verdicts: map[string]verdict{},
	}
	filing := d.file("first")
	if filing == nil {
		return
	}
	p.kind, p.id, p.created = "draft", filing.ID, filing.CreatedAt
	obligation := reading(p, (*client.Client).GetObligation, (*client.Client).ObligationHistory)
	p.read = func() (string, contracts.Code) {
		answers, code := obligation()
		request, _ := json.Marshal(call(p.trial, admin, "read", (*client.Client).Get, filing.ApprovalID, contracts.Gone).out) // It came as JSON.
		return answers + string(request), code
	}
	p.create = func() (created time.Time, _ contracts.Code) {
		again := call(p.trial, agent, "file", (*client.Client).File, d.input("first"), contracts.Gone)
		if again.ok() {
			created = again.out.CreatedAt
		}
		return created, again.code
	}
	if r := p.arrived(operators[0], filing.ApprovalID); p.fate != unfinished {
		d.judge(operators[0], r, contracts.Approve, false)
		for _, o := range d.settleAll() {
			d.checkOutcome(o)
		}
	}
}

func (p *person) plan() {
	in := contracts.StartInput{
		Budget: budgetName, TaskFingerprint: p.marker, Key: p.marker, DataSubject: p.subject,
		Proposals: []contracts.Proposal{client.InOrder("only", client.Try{Candidate: "model", Usage: contracts.Usage{Request: "3"}})},
	}
	l := call(p.trial, host, "start", (*client.Client).StartLineage, in).out
	if l == nil {
		return
	}
	p.kind, p.id, p.created, p.read = "lineage", l.ID, l.CreatedAt, reading(p, (*client.Client).GetLineage, (*client.Client).LineageHistory)
	p.create = func() (created time.Time, _ contracts.Code) {
		again := call(p.trial, host, "start", (*client.Client).StartLineage, in, contracts.Gone)
		if again.ok() {
			created = again.out.CreatedAt
		}
		return created, again.code
	}
	if p.fate == unfinished {
		return
	}
	dispatch := func(permit, key string, expected ...contracts.Code) reply[contracts.Dispatch] {
		return call(p.trial, host, "dispatch", (*client.Client).Dispatch, contracts.DispatchInput{ID: l.ID, Permit: permit, Key: key}, expected...)
	}
	for p.spend == nil { // A permit may expire during a compaction.
		permit := call(p.trial, host, "permit", (*client.Client).Permit, l.ID).out
		if permit == nil {
			return
		} else if !dispatch(permit.ID, "first", contracts.Expired, contracts.WrongState).ok() {
			continue
		}
		report := contracts.ReportInput{ID: l.ID, Node: l.NextNode, Permit: permit.ID, Outcome: contracts.OutcomeSuccess}
		call(p.trial, host, "report", (*client.Client).Report, report)
		p.spend = func() bool { return dispatch(permit.ID, "second", contracts.WrongState, contracts.Gone).ok() }
	}
}

func (p *person) addHold(reason string) reply[contracts.LegalHold] {
	return call(p.trial, admin, "add_legal_hold", (*client.Client).AddLegalHold, contracts.AddLegalHoldInput{DataSubject: p.subject, Reason: reason})
}

// release ends a legal hold, which may be retired before the call is repeated.
func (p *person) release(id string) {
	call(p.trial, admin, "release_legal_hold", (*client.Client).ReleaseLegalHold, id, contracts.Gone)
}

// raceAHold races an erasure against a legal hold, and then releases the hold.
func (p *person) raceAHold(delay time.Duration) {
	var hold reply[contracts.LegalHold]
	var erasure reply[contracts.Erasure]
	race(func() { hold = p.addHold("a race") }, func() {
		p.pass(delay)
		erasure = rival(p.trial, admin, "erase", (*client.Client).Erase, contracts.EraseInput{DataSubject: p.subject}, contracts.WrongState)
	})
	if !hold.ok() {
		return
	}
	// An earlier attempt that got no answer may have erased the record before the hold was stored.
	refused := !erasure.ok() && erasure.first.Equal(erasure.began)
	if refused || hold.ended.Before(erasure.first) {
		if answers, code := p.read(); code == "" && !strings.Contains(answers, p.marker) {
			p.breach(nothingEarly, "%s %s was erased although a legal hold came first: %.3000s", p.kind, p.id, answers)
		}
	}
	p.release(hold.out.ID)
}

// erase returns when an erasure has been acknowledged. A late repeat of a call may have put a legal hold back in force.
func (p *person) erase() {
	p.waitFor(p.kind+" "+p.id+" can be erased", func() bool {
		in := contracts.EraseInput{DataSubject: p.subject}
		if e := call(p.trial, admin, "erase", (*client.Client).Erase, in, contracts.WrongState).out; e != nil && e.Remaining+len(e.Exempt) == 0 {
			return true
		}
		in.DryRun = true
		if e := call(p.trial, admin, poll, (*client.Client).Erase, in).out; e != nil && len(e.Exempt) > 0 {
			p.release(e.Exempt[0].LegalHoldID)
		}
		return false
	})
}

// verify checks the record against its fate. It returns that fate, or "retired".
func (p *person) verify() (state string) {
	answers, code := p.read()
	shown := strings.Contains(answers, p.marker)
	state = p.fate
	switch {
	case code != "" && (p.fate == held || p.fate == unfinished):
		p.breach(nothingEarly, "%s %s is %s, and reading it gets %s", p.kind, p.id, p.fate, code)
	case code == contracts.NotFound:
		p.breach(goneForGood, "%s %s is not found", p.kind, p.id)
	case code == contracts.Gone:
		state = "retired"
	case p.fate == erased && (shown || strings.Contains(strings.ToLower(answers), strings.ToLower(p.subject))):
		p.breach(erasedForGood, "%s %s was erased, and reads as %.3000s", p.kind, p.id, answers)
	case p.fate != erased && !shown:
		p.breach(nothingEarly, "%s %s was not erased, and reads as %.3000s", p.kind, p.id, answers)
	}
	if p.spend != nil && p.spend() {
		p.breach(goneForGood, "%s %s is %s, and was used a second time", p.kind, p.id, state)
	}
	created, again := p.create()
	if forgotten := p.fate == erased || code != ""; forgotten && again != contracts.Gone {
		p.breach(goneForGood, "%s %s is %s, and its key does not get gone", p.kind, p.id, state)
	} else if !forgotten && !created.Equal(p.created) {
		p.breach(nothingLost, "%s %s was created at %v, and its key gives %v %s", p.kind, p.id, p.created, created, again)
	}
	return state
}

// releaseLateHolds releases each legal hold on an erased person, because it has that person's name. An attempt that got no
// answer can add such a hold after its repeat has been answered and released.
func (tr *trial) releaseLateHolds() {
	bySubject := map[string]*person{}
	for _, p := range tr.people.all {
		bySubject[strings.ToLower(p.subject)] = p
	}
	for in, more := (contracts.ListLegalHoldsInput{Limit: 500}), true; more; {
		page := call(tr, admin, "list", (*client.Client).ListLegalHolds, in).out
		if page == nil {
			return
		}
		for _, hold := range page.Items {
			if p := bySubject[strings.ToLower(hold.Value)]; p != nil && p.fate == erased {
				p.release(hold.ID)
				tr.figures.add(lateHolds, "released", 1)
			}
		}
		in.Cursor, more = page.Next, page.Next != ""
	}
}

// checkFiles searches the files for the markers of the erased people. To show that the search can find a marker, it also
// looks for those that must be there. Compression may hide a few of them.
func (tr *trial) checkFiles() {
	var unwanted, wanted []string
	for _, p := range tr.people.all {
		switch p.fate {
		case erased:
			unwanted = append(unwanted, p.marker, p.subject)
		case held, unfinished:
			wanted = append(wanted, p.marker, p.subject)
		}
	}
	found := rig.FindMarkers(tr.t, append(unwanted, wanted...), append(tr.nodeFolders, tr.data)...)
	for _, p := range tr.people.all {
		for what, marker := range map[string]string{"text": p.marker, "data subject": p.subject} {
			if p.fate == erased && found[marker] != "" {
				tr.breach(erasedForGood, "%s has %s, which is the %s of the erased %s %s", found[marker], marker, what, p.kind, p.id)
				delete(found, marker)
			}
		}
	}
	tr.figures.add(markersSought, "erased", len(unwanted))
	tr.figures.add(markersSought, "kept and found", len(found))
	tr.figures.add(markersSought, "kept and not found", len(wanted)-len(found))
	if len(found) < len(wanted)*9/10 {
		tr.breach(nothingEarly, "the files have %d of the %d markers that were kept", len(found), len(wanted))
	}
}

// verifyPeople verifies each person's record again.
func (tr *trial) verifyPeople() {
	var working sync.WaitGroup
	for first := range *workers {
		working.Go(func() {
			for i := first; i < len(tr.people.all); i += *workers {
				tr.people.all[i].verify()
			}
		})
	}
	working.Wait()
}
