package client

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/countersign/countersign/contracts"
)

const (
	maxAnswer       = 16 << 20
	idleConnections = 256 // so that concurrent calls can reuse their connections
)

type httpTransport struct {
	base, token string
	client      *http.Client
	closed      context.Context
	shut        context.CancelFunc
}

func newHTTP(base, token string, o options) *httpTransport {
	t := &httpTransport{base: strings.TrimRight(base, "/"), token: token, client: o.http}
	t.closed, t.shut = context.WithCancel(context.Background())
	if t.client == nil {
		t.client = &http.Client{
			Transport: &http.Transport{
				Proxy: http.ProxyFromEnvironment, TLSClientConfig: o.tls.Clone(), ForceAttemptHTTP2: true,
				MaxIdleConnsPerHost: idleConnections, IdleConnTimeout: 90 * time.Second,
			},
			// A redirect would turn a POST into a GET, whose answer looks like success.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		}
		context.AfterFunc(t.closed, t.client.CloseIdleConnections)
	}
	return t
}

func (t *httpTransport) close() { t.shut() }

func (t *httpTransport) call(ctx context.Context, op contracts.Operation, input []byte) (json.RawMessage, error) {
	if t.closed.Err() != nil {
		return nil, ErrClosed
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(t.closed, cancel)()
	target, body, err := route(op, input)
	if err != nil {
		return nil, err
	}
	response, err := t.do(ctx, op.Method, target, body, "")
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return io.ReadAll(io.LimitReader(response.Body, maxAnswer))
}

// route fills in an operation's path, and its query if it has no body.
func route(op contracts.Operation, input []byte) (target string, body []byte, err error) {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(input, &fields); err != nil {
		return "", nil, err
	}
	path, query := op.Path, url.Values{}
	for name, raw := range fields {
		var value string
		if json.Unmarshal(raw, &value) != nil {
			value = string(raw)
		}
		if hole := "{" + name + "}"; !strings.Contains(op.Path, hole) {
			query.Set(name, value)
		} else if strings.Trim(value, ".") == "" {
			return "", nil, contracts.Invalid.Errorf("%s: this field is required", name).WithField(name)
		} else {
			path = strings.Replace(path, hole, url.PathEscape(value), 1)
		}
	}
	if op.Method == http.MethodGet || op.Method == http.MethodDelete {
		return path + "?" + query.Encode(), nil, nil
	}
	return path, input, nil
}

// do returns a response whose status is 200, or an error.
func (t *httpTransport) do(ctx context.Context, method, target string, body []byte, lastEventID string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, t.base+target, bytes.NewReader(body))
	if err != nil {
		return nil, contracts.Invalid.Errorf("the server's URL is not valid: %v", err)
	}
	request.Header.Set("Authorization", "Bearer "+t.token)
	request.Header.Set("Content-Type", "application/json")
	if lastEventID != "" {
		request.Header.Set("Last-Event-ID", lastEventID)
	}
	response, err := t.client.Do(request)
	switch {
	case err != nil && t.closed.Err() != nil:
		return nil, ErrClosed
	case err != nil:
		return nil, err
	case response.StatusCode == http.StatusOK:
		return response, nil
	}
	defer response.Body.Close()
	var problem contracts.Problem
	if json.NewDecoder(io.LimitReader(response.Body, maxAnswer)).Decode(&problem) != nil || problem.Code == "" {
		return nil, fmt.Errorf("HTTP status %d, and not from Countersign", response.StatusCode)
	}
	return nil, &problem
}
