package systemtest

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/audit"
	"github.com/countersign/countersign/pkg/client"
)

// decisions returns all the pages of decisions that c gets for in.
func (w *world) decisions(c *client.Client, in contracts.DecisionsInput) (all []contracts.DecisionEntry) {
	w.Helper()
	for {
		page := got(c.Decisions(w.ctx, in))(w)
		all, in.Cursor = append(all, page.Items...), page.Next
		if in.Limit > 0 && len(page.Items) > in.Limit {
			w.Fatalf("a page has %d items, with a limit of %d", len(page.Items), in.Limit)
		}
		if page.Next == "" {
			return all
		}
	}
}

// decided checks the decisions about a request. Each is given as its verdict, decider, by, role, for and comment, its
// marks, and its outcome.
func (w *world) decided(id string, want ...string) (entries []contracts.DecisionEntry) {
	w.Helper()
	var have []string
	for _, d := range w.decisions(w.admin, contracts.DecisionsInput{Limit: 1}) {
		if d.RequestID == id {
			marks := map[bool]string{true: "final "}[d.Final] + map[bool]string{true: "voided "}[d.Voided]
			line := fmt.Sprintf("%s %s %s %s %s %s %s-> %s", d.Verdict, d.Decider, d.By, d.Role, d.For, d.Comment, marks, d.Outcome)
			entries, have = append(entries, d), append(have, strings.Join(strings.Fields(line), " "))
		}
	}
	w.same(strings.Join(have, "\n"), strings.Join(want, "\n"))
	return entries
}

func (w *world) say(c *client.Client, r *contracts.Request, verdict contracts.Verdict, comment, edit string) *contracts.Request {
	w.Helper()
	in := contracts.DecideInput{ID: r.ID, Digest: r.Digest, Verdict: verdict, Comment: comment}
	if edit != "" {
		in.EditedContent = raw(edit)
	}
	return got(c.Decide(w.ctx, in))(w)
}

func titlesOf(entries []contracts.DecisionEntry) (titles []string) {
	for _, d := range entries {
		titles = append(titles, d.Title)
	}
	return titles
}

func TestTheReportHasEachVoteAndEditAndMarksThoseThatNoLongerCount(t *testing.T) {
	w := newWorld(t)
	treasurer, controller := w.add("treasurer", contracts.Operator, "finance"), w.add("controller", contracts.Operator, "finance")
	w.addDelegator("absent", "finance")
	w.delegate("absent", "reviewer")

	first := w.open(contracts.OpenInput{Title: "Pay", Role: "finance", Quorum: 2, Editable: true, Content: raw(`100`), OnBehalfOf: "host"})
	w.say(treasurer, first, contracts.Approve, "fine", "")
	edited := w.say(w.reviewer, first, contracts.Approve, "less", `90`)
	w.say(controller, edited, contracts.Approve, "agreed", "")
	got(w.agent.Resume(w.ctx, contracts.ResumeInput{ID: first.ID, Key: "k"}))(w)
	rows := w.decided(first.ID,
		"approve person treasurer finance fine voided -> approved",
		"edit person reviewer finance absent -> approved",
		"approve person reviewer finance absent less -> approved",
		"approve person controller finance agreed final -> approved")
	w.same([]string{rows[0].Digest, rows[1].PreviousDigest}, []string{first.Digest, first.Digest})
	w.same([]string{rows[1].Digest, rows[3].Digest}, []string{edited.Digest, edited.Digest})
	w.same([]any{rows[0].Topic, rows[0].Title, rows[0].Owner, rows[0].OnBehalfOf, rows[0].Quorum}, "[request Pay agent host 2]")
	w.same([]time.Time{rows[0].At, rows[0].ResumedAt}, []time.Time{w.clock.Now(), w.clock.Now()})

	changed := w.open(contracts.OpenInput{Quorum: 2, Kind: contracts.KindReview})
	w.say(controller, changed, contracts.Approve, "yes", "")
	w.say(controller, changed, contracts.RequestChanges, "on second thought", "")
	w.decided(changed.ID,
		"approve person controller yes voided -> changes_requested",
		"request_changes person controller on second thought final -> changes_requested")

	half, whole := w.open(contracts.OpenInput{Quorum: 2}), w.open(contracts.OpenInput{})
	w.say(treasurer, half, contracts.Approve, "mine", "")
	w.say(treasurer, whole, contracts.Approve, "", "")
	w.decided(half.ID, "approve person treasurer mine -> pending")
	got(w.admin.RevokePrincipalWith(w.ctx, contracts.RevokePrincipalInput{Name: "treasurer", VoidVotes: true}))(w)
	w.say(controller, half, contracts.Reject, "no", "")
	w.decided(half.ID,
		"approve person treasurer mine voided -> rejected",
		"void_vote person admin the votes of treasurer were voided -> rejected",
		"reject person controller no final -> rejected")
	w.decided(whole.ID,
		"approve person treasurer final voided -> cancelled",
		"void_approval person admin the votes of treasurer were voided -> cancelled")
}

