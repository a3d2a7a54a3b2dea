package inbox

import (
	"bytes"
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
)

// frame has the data that every page shows round its own View.
type frame struct {
	Page, Title string
	Me          contracts.Principal
	Now         time.Time
	TokenEnds   bool // the reader's token, and with it their login, expires soon
	Live        bool // the page updates itself when something changes
	Waiting     int
	Attention   int
	SSO         *SSO
	PublicURL   string
	View        any
}

func (v *visit) render(status int, name, title string, view any) error {
	f := frame{Page: name, Title: title, Me: v.me, Now: v.env.Clock.Now(), SSO: v.SSO, PublicURL: v.PublicURL, View: view}
	if f.Me.Name != "" {
		f.TokenEnds = record.Reached(v.warnAt, f.Now)
		f.Live = v.r.Method != http.MethodPost && status == http.StatusOK
		f.Waiting, f.Attention = v.counts()
	}
	var body bytes.Buffer
	if err := v.templates.ExecuteTemplate(&body, name+".html", f); err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(status)
	_, _ = body.WriteTo(v.w) // the browser may have gone
	return nil
}

// counts returns the numbers for the menu. It has a short timeout, so that a service that is down
// does not delay the page.
func (v *visit) counts() (waiting, attention int) {
	brief := *v
	ctx, cancel := context.WithTimeout(v.ctx, time.Second)
	defer cancel()
	brief.ctx = ctx
	problems := brief.attention(1, maxUnsent)
	return problems.Requests.Pending, problems.Count()
}

type problemView struct {
	Heading, Detail string
	Typed           string // what the person wrote, so that it is not lost
	Back, BackLabel string
}

// refuse shows a problem on a page that has no button. A second click in the same place as the
// first then cannot decide something that the person has not read.
func (v *visit) refuse(err error) {
	problem := v.problem(err)
	view := problemView{Heading: "That did not work", Detail: sentence(problem.Detail), Back: "/", BackLabel: "Back to the queue"}
	if v.r.Method == http.MethodPost {
		view.Heading, view.Typed = "Nothing was changed", cmp.Or(v.field("text"), v.field("comment"), v.field("evidence"))
		if back := v.field("next"); localPath.MatchString(back) {
			view.Back, view.BackLabel = back, "See it as it is now"
		}
	}
	switch problem.Code {
	case contracts.Stale:
		view.Heading, view.Detail = "It changed while you were reading", "Nothing was decided, because what you saw is no longer what is asked."
		if problem.Field == "grant" {
			view.Detail = sentence(problem.Detail)
		}
	case contracts.Unavailable:
		view.Heading = "No answer came"
		if v.r.Method == http.MethodPost {
			view.Detail = "It may have gone through. Look before you try again."
		}
	case contracts.Unauthenticated:
		view.Back, view.BackLabel = "/login?next="+view.Back, "Sign in again"
	}
	if err := v.render(problem.Status, "problem", view.Heading, view); err != nil {
		http.Error(v.w, v.problem(err).Detail, http.StatusInternalServerError)
	}
}
