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

// A login consists of two secrets. The cookie lets a browser read pages. But a browser sends a
// cookie to every port of a host, including a server that an agent runs there. Any change therefore
// also needs the proof, which the browser stores for this origin only.

var (
	errLink       = contracts.Unauthenticated.Errorf("this link has been used, or has expired")
	errSignedOut  = contracts.Unauthenticated.Errorf("this browser is not signed in any more")
	errLoginEnded = contracts.Unauthenticated.Errorf("this browser is not signed in any more, because its sign-in ran out " +
		"or your token or account was replaced")
	errNoProof = contracts.Unauthenticated.Errorf("this browser can still read, but has lost the secret that lets it make changes; " +
		"sign in again")
)

// cookie returns the login cookie without its value. The name includes the port, so that several
// servers on one host do not share a cookie.
func (v *visit) cookie() *http.Cookie {
	c := &http.Cookie{Name: "countersign", Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode}
	host := v.r.Host
	if v.SSO != nil { // A proxy may send each replica its own address as the host.
		_, host, _ = strings.Cut(v.PublicURL, "://")
	}
	if port := (&url.URL{Host: host}).Port(); port != "" {
		c.Name += "-" + port
	}
	c.Secure = v.r.TLS != nil || strings.HasPrefix(v.PublicURL, "https:")
	if c.Secure {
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

// holder returns the person who has secret among the given credentials. It returns missing if nobody has.
func (v *visit) holder(secret string, among func(record.Principal) record.Credentials, missing error) (contracts.Principal, error) {
	p, found, err := v.directory.Holder(v.ctx, secret, among)
	if err == nil && !found {
		return contracts.Principal{}, missing
	}
	v.warnAt = p.WarnAt
	return p.Principal, err
}

// current returns the person as whom the browser is signed in, or the reason why it is not.
func (v *visit) current() (contracts.Principal, error) {
	if v.cookieValue() == "" {
		return contracts.Principal{}, errSignedOut
	}
	return v.holder(v.cookieValue(), func(p record.Principal) record.Credentials { return p.Logins }, errLoginEnded)
}

// invited returns the person whom a sign-in link's code is for.
func (v *visit) invited(code string) (contracts.Principal, error) {
	return v.holder(code, func(p record.Principal) record.Credentials { return p.Links }, errLink)
}

// signedIn wraps a page so that it requires a login. A POST also needs the proof, and must come from a page that
// was shown to the same person, because another tab may have signed in as somebody else since.
func signedIn(p page) page {
	return func(v *visit) error {
		me, err := v.current()
		proven := subtle.ConstantTimeCompare([]byte(record.Cookie(me.Name, v.field("proof"))), []byte(v.cookieValue())) == 1
		switch posted, shown := v.r.Method == http.MethodPost, v.field("as"); {
		case !posted && errors.Is(err, contracts.Unauthenticated):
			return v.redirect("/login?"+url.Values{"next": {v.r.URL.RequestURI()}}.Encode(), nil)
		case err != nil:
			return err
		case shown != "" && shown != me.Name:
			const detail = "this page was for %.64s, but this browser is now signed in as %s; load the page again to go on as %[2]s"
			return contracts.Forbidden.Errorf(detail, shown, me.Name)
		case posted && !proven:
			return errNoProof
		}
		v.me = me
		return p(v)
	}
}

type loginView struct {
	Next  string
	Error string

	Current    string // the person as whom the browser is signed in, if any
	Code, Name string // set for a valid link
	Proof      string // set after signing in, together with Name
}

// localPath matches a path on this site, and nothing that a browser could interpret as another
// host.
var localPath = regexp.MustCompile(`^/([a-z][A-Za-z0-9/?&=%+._~-]*|\?[A-Za-z0-9&=%+._~-]*)?$`)

func (v *visit) next() string { return localOrRoot(v.r.FormValue("next")) }

func localOrRoot(next string) string {
	if localPath.MatchString(next) {
		return next
	}
	return "/"
}

// loginPage shows a button that signs in with a link. Showing the page does not use up the link. Without a
// link, it shows the other ways in, and why the browser's login has ended if it had one.
func (v *visit) loginPage() error {
	me, ended := v.current()
	view := loginView{Next: v.next(), Current: me.Name}
	if code := v.r.URL.Query().Get("code"); code != "" {
		p, err := v.invited(code)
		if err != nil {
			return v.refuseLink(err, code)
		}
		view.Code, view.Name = code, p.Name
	} else if ended != nil && v.cookieValue() != "" {
		view.Error = sentence(v.problem(ended).Detail)
	}
	return v.render(http.StatusOK, "login", "Sign in", view)
}

func (v *visit) logIn() error {
	code, err := v.code()
	login := fetch(v, &err, contracts.IdentityLogIn, contracts.CodeInput{Code: code})
	if err != nil {
		return v.refuseLink(err, v.field("code"))
	}
	return v.welcome(login, v.next())
}

// refuseLink is like refuseLogin. But if the browser is already signed in as the person whom a used link was for,
// it goes on to the inbox.
func (v *visit) refuseLink(err error, code string) error {
	if me, ended := v.current(); ended == nil && errors.Is(err, contracts.Unauthenticated) && me.Name == record.CredentialName(code) {
		return v.redirect(v.next(), nil)
	}
	return v.refuseLogin(err, v.next())
}

// welcome gives the browser both secrets of a login, and sends it to the path next.
func (v *visit) welcome(login contracts.Login, next string) error {
	c := v.cookie()
	c.Value, c.MaxAge = login.Cookie, int(login.ExpiresAt.Sub(v.env.Clock.Now()).Seconds())
	http.SetCookie(v.w, c)
	v.me = contracts.Principal{}
	return v.render(http.StatusOK, "login", "Signed in", loginView{Next: next, Name: record.CredentialName(login.Cookie), Proof: login.Proof})
}

// code identifies the person who is signing in, and returns the code of their link. If they gave a
// token, it creates a link for them.
func (v *visit) code() (code string, err error) {
	code = v.field("code")
	if code != "" {
		v.me, err = v.invited(code)
		return code, err
	}
	p, err := v.directory.Authenticate(v.ctx, v.trimmed("token"))
	v.me = p.Principal
	if err == nil && !contracts.IdentityLogIn.Allows(p.Kind) {
		return "", contracts.Forbidden.Errorf("that is a program's token, and the inbox is for operators and admins")
	}
	return fetch(v, &err, contracts.IdentityLoginLink, contracts.LoginLinkInput{}).Code, err
}

func (v *visit) refuseLogin(err error, next string) error {
	problem := v.problem(err)
	me, _ := v.current() // The page offers to go on if the browser is signed in.
	v.me = contracts.Principal{}
	return v.render(problem.Status, "login", "Sign in", loginView{Next: next, Current: me.Name, Error: sentence(problem.Detail)})
}

// logOut ends the browser's login. It needs no proof, so that a browser that has lost the proof can still sign out.
// The cookie stays until the login has ended, so that a failure does not look like success.
func (v *visit) logOut() (err error) {
	v.me, err = v.current()
	fetch(v, &err, contracts.IdentityLogOut, contracts.CodeInput{Code: v.cookieValue()})
	if err != nil && !errors.Is(err, contracts.Unauthenticated) {
		return v.explain(v.problem(err).Status, problemView{
			Heading: "You may still be signed in", Detail: "The server could not end your sign-in. Try again in a moment.",
		})
	}
	c := v.cookie()
	c.MaxAge = -1
	http.SetCookie(v.w, c)
	return v.redirect("/login", nil)
}
