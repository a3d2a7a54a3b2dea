//go:build chaos

package chaos

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
	"github.com/countersign/countersign/internal/datadir"
	"github.com/countersign/countersign/pkg/client"
)

const agent, host, admin = "agent", "host", "admin"

// poll is the verb of a call that is repeated until something has happened, and that the
// server may hold for pollFor.
const poll, pollFor = "poll", 2 * time.Second

var operators = []string{"operator-1", "operator-2", "operator-3"}

// orderedAtOnce limits the erasures and new legal holds that are asked for concurrently. The server stores them one at a
// time, and refuses those that wait too long. In a large crowd, an unlucky one could be refused for minutes.
const orderedAtOnce = 16

// callers has several clients for each principal: over HTTP, and then over NATS.
type callers struct {
	clients  map[string][]*client.Client
	ordered  chan struct{} // has a value for each erasure or new legal hold that is asked for
	checking atomic.Bool   // calls are no longer counted
	usual    atomic.Int64  // a moving average of how long an answer takes
}

// prepare connects the principals, and sets what the scenarios need.
func (tr *trial) prepare() {
	tr.awaitProcesses()
	tr.mustGoOn()
	tr.callers.clients, tr.callers.ordered = map[string][]*client.Client{}, make(chan struct{}, orderedAtOnce)
	tr.callers.checking.Store(true)
	defer tr.callers.checking.Store(false)
	for _, name := range []string{admin, agent, host} {
		tr.connect(name, tr.token(name))
	}
	for _, name := range operators {
		tr.add(contracts.AddPrincipalInput{Name: name, Kind: contracts.Operator})
	}
	tr.setBudget()
	tr.setMeteredBudgets()
	tr.setRuleSets()
	tr.mustGoOn()
}

// add adds a principal, and connects it.
func (tr *trial) add(in contracts.AddPrincipalInput) { tr.connect(in.Name, tr.enrol(in)) }

// enrol adds a principal, and returns its token.
func (tr *trial) enrol(in contracts.AddPrincipalInput) string {
	added := call(tr, admin, "add", (*client.Client).AddPrincipal, in, contracts.WrongState, contracts.KeyConflict)
	if !added.ok() { // the answer with its token was lost
		added = call(tr, admin, "rotate", (*client.Client).RotateToken, in.Name)
	}
	tr.mustGoOn()
	return added.out.Token
}

func (tr *trial) mustGoOn() {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	if len(tr.breaches) > 0 {
		tr.t.Fatalf("the system does not start: %v", tr.breaches)
	}
}

func (tr *trial) token(name string) string { return rig.Got(datadir.Dir(tr.data).Token(name))(tr.t) }

func (tr *trial) connect(name, token string) {
	for _, url := range slices.Concat(tr.httpURLs, []string{tr.natsURL, tr.natsURL, tr.natsURL}) {
		tr.await(name+" connects to "+url, func() bool {
			c, err := client.Connect(tr.ctx, url, token, rig.Trusting(tr.t, tr.data))
			if err == nil {
				tr.t.Cleanup(c.Close)
				tr.callers.clients[name] = append(tr.callers.clients[name], c)
			}
			return err == nil
		})
	}
	tr.mustGoOn()
}

// reply is how a call ended.
type reply[Out any] struct {
	out  *Out
	code contracts.Code // of a refusal; Unavailable if the trial was abandoned

	record string // the id of the record that a refusal is about

	// first is when the first attempt began. If that is before began, an attempt got
	// no answer, and may take effect at any time.
	first, began, ended time.Time
}

func (r reply[Out]) ok() bool { return r.code == "" }

// call repeats a call until it is answered, each time through any of the principal's clients. Its
// first attempts have short timeouts, so a retry may overtake the attempt before it. An unexpected
// error code is a breach.
func call[In, Out any](tr *trial, as, verb string, method func(*client.Client, context.Context, In) (*Out, error), in In, expected ...contracts.Code) (r reply[Out]) {
	if verb == "erase" || verb == "add_legal_hold" {
		tr.callers.ordered <- struct{}{}
		defer func() { <-tr.callers.ordered }()
	}
	clients, counted := tr.callers.clients[as], !tr.callers.checking.Load()
	timeout := 500*time.Millisecond + 4*time.Duration(tr.callers.usual.Load())
	if !counted {
		timeout = rig.WaitLimit
	} else if verb == poll {
		timeout, counted = timeout+pollFor, false
	}
	var err error
	if !tr.await(verb+" is answered: "+as, func() bool {
		ctx, cancel := context.WithTimeout(tr.ctx, timeout)
		defer cancel()
		r.began = time.Now()
		r.out, err = method(clients[rand.N(len(clients))], ctx, in)
		r.first, r.ended = cmp.Or(r.first, r.began), time.Now()
		if errors.Is(err, context.DeadlineExceeded) {
			timeout += time.Second
		} else if !errors.Is(err, client.ErrUnavailable) {
			return true
		}
		if counted {
			tr.figures.add(callsUnanswered, verb, 1)
		}
		return false
	}) {
		return reply[Out]{code: contracts.Unavailable}
	}
	if problem, refused := errors.AsType[*contracts.Problem](err); refused {
		r.code, r.record = problem.Code, problem.RecordID
	} else if err != nil {
		r.code = "other"
	}
	if err != nil && !slices.Contains(expected, r.code) {
		tr.breach(noSurprise, "%s by %s, of %s: %v", verb, as, printable(in), err)
	}
	if counted {
		tr.callers.usual.Add((int64(r.ended.Sub(r.began)) - tr.callers.usual.Load()) / 100)
		tr.count(verb, r.code)
	}
	return r
}

func (tr *trial) count(verb string, code contracts.Code) {
	tr.answered.Add(1)
	tr.figures.add(callsAnswered, verb, 1)
	tr.figures.add(callsByOutcome, cmp.Or(string(code), "ok"), 1)
}

// waitFor is await, for a condition that polls. It is one operation, however often it asks.
func (tr *trial) waitFor(what string, condition func() bool) {
	if tr.await(what, condition) && !tr.callers.checking.Load() {
		tr.count("wait", "")
	}
}

// waiting makes a poll of a read that can hold its answer.
func waiting[Out any](read func(*client.Client, context.Context, string, time.Duration) (*Out, error)) func(*client.Client, context.Context, string) (*Out, error) {
	return func(c *client.Client, ctx context.Context, id string) (*Out, error) { return read(c, ctx, id, pollFor) }
}

// rival is call for an operation that races with others. Its expected errors mean that it lost the
// race.
func rival[In, Out any](tr *trial, as, verb string, method func(*client.Client, context.Context, In) (*Out, error), in In, expected ...contracts.Code) reply[Out] {
	r := call(tr, as, verb, method, in, expected...)
	if slices.Contains(expected, r.code) {
		tr.figures.add(racesLost, verb, 1)
	}
	return r
}

// arrived returns a request that a service has asked for, once it is there, or nil.
func (tr *trial) arrived(as, id string) (r *contracts.Request) {
	tr.waitFor("request "+id+" arrives", func() bool {
		r = call(tr, as, poll, (*client.Client).Get, id, contracts.NotFound).out
		return r != nil
	})
	return r
}

// decide gives a verdict, which may come too late.
func (tr *trial) decide(as string, in contracts.DecideInput) reply[contracts.Request] {
	return rival(tr, as, "decide", (*client.Client).Decide, in, contracts.AlreadyResolved, contracts.Expired, contracts.Stale)
}
