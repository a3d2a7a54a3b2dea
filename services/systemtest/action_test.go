package systemtest

import (
	"strings"
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

func TestTheServerSetsTheTitleAndTheApproversOfAnAction(t *testing.T) {
	eachTransport(t, func(world *world, as func(string) *client.Client) {
		w := openShop(world)
		r := got(as("agent").Open(w.ctx, refundOf("5e3")))(w)
		w.same([]any{r.Title, termsOf(r), r.Editable, r.Action, r.RuleSet, r.RuleSetRevision},
			[]any{"Refund 5000 EUR for order 1042", "finance:2", true, "refund", "shop", 1})
		w.same(*r.Rule, contracts.Rule{Line: 15, Text: "ask refund where amount is > 500", RuleSet: "shop", Revision: 1})
		w.same([]any{r.Deadline.Sub(r.CreatedAt), r.Digest}, []any{time.Hour, r.ComputeDigest()})

		w.is(failure(as("helpdesk").Decide(w.ctx, approval(r))), client.ErrForbidden)
		w.same(w.approveAs(r, "treasurer").State, contracts.StatePending)
		w.is(failure(w.resume(r)), client.ErrNotResolved)
		w.approveAs(r, "controller")
		out := got(as("agent").Resume(w.ctx, contracts.ResumeInput{ID: r.ID, Key: "k"}))(w)
		w.same([]any{out.Outcome, out.Signers, string(out.Content)}, []any{"approved", "[treasurer controller]", refundArguments("5e3")})
		w.same(got(as("payments").Redeem(w.ctx, contracts.RedeemInput{Proof: out.Proof}))(w).Signers, out.Signers)

		w.same(w.refunds("50", "50.000000000000000000001", "500", "500.000000000000000000001"), "[allowed support:1 support:1 finance:2]")
	})
}

func TestACallerCannotChooseTheTermsOfAnAction(t *testing.T) {
	w := newShop(t)
	writes := w.writes()
	for _, c := range []struct {
		field  string
		change func(*contracts.OpenInput)
	}{
		{"title", func(in *contracts.OpenInput) { in.Title = "Refund 5 EUR" }},
		{"role", func(in *contracts.OpenInput) { in.Role = "support" }},
		{"quorum", func(in *contracts.OpenInput) { in.Quorum = 1 }},
		{"timeout_ms", func(in *contracts.OpenInput) { in.TimeoutMS = 60*minuteMS + 1 }},
		{"escalate", func(in *contracts.OpenInput) { in.Escalate = []contracts.Escalation{{Role: "support"}} }},
		{"callback", func(in *contracts.OpenInput) { in.Callback = "payments" }},
		{"action", func(in *contracts.OpenInput) { in.Action = "Refund" }},
		{"content", func(in *contracts.OpenInput) { in.Content = raw(`[]`) }},
		{"content.amount", func(in *contracts.OpenInput) { in.Content = nil }},
		{"content.amount", func(in *contracts.OpenInput) { in.Content = raw(refundArguments(`"5"`)) }},
		{"content.amount", func(in *contracts.OpenInput) { in.Content = raw(refundArguments(`1e999999999`)) }},
		{"content.to", func(in *contracts.OpenInput) { in.Content = raw(refundArguments(`5,"to":"me"`)) }},
	} {
		in := refundOf("5000")
		c.change(&in)
		w.invalid(failure(w.agent.Open(w.ctx, in)), c.field)
	}
	w.invalid(failure(w.overNATS("payments").Open(w.ctx, refundOf("5"))), "action")
	w.invalid(failure(w.agent.Open(w.ctx, contracts.OpenInput{})), "title")
	w.same(w.writes(), writes)
}

const escalatingSupport = `"> 50 <= 500"}, role: support, timeout: 10m, escalate: [{role: finance, timeout: 2h}]}`

func TestACallerCanMakeAnActionStricter(t *testing.T) {
	w := newShop(t)
	w.setRules(`"> 50 <= 500"}, role: support}`, escalatingSupport)
	for amount, want := range map[string]string{"20": "support:3", "400": "support:3", "5000": "finance:3"} {
		in := refundOf(amount)
		in.Quorum = 3
		w.same(termsOf(got(w.agent.Open(w.ctx, in))(w)), want)
	}

	hurried := refundOf("400")
	hurried.TimeoutMS = 1
	short, usual := got(w.agent.Open(w.ctx, hurried))(w), w.refund("400")
	w.clock.Advance(10 * time.Minute)
	out := got(w.resume(short))(w)
	w.same([]any{out.Outcome, out.EscalatedTo, out.Proof}, []any{"expired", "", ""})

	next := got(w.agent.Get(w.ctx, got(w.resume(usual))(w).EscalatedTo))(w)
	w.same([]any{next.Title, termsOf(next), next.Deadline.Sub(next.CreatedAt)}, []any{usual.Title, "finance:1", 2 * time.Hour})
	w.setRules(`"> 50 <= 500"}, role: support}`, escalatingSupport, "positive", "above zero")
	w.must(w.redeem(w.proofOf(w.approveAs(next, "treasurer"))))
}

func TestADenialIsRecordedAndReleasesNothing(t *testing.T) {
	w := newShop(t)
	in := refundOf("-5")
	in.Key = "order 1042"
	problem := w.is(failure(w.agent.Open(w.ctx, in)), client.ErrDenied)
	w.contains(problem.Detail, "A refund must be positive", "line 12")
	w.call("agent", "POST /v1/approvals", `{"action":"refund","key":"order 1042","content":`+refundArguments("-5")+`}`).expect(403, `"denied"`)
	w.is(failure(w.agent.Ask(w.ctx, in)), client.ErrNotApproved)

	denied := got(w.admin.List(w.ctx, contracts.ListInput{State: contracts.StateDenied}))(w).Items
	w.same([]any{len(denied), denied[0].Title, denied[0].Rule.Line}, []any{1, "Refund -5 EUR for order 1042", 12})
	w.is(failure(w.overNATS("helpdesk").Decide(w.ctx, approval(&denied[0]))), client.ErrAlreadyResolved)
	out := got(w.resume(&denied[0]))(w)
	w.same([]any{out.Outcome, len(out.Content), out.Proof}, []any{"denied", 0, ""})
	w.same(names(w.events()), "denied run_ended resumed")
	w.contains(strings.Join(w.export(), ""), "Refund -5 EUR for order 1042")
}

func TestAnAllowedActionIsResumedOnceLikeAnyOther(t *testing.T) {
	w := newShop(t)
	r := w.refund("20")
	w.same([]any{r.State, r.Decision == nil, len(r.Votes), r.Rule.Line}, []any{"approved", true, 0, 13})
	out := got(w.resume(r))(w)
	w.same([]any{out.Outcome, out.Signers, out.Quorum, string(out.Content)}, []any{"approved", "[]", 0, refundArguments("20")})
	w.is(failure(w.agent.Resume(w.ctx, contracts.ResumeInput{ID: r.ID, Key: "other"})), client.ErrAlreadyResumed)
	w.same(names(w.events()), "approved resumed run_ended")
}

func TestARuleSettlesAnActionWithoutBlockingItsRun(t *testing.T) {
	w := newShop(t)
	run := got(w.agent.StartRun(w.ctx, contracts.StartRunInput{}))(w)
	inRun := func(amount string) (*contracts.Request, error) {
		in := refundOf(amount)
		in.RunID = run.ID
		return w.agent.Open(w.ctx, in)
	}
	w.is(failure(inRun("0")), client.ErrDenied)
	w.proofOf(got(inRun("20"))(w))
	asked := got(inRun("400"))(w)
	w.same(asked.State, contracts.StatePending)

	next := got(inRun("100"))(w)
	w.same(next.State, contracts.StateQueued)
	w.approveAs(asked, "helpdesk")
	w.setRules("<= 500", "<= 300", "> 500", "> 300")
	w.is(failure(w.resume(asked)), client.ErrStale)
	w.same(w.state(next.ID), contracts.StatePending)
}

func TestAnEditIsJudgedAgain(t *testing.T) {
	w := newShop(t)
	r := w.refund("400")
	w.is(failure(w.editAs("helpdesk", r, "-400")), client.ErrDenied)
	w.invalid(failure(w.editAs("helpdesk", r, `"400"`)), "edited_content.amount")
	w.sameJSON(got(w.agent.Get(w.ctx, r.ID))(w), r)

	raised := got(w.editAs("helpdesk", r, "40000"))(w)
	w.same([]any{raised.State, raised.Title, termsOf(raised), len(raised.Votes), raised.Rule.Line, raised.Deadline},
		[]any{"pending", "Refund 40000 EUR for order 1042", "finance:2", 0, 15, r.Deadline})
	w.sameJSON(got(w.editAs("helpdesk", r, "40000"))(w), raised)
	w.is(failure(w.editAs("helpdesk", raised, "400")), client.ErrForbidden)
	queued := got(w.overNATS("treasurer").Queue(w.ctx, contracts.QueueInput{Mine: true}))(w).Items
	w.same([]any{len(queued), queued[0].Title}, []any{1, raised.Title})
	w.same(len(got(w.overNATS("helpdesk").Queue(w.ctx, contracts.QueueInput{Mine: true}))(w).Items), 0)

	// The rules would allow 30, so the request keeps its terms, and the editor's vote counts.
	lowered := got(w.editAs("treasurer", raised, "30"))(w)
	w.same([]any{lowered.State, termsOf(lowered), len(lowered.Votes)}, []any{"pending", "finance:2", 1})
	w.approveAs(lowered, "controller")
	w.setRules("positive", "above zero")
	redeemed := got(w.overNATS("payments").Redeem(w.ctx, contracts.RedeemInput{Proof: w.proofOf(lowered)}))(w)
	w.same(string(redeemed.Content), refundArguments("30"))

	versions := got(w.admin.History(w.ctx, r.ID))(w).Versions
	w.same([]any{versions[0].Title, versions[1].Title, versions[1].Comment, versions[2].Title},
		[]any{r.Title, raised.Title, "edited by helpdesk", lowered.Title})
	got(w.verify(w.cfg.Dir, w.export()...))(w)
}

func TestAnEditKeepsTheQuorumThatTheCallerAskedFor(t *testing.T) {
	w := newShop(t)
	in := refundOf("400")
	in.Quorum = 2
	edited := got(w.editAs("helpdesk", got(w.agent.Open(w.ctx, in))(w), "300"))(w)
	w.same([]any{edited.State, termsOf(edited)}, []any{"pending", "support:2"})

	w.setRules("editable: true", "editable: false")
	in.Editable = true
	w.invalid(failure(w.agent.Open(w.ctx, in)), "editable")
	w.invalid(failure(w.editAs("helpdesk", w.refund("400"), "300")), "edited_content")
}

func TestAnApprovalThatTheCurrentRulesDoNotCoverIsStale(t *testing.T) {
	w := newShop(t)
	asked, allowed := w.approveAs(w.refund("400"), "helpdesk"), w.refund("20")
	for _, c := range []struct {
		r      *contracts.Request
		change []string
	}{
		{asked, []string{"<= 0", "<= 400"}},
		{asked, []string{"role: support}", "role: finance}"}},
		{asked, []string{"role: support}", "role: support, quorum: 2}"}},
		{asked, []string{"enum: [EUR]", "enum: [USD]"}},
		{asked, []string{"  refund:", "  repay:"}},
		{allowed, []string{"> 0 <= 50", "> 0 <= 10"}},
		{allowed, []string{"max: 200", "max: 19"}},
	} {
		w.setRules(c.change...)
		w.is(failure(w.resume(c.r)), client.ErrStale)
	}
	w.setRules()
	w.bind("agent", "")
	w.is(failure(w.resume(asked)), client.ErrStale)
	refused := got(w.admin.Get(w.ctx, asked.ID))(w)
	w.same([]any{refused.ResumedAt.IsZero(), refused.StaleAt.Equal(w.clock.Now())}, []any{true, true})
	w.same(names(got(w.admin.History(w.ctx, asked.ID))(w).Items), "requested run_paused approved resume_refused")

	// Once it has been released, a later change does not take the answer back.
	w.bind("agent", "shop")
	proof := w.proofOf(asked)
	released := got(w.admin.Get(w.ctx, asked.ID))(w)
	w.same([]any{released.Rule.Revision, released.RuleSetRevision, released.StaleAt.IsZero()}, []any{1, 9, true})
	w.setRules("<= 0", "<= 400")
	w.same(w.proofOf(asked), proof)
}

func TestAPlainRequestOfABoundPrincipalGoesToTheDefaultRole(t *testing.T) {
	w := newShop(t)
	w.setRules("defaults: {role: support}", "defaults: {role: finance, quorum: 2}")
	w.invalid(failure(w.agent.Open(w.ctx, contracts.OpenInput{Title: "Pay?", Role: "support"})), "role")
	other := []contracts.Escalation{{Role: "finance"}, {Role: "support"}}
	w.invalid(failure(w.agent.Open(w.ctx, contracts.OpenInput{Title: "Pay?", Escalate: other})), "escalate")
	w.same(termsOf(w.open(contracts.OpenInput{Quorum: 3})), "finance:3")

	r := w.open(contracts.OpenInput{Title: "Refund 5 EUR for order 1042", Quorum: 1, TimeoutMS: 1, Escalate: other[:1]})
	w.same([]any{termsOf(r), r.RuleSet, r.Action}, []any{"finance:2", "shop", ""})
	w.clock.Advance(time.Millisecond)
	next := got(w.agent.Get(w.ctx, got(w.resume(r))(w).EscalatedTo))(w)
	w.same([]any{termsOf(next), next.RuleSet}, []any{"finance:2", "shop"})
	out := got(w.resume(w.approveAs(next, "treasurer", "controller")))(w)
	w.same([]any{out.Outcome, out.Proof}, []any{"approved", ""})

	w.bind("agent", "")
	w.same(termsOf(w.open(contracts.OpenInput{Role: "support"})), "support:1")
}
