package settings

import (
	"errors"
	"net/url"
	"strings"

	"github.com/countersign/countersign/internal/yamlfile"
)

// API is the family of HTTP APIs that a provider of models offers.
type API string

// These are the values of the key api.
const (
	Anthropic API = "anthropic" // Anthropic is the Messages API.
	OpenAI    API = "openai"    // OpenAI is the Chat Completions and Responses APIs.
)

// Provider is a service that runs models, to which metered calls are passed on.
type Provider struct {
	API    API
	URL    string // URL is the address to which a path such as /v1/messages is appended.
	Key    string // Key is empty if the provider needs none.
	CAFile string // CAFile names a file of PEM certificates to trust instead of the system's.
	Line   int    // Line is the line of the provider's name in the file.

	// Modes lists the modes in which the provider bills every call, such as a region.
	Modes []string
}

func (r *reader) providers(f yamlfile.Field) map[string]Provider {
	s, _ := r.Section(f)
	providers := map[string]Provider{}
	for _, entry := range s.Entries {
		providers[entry.Key] = r.provider(entry)
	}
	return providers
}

func (r *reader) provider(f yamlfile.Field) Provider {
	if err := yamlfile.CheckName(f.Key); err != nil {
		r.Fail(f, "%v", err)
	}
	p := Provider{Line: f.Line}
	s, ok := r.Section(f)
	if !ok {
		return p
	}
	r.Only(s, "api", "url", "key", "modes", "ca_file")
	address := r.Require(s, "url", "the provider's address, such as https://api.anthropic.com")
	read(r, r.Require(s, "api", "anthropic or openai"), &p.API, oneOf(Anthropic, OpenAI))
	read(r, address, &p.URL, baseURL)
	read(r, s.Get("ca_file"), &p.CAFile, yamlfile.NonEmpty)
	if read(r, s.Get("key"), &p.Key, bearerToken) {
		r.requireEncryption(address, p.URL)
	}
	if modes := s.Get("modes"); modes.Present() {
		p.Modes = r.List(modes, yamlfile.Name)
	}
	return p
}

// baseURL parses a provider's address. It drops a final /v1, because the providers disagree about
// whether a base URL includes it.
func baseURL(s string) (string, error) {
	s, err := webURL(s)
	if err != nil {
		return "", err
	}
	if u, _ := url.Parse(s); u.RawQuery != "" || u.ForceQuery || strings.Contains(s, "#") {
		return "", errors.New("the URL has a query or a fragment; write only the address that comes before /v1")
	}
	return strings.TrimSuffix(strings.TrimRight(s, "/"), "/v1"), nil
}
