package gateway

import (
	"context"
	"crypto/sha256"
	"errors"
	"net/http"
	"strings"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/command"
	"github.com/countersign/countersign/services/internal/quota"
)

const (
	// requestBytes is what a request counts as, in addition to its body, towards a principal's
	// limit on unanswered calls. It allows for the request's connection, and lets about 4,000
	// requests fit in the limit.
	requestBytes = 14 << 10

	// newTokenChecks limits how many tokens that this gateway has not seen before are checked at
	// once.
	newTokenChecks = 16
)

// admit authenticates the caller of r, and counts the request against the caller's limits. The
// request's body may be up to maxBody bytes. If admit succeeds, the caller must call call.Leave.
//
// Checking a token costs a read. A token that has passed a check before is therefore counted
// against its principal's limits before it is checked again. Other tokens, which anybody can make
// up, wait in a separate queue.
func (g *Gateway) admit(r *http.Request, maxBody int) (caller contracts.Principal, call *quota.Call, err error) {
	token, err := bearer(r)
	if err != nil {
		return caller, nil, err
	}
	size := requestBytes + maxBody
	if r.ContentLength >= 0 && r.ContentLength < int64(maxBody) {
		size = requestBytes + int(r.ContentLength)
	}
	name, _ := contracts.TokenName(token) // the check below refuses a malformed token
	sum := sha256.Sum256([]byte(token))
	if passed, _ := g.passed.Load(name); passed != sum {
		if caller, err = g.checkNewToken(r); err != nil {
			return caller, nil, err
		}
		g.passed.Store(name, sum)
	}
	if call, err = g.quotas.Enter(name, size); err != nil {
		g.env.Meter.Refused("http", err)
		return caller, nil, err
	}
	if caller.Name == "" {
		caller, err = g.caller(r)
	}
	if errors.Is(err, contracts.Unauthenticated) {
		g.passed.CompareAndDelete(name, sum) // an old token must not use up the new token's allowance
	}
	if err != nil {
		call.Leave()
	}
	return caller, call, err
}

func (g *Gateway) checkNewToken(r *http.Request) (contracts.Principal, error) {
	ctx, cancel := context.WithTimeout(r.Context(), command.Timeout)
	defer cancel()
	if g.newTokens.Acquire(ctx, 1) != nil {
		return contracts.Principal{}, contracts.RateLimited.Errorf("too many tokens are waiting to be checked; try again")
	}
	defer g.newTokens.Release(1)
	return g.caller(r)
}

// caller returns the principal whose token r carries.
func (g *Gateway) caller(r *http.Request) (contracts.Principal, error) {
	token, err := bearer(r)
	if err != nil {
		return contracts.Principal{}, err
	}
	ctx, cancel := context.WithTimeout(r.Context(), command.Timeout)
	defer cancel()
	p, err := g.directory.Authenticate(ctx, token)
	return p.Principal, err
}

func bearer(r *http.Request) (string, error) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return "", contracts.Unauthenticated.Errorf("send a token, as Authorization: Bearer <token>")
	}
	return strings.TrimSpace(token), nil
}
