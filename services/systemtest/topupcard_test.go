package systemtest

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/standin"
)

func TestACardForATopUpShowsItsFiguresAndGrantsIt(t *testing.T) {
	t.Parallel()
	slack := standin.NewSlack(t)
	more := fmt.Sprintf("platforms: {app: {%s, app_token: %s}}\ninternal: {platform: app, channel: C0OPS}\n", slack.Platform(), slack.AppToken())
	m := startMetering(t, contracts.PutBudgetInput{Amount: "2", WaitMS: noWait}, more)
	w := channel{&desk{world: m.world, slack: slack}}
	got(w.admin.UpdatePrincipal(w.ctx, contracts.UpdatePrincipalInput{Name: "reviewer", SlackUser: &reviewerInSlack.ID}))(w)
	m.status(m.call("https://evil.example/@channel", 5), http.StatusPaymentRequired)

	c := w.card(0, "Waiting")
	w.same(c.Sections, []string{
		"│ 0 of 2 USD spent. The next call may cost 5. Allow 2 more?",
		"│ Top-up: 2\n│ Cap: 2\n│ Spent: 0\n│ Deposits of calls with unknown usage: 0\n│ Next call, at most: 5\n│ Needed for that call: 3",
		"│ m", "│ https://evil.example/@channel",
	})
	w.contains(c.Ours, "the cap of one task of agent, under the budget team", "revision 1", "in USD", "the name that agent chose",
		"less than the next call may need", "A rejection is remembered")
	w.lacks(c.Ours+c.Markup[0], "evil")
	w.click(reviewerInSlack, c, "Approve")
	w.lacks(w.card(0, "Approved by reviewer").Ours, "may need", "A rejection")
	w.eventually("the question is closed", func() bool { return len(m.spend().Requests) == 0 })
	m.status(m.call("https://evil.example/@channel", 4), http.StatusOK)
}

func TestANoticeOfATopUpNamesTheCapAndNotTheTask(t *testing.T) {
	t.Parallel()
	hook := standin.NewWebhook(t, standin.WebhookOptions{})
	more := fmt.Sprintf("platforms: {hook: {%s}}\ninternal: {platform: hook, channel: ops, verified: true}\n", hook.Platform())
	w := startMetering(t, contracts.PutBudgetInput{Amount: "9", Total: monthly("3"), WaitMS: noWait}, more)
	w.status(w.call("secret-task", 5), http.StatusPaymentRequired)
	notice := hook.Await(1)[0]
	w.contains(notice.Text, "Its title, which the server wrote", "raise the total of the budget team for 2030-01")
	w.lacks(notice.Raw, "secret-task")
}
