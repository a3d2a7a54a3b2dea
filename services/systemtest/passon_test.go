package systemtest

import (
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/standin"
	"github.com/countersign/countersign/internal/standin/provider"
)

func TestEachAPIIsMeteredStreamedOrNot(t *testing.T) {
	w := newMetering(t, contracts.PutBudgetInput{Amount: "1000000", MaxOutputTokens: 10})
	price := func(amount contracts.Decimal) contracts.Price { return contracts.Price{Amount: amount} }
	w.setModels(contracts.Candidate{ID: "m", Prices: contracts.Prices{
		InputToken: price("1"), CachedInputToken: price("10"), CacheWriteToken: price("100"), OutputToken: price("1000"), Request: price("0.5"),
	}})
	w.answer(provider.Reply{Text: "Hello", Input: 1, CachedInput: 2, CacheWrite: 3, Output: 4})
	var spent float64
	for _, path := range []string{messagesPath, "openai/v1/chat/completions", "openai/v1/responses"} {
		for _, stream := range []bool{false, true} {
			reply := w.status(w.send(path, fmt.Sprintf(`{"model":"m","stream":%t}`, stream)), http.StatusOK)
			w.contains(reply.body, "Hello")
			spent += 4321.5
			w.counts(fmt.Sprint(spent, " 0 0"))
		}
	}
}

func TestAChatStreamHasItsUsageOnlyIfTheCallerAskedForIt(t *testing.T) {
	w := newMetering(t, contracts.PutBudgetInput{Amount: "10"})
	for options, shown := range map[string]bool{`null`: false, `{"include_usage":false}`: false, `{"include_usage":true}`: true} {
		reply := w.send("openai/v1/chat/completions", `{"model":"m","max_tokens":1,"stream":true,"stream_options":`+options+`}`)
		w.contains(reply.body, "Hello", "[DONE]")
		w.same(strings.Contains(reply.body, "prompt_tokens"), shown)
	}
	w.counts("3 0 0")
}

func TestOnlyListedPathsArePassedOnAndTheFreeOnesCostNothing(t *testing.T) {
	w := newMetering(t, contracts.PutBudgetInput{Amount: "0"})
	for path, body := range map[string]string{
		"anthropic/v1/messages/count_tokens?beta=true": worth(9), "openai/v1/responses/input_tokens": "{}",
		"anthropic/v1/models": "", "openai/v1/models": "",
	} {
		w.status(w.send(path, body), http.StatusOK)
	}
	for _, path := range []string{
		"anthropic/v1/messages/batches", "anthropic/v1/chat/completions", "openai/v1/messages", "openai/v1/embeddings", "openai/v1/models",
		"openai/v1/responses/compact", "anthropic/v1/messages/count_tokens/../batches", "openai/chat/completions", "absent/v1/messages", "",
	} {
		w.contains(w.status(w.send(path, worth(0)), http.StatusNotFound).message(), "Countersign")
	}
	for _, path := range []string{"openai/v1/files", "openai/v1/models/%2e%2e/files", "openai/v1/models/a%3Fb", "openai/v1/responses/resp_1"} {
		w.contains(w.status(w.send(path, ""), http.StatusNotFound).message(), "Countersign")
	}
	w.contains(w.status(w.send("openai/v1/models/"+w.tokens["agent"], ""), http.StatusForbidden).message(), "contains your token")
	w.same([]any{len(w.calls()), w.spend().Calls}, []any{0, 0})
}

func TestACallNeedsACurrentTokenWithABudget(t *testing.T) {
	w := newMetering(t, contracts.PutBudgetInput{Amount: "10"})
	token := w.tokens["agent"]
	w.status(w.send(messagesPath, worth(1), "X-Api-Key", "sk-other", "Authorization", "Bearer "+token), http.StatusOK)
	w.status(w.send(messagesPath, worth(1), "Authorization", "Bearer sk-other"), http.StatusOK)
	for _, wrong := range []string{"", providerKey, token + "A"} {
		w.same(w.status(w.send(messagesPath, worth(1), "X-Api-Key", wrong), http.StatusUnauthorized).header.Get("X-Should-Retry"), "false")
	}
	got(w.admin.UpdatePrincipal(w.ctx, contracts.UpdatePrincipalInput{Name: "agent", Budget: new("")}))(w)
	w.contains(w.status(w.call("a", 1), http.StatusForbidden).message(), "--budget")
	w.status(w.send("openai/v1/models", ""), http.StatusForbidden)
	w.same(len(w.calls()), 2)
}

