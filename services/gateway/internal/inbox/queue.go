package inbox

import (
	"html/template"
	"net/http"
	"net/url"

	"github.com/countersign/countersign/contracts"
)

// queueView is the list of pending requests, which is also shown beside a request.
type queueView struct {
	contracts.Queue
	Filter   contracts.QueueInput
	Selected string
}

// filter reads the queue's filters from the URL. Every link in the queue preserves them.
func (v *visit) filter() contracts.QueueInput {
	query := v.r.URL.Query()
	return contracts.QueueInput{Search: query.Get("q"), About: query.Get("about"), Mine: query.Get("mine") != "", Cursor: query.Get("after")}
}

func filterQuery(f contracts.QueueInput) string {
	query := url.Values{}
	for name, value := range map[string]string{"q": f.Search, "about": f.About, "after": f.Cursor, "mine": map[bool]string{true: "1"}[f.Mine]} {
		if value != "" {
			query.Set(name, value)
		}
	}
	if len(query) == 0 {
		return ""
	}
	return "?" + query.Encode()
}

// Query returns the query string that preserves the filters.
func (q queueView) Query() template.URL { return template.URL(filterQuery(q.Filter)) }

// From is like Query, but for the page that starts after cursor.
func (q queueView) From(cursor string) template.URL {
	q.Filter.Cursor = cursor
	return q.Query()
}

// Following returns the id of the most urgent request other than the selected one, or "".
func (q queueView) Following() string {
	for _, r := range q.Items {
		if r.ID != q.Selected {
			return r.ID
		}
	}
	return ""
}

func (v *visit) queue(err *error) queueView {
	return queueView{Queue: fetch(v, err, contracts.ApprovalQueue, v.filter()), Filter: v.filter()}
}

func (v *visit) queuePage() (err error) {
	q := v.queue(&err)
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, "queue", "Queue", q)
}

type historyView struct {
	contracts.Page[contracts.Request]
	State  contracts.State
	States []contracts.State
}

func (v *visit) historyPage() error {
	query := v.r.URL.Query()
	view := historyView{State: contracts.State(query.Get("state")), States: []contracts.State{
		contracts.StateApproved, contracts.StateRejected, contracts.StateChangesRequested, contracts.StateExpired, contracts.StateCancelled,
		contracts.StateDenied,
	}}
	var err error
	view.Page, err = call(v, contracts.ApprovalList, contracts.ListInput{State: view.State, Cursor: query.Get("after")})
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, "history", "History", view)
}
