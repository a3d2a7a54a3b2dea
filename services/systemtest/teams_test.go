package systemtest

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/standin"
	"github.com/countersign/countersign/pkg/client"
	"github.com/countersign/countersign/services"
	"github.com/countersign/countersign/services/internal/platform"
)

var (
	finance     = []string{"finance"}
	engineering = []string{"eng"}
)

func TestARecordKeepsItsTeamsAndItsOwner(t *testing.T) {
	w := newWorld(t)
	before := w.open(contracts.OpenInput{Key: "before"})
	w.join([]string{"legal", "finance"}, "agent")
	during := w.open(contracts.OpenInput{Key: "during", TimeoutMS: minuteMS, Escalate: []contracts.Escalation{{Role: "board"}}})
	w.same([]any{before.Teams, during.Teams, w.open(contracts.OpenInput{Key: "before"}).Teams}, "[[] [finance legal] []]")
	w.call("agent", "POST /v1/approvals", `{"title":"Mine?","teams":[]}`).expect(400, "teams")

	w.join(nil, "agent")
	w.clock.Advance(time.Minute)
	escalated := got(w.agent.Get(w.ctx, got(w.agent.Get(w.ctx, during.ID))(w).EscalatedTo))(w)
	w.same(escalated.Teams, "[finance legal]")
	lawyer := w.addMember("lawyer", contracts.Operator, []string{"legal"})
	w.summarize()
	for range 2 {
		w.is(failure(w.reviewer.Get(w.ctx, escalated.ID)), client.ErrNotFound)
		for c, want := range map[*client.Client]int{w.reviewer: 1, lawyer: 2, w.admin: 2} {
			w.same(got(c.Queue(w.ctx, contracts.QueueInput{}))(w).Pending, want)
			w.same(len(got(c.List(w.ctx, contracts.ListInput{Owner: "agent", State: contracts.StatePending}))(w).Items), want)
		}
		w.same(got(w.reviewer.Queue(w.ctx, contracts.QueueInput{Search: escalated.ID}))(w).Matching, 0)
		w.restart(0)
		lawyer = w.overNATS("lawyer")
	}
}

// routed returns a shop whose agent is in the team eng, and whose large refunds go to the team finance.
func routed(t *testing.T) shop {
	w := newShop(t)
	w.join(engineering, "agent", "helpdesk")
	w.join(finance, "treasurer", "controller")
	w.setRules("role: finance, quorum: 2", "role: finance, team: finance")
	return w
}

func TestARuleSendsARequestToAnotherTeam(t *testing.T) {
	w := routed(t)
	small, large := w.refund("100"), w.refund("900")
	w.same([]any{small.Teams, large.Teams}, "[[eng] [finance]]")
	w.is(failure(w.overHTTP("helpdesk").Get(w.ctx, large.ID)), client.ErrNotFound)
	w.contains(w.is(failure(w.editAs("helpdesk", small, "900")), client.ErrForbidden).Detail, "the team finance")
	w.must(w.redeem(w.proofOf(w.approveAs(large, "treasurer"))))

	w.approveAs(small, "helpdesk")
	update := w.setRules("role: support}", "role: support, team: finance}", "editable: true", "editable: true\n    team: shop")
	w.contains(strings.Join(update.Warnings, "\n"), "No member of finance has the role support", "No person is a member of the team shop")
	w.contains(w.is(failure(w.resume(small)), client.ErrStale).Detail, "the team finance")
	w.same([]any{w.refund("10").Teams, w.refund("900").Teams, w.open(contracts.OpenInput{}).Teams}, "[[shop] [shop] [eng]]")
}

func TestARunNeitherShowsNorCancelsAnotherTeamsRequest(t *testing.T) {
	w := routed(t)
	helpdesk, treasurer := w.overHTTP("helpdesk"), w.overHTTP("treasurer")
	run := got(w.agent.StartRun(w.ctx, contracts.StartRunInput{Present: contracts.PresentAll}))(w)
	step, in := w.open(contracts.OpenInput{RunID: run.ID}), refundOf("900")
	in.RunID = run.ID
	refund := got(w.agent.Open(w.ctx, in))(w)
	w.same([]any{len(got(helpdesk.GetRun(w.ctx, run.ID))(w).Branches), len(got(w.agent.GetRun(w.ctx, run.ID))(w).Branches)}, "[1 2]")
	w.is(failure(helpdesk.CancelRun(w.ctx, contracts.CancelInput{ID: run.ID})), client.ErrForbidden)
	w.is(failure(helpdesk.Cancel(w.ctx, contracts.CancelInput{ID: step.ID})), client.ErrForbidden)
	alone := w.open(contracts.OpenInput{})
	w.refund("901")
	w.call("helpdesk", "POST /v1/owners/agent/cancel", "").expect(200, `"count":1,"remaining":0`)
	w.same([]any{w.state(alone.ID), w.state(step.ID), w.state(refund.ID)}, "[cancelled pending pending]")

	got(w.resume(w.approveAs(step, "helpdesk")))(w)
	got(treasurer.Cancel(w.ctx, contracts.CancelInput{ID: refund.ID, Reason: "Wrong account"}))(w)
	ended := got(helpdesk.GetRun(w.ctx, run.ID))(w)
	w.same([]any{ended.State, ended.Reason}, []any{contracts.RunCancelled, ""})
	w.lacks(fmt.Sprint(w.overStream("helpdesk", "", "0")(w.mark("admin"))), refund.ID)
}

