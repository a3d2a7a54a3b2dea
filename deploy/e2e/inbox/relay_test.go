//go:build browser

package inbox

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/chromedp/chromedp"

	"github.com/countersign/countersign/deploy/e2e/rig"
)

// relay stands between a browser and its server, so that a test can hold up or lose a form.
type relay struct {
	posts  atomic.Int32
	onPost atomic.Pointer[func()] // runs before a form is passed on
}

// behindRelay makes the office's browser reach the server through a relay, where it is not signed in.
func (o *office) behindRelay() *relay {
	proxy := httputil.NewSingleHostReverseProxy(rig.Got(url.Parse(o.server.HTTP))(o))
	r := &relay{}
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.Method == http.MethodPost {
			r.posts.Add(1)
			if hook := r.onPost.Load(); hook != nil {
				(*hook)()
			}
		}
		proxy.ServeHTTP(w, request)
	}))
	o.Cleanup(func() {
		_ = front.Config.Close() // Unlike the test server's own method, this does not wait for the live streams.
	})
	o.base = front.URL
	return r
}

// cut makes the relay drop the connection of every form.
func (r *relay) cut() { r.onPost.Store(new(func() { panic(http.ErrAbortHandler) })) }

func (r *relay) mend() { r.onPost.Store(nil) }

// link returns a sign-in link for a person, at the address that the office's browser uses.
func (o *office) link(name string) string {
	o.Helper()
	link := strings.TrimSpace(rig.Run(o, o.server.As(name, "login-link")).Stdout)
	return o.base + strings.TrimPrefix(link, o.server.HTTP)
}

// sibling opens another tab of the same browser.
func (b *tab) sibling() *tab {
	ctx, _ := chromedp.NewContext(b.ctx) // it ends with its browser
	rig.Must(b, chromedp.Do(ctx))
	return &tab{b.T, ctx, b.base}
}

// reload loads the page again, as the browser's button does, and returns when that is done.
func (b *tab) reload() {
	b.Helper()
	b.eval("window.old = true, location.reload()")
	b.until("!window.old")
}

// holds returns when a field has the given value.
func (b *tab) holds(selector, value string) {
	b.Helper()
	b.until("[...document.querySelectorAll(%s)].find(e => e.checkVisibility())?.value === %s", quote(selector), quote(value))
}
