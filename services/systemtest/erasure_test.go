package systemtest

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/datadir"
	"github.com/countersign/countersign/internal/erasurefile"
	"github.com/countersign/countersign/pkg/client"
)

// Every text about the person who is erased contains marker.
const marker, markedPerson = "zqxv", "Ann.zqxv@example.com"

const personRules = `actions:
  write: {title: "Write to {to.address}", data_subject: to.address, editable: true, redeemers: [payments]}
rules:
  - {deny: write, args: {kind: bad}}
  - {allow: write, args: {kind: free}, up_to: {count: 1, per: 240h}}
  - {ask: Bash, shell: {command: make deploy}, grantable: 10m}
`

// people is a shop whose requests are about people.
type people struct {
	coding
	marks []string // each marked text, for a search for its hash
}

func newPeople(t *testing.T) *people {
	w := &people{coding: coding{newShop(t)}}
	w.putRules(personRules)
	return w
}

func (w *people) marked(field string) string {
	w.marks = append(w.marks, fmt.Sprint(marker, "-", field, len(w.marks)))
	return w.marks[len(w.marks)-1]
}

// markedJSON returns a value with a marker. A large one is stored apart from its record.
func (w *people) markedJSON(field string, padding int) json.RawMessage {
	value := fmt.Sprintf("%q", w.marked(field)+strings.Repeat(".", padding))
	w.marks = append(w.marks, value)
	return raw(value)
}

func (w *people) markedInput() contracts.OpenInput {
	return contracts.OpenInput{
		Title: w.marked("title"), Content: w.markedJSON("content", 2000), Continuation: w.markedJSON("continuation", 0),
		OnExpired: w.markedJSON("fallback", 0), Key: w.marked("key"), Branch: w.marked("branch"), Editable: true, DataSubject: markedPerson,
	}
}

func (w *people) decideMarked(name string, r *contracts.Request, verdict contracts.Verdict, edit json.RawMessage) *contracts.Request {
	w.Helper()
	return got(w.overNATS(name).Decide(w.ctx, contracts.DecideInput{
		ID: r.ID, Verdict: verdict, Digest: r.Digest, EditedContent: edit, Comment: w.marked("comment"), Nonce: w.marked("nonce"),
	}))(w)
}

func writeTo(address, kind string) contracts.OpenInput {
	return contracts.OpenInput{Action: "write", Content: raw(fmt.Sprintf(`{"to":{"address":%s},"kind":%q}`, address, kind))}
}

func about(person string) contracts.EraseInput { return contracts.EraseInput{DataSubject: person} }

func (w *world) preview(in contracts.EraseInput) *contracts.Erasure {
	w.Helper()
	in.DryRun = true
	return got(w.admin.Erase(w.ctx, in))(w)
}

func idsOfErased(records []contracts.ErasureRecord) (ids []string) {
	for _, r := range records {
		ids = append(ids, r.ID)
	}
	return inOrder(ids...)
}

func inOrder(ids ...string) []string { return slices.Sorted(slices.Values(ids)) }

// cancelledAbout returns the id of a finished request about a person.
func (w *world) cancelledAbout(person string) string {
	w.Helper()
	return got(w.agent.Cancel(w.ctx, contracts.CancelInput{ID: w.open(contracts.OpenInput{DataSubject: person}).ID}))(w).ID
}

// markedWork is finished work of every kind about markedPerson.
type markedWork struct {
	erased         []string // the requests, followed by the run
	run, neighbour string   // neighbour is a request of the run that is about somebody else
	first          contracts.OpenInput
	resume         contracts.ResumeInput
	redeem         contracts.RedeemInput
	start          contracts.StartRunInput
}

