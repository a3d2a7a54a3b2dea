// Package inbox serves the web pages on which people decide. It has no state and no rules. Each
// page is built from calls to the services under the signed-in person's name, and each button makes one such
// call for each record that it changes.
//
// GET and HEAD requests change nothing, so a mail scanner can neither decide nor use up a link. The one
// exception is the page to which the single sign-on provider sends a browser back, which needs that browser's cookie.
package inbox

import (
	"context"
	"embed"
	"errors"
	"html/template"
	"net/http"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/clilogin"
	"github.com/countersign/countersign/services/internal/command"
	"github.com/countersign/countersign/services/internal/directory"
	"github.com/countersign/countersign/services/internal/service"
	"github.com/countersign/countersign/services/internal/work"
)

//go:embed static templates
var files embed.FS

// contentPolicy allows only our own scripts, styles and forms, and nothing inline.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// Config is what the inbox needs from the gateway.
type Config struct {
	PublicURL string          // where people reach it, if that is known
	Stopped   context.Context // cancelled to end the live streams

	// EnterStream counts a live stream against a person's limit.
	EnterStream func(name string) (leave func(), err error)

	// AdmitVisitor returns an error if the sender of a request that needs no login is sending too many.
	AdmitVisitor func(*http.Request) error

	SSO    *SSO    // nil without single sign-on
	Banner *Banner // required
}

type inbox struct {
	Config
	env         *service.Env
	directory   *directory.Directory
	templates   *template.Template
	crossOrigin *http.CrossOriginProtection
}

// Mount adds the inbox's routes to mux.
func Mount(mux *http.ServeMux, env *service.Env, cfg Config) (err error) {
	in := &inbox{Config: cfg, env: env, directory: directory.New(env), crossOrigin: http.NewCrossOriginProtection()}
	if in.templates, err = template.New("").Funcs(in.functions()).ParseFS(files, "templates/*.html"); err != nil {
		return err
	}
	if cfg.PublicURL != "" { // a proxy may send a different Host header
		if err := in.crossOrigin.AddTrustedOrigin(cfg.PublicURL); err != nil {
			return err
		}
	}
	for route, page := range map[string]page{
		"GET /static/{file}":           (*visit).static,
		"GET /static/{version}/{file}": (*visit).static,

		"GET /login":   (*visit).loginPage,
		"POST /logout": (*visit).logOut,
		"POST /login":  (*visit).logIn,

		"GET " + clilogin.SignInPath: (*visit).beginSignIn,
		"GET " + work.CallbackPath:   (*visit).finishSignIn,
	} {
		mux.Handle(route, in.serve(page))
	}
	for route, page := range map[string]page{
		"GET /news": (*visit).news,
		"GET /live": (*visit).live,

		"GET /{$}":                    (*visit).queuePage,
		"GET /history":                (*visit).historyPage,
		"GET /history/decisions.csv":  (*visit).decisionsCSV,
		"GET /requests/{id}":          (*visit).requestPage,
		"POST /requests/{id}/decide":  (*visit).decide,
		"GET /requests/{id}/cancel":   (*visit).cancelPage,
		"POST /requests/{id}/cancel":  (*visit).cancel,
		"GET /requests/{id}/edit":     (*visit).editPage,
		"POST /requests/{id}/preview": (*visit).previewPage,

		"POST /obligations/{id}/stop-timer":      (*visit).stopTimer,
		"GET /requests/{id}/attachments/{index}": (*visit).attachment,

		"GET /review":         (*visit).reviewPage,
		"POST /review":        (*visit).decideChosen,
		"GET /review/results": (*visit).decidedPage,

		"GET /attention":                  (*visit).attentionPage,
		"GET /obligations":                (*visit).resultsPage,
		"POST /obligations/{action}":      (*visit).actOnChosen,
		"POST /platforms/{name}/resume":   (*visit).resumePlatform,
		"GET /obligations/{id}":           (*visit).obligationPage,
		"POST /obligations/{id}/{action}": (*visit).actOnObligation,
		"GET /lineages/{id}":              (*visit).lineagePage,
		"POST /lineages/{id}/{action}":    (*visit).actOnLineage,
		"POST /callbacks/{id}/{action}":   (*visit).actOnCallback,

		"GET /overview":          (*visit).overviewPage,
		"GET /runs":              (*visit).runsPage,
		"GET /runs/{id}":         (*visit).runPage,
		"POST /runs/{id}/cancel": (*visit).cancelRun,

		"GET /owners/{name}":         (*visit).ownerPage,
		"POST /owners/{name}/cancel": (*visit).cancelByOwner,

		"GET /grants":              (*visit).grantsPage,
		"POST /grants/{id}/revoke": (*visit).revokeGrant,

		"GET /budgets":        (*visit).budgetsPage,
		"GET /budgets/{name}": (*visit).budgetPage,
		"POST /budgets/{name}/calls/{id}/reconcile": (*visit).reconcileCall,

		"GET /people":                  (*visit).peoplePage,
		"POST /people":                 (*visit).addPerson,
		"POST /people/{name}/{action}": (*visit).actOnPerson,
	} {
		mux.Handle(route, in.serve(signedIn(page)))
	}
	return nil
}

