package inbox

import (
	"errors"
	"html/template"
	"net/http"
	"strings"

	"github.com/countersign/countersign/contracts"
)

// runsView is a page of runs.
type runsView struct {
	contracts.Page[contracts.Run]
	Holder string
	All    bool // the runs that have ended are included
	Later  bool // this is not the first page
}

// From returns the query string of the page that starts after cursor.
func (r runsView) From(cursor string) template.URL {
	fields := map[string]string{"holder": r.Holder}
	if r.All {
		fields["all"] = "1"
	}
	return queryWith(fields, "after", cursor)
}

func (v *visit) runsPage() (err error) {
	query := v.r.URL.Query()
	view := runsView{Holder: typedName(query.Get("holder")), All: query.Get("all") != "", Later: query.Get("after") != ""}
	in := contracts.ListRunsInput{Owner: view.Holder, Unfinished: !view.All, Cursor: query.Get("after")}
	view.Page = fetch(v, &err, contracts.ApprovalListRuns, in)
	if err != nil {
		return refusedName(err, "owner", "Held by")
	}
	return v.render(http.StatusOK, "runs", "Runs", view)
}

// typedName returns the name of a principal that a person has typed into a filter.
func typedName(typed string) string { return strings.ToLower(strings.TrimSpace(typed)) }

// refusedName returns err, in a person's words if it refuses the name in the API's field that has the given label on screen.
func refusedName(err error, field, label string) error {
	if problem, ok := errors.AsType[*contracts.Problem](err); ok && problem.Field == field {
		return contracts.Invalid.Errorf("%s: write one name, as it appears under People", label)
	}
	return err
}

// runView is a run with a page of its requests.
type runView struct {
	contracts.Run
	Requests contracts.Page[contracts.Request]
	Later    bool // this is not the first page of the requests

	// These count the open requests that would end with the run.
	Undecided, Uncollected int
}

func (v *visit) runPage() (err error) {
	cursor := v.r.URL.Query().Get("after")
	view := runView{Run: fetch(v, &err, contracts.ApprovalGetRun, contracts.IDInput{ID: v.id()}), Later: cursor != ""}
	view.Requests = fetch(v, &err, contracts.ApprovalList, contracts.ListInput{RunID: view.ID, Cursor: cursor})
	if err != nil {
		return err
	}
	if items := view.Requests.Items; len(items) > 0 && items[len(items)-1].ID == view.ID {
		return v.redirect("/requests/"+items[0].ID, nil) // This run just stands for a request that was opened without one.
	}
	for _, b := range view.Branches {
		if !b.State.Resolved() {
			view.Undecided++
		} else if b.State == contracts.StateApproved {
			view.Uncollected++
		}
	}
	return v.render(http.StatusOK, "run", "Run of "+view.Owner, view)
}

func (v *visit) cancelRun() error {
	in := contracts.CancelInput{ID: v.id(), Reason: v.trimmed("reason"), OnlyEnding: new(strings.Fields(v.field("ending")))}
	if in.Reason == "" {
		return contracts.Invalid.Errorf("give a reason, so that the run's holder knows why it ended")
	}
	_, err := call(v, contracts.ApprovalCancelRun, in)
	if errors.Is(err, contracts.Stale) {
		return contracts.WrongState.Errorf("the run has gained a request, so it was not ended; read again what would end with it")
	}
	return v.redirect("/runs/"+in.ID, err)
}