func (w *people) doMarkedWork() (m markedWork) {
	open := func(in contracts.OpenInput) *contracts.Request {
		r := w.open(in)
		m.erased = append(m.erased, r.ID)
		return r
	}
	act := func(in contracts.OpenInput) *contracts.Request {
		r := got(w.agent.Open(w.ctx, in))(w)
		m.erased = append(m.erased, r.ID)
		return r
	}
	m.first = w.markedInput()
	m.first.Quorum = 2
	r := w.decideMarked("helpdesk", open(m.first), contracts.Approve, nil)
	r = w.decideMarked("treasurer", r, contracts.Approve, w.markedJSON("edit", 0))
	m.resume = contracts.ResumeInput{ID: w.decideMarked("controller", r, contracts.Approve, nil).ID, Key: w.marked("resume")}
	got(w.agent.Resume(w.ctx, m.resume))(w)

	escalating := w.markedInput()
	escalating.TimeoutMS, escalating.Escalate = 1, []contracts.Escalation{{Role: "finance"}}
	r = open(escalating)
	w.clock.Advance(time.Second)
	r = got(w.agent.Get(w.ctx, got(w.agent.Get(w.ctx, r.ID))(w).EscalatedTo))(w)
	m.erased = append(m.erased, w.decideMarked("treasurer", r, contracts.Reject, nil).ID)

	address := fmt.Sprintf("%q", markedPerson)
	m.erased = append(m.erased, w.is(failure(w.agent.Open(w.ctx, writeTo(address, "bad"))), client.ErrDenied).RecordID)
	m.redeem = contracts.RedeemInput{Proof: w.proofOf(act(writeTo(address, "free"))), Key: w.marked("redeem")}
	got(w.overNATS("payments").Redeem(w.ctx, m.redeem))(w)
	r = w.decideMarked("reviewer", act(writeTo(address, "other")), contracts.Approve, writeTo(fmt.Sprintf("%q", w.marked("address")), "").Content)
	got(w.admin.CancelRun(w.ctx, contracts.CancelInput{ID: r.ID, Reason: w.marked("voiding")}))(w)

	call := bash("make deploy " + w.marked("command"))
	call.Session, call.Project, call.Machine = w.marked("session"), "/"+w.marked("project"), w.marked("machine")
	in := asking(call)
	in.DataSubject = markedPerson
	r = got(w.vote("reviewer", act(in), contracts.GrantTerms{DurationMS: minuteMS}))(w)
	got(w.resume(r))(w)
	got(w.admin.RevokeGrant(w.ctx, r.GrantID))(w)

	m.start = contracts.StartRunInput{Key: w.marked("key"), Session: w.marked("session"), Present: contracts.PresentAll}
	m.run = got(w.agent.StartRun(w.ctx, m.start))(w).ID
	got(w.agent.CheckpointRun(w.ctx, contracts.CheckpointInput{ID: m.run, Checkpoint: w.markedJSON("checkpoint", 0)}))(w)
	neighbour := contracts.OpenInput{Title: "About Bob", Content: raw(`"Bob's order"`), RunID: m.run, DataSubject: "bob"}
	m.neighbour = got(w.resume(w.approve(w.open(neighbour))))(w).ID
	w.open(neighbour)
	in = w.markedInput()
	in.RunID = m.run
	open(in)
	got(w.agent.FinishRun(w.ctx, contracts.FinishRunInput{ID: m.run, Outcome: contracts.RunFailed, Reason: w.marked("reason")}))(w)
	m.erased = append(m.erased, m.run)

	hold := got(w.admin.AddLegalHold(w.ctx, contracts.AddLegalHoldInput{DataSubject: markedPerson, Reason: w.marked("case")}))(w)
	got(w.admin.ReleaseLegalHold(w.ctx, hold.ID))(w)
	return m
}

// everythingShown returns every answer and page that describes the marked work.
func (w *people) everythingShown(m markedWork) string {
	var all strings.Builder
	add := func(answer any, err error) {
		w.Helper()
		w.must(errors.Join(err, json.NewEncoder(&all).Encode(answer)))
	}
	v := w.signedIn("admin")
	requests := got(w.admin.List(w.ctx, contracts.ListInput{}))(w)
	for _, r := range requests.Items {
		add(w.admin.Get(w.ctx, r.ID))
		add(w.admin.History(w.ctx, r.ID))
		add(w.admin.GetRun(w.ctx, r.RunID))
		add(v.visit("GET /requests/"+r.ID).expect(200).body, nil)
	}
	add(requests, nil)
	add(w.admin.ListRuns(w.ctx, contracts.ListRunsInput{}))
	add(w.admin.Decisions(w.ctx, contracts.DecisionsInput{}))
	add(w.admin.Resolved(w.ctx, contracts.ResolvedInput{}))
	add(w.admin.Overview(w.ctx, contracts.OverviewInput{}))
	add(w.admin.ListErasures(w.ctx, contracts.ListErasuresInput{}))
	add(w.admin.ListLegalHolds(w.ctx, contracts.ListLegalHoldsInput{}))
	add(w.admin.PutRuleSet(w.ctx, contracts.PutRuleSetInput{Name: "shop", Source: "rules: []", DryRun: true}))
	for _, page := range []string{"/history", "/history/decisions.csv", "/overview", "/runs/" + m.run, "/owners/agent"} {
		add(v.visit("GET "+page).expect(200).body, nil)
	}
	for _, entry := range w.logged.AllEntries() {
		add(entry.String())
	}
	return all.String()
}

