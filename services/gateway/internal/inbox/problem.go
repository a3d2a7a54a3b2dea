package inbox

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"

	"github.com/countersign/countersign/contracts"
)

type problemView struct {
	Heading, Detail string
	Typed           string // what the person wrote, so that it is not lost
	Back, BackLabel string // a way on, or empty if the person can correct the form and send it again
}

// refuse shows why a visit failed.
func (v *visit) refuse(err error) {
	problem := v.problem(err)
	view := problemView{Heading: "That did not work", Detail: plainDetail(problem), Back: "/", BackLabel: "Back to the queue"}
	posted := v.r.Method == http.MethodPost
	if posted {
		view.Heading, view.Typed = "Nothing was changed", cmp.Or(v.field("text"), v.field("comment"), v.field("evidence"))
		if back := v.field("next"); localPath.MatchString(back) {
			view.Back, view.BackLabel = back, "See it as it is now"
		}
	}
	switch problem.Code {
	case contracts.Stale:
		view.Heading = "It changed while you were reading"
		if strings.HasPrefix(v.r.URL.Path, "/requests/") && (problem.Field == "" || problem.Field == "digest") {
			view.Detail = "Nothing was decided, because what you saw is no longer what is asked."
		}
	case contracts.Gone:
		view.Heading = "This is no longer kept"
		if !posted && !strings.Contains(problem.Detail, "erased") {
			view.Detail = "It was finished, and has been removed because of its age. An admin can export the audit trail, which says who decided it."
		}
	case contracts.Unavailable:
		view.Heading = "No answer came"
		if posted {
			view.Detail = "It may have gone through. Look before you try again."
		}
	case contracts.Unauthenticated:
		view.Back, view.BackLabel = "/login?next="+url.QueryEscape(view.Back), "Sign in again"
	case contracts.Invalid, contracts.TooLarge, contracts.Denied:
		if !posted && problem.Field == "id" {
			view.Detail = "This address is incomplete or mistyped. Check the link that led here."
		}
		if v.scripted() {
			view.Back = ""
		}
	}
	if err := v.explain(problem.Status, view); err != nil {
		http.Error(v.w, v.problem(err).Detail, http.StatusInternalServerError)
	}
}

// explain answers with a problem. The script gets a note, which it puts in the form that it sent. Anybody else gets a
// page with no button, so that a second click in the same place cannot decide something that the person has not read.
func (v *visit) explain(status int, view problemView) error {
	if v.scripted() {
		return v.write(status, "form-refusal", view)
	}
	return v.render(status, "problem", view.Heading, view)
}

// fieldLabels has the words that the pages use for fields of the API, where those are not just the field's own words.
var fieldLabels = map[string]string{
	"edited_content": "your edit", "edited_content.text": "the message", "edited_content.subject": "the subject",
	"edited_content.top_up": "the amount", "slack_user": "Slack member id", "email": "e-mail", "ruleset": "rule set",
	"roles_until": "roles that end", "expires_at": "the token's expiry", "overlap_ms": "the time for the old token",
	"starts_at": "from", "to": "the colleague", "coordinate": "the provider's id", "evidence": "your note",
	"grant.duration_ms": "the time", "grant.uses": "the number of calls",
}

// plainDetail returns a problem's detail as a sentence. If that starts with a field of the API, it has the page's words
// for the field instead. The arguments of an action keep their own names, because the editor shows those.
func plainDetail(problem *contracts.Problem) string {
	field, cause, _ := strings.Cut(problem.Detail, ": ")
	if cause == "" || strings.Contains(field, " ") {
		return sentence(problem.Detail)
	}
	name, _, _ := strings.Cut(field, "[")
	if label, known := fieldLabels[name]; known {
		return sentence(label + ": " + cause)
	}
	if argument, found := strings.CutPrefix(field, "edited_content."); found {
		return sentence("in your edit, " + argument + ": " + cause)
	}
	name, _, _ = strings.Cut(name, ".")
	return sentence(cmp.Or(fieldLabels[name], words(name)) + ": " + cause)
}
