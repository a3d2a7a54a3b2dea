package server

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
	"github.com/countersign/countersign/internal/standin/provider"
)

// standInProvider starts a provider whose replies have two output tokens, and returns the line of
// configuration that names it anthropic.
func standInProvider(t *testing.T) string {
	const key = "sk-dummy-provider-key"
	server := httptest.NewServer(provider.Handler(key, func(provider.Call) provider.Reply { return provider.Reply{Text: "Hello", Output: 2} }))
	t.Cleanup(server.Close)
	return fmt.Sprintf("providers: {anthropic: {api: anthropic, url: %q, key: %s}}", server.URL, key)
}

// meterOne has host call a model through the models service, and reads the cost through the gateway.
func (d *deployment) meterOne() {
	t, ctx, admin := d.t, boundedContext(d.t), d.connect(d.http, "admin")
	prices := contracts.Prices{InputToken: contracts.Price{Amount: "0"}, OutputToken: contracts.Price{Amount: "1"}}
	catalogue := contracts.PutCatalogueInput{Name: "metered", Currency: "USD", Candidates: []contracts.Candidate{{ID: "m", Prices: prices}}}
	rig.Got(answered(ctx, admin.PutCatalogue, catalogue))(t)
	rig.Got(answered(ctx, admin.PutBudget, contracts.PutBudgetInput{Name: "metered", Currency: "USD", Amount: "100", Catalogue: "metered"}))(t)
	rig.Got(answered(ctx, admin.UpdatePrincipal, contracts.UpdatePrincipalInput{Name: "host", Budget: new("metered")}))(t)

	rig.Eventually(t, "a model call is answered", func() bool {
		body := strings.NewReader(`{"model":"m","max_tokens":5,"messages":[]}`)
		request := rig.Got(http.NewRequestWithContext(ctx, http.MethodPost, d.models+"/models/anthropic/v1/messages", body))(t)
		request.Header.Set("X-Api-Key", d.token("host"))
		response, err := http.DefaultClient.Do(request)
		rig.Must(t, err)
		defer response.Body.Close()
		text := string(rig.Got(io.ReadAll(response.Body))(t))
		if response.StatusCode == http.StatusServiceUnavailable { // A stream may be electing its leader.
			return false
		}
		mustContain(t, text, "Hello")
		return true
	})
	rig.Eventually(t, "the call is settled", func() bool {
		return rig.Got(answered(ctx, admin.Spend, contracts.SpendInput{Name: "metered"}))(t).Spent == "2"
	})
}