// needles returns the marker, and the hash of each marked text.
func (w *people) needles() []string {
	needles := []string{marker, sha(markedPerson)}
	for _, mark := range w.marks {
		needles = append(needles, sha(mark))
	}
	return needles
}

func (w *people) lacksMarks(what, text string) {
	w.Helper()
	for _, needle := range w.needles() {
		if at := strings.Index(text, needle); at >= 0 {
			w.Fatalf("%s has %s: %q", what, needle, text[max(at-300, 0):min(at+100, len(text))])
		}
	}
}

// staysGone checks that no key and no id of the marked work releases anything or creates a record.
func (w *people) staysGone(m markedWork) {
	w.Helper()
	before := w.writes()
	for _, err := range []error{
		failure(w.agent.Open(w.ctx, m.first)),
		failure(w.agent.StartRun(w.ctx, m.start)), failure(w.agent.Open(w.ctx, contracts.OpenInput{Title: "More", RunID: m.run})),
		failure(w.agent.Resume(w.ctx, m.resume)), failure(w.agent.Resume(w.ctx, contracts.ResumeInput{ID: m.neighbour, Key: "k"})),
		failure(w.reviewer.Decide(w.ctx, contracts.DecideInput{ID: m.resume.ID, Verdict: contracts.Reject, Digest: "any"})),
		failure(w.admin.Cancel(w.ctx, contracts.CancelInput{ID: m.erased[2]})),
		failure(w.admin.CancelRun(w.ctx, contracts.CancelInput{ID: m.erased[1], Reason: marker})),
		failure(w.agent.CheckpointRun(w.ctx, contracts.CheckpointInput{ID: m.run, Revision: 1, Checkpoint: raw("1")})),
	} {
		w.is(err, client.ErrGone)
	}
	if m.redeem.Proof != "" {
		w.is(failure(w.overNATS("payments").Redeem(w.ctx, m.redeem)), client.ErrGone)
	}
	w.same(w.writes(), before)
}

func TestNothingShowsWhatAnErasedRequestSaid(t *testing.T) {
	w := newPeople(t)
	m := w.doMarkedWork()
	w.contains(w.everythingShown(m), marker+"-title", marker+"-comment", marker+"-checkpoint", marker+"-voiding")
	decisions := got(w.admin.Decisions(w.ctx, contracts.DecisionsInput{}))(w).Items
	replica := w.addReplica()

	writes := w.writes()
	w.same(idsOfErased(w.preview(about(" ann.ZQXV@example.com")).Records), inOrder(m.erased...))
	w.same(w.writes(), writes)
	erasure := got(w.admin.Erase(w.ctx, about(markedPerson)))(w)
	w.same([]any{idsOfErased(erasure.Records), erasure.By, erasure.Selector}, []any{inOrder(m.erased...), "admin", "data_subject"})
	w.lacksMarks("an answer", w.everythingShown(m))
	w.lacksMarks("an event", string(got(json.Marshal(w.events()))(w)))
	w.staysGone(m)
	w.same(got(w.admin.Resolved(w.ctx, contracts.ResolvedInput{Search: marker}))(w).Items, "[]")

	w.same(string(got(w.agent.Get(w.ctx, m.neighbour))(w).Content), `"Bob's order"`)
	for i, after := range got(w.admin.Decisions(w.ctx, contracts.DecisionsInput{Limit: len(decisions)}))(w).Items {
		before := decisions[i]
		after.Title, after.Comment, after.ErasedAt = before.Title, before.Comment, before.ErasedAt
		w.sameJSON(after, before)
	}
	v := w.signedIn("reviewer")
	v.visit("GET /requests/"+m.resume.ID).expect(200, "An admin erased this request", "controller")
	v.visit("GET /requests/"+m.resume.ID+"/edit").expect(410, "has erased this request")
	again := got(w.admin.Erase(w.ctx, about(markedPerson)))(w)
	w.same([]any{again.ID, again.Records}, "[ []]")
	w.same(got(w.admin.Erase(w.ctx, contracts.EraseInput{ID: m.resume.ID}))(w).Records, "[]")

	w.must(replica.Stop())
	w.relaysCaughtUp()
	w.stop()
	w.compactStopped(0)
	for _, needle := range w.needles() {
		w.same([]any{needle, w.filesWith(needle)}, []any{needle, []string{}})
	}
	w.startAgain()
	w.lacksMarks("an answer after the compaction", w.everythingShown(m))
	w.staysGone(m)
	w.same(string(got(w.agent.Get(w.ctx, m.neighbour))(w).Content), `"Bob's order"`)

	w.retireAll()
	w.staysGone(m)
	w.is(failure(w.admin.Erase(w.ctx, contracts.EraseInput{ID: m.run})), client.ErrGone)
	w.sameJSON(got(w.admin.ListErasures(w.ctx, contracts.ListErasuresInput{}))(w).Items, []any{erasure})
	w.signedIn("reviewer").visit("GET /requests/"+m.resume.ID).expect(410, "no longer kept", "because of its age")
	got(w.reviewer.Queue(w.ctx, contracts.QueueInput{Around: m.resume.ID}))(w)
}

