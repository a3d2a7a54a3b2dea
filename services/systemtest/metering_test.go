package systemtest

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/settings"
	"github.com/countersign/countersign/internal/standin/provider"
	"github.com/countersign/countersign/services"
)

const providerKey = "sk-dummy-provider-key"

// metering is a world whose agent has the budget team, with a stand-in behind the providers anthropic and
// openai. The model m charges 1 USD for an output token and nothing for input, so a call's deposit is its
// max_tokens. By default the stand-in uses one output token.
type metering struct {
	*world
	upstream *httptest.Server

	mu       sync.Mutex
	received []provider.Call
	reply    func(provider.Call) provider.Reply
}

func newMetering(t *testing.T, budget contracts.PutBudgetInput) *metering {
	t.Parallel()
	return startMetering(t, budget, "")
}

func startMetering(t *testing.T, budget contracts.PutBudgetInput, more string) *metering {
	w := &metering{}
	w.answer(provider.Reply{Text: "Hello", Input: 10, Output: 1})
	w.upstream = httptest.NewServer(provider.Handler(providerKey, func(c provider.Call) provider.Reply {
		w.mu.Lock()
		w.received = append(w.received, c)
		reply := w.reply
		w.mu.Unlock()
		return reply(c)
	}))
	t.Cleanup(w.upstream.Close)
	const file = "providers:\n  anthropic: {api: anthropic, url: %[1]q, key: %[2]s}\n  openai: {api: openai, url: %[1]q, key: %[2]s}\n" +
		"  wrong: {api: openai, url: %[1]q, key: sk-wrong-key}\n"
	parsed, err := settings.Parse("countersign.yaml", []byte(fmt.Sprintf(file, w.upstream.URL, providerKey)+more), nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	w.world = startWorld(t, func(cfg *services.Config) { cfg.Settings = parsed })
	w.setModels(contracts.Candidate{ID: "m", Prices: contracts.Prices{InputToken: contracts.Price{Amount: "0"}, OutputToken: contracts.Price{Amount: "1"}}})
	w.setBudget(budget)
	got(w.admin.UpdatePrincipal(w.ctx, contracts.UpdatePrincipalInput{Name: "agent", Budget: new("team")}))(w)
	return w
}

func (w *metering) setModels(candidates ...contracts.Candidate) {
	got(w.admin.PutCatalogue(w.ctx, contracts.PutCatalogueInput{Name: "models", Currency: "USD", Candidates: candidates}))(w)
}

func (w *metering) setBudget(b contracts.PutBudgetInput) {
	w.Helper()
	b.Name, b.Currency, b.Catalogue = "team", "USD", "models"
	got(w.admin.PutBudget(w.ctx, b))(w)
}

func (w *metering) answer(reply provider.Reply) {
	w.answerWith(func(provider.Call) provider.Reply { return reply })
}

func (w *metering) answerWith(reply func(provider.Call) provider.Reply) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.reply = reply
}

// stall makes the stand-in stop in the middle of each reply, until it is told whether to finish it.
func (w *metering) stall(output int64) chan<- bool {
	finish := make(chan bool, 100)
	w.answerWith(func(c provider.Call) provider.Reply {
		return provider.Reply{Text: "Hello", Output: output, Pause: func() bool {
			select {
			case whole := <-finish:
				return whole
			case <-c.Context().Done():
				return false
			}
		}}
	})
	return finish
}

func (w *metering) calls() []provider.Call {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.received)
}

func (w *metering) awaitCalls(n int) {
	w.Helper()
	w.eventually(fmt.Sprint("the provider has ", n, " calls"), func() bool { return len(w.calls()) >= n })
}

// modelReply is what the caller of a model got. If the response broke off, err is set.
type modelReply struct {
	status int
	header http.Header
	body   string
	err    error
}

func (r modelReply) message() string { return gjson.Get(r.body, "error.message").Str }

// begin sends a request as the agent. The header arguments alternate between names and values.
func (w *metering) begin(ctx context.Context, url, body string, header ...string) (*http.Response, error) {
	method := http.MethodPost
	if body == "" {
		method = http.MethodGet
	}
	request, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("X-Api-Key", w.tokens["agent"])
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	transport := &http.Transport{DisableKeepAlives: true}
	return transport.RoundTrip(request)
}

func (w *metering) sendTo(ctx context.Context, url, body string, header ...string) modelReply {
	response, err := w.begin(ctx, url, body, header...)
	if err != nil {
		return modelReply{err: err}
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return modelReply{response.StatusCode, response.Header, string(text), err}
}

func (w *metering) url(path string) string { return w.system.Endpoints.HTTP + "/models/" + path }

func (w *metering) send(path, body string, header ...string) modelReply {
	return w.sendTo(w.ctx, w.url(path), body, header...)
}

const messagesPath = "anthropic/v1/messages"

// worth returns a streamed request whose deposit is the given number of dollars.
func worth(deposit int) string {
	return fmt.Sprintf(`{"model":"m","max_tokens":%d,"stream":true,"messages":[{"role":"user","content":"a private prompt"}]}`, deposit)
}

func (w *metering) call(task string, deposit int) modelReply {
	return w.send(messagesPath, worth(deposit), contracts.TaskHeader, task)
}

// callAside starts a call, and returns the channel on which its reply arrives.
func (w *metering) callAside(task string, deposit int) <-chan modelReply {
	reply, url := make(chan modelReply, 1), w.url(messagesPath)
	go func() { reply <- w.sendTo(w.ctx, url, worth(deposit), contracts.TaskHeader, task) }()
	return reply
}

func (w *metering) status(r modelReply, want int) modelReply {
	w.Helper()
	if r.err != nil || r.status != want {
		w.Fatalf("got status %d and error %v, want status %d: %s", r.status, r.err, want, r.body)
	}
	return r
}

func (w *metering) spend() *contracts.Spend {
	w.Helper()
	return got(w.admin.Spend(w.ctx, contracts.SpendInput{Name: "team"}))(w)
}

// counts waits until the budget has the given figures, written as "spent in_flight unknown".
func (w *metering) counts(want string) {
	w.Helper()
	var have string
	defer func() {
		if have != want {
			w.Logf("the figures are %s", have)
		}
	}()
	w.eventually("the figures are "+want, func() bool {
		s := w.spend()
		have = fmt.Sprint(s.Spent, " ", s.InFlight, " ", s.Unknown)
		return have == want
	})
}

// question waits until one request for a top-up is pending, and returns it.
func (w *metering) question() (r *contracts.Request) {
	w.Helper()
	w.eventually("one top-up is pending", func() bool {
		pending := w.pending()
		if len(pending) == 1 {
			r = got(w.admin.Get(w.ctx, pending[0].ID))(w)
		}
		return r != nil
	})
	return r
}

func (w *metering) pending() []contracts.Request {
	return got(w.admin.List(w.ctx, contracts.ListInput{State: contracts.StatePending}))(w).Items
}

// decide gives a verdict on a top-up, and waits until the replanner has closed it.
func (w *metering) decide(r *contracts.Request, verdict contracts.Verdict) {
	w.Helper()
	got(w.reviewer.Decide(w.ctx, contracts.DecideInput{ID: r.ID, Verdict: verdict, Digest: r.Digest}))(w)
	w.eventually("the question is closed", func() bool { return !slices.Contains(w.spend().Requests, r.ID) })
}

var noWait = new(int64(0))

func monthly(amount contracts.Decimal) contracts.Total {
	return contracts.Total{Amount: amount, Per: contracts.PerMonth}
}