func TestADelegatedRoleNeedsBothPeopleInTheTeam(t *testing.T) {
	w := newWorld(t)
	w.addDelegator("treasurer", "finance")
	w.delegate("treasurer", "reviewer")
	w.join(finance, "agent", "treasurer")
	r := w.open(contracts.OpenInput{Role: "finance"})
	w.same(r.Warnings, "[]")
	w.is(failure(w.reviewer.Decide(w.ctx, approval(r))), client.ErrNotFound)

	w.join(finance, "reviewer")
	w.join(nil, "treasurer")
	w.mayNotApprove(w.reviewer, r, "needs the role finance")
	w.same(got(w.reviewer.Queue(w.ctx, contracts.QueueInput{Mine: true}))(w).Matching, 0)
	w.contains(fmt.Sprint(got(w.agent.Get(w.ctx, r.ID))(w).Warnings), "unheld_role", "No member of finance has the role finance")

	w.join(finance, "treasurer")
	w.same(w.approve(r).Decision.For, "treasurer")
}

func TestAGrantEndsWhenItsGranterOrItsAgentLeavesTheTeam(t *testing.T) {
	w := newCoding(t)
	w.join(finance, "agent", "treasurer", "controller")
	w.grantPush(anHour, anHour)
	w.same([]any{w.granted(bash("git push")), len(w.grants())}, "[true 0]")
	w.join(engineering, "agent")
	w.same(w.granted(bash("git push")), false)
	w.join(finance, "agent")
	w.same(w.granted(bash("git push")), true)
	w.join(nil, "treasurer")
	w.join(finance, "treasurer")
	w.same(w.granted(bash("git push")), false)
}

func TestAHostOutsideTheTeamReadsJustTheApprovedMessagesThatItSends(t *testing.T) {
	w := newDesk(t, "  payroll: {type: external, team: finance}")
	w.join(finance, "reviewer")
	courier := w.addWith(contracts.AddPrincipalInput{Name: "courier", Kind: contracts.Host, Platforms: []string{"bot"}})
	host, toPayroll := w.overNATS("host"), contracts.Destination{Platform: "payroll", Channel: "staff"}
	heard, durable := w.overSubjects("host", contracts.HostEventPrefix+"*.*.*.*"), w.overSubscription("host", "delivery")
	byPlatform := w.overSubjects("host", contracts.HostEventPrefix+"payroll.>")
	f := w.file(draft(toPayroll, "Your salary"))
	w.same([]any{f.Teams, w.review(f).Teams}, "[[finance] [finance]]")
	w.is(failure(host.GetObligation(w.ctx, f.ID)), client.ErrNotFound)

	w.decide(f, contracts.Approve)
	w.eventually("the approval is stored", func() bool { return w.obligation(f.ID).Decision != nil })
	w.is(failure(courier.Claim(w.ctx, contracts.ClaimInput{ID: f.ID, Key: "k"})), client.ErrNotFound)
	claimable := contracts.ListObligationsInput{Platform: "payroll", Claimable: true}
	w.same(len(got(w.add("clerk", contracts.Operator).ListObligations(w.ctx, claimable))(w).Items), 0)
	w.runHost(host, client.Sender{Platform: "payroll"})
	w.settles(f.ID, "sent delivered")

	last := w.release(draftFor("Globex", toPayroll, "The end"))
	for _, receive := range []receiver{heard, byPlatform, durable, w.overStream("host", "delivery", "0")} {
		w.same(names(receive(last)), "delivery.approved delivery.claimed delivery.dispatching delivery.sent")
	}
}