func TestRetirementKeepsWhatCanStillBeUsedAndWhatIsUnderALegalHold(t *testing.T) {
	w := newPeople(t)
	free := func() *contracts.Request { return got(w.agent.Open(w.ctx, writeTo(`"ann"`, "free")))(w) }
	deploy := bash("make deploy")
	proved := free()
	proof := w.proofOf(proved)
	granting := got(w.resume(got(w.vote("reviewer", w.ask(deploy), contracts.GrantTerms{DurationMS: 10 * minuteMS}))(w)))(w)
	open := got(w.agent.StartRun(w.ctx, contracts.StartRunInput{}))(w).ID
	inOpenRun, unresumed := w.finish(contracts.OpenInput{RunID: open}), w.approve(w.open(contracts.OpenInput{}))
	escalated := w.open(contracts.OpenInput{TimeoutMS: 1, Escalate: []contracts.Escalation{{Role: "finance"}}})
	byName, byID := w.cancelledAbout("bob"), w.cancelledAbout("cy")
	hold := got(w.admin.AddLegalHold(w.ctx, contracts.AddLegalHoldInput{DataSubject: "Bob", Reason: "Case 7"}))(w)
	got(w.admin.AddLegalHold(w.ctx, contracts.AddLegalHoldInput{ID: byID, Reason: "Case 8"}))(w)
	rejected := w.decideMarked("reviewer", w.open(contracts.OpenInput{}), contracts.Reject, nil)
	retireAfter := func(wait time.Duration) {
		w.clock.Advance(wait)
		w.relaysCaughtUp()
		w.stop()
		w.compactStopped(time.Minute)
		w.startAgain()
	}

	retireAfter(2 * time.Minute)
	w.is(failure(w.agent.Get(w.ctx, rejected.ID)), client.ErrGone)
	for _, id := range []string{proved.ID, granting.ID, inOpenRun.ID, unresumed.ID, escalated.ID, byName, byID} {
		got(w.agent.Get(w.ctx, id))(w)
	}
	w.must(w.redeem(proof))
	w.same(w.granted(deploy), true)

	got(w.admin.ReleaseLegalHold(w.ctx, hold.ID))(w)
	retireAfter(time.Hour)
	for _, id := range []string{proved.ID, granting.ID, byName} {
		w.is(failure(w.agent.Get(w.ctx, id)), client.ErrGone)
	}
	got(w.agent.Get(w.ctx, byID))(w)
	w.same(got(w.resume(unresumed))(w).Outcome, contracts.StateApproved)
	w.same(free().State, contracts.StatePending) // The retired call still counts against up_to.
}