// visit is one request from a browser.
type visit struct {
	*inbox
	w   http.ResponseWriter
	r   *http.Request
	ctx context.Context
	me  contracts.Principal // zero until signedIn has found it

	warnAt time.Time // when the warning about the expiry of me's token begins
}

// page answers a visit, or returns an error that is shown instead.
type page func(*visit) error

func (in *inbox) serve(p page) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		for name, value := range map[string]string{
			"Content-Security-Policy": contentPolicy, "X-Content-Type-Options": "nosniff", "Referrer-Policy": "same-origin",
			"Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Resource-Policy": "same-origin", "Cache-Control": "no-store",
		} {
			w.Header().Set(name, value)
		}
		v := &visit{inbox: in, w: w, r: r, ctx: r.Context()}
		err := v.readForm()
		if err == nil {
			err = p(v)
		}
		if err != nil {
			v.refuse(err)
		}
	}
}

// call makes a call as the signed-in person.
func call[In, Out any](v *visit, op contracts.Op[In, Out], in In) (Out, error) {
	return command.Call(v.ctx, v.env.Conn, op, v.me.Name, in)
}

// fetch is like call, for a page that makes several calls. It stores an error in *err, and does
// nothing if *err is already set.
func fetch[In, Out any](v *visit, err *error, op contracts.Op[In, Out], in In) (out Out) {
	if *err == nil {
		out, *err = call(v, op, in)
	}
	return out
}

// redirect sends the browser to path if err is nil, and otherwise returns err.
func (v *visit) redirect(path string, err error) error {
	switch {
	case err != nil:
	case v.scripted(): // A script cannot see a redirect, so the page would be loaded twice.
		v.w.Header().Set("Location", path)
		v.w.WriteHeader(http.StatusNoContent)
	default:
		http.Redirect(v.w, v.r, path, http.StatusSeeOther)
	}
	return err
}

// scripted reports whether the page's script sent the request, so that the page with the form is still on the screen.
func (v *visit) scripted() bool { return v.r.Header.Get("Countersign-Script") != "" }

// problem converts err to a problem that is safe to show to a person.
func (v *visit) problem(err error) *contracts.Problem {
	if problem, ok := errors.AsType[*contracts.Problem](err); ok {
		return problem
	}
	if v.ctx.Err() == nil {
		v.env.Log.WithError(err).WithField("route", v.r.Pattern).Warn("a page failed")
	}
	return contracts.Unavailable.Errorf("a service did not answer; try again in a moment")
}

var errNoAction = contracts.NotFound.Errorf("there is no such action")
