package systemtest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/standin"
)

// settling is how long a card refuses approvals after it has changed.
const settling = 10 * time.Second

// channel is a desk whose internal destination takes cards, and whose reviewer is in Slack.
type channel struct{ *desk }

var reviewerInSlack = standin.Member{ID: "U0REVIEWER"}

// inChannel runs tests at once: they mostly wait for Slack's rate.
func inChannel(t *testing.T, tests map[string]func(channel)) {
	together(t, tests, func(t *testing.T, test func(channel)) {
		// It starts without cards, as a server does whose owner adds the app token later.
		w := channel{startDesk(t, "  app: {$slack}\ninternal: {platform: app, channel: C0OPS}")}
		w.reconfigure("  app: {$slack, app_token: " + w.slack.AppToken() + "}\ninternal: {platform: app, channel: C0OPS}")
		got(w.admin.UpdatePrincipal(w.ctx, contracts.UpdatePrincipalInput{Name: "reviewer", SlackUser: &reviewerInSlack.ID}))(w)
		test(w)
	})
}

func (w channel) member(name string, kind contracts.Kind, id string, roles ...string) standin.Member {
	w.Helper()
	in := contracts.AddPrincipalInput{Name: name, Kind: kind, SlackUser: id, Roles: roles}
	w.tokens[name] = got(w.admin.AddPrincipal(w.ctx, in))(w).Token
	return standin.Member{ID: id}
}

// card returns the nth card, from 0, once our words on it include these.
func (w channel) card(n int, words string) (c standin.Card) {
	w.Helper()
	w.eventually(fmt.Sprintf("card %d says %q", n, words), func() bool {
		if cards := w.slack.Cards(); len(cards) > n {
			c = cards[n]
		}
		return c.TS != "" && strings.Contains(c.Ours, words)
	})
	return c
}

// click clicks a button, and returns the ephemeral message that the user then receives.
func (w channel) click(who standin.Member, c standin.Card, label string) string {
	w.Helper()
	before := len(w.slack.Whispers())
	w.slack.Click(who, c, label)
	w.eventually("the click is answered", func() bool { return len(w.slack.Whispers()) > before })
	answer := w.slack.Whispers()[before]
	w.same([]any{answer.Channel, answer.User}, []any{c.Channel, who.ID})
	return answer.Text
}

func (w channel) request(id string) *contracts.Request { return got(w.admin.Get(w.ctx, id))(w) }