func TestAnErasureWaitsUntilNothingCanBeReleased(t *testing.T) {
	w := newPeople(t)
	cancelRun := func(id string) { got(w.admin.CancelRun(w.ctx, contracts.CancelInput{ID: id}))(w) }
	ann := contracts.OpenInput{DataSubject: "ann"}
	proved := func() string {
		r := w.approve(got(w.agent.Open(w.ctx, writeTo(`"ann"`, "any")))(w))
		w.proofOf(r)
		return r.ID
	}
	for _, c := range []struct {
		advice string
		begin  func() string
		end    func(id string)
	}{
		{"countersign cancel", func() string { return w.open(ann).ID }, cancelRun},
		{"countersign run cancel", func() string { return w.approve(w.open(ann)).ID }, cancelRun},
		{"countersign run cancel", func() string {
			defer w.clock.Advance(time.Second)
			return w.open(contracts.OpenInput{DataSubject: "ann", TimeoutMS: 1, OnExpired: raw("1")}).ID
		}, cancelRun},
		{"countersign run cancel", func() string {
			return got(w.agent.StartRun(w.ctx, contracts.StartRunInput{DataSubject: "ann"}))(w).ID
		}, cancelRun},
		{"countersign run cancel", func() string {
			run := got(w.agent.StartRun(w.ctx, contracts.StartRunInput{}))(w).ID
			got(w.resume(w.approve(w.open(contracts.OpenInput{DataSubject: "ann", RunID: run}))))(w)
			return run
		}, cancelRun},
		{"redeemed until 2030", proved, func(string) { w.clock.Advance(10 * time.Minute) }},
		{"--void-earlier", proved, func(string) { got(w.admin.RotateProofKey(w.ctx, contracts.RotateProofKeyInput{VoidEarlier: true}))(w) }},
		{"countersign grant revoke", func() string {
			in := asking(bash("make deploy"))
			in.DataSubject = "ann"
			return got(w.resume(got(w.vote("reviewer", got(w.agent.Open(w.ctx, in))(w), contracts.GrantTerms{DurationMS: minuteMS}))(w)))(w).ID
		}, func(id string) { got(w.admin.RevokeGrant(w.ctx, id))(w) }},
	} {
		finished, id := w.cancelledAbout("ann"), c.begin()
		preview := w.preview(about("ann"))
		w.same([]any{idsOfErased(preview.Records), idsOfErased(preview.Unfinished)}, [][]string{{finished}, {id}})
		writes := w.writes()
		w.contains(w.is(failure(w.admin.Erase(w.ctx, about("ann"))), client.ErrWrongState).Detail, id, c.advice)
		w.same(w.writes(), writes)
		c.end(id)
		w.contains(fmt.Sprint(idsOfErased(got(w.admin.Erase(w.ctx, about("ann")))(w).Records)), finished, id)
	}
}

func TestAnActionNamesItsDataSubjectWhateverTheCallerSays(t *testing.T) {
	w := newPeople(t)
	found := func(person string) []string { return idsOfErased(w.preview(about(person)).Unfinished) }
	for arguments, person := range map[string]string{
		`{"to":{"address":" Ann "}}`: "Ann", `{"to":{"address":1.0420e3}}`: "1042", `{"to":[{"address":"x"},{"address":"Bob"}]}`: "bob",
		`{"TO":{"Address":"Cy"}}`: "cy", `{"to":"{\"address\":\"Di\"}"}`: "di", `{}`: "claimed",
	} {
		r := got(w.agent.Open(w.ctx, contracts.OpenInput{Action: "write", Content: raw(arguments), DataSubject: "claimed"}))(w)
		w.same([]any{arguments, found(person)}, []any{arguments, []string{r.ID}})
	}
	w.same(len(found("claimed")), 1)
	w.invalid(failure(w.agent.Open(w.ctx, writeTo(`"`+strings.Repeat("e", 201)+`"`, ""))), "content.to.address")

	r := w.decideMarked("reviewer", got(w.agent.Open(w.ctx, writeTo(`"old"`, "")))(w), contracts.Approve, writeTo(`"new"`, "").Content)
	w.same([]any{r.DataSubject, found("old"), found("new")}, []any{"new", []string{r.ID}, []string{r.ID}})

	w.open(contracts.OpenInput{Key: "k", DataSubject: "one"})
	w.is(failure(w.agent.Open(w.ctx, contracts.OpenInput{Title: "Go ahead?", Key: "k", DataSubject: "two"})), client.ErrKeyConflict)
	for _, source := range []string{"actions: {a: {data_subject: '{x}'}}", "actions: {a: {data_subject: x, schema: {type: object, additionalProperties: false}}}"} {
		w.invalid(failure(w.admin.PutRuleSet(w.ctx, contracts.PutRuleSetInput{Name: "bad", Source: source})), "source")
	}
}

