package mcpproxy

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/countersign/countersign/cmd/countersign/internal/gate"
)

const (
	// acceptTimeout is how long the server may take to accept a message that has no response.
	acceptTimeout = 10 * time.Second

	// maxIdleResumes limits the attempts in a row that fail to continue a broken stream of events.
	maxIdleResumes = 3
)

// remote is an upstream server that speaks MCP's streamable HTTP transport. Each message is posted once, whatever
// happens. Its errors contain neither the URL nor the body of a response, because those may contain credentials.
type remote struct {
	url    string
	header http.Header
	http   *http.Client

	ctx    context.Context // It ends when the connection does.
	end    context.CancelCauseFunc
	output chan []byte

	session, version atomic.Value // They are strings, which the response to initialize sets.
	listen           sync.Once
	exchanges        sync.Map // It maps the idKey of each request in progress to its context.CancelFunc.
}

// NewRemote returns the upstream server at an HTTP URL. It sends header with every request.
func NewRemote(endpoint string, header http.Header) (Upstream, error) {
	parsed, err := url.Parse(endpoint)
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, errors.New("give a URL that starts with https:// or http://")
	}
	// net/http may repeat a request on a connection that was used before, and on HTTP/2.
	transport := &http.Transport{
		Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true, Protocols: new(http.Protocols), TLSHandshakeTimeout: acceptTimeout,
	}
	transport.Protocols.SetHTTP1(true)
	r := &remote{url: endpoint, header: header, output: make(chan []byte), http: &http.Client{
		Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	r.session.Store("")
	r.version.Store("")
	r.ctx, r.end = context.WithCancelCause(context.Background())
	return r, nil
}

func (r *remote) receive(handle func([]byte)) error {
	for {
		select {
		case text := <-r.output:
			handle(text)
		case <-r.ctx.Done():
			return context.Cause(r.ctx)
		}
	}
}

func (r *remote) deliver(text []byte) {
	select {
	case r.output <- text:
	case <-r.ctx.Done():
	}
}

// send posts a request in the background, because its response can take long. It posts other messages before it
// returns, which keeps them ahead of the requests that follow.
func (r *remote) send(m *message, listed []byte) error {
	if m.isRequest() {
		ctx, cancel := context.WithCancel(r.ctx)
		r.exchanges.Store(keyOf(m.ID), cancel)
		go func() {
			defer cancel()
			r.exchange(ctx, m, listed)
		}()
		return nil
	}
	if m.Method == methodCancelled {
		// Without a session, closing a request's connection is what cancels it.
		if cancel, ok := r.exchanges.LoadAndDelete(cancelledID(m)); ok {
			defer cancel.(context.CancelFunc)()
		}
	}
	ctx, cancel := context.WithTimeout(r.ctx, acceptTimeout)
	defer cancel()
	response, err := r.do(ctx, http.MethodPost, m.line(), routingHeaders(m, nil))
	if err != nil {
		return err
	}
	if m.Method == "notifications/initialized" {
		go r.listen.Do(r.listenForEvents)
	}
	return response.Body.Close()
}

// exchange posts a request and delivers what the server sends back. If that includes no response, it delivers one
// that says whether the request may have taken effect.
func (r *remote) exchange(ctx context.Context, request *message, listed []byte) {
	var connected atomic.Bool
	traced := httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	response, err := r.do(traced, http.MethodPost, request.line(), routingHeaders(request, listed))
	var answer *message
	refused := !connected.Load()
	if err == nil {
		defer response.Body.Close()
		refused = isRefusal(response.StatusCode)
		answer, err = r.readResponse(ctx, request, response)
	}
	r.exchanges.Delete(keyOf(request.ID))
	if ctx.Err() != nil {
		return
	}
	if answer == nil {
		answer = failedExchange(request, refused, err)
	}
	answer.ID = request.ID
	r.deliver(answer.line())
	if response != nil && response.StatusCode == http.StatusNotFound && r.session.Load() != "" && errors.Is(err, errStatus) {
		r.end(errors.New("it no longer knows this session; connect again"))
	}
}

// isRefusal reports whether an HTTP status means that the server did not act on the request.
func isRefusal(status int) bool {
	return status/100 == 4 && status != http.StatusRequestTimeout && status != http.StatusConflict
}

func failedExchange(request *message, refused bool, cause error) *message {
	switch {
	case request.Method != methodCall:
		return rpcError(codeInternalError, fmt.Sprintf("Countersign got no answer from the MCP server: %v", cause))
	case refused:
		return notRun(fmt.Errorf("the MCP server did not take it: %w", cause))
	}
	return toolError("Countersign: outcome unknown. This call was sent to the MCP server, but no result came back (%v), so it "+
		"may or may not have run. Find out which, or tell the user, before you call again.", cause)
}

var errStatus = errors.New("HTTP status")

// readResponse returns the JSON-RPC response in an HTTP response, and delivers the messages that precede it.
func (r *remote) readResponse(ctx context.Context, request *message, response *http.Response) (answer *message, err error) {
	if id := response.Header.Get(sessionHeader); request.Method == methodInitialize && id != "" {
		r.session.Store(id)
	}
	status := response.StatusCode
	// An HTTP response contains only one JSON-RPC response, so its id does not need to match. A server may
	// have rounded it, or left it null.
	handle := func(text []byte) bool {
		items, _ := splitBatch(text)
		for _, item := range items {
			if m := parseMessage(item); m != nil && m.isResponse() {
				answer = m
			} else if m != nil {
				r.deliver(item)
			}
		}
		return answer != nil
	}
	sessionLost := status == http.StatusNotFound && r.session.Load() != ""
	switch {
	case status/100 == 3:
		return nil, fmt.Errorf("%w %d, a redirect, which is not followed; give --upstream the final URL", errStatus, status)
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return nil, fmt.Errorf("%w %d; check --upstream-header", errStatus, status)
	case status == http.StatusOK && isEventStream(response):
		r.followStream(ctx, response.Body, handle)
	case !sessionLost:
		body, _ := io.ReadAll(io.LimitReader(response.Body, maxMessage)) // A part of a message cannot be parsed.
		handle(body)
	}
	switch {
	case answer == nil && status != http.StatusOK:
		return nil, fmt.Errorf("%w %d", errStatus, status)
	case answer == nil:
		return nil, errors.New("the response ended without an answer")
	case request.Method == methodInitialize:
		r.version.Store(stringMember(answer.Result, "protocolVersion"))
	}
	return answer, nil
}

// followStream reads events until handle reports true. If the stream ends earlier and its events have ids, it asks
// for the rest, which does not repeat the request.
func (r *remote) followStream(ctx context.Context, body io.Reader, handle func([]byte) bool) {
	stream := eventStream{retry: time.Second}
	done := stream.read(body, handle)
	for failures := 0; !done && stream.lastID != "" && failures < maxIdleResumes && gate.Sleep(ctx, stream.retry); {
		var status int
		done, status = r.getEvents(ctx, &stream, handle)
		failures++
		if status == http.StatusOK {
			failures = 0
		}
	}
}

// listenForEvents delivers the messages that belong to no request, unless the server offers none.
func (r *remote) listenForEvents() {
	stream := eventStream{retry: time.Second}
	deliver := func(text []byte) bool {
		r.deliver(text)
		return false
	}
	for {
		_, status := r.getEvents(r.ctx, &stream, deliver)
		if isRefusal(status) || status/100 == 3 || !gate.Sleep(r.ctx, max(stream.retry, time.Second)) {
			return
		}
	}
}

// getEvents opens or continues a stream, and reads it. The status is 0 if the server could not be reached.
func (r *remote) getEvents(ctx context.Context, stream *eventStream, handle func([]byte) bool) (done bool, status int) {
	header := http.Header{}
	if stream.lastID != "" {
		header.Set("Last-Event-ID", stream.lastID)
	}
	response, err := r.do(ctx, http.MethodGet, nil, header)
	if err != nil {
		return false, 0
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return false, response.StatusCode
	} else if !isEventStream(response) {
		return false, http.StatusNotAcceptable
	}
	return stream.read(response.Body, handle), http.StatusOK
}

func isEventStream(response *http.Response) bool {
	mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	return mediaType == "text/event-stream"
}

// do makes one HTTP request, with the user's headers, the session's and the given ones.
func (r *remote) do(ctx context.Context, method string, body []byte, header http.Header) (*http.Response, error) {
	request, _ := http.NewRequestWithContext(ctx, method, r.url, bytes.NewReader(body)) // NewRemote has checked the URL.
	request.GetBody = nil
	request.Header = header
	header.Set("Accept", "application/json, text/event-stream")
	if body != nil {
		header.Set("Content-Type", "application/json")
	}
	for name, value := range map[string]any{sessionHeader: r.session.Load(), versionHeader: r.version.Load()} {
		if value != "" && header.Get(name) == "" {
			header.Set(name, value.(string))
		}
	}
	for name, values := range r.header {
		header[name] = values
	}
	response, err := r.http.Do(request)
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	return response, err
}

// close ends the session, if there is one, so that the server can release what it keeps for it.
func (r *remote) close() {
	r.end(nil)
	if r.session.Load() == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), terminateGrace)
	defer cancel()
	if response, err := r.do(ctx, http.MethodDelete, nil, http.Header{}); err == nil {
		_ = response.Body.Close()
	}
}
