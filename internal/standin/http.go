package standin

import (
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"sync/atomic"
	"testing"
)

// Reply returns a handler that always gives the same response. The header arguments alternate
// between names and values.
func Reply(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(header); i += 2 {
			w.Header().Set(header[i], header[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body) // The client may have disconnected.
	}
}

// Drop is a handler that drops the connection without an answer.
func Drop(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

// Silence is a handler that never answers.
func Silence(w http.ResponseWriter, r *http.Request) {
	<-r.Context().Done()
	Drop(w, r)
}

// httpServer is the part that all HTTP stand-ins share.
type httpServer struct {
	server
	requests atomic.Int64
	answer   http.HandlerFunc // guarded by mu
}

// startHTTP starts a server that passes each request and its raw bytes to handle. If config is nil,
// the server does not use TLS.
func (s *httpServer) startHTTP(t testing.TB, config *tls.Config, handle func(w http.ResponseWriter, r *http.Request, raw string)) {
	t.Helper()
	daemon := &http.Server{
		TLSConfig: config,
		ErrorLog:  log.New(io.Discard, "", 0),
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			s.requests.Add(1)
			raw, err := httputil.DumpRequest(r, true)
			if err != nil {
				Drop(w, r)
			}
			handle(w, r, string(raw))
		}),
	}
	s.start(t, func(l net.Listener) error {
		if config != nil {
			return daemon.ServeTLS(l, "", "") // ServeTLS offers HTTP/2, as real servers do.
		}
		return daemon.Serve(l)
	})
}

// Requests counts every request so far, whether or not it held a message.
func (s *httpServer) Requests() int { return int(s.requests.Load()) }

// AnswerWith replaces the response to the messages that the server accepts. The server still
// records them. Passing nil restores the usual response.
func (s *httpServer) AnswerWith(answer http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.answer = answer
}

// take passes m to the server, and returns the handler that writes the response.
func (s *httpServer) take(m Message, accept, refuse http.HandlerFunc) http.HandlerFunc {
	s.mu.Lock()
	if s.answer != nil {
		accept = s.answer
	}
	s.mu.Unlock()
	return map[Behavior]http.HandlerFunc{Accept: accept, Refuse: refuse, HangUp: Drop, Stall: Silence}[s.offer(m)]
}
