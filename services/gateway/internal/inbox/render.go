package inbox

import (
	"bytes"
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
	News        newsView
	Attention   string
	Banner      string
	SSO         *SSO
	PublicURL   string
	View        any
}

func (v *visit) render(status int, name, title string, view any) error {
	f := frame{Page: name, Title: title, Me: v.me, Now: v.env.Clock.Now(), SSO: v.SSO, PublicURL: v.PublicURL, View: view}
	if f.Me.Name != "" {
		f.TokenEnds = record.Reached(v.warnAt, f.Now)
		f.Live = v.r.Method != http.MethodPost && status == http.StatusOK
		f.News, f.Attention = v.counts()
		f.Banner, _ = v.Banner.get()
	}
	return v.write(status, name+".html", f)
}

// write answers with the result of a template.
func (v *visit) write(status int, template string, data any) error {
	var body bytes.Buffer
	if err := v.templates.ExecuteTemplate(&body, template, data); err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(status)
	_, _ = body.WriteTo(v.w) // the browser may have gone
	return nil
}

// counts returns the numbers for the menu. It has a short timeout, so that a service that is down
// does not delay the page.
func (v *visit) counts() (news newsView, attention string) {
	brief := *v
	ctx, cancel := context.WithTimeout(v.ctx, time.Second)
	defer cancel()
	brief.ctx = ctx
	problems := brief.countProblems()
	return v.newsOf(problems.queue), problems.Count()
}
