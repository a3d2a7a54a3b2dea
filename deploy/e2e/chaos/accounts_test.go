//go:build chaos

package chaos

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

// longRun is the length from which a trial waits until every deposit of a killed process has become
// unknown, which takes up to a minute. A shorter trial counts such a deposit as in flight until its deadline.
const longRun = 3 * time.Minute

// markerTask is the task of the calls that mark a place in the event stream.
const markerTask = "marker"

// movement is an amount that was added to an account, or to its cap.
type movement struct {
	account
	at     time.Time
	amount int
}

// statement is what the server reports about a budget.
type statement struct {
	months []contracts.Spend // A trial may run across the end of a month.
	listed map[string]contracts.ModelCall
}

func (m *metered) statement() statement {
	s := statement{listed: map[string]contracts.ModelCall{}}
	for _, month := range slices.Compact([]string{m.began.UTC().Format("2006-01"), time.Now().UTC().Format("2006-01")}) {
		if spend := call(m.trial, admin, "read", (*client.Client).Spend, contracts.SpendInput{Name: m.name, Period: month, Limit: 5000}).out; spend != nil {
			s.months = append(s.months, *spend)
		}
	}
	for in := (contracts.ListCallsInput{Name: m.name, Limit: 500}); ; {
		page := cmp.Or(call(m.trial, admin, "read", (*client.Client).ListCalls, in).out, &contracts.Page[contracts.ModelCall]{})
		for _, c := range page.Items {
			s.listed[c.ID] = c
		}
		if page.Next == "" {
			return s
		}
		in.Cursor = page.Next
	}
}

// audit has the server's statement, its events and the provider's records, all of the same moment.
type audit struct {
	*metered
	statement
	events   map[string][]contracts.Event // by the id of a call or of a request for a top-up
	received map[string]modelCall

	sums  map[account]sums
	taken []movement // At any time, the accounts held at least the sum of the movements until then.
}

// sums is the model's form of [contracts.Spending].
type sums struct{ Spent, InFlight, Unknown, Calls int }

func (s sums) plus(o sums) sums {
	return sums{s.Spent + o.Spent, s.InFlight + o.InFlight, s.Unknown + o.Unknown, s.Calls + o.Calls}
}

func sumsOf(s contracts.Spending) sums {
	return sums{whole(s.Spent), whole(s.InFlight), whole(s.Unknown), int(s.Calls)}
}

