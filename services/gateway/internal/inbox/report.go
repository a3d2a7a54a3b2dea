package inbox

import (
	"context"
	"net/http"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/report"
	"github.com/countersign/countersign/internal/settings"
)

// decisionsCSV lets the browser save the report of decisions. A failure after the first page aborts the response, so
// that the browser shows a failed download.
func (v *visit) decisionsCSV() error {
	var err error
	since, until := v.pastTime(&err, "since", "From"), v.pastTime(&err, "until", "Before")
	if err != nil {
		return err
	}
	if !until.IsZero() && !until.After(since) {
		return contracts.Invalid.Errorf("the period is empty; to get a single day, put the next day under Before")
	}
	leave, err := v.EnterStream(v.me.Name)
	if err != nil {
		return err
	}
	defer leave()
	file := &csvDownload{w: v.w}
	pages := report.Decisions(v.ctx, v.fetchDecisions, since, until)
	if v.r.Method == http.MethodHead {
		pages = func(yield func([]contracts.DecisionEntry, error) bool) { yield(nil, nil) }
	}
	err = report.WriteCSV(file, pages)
	if err != nil && file.begun {
		if v.ctx.Err() == nil {
			v.env.Log.WithError(err).Warn("a report of decisions was cut short")
		}
		_ = http.NewResponseController(v.w).Flush() // This sends the row that marks the file as incomplete.
		panic(http.ErrAbortHandler)
	}
	return err
}

// fetchDecisions returns one page of decisions. It fails once the login has ended, or the gateway is stopping.
func (v *visit) fetchDecisions(_ context.Context, in contracts.DecisionsInput) (*contracts.Page[contracts.DecisionEntry], error) {
	if err := v.Stopped.Err(); err != nil {
		return nil, err
	}
	if _, err := v.current(); err != nil {
		return nil, v.problem(err)
	}
	page, err := call(v, contracts.ApprovalDecisions, in)
	if err != nil {
		return nil, v.problem(err)
	}
	return &page, nil
}

// pastTime is like timeField, but reads the query, and counts a duration back from now.
func (v *visit) pastTime(err *error, name, label string) time.Time {
	text := v.r.URL.Query().Get(name)
	if text == "" || *err != nil {
		return time.Time{}
	}
	t, invalid := settings.PastTime(text, v.env.Clock.Now())
	if invalid != nil {
		*err = contracts.Invalid.Errorf("%s: %v", label, invalid)
	}
	return t
}

// csvDownload writes a response that a browser saves as a file. It sets its headers with the first write, so that an
// error before that can still be shown as a page.
type csvDownload struct {
	w     http.ResponseWriter
	begun bool
}

func (d *csvDownload) Write(p []byte) (int, error) {
	if !d.begun {
		d.begun = true
		d.w.Header().Set("Content-Type", "text/csv; charset=utf-8")
		d.w.Header().Set("Content-Disposition", `attachment; filename="decisions.csv"`)
		d.w.Header().Set("X-Accel-Buffering", "no")
	}
	_ = http.NewResponseController(d.w).SetWriteDeadline(time.Now().Add(writeTimeout)) // not every ResponseWriter has deadlines
	return d.w.Write(p)
}
