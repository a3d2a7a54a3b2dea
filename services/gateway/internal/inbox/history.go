package inbox

import (
	"html/template"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/requestview"
	"github.com/countersign/countersign/services/internal/work"
)

// A page of History ends when it is full, after its last call for resolved requests, or when its time is up.
const (
	historyRows  = 50
	historyCalls = 4
	historyTime  = 2 * time.Second
)

// statusUnanswered is the label of a request if the service that acted on it did not say what became of it.
const statusUnanswered = "result not available"

// outcome is a choice of History's filter by what became of a request.
type outcome struct {
	Name, Label string

	// The approval service selects by state and about. It does not know every label, so the inbox selects by those.
	state contracts.State
	about string
	has   func(status string) bool // nil for every label
}

func among(statuses ...string) func(string) bool {
	return func(status string) bool { return slices.Contains(statuses, status) }
}

var (
	// stands reports whether an approval has released something, or still can.
	stands = among(string(contracts.StateApproved), requestview.StatusAllowed, requestview.StatusGranted,
		requestview.StatusWaiting, requestview.StatusSending, requestview.StatusSent,
		requestview.StatusChecking, requestview.StatusPlanWaits, requestview.StatusPlanRuns)

	inDoubt = among(requestview.StatusUnknown, requestview.StatusAbandoned)
)

var outcomes = []outcome{
	{Label: "Any"},
	{"approved", "Approved", contracts.StateApproved, "", stands},
	{"unreleased", "Approved, but nothing released", contracts.StateApproved, "", func(s string) bool { return !stands(s) && !inDoubt(s) }},
	{Name: "rejected", Label: "Rejected", state: contracts.StateRejected},
	{Name: "changes_requested", Label: "Changes requested", state: contracts.StateChangesRequested},
	{Name: "expired", Label: "Expired", state: contracts.StateExpired},
	{Name: "cancelled", Label: "Cancelled", state: contracts.StateCancelled},
	{Name: "superseded", Label: "Withdrawn", state: contracts.StateSuperseded},
	{Name: "denied", Label: "Denied by the rules", state: contracts.StateDenied},
	{"sent", "Message sent", contracts.StateApproved, contracts.AboutDrafts, among(requestview.StatusSent)},
	{"waiting", "Message waiting", contracts.StateApproved, contracts.AboutDrafts, among(requestview.StatusWaiting, requestview.StatusSending)},
	{"unknown", "Message may have been sent", contracts.StateApproved, contracts.AboutDrafts, inDoubt},
	{"failed", "Message failed or too late", "", contracts.AboutDrafts,
		among(requestview.StatusFailed, requestview.StatusTooLate, requestview.StatusNotSent)},
	{"revoked", "Message revoked", "", contracts.AboutDrafts, among(requestview.StatusRevoked)},
}

type historyView struct {
	Search, By, From, To string
	Outcome              outcome
	Outcomes             []outcome

	Rows    []historyRow
	Later   bool      // this is not the first page
	Next    string    // the cursor of the next page, if there is one
	Reached time.Time // when the last request that was examined was resolved
	Silent  []string  // the services that did not answer
}

// historyRow is a resolved request, with the label for what became of it.
type historyRow struct {
	contracts.Request
	Status string
}

// Timed reports whether a vote is a draft's timed approval.
func (r historyRow) Timed(v contracts.Vote) bool {
	return r.Origin == contracts.DraftOrigin && v.By == work.AutoTTL
}

// Page returns the query string of the page that starts after cursor.
func (h historyView) Page(cursor string) template.URL {
	return queryWith(map[string]string{"q": h.Search, "by": h.By, "from": h.From, "to": h.To, "state": h.Outcome.Name}, "after", cursor)
}

// Stopped reports whether the page ended before it was full, with older requests still to be examined.
func (h historyView) Stopped() bool { return h.Next != "" && len(h.Rows) < historyRows }

