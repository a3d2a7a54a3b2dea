//go:build clients

package clients

import (
	"os/exec"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
	"github.com/countersign/countersign/internal/standin/provider"
)

// dollarModel charges 1 USD for an output token and nothing for input. Each call of sdk.ts deposits 3 USD.
var dollarModel = contracts.Candidate{ID: "m", Prices: contracts.Prices{InputToken: contracts.Price{Amount: "0"}, OutputToken: contracts.Price{Amount: "1"}}}

func hello(int64, provider.Call) provider.Reply {
	return provider.Reply{Text: "Hello", Input: 10, Output: 1}
}

func eachAPI(t *testing.T, test func(t *testing.T, api string)) {
	t.Parallel()
	for _, api := range []string{"messages", "chat", "responses"} {
		t.Run(api, func(t *testing.T) { test(t, api) })
	}
}

func (w *world) sdk(api, use string) *exec.Cmd {
	cmd := w.command("node", "--import", "tsx", "test/sdk.ts", api, use)
	cmd.Dir = w.examples(".")
	return cmd
}

func TestAnSDKPaysForItsCallsButNotForCountingOrListing(t *testing.T) {
	eachAPI(t, func(t *testing.T, api string) {
		w := newWorld(t, dollarModel, contracts.PutBudgetInput{Amount: "100"}, hello)
		w.ended(rig.Run(t, w.sdk(api, "each")), 0, "Hello Hello Hello\n")
		w.ended(rig.Run(t, w.sdk(api, "free")), 0, map[string]string{"messages": "standin 1", "chat": "standin -", "responses": "standin 1"}[api])
		w.counts("3", "0", 3)
	})
}

func TestParallelCallsOfAnSDKAreInFlightTogether(t *testing.T) {
	eachAPI(t, func(t *testing.T, api string) {
		all := make(chan struct{})
		w := newWorld(t, dollarModel, contracts.PutBudgetInput{Amount: "12"}, func(n int64, c provider.Call) provider.Reply {
			if n == 4 {
				close(all)
			}
			select {
			case <-all:
			case <-c.Context().Done():
			}
			return hello(n, c)
		})
		w.ended(rig.Run(t, w.sdk(api, "parallel")), 0, "Hello Hello Hello Hello\n")
		w.counts("4", "0", 4)
	})
}

func TestAnAbortedStreamStaysCountedAndBlocksNothing(t *testing.T) {
	eachAPI(t, func(t *testing.T, api string) {
		w := newWorld(t, dollarModel, contracts.PutBudgetInput{Amount: "100"}, func(n int64, c provider.Call) provider.Reply {
			reply := hello(n, c)
			if n == 1 {
				reply.Pause = func() bool {
					<-c.Context().Done()
					return false
				}
			}
			return reply
		})
		w.ended(rig.Run(t, w.sdk(api, "abort")), 0, "Hello Hello\n")
		w.counts("1", "3", 2)
	})
}

func TestParallelCallsOfAnSDKWaitForOneGrant(t *testing.T) {
	eachAPI(t, func(t *testing.T, api string) {
		w := newWorld(t, dollarModel, contracts.PutBudgetInput{Amount: "2", TopUp: "5"}, hello)
		agent := rig.Start(t, w.sdk(api, "parallel"))
		question := w.question(agent)
		w.counts("0", "0", 0)
		w.decide(question, contracts.Approve)
		w.ended(agent.Wait(), 0, "Hello Hello Hello Hello\n")
		w.counts("4", "0", 4)
		w.same(len(w.requests()), 1)
	})
}

func TestAnSDKShowsA402WithItsLinkAndDoesNotRetry(t *testing.T) {
	eachAPI(t, func(t *testing.T, api string) {
		w := newWorld(t, dollarModel, contracts.PutBudgetInput{Amount: "2", WaitMS: new(int64(0))}, hello)
		result := rig.Run(t, w.sdk(api, "refused"))
		kind := map[string]string{"messages": "billing_error", "chat": "insufficient_quota", "responses": "insufficient_quota"}[api]
		w.ended(result, 0, "requests=1 status=402 type="+kind, "Countersign: 0 of 2 USD spent. The next call may cost 3. Allow 2 more?")
		w.ended(result, 0, w.server.HTTP+"/requests/"+w.requests()[0].ID)
		w.counts("0", "0", 0)
	})
}