func TestADraftLearnsNothingOfAnotherTeamsOnItsChannel(t *testing.T) {
	w := newDesk(t, "")
	w.join(finance, "agent", "reviewer")
	bot, engineer := w.addMember("bot", contracts.Agent, engineering), w.addMember("engineer", contracts.Operator, engineering)
	w.host = w.overNATS("host")
	w.decide(w.file(draftFor("Globex", byBot, "Rejected words")), contracts.Reject)
	claim := w.claim(w.release(draft(byBot, "Doubtful words")))
	got(w.host.Begin(w.ctx, claim))(w)
	got(w.host.MarkUnknown(w.ctx, contracts.MarkUnknownInput{ID: claim.ID, Token: claim.Token}))(w)
	w.release(draftFor("Initech", byBot, "Approved words"))
	w.file(draftFor("Hooli", byBot, "Waiting words"))
	w.same(warnings(w.file(draftFor("Globex", byBot, "Rejected words"))), "[unknown_delivery approved_unsent repeats_rejected]")

	for party, text := range map[string]string{"Globex": "Rejected", "Acme": "Doubtful", "Initech": "Approved", "Hooli": "Waiting"} {
		o := got(engineer.GetObligation(w.ctx, got(bot.File(w.ctx, draftFor(party, byBot, text+" words")))(w).ID))(w)
		w.same([]any{o.Warnings, o.LateWarnings, o.Repeats, o.RepeatedBy, o.Epoch}, []any{"[]", "[]", "", "", 1})
	}

	answer := draftFor("Umbrella", byBot, "An answer")
	answer.SignalObligationID = got(w.agent.Signal(w.ctx, contracts.SignalInput{Counterparty: "Umbrella", Destination: byBot, Summary: "Hi"}))(w).ID
	w.is(failure(bot.File(w.ctx, answer)), client.ErrNotFound)
	answer.SignalObligationID = got(w.host.Signal(w.ctx, contracts.SignalInput{Counterparty: "Umbrella", Destination: byBot, Summary: "Hi"}))(w).ID
	w.file(answer)
	w.same(w.hasState(answer.SignalObligationID, "closed handled").HandledBy, "")
}

func TestAPlatformsTroubleDoesNotQuoteAnotherTeamsRecipient(t *testing.T) {
	w := newDesk(t, opsOnHook)
	w.join(finance, "agent", "reviewer")
	clerk := w.add("clerk", contracts.Operator)
	w.mail.Behave(standin.HangUp)
	var ids []string
	for _, name := range []string{"a", "b", "c"} {
		ids = append(ids, w.release(draftFor(name, contracts.Destination{Platform: "mail", Channel: name + "@example.com"}, "Hello")))
		w.settles(ids[len(ids)-1], "approved unknown")
	}
	w.eventually("the stop is announced to everybody", func() bool { return strings.Contains(fmt.Sprint(onChannel("ops", w.hook)), "has stopped") })
	w.same(len(onChannel("ops", w.hook)), 1)
	w.lacks(fmt.Sprint(w.hook.Received()), ids...)
	attention := contracts.ListPlatformsInput{Attention: true}
	outside, inside := got(clerk.ListPlatforms(w.ctx, attention))(w).Items[0], got(w.reviewer.ListPlatforms(w.ctx, attention))(w).Items[0]
	w.same([]any{outside.State, outside.Reason}, []any{contracts.PlatformStopped, "an admin can read the provider's answer"})
	w.lacks(inside.Reason, outside.Reason)

	got(w.reviewer.AbandonObligation(w.ctx, contracts.EvidenceInput{ID: ids[0], Evidence: "not there"}))(w)
	w.join(nil, "agent")
	w.same(got(w.reviewer.FileAgain(w.ctx, ids[0]))(w).Teams, finance)
}

func TestTheLargestHolderIsFoundAmongWhatThePersonMaySee(t *testing.T) {
	w := newDesk(t, "", func(cfg *services.Config) { cfg.MaxPendingApprovals, cfg.MaxOpenDrafts = 3, 1 })
	w.join(finance, "agent")
	w.open(contracts.OpenInput{})
	w.open(contracts.OpenInput{})
	w.file(draft(byHook, "Hello"))
	got(w.overHTTP("host").Open(w.ctx, contracts.OpenInput{Title: "Go?"}))(w)
	w.signedIn("admin").visit("GET /attention").expect(200, "<strong>agent</strong> holds 2", "<strong>agent</strong> holds 1")
	page := w.signedIn("reviewer").visit("GET /attention").expect(200, "<strong>host</strong> holds 1", "An admin can see who holds the most")
	w.lacks(page.body, "/owners/agent")
}

