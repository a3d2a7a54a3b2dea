package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/countersign/countersign/contracts"
)

// modelBudget is more than a trial spends, in USD.
const modelBudget = "1000000"

// withLiteLLM is turned off by the benchmark's own test, which needs no other system.
var withLiteLLM = true

// meter restarts the server with the providers standin and held, and puts the agent under a budget with a
// total. It returns the gateway to the named one of these providers.
func (c *countersign) meter(ctx context.Context, upstream, provider string) gateway {
	const providers = "providers: {standin: {api: anthropic, url: %q, key: %s}, held: {api: anthropic, url: %q, key: %[2]s}}"
	c.server.stop(os.Kill)
	c.http, c.providers = "127.0.0.1:"+freePort(), fmt.Sprintf(providers, upstream, providerKey, upstream+heldPath)
	c.start(ctx)
	c.server.await(ctx, listening(c.http))

	perMillion := func(amount contracts.Decimal) contracts.Price { return contracts.Price{Amount: amount, Per: 1_000_000} }
	model := contracts.Candidate{ID: modelName, Prices: contracts.Prices{
		InputToken: perMillion("5"), OutputToken: perMillion("25"), CachedInputToken: perMillion("0.5"), CacheWriteToken: perMillion("6.25"),
	}}
	must(c.boss.PutCatalogue(ctx, contracts.PutCatalogueInput{Name: "models", Currency: "USD", Candidates: []contracts.Candidate{model}}))
	must(c.boss.PutBudget(ctx, contracts.PutBudgetInput{
		Name: "team", Currency: "USD", Catalogue: "models", Amount: modelBudget, WaitMS: new(int64(0)),
		Total: contracts.Total{Amount: modelBudget, Per: contracts.PerMonth},
	}))
	must(c.boss.UpdatePrincipal(ctx, contracts.UpdatePrincipalInput{Name: "agent", Budget: new("team")}))
	token := strings.TrimSpace(string(must(os.ReadFile(filepath.Join(c.data, "agent.token")))))
	return gateway{name: "countersign", url: "http://" + c.http + contracts.ModelsPath + provider, key: token, overBudget: http.StatusPaymentRequired}
}

// gateways starts the systems that are compared. The first one is the provider itself.
func (c *countersign) gateways(ctx context.Context) []gateway {
	upstream := startStandIn(ctx, c.host, "")
	all := []gateway{
		{name: "direct", url: upstream, key: providerKey},
		{name: "proxy", url: startStandIn(ctx, c.host, upstream), key: providerKey},
		c.meter(ctx, upstream, "standin"),
	}
	if withLiteLLM {
		all = append(all, startLiteLLM(ctx, c.host, upstream))
	}
	return all
}

// checkSettled fails unless Countersign settles the given number of calls at their usage.
func (c *countersign) checkSettled(ctx context.Context, calls int64) {
	for giveUp := time.Now().Add(30 * time.Second); ; pause(ctx, 10*time.Millisecond) {
		s := must(c.boss.Spend(ctx, contracts.SpendInput{Name: "team"})).Spending
		if s.Calls == calls && s.InFlight == "0" && s.Unknown == "0" && s.Spent != "0" {
			return
		} else if time.Now().After(giveUp) {
			check(fmt.Errorf("%d calls were made, and the budget has %+v", calls, s))
		}
	}
}

// modelDelay has its client rest before each call, as an agent does while it runs a tool.
func modelDelay(ctx context.Context, c *countersign, t trial) figures {
	return firstBytes(ctx, c, t, 10*time.Millisecond)
}

// modelBurst sends each call as soon as the previous one has ended, while a gateway may still be counting that one.
func modelBurst(ctx context.Context, c *countersign, t trial) figures {
	return firstBytes(ctx, c, t, 0)
}

// firstBytes measures the time to the first byte with one client, and the time of one open. The systems take
// turns of t.size calls, and the first turn is a warm-up. The client rests before each call and each open.
func firstBytes(ctx context.Context, c *countersign, t trial, rest time.Duration) figures {
	const turns = 10
	all, body := c.gateways(ctx), agentRequest()
	takeTurn := func(one func()) {
		for range t.size {
			time.Sleep(rest)
			one()
		}
		pause(ctx, 50*time.Millisecond) // The work that the last call left behind must not delay the next system.
	}
	var firstByte []samples
	var opens *samples
	for turn := range turns + 1 {
		if turn <= 1 {
			firstByte, opens = make([]samples, len(all)), &samples{}
		}
		for i, g := range all {
			takeTurn(func() { check(g.call(ctx, body, &firstByte[i])) })
		}
		takeTurn(func() {
			defer opens.since(time.Now())
			must(c.ask(ctx, rand.Text(), dayLong()))
		})
	}
	c.checkSettled(ctx, int64((turns+1)*t.size))
	got := figures{}
	for _, percent := range []int{50, 99} {
		q, suffix := float64(percent)/100, strconv.Itoa(percent)
		got["open_p"+suffix] = opens.at(q)
		for i, g := range all {
			added := firstByte[i].at(q) - firstByte[0].at(q)
			got[g.name+"_p"+suffix], got[g.name+"_added"+suffix] = firstByte[i].at(q), added
			got[g.name+"_opens"+suffix] = added / opens.at(q)
		}
	}
	for _, g := range all {
		g.proveBudget(ctx, body)
	}
	return got
}

// modelRate measures the calls a second of each system in turn.
func modelRate(ctx context.Context, c *countersign, t trial) figures {
	all, body, got := c.gateways(ctx), agentRequest(), figures{}
	for _, g := range all {
		var calls atomic.Int64
		check(g.call(ctx, body, nil)) // LiteLLM loads much of its code during its first call.
		got[g.name+"_rate"] = rate(t, func() error {
			calls.Add(1)
			return g.call(ctx, body, nil)
		})
		if g.name == "countersign" {
			c.checkSettled(ctx, calls.Load()+1)
		}
		g.proveBudget(ctx, body)
	}
	for _, g := range all {
		got[g.name+"_share"] = got["countersign_rate"] / got[g.name+"_rate"]
	}
	return got
}

// modelStreams measures the server's memory right after t.size streams have begun, while all are open.
func modelStreams(ctx context.Context, c *countersign, t trial) figures {
	g, body := c.meter(ctx, startStandIn(ctx, c.host, ""), "held"), agentRequest()
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	repeat(t.size, t.clients, func(int) error {
		_, err := g.begin(ctx, body)
		return err
	})
	mib := pss(strconv.Itoa(c.server.cmd.Process.Pid)) / (1 << 20)
	if s := must(c.boss.Spend(ctx, contracts.SpendInput{Name: "team"})).Spending; s.Calls != int64(t.size) || s.Spent != "0" || s.Unknown != "0" {
		check(fmt.Errorf("%d streams should be open, and the budget has %+v", t.size, s))
	}
	return figures{"mib": mib}
}
