//go:build chaos

package chaos

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

// Rules with up_to allow amounts from 1 to smallAmount. A call with largeAmount needs largeQuorum
// operators, and a call with a negative amount is denied.
const smallAmount, largeAmount, largeQuorum = 50, 900, 2

var redeemers = []string{"redeemer-1", "redeemer-2"}

// bound is the up_to of one action.
type bound struct {
	action string
	kind   string // "sum" or "count"
	max    int
}

var bounds = []bound{{"refund", "sum", 100}, {"credit", "count", 2}}

// ruleSet is a rule set whose bounds all have the window per, and the agents that are bound to it.
type ruleSet struct {
	name   string
	per    time.Duration
	agents []string
}

// The brief window passes many times during a trial, so calls race for its room again and again. The
// lasting window outlasts the trial, so its totals must survive every fault and every revision.
var (
	brief   = ruleSet{"brief", 2 * time.Second, []string{"brief-agent-1", "brief-agent-2"}}
	lasting = ruleSet{"lasting", 30 * 24 * time.Hour, []string{"lasting-agent"}}
)

// source returns a revision of the rule set. All revisions judge whole amounts in the same way. Each
// variant moves the rules with up_to and rewords their conditions, so their totals must be carried over.
func (s ruleSet) source(comment string, variant int) string {
	var actions, rules strings.Builder
	for _, b := range bounds {
		fmt.Fprintf(&actions, "  %s: {editable: true, proof_ttl: 24h, redeemers: [%s]}\n", b.action, strings.Join(redeemers, ", "))
		limit := fmt.Sprint("count: ", b.max)
		if b.kind == "sum" {
			limit = fmt.Sprint("sum: amount, max: ", b.max)
		}
		const rule = "  - {allow: %s, args: {amount: \"> 0.%d <= %d\"}, up_to: {%s, per: %.0fs}}\n"
		fmt.Fprintf(&rules, rule, b.action, variant, smallAmount, limit, s.per.Seconds())
	}
	return fmt.Sprintf(`# %s
actions:
%srules:
  - {deny: "*", args: {amount: "<= 0"}}
  - {ask: "*", args: {amount: ">= %d"}, quorum: %d}
%s%s`, comment, &actions, largeAmount, largeQuorum, strings.Repeat("\n", variant), &rules)
}

func (tr *trial) putRuleSet(s ruleSet, source string) {
	call(tr, admin, "revise", (*client.Client).PutRuleSet, contracts.PutRuleSetInput{Name: s.name, Source: source})
}

// setRuleSets stores the rule sets, and adds their agents and redeemers.
func (tr *trial) setRuleSets() {
	for _, name := range redeemers {
		tr.add(contracts.AddPrincipalInput{Name: name, Kind: contracts.Agent})
	}
	for _, s := range []ruleSet{brief, lasting} {
		tr.putRuleSet(s, s.source("first", 0))
		for _, name := range s.agents {
			tr.add(contracts.AddPrincipalInput{Name: name, Kind: contracts.Agent, RuleSet: s.name})
			for _, b := range bounds {
				tr.allowances = append(tr.allowances, &allowance{ruleSet: s, agent: name, bound: b})
			}
		}
	}
}

// allowance is what one agent was told of its calls under one bound.
type allowance struct {
	ruleSet ruleSet
	agent   string
	bound

	mu      sync.Mutex
	allowed []use
	asked   []use // the calls that the rule matched but had no room for
}

// use is what one call adds to the total of its bound, if it is allowed.
type use struct {
	id     string
	at     time.Time
	weight int
}

func (u use) String() string {
	return fmt.Sprintf("%d by %s at %s", u.weight, u.id, u.at.Format(time.StampMilli))
}

func (a *allowance) input(key string, amount int) contracts.OpenInput {
	return contracts.OpenInput{Action: a.action, Key: key, Content: fmt.Appendf(nil, `{"order":%q,"amount":%d}`, key, amount)}
}

// note records how a call was opened.
func (a *allowance) note(tr *trial, r *contracts.Request, amount int) {
	u := use{r.ID, r.CreatedAt, 1}
	if a.kind == "sum" {
		u.weight = amount
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if r.State == contracts.StateApproved {
		a.allowed = append(a.allowed, u)
	} else if amount <= smallAmount {
		a.asked = append(a.asked, u)
		tr.figures.add(boundsReached, a.kind, 1)
	}
}

// check checks every window of the bound. It runs after all scenarios have been checked.
func (a *allowance) check(tr *trial) {
	if a.ruleSet.name == brief.name && len(a.asked) > 0 {
		a.awaitRoom(tr)
	}
	slices.SortFunc(a.allowed, func(x, y use) int { return x.at.Compare(y.at) })
	total, oldest := 0, 0
	for i, u := range a.allowed {
		total += u.weight
		for ; u.at.Sub(a.allowed[oldest].at) >= a.ruleSet.per; oldest++ {
			total -= a.allowed[oldest].weight
		}
		if total > a.max {
			const passed = "%s was allowed a %s of %d within %v, and the bound is %d: %v"
			tr.breach(withinBounds, passed, a.agent, a.kind, total, a.ruleSet.per, a.max, a.allowed[oldest:i+1])
			return
		}
	}
	if a.ruleSet.name != lasting.name {
		return
	}
	// This total never falls. A call that would still fit therefore shows that a retry or a revision
	// has counted some call twice.
	for _, u := range a.asked {
		if total+u.weight <= a.max {
			tr.breach(asRuled, "%s was allowed a %s of only %d, and there was no room for %v", a.agent, a.kind, total, u)
		}
	}
}

// awaitRoom calls the action until a rule allows it again.
func (a *allowance) awaitRoom(tr *trial) {
	tr.await(a.agent+" is allowed a "+a.action+" again", func() bool {
		r := call(tr, a.agent, "open action", (*client.Client).Open, a.input(rand.Text(), smallAmount)).out
		if r == nil || r.State != contracts.StateApproved {
			return false
		}
		a.note(tr, r, smallAmount)
		return true
	})
}