func TestTheReportTellsRulesGrantsAndTimersFromPeople(t *testing.T) {
	t.Parallel()
	t.Run("endings", func(t *testing.T) {
		w := newWorld(t, withoutTimers)
		run := w.startRun(contracts.StartRunInput{})
		mine, behind := w.open(contracts.OpenInput{RunID: run}), w.open(contracts.OpenInput{RunID: run, Branch: "b"})
		theirs := w.open(contracts.OpenInput{})
		late := w.open(contracts.OpenInput{TimeoutMS: minuteMS, Escalate: []contracts.Escalation{{Role: "boss"}}})
		got(w.agent.Cancel(w.ctx, contracts.CancelInput{ID: mine.ID, Reason: "not needed"}))(w)
		got(w.reviewer.Cancel(w.ctx, contracts.CancelInput{ID: theirs.ID, Reason: "spam"}))(w)
		w.clock.Advance(time.Minute)
		w.decided(mine.ID, "cancel requester agent not needed final -> cancelled")
		w.decided(behind.ID, "cancel server the run ended as cancelled with request "+mine.ID+" final -> cancelled")
		w.decided(theirs.ID, "cancel person reviewer spam final -> cancelled")
		w.same(w.decided(late.ID, "expire timer final -> expired")[0].EscalatedTo, got(w.admin.Get(w.ctx, late.ID))(w).EscalatedTo)
	})
	t.Run("actions", func(t *testing.T) {
		w := newShop(t)
		allowed, raised := w.refund("20"), w.refund("100")
		denied := w.is(failure(w.agent.Open(w.ctx, refundOf("0"))), contracts.Denied)
		got(w.editAs("helpdesk", raised, "900"))(w)
		row := w.decided(allowed.ID, "approve rule final -> approved")[0]
		w.same([]any{row.Topic, row.Action, *row.Rule}, []any{"action", "refund", *allowed.Rule})
		w.decided(denied.RecordID, "deny rule A refund must be positive final -> denied")
		w.same(w.decided(raised.ID, "edit person helpdesk edited by helpdesk -> pending")[0].Title, "Refund 900 EUR for order 1042")
		w.clock.Advance(24 * time.Hour)
		w.decided(allowed.ID, "approve rule final -> expired")
	})
	t.Run("grants", func(t *testing.T) {
		w := newCoding(t)
		grant := w.grantPush(anHour, anHour)
		rows := w.decided(grant, "approve person treasurer finance -> approved", "approve person controller finance final -> approved")
		used := w.decided(w.ask(bash("git push")).ID, "approve grant granted by treasurer, controller final -> approved")
		w.same([]string{rows[0].GrantID, rows[1].GrantID, used[0].GrantID}, []string{grant, grant, grant})
	})
	t.Run("top-ups", func(t *testing.T) {
		w := newMetering(t, contracts.PutBudgetInput{Amount: "1", TopUp: "3"})
		reply := w.callAside("a", 2)
		r := w.approve(w.question())
		w.status(<-reply, http.StatusOK)
		w.same(w.decided(r.ID, "approve person reviewer final -> approved")[0].Topic, contracts.TopicTopUp)
	})
	t.Run("plans", func(t *testing.T) {
		w := newPlanning(t)
		l := w.run(w.begin("task", "6"), "execution_failed", "")
		r := w.approve(w.challenge(got(w.host.Replan(w.ctx, recovery(l, "5")))(w)))
		w.same(w.decided(r.ID, "approve person reviewer final -> approved")[0].Topic, contracts.TopicPlan)
	})
	t.Run("drafts", func(t *testing.T) {
		w := newDesk(t, "")
		replaced := w.file(draftFor("Acme", byHook, "old"))
		timed := w.file(w.timed("Acme", "new", minDelay))
		w.pass(minDelay)
		w.settles(timed.ID, "sent delivered")
		w.decided(replaced.ApprovalID, "supersede server final -> superseded")
		row := w.decided(timed.ApprovalID, "approve timer final -> approved")[0]
		w.same([]any{row.Topic, row.Owner, row.OnBehalfOf}, "[draft agent ]")
	})
}

