package index

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
	"unique"

	"github.com/countersign/countersign/contracts"
)

// These limit the lists of an overview.
const (
	maxDeciders = 50
	maxRules    = 20
)

// Overview returns the figures about the requests that by may see. It covers the newest limit resolutions of the period.
func (x *Index) Overview(by contracts.Principal, in contracts.OverviewInput, now time.Time, limit int) (o contracts.Overview) {
	var ages []int64
	x.scan(QueueFilter{By: by}, func(w *waiting) { ages = append(ages, max(now.UnixMilli()-w.pendingMS, 0)) })
	o.Pending = waitingTimes(ages)

	type use struct{ counted, timed bool }
	useOf := memoize(func(c decisionClass) use { return use{c.state != "" && c.teams.SeenBy(&by, c.owner), c.byVote()} })
	counts := map[unique.Handle[decisionClass]]int{}
	var waits []int64
	var oldestMS int64
	for _, d := range slices.Backward(x.allDecisions()) {
		if !d.within(in.Since, in.Until) || !useOf(d.class).counted {
			continue
		}
		if o.Resolved == limit {
			o.CutAt = time.UnixMilli(oldestMS).UTC()
			break
		}
		o.Resolved++
		counts[d.class]++
		oldestMS = d.AtMS
		if useOf(d.class).timed {
			waits = append(waits, d.waitedMS)
		}
	}
	o.Decided = waitingTimes(waits)

	deciders, rules := deciderTallies{}, ruleTallies{}
	for class, n := range counts {
		c := class.Value()
		switch {
		case c.byVote():
			deciders.add(c, n)
		case c.ByRule || c.ByTimer || c.state == contracts.StateDenied:
			o.Automatic += n
		case c.state == contracts.StateExpired:
			o.Expired += n
		default:
			o.Withdrawn += n
		}
		if c.actionOf != "" && !c.ByRule && !c.Escalated {
			rules.add(c, n)
		}
	}
	o.Deciders = deciders.most()
	o.Rules = rules.most(func(contracts.RuleTally) bool { return true })
	o.AlwaysApproved = rules.most(func(r contracts.RuleTally) bool { return r.Rule != "" && r.Approved == r.Asked })
	return o
}

// byVote reports whether a person's vote resolved the request.
func (c decisionClass) byVote() bool {
	voted := c.state == contracts.StateApproved || c.state == contracts.StateRejected || c.state == contracts.StateChangesRequested
	return voted && c.Voters != ""
}

// waitingTimes sorts times, and describes them.
func waitingTimes(times []int64) contracts.WaitingTimes {
	if len(times) == 0 {
		return contracts.WaitingTimes{}
	}
	slices.Sort(times)
	percentile := func(p int) int64 { return times[(len(times)*p+99)/100-1] }
	return contracts.WaitingTimes{Count: len(times), MedianMS: percentile(50), P90MS: percentile(90), LongestMS: percentile(100)}
}

// deciderTallies has a tally for each person's name.
type deciderTallies map[string]contracts.DeciderTally

func (all deciderTallies) add(c decisionClass, n int) {
	voters := strings.Fields(c.Voters)
	for i, name := range voters {
		t := all[name]
		t.Name = name
		switch {
		case i < len(voters)-1 || c.state == contracts.StateApproved: // Any other verdict resolves a request, so it is last.
			t.Approved += n
		case c.state == contracts.StateRejected:
			t.Rejected += n
		default:
			t.ChangesRequested += n
		}
		all[name] = t
	}
}

func (all deciderTallies) most() []contracts.DeciderTally {
	list := slices.AppendSeq([]contracts.DeciderTally{}, maps.Values(all))
	votes := func(t contracts.DeciderTally) int { return t.Approved + t.Rejected + t.ChangesRequested }
	slices.SortFunc(list, func(a, b contracts.DeciderTally) int { return cmp.Or(votes(b)-votes(a), cmp.Compare(a.Name, b.Name)) })
	return list[:min(len(list), maxDeciders)]
}

// ruleTallies has a tally for each pair of a rule set's name and a rule's text.
type ruleTallies map[[2]string]contracts.RuleTally

func (all ruleTallies) add(c decisionClass, n int) {
	key := [2]string{c.actionOf, c.Rule}
	t := all[key]
	t.RuleSet, t.Rule, t.Asked = c.actionOf, c.Rule, t.Asked+n
	switch {
	case !c.byVote():
		t.Undecided += n
	case c.state != contracts.StateApproved:
		t.Refused += n
	case c.Edited:
		t.Edited += n
	default:
		t.Approved += n
	}
	all[key] = t
}

func (all ruleTallies) most(wanted func(contracts.RuleTally) bool) []contracts.RuleTally {
	list := []contracts.RuleTally{}
	for _, t := range all {
		if wanted(t) {
			list = append(list, t)
		}
	}
	slices.SortFunc(list, func(a, b contracts.RuleTally) int {
		return cmp.Or(b.Asked-a.Asked, cmp.Compare(a.RuleSet, b.RuleSet), cmp.Compare(a.Rule, b.Rule))
	})
	return list[:min(len(list), maxRules)]
}
