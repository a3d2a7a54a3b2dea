package conformance

import (
	"bytes"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/countersign/countersign/deploy/e2e/rig"
)

// relay stands between a driver and the server. Like any proxy, it answers with 502 while the server is down.
type relay struct {
	*httptest.Server
	waits atomic.Int32 // the number of calls so far that have asked the server to wait
	fault atomic.Pointer[fault]
}

// fault may change the server's answer to a call.
type fault func(call *http.Request, answer *httptest.ResponseRecorder)

func newRelay(t *testing.T, server string) *relay {
	proxy := httputil.NewSingleHostReverseProxy(rig.Got(url.Parse(server))(t))
	proxy.ErrorLog, proxy.Transport = log.New(io.Discard, "", 0), &http.Transport{DisableKeepAlives: true, DisableCompression: true}
	r := &relay{}
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, call *http.Request) {
		if call.URL.Query().Has("wait_ms") {
			r.waits.Add(1)
		}
		f := r.fault.Load()
		if f == nil || call.URL.Path == "/v1/events" {
			proxy.ServeHTTP(w, call)
			return
		}
		answer := httptest.NewRecorder()
		call.Header.Del("Accept-Encoding")
		proxy.ServeHTTP(answer, call)
		(*f)(call, answer)
		for _, name := range []string{"Content-Type", "Location"} {
			w.Header()[name] = answer.Header()[name]
		}
		w.WriteHeader(answer.Code)
		_, _ = answer.Body.WriteTo(w) // The driver may have gone.
	}))
	t.Cleanup(r.Close)
	return r
}

func (r *relay) inject(f fault) { r.fault.Store(&f) }

// awaitWait returns once more than n calls have asked the server to wait.
func (r *relay) awaitWait(t testing.TB, n int32) {
	t.Helper()
	rig.Eventually(t, "the driver waits", func() bool { return r.waits.Load() > n })
}

// loseAnswers drops the connection in place of every other answer to each path that changes something, starting
// with the first. It returns the number of answers that have been lost.
func (r *relay) loseAnswers() *atomic.Int32 {
	var lost atomic.Int32
	var repeating sync.Map
	r.inject(func(call *http.Request, _ *httptest.ResponseRecorder) {
		if _, repeat := repeating.LoadAndDelete(call.URL.Path); call.Method != http.MethodGet && !repeat {
			repeating.Store(call.URL.Path, true)
			lost.Add(1)
			panic(http.ErrAbortHandler)
		}
	})
	return &lost
}

// rewrite replaces text in every answer. Its arguments are pairs of the old and the new text.
func (r *relay) rewrite(pairs ...string) {
	r.inject(func(_ *http.Request, answer *httptest.ResponseRecorder) {
		answer.Body = bytes.NewBufferString(strings.NewReplacer(pairs...).Replace(answer.Body.String()))
	})
}

// answerWith replaces the answer to each call for which reply returns a status other than 0.
func (r *relay) answerWith(reply func(path string) (status int, body string)) {
	r.inject(func(call *http.Request, answer *httptest.ResponseRecorder) {
		if status, body := reply(call.URL.Path); status != 0 {
			answer.Code, answer.Body = status, bytes.NewBufferString(body)
			answer.Header().Set("Content-Type", "application/json")
		}
	})
}
