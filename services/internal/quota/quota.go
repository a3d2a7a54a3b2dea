// Package quota enforces each principal's limits on one replica, so that the calls of one principal
// cannot use up the resources that all share. It uses real time and not the service's clock, and
// its counts are reset when the process restarts.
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
	// overhead estimates the bytes that a command costs in addition to its body. That cost is
	// memory while the command runs, and disk space for its record and events if it is stored.
	overhead = 2 << 10

	// maxInFlight limits the memory of one principal's unanswered commands. It is enough for about
	// 30,000 waiting calls.
	maxInFlight = 64 << 20

	// A principal's calls in progress may use maxUnits between them. A call uses one unit, plus one
	// for each unitBytes of its body, so bodies of 1 MiB are parsed one at a time.
	maxUnits, unitBytes = 64, 16 << 10
)

// Limiter tracks the usage of the principals that have called recently.
type Limiter struct {
	perSecond int
	perHour   int64

	mu         sync.Mutex
	accounts   map[string]*account
	afterSweep int // the number of accounts that the last sweep left
}

type account struct {
	name            string
	inFlight        int // guarded by Limiter.mu
	commands, bytes *rate.Limiter
	units           *semaphore.Weighted

	// These errors are created once, because refusing a flood must cost less than sending it.
	tooFast, tooMany error
}

// NewLimiter returns a Limiter that allows each principal perSecond calls a second, and perHour
// stored bytes an hour. Zero turns a limit off. If perSecond is zero, calls in progress are not
// limited either.
func NewLimiter(perSecond int, perHour int64) *Limiter {
	return &Limiter{perSecond: perSecond, perHour: perHour, accounts: map[string]*account{}}
}

// Enter admits or refuses a call of the given size, without waiting. Invalid calls count too.
func (l *Limiter) Enter(name string, size int) (*Call, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	a := l.accounts[name]
	if a == nil {
		a = l.open(name)
	}
	if a.inFlight+size+overhead > maxInFlight {
		return nil, a.tooMany
	}
	if l.perSecond > 0 && !a.commands.Allow() {
		return nil, a.tooFast
	}
	a.inFlight += size + overhead
	return &Call{limiter: l, account: a, size: size}, nil
}

func (l *Limiter) open(name string) *account {
	if len(l.accounts) > 2*l.afterSweep+1024 {
		maps.DeleteFunc(l.accounts, func(_ string, a *account) bool { return a.inFlight == 0 && isFull(a.commands) && isFull(a.bytes) })
		l.afterSweep = len(l.accounts)
	}
	a := &account{
		name: name, units: semaphore.NewWeighted(maxUnits),
		commands: rate.NewLimiter(rate.Limit(l.perSecond), l.perSecond),
		bytes:    rate.NewLimiter(rate.Limit(float64(l.perHour)/3600), int(l.perHour)),
		tooFast:  contracts.RateLimited.Errorf("%s is over %d commands a second (--rate-limit); slow down", name, l.perSecond),
		tooMany:  contracts.RateLimited.Errorf("%s has too many unanswered calls; wait for some to end", name),
	}
	l.accounts[name] = a
	return a
}

func isFull(l *rate.Limiter) bool { return l.Tokens() >= float64(l.Burst()) }

// Call is a call that has been admitted. It is not safe for concurrent use, and must be ended with
// Leave.
type Call struct {
	limiter *Limiter
	account *account
	size    int
	units   int64 // the units that the call has acquired
}

// Acquire waits until the call may run. A call waits only for the same principal's other calls, and
// is refused after timeout.
func (c *Call) Acquire(ctx context.Context, timeout time.Duration) error {
	if c.limiter.perSecond == 0 {
		return nil
	}
	n := int64(min(1+c.size/unitBytes, maxUnits))
	if !c.account.units.TryAcquire(n) {
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		if c.account.units.Acquire(ctx, n) != nil {
			return c.account.tooMany
		}
	}
	c.units = n
	return nil
}

// Release gives back the units that the call has acquired, if any.
func (c *Call) Release() {
	if c.units > 0 {
		c.account.units.Release(c.units)
		c.units = 0
	}
}

// MayStore returns an error if the principal has used up its storage limit.
func (c *Call) MayStore() error {
	if c.limiter.perHour > 0 && c.account.bytes.Tokens() <= 0 {
		return contracts.RateLimited.Errorf("%s has stored over %d bytes in an hour (--storage-limit); try again later", c.account.name, c.limiter.perHour)
	}
	return nil
}

// Stored counts the call against the principal's storage limit, even if that exceeds the limit.
func (c *Call) Stored() {
	if bytes := c.account.bytes; c.limiter.perHour > 0 {
		bytes.ReserveN(time.Now(), min(c.size+overhead, bytes.Burst()))
	}
}

// Leave ends the call.
func (c *Call) Leave() {
	c.Release()
	c.limiter.mu.Lock()
	defer c.limiter.mu.Unlock()
	c.account.inFlight -= c.size + overhead
}
