// Package quota keeps each principal within its share of one replica, so that what
// principals have in common is never full of one's calls. It runs on real time, and
// starts afresh with the process.
package quota

import (
	"context"
	"maps"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"github.com/countersign/countersign/contracts"
)

const (
	// overhead is roughly what a command costs beyond its body: in memory while
	// it runs, and on disk, as a record and its events, if it is stored.
	overhead = 2 << 10

	// maxInFlight bounds the memory of one principal's unanswered commands. It
	// has room for about 30,000 waits.
	maxInFlight = 64 << 20

	// A principal's calls are worked on turns at a time. A call takes one more for each
	// turnBytes of its body, so bodies of 1 MiB are parsed one by one.
	turns, turnBytes = 64, 16 << 10
)

// Limiter holds the accounts of the principals that have called lately.
type Limiter struct {
	perSecond int
	perHour   int64

	mu         sync.Mutex
	accounts   map[string]*account
	afterSweep int // by the last sweep
}

type account struct {
	name            string
	inFlight        int // under Book.mu
	commands, bytes *rate.Limiter
	turns           *semaphore.Weighted

	tooFast, tooMany error // made once: refusing a flood must cost less than sending it
}

// NewLimiter returns a book that allows perSecond calls, and perHour stored bytes. Zero is
// no limit, and without perSecond there are no turns either.
func NewLimiter(perSecond int, perHour int64) *Limiter {
	return &Limiter{perSecond: perSecond, perHour: perHour, accounts: map[string]*account{}}
}

// Enter admits a call of the given size, valid or not, or refuses it. It does not wait.
func (b *Limiter) Enter(name string, size int) (*Call, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	a := b.accounts[name]
	if a == nil {
		a = b.open(name)
	}
	if a.inFlight+size+overhead > maxInFlight {
		return nil, a.tooMany
	}
	if b.perSecond > 0 && !a.commands.Allow() {
		return nil, a.tooFast
	}
	a.inFlight += size + overhead
	return &Call{limiter: b, account: a, size: size}, nil
}

func (b *Limiter) open(name string) *account {
	if len(b.accounts) > 2*b.afterSweep+1024 {
		maps.DeleteFunc(b.accounts, func(_ string, a *account) bool { return a.inFlight == 0 && isFull(a.commands) && isFull(a.bytes) })
		b.afterSweep = len(b.accounts)
	}
	a := &account{
		name: name, turns: semaphore.NewWeighted(turns),
		commands: rate.NewLimiter(rate.Limit(b.perSecond), b.perSecond),
		bytes:    rate.NewLimiter(rate.Limit(float64(b.perHour)/3600), int(b.perHour)),
		tooFast:  contracts.RateLimited.Errorf("%s is over %d commands a second (--rate-limit); slow down", name, b.perSecond),
		tooMany:  contracts.RateLimited.Errorf("%s has too many unanswered calls; wait for some to end", name),
	}
	b.accounts[name] = a
	return a
}

func isFull(l *rate.Limiter) bool { return l.Tokens() >= float64(l.Burst()) }

// Call is a call that was admitted. It is for one goroutine, which must Leave.
type Call struct {
	limiter *Limiter
	account *account
	size    int
	turns   int64 // that it holds
}

// TakeTurn returns when the call may be worked on. It waits behind the principal's own calls
// alone, and refuses when its patience is over.
func (c *Call) TakeTurn(ctx context.Context, timeout time.Duration) error {
	if c.limiter.perSecond == 0 {
		return nil
	}
	n := int64(min(1+c.size/turnBytes, turns))
	if !c.account.turns.TryAcquire(n) {
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		if c.account.turns.Acquire(ctx, n) != nil {
			return c.account.tooMany
		}
	}
	c.turns = n
	return nil
}

// EndTurn gives up the call's turn, if it has one.
func (c *Call) EndTurn() {
	if c.turns > 0 {
		c.account.turns.Release(c.turns)
		c.turns = 0
	}
}

// MayStore refuses if the principal has used up its storage.
func (c *Call) MayStore() error {
	if c.limiter.perHour > 0 && c.account.bytes.Tokens() <= 0 {
		return contracts.RateLimited.Errorf("%s has stored over %d bytes in an hour (--storage-limit); try again later", c.account.name, c.limiter.perHour)
	}
	return nil
}

// Stored charges for the call's storage. The account may go into debt.
func (c *Call) Stored() {
	if bytes := c.account.bytes; c.limiter.perHour > 0 {
		bytes.ReserveN(time.Now(), min(c.size+overhead, bytes.Burst()))
	}
}

// Leave ends the call.
func (c *Call) Leave() {
	c.EndTurn()
	c.limiter.mu.Lock()
	defer c.limiter.mu.Unlock()
	c.account.inFlight -= c.size + overhead
}
