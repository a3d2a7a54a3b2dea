//go:build chaos

package chaos

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
	"github.com/countersign/countersign/pkg/client"
)

const (
	// Each task of a metered budget may spend taskCap, and a person is asked for topUp more.
	taskCap, topUp = 12, 10

	// A call waits for a person for topUpWait, and its caller hangs up after patience.
	topUpWait, patience = 2 * time.Second, 3 * time.Second

	// sharedTask is the task that all scenarios may use. Its top-ups are never refused.
	sharedTask = "shared"

	// Some calls in the shared task have largeDeposit. The deposits of a killed process can fill a total for a
	// minute, and smaller calls then wait for them. A large call asks a person, and so keeps the budget in use.
	largeDeposit = 100
)

// account names a principal's task. The zero account is the budget's total.
type account struct{ principal, task string }

func (a account) String() string {
	if a == (account{}) {
		return "the total"
	}
	return "the task " + a.task + " of " + a.principal
}

// metered is a budget that pays for model calls and for lineages, with all that was observed of it.
type metered struct {
	*trial
	name       string
	total      int // for each month
	totalRises int // Operators refuse to raise the total after this many grants.
	began      time.Time
	agents     []string
	tokens     map[string]string

	mu           sync.Mutex
	grants       map[string]movement // by request
	reservations []movement
}

// setMeteredBudgets sets a budget whose total is never reached, one whose total is raised again and
// again, and one whose total is raised once and then refused.
func (tr *trial) setMeteredBudgets() {
	const plenty = 1_000_000_000
	tr.budgets = []*metered{{name: "roomy", total: plenty}, {name: "tight", total: 40, totalRises: plenty}, {name: "closing", total: 20, totalRises: 1}}
	for _, m := range tr.budgets {
		m.trial, m.began, m.tokens, m.grants = tr, time.Now(), map[string]string{}, map[string]movement{}
		call(tr, admin, "set", (*client.Client).PutBudget, contracts.PutBudgetInput{
			Name: m.name, Currency: "USD", Catalogue: "models", Amount: decimal(taskCap), TopUp: decimal(topUp),
			Total: contracts.Total{Amount: decimal(m.total), Per: contracts.PerMonth}, WaitMS: new(topUpWait.Milliseconds()),
		})
		m.agents = []string{m.name + "-agent-1", m.name + "-agent-2"}
		for _, name := range m.agents {
			m.tokens[name] = tr.enrol(contracts.AddPrincipalInput{Name: name, Kind: contracts.Agent, Budget: m.name})
		}
	}
}

func decimal(n int) contracts.Decimal { return contracts.Decimal(strconv.Itoa(n)) }

// callModels has an agent make rounds of parallel calls in one task, while a host may dispatch a node
// under the same total. The budget's accounts are checked as a whole, by [metered.check].
func callModels(tr *trial, name string, random *rand.Rand) (check func()) {
	m := tr.budgets[pick(random, 0, 0, 1, 1, 1, 2)]
	payer := account{pick(random, m.agents...), pick(random, name, name, name, name, sharedTask)}
	var lineages []*string
	for round := range 2 {
		var rivals []func()
		for range pick(random, 2, 3, 4) {
			rivals = append(rivals, m.planCall(payer, random))
		}
		if random.IntN(2) == 0 {
			id, cost := new(string), pick(random, 3, 7, taskCap)
			lineages = append(lineages, id)
			rivals = append(rivals, func() { *id = m.dispatch(fmt.Sprint(name, "-", round), cost) })
		}
		race(rivals...)
	}
	return func() {
		for _, id := range lineages {
			tr.checkEvents(*id, (*client.Client).LineageHistory)
		}
	}
}

// modelAPI is a metered operation. Its body takes the output limit, whether to stream, and the prompt.
type modelAPI struct{ name, path, body string }

var modelAPIs = []modelAPI{
	{"messages", "anthropic/v1/messages", `{"model":"chat","max_tokens":%d,"stream":%t,"messages":[{"role":"user","content":%q}]}`},
	{"chat", "openai/v1/chat/completions", `{"model":"chat","max_completion_tokens":%d,"stream":%t,"messages":[{"role":"user","content":%q}]}`},
	{"responses", "openai/v1/responses", `{"model":"chat","max_output_tokens":%d,"stream":%t,"input":%q}`},
}

// planCall returns a function that makes one call, and may then have operators reconcile it. While the
// server is down, the function repeats the request, and each repeat is a new call.
func (m *metered) planCall(payer account, random *rand.Rand) func() {
	plan := modelCall{
		account: payer, deposit: pick(random, 2, 3, 5, 5, 8), takes: between(random, 0, 600*time.Millisecond),
		ending: pick(random, completed, completed, completed, completed, completed, abandoned, brokenOff, overloaded, timedOut),
	}
	plan.cost = 1 + random.IntN(plan.deposit)
	if payer.task == sharedTask && random.IntN(3) == 0 {
		plan.deposit = largeDeposit
	}
	api, streamed, reconciles := pick(random, modelAPIs...), random.IntN(2) == 0, random.IntN(2) == 0
	kind := api.name
	if streamed {
		kind += " streamed"
	}
	return func() {
		for giveUp := time.Now().Add(patience); time.Now().Before(giveUp) && m.ctx.Err() == nil; m.pass(250 * time.Millisecond) {
			c := new(plan)
			status := m.send(c, api, streamed)
			if status == 0 {
				m.figures.add(callsUnanswered, "model", 1)
			} else {
				m.count("model", contracts.Code(fmt.Sprint("HTTP ", status)))
			}
			id := m.vendor.idOf(c)
			if id != "" {
				m.figures.add(modelCallsSeen, kind, 1)
			}
			if id != "" && reconciles && status != http.StatusOK {
				m.reconcile(c, id)
			}
			if id != "" || status != 0 {
				return
			}
		}
	}
}

