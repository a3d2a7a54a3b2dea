package systemtest

import (
	"strings"
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

// vote decides the current content of a request. If edit is not empty, it replaces that content.
func (w *world) vote(by *client.Client, id string, verdict contracts.Verdict, comment, edit string) *contracts.Request {
	w.Helper()
	in := contracts.DecideInput{ID: id, Digest: got(w.admin.Get(w.ctx, id))(w).Digest, Verdict: verdict, Comment: comment}
	if edit != "" {
		in.EditedContent = raw(edit)
	}
	return got(by.Decide(w.ctx, in))(w)
}

func TestHistoryKeepsEachVoidedVoteWithItsComment(t *testing.T) {
	w := newWorld(t)
	leaver := w.add("leaver", contracts.Operator)
	r := w.open(contracts.OpenInput{Content: raw(`100`), Editable: true, Quorum: 3})
	w.vote(w.reviewer, r.ID, contracts.Approve, "100 is fair", "")
	w.same(w.vote(w.admin, r.ID, contracts.Approve, "Make it 900", `900`).VoidedVoters, "[reviewer]")
	w.vote(leaver, r.ID, contracts.Approve, "Whatever", "")
	got(w.admin.RevokePrincipalWith(w.ctx, contracts.RevokePrincipalInput{Name: "leaver", VoidVotes: true}))(w)
	w.same(w.vote(w.reviewer, r.ID, contracts.Approve, "Very well", "").VoidedVoters, "[]")
	w.vote(w.admin, r.ID, contracts.Reject, "No, after all", "")

	var lost []string
	votes := got(w.agent.History(w.ctx, r.ID))(w).VoidedVotes
	for _, v := range votes {
		lost = append(lost, strings.Join([]string{v.By, v.Comment, string(v.Cause), v.VoidedBy}, "/"))
	}
	w.same(lost, "[reviewer/100 is fair/edit/admin leaver/Whatever/admin/admin admin/Make it 900/voter/admin]")
	w.same(votes[0].Digest, r.Digest)
}

func TestANoticeAsksForAVoidedVoteAgainAndNamesEarlierEditors(t *testing.T) {
	w := newDesk(t, opsByMail)
	r := w.open(contracts.OpenInput{
		Content: raw(`100`), Editable: true, Quorum: 3, TimeoutMS: minuteMS, Escalate: []contracts.Escalation{{Role: "manager"}},
	})
	w.mail.Await(1)
	w.vote(w.reviewer, r.ID, contracts.Approve, "", `200`) // This voids nobody's vote, so nobody is told.
	w.vote(w.admin, r.ID, contracts.Approve, "", `900`)
	again := w.mail.Await(2)[1]
	w.contains(again.Subject, "needs votes again")
	w.contains(again.Text, "An edit voided the approval of reviewer.")

	w.clock.Advance(time.Minute)
	escalated := w.mail.Await(3)[2]
	w.contains(escalated.Text, "escalated", "Edited by reviewer, admin after agent asked for it.")
	w.lacks(escalated.Text, "voided")
}

func TestACardShowsTheEditsOfItsWholeChain(t *testing.T) {
	inChannel(t, map[string]func(channel){"an escalation": func(w channel) {
		r := w.open(contracts.OpenInput{
			Content: raw(`{"amount":100,"to":"x"}`), Editable: true, Quorum: 2, TimeoutMS: minuteMS, Escalate: []contracts.Escalation{{Role: "manager"}},
		})
		w.card(0, "Waiting")
		w.vote(w.reviewer, r.ID, contracts.Approve, "", "")
		w.vote(w.admin, r.ID, contracts.Approve, "", `{"amount":9e2,"to":"x"}`)
		w.card(0, "An edit voided the approval of reviewer")
		w.eventually("the voter is alerted", func() bool { return len(w.slack.Received()) == 2 })
		w.clock.Advance(time.Minute)
		w.eventually("the escalation has a card", func() bool {
			cards := w.slack.Cards()
			return strings.Contains(cards[len(cards)-1].Ours, "Escalated, and waiting")
		})
		c := w.card(len(w.slack.Cards())-1, "Edited by admin")
		w.same(c.Sections[2:], []string{"│ 9e2 is 900", "│ -   \"amount\": 100,\n│ +   \"amount\": 9e2,"})
	}})
}

func TestACancellationEndsNoRequestThatItsCallerDidNotExpect(t *testing.T) {
	w := newWorld(t)
	run := got(w.agent.StartRun(w.ctx, contracts.StartRunInput{Present: contracts.PresentAll}))(w)
	first := w.open(contracts.OpenInput{RunID: run.ID, Branch: "a"})
	approved := w.approve(w.open(contracts.OpenInput{RunID: run.ID, Branch: "b"}))
	w.is(failure(w.admin.Cancel(w.ctx, contracts.CancelInput{ID: first.ID, OnlyEnding: &[]string{first.ID}})), client.ErrStale)
	w.is(failure(w.admin.CancelRun(w.ctx, contracts.CancelInput{ID: run.ID, OnlyEnding: &[]string{approved.ID}})), client.ErrStale)
	w.same(w.state(first.ID), "pending")
	got(w.admin.Cancel(w.ctx, contracts.CancelInput{ID: first.ID, OnlyEnding: &[]string{first.ID, approved.ID}}))(w)
	w.same(got(w.admin.Get(w.ctx, approved.ID))(w).Voided.By, "admin")
}

// A run stops listing an approval whose resume the rules have refused, so its end is not stored in that request.
// Format 1 stores no approval's voiding in the request, and is read in the same way.
func TestAnApprovalThatItsRunNoLongerListsIsVoidedWithTheRun(t *testing.T) {
	w := newWorld(t)
	s := openShop(w)
	run := got(w.agent.StartRun(w.ctx, contracts.StartRunInput{}))(w)
	in := refundOf("400")
	in.RunID = run.ID
	r := got(w.agent.Open(w.ctx, in))(w)
	w.vote(w.overNATS("helpdesk"), r.ID, contracts.Approve, "", "")
	s.setRules("role: support}\n  -", "role: finance}\n  -")
	resume := contracts.ResumeInput{ID: r.ID, Key: "k"}
	w.is(failure(w.agent.Resume(w.ctx, resume)), client.ErrStale)
	got(w.admin.CancelRun(w.ctx, contracts.CancelInput{ID: run.ID, Reason: "Wrong customer"}))(w)
	for range 2 {
		w.same(got(w.admin.Get(w.ctx, r.ID))(w).Voided, &contracts.Cancellation{Reason: "Wrong customer"})
		w.same(got(w.admin.List(w.ctx, contracts.ListInput{RunID: run.ID}))(w).Items[0].Voided, &contracts.Cancellation{Reason: "Wrong customer"})
		w.same(got(w.agent.Resume(w.ctx, resume))(w).Outcome, "cancelled")
	}
}

func TestARequestWarnsThatItsOwnerHasLostAccess(t *testing.T) {
	w := newWorld(t)
	added := got(w.admin.AddPrincipal(w.ctx, contracts.AddPrincipalInput{Name: "temp", Kind: contracts.Agent, ExpiresAt: w.clock.Now().Add(time.Hour)}))(w)
	w.tokens["temp"] = added.Token
	got(w.overHTTP("temp").Open(w.ctx, contracts.OpenInput{Title: "Go ahead?"}))(w)
	w.open(contracts.OpenInput{})
	got(w.admin.RevokePrincipal(w.ctx, "agent"))(w)
	w.clock.Advance(time.Hour)
	w.eventually("the queue has both warnings", func() bool {
		items := got(w.admin.Queue(w.ctx, contracts.QueueInput{}))(w).Items
		return len(items[0].Warnings) == 1 && items[0].Warnings[0].Code == contracts.WarnOwnerExpired &&
			len(items[1].Warnings) == 1 && items[1].Warnings[0].Code == contracts.WarnOwnerRevoked
	})
}
