package inbox

import (
	"cmp"
	"fmt"
	"html/template"
	"strings"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/requestview"
	"github.com/countersign/countersign/services/gateway/internal/markup"
	"github.com/countersign/countersign/services/internal/work"
)

// functions returns the templates' functions. Anything that a caller wrote must be passed through
// text, line or json.
func (in *inbox) functions() template.FuncMap {
	return template.FuncMap{
		"text": markup.Text, "line": markup.Line, "json": markup.JSON, "indent": markup.Indent,
		"when":          func(t time.Time) template.HTML { return when(t, in.env.Clock.Now(), "when") },
		"left":          func(t time.Time) template.HTML { return when(t, in.env.Clock.Now(), "left") },
		"static":        staticPath,
		"words":         words,
		"term":          term,
		"actor":         actor,
		"changes":       markup.Changes,
		"sentence":      sentence,
		"kind":          kind,
		"status":        func(r contracts.Request) string { return requestview.Status(r, in.env.Clock.Now()) },
		"ownWords":      requestview.InOwnWords,
		"lostAccess":    lostAccess,
		"progress":      requestview.Progress,
		"delayCause":    requestview.DelayCause,
		"neverApproved": requestview.NeverApproved,
		"tone":          tone,
		"join":          func(items []string) string { return strings.Join(items, ", ") },
		"roleEnds":      formatRoleEnds,
		"lasting":       lasting,
		"percent":       percent,
		"size":          requestview.Size,
		"money":         money,
		"length":        func(percent float64) string { return fmt.Sprintf("%.2f%%", percent) },
		"maxChosen":     func() int { return maxChosen },
		"pair":          func(a, b any) struct{ A, B any } { return struct{ A, B any }{a, b} },
	}
}

// when renders t relative to now. The page's script keeps it up to date, with the same wording.
func when(t, now time.Time, form string) template.HTML {
	d, said := t.Sub(now).Truncate(time.Second), "in %s"
	switch {
	case d <= 0 && form == "left":
		said = "due now%.0s"
	case form == "left":
		said = "%s left"
	case d > -time.Minute && d <= 0:
		said = "just now%.0s"
	case d < 0:
		said = "%s ago"
	}
	return template.HTML(fmt.Sprintf(`<time class="%s" datetime="%s" title="%s">`+said+`</time>`,
		form, t.UTC().Format("2006-01-02T15:04:05.000Z"), t.UTC().Format("2006-01-02 15:04:05 UTC"), span(d.Abs(), form == "left")))
}

func span(d time.Duration, seconds bool) string {
	const day = 24 * time.Hour
	switch {
	case d >= 2*day:
		return fmt.Sprintf("%dd", d/day)
	case d >= time.Hour:
		return fmt.Sprintf("%dh %dm", d/time.Hour, d%time.Hour/time.Minute)
	case d >= 10*time.Minute || (d >= time.Minute && !seconds):
		return fmt.Sprintf("%dm", d/time.Minute)
	case d >= time.Minute:
		return fmt.Sprintf("%dm %ds", d/time.Minute, d%time.Minute/time.Second)
	default:
		return fmt.Sprintf("%ds", d/time.Second)
	}
}

// words turns a code such as send_by_passed into words.
func words(code any) string { return strings.ReplaceAll(fmt.Sprint(code), "_", " ") }

// terms has a person's words for the codes whose own words would mean little to them.
var terms = map[string]string{
	string(contracts.GateChallenge): "spending over the budget", string(contracts.GatePrivacy): "a privacy class",
	string(contracts.ClosedNoSnapshot):     "its approval could not be trusted",
	string(contracts.ClosedSendByPassed):   "its time had passed",
	string(contracts.ClosedClaimCancelled): "its sender gave up before sending",
	string(contracts.TriggerStaleEvidence): "a change of prices or of the budget",
	"execution_failed":                     "a failure",
	"validation_failed":                    "an invalid result",
	"candidate_unavailable":                "an unavailable model or tool",
	"outcome_unknown":                      "an unknown result",
	"policy_changed":                       "a change of the policy",
	"scope_changed":                        "a change of the task",
	"permit_expired":                       "a step that did not start in time",
	"authority_refused":                    "a refusal",
	"superseded":                           "withdrawn",
}

// term is like words, for a code that describes a plan or the end of a message.
func term(code any) string { return cmp.Or(terms[fmt.Sprint(code)], words(code)) }

// actor returns the name of whoever acted. A timed approval has a reserved name, which would mean nothing to a person.
func actor(name string) string {
	if name == work.AutoTTL {
		return "its timer"
	}
	return name
}

// sentence capitalizes one of our messages, and ends it with a full stop.
func sentence(s string) string {
	if s != "" && s[0] >= 'a' && s[0] <= 'z' {
		s = strings.ToUpper(s[:1]) + s[1:]
	}
	return strings.TrimSuffix(s, ".") + "."
}

// kind returns the label for a request's type. It depends on the origin, which a caller cannot set,
// and on the action, which the server has checked.
func kind(r contracts.Request) string {
	if r.Action == contracts.ToolCallAction {
		return "Tool call"
	} else if r.Action != "" {
		return "Action"
	}
	return cmp.Or(map[string]string{
		"": "Request", contracts.DraftOrigin: "Message", string(contracts.GateChallenge): "Budget", contracts.TopUpOrigin: "Top-up",
	}[r.Origin], "Plan")
}

// tone returns the CSS class that colours a state or a status.
func tone(state any) string {
	switch fmt.Sprint(state) {
	case "approved", "approve", "completed", "success", "authorized", "redeemed", requestview.StatusPlanRuns,
		requestview.StatusSent, requestview.StatusAllowed, requestview.StatusGranted:
		return "good"
	case "rejected", "reject", "denied", "execution_failed", "validation_failed", "candidate_unavailable",
		requestview.StatusFailed, requestview.StatusTooLate, requestview.StatusNotSent:
		return "bad"
	case "changes_requested", "changes requested", "request_changes", "blocked", "outcome_unknown", "expired",
		requestview.StatusStale, requestview.StatusLapsed, requestview.StatusVoided, requestview.StatusUnknown,
		requestview.StatusAbandoned, requestview.StatusRevoked, requestview.StatusPlanDenied, requestview.StatusPlanEnded, statusPlanStale:
		return "warn"
	case "pending", "active", "approval_required", requestview.StatusWaiting, requestview.StatusSending,
		requestview.StatusChecking, requestview.StatusPlanWaits:
		return "open"
	default:
		return "plain"
	}
}