// modelTransport sends each request once, on a connection of its own.
var modelTransport = &http.Transport{DisableKeepAlives: true}

// send makes a call through any replica. It returns the status, or 0 if no whole answer arrived or the
// server was unavailable.
func (m *metered) send(c *modelCall, api modelAPI, streamed bool) int {
	ctx, hangUp := context.WithTimeout(m.ctx, patience+4*time.Duration(m.callers.usual.Load()))
	defer hangUp()
	body := fmt.Sprintf(api.body, c.deposit, streamed, m.vendor.expect(c))
	url := m.modelURLs[rand.N(len(m.modelURLs))] + contracts.ModelsPath + api.path
	request := rig.Got(http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(body)))(m.t)
	request.Header.Set("Authorization", "Bearer "+m.tokens[c.principal])
	request.Header.Set(contracts.TaskHeader, c.task)
	if c.ending == abandoned {
		go func() {
			select {
			case <-c.arrived:
				m.pass(c.takes * 3 / 4) // A brief call may still end before the server notices.
				hangUp()
			case <-ctx.Done():
			}
		}()
	}
	response, err := modelTransport.RoundTrip(request)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode == http.StatusBadGateway || response.StatusCode == http.StatusServiceUnavailable {
		return 0
	}
	m.checkAnswer(c, response, text)
	return response.StatusCode
}

// checkAnswer checks that a whole answer agrees with what the provider did.
func (m *metered) checkAnswer(c *modelCall, response *http.Response, text []byte) {
	id, status := m.vendor.idOf(c), response.StatusCode
	want := map[ending]int{completed: http.StatusOK, abandoned: http.StatusOK, overloaded: statusOverloaded, timedOut: http.StatusGatewayTimeout}
	refused := id == "" && (status == http.StatusPaymentRequired || status == http.StatusTooManyRequests)
	passedOn := id != "" && status == want[c.ending] && response.Header.Get(contracts.CallHeader) == id
	if !refused && !passedOn {
		m.breach(noSurprise, "a call that was to be %s has the id %q at the provider, and its caller got %d: %s", c.ending, id, status, text)
	}
}

// reconcile has two operators race to record different costs for a call that may be unknown.
func (m *metered) reconcile(c *modelCall, id string) {
	offer := func(operator string, cost int) {
		m.vendor.update(c, func(h *callHistory) {
			h.offered = append(h.offered, cost)
			if h.reconciled.IsZero() {
				h.reconciled = time.Now()
			}
		})
		in := contracts.ReconcileCallInput{Name: m.name, ID: id, Cost: decimal(cost), Evidence: "the provider's records"}
		if rival(m.trial, operator, "reconcile", (*client.Client).ReconcileCall, in, contracts.WrongState, contracts.NotFound).ok() {
			m.vendor.update(c, func(h *callHistory) { h.confirmed = append(h.confirmed, cost) })
		}
	}
	m.pass(c.takes) // The server settles a call after it has answered, and the operators race with that too.
	race(func() { offer(operators[0], c.cost) }, func() { offer(operators[1], c.cost-1) })
}

// dispatch starts a lineage of one node, tries twice to dispatch it, and returns the lineage's id.
func (m *metered) dispatch(task string, cost int) string {
	plan := client.InOrder(task, client.Try{Candidate: "model", Usage: contracts.Usage{Request: decimal(cost)}})
	start := contracts.StartInput{Budget: m.name, TaskFingerprint: task, Proposals: []contracts.Proposal{plan}, Key: task}
	l := call(m.trial, host, "start", (*client.Client).StartLineage, start).out
	if l == nil {
		return ""
	}
	permit := call(m.trial, host, "permit", (*client.Client).Permit, l.ID).out
	if permit == nil {
		return l.ID
	}
	in := contracts.DispatchInput{ID: l.ID, Permit: permit.ID, Key: task}
	for range 2 {
		r := call(m.trial, host, "dispatch", (*client.Client).Dispatch, in, contracts.OverBudget, contracts.Expired)
		if r.ok() {
			m.reserve(task, cost)
			return l.ID
		}
		m.figures.add(dispatchesSeen, "refused by a total", 1)
		m.pass(topUpWait / 4)
	}
	// An attempt that got no answer may take effect until the lineage is cancelled.
	rival(m.trial, host, "cancel", (*client.Client).CancelLineage, contracts.CancelLineageInput{ID: l.ID}, contracts.WrongState)
	if ended := call(m.trial, host, "read", (*client.Client).GetLineage, l.ID).out; ended != nil && whole(ended.Authority.Committed) != 0 {
		m.reserve(task, cost)
	}
	return l.ID
}

func (m *metered) reserve(task string, cost int) {
	m.figures.add(dispatchesSeen, "under a total", 1)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.reservations = append(m.reservations, movement{account{host, task}, time.Now(), cost})
}
