package gates_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign/countersign/deploy/e2e/rig"
)

const shopSecret = "shop-secret"

// proxyTo connects to a proxy in front of an HTTP server that requires a credential.
func (w *world) proxyTo(handler http.Handler) *session {
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+shopSecret {
			http.Error(out, "no credential", http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(out, r)
	}))
	w.t.Cleanup(server.Close)
	cmd := w.command("mcp-proxy", "--wait", "1h", "--rules", rig.File(w.t, "rules.yaml", shopRules),
		"--upstream", server.URL+"/mcp?key="+shopSecret, "--upstream-header", "Authorization=SHOP_AUTH")
	cmd.Env = append(cmd.Env, "SHOP_AUTH=Bearer "+shopSecret)
	return w.connect(cmd)
}

func (w *world) httpShop(options mcp.StreamableHTTPOptions) http.Handler {
	shop := newShop(w.dir)
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return shop }, &options)
}

func TestTheProxyFrontsAnHTTPServer(t *testing.T) {
	for name, c := range map[string]struct {
		options mcp.StreamableHTTPOptions
		version string
	}{
		"sessions and events": {mcp.StreamableHTTPOptions{}, "2025-11-25"},
		"sessions and JSON":   {mcp.StreamableHTTPOptions{JSONResponse: true}, "2025-11-25"},
		"no sessions":         {mcp.StreamableHTTPOptions{Stateless: true}, "2026-07-28"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			s := w.proxyTo(w.httpShop(c.options))
			equal(t, "the version", s.InitializeResult().ProtocolVersion, c.version)
			rig.Got(s.ListTools(t.Context(), nil))(t)
			s.settle()
			s.call("wipe", `{}`).fails("denies it")
			call, r := s.call("ship", `{"boxes":1,"region":"north"}`), w.next()
			w.edit(r, "north", "süd")
			call.succeeds("done", "changed to")
			s.call("grow", `{"n":1.10}`).succeeds(`done {"n":1.10}`)
			rig.Eventually(t, "the list has changed", func() bool { return len(s.listChanged) > 0 })
			s.end()
			w.ran(`ship {"boxes":1,"region":"süd"}`, `grow {"n":1.10}`)
			equal(t, "the secret is shown", strings.Contains(r.Title+string(r.Content)+s.log.String(), shopSecret), false)
		})
	}
}

func TestAnApprovedCallIsPostedOnce(t *testing.T) {
	w := newWorld(t)
	w.protocol = "2025-11-25"
	var posts, redirected atomic.Int64
	var answer atomic.Pointer[http.HandlerFunc]
	shop := w.httpShop(mcp.StreamableHTTPOptions{})
	s := w.proxyTo(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		switch {
		case r.URL.Path == "/moved":
			redirected.Add(1)
		case r.Header.Get("Last-Event-ID") == "cut":
			events("data: {\"jsonrpc\":\"2.0\",\"id\":1,\r\ndata: \"result\":{\"content\":[{\"type\":\"text\",\"text\":\"the rest\"}]}}\r\n\r\n")(out, r)
		case bytes.Contains(body, []byte("tools/call")):
			posts.Add(1)
			(*answer.Load())(out, r)
		default:
			shop.ServeHTTP(out, r)
		}
	}))
	status := func(code int) http.HandlerFunc {
		return func(out http.ResponseWriter, _ *http.Request) {
			out.Header().Set("Location", "/moved")
			http.Error(out, shopSecret, code)
		}
	}
	for i, c := range []struct {
		answer http.HandlerFunc
		says   []string
	}{
		{func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, []string{"outcome unknown"}},
		{status(http.StatusTemporaryRedirect), []string{"outcome unknown", "not followed"}},
		{status(http.StatusServiceUnavailable), []string{"outcome unknown", "503"}},
		{status(http.StatusUnauthorized), []string{"did not run", "--upstream-header"}},
		{events(": nothing more\n\n"), []string{"outcome unknown"}},
		{events("id: cut\nretry: 1\ndata:\n\n"), []string{"the rest"}},
		{status(http.StatusNotFound), []string{"did not run", "404"}},
	} {
		answer.Store(&c.answer)
		call := s.call("refund", fmt.Sprintf(`{"order":%d}`, i))
		w.approve(w.next())
		contains(t, call.text(), c.says...)
		equal(t, "posts", posts.Load(), int64(i+1))
	}
	_ = s.wait()
	contains(t, s.log.String(), "no longer knows this session")
	equal(t, "redirects", redirected.Load(), 0)
	equal(t, "the secret is shown", strings.Contains(s.received.String()+s.log.String(), shopSecret), false)
}

func events(text string) http.HandlerFunc {
	return func(out http.ResponseWriter, _ *http.Request) {
		out.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(out, text)
	}
}

func TestTheProxyRefusesABadUpstream(t *testing.T) {
	w := newWorld(t)
	for says, flags := range map[string][]string{
		"starts with https://": {"--upstream", "shop/" + shopSecret},
		"write NAME=VARIABLE":  {"--upstream", w.HTTP, "--upstream-header", "Authorization: Bearer " + shopSecret},
		"empty or not set":     {"--upstream", w.HTTP, "--upstream-header", "Authorization=ABSENT"},
		"own token":            {"--upstream", w.HTTP, "--upstream-header", "Authorization=COUNTERSIGN_TOKEN"},
	} {
		r := rig.Run(t, w.command(append([]string{"mcp-proxy"}, flags...)...))
		exits(t, r, 1, says)
		equal(t, "the secret is shown", strings.Contains(r.Stderr, shopSecret), false)
	}
}
