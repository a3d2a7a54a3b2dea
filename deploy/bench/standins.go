package main

import (
	"bytes"
	"context"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"

	"github.com/countersign/countersign/internal/standin/provider"
)

const (
	providerKey = "sk-dummy-provider-key"

	// The provider reports a huge usage for a request with ruinousPrompt, which uses up any budget.
	ruinousPrompt = "Spend it all."

	// Under heldPath, the provider stops in the middle of each stream until its caller hangs up.
	heldPath = "/held"
)

// These variables make this program a stand-in. The second makes it a proxy instead of a provider.
const listenVariable, upstreamVariable = "BENCH_LISTEN", "BENCH_UPSTREAM"

// startStandIn starts a provider in a process of its own, or a bare proxy to upstream if that is given. It
// returns the URL.
func startStandIn(ctx context.Context, h *host, upstream string) string {
	address, cmd := "127.0.0.1:"+freePort(), h.command(must(os.Executable()))
	cmd.Env = append(cmd.Env, listenVariable+"="+address, upstreamVariable+"="+upstream)
	h.serve(cmd, os.Kill).await(ctx, listening(address))
	return "http://" + address
}

func listening(address string) func() error {
	return func() error {
		conn, err := net.Dial("tcp", address)
		if err != nil {
			return err
		}
		return conn.Close()
	}
}

// serveIfStandIn never returns in a process that startStandIn has started.
func serveIfStandIn() {
	address, upstream := os.Getenv(listenVariable), os.Getenv(upstreamVariable)
	if address == "" {
		return
	}
	handler := standInProvider()
	if upstream != "" {
		handler = bareProxy(must(url.Parse(upstream)))
	}
	log.Fatal(http.ListenAndServe(address, handler))
}

func bareProxy(upstream *url.URL) http.Handler {
	proxy := httputil.NewSingleHostReverseProxy(upstream)
	proxy.Transport = &http.Transport{MaxIdleConnsPerHost: 256}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Otherwise the response's first byte closes the request's body, which the proxy may still be reading.
		_ = http.NewResponseController(w).EnableFullDuplex()
		proxy.ServeHTTP(w, r)
	})
}

func standInProvider() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", provider.Handler(providerKey, func(c provider.Call) provider.Reply {
		if bytes.Contains(c.Body, []byte(ruinousPrompt)) {
			return provider.Reply{Text: "Spent.", Input: 1, Output: 1_000_000_000_000}
		}
		return provider.Reply{Text: "The tests pass.", Input: 20, CachedInput: 24_000, CacheWrite: 200, Output: 100}
	}))
	mux.Handle(heldPath+"/", http.StripPrefix(heldPath, provider.Handler(providerKey, func(c provider.Call) provider.Reply {
		ended := c.Context().Done()
		return provider.Reply{Text: "Wait.", Pause: func() bool { <-ended; return false }}
	})))
	return mux
}
