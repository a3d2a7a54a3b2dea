package inbox

import (
	"crypto/subtle"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
)

// A login is two secrets. The cookie lets a browser read. But a browser sends a cookie
// to every port of a host, and so to a server that an agent runs there. A change
// therefore needs the proof as well, which the browser keeps for this origin alone.

var errLink = contracts.Unauthenticated.Errorf("this link has been used, or has expired")

// cookie returns the login's cookie, less its value. Servers on one host each have their own.
func (v *visit) cookie() *http.Cookie {
	c := &http.Cookie{Name: "countersign", Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode}
	if port := (&url.URL{Host: v.r.Host}).Port(); port != "" {
		c.Name += "-" + port
	}
	if c.Secure = v.r.TLS != nil || strings.HasPrefix(v.PublicURL, "https:"); c.Secure {
		c.Name = "__Host-" + c.Name
	}
	return c
}

func (v *visit) cookieValue() string {
	if c, err := v.r.Cookie(v.cookie().Name); err == nil {
		return c.Value
	}
	return ""
}

// holder returns the person whose pass a secret is, among those that passes picks.
func (v *visit) holder(secret string, passes func(record.Principal) record.Credentials) (contracts.Principal, error) {
	name := record.CredentialName(secret)
	if name == "" {
		return contracts.Principal{}, errLink
	}
	p, err := v.directory.Record(v.ctx, name)
	if errors.Is(err, contracts.Unauthenticated) || (err == nil && passes(p).Find(secret, v.env.Clock.Now()) < 0) {
		return contracts.Principal{}, errLink
	}
	return p.Principal, err
}

func logins(p record.Principal) record.Credentials { return p.Logins }
func links(p record.Principal) record.Credentials  { return p.Links }

// signedIn guards a page.
func signedIn(p page) page {
	return func(v *visit) error {
		me, err := v.holder(v.cookieValue(), logins)
		proven := subtle.ConstantTimeCompare([]byte(record.Cookie(me.Name, v.field("proof"))), []byte(v.cookieValue())) == 1
		switch posted := v.r.Method == http.MethodPost; {
		case err != nil && !errors.Is(err, errLink):
			return err
		case posted && (err != nil || !proven):
			return contracts.Unauthenticated.Errorf("this browser is not signed in any more")
		case err != nil:
			return v.then("/login?"+url.Values{"next": {v.r.URL.RequestURI()}}.Encode(), nil)
		}
		v.me = me
		return p(v)
	}
}

type loginView struct {
	Next  string
	Error string

	Code, Name string // of a link that holds
	Proof      string // once signed in
}

// localPath matches a path of this site, and nothing that a browser would take for a host.
var localPath = regexp.MustCompile(`^/([a-z][A-Za-z0-9/?&=%+._~-]*|\?[A-Za-z0-9&=%+._~-]*)?$`)

func (v *visit) next() string {
	if next := v.r.FormValue("next"); localPath.MatchString(next) {
		return next
	}
	return "/"
}

// loginPage offers to spend a link, and does not spend it.
func (v *visit) loginPage() error {
	view := loginView{Next: v.next()}
	if code := v.r.URL.Query().Get("code"); code != "" {
		p, err := v.holder(code, links)
		if err != nil {
			return v.refuseLogin(err)
		}
		view.Code, view.Name = code, p.Name
	}
	return v.render(http.StatusOK, "login", "Sign in", view)
}

func (v *visit) logIn() error {
	code, err := v.code()
	login := fetch(v, &err, contracts.IdentityLogIn, contracts.CodeInput{Code: code})
	if err != nil {
		return v.refuseLogin(err)
	}
	c := v.cookie()
	c.Value, c.MaxAge = login.Cookie, int(login.ExpiresAt.Sub(v.env.Clock.Now()).Seconds())
	http.SetCookie(v.w, c)
	v.me = contracts.Principal{}
	return v.render(http.StatusOK, "login", "Signed in", loginView{Next: v.next(), Proof: login.Proof})
}

// code finds who is signing in, and returns their link's code. For a token it makes one.
func (v *visit) code() (code string, err error) {
	if code = v.field("code"); code != "" {
		v.me, err = v.holder(code, links)
		return code, err
	}
	p, err := v.directory.Authenticate(v.ctx, v.trimmed("token"))
	if v.me = p.Principal; err == nil && !contracts.IdentityLogIn.Allows(p.Kind) {
		return "", contracts.Forbidden.Errorf("that is a program's token, and the inbox is for operators and admins")
	}
	return fetch(v, &err, contracts.IdentityLoginLink, contracts.LoginLinkInput{}).Code, err
}

func (v *visit) refuseLogin(err error) error {
	problem := v.problem(err)
	v.me = contracts.Principal{}
	return v.render(problem.Status, "login", "Sign in", loginView{Next: v.next(), Error: sentence(problem.Detail)})
}

func (v *visit) logOut() error {
	_, err := call(v, contracts.IdentityLogOut, contracts.CodeInput{Code: v.cookieValue()})
	if c := v.cookie(); err == nil {
		c.MaxAge = -1
		http.SetCookie(v.w, c)
	}
	return v.then("/login", err)
}