func TestTheReportKeepsToItsPeriodAndToWhatTheCallerMaySee(t *testing.T) {
	eachTransport(t, func(w *world, as func(string) *client.Client) {
		start := w.clock.Now()
		payer := w.addWith(contracts.AddPrincipalInput{Name: "payer", Kind: contracts.Agent, Teams: []string{"finance"}})
		w.addWith(contracts.AddPrincipalInput{Name: "member", Kind: contracts.Operator, Teams: []string{"finance"}})
		first := w.open(contracts.OpenInput{Title: "asked-first"})
		for _, r := range []*contracts.Request{
			w.open(contracts.OpenInput{Title: "plain"}), got(payer.Open(w.ctx, contracts.OpenInput{Title: "secret"}))(w), first,
		} {
			got(w.admin.Decide(w.ctx, approval(r)))(w)
			w.clock.Advance(time.Minute)
		}
		for name, want := range map[string]string{
			"admin": "[plain secret asked-first]", "member": "[plain secret asked-first]", "reviewer": "[plain asked-first]",
			"agent": "[plain asked-first]", "payer": "[secret]", "host": "[]",
		} {
			w.same(titlesOf(w.decisions(as(name), contracts.DecisionsInput{Limit: 1})), want)
		}
		admin, second := as("admin"), start.Add(time.Minute).In(time.FixedZone("", 3600))
		w.same(titlesOf(w.decisions(admin, contracts.DecisionsInput{Since: second})), "[secret asked-first]")
		w.same(titlesOf(w.decisions(admin, contracts.DecisionsInput{Until: second})), "[plain]")
		w.same(w.decisions(admin, contracts.DecisionsInput{Since: second, Until: second.Add(time.Microsecond)})[0].Teams, "[finance]")
		w.same(w.is(failure(admin.Decisions(w.ctx, contracts.DecisionsInput{Since: second, Until: second})), client.ErrInvalid).Field, "until")
		w.same(w.is(failure(admin.Decisions(w.ctx, contracts.DecisionsInput{Cursor: "7"})), client.ErrInvalid).Field, "cursor")

		file := w.signedIn("reviewer").visit("GET /history/decisions.csv").expect(200, "plain", "asked-first")
		w.lacks(file.body, "secret")
	})
}

