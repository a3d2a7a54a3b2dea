package models

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/settings"
	"github.com/countersign/countersign/services/internal/platform"
	"github.com/countersign/countersign/services/models/internal/api"
)

// route is an operation that is passed on. It is free if it has no endpoint.
type route struct {
	method, path string
	endpoint     *api.Endpoint
}

var routes = map[settings.API][]route{
	settings.Anthropic: {
		{http.MethodPost, "/v1/messages", api.Messages},
		{http.MethodPost, "/v1/messages/count_tokens", nil},
		{http.MethodGet, "/v1/models", nil},
	},
	settings.OpenAI: {
		{http.MethodPost, "/v1/chat/completions", api.ChatCompletions},
		{http.MethodPost, "/v1/responses", api.Responses},
		{http.MethodPost, "/v1/responses/input_tokens", nil},
		{http.MethodGet, "/v1/models", nil},
	},
}

var oneModel = regexp.MustCompile(`^/v1/models/[A-Za-z0-9][A-Za-z0-9._:@-]{0,199}$`)

// Nothing else of a request's header and query reaches the provider. In particular, the headers that choose
// an organization, a project or a workspace do not, because they choose who is billed.
var (
	requestHeaders = []string{"Accept", "User-Agent", "Anthropic-Version", "Anthropic-Beta", "Openai-Beta"}
	requestQuery   = []string{"beta", "limit", "after_id", "before_id"}
)

// responseHeader matches the headers that reach the caller.
var responseHeader = regexp.MustCompile(`^(Content-Type|(X-)?Request-Id|Retry-After(-Ms)?|X-Should-Retry|(Anthropic|X)-Ratelimit-.*)$`)

type provider struct {
	settings.Provider
	name      string
	transport *http.Transport
}

// newProvider prepares the connections to a provider. Its transport sends a POST once, because it speaks
// HTTP/1 and is given no way to read a body again. It follows no redirect and uses no proxy.
func newProvider(name string, configured platform.Provider) *provider {
	t := &http.Transport{
		Protocols: new(http.Protocols), DialContext: (&net.Dialer{Timeout: 30 * time.Second}).DialContext,
		TLSClientConfig: configured.TLS.Clone(), TLSHandshakeTimeout: 30 * time.Second, MaxResponseHeaderBytes: 64 << 10,
		// A call is unknown if the provider closes an idle connection just as the call is written to it.
		// Closing the connection sooner than providers do avoids that.
		IdleConnTimeout: 4 * time.Second, MaxIdleConnsPerHost: 256,
	}
	t.Protocols.SetHTTP1(true)
	return &provider{configured.Provider, name, t}
}

func (p *provider) route(method, requested string) (route, error) {
	requested = path.Clean("/" + requested)
	if method == http.MethodGet && oneModel.MatchString(requested) {
		return route{method, requested, nil}, nil
	}
	var known []string
	for _, r := range routes[p.API] {
		if r.method == method && r.path == requested {
			return r, nil
		}
		known = append(known, r.method+" "+r.path)
	}
	const detail = "this operation is not passed on, because it cannot be metered; under %s%s, use %s"
	return route{}, contracts.NotFound.Errorf(detail, contracts.ModelsPath, p.name, strings.Join(known, ", "))
}

// send makes one attempt to send the exchange's request with the given body, which may be nil. id is the
// id of a metered call, or "".
func (x *exchange) send(ctx context.Context, body *payload, id string) (*http.Response, error) {
	passed := func(values []string) []string {
		return slices.DeleteFunc(slices.Clone(values), func(v string) bool { return strings.Contains(v, x.token) })
	}
	out, err := http.NewRequestWithContext(ctx, x.route.method, x.provider.URL+x.route.path, nil)
	if err != nil {
		return nil, err
	}
	query, given := url.Values{}, x.r.URL.Query()
	for _, name := range requestQuery {
		query[name] = passed(given[name])
	}
	out.URL.RawQuery = query.Encode()
	for _, name := range requestHeaders {
		if values := passed(x.r.Header[name]); len(values) > 0 {
			out.Header[name] = values
		}
	}
	if body != nil {
		out.Body, out.ContentLength = io.NopCloser(body), body.size
		out.Header.Set("Content-Type", "application/json")
	}
	if id != "" {
		out.Header.Set("X-Client-Request-Id", id)
	}
	if key := x.provider.Key; key != "" && x.provider.API == settings.Anthropic {
		out.Header.Set("X-Api-Key", key)
	} else if key != "" {
		out.Header.Set("Authorization", "Bearer "+key)
	}
	return x.provider.transport.RoundTrip(out)
}
