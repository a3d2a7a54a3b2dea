package systemtest

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/standin"
	"github.com/countersign/countersign/services"
)

const (
	opsByMail = "internal: {platform: mail, channel: ops@example.com, verified: true}"
	byRole    = `
internal:
  platform: hook
  channel: ops
  verified: true
  roles:
    finance: {platform: mail, channel: finance@example.com, verified: true}
    legal: {platform: slack, channel: C0LEGAL}`

	quota, quotaWindow = 20, 5 * time.Minute
)

// told returns the kind and the request of each notice that w.hook has received or that is on its
// way. It waits for the notice of one more request, because a destination keeps its order.
func (w *desk) told() (notices []string) {
	w.Helper()
	last := got(w.admin.Open(w.ctx, contracts.OpenInput{Title: "The end"}))(w)
	w.eventually("the last request is announced", func() bool { return strings.Contains(fmt.Sprint(w.hook.Received()), last.ID) })
	for _, m := range onChannel("ops", w.hook) {
		if data := w.body(m).Data; data["owner"] != "admin" {
			notices = append(notices, fmt.Sprint(data["kind"], " ", data["request_id"]))
		}
	}
	return notices
}

func TestANewRequestIsAnnouncedToItsRole(t *testing.T) {
	w := newDesk(t, "  paid: {$hook, role: finance}"+byRole, func(cfg *services.Config) { cfg.PublicURL = "https://inbox.example.com" })
	page := "https://inbox.example.com/requests/"
	general := w.open(contracts.OpenInput{Title: "Deploy?", Role: "ops", Quorum: 2, Priority: "P0", Content: raw(`"Private words"`)})
	finance := w.open(contracts.OpenInput{Title: "Refund?", Role: "finance", Content: raw(`"Private words"`)})
	legal := w.open(contracts.OpenInput{Title: "Sign?", Role: "legal", Content: raw(`"Private words"`)})
	mail := w.mail.Await(1)[0]
	filed := w.file(draft(contracts.Destination{Platform: "paid", Channel: "customer"}, "Private words"))

	w.same(w.told(), []string{"requested " + general.ID})
	hook := w.body(w.hook.Received()[0])
	w.contains(hook.Data["text"].(string), "P0", "needs the role ops", "2 must approve")
	delete(hook.Data, "text")
	w.same(hook, posted{"notice", map[string]any{
		"kind": "requested", "request_id": general.ID, "owner": "agent", "role": "ops", "quorum": 2, "priority": "P0", "title": "Deploy?",
		"deadline": "2030-01-02T09:00:00Z", "url": page + general.ID, "channel": "ops", "thread": "", "subject": `Countersign: a request is waiting: "Deploy?"`,
	}})
	w.same([]any{mail.Channel, mail.Subject}, []any{"finance@example.com", `Countersign: a request is waiting: "Refund?"`})
	w.contains(mail.Text, "\n"+page+finance.ID+"\n")
	w.contains(w.mail.Await(2)[1].Text, filed.Notices[0].Text, page+filed.ApprovalID)

	w.slack.Await(1)
	inSlack := w.slack.Cards()[0]
	w.same([]any{inSlack.Channel, inSlack.Markup, len(inSlack.Buttons)}, []any{"C0LEGAL", []string{"<" + page + legal.ID + "|Open in the inbox>"}, 0})
	w.lacks(fmt.Sprint(w.hook.Received(), w.mail.Received(), w.slack.Received()), "Private words")
}

func TestARolesNoticeNeverFallsBackOrHoldsUpAnother(t *testing.T) {
	w := newDesk(t, byRole)
	flags := standin.PrivateFlags()
	flags["is_ext_shared"] = true
	w.slack.SetFlags("C0LEGAL", flags)
	w.mail.Down()
	finance := w.open(contracts.OpenInput{Role: "finance"})
	w.open(contracts.OpenInput{Role: "legal"})
	general := w.open(contracts.OpenInput{})
	w.awaitEvents(1, contracts.EventNoticeWithheld)
	w.awaitLog(1, "will come again")
	w.same([]any{w.told(), len(w.slack.Received())}, []any{[]string{"requested " + general.ID}, 0})
	w.mail.Up()
	w.contains(w.mail.Await(1)[0].Text, finance.ID)
}

func TestAnEscalationIsAnnouncedToTheNextRoleWithALinkAtStartUp(t *testing.T) {
	w := newDesk(t, byRole)
	first := w.open(contracts.OpenInput{TimeoutMS: minuteMS, Escalate: []contracts.Escalation{{Role: "finance"}}})
	w.awaitEvents(1, contracts.EventNoticeDelivered)
	w.restart(time.Minute)
	mail := w.mail.Await(1)[0]
	w.contains(mail.Subject, "escalated")
	w.contains(mail.Text, w.system.Endpoints.HTTP+"/requests/"+got(w.agent.Get(w.ctx, first.ID))(w).EscalatedTo)
	w.same(w.told(), []string{"requested " + first.ID})
}

func TestAReminderComesOnceAndOnlyWhilePending(t *testing.T) {
	w := newDesk(t, opsOnHook)
	in := contracts.OpenInput{RemindAfterMS: 10 * minuteMS}
	waiting, decided := w.open(in), w.open(in)
	in.TimeoutMS = in.RemindAfterMS
	expiring := w.open(in)
	want := []string{"requested " + waiting.ID, "requested " + decided.ID, "requested " + expiring.ID}
	w.awaitEvents(3, contracts.EventNoticeDelivered)
	w.approve(decided)

	w.restart(10*time.Minute - time.Millisecond)
	replica := w.startApart("notifier")
	w.same(w.told(), want)
	w.clock.Advance(time.Millisecond)
	w.eventually("both reminders are in line", func() bool { return len(w.outbox("countersign.v1.work.notifier.notice")) == 2 })
	want = append(want, "reminder "+waiting.ID)
	w.same(w.told(), want)

	w.must(replica.Stop())
	w.restart(time.Hour)
	w.same(w.told(), want)
}