func TestPagingThroughDecisionsNeitherRepeatsNorMissesOne(t *testing.T) {
	w := newWorld(t)
	// Later writes replace each of these votes, both in a file of summaries and after it.
	voteAndEdit := func() {
		a, b := w.open(contracts.OpenInput{Quorum: 2, Editable: true}), w.open(contracts.OpenInput{Quorum: 2})
		w.approve(b)
		w.approve(a)
		w.approve(w.say(w.admin, a, contracts.Approve, "", `1`))
		w.say(w.admin, b, contracts.Reject, "", "")
		got(w.agent.Resume(w.ctx, contracts.ResumeInput{ID: a.ID, Key: "k"}))(w)
	}
	voteAndEdit()
	w.summarize()
	backup := w.backUp()

	var seen []contracts.DecisionEntry
	in := contracts.DecisionsInput{Limit: 3} // The first page ends between an edit and the vote of the same write.
	for _, between := range []func(){
		func() { voteAndEdit(); w.restart(0) },
		func() { w.must(w.cfg.Dir.Summaries("approval").Discard()); w.restart(0) },
		func() { w.addReplica(); voteAndEdit() },
	} {
		page := got(w.admin.Decisions(w.ctx, in))(w)
		seen, in.Cursor, in.Limit = append(seen, page.Items...), page.Next, 100
		between()
	}
	seen = append(seen, w.decisions(w.admin, in)...)

	var want, have []string
	for _, e := range w.approvalEventsInOrder() {
		if slices.Contains([]string{"voted", "edited", "approved", "rejected", "cancelled"}, names([]contracts.Event{e})) {
			want = append(want, e.ID)
		}
	}
	for _, d := range seen {
		have = append(have, d.EventID)
	}
	w.same(len(have), 2100+3*6)
	w.same(have, want)

	restored := startWorld(t)
	restored.restore(backup)
	restored.contains(restored.is(failure(restored.admin.Decisions(w.ctx, in)), client.ErrInvalid).Detail, "before a restore")
}

// approvalEventsInOrder returns the approval service's events from an audit export.
func (w *world) approvalEventsInOrder() (events []contracts.Event) {
	for _, line := range w.export() {
		var e audit.Entry
		w.must(json.Unmarshal([]byte(line), &e))
		if e.Event != nil && e.Event.Source == "/countersign/approval" {
			events = append(events, *e.Event)
		}
	}
	return events
}

// reportsDecisions checks that the report has the end of each resolved request in a stored sample, and its votes.
func (w *sample) reportsDecisions() {
	all, votes := w.decisions(w.admin, contracts.DecisionsInput{}), 0
	for _, r := range got(w.admin.List(w.ctx, contracts.ListInput{Limit: 500}))(w).Items {
		rows := slices.DeleteFunc(slices.Clone(all), func(d contracts.DecisionEntry) bool { return d.RequestID != r.ID })
		w.same(slices.ContainsFunc(rows, func(d contracts.DecisionEntry) bool { return d.Final && d.At.Equal(r.ResolvedAt) }), r.State.Resolved())
		for _, v := range r.Votes {
			votes++
			w.same(slices.ContainsFunc(rows, func(d contracts.DecisionEntry) bool {
				return d.By == v.By && d.Role == r.Role && d.Comment == v.Comment && d.At.Equal(v.At)
			}), v.By != "auto-ttl")
		}
	}
	w.same(votes > 0, true)
}

func TestADownloadThatFailsMidwayIsAborted(t *testing.T) {
	w := newWorld(t)
	// The file must be larger than the sockets' buffers, so that the gateway waits for the reader. An escape takes six bytes.
	var all errgroup.Group
	all.SetLimit(32)
	const count = 1500
	for range count {
		all.Go(func() error {
			r, err := w.agent.Open(w.ctx, contracts.OpenInput{Title: "Filler"})
			if err == nil {
				_, err = w.agent.Cancel(w.ctx, contracts.CancelInput{ID: r.ID, Reason: strings.Repeat("\u202e", 4000)})
			}
			return err
		})
	}
	w.must(all.Wait())
	v := w.signedIn("reviewer")
	v.visit("GET /history/decisions.csv?since=soon").expect(400, "From: write a date")
	v.visit("GET /history/decisions.csv?since=2030-01-01&until=2030-01-01").expect(400, "period is empty")

	request := got(http.NewRequestWithContext(w.ctx, http.MethodGet, w.system.Endpoints.HTTP+"/history/decisions.csv", nil))(w)
	request.AddCookie(v.cookie)
	response, err := http.DefaultClient.Do(request)
	w.must(err)
	defer response.Body.Close()
	w.same(response.StatusCode, 200)
	got(w.admin.RotateToken(w.ctx, "reviewer"))(w) // This ends the login.
	body, err := io.ReadAll(response.Body)
	w.is(err, io.ErrUnexpectedEOF)
	rows := got(csv.NewReader(strings.NewReader(string(body))).ReadAll())(w)
	w.same(len(rows) < count, true)
	w.contains(rows[len(rows)-1][0], "INCOMPLETE")
}