func TestARequestThatCannotBeBoundedIsNotSent(t *testing.T) {
	w := newMetering(t, contracts.PutBudgetInput{Amount: "10"})
	const search = `{"model":"m","max_tokens":1,"tools":[{"type":"web_search_20250305","name":"web_search"}]}`
	for body, status := range map[string]int{
		`{"model":"m","max_tokens":1,"max_tokens":9999}`:             400,
		`{"model":"m","max_tokens":1,"billing_policy":"other"}`:      403,
		`{"model":"unpriced","max_tokens":1}`:                        403,
		`{"model":"m"}`:                                              403,
		`{"model":"m","max_tokens":1,"speed":"fast"}`:                403,
		`{"model":"m","max_tokens":1}` + strings.Repeat(" ", 32<<20): 413,
		search: 403,
	} {
		if reply := w.send(messagesPath, body); reply.status != status && (status != 413 || reply.err == nil) { // a refusal can end an upload
			t.Errorf("%.100s: got status %d, want %d", body, reply.status, status)
		}
	}
	free := contracts.Prices{InputToken: contracts.Price{Amount: "0"}, OutputToken: contracts.Price{Amount: "0"}}
	w.setModels(append(got(w.admin.GetCatalogue(w.ctx, "models"))(w).Candidates, contracts.Candidate{ID: "auto", Prices: free, PlansOnly: true})...)
	w.contains(w.status(w.send(messagesPath, `{"model":"auto","max_tokens":1}`), http.StatusForbidden).message(), "plans_only")
	w.same(len(w.calls()), 0)

	w.setBudget(contracts.PutBudgetInput{Amount: "10", Features: contracts.Features{WebSearch: "2.5"}})
	finish := w.stall(1)
	done := make(chan modelReply)
	go func() { done <- w.send(messagesPath, search) }()
	w.counts("0 3.5 0")
	finish <- true
	w.status(<-done, http.StatusOK)
	w.counts("1 0 0")
}

func TestNeitherSecretCrossesOverAndNoPromptIsKept(t *testing.T) {
	w := newMetering(t, contracts.PutBudgetInput{Amount: "10"})
	token := w.tokens["agent"]
	w.answer(provider.Reply{Text: "a private output", Output: 1})
	body := strings.Replace(worth(1), "a private prompt", "a private prompt with "+token, 1)
	w.status(w.send(messagesPath+"?beta=true&key="+token, body,
		"Authorization", "Bearer "+token, "User-Agent", token, "Anthropic-Version", "2023-06-01", "Anthropic-Beta", "one,two", "Cookie", "a=b",
		"Anthropic-Workspace-Id", "other", "OpenAI-Organization", "other", "OpenAI-Project", "other", "Idempotency-Key", "k",
	), http.StatusOK)
	sent := w.calls()[0]
	w.same(slices.Sorted(maps.Keys(sent.Header)), []string{
		"Accept-Encoding", "Anthropic-Beta", "Anthropic-Version", "Content-Length", "Content-Type", "User-Agent", "X-Api-Key", "X-Client-Request-Id",
	})
	w.same([]any{sent.URL.RawQuery, strings.Contains(fmt.Sprint(sent.Header), token)}, []any{"beta=true", false})
	w.same(string(sent.Body), strings.Replace(body, token, "[redacted]", 1))

	w.answer(provider.Reply{Instead: standin.Reply(400, "a private output "+providerKey, "Request-Id", providerKey, "Set-Cookie", "a=b")})
	refused := w.status(w.call("a", 1), http.StatusBadRequest)
	w.answer(provider.Reply{Text: providerKey})
	echoed := w.status(w.call("a", 1), http.StatusOK)
	w.answer(provider.Reply{Instead: standin.Reply(307, "", "Location", w.upstream.URL+"/elsewhere")})
	moved := w.status(w.call("a", 1), http.StatusBadGateway)
	wrongKey := w.status(w.send("wrong/v1/chat/completions", worth(1)), http.StatusUnauthorized)
	w.contains(wrongKey.message(), "refused the server's key")
	seen := fmt.Sprint(refused, echoed, moved, wrongKey)
	for _, hidden := range []string{providerKey, "sk-wrong-key", "Set-Cookie", "elsewhere"} {
		w.same(strings.Contains(seen, hidden), false)
	}
	w.counts("1 0 0")

	w.stop()
	var kept []byte
	for _, entry := range w.logged.AllEntries() {
		kept = fmt.Append(kept, entry.Message, entry.Data)
	}
	w.same(len(w.filesWith(sent.Header.Get("X-Client-Request-Id"))) > 0, true)
	for _, secret := range []string{token, providerKey, "sk-wrong-key", "a private"} {
		w.same(bytes.Contains(kept, []byte(secret)) || slices.ContainsFunc(w.filesWith(secret), isNoTokenFile), false)
	}
}