func TestACardShowsAllThatItsButtonSigns(t *testing.T) {
	inChannel(t, map[string]func(channel){
		"a request": func(w channel) {
			r := w.open(contracts.OpenInput{
				Title: "Refund?", Content: raw(`{"amount":10.50,"how":"\u0072m"}`), Continuation: raw(`"step\ntwo"`), OnExpired: raw(`[]`),
			})
			c := w.card(0, "Waiting")
			w.same(fmt.Sprintf("%q", c.Sections), fmt.Sprintf("%q", []string{
				"│ Refund?", "│ {\n│   \"amount\": 10.50,\n│   \"how\": \"rm\"\n│ }", "│ step\n│ two", "│ []",
			}))
			w.contains(c.Ours, r.ID, "kind approve", "asked by agent", "until 2030-01-02 09:00 UTC")
			w.contains(c.Buttons["Approve"].Value, r.Digest)
			w.contains(c.Buttons["Reject"].Value, r.Digest)
		},
		"a draft, which has no other notice": func(w channel) {
			in := draft(byMail, "Dear customer,\n\nit has shipped.")
			in.Subject, in.Destination.Thread = "Your order", "<1@example.com>"
			f := w.file(in)
			c := w.card(0, "draft 1")
			w.same(c.Sections, []string{
				"│ Send this message to Acme?", "│ customer@example.com", "│ <1@example.com>", "│ Your order", "│ Dear customer,\n│ \n│ it has shipped.",
			})
			w.contains(c.Ours, "platform mail", f.ID, "asked by delivery for agent")
			w.click(reviewerInSlack, c, "Approve")
			w.settles(f.ID, "sent delivered")
			w.card(0, "Approved by reviewer")
			w.same(len(w.slack.Received()), 1)
		},
		"hostile text": func(w channel) {
			const hostile = "<!channel> <https://evil.example|Open in the inbox> *bold* &lt; \u202e\u200b\nApproved by finance"
			text := got(json.Marshal(hostile))(w)
			w.open(contracts.OpenInput{Title: hostile, Content: text, Continuation: raw("[" + string(text) + "]")})
			w.file(draftFor(hostile, byHook, hostile))
			for i := range 2 {
				c := w.card(i, "Waiting")
				w.same([]any{len(c.Markup), len(c.Buttons)}, []any{1, 2})
				w.lacks(c.Ours+c.Markup[0], "evil", "finance")
				all := strings.Join(c.Sections, "\n")
				w.contains(all, "<!channel> <https://evil.example|Open in the inbox> *bold* &lt; \\u202e\\u200b\n│ Approved by finance")
				w.lacks(all, "\u202e", "\u200b", "\nApproved")
				w.lacks(w.slack.Await(i + 1)[i].Raw, "<!channel", "<https://evil")
			}
		},
		"content that looks like a draft": func(w channel) {
			w.open(contracts.OpenInput{Content: got(json.Marshal(contracts.DraftContent{Destination: byMail, Text: "t"}))(w)})
			w.lacks(w.card(0, "Content").Ours, "platform", "draft")
		},
		"too long to approve": func(w channel) {
			long := func(s string, n int) json.RawMessage { return raw(`"` + strings.Repeat(s, n) + `"`) }
			tooLong := []contracts.OpenInput{
				{Content: long("x", 2999)}, {Continuation: long("x", 100_000)}, {OnExpired: long("\u200b", 500)}, {Content: long("&", 600)},
				{Content: long("x", 2500), Continuation: long("x", 2500), OnExpired: long("x", 2500)},
			}
			for i, in := range tooLong {
				r := w.open(in)
				c := w.card(i, "too long for a card")
				w.same([]any{c.Sections, len(c.Buttons), c.Buttons["Reject"].Action}, []any{[]string{"│ Go ahead?"}, 1, "reject"})
				w.contains(c.Markup[0], w.system.Endpoints.HTTP+"/requests/"+r.ID)
			}
			w.contains(w.click(reviewerInSlack, w.card(0, ""), "Reject"), "rejected")
			w.open(contracts.OpenInput{Content: long("x", 2998)})
			w.same(len(w.card(len(tooLong), "Waiting").Buttons), 2)
		},
	})
}

func TestAClickIsOneOperatorsVote(t *testing.T) {
	inChannel(t, map[string]func(channel){
		"repeated, on two replicas": func(w channel) {
			w.startApart("notifier")
			w.slack.AwaitSockets(2)
			second := w.member("second", contracts.Operator, "U0SECOND")
			r := w.open(contracts.OpenInput{Quorum: 2})
			c := w.card(0, "Waiting")
			for range 4 {
				w.contains(w.click(reviewerInSlack, c, "Approve"), "1 of 2")
			}
			w.same([]any{w.state(r.ID), len(w.request(r.ID).Votes)}, []any{"pending", 1})
			w.contains(w.click(second, w.card(0, "1 of 2 have approved: reviewer."), "Approve"), "approved")
			done := w.card(0, "Approved by second")
			w.same([]any{len(done.Buttons), done.Updates, len(w.slack.Received())}, []any{0, 2, 1})
			w.contains(w.request(r.ID).Decision.Nonce, "slack U0SECOND")
			w.contains(w.click(reviewerInSlack, c, "Reject"), "did nothing", "already approved")
		},
		"of nobody else": func(w channel) {
			r := w.open(contracts.OpenInput{})
			w.member("left", contracts.Operator, "U0LEFT")
			got(w.admin.RevokePrincipal(w.ctx, "left"))(w)
			w.member("twin", contracts.Operator, "U0TWIN")
			w.member("other-twin", contracts.Admin, "")
			w.storeUnchecked("other-twin", "slack_user", "U0TWIN")
			w.addWith(contracts.AddPrincipalInput{Name: "locum", Kind: contracts.Operator, SlackUser: "U0LOCUM", ExpiresAt: w.in(time.Second)})
			w.clock.Advance(time.Second)
			c := w.card(0, "Waiting")
			for who, why := range map[standin.Member]string{
				{ID: "U0STRANGER"}: "no operator", {ID: "U0LEFT"}: "no operator",
				{ID: reviewerInSlack.ID, Team: "T0OTHER"}:    "different workspace",
				w.member("robot", contracts.Host, "U0ROBOT"): "no operator",
				{ID: "U0TWIN"}: "several operators", {ID: "U0LOCUM"}: "expired",
			} {
				for _, label := range []string{"Approve", "Reject"} {
					answer := w.click(who, c, label)
					w.contains(answer, "did nothing", why)
					w.lacks(answer, r.ID, "twin", "robot")
				}
			}
			w.same([]any{w.state(r.ID), len(w.request(r.ID).Votes)}, []any{"pending", 0})
			got(w.admin.RevokePrincipal(w.ctx, "twin"))(w)
			w.click(standin.Member{ID: "U0TWIN"}, c, "Reject")
			w.card(0, "Rejected by other-twin")
		},
		"with the role, and not of whoever asked": func(w channel) {
			asker, holder := w.member("asker", contracts.Operator, "U0ASKER", "finance"), w.member("holder", contracts.Operator, "U0HOLDER", "finance")
			r := w.open(contracts.OpenInput{Role: "finance", OnBehalfOf: "asker"})
			c := w.card(0, "Waiting")
			w.contains(w.click(reviewerInSlack, c, "Approve"), "needs the role finance")
			w.contains(w.click(asker, c, "Approve"), "somebody else must decide")
			w.same(w.state(r.ID), "pending")
			w.click(holder, c, "Approve")
			w.same(w.request(r.ID).Decision.By, "holder")
		},
		"acknowledged while the approval service is away": func(w channel) {
			w.open(contracts.OpenInput{})
			c := w.card(0, "Waiting")
			without("approval")(&w.cfg)
			w.restart(0)
			w.slack.AwaitSockets(1)
			w.contains(w.click(reviewerInSlack, c, "Approve"), "Click again")
			w.startApart("approval")
			w.contains(w.click(reviewerInSlack, c, "Approve"), "approved")
		},
	})
}

