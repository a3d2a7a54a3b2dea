package standin

import (
	"crypto/rand"
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/countersign/countersign/internal/settings"
)

// Webhook is an endpoint that accepts signed messages on any path. It responds to a bad signature
// with 401. A message's Coordinate is its webhook-id.
type Webhook struct {
	httpServer
	scheme, caFile string
	secret         []byte
}

// WebhookOptions are the requirements that an endpoint places on its clients. The zero value
// requires only a signature.
type WebhookOptions struct{ TLS bool }

// NewWebhook starts an endpoint, with a secret of its own.
func NewWebhook(t testing.TB, options WebhookOptions) *Webhook {
	t.Helper()
	s := &Webhook{scheme: "http", secret: []byte(rand.Text())}
	var config *tls.Config
	if options.TLS {
		s.scheme = "https"
		config, s.caFile = certificate(t)
	}
	verifier, err := standardwebhooks.NewWebhookRaw(s.secret)
	must(t, err)
	s.startHTTP(t, config, func(w http.ResponseWriter, r *http.Request, raw string) {
		var event struct{ Data Message }
		body, _ := io.ReadAll(r.Body) // The body is in memory, so reading cannot fail.
		switch {
		case verifier.Verify(body, r.Header) != nil:
			w.WriteHeader(http.StatusUnauthorized)
		case json.Unmarshal(body, &event) != nil:
			w.WriteHeader(http.StatusBadRequest)
		default:
			m := event.Data
			m.Coordinate, m.Raw = r.Header.Get(standardwebhooks.HeaderWebhookID), raw
			s.take(m, Reply(http.StatusNoContent, ""), Reply(http.StatusUnprocessableEntity, ""))(w, r)
		}
	})
	return s
}

// Settings returns the settings of a platform that sends here.
func (s *Webhook) Settings() settings.WebhookEndpoint {
	return settings.WebhookEndpoint{URL: fmt.Sprintf("%s://%s/in", s.scheme, s.addr), Secret: s.secret, CAFile: s.caFile}
}

// Platform returns Settings as they are written in the configuration file.
func (s *Webhook) Platform() string { return "type: webhook, " + s.Endpoint() }

// Endpoint returns the same settings as Platform without the type, which is the form that a
// callback uses.
func (s *Webhook) Endpoint() string {
	c := s.Settings()
	line := fmt.Sprintf("url: %q, secret: %q", c.URL, "whsec_"+base64.StdEncoding.EncodeToString(c.Secret))
	if c.CAFile != "" {
		line += fmt.Sprintf(", ca_file: %q", c.CAFile)
	}
	return line
}
