//go:build chaos

package chaos

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
	"github.com/countersign/countersign/pkg/client"
)

// attend has operators decide the top-ups of every metered budget, until dismiss is called.
func (tr *trial) attend() (dismiss func()) {
	ctx, cancel := context.WithCancel(tr.ctx)
	var attending sync.WaitGroup
	for i, m := range tr.budgets {
		attending.Go(func() { m.decideTopUps(ctx, rand.New(rand.NewPCG(*seed, ^uint64(i)))) })
	}
	return func() {
		cancel()
		attending.Wait()
	}
}

// decideTopUps has operators decide the budget's requests for top-ups until ctx ends. It then waits until
// the replanner has closed each request that they decided.
func (m *metered) decideTopUps(ctx context.Context, random *rand.Rand) {
	open := func() []string {
		if s := call(m.trial, admin, poll, (*client.Client).Spend, contracts.SpendInput{Name: m.name, Limit: 1}).out; s != nil {
			return s.Requests
		}
		return nil
	}
	var deciding sync.WaitGroup
	seen := map[string]bool{}
	for ; ctx.Err() == nil; m.pass(250 * time.Millisecond) {
		for _, id := range open() {
			if !seen[id] {
				seen[id] = true
				own := rand.New(rand.NewPCG(random.Uint64(), 0))
				deciding.Go(func() { m.decideTopUp(id, own) })
			}
		}
	}
	deciding.Wait()
	m.await("the replanner hears of each top-up of "+m.name, func() bool {
		return !slices.ContainsFunc(open(), func(id string) bool { return seen[id] })
	})
}

// offers returns the amounts that two operators are going to allow, where 0 is a rejection.
func (m *metered) offers(about account, random *rand.Rand) []int {
	switch {
	case about.task == sharedTask:
		return []int{largeDeposit, 2 * largeDeposit}
	case about != account{}:
		return []int{pick(random, topUp, 4), pick(random, topUp, 0, 0)}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	rises := 0
	for _, grant := range m.grants {
		if grant.account == about && grant.amount > 0 {
			rises++
		}
	}
	if rises >= m.totalRises {
		return []int{0, 0}
	}
	return []int{pick(random, topUp, 5*topUp), 8 * topUp}
}

// decideTopUp has two operators race to decide a request, and records what the winner allowed.
func (m *metered) decideTopUp(id string, random *rand.Rand) {
	r := m.arrived(operators[0], id)
	if r == nil {
		return
	}
	var shown contracts.TopUpContent
	if err := json.Unmarshal(r.Content, &shown); err != nil || whole(shown.TopUp) != topUp {
		m.breach(noSurprise, "the request for a top-up is %s", printable(r))
	}
	grant := movement{at: time.Now()}
	if shown.Period == "" {
		grant.account = account{shown.Principal, shown.Task}
	}
	offered := map[string]int{}
	var rivals []func()
	for i, amount := range m.offers(grant.account, random) {
		in := contracts.DecideInput{ID: id, Digest: r.Digest, Verdict: contracts.Approve}
		if amount == 0 {
			in.Verdict = contracts.Reject
		} else if amount != topUp {
			shown.TopUp = decimal(amount)
			in.EditedContent = rig.Got(json.Marshal(shown))(m.t)
		}
		offered[operators[i]] = amount
		rivals = append(rivals, func() { m.decide(operators[i], in) })
	}
	random.Shuffle(len(rivals), func(i, j int) { rivals[i], rivals[j] = rivals[j], rivals[i] })
	race(rivals...)

	if r = m.arrived(admin, id); r != nil && r.Decision != nil {
		grant.amount = offered[r.Decision.By]
	}
	switch grant.amount {
	case 0:
		m.figures.add(topUpsSeen, "refused", 1)
	case topUp:
		m.figures.add(topUpsSeen, "granted", 1)
	default:
		m.figures.add(topUpsSeen, "edited", 1)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.grants[id] = grant
}