// check does the budget's sums again, from what the provider, the hosts and the operators saw.
func (m *metered) check() {
	a, long := &audit{metered: m, sums: map[account]sums{}}, time.Since(m.began) > longRun
	if !m.await("the accounts of "+m.name+" come to rest", func() bool { return a.observe(long) }) {
		return
	}
	ids := slices.Concat(slices.Collect(maps.Keys(a.received)), slices.Collect(maps.Keys(a.listed)))
	for id, events := range a.events {
		if events[0].Subject == id {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		a.checkCall(id)
	}
	for _, r := range m.reservations {
		a.enter(r.account, sums{Spent: r.amount})
		a.taken = append(a.taken, r)
	}
	a.checkTopUps()
	a.checkSpend()
	a.checkCaps()
}

// observe reports whether it has read everything while the accounts did not change, and no deposit was due.
func (a *audit) observe(long bool) bool {
	a.statement = a.metered.statement()
	for _, c := range a.listed {
		if c.State == contracts.CallInFlight && (long || c.Deadline.Before(time.Now())) {
			return false
		}
	}
	// A call that costs nothing fits under any cap, and its event follows all earlier events of the budget.
	marker := &modelCall{account: account{a.agents[0], markerTask}, ending: overloaded}
	if a.send(marker, modelAPIs[0], false) != statusOverloaded {
		return false
	}
	id := a.vendor.idOf(marker)
	a.await("the stream shows the end of call "+id, func() bool { return len(a.stream.of(id)) > 0 })
	a.events, a.received = map[string][]contracts.Event{}, a.vendor.received(a.agents)
	for _, e := range a.stream.ofMetered(a.name) {
		record := cmp.Or(e.Data.AuthorityRef, e.Subject)
		a.events[record] = append(a.events[record], e)
	}
	return reflect.DeepEqual(a.statement, a.metered.statement())
}

// enter adds figures to a task and to the total.
func (a *audit) enter(task account, s sums) {
	a.sums[task], a.sums[account{}] = a.sums[task].plus(s), a.sums[account{}].plus(s)
}

// callCourses has each sequence of states that a call's events may show.
var callCourses = []string{"", "settled", "refunded", "unknown", "unknown settled", "unknown refunded", "unknown reconciled"}

// entry returns what the server says about a call, and checks that its events and the list agree.
func (a *audit) entry(id string) (c contracts.ModelCall, exists bool) {
	listed, isListed := a.listed[id]
	c, exists = listed, isListed
	c.State = contracts.CallInFlight
	var course []string
	for _, e := range a.events[id] {
		d := e.Data
		c, exists = contracts.ModelCall{Principal: d.Owner, Task: d.Task, State: contracts.CallState(d.State), Deposit: d.Deposit, Cost: d.Amount}, true
		course = append(course, d.State)
	}
	mustBeListed := exists && c.State != contracts.CallSettled && c.State != contracts.CallRefunded
	agrees := listed.State == c.State && listed.Deposit == c.Deposit && listed.Cost == c.Cost
	if !slices.Contains(callCourses, strings.Join(course, " ")) || isListed != mustBeListed || (isListed && !agrees) {
		a.breach(countedOnce, "call %s is listed as %s, and its events are %s", id, printable(listed), printable(a.events[id]))
	}
	return c, exists
}

// checkCall compares a call's entry with what the provider and the operators did, and adds it to the sums.
func (a *audit) checkCall(id string) {
	entry, exists := a.entry(id)
	c, reached := a.received[id]
	payer, deposit, cost := account{entry.Principal, entry.Task}, whole(entry.Deposit), whole(entry.Cost)
	if reached && (!exists || payer != c.account || deposit != c.deposit || a.listed[id].At.After(c.reached)) {
		a.breach(deposited, "call %s of %v reached the provider with a limit of %d, and its entry is %s", id, c.account, c.deposit, printable(entry))
		return
	}
	var share sums
	var freed time.Time // The deposit was held at least until this time.
	right := true
	switch entry.State {
	case contracts.CallInFlight:
		share = sums{InFlight: deposit, Calls: 1}
	case contracts.CallUnknown:
		share = sums{Unknown: deposit, Calls: 1}
	case contracts.CallSettled:
		share, freed = sums{Spent: cost, Calls: 1}, c.released
		right = !c.released.IsZero() && c.ending != overloaded && cost == c.cost
	case contracts.CallRefunded:
		freed, right = c.released, cost == 0 && (!reached || (c.ending == overloaded && !c.released.IsZero()))
	case contracts.CallReconciled:
		share, freed, right = sums{Spent: cost, Calls: 1}, c.reconciled, slices.Contains(c.offered, cost)
	}
	if !right {
		a.breach(countedOnce, "call %s was to be %s at a cost of %d, and its entry is %s", id, cmp.Or(c.ending, "unsent"), c.cost, printable(entry))
	}
	if slices.ContainsFunc(c.confirmed, func(n int) bool { return entry.State != contracts.CallReconciled || n != cost }) {
		a.breach(nothingLost, "call %s was reconciled at %v, and its entry is %s", id, c.confirmed, printable(entry))
	}
	a.enter(payer, share)
	if reached {
		a.taken = append(a.taken, movement{payer, c.reached, deposit})
	}
	if reached && !freed.IsZero() {
		a.taken = append(a.taken, movement{payer, freed, share.Spent - deposit})
	}
	if !reached {
		a.figures.add(depositsSeen, string(entry.State)+" and never received", 1)
	} else if payer.task != markerTask {
		a.figures.add(depositsSeen, string(entry.State), 1)
	}
}

// checkTopUps checks that each decision has one event, and that no other request raised a cap.
func (a *audit) checkTopUps() {
	for id, events := range a.events {
		if events[0].Subject == id {
			continue
		}
		want, last := []contracts.EventType{contracts.EventTopUpAsked}, events[len(events)-1]
		grant, decided := a.grants[id]
		if grant.amount > 0 {
			want = append(want, contracts.EventTopUpGranted)
		} else if decided {
			want = append(want, contracts.EventTopUpRefused)
		}
		same := slices.EqualFunc(events, want, func(e contracts.Event, t contracts.EventType) bool { return e.Type == t })
		if !same || (grant.amount > 0 && whole(last.Data.Amount) != grant.amount) {
			a.breach(countedOnce, "request %s allowed %d, and its events are %s", id, grant.amount, printable(events))
		}
	}
}

// limit returns an account's cap after the given sum of grants.
func (a *audit) limit(of account, granted int) int {
	if of == (account{}) {
		return a.total*len(a.months) + granted
	}
	return taskCap + granted
}

// checkSpend compares the server's report with the model's sums and caps.
func (a *audit) checkSpend() {
	granted := map[account]int{}
	for _, grant := range a.grants {
		granted[grant.account] += grant.amount
	}
	reported, total, complete := map[account]sums{}, 0, true
	for _, month := range a.months {
		reported[account{}] = reported[account{}].plus(sumsOf(month.Spending))
		total, complete = total+whole(month.Total), complete && month.Tasks == len(month.ByTask)
		for _, t := range month.ByTask {
			task := account{t.Principal, t.Task}
			reported[task] = reported[task].plus(sumsOf(t.Spending))
			if want := a.limit(task, granted[task]); t.Principal != host && whole(t.Cap) != want {
				a.breach(countedOnce, "the cap of %v is %s, and operators raised it to %d", task, t.Cap, want)
			}
		}
	}
	if want := a.limit(account{}, granted[account{}]); total != want {
		a.breach(countedOnce, "the total of %s is %d, and operators raised it to %d", a.name, total, want)
	}
	compared := slices.Collect(maps.Keys(reported))
	if complete {
		compared = slices.AppendSeq(compared, maps.Keys(a.sums))
	}
	for _, of := range compared {
		s := a.sums[of]
		if reported[of] != s {
			a.breach(countedOnce, "the budget %s reports %+v for %v, and the calls and dispatches add up to %+v", a.name, reported[of], of, s)
		}
		if limit := a.limit(of, granted[of]); s.Spent+s.InFlight+s.Unknown > limit {
			a.breach(withinCaps, "the budget %s ends with %+v for %v, whose cap is %d", a.name, s, of, limit)
		}
	}
}

// checkCaps replays the trial by the test's own clock. A deposit counts from when its call reached the
// provider until the earliest moment at which the server could know the cost, and a grant counts from before
// its verdict was sent. No call costs more than its deposit, so an account that is above its cap at any moment
// of this replay was above it in the server too.
func (a *audit) checkCaps() {
	byTime := func(a, b movement) int { return a.at.Compare(b.at) }
	grants := slices.SortedFunc(maps.Values(a.grants), byTime)
	slices.SortStableFunc(a.taken, byTime)
	taken, granted := map[account]int{}, map[account]int{}
	for _, move := range a.taken {
		for ; len(grants) > 0 && !grants[0].at.After(move.at); grants = grants[1:] {
			granted[grants[0].account] += grants[0].amount
		}
		for _, of := range []account{move.account, {}} {
			taken[of] += move.amount
			if limit := a.limit(of, granted[of]); move.amount > 0 && taken[of] > limit {
				const text = "at %s, %v began work for %d under %s, which brought %v to %d of %d"
				a.breach(withinCaps, text, move.at.Format(time.StampMilli), move.account, move.amount, a.name, of, taken[of], limit)
			}
		}
	}
}