func TestALegalHoldExemptsItsRecordsUntilItIsReleased(t *testing.T) {
	w := newWorld(t)
	hold := func(in contracts.AddLegalHoldInput) string {
		in.Reason = "Case 7"
		return got(w.admin.AddLegalHold(w.ctx, in))(w).ID
	}
	byName := hold(contracts.AddLegalHoldInput{DataSubject: "BOB"})
	w.same(hold(contracts.AddLegalHoldInput{DataSubject: "bob"}), byName)
	run := got(w.agent.StartRun(w.ctx, contracts.StartRunInput{}))(w).ID
	anns, bobs := w.open(contracts.OpenInput{RunID: run, DataSubject: "ann"}).ID, w.open(contracts.OpenInput{RunID: run, DataSubject: "bob"}).ID
	got(w.agent.CancelRun(w.ctx, contracts.CancelInput{ID: run, Reason: "Evidence"}))(w)
	kept := w.cancelledAbout("ann")
	byID := hold(contracts.AddLegalHoldInput{ID: kept})
	w.restart(0)
	w.same(len(got(w.admin.ListLegalHolds(w.ctx, contracts.ListLegalHoldsInput{}))(w).Items), 2)

	w.contains(w.is(failure(w.admin.Erase(w.ctx, about("bob"))), client.ErrWrongState).Detail, byName)
	erasure := got(w.admin.Erase(w.ctx, about("ann")))(w)
	w.same([]any{idsOfErased(erasure.Records), idsOfErased(erasure.Exempt)}, [][]string{{anns}, inOrder(run, kept)})
	w.same(got(w.admin.Get(w.ctx, bobs))(w).Cancellation.Reason, "Evidence")

	for _, id := range []string{byName, byID, byID} {
		released := got(w.admin.ReleaseLegalHold(w.ctx, id))(w)
		w.same([]string{released.Value, released.Reason, released.ReleasedBy}, "[  admin]")
	}
	w.same(idsOfErased(got(w.admin.Erase(w.ctx, about("ann")))(w).Records), []string{kept})
	w.same(idsOfErased(got(w.admin.Erase(w.ctx, contracts.EraseInput{ID: run}))(w).Records), inOrder(run, bobs))

	const unused = "01ARZ3NDEKTSV4RRFFQ69G5FAV"
	w.is(failure(w.admin.AddLegalHold(w.ctx, contracts.AddLegalHoldInput{ID: unused, Reason: "Mistyped"})), client.ErrNotFound)
	w.is(failure(w.admin.ReleaseLegalHold(w.ctx, unused)), client.ErrNotFound)
	w.is(failure(w.admin.Erase(w.ctx, contracts.EraseInput{ID: unused})), client.ErrNotFound)
	w.is(failure(w.reviewer.Erase(w.ctx, about("ann"))), client.ErrForbidden)
	for _, in := range []contracts.EraseInput{{}, {DataSubject: "ann", ID: kept}, {DataSubject: " "}, {Counterparty: "\u200b"}} {
		w.is(failure(w.admin.Erase(w.ctx, in)), client.ErrInvalid)
	}
}

func TestNoErasureIsStoredAfterALegalHoldThatItRaces(t *testing.T) {
	w := newWorld(t)
	w.addReplica()
	w.addReplica()
	const rounds = 25
	holds := map[string]string{} // by the id of the request
	for n := range rounds {
		person := fmt.Sprint("person ", n)
		id := w.cancelledAbout(person)
		var racers errgroup.Group
		racers.Go(func() error {
			if _, err := w.admin.Erase(w.ctx, about(person)); !errors.Is(err, client.ErrWrongState) {
				return err
			}
			return nil
		})
		holds[id] = got(w.admin.AddLegalHold(w.ctx, contracts.AddLegalHoldInput{ID: id, Reason: "Racing"}))(w).ID
		w.must(racers.Wait())
	}
	added := map[string]bool{}
	errLast := errors.New("every legal hold has been seen")
	w.is(w.admin.Consume(w.ctx, got(w.admin.Subscribe(w.ctx, "order", "approval"))(w), func(e contracts.Event) error {
		if e.Type == contracts.EventErased && added[holds[e.Subject]] {
			return fmt.Errorf("request %s was erased under a legal hold", e.Subject)
		} else if e.Type == contracts.EventLegalHoldAdded {
			added[e.Subject] = true
		}
		if len(added) == rounds {
			return errLast
		}
		return nil
	}), errLast)
}