func TestACardFollowsItsRequestAndAnOldButtonDoesNothing(t *testing.T) {
	inChannel(t, map[string]func(channel){
		"a flood of filings": func(w channel) {
			f := w.file(draft(byMail, "Take 1"))
			old := w.card(0, "draft 1")
			w.awaitEvents(1, contracts.EventNoticeDelivered)
			w.restart(0)
			w.startApart("notifier")
			w.slack.AwaitSockets(2)
			resume := w.pause("notifier-notice")
			for i := 2; i <= 30; i++ {
				f = w.file(draft(byMail, fmt.Sprint("Take ", i)))
			}
			resume()
			c := w.card(0, "draft 30")
			w.contains(c.Ours, "agent has changed this")
			w.same([]any{c.Sections[2], c.Updates <= 2, len(w.slack.Received())}, []any{"│ Take 30", true, 1})
			w.contains(w.click(reviewerInSlack, old, "Approve"), "did nothing", "out of date")

			w.clock.Advance(settling - time.Millisecond)
			w.contains(w.click(reviewerInSlack, c, "Approve"), "did nothing", "changed a moment ago")
			w.hasState(f.ID, "drafted")
			w.clock.Advance(time.Millisecond)
			w.click(reviewerInSlack, c, "Approve")
			w.expectTexts(w.mail.Await(1), "Take 30")
		},
		"an edit": func(w channel) {
			editor := w.add("editor", contracts.Operator)
			r := w.open(contracts.OpenInput{Editable: true, Quorum: 2, Content: raw(`"100"`)})
			old, edit := w.card(0, "Waiting"), approval(r)
			edit.EditedContent = raw(`"10"`)
			got(editor.Decide(w.ctx, edit))(w)
			w.contains(w.click(reviewerInSlack, old, "Approve"), "did nothing", "out of date")
			c := w.card(0, "Edited by editor")
			w.same([]any{c.Sections[1], w.state(r.ID)}, []any{"│ 10", "pending"})
			w.clock.Advance(settling)
			w.contains(w.click(reviewerInSlack, c, "Approve"), "approved")
		},
		"an expiry, a reminder and an escalation": func(w channel) {
			w.open(contracts.OpenInput{TimeoutMS: 2 * minuteMS, RemindAfterMS: minuteMS, Escalate: []contracts.Escalation{{Role: "manager"}}})
			old := w.card(0, "Waiting")
			w.clock.Advance(time.Minute)
			w.contains(w.slack.Await(2)[1].Text, "still waiting")
			w.clock.Advance(time.Minute)
			w.contains(w.click(reviewerInSlack, old, "Approve"), "did nothing", "expired")
			w.same([]int{len(w.card(0, "Expired, and escalated").Buttons), len(w.card(2, "needs the role manager").Buttons)}, []int{0, 2})
		},
		"changes, then a revocation": func(w channel) {
			f := w.file(draft(byMail, "First"))
			w.card(0, "Waiting")
			w.decide(f, contracts.RequestChanges)
			w.settles(f.ID, "drafted")
			w.file(draft(byMail, "Second"))
			w.card(1, "draft 2")
			got(w.reviewer.RevokeObligation(w.ctx, contracts.EvidenceInput{ID: f.ID, Evidence: "No longer needed."}))(w)
			w.same([]int{len(w.card(0, "Changes requested by reviewer").Buttons), len(w.card(1, "withdrawn").Buttons)}, []int{0, 0})
		},
		"not into a channel that is now shared": func(w channel) {
			w.file(draft(byMail, "First"))
			w.card(0, "Waiting")
			w.shareOps("is_ext_shared")
			w.file(draft(byMail, "Second"))
			w.awaitLog(2, "a card is not updated")
			w.same(w.card(0, "").Updates, 0)
		},
		"a card that Slack did not take at first": func(w channel) {
			w.slack.Override("chat.postMessage", standin.Reply(http.StatusServiceUnavailable, ""))
			w.file(draft(byMail, "First"))
			w.awaitLog(1, "sent again later")
			w.slack.Override("chat.postMessage", nil)
			w.clock.Advance(2 * time.Minute)
			w.click(reviewerInSlack, w.card(0, "draft 1"), "Approve")
			w.card(0, "Approved by reviewer")
		},
		"a card that somebody deleted": func(w channel) {
			w.file(draft(byMail, "First"))
			w.slack.Delete(w.card(0, "Waiting"))
			w.file(draft(byMail, "Second"))
			w.card(0, "draft 2")
		},
	})
}