func TestTeamsShareABudgetsTotalAndATasksAccountButNotTheirDetails(t *testing.T) {
	w := newPlanning(t)
	got(w.admin.PutBudget(w.ctx, contracts.PutBudgetInput{Name: "team", Currency: "USD", Amount: "10", Catalogue: "models", Total: monthly("100")}))(w)
	w.run(w.begin("open", "1"), contracts.OutcomeSuccess, "1")
	w.join(finance, "host")
	w.host = w.overNATS("host")
	l := w.run(w.begin("payroll", "4", "1"), contracts.OutcomeExecutionFailed, "4")

	figures := func(c *client.Client) string {
		s := got(c.Spend(w.ctx, contracts.SpendInput{Name: "team"}))(w)
		samples := got(c.Calibration(w.ctx, contracts.CalibrationInput{}))(w).Items[0].Samples
		return fmt.Sprint([]any{s.Spent, s.ByDay[0].Spent, s.ByModel[0].Spent, s.ByPrincipal[0].Spent, s.Tasks, s.Remaining, samples})
	}
	w.same([]string{figures(w.reviewer), figures(w.admin)}, "[[1 1 1 1 1 95 1] [5 5 5 5 2 95 2]]")
	outsider := w.signedIn("reviewer")
	outsider.visit("GET /budgets").expect(200, "4.00 used by other teams")
	outsider.visit("GET /budgets/team").expect(200, "Other teams have used 4.00 of the total")
	w.lacks(w.signedIn("admin").visit("GET /budgets/team").expect(200).body, "Other teams")
	problem := w.is(failure(w.add("planner", contracts.Host).StartLineage(w.ctx, starting("payroll", costing("p", "1")))), client.ErrWrongState)
	w.lacks(fmt.Sprintf("%+v %s", problem, problem.RecordID), l.ID)
}

func TestATeamsCardGoesToItsOwnChannelAndTakesOnlyItsMembersClicks(t *testing.T) {
	inChannel(t, map[string]func(channel){"": func(w channel) {
		w.reconfigure("  app: {$slack, app_token: " + w.slack.AppToken() + "}\n" +
			"internal: {platform: app, channel: C0OPS, roles: {audit: {platform: app, channel: C0AUDIT}}, " +
			"teams: {finance: {platform: app, channel: C0MONEY}}}")
		treasurer := w.member("treasurer", contracts.Operator, "U0TREASURER", "audit")
		w.join([]string{"eng", "finance"}, "agent", "treasurer")
		got(w.addMember("bot", contracts.Agent, engineering).Open(w.ctx, contracts.OpenInput{Title: "Unannounced?", Role: "audit"}))(w)
		r := w.open(contracts.OpenInput{Title: "Refund?", Role: "audit", RemindAfterMS: minuteMS})
		c := w.card(0, r.ID)
		w.same(c.Channel, "C0MONEY")
		w.clock.Advance(time.Minute)
		w.same(w.card(1, "").Channel, "C0MONEY")
		w.contains(w.click(reviewerInSlack, c, "Approve"), "there is no request")
		w.contains(w.click(treasurer, c, "Approve"), "approved")
		w.card(0, "Approved by treasurer")

		for n, role := range []string{"", "audit"} { // Each destination keeps its order, so it has passed the teams' requests.
			w.card(2+n, got(w.admin.Open(w.ctx, contracts.OpenInput{Title: "The end", Role: role}))(w).ID)
		}
		w.same(len(w.slack.Cards()), 4)
	}})
}

func TestTheLogWarnsOnceOfATeamThatGetsNoNotices(t *testing.T) {
	w := newDesk(t, "")
	w.reconfigure("internal: {platform: slack, channel: C0OPS, teams: {finance: {platform: slack, channel: C0MONEY}}}")
	for i, teams := range [][]string{nil, finance, {"eng", "finance"}, engineering, engineering, {"legal"}} {
		got(w.addMember(fmt.Sprint("bot", i), contracts.Agent, teams).Open(w.ctx, contracts.OpenInput{Title: "Deploy?"}))(w)
	}
	var warned []any
	w.eventually("the log names the last team", func() bool {
		warned = nil
		for _, e := range w.logged.AllEntries() {
			if strings.Contains(e.Message, "a team has no internal destination") {
				warned = append(warned, e.Data["teams"])
			}
		}
		return slices.Contains(warned, "legal")
	})
	w.same(warned, "[eng legal]")
}

func TestATeamCannotHaveTheSharedDestination(t *testing.T) {
	w := newDesk(t, "")
	file := w.settings(t, "internal: {platform: slack, channel: C0OPS, teams: {finance: {platform: slack, channel: C0OPS}}}")
	w.contains(fmt.Sprint(failure(platform.Open(file, w.cfg.Dir))), "internal.teams.finance.channel", "a channel of its own")
}

func TestThePeopleFormSetsTeams(t *testing.T) {
	w := newWorld(t)
	v := w.signedIn("admin")
	v.visit("POST /people", "name", "ada", "kind", "operator", "teams", "Legal, finance").expect(200)
	v.visit("GET /people").expect(200, "Member of finance, legal")
	v.visit("POST /people/ada/update", "if_revision", "1", "email", "ada@example.com").expect(303)
	w.same(w.listed("ada").Teams, "[finance legal]")
	v.visit("POST /people/ada/update", "if_revision", "2", "teams", "a;b").expect(400, "Teams: ")
	v.visit("POST /people/ada/update", "if_revision", "2", "shown_teams", "finance, legal", "teams", "").expect(303)
	w.same(w.listed("ada").Teams, "[]")
}
