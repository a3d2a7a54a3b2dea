package systemtest

import (
	"html"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
	"github.com/countersign/countersign/services"
)

// visitor is a browser that runs no script and follows no redirect.
type visitor struct {
	*world
	cookie *http.Cookie
	proof  string
	header http.Header
}

func (w *world) visitor() *visitor { return &visitor{world: w, header: http.Header{}} }

func (v *visitor) visit(route string, form ...string) answer {
	v.Helper()
	values := url.Values{"proof": {v.proof}}
	for i := 0; i < len(form); i += 2 {
		values.Add(form[i], form[i+1])
	}
	request := v.request("", route, values.Encode())
	request.Header = v.header.Clone()
	if request.Header.Set("Content-Type", "application/x-www-form-urlencoded"); v.cookie != nil {
		request.AddCookie(v.cookie)
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	v.must(err)
	defer response.Body.Close()
	body := string(got(io.ReadAll(response.Body))(v))
	if proof := regexp.MustCompile(`data-proof="(\w+)"`).FindStringSubmatch(body); proof != nil {
		v.cookie, v.proof = response.Cookies()[0], proof[1]
	}
	return answer{v.world, response.StatusCode, response.Header, html.UnescapeString(body)}
}

func (w *world) signedIn(name string) *visitor {
	w.Helper()
	v := w.visitor()
	v.visit("POST /login", "token", " "+w.tokens[name]+"\n").expect(200, "Signed in")
	return v
}

func (w *world) link(ttl time.Duration) *contracts.LoginLink {
	w.Helper()
	return got(w.admin.LoginLink(w.ctx, contracts.LoginLinkInput{Name: "reviewer", TTLMS: ttl.Milliseconds()}))(w)
}

func TestALinkSignsInOnceAndAScannerDoesNotUseItUp(t *testing.T) {
	w := newWorld(t)
	link, v := w.link(0), w.visitor()
	v.visit("HEAD " + link.URL).expect(200)
	w.same(v.visit("GET "+link.URL).expect(200, "Sign in as reviewer").header.Get("Set-Cookie"), "")

	won := make(chan *visitor, 10)
	for range cap(won) {
		go func() {
			racer := w.visitor()
			racer.visit("POST /login", "code", link.Code)
			won <- racer
		}()
	}
	var winners []*visitor
	for range cap(won) {
		if racer := <-won; racer.cookie != nil {
			winners = append(winners, racer)
		}
	}
	w.same(len(winners), 1)
	v.visit("GET "+link.URL).expect(401, "has been used")
	c := winners[0].cookie
	w.same([]any{c.HttpOnly, c.SameSite, c.Secure}, []any{true, http.SameSiteLaxMode, false})
	w.restart(0)
	c.Name = "countersign-" + got(url.Parse(w.system.Endpoints.HTTP))(w).Port() // it has a new port
	winners[0].visit("GET /").expect(200, "reviewer")
}

func TestLinksAndLoginsEnd(t *testing.T) {
	w := newWorld(t)
	out := func(v *visitor) {
		w.Helper()
		w.same(v.visit("GET /history?state=expired").expect(303).header.Get("Location"), "/login?next=%2Fhistory%3Fstate%3Dexpired")
	}
	link, v := w.link(time.Minute), w.signedIn("reviewer")
	w.clock.Advance(time.Minute)
	w.visitor().visit("POST /login", "code", link.Code).expect(401)
	v.visit("POST /logout").expect(303)
	out(v)

	v = w.signedIn("reviewer")
	w.clock.Advance(7 * 24 * time.Hour)
	out(v)

	link, v = w.link(0), w.signedIn("reviewer")
	w.tokens["reviewer"] = got(w.admin.RotateToken(w.ctx, "reviewer"))(w).Token
	out(v)
	w.visitor().visit("POST /login", "code", link.Code).expect(401)

	v = w.signedIn("reviewer")
	got(w.admin.RevokePrincipal(w.ctx, "reviewer"))(w)
	out(v)
}

func TestTheInboxIsForPeopleAndEachIsThemselves(t *testing.T) {
	w := newWorld(t)
	w.is(failure(w.agent.LoginLink(w.ctx, contracts.LoginLinkInput{})), client.ErrForbidden)
	w.is(failure(w.reviewer.LoginLink(w.ctx, contracts.LoginLinkInput{Name: "admin"})), client.ErrForbidden)
	w.is(failure(w.admin.LoginLink(w.ctx, contracts.LoginLinkInput{Name: "agent"})), client.ErrInvalid)
	v := w.visitor()
	v.visit("POST /login", "token", w.tokens["host"]).expect(403)
	for _, code := range []string{strings.Replace(w.link(0).Code, "reviewer", "admin", 1), "*.x", ">", "a b.c", "."} {
		v.visit("POST /login", "code", code).expect(401)
	}
	v = w.signedIn("reviewer")
	v.visit("POST /people", "name", "other", "kind", "admin").expect(403)
	w.tokens["cookie"] = v.cookie.Value
	w.call("cookie", "GET /v1/whoami", "").expect(401)
	v.visit("GET /v1/whoami").expect(401)
	for _, next := range []string{"//example.com", "/\\example.com", "https://example.com", "/\t/example.com"} {
		w.visitor().visit("POST /login", "token", w.tokens["admin"], "next", next).expect(200, `id="signed-in" href="/"`)
	}
}

func TestADecisionNeedsOurOwnPageAndMoreThanTheCookie(t *testing.T) {
	w := newWorld(t)
	r, v := w.open(contracts.OpenInput{Editable: true}), w.signedIn("reviewer")
	route, form := "POST /requests/"+r.ID+"/decide", []string{"verdict", "approve", "digest", r.Digest}
	for _, header := range []http.Header{{"Sec-Fetch-Site": {"cross-site"}}, {"Sec-Fetch-Site": {"same-site"}}, {"Origin": {"http://127.0.0.1:1"}}} {
		(&visitor{w, v.cookie, v.proof, header}).visit(route, form...).expect(403, "another site")
	}
	for _, proof := range []string{"", v.cookie.Value, w.signedIn("reviewer").proof} {
		(&visitor{w, v.cookie, proof, v.header}).visit(route, form...).expect(401)
	}
	v.visit(route, "verdict", "reject", "digest", r.Digest, "comment", " ").expect(400, "reason")
	v.visit(route, "verdict", "approve", "digest", strings.Repeat("0", 64), "comment", "my words").expect(409, "It changed", "my words")

	writes := w.writes()
	for _, method := range []string{"GET", "HEAD"} {
		for _, action := range []string{"", "/edit", "/preview", "/decide", "/cancel"} {
			v.visit(method + " /requests/" + r.ID + action + "?verdict=approve&digest=" + r.Digest + "&proof=" + v.proof)
		}
		v.visit(method + " /logout")
	}
	w.same([]any{w.writes(), w.state(r.ID)}, []any{writes, "pending"})
	policy := v.visit("GET /requests/" + r.ID).expect(200).header.Get("Content-Security-Policy")
	w.contains(policy, "default-src 'none'", "frame-ancestors 'none'")
	w.same(strings.Contains(policy, "unsafe"), false)
	v.visit(route, form...).expect(303)
	w.same(w.state(r.ID), "approved")
}

func TestBehindHTTPSLinksUseThePublicURLAndTheCookieIsSecure(t *testing.T) {
	w := newWorld(t, func(cfg *services.Config) { cfg.PublicURL = "https://approvals.example.com/" })
	link, v := w.link(0), w.visitor()
	w.same(link.URL, "https://approvals.example.com/login?code="+link.Code)
	v.header.Set("Origin", "https://approvals.example.com")
	v.visit("POST /login", "code", link.Code).expect(200)
	w.same([]any{v.cookie.Secure, strings.HasPrefix(v.cookie.Name, "__Host-")}, "[true true]")
}