func (v *visit) historyPage() error {
	query := v.r.URL.Query()
	switch contracts.State(query.Get("state")) { // History has just resolved requests, but a saved link may name these states.
	case contracts.StatePending:
		return v.redirect("/", nil)
	case contracts.StateQueued:
		return v.redirect("/runs", nil)
	default:
	}
	chosen := slices.IndexFunc(outcomes, func(o outcome) bool { return o.Name == query.Get("state") })
	if chosen < 0 {
		return contracts.Invalid.Errorf("there is no such outcome; choose one on the History page")
	}
	h := historyView{
		Search: strings.TrimSpace(query.Get("q")), By: typedName(query.Get("by")), From: query.Get("from"), To: query.Get("to"),
		Outcome: outcomes[chosen], Outcomes: outcomes, Later: query.Get("after") != "",
	}
	in, err := h.input()
	if err != nil {
		return err
	}
	in.Cursor = query.Get("after")
	if err := v.fillHistory(&h, in); err != nil {
		return refusedName(err, "decider", "Decided by")
	}
	return v.render(http.StatusOK, "history", "History", h)
}

// input returns the filters that the approval service applies. Both dates are whole days in UTC.
func (h historyView) input() (in contracts.ResolvedInput, _ error) {
	in = contracts.ResolvedInput{Search: h.Search, Decider: h.By, State: h.Outcome.state, About: h.Outcome.about, Limit: historyRows}
	if h.Outcome.has != nil {
		in.Limit = 500
	}
	from, fromErr := time.Parse(time.DateOnly, h.From)
	to, toErr := time.Parse(time.DateOnly, h.To)
	switch {
	case h.From != "" && fromErr != nil, h.To != "" && toErr != nil:
		return in, contracts.Invalid.Errorf("write each date as year, month and day, such as 2030-01-31")
	case h.To != "" && to.Before(from):
		return in, contracts.Invalid.Errorf("the period is empty, because its last day is before its first")
	case h.To != "":
		in.Until = to.AddDate(0, 0, 1)
	}
	in.Since = from
	return in, nil
}

// fillHistory adds the rows of one page to h. A row whose label is not available is kept under every outcome.
func (v *visit) fillHistory(h *historyView, in contracts.ResolvedInput) error {
	began := time.Now()
	done := func() bool { return len(h.Rows) == historyRows || time.Since(began) > historyTime }
	for range historyCalls {
		page, err := call(v, contracts.ApprovalResolved, in)
		if err != nil {
			return err
		}
		for i, r := range page.Items {
			if status := v.statusOf(r, &h.Silent); h.Outcome.has == nil || h.Outcome.has(status) || status == statusUnanswered {
				h.Rows = append(h.Rows, historyRow{r, status})
			}
			if done() && i < len(page.Items)-1 {
				// Ask for the cursor that follows this item. A resolution in the meantime can repeat a row, but hides none.
				in.Limit = i + 1
				page, err = call(v, contracts.ApprovalResolved, in)
				break
			}
		}
		h.Next, h.Reached, in.Cursor = page.Next, page.Reached, page.Next
		if err != nil || h.Next == "" || done() {
			return err
		}
	}
	return nil
}

// statusOf returns the label of a listed request. It asks the service that opened the request what became of it, unless
// that service is in silent, and adds it there if it does not answer.
func (v *visit) statusOf(listed contracts.Request, silent *[]string) string {
	closedDraft := listed.Origin == contracts.DraftOrigin && listed.State == contracts.StateSuperseded
	if listed.Origin == "" || !listed.ErasedAt.IsZero() || listed.State != contracts.StateApproved && !closedDraft {
		return requestview.Status(listed, v.env.Clock.Now())
	} else if slices.Contains(*silent, listed.Requester) {
		return statusUnanswered
	}
	r, err := v.readRequest(listed.ID)
	switch {
	case err != nil:
	case r.Draft != nil:
		r.Obligation = new(fetch(v, &err, contracts.DeliveryGet, contracts.GetInput{ID: r.Draft.ObligationID}))
	case r.Gate != nil:
		v.addLineage(&r, &err)
	case r.TopUp != nil:
		r.Grant = new(fetch(v, &err, work.GetGrant, work.GrantInput{Budget: r.TopUp.Budget, RequestID: r.ID}))
	default:
		return statusUnanswered
	}
	if err == nil {
		return r.Status()
	}
	if v.problem(err).Code == contracts.Unavailable {
		*silent = append(*silent, listed.Requester)
	}
	return statusUnanswered
}