func TestOfRacingErasuresOneErasesEachRecord(t *testing.T) {
	w := newWorld(t)
	w.addReplica()
	for n := range 5 {
		person := fmt.Sprint("person ", n)
		id := w.cancelledAbout(person)
		var listed atomic.Int64
		w.race(6, nil, func(int) error {
			e, err := w.admin.Erase(w.ctx, about(person))
			if err == nil {
				listed.Add(int64(len(e.Records)))
			}
			return err
		})
		events := got(w.admin.History(w.ctx, id))(w).Items
		erased := slices.DeleteFunc(events, func(e contracts.Event) bool { return e.Type != contracts.EventErased })
		w.same([]any{listed.Load(), len(erased)}, "[1 1]")
	}
}

func TestAnErasureFailsRatherThanMissAService(t *testing.T) {
	w := newWorld(t, without("replanner"))
	id := w.cancelledAbout("ann")
	w.contains(w.is(failure(w.admin.Erase(w.ctx, about("ann"))), client.ErrUnavailable).Detail, "replanner")
	w.same(got(w.agent.Get(w.ctx, id))(w).DataSubject, "ann")
}

func TestEachErasureReachesTheFileOfEveryDataFolder(t *testing.T) {
	w := newWorld(t)
	inFile := func(dir datadir.Dir) (ids []string) {
		data, _ := os.ReadFile(dir.Erasures()) // A replica may not have created it yet.
		w.lacks(string(data), marker)
		for _, line := range got(erasurefile.Read(strings.NewReader(string(data))))(w).Lines {
			ids = append(ids, idsOfErased(line.Records)...)
		}
		return ids
	}
	erase := func() string {
		id := w.cancelledAbout(markedPerson)
		got(w.admin.Erase(w.ctx, about(markedPerson)))(w)
		return id
	}
	first := erase()
	w.same(inFile(w.cfg.Dir), []string{first})

	apart := w.cfg
	apart.Dir, apart.NATSURL, apart.Only = datadir.Dir(t.TempDir()), w.system.Endpoints.NATS, []string{"approval"}
	w.must(os.WriteFile(string(apart.Dir)+"/keys.json", got(os.ReadFile(string(w.cfg.Dir)+"/keys.json"))(w), 0o600))
	const foreign = "01ARZ3NDEKTSV4RRFFQ69G5FAV"
	line := fmt.Sprintf(`{"id":%q,"at":"2029-01-01T00:00:00Z","by":"admin","selector":"id","subject":%[1]q,"records":[{"id":%[1]q,"kind":"run"}]}`, foreign)
	w.must(os.WriteFile(apart.Dir.Erasures(), []byte(line+"\n"+line[:20]), 0o600))
	w.start(apart)
	second := erase()
	w.eventually("both files have every erasure", func() bool {
		return slices.Equal(inFile(w.cfg.Dir), []string{first, second}) && slices.Equal(inFile(apart.Dir), []string{foreign, first, second})
	})
	var logged string
	for _, entry := range w.logged.AllEntries() {
		logged += entry.Message
	}
	w.same(strings.Count(logged, "lists erasures that the store lacks"), 1)
}

// denyMany stores the given number of finished requests about ann.
func (w *people) denyMany(count int) {
	var openers errgroup.Group
	openers.SetLimit(64)
	for range count {
		openers.Go(func() error { // A denied request takes one write, and is finished.
			if _, err := w.agent.Open(w.ctx, writeTo(`"ann"`, "bad")); !errors.Is(err, client.ErrDenied) {
				return fmt.Errorf("not denied: %w", err)
			}
			return nil
		})
	}
	w.must(openers.Wait())
}

func TestALargeErasureTakesSeveralCalls(t *testing.T) {
	w := newPeople(t)
	w.denyMany(410)
	for _, want := range []string{"[400 10]", "[10 0]", "[0 0]"} {
		erasure := got(w.admin.Erase(w.ctx, about("ann")))(w)
		w.same([]int{len(erasure.Records), erasure.Remaining}, want)
	}
	w.same(len(got(w.admin.ListErasures(w.ctx, contracts.ListErasuresInput{}))(w).Items), 2)
}