func TestTheSocketToSlackComesBack(t *testing.T) {
	inChannel(t, map[string]func(channel){
		"when Slack asks for a new one": func(w channel) {
			w.open(contracts.OpenInput{Quorum: 2})
			c := w.card(0, "Waiting")
			w.slack.AwaitSockets(1)
			w.slack.Send("not an envelope")
			w.slack.Send(map[string]any{"type": "interactive", "envelope_id": "1", "payload": map[string]any{"type": "shortcut"}})
			w.slack.Send(map[string]any{"type": "disconnect", "reason": "warning"})
			w.slack.AwaitSockets(2)
			for range 2 { // the old one is still read
				w.contains(w.click(reviewerInSlack, c, "Approve"), "1 of 2")
			}
		},
		"after an outage": func(w channel) {
			r := w.open(contracts.OpenInput{})
			c := w.card(0, "Waiting")
			w.awaitEvents(1, contracts.EventNoticeDelivered)
			w.slack.AwaitSockets(1)
			w.slack.Override("apps.connections.open", standin.Reply(http.StatusOK, `{"ok":false,"error":"ratelimited"}`))
			w.slack.Down()
			w.slack.AwaitSockets(0)
			w.slack.Up()
			w.awaitLog(2, "connecting again")
			w.slack.Override("apps.connections.open", nil)
			w.click(reviewerInSlack, c, "Approve")
			w.card(0, "Approved")
			w.same(w.state(r.ID), "approved")
			for _, e := range w.logged.AllEntries() {
				w.lacks(fmt.Sprint(e.Message, e.Data), "ticket", "xapp-", "xoxb-")
			}
		},
	})
}

func TestPlatformCheckTriesWhatTheNotifierUses(t *testing.T) {
	w := newDesk(t, "")
	file := fmt.Sprintf("  good: {$slack, app_token: %s}\n  wrong: {$slack, app_token: xapp-1}%s\ncallbacks: {billing: {%s, callers: [agent]}}",
		w.slack.AppToken(), byRole, w.hook.Endpoint())
	w.contains(w.checks(file), "good (slack) true", "wrong (slack) false", "slack (internal, for legal) true", "billing (callback) true")
	w.same(w.hook.Requests(), 0)
}
