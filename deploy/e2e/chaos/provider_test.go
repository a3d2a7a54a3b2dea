//go:build chaos

package chaos

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/countersign/countersign/internal/standin/provider"
)

const providerKey = "sk-dummy-provider-key"

// ending is how a model call is meant to end. A fault may end it sooner.
type ending string

const (
	completed  ending = "completed"
	abandoned  ending = "abandoned by its caller"
	brokenOff  ending = "broken off by the provider"
	overloaded ending = "refused by the provider" // The provider bills every other ending.
	timedOut   ending = "timed out behind the provider's gateway"
)

// statusOverloaded is the status with which the provider refuses a call.
const statusOverloaded = 529

// modelCall is one HTTP request of an agent. Its deposit and its cost are numbers of output tokens,
// each of which costs 1.
type modelCall struct {
	account
	deposit, cost int
	ending        ending
	takes         time.Duration
	arrived       chan struct{} // It is closed when the provider has the call.

	callHistory // It is guarded by vendor.mu.
}

// callHistory is what the provider and the operators did with a call.
type callHistory struct {
	id         string    // The server gave the call this id.
	reached    time.Time // The provider received the call at this time.
	released   time.Time // The provider began to send the usage or the refusal at this time, if it did.
	reconciled time.Time // The first reconciliation was sent at this time.
	offered    []int     // These are the costs that operators sent.
	confirmed  []int     // These are the costs that the server acknowledged.
}

// vendor is the provider of models. It records every call that it receives, and removes no repeat.
type vendor struct {
	link *link

	mu    sync.Mutex
	calls []*modelCall // The prompt of a call contains its index.
	byID  map[string]*modelCall
}

func newVendor(tr *trial) *vendor {
	v := &vendor{byID: map[string]*modelCall{}}
	server := httptest.NewServer(provider.Handler(providerKey, func(c provider.Call) provider.Reply { return v.answer(tr, c) }))
	tr.t.Cleanup(server.Close)
	v.link = newLink(tr.t, "127.0.0.1:0", server.Listener.Addr().String())
	return v
}

func (v *vendor) providers() string {
	const entries = "anthropic: {api: anthropic, url: %[1]q, key: %[2]s}, openai: {api: openai, url: %[1]q, key: %[2]s}"
	return fmt.Sprintf(entries, "http://"+v.link.address, providerKey)
}

// expect returns the prompt by which the provider recognizes c.
func (v *vendor) expect(c *modelCall) string {
	v.mu.Lock()
	defer v.mu.Unlock()
	c.arrived = make(chan struct{})
	v.calls = append(v.calls, c)
	return fmt.Sprint("prompt-", len(v.calls)-1)
}

var promptPattern = regexp.MustCompile(`prompt-[0-9]+`)

// receive records a call's arrival. It returns nil if the call has arrived before, under any id.
func (v *vendor) receive(tr *trial, request provider.Call) *modelCall {
	id, index := request.Header.Get("X-Client-Request-Id"), 0
	v.mu.Lock()
	defer v.mu.Unlock()
	if _, err := fmt.Sscanf(string(promptPattern.Find(request.Body)), "prompt-%d", &index); err != nil || index >= len(v.calls) {
		tr.breach(noSurprise, "the provider received a call that nobody made: %s", request.Body)
		return nil
	}
	c := v.calls[index]
	if !c.reached.IsZero() || v.byID[id] != nil {
		tr.breach(oneCall, "call %q reached the provider again, as %q: %s", c.id, id, request.Body)
		return nil
	}
	c.id, c.reached, v.byID[id] = id, time.Now(), c
	close(c.arrived)
	return c
}

func (v *vendor) answer(tr *trial, request provider.Call) provider.Reply {
	c := v.receive(tr, request)
	if c == nil {
		return failing(http.StatusConflict)
	}
	release := func() { v.update(c, func(h *callHistory) { h.released = time.Now() }) }
	switch c.ending {
	case overloaded:
		tr.pass(c.takes)
		release()
		return failing(statusOverloaded)
	case timedOut:
		return failing(http.StatusGatewayTimeout)
	}
	return provider.Reply{Text: "Hello", Input: 10, Output: int64(c.cost), Pause: func() bool {
		tr.pass(c.takes)
		if c.ending == brokenOff {
			return false
		}
		release()
		return true
	}}
}

func failing(status int) provider.Reply {
	return provider.Reply{Instead: func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }}
}

func (v *vendor) update(c *modelCall, change func(*callHistory)) {
	v.mu.Lock()
	defer v.mu.Unlock()
	change(&c.callHistory)
}

// idOf returns the id under which the provider received c, or "".
func (v *vendor) idOf(c *modelCall) string {
	v.mu.Lock()
	defer v.mu.Unlock()
	return c.id
}

// received returns copies of the calls of the given agents that have reached the provider, by id.
func (v *vendor) received(agents []string) map[string]modelCall {
	v.mu.Lock()
	defer v.mu.Unlock()
	calls := map[string]modelCall{}
	for id, c := range v.byID {
		if slices.Contains(agents, c.principal) {
			calls[id] = *c
		}
	}
	return calls
}