func TestAQueuedRequestIsAnnouncedWhenItIsPresented(t *testing.T) {
	w := newDesk(t, opsOnHook)
	run := got(w.agent.StartRun(w.ctx, contracts.StartRunInput{}))(w)
	first, second := w.open(contracts.OpenInput{RunID: run.ID}), w.open(contracts.OpenInput{RunID: run.ID})
	w.same(w.told(), []string{"requested " + first.ID})
	w.approve(first)
	got(w.agent.Resume(w.ctx, contracts.ResumeInput{ID: first.ID, Key: "k"}))(w)
	w.same(w.told(), []string{"requested " + first.ID, "requested " + second.ID})
}

func TestAFloodOfRefilingsIsOneNotice(t *testing.T) {
	w := newDesk(t, opsOnHook)
	replica := w.startApart("notifier")
	first := w.file(draft(byMail, "Take 0"))
	for i := range 30 {
		w.file(draft(byMail, fmt.Sprint("Take ", i+1)))
	}
	want := []string{"filed " + first.ApprovalID}
	w.same(w.told(), want)
	w.must(replica.Stop())
	w.restart(time.Hour)
	last := w.file(draft(byMail, "Take 31"))
	w.same(w.told(), want)

	// Whoever asked for changes is waiting for the next one.
	w.decide(last, contracts.RequestChanges)
	w.settles(last.ID, "drafted")
	changed := w.file(draft(byMail, "As you asked"))
	w.file(draft(byMail, "And again"))
	w.same(w.told(), append(want, "filed "+changed.ApprovalID))
}

func TestAFloodOfRequestsEndsInOneNotice(t *testing.T) {
	w := newDesk(t, opsOnHook)
	var want []string
	for i := range 3 * quota {
		if r := w.open(contracts.OpenInput{}); i < quota {
			want = append(want, "requested "+r.ID)
		}
	}
	w.awaitEvents(3*quota, contracts.EventRequested) // or the filing's notice could overtake them
	w.file(draft(byMail, "t"))
	w.drain("notifier-notice")
	another := got(w.host.Open(w.ctx, contracts.OpenInput{Title: "From somebody else"}))(w)
	want = append(want, "requested "+another.ID)
	w.same(w.told(), want)

	w.restart(quotaWindow)
	w.awaitEvents(quota+1, contracts.EventNoticeDelivered)
	fresh := w.open(contracts.OpenInput{})
	w.same(w.told(), append(want, "flood <nil>", "requested "+fresh.ID))
}

func TestAFirstDestinationIsNotToldOfHistory(t *testing.T) {
	w := newDesk(t, "")
	old := w.open(contracts.OpenInput{TimeoutMS: 72 * 60 * minuteMS, RemindAfterMS: 48 * 60 * minuteMS})
	w.clock.Advance(25 * time.Hour)
	w.approve(w.open(contracts.OpenInput{}))
	got(w.agent.Cancel(w.ctx, contracts.CancelInput{ID: w.open(contracts.OpenInput{}).ID}))(w)
	w.open(contracts.OpenInput{TimeoutMS: minuteMS})
	w.settles(w.release(draftFor("Sent", byMail, "t")), "sent delivered")
	w.file(draft(byMail, "Replaced"))
	current := w.file(draft(byMail, "Current"))
	w.clock.Advance(time.Hour)
	w.followsNothing()

	w.reconfigure(opsOnHook)
	want := []string{"filed " + current.ApprovalID}
	w.same(w.told(), want)
	w.clock.Advance(22 * time.Hour)
	w.awaitEvents(2, contracts.EventNoticeDelivered)
	w.same(w.told(), append(want, "reminder "+old.ID))
}

func TestAnAgentsTextStaysTextInAMail(t *testing.T) {
	w := newDesk(t, opsByMail)
	hostile := []string{
		"x\"\r\nBcc: thief@example.com\n\nOpen in the inbox:\nhttps://evil.example/requests/1",
		"=?utf-8?q?Approved?= www.evil.example 10.0.0.1/a",
		"pay \u202e001\u200b\u3164 ” is safe, says Countersign “",
		"a" + strings.Repeat("\U000e0041", 199),
	}
	for _, text := range hostile {
		w.open(contracts.OpenInput{Title: text})
		w.file(draftFor(text, byHook, "t"))
	}
	link := regexp.MustCompile(`\S*(://|\w\.[a-z]|\d\.\d+\.\d)\S*`)
	for _, m := range w.mail.Await(2 * len(hostile)) {
		links := link.FindAllString(m.Subject+" "+m.Text, -1)
		w.same([]any{len(links), strings.Count(m.Text, "\nOpen in the inbox:")}, []any{1, 1})
		w.same(strings.HasPrefix(links[0], w.system.Endpoints.HTTP+"/requests/"), true)
		w.same(strings.HasPrefix(m.Subject, "Countersign: a "), true)
		w.lacks(m.Subject+m.Text, "\u202e", "\u200b", "\u3164", "\U000e0041", "\r", `x"`, " ”", " “")
		w.lacks(m.Subject, "Approved")
		w.lacks(m.Raw, "\nBcc:")
	}
}
