package wording

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/transport/slack"
	"github.com/countersign/countersign/services/notifier/internal/rules"
)

const (
	timeLayout = "2006-01-02 15:04 UTC"
	linkLabel  = "Open in the inbox"
)

// Notice is the text of a notice.
type Notice struct {
	Subject string // contains nothing that an agent wrote
	Titled  string // a subject with the request's title, or ""; a platform may refuse it
	Text    string
	URL     string // empty if the inbox has no known address
}

// For returns the text for the news. r is the request, which is not needed if another service
// has written the text.
func For(n rules.News, r *contracts.Request, edits Edits, inbox string) Notice {
	out := Notice{Text: defang(n.Text), URL: link(inbox, n.RequestID)}
	var lead string
	switch n.Kind {
	case contracts.NoticeFiled:
		out.Subject = "a draft is waiting"
	case contracts.NoticeRejected:
		out.Subject = "a draft was rejected"
	case contracts.NoticeStopped:
		out.Subject = "a platform has stopped sending"
		if inbox != "" {
			out.URL = inbox + "/attention"
		}
	case rules.Requested:
		out.Subject, lead = "a request is waiting", "A request is waiting for a decision."
	case rules.Escalated:
		out.Subject, lead = "a request was escalated", "Nobody decided a request in time, so it was escalated."
	case rules.Reassigned:
		out.Subject, lead = "a request was reassigned", "An approver edited a request, and the rules sent it to another role."
	case rules.VoteAgain:
		out.Subject, lead = "an edited request needs votes again", "An approver edited a request that others had approved."
	case rules.Reminder:
		out.Subject, lead = "a request is still waiting", "A request is still waiting for a decision."
	case contracts.NoticeBudget:
		out.Subject = "the budget " + n.Budget + " is running low"
		if inbox != "" {
			out.URL = inbox + "/budgets/" + n.Budget
		}
	case rules.Flood:
		out.Subject = n.Owner + " has asked for more"
		const text = "%s asked for more than %d decisions in %.0f minutes, and the rest were not announced. " +
			"Those that still wait are in the inbox."
		out.Text = fmt.Sprintf(text, n.Owner, rules.QuotaNotices, rules.QuotaWindow.Minutes())
	default:
		out.Subject = "a decision released nothing"
	}
	out.Subject = "Countersign: " + out.Subject
	if lead != "" {
		out.Titled = out.Subject + ": " + quote(r.Title)
		out.Text = fmt.Sprintf("%s\n%s\nRequest %s\n\nIts title, %s: %s", lead, terms(r), r.ID, titleAuthor(r), quote(r.Title))
		if notes := edits.notes(r); notes != nil {
			out.Text += "\n\n" + strings.Join(notes, " ")
		}
		if t, ok := topUp(r); ok {
			out.Text += "\n\n" + topUpScope(t)
		}
		if r.Rule != nil {
			rule := ruleField(r, defang)
			out.Text += "\n\n" + rule.label + ": " + rule.text
		}
	}
	return out
}

func link(inbox, request string) string {
	switch {
	case inbox == "":
		return ""
	case request == "":
		return inbox + "/"
	}
	return inbox + "/requests/" + request
}

// terms says who is asking whom, and until when. It contains only names, numbers and times.
func terms(r *contracts.Request) string {
	parts := []string{cmp.Or(r.Priority, contracts.PriorityP2), "asked by " + r.Requester}
	if r.OnBehalfOf != "" {
		parts[1] += " for " + r.OnBehalfOf
	}
	if r.Role != "" {
		parts = append(parts, "needs the role "+r.Role)
	}
	if r.Quorum > 1 {
		parts = append(parts, fmt.Sprint(r.Quorum, " must approve"))
	}
	if !r.Deadline.IsZero() {
		parts = append(parts, "until "+r.Deadline.UTC().Format(timeLayout))
	}
	if !r.DueAt.IsZero() {
		parts = append(parts, "due "+r.DueAt.UTC().Format(timeLayout))
	}
	return strings.Join(parts, " · ")
}

// Body returns the text with the link, for a platform that sends plain text.
func (n Notice) Body() string {
	if n.URL == "" {
		return n.Text
	}
	return n.Text + "\n\n" + linkLabel + ":\n" + n.URL + "\n"
}

// Blocks returns the text with the link, for Slack.
func (n Notice) Blocks() (blocks []slack.Block) {
	// Give each paragraph its own section, so that even a title that consists of escapes fits.
	for paragraph := range strings.SplitSeq(n.Text, "\n\n") {
		blocks = append(blocks, slack.Section(paragraph))
	}
	if n.URL != "" {
		blocks = append(blocks, slack.Link(n.URL, linkLabel))
	}
	return blocks
}
