package systemtest

import (
	"fmt"
	"slices"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

func TestPrincipals(t *testing.T) {
	eachTransport(t, func(w *world, as func(string) *client.Client) {
		admin := as("admin")
		add := func(name string) error {
			return failure(admin.AddPrincipal(w.ctx, contracts.AddPrincipalInput{Name: name, Kind: contracts.Operator, Roles: []string{"b", "a", "b"}}))
		}
		for _, name := range []string{"auto-ttl", "delivery", "Upper", "a.b", "*", ""} {
			w.same(w.is(add(name), client.ErrInvalid).Field, "name")
		}
		w.must(add("clerk"))
		p := got(admin.UpdatePrincipal(w.ctx, contracts.UpdatePrincipalInput{Name: "clerk", Email: new("clerk@example.com")}))(w)
		w.same([]any{p.Roles, p.Email}, "[[a b] clerk@example.com]")

		revoked := got(admin.RevokePrincipal(w.ctx, "clerk"))(w)
		w.sameJSON(got(admin.RevokePrincipal(w.ctx, "clerk"))(w), revoked)
		w.is(add("clerk"), client.ErrWrongState)
		w.is(failure(admin.RotateToken(w.ctx, "clerk")), client.ErrWrongState)
		w.is(failure(admin.RevokePrincipal(w.ctx, "admin")), client.ErrForbidden)
		w.is(failure(admin.RevokePrincipal(w.ctx, "nobody")), client.ErrNotFound)

		first := got(as("reviewer").ListPrincipals(w.ctx, contracts.ListPrincipalsInput{Limit: 3}))(w)
		rest := got(admin.ListPrincipals(w.ctx, contracts.ListPrincipalsInput{Cursor: first.Next}))(w)
		var listed []string
		for _, p := range append(first.Items, rest.Items...) {
			listed = append(listed, p.Name)
		}
		w.same(listed, "[admin agent clerk host reviewer]")
	})
}

func TestARevokedFirstPrincipalStaysRevoked(t *testing.T) {
	w := newWorld(t)
	got(w.admin.RevokePrincipal(w.ctx, "host"))(w)
	w.restart(0)
	w.is(failure(client.Connect(w.ctx, w.system.Endpoints.HTTP, got(w.cfg.Dir.Token("host"))(w))), client.ErrUnauthenticated)
}

func TestTokensAreStoredHashed(t *testing.T) {
	w := newWorld(t)
	w.must(w.system.Stop())
	w.same(len(w.filesWith(`"name":"reviewer"`)) > 0, true)
	for name, token := range w.tokens {
		if found := w.filesWith(token[len(token)-26:]); slices.ContainsFunc(found, isNoTokenFile) {
			t.Errorf("the token of %s is in the store", name)
		}
	}
}

func TestSubscriptionsAreNamedAndBounded(t *testing.T) {
	w := newWorld(t)
	first := got(w.agent.Subscribe(w.ctx, "s0", "approval.expired"))(w)
	w.same(got(w.agent.Subscribe(w.ctx, "s0", first.Filter))(w), first)
	w.is(failure(w.agent.Subscribe(w.ctx, "s0", "approval")), client.ErrKeyConflict)
	for i := 1; i < 16; i++ {
		got(w.agent.Subscribe(w.ctx, fmt.Sprint("s", i), ""))(w)
	}
	w.is(failure(w.agent.Subscribe(w.ctx, "more", "")), client.ErrLimitReached)
	w.must(w.overHTTP("agent").Unsubscribe(w.ctx, "s0"))
	got(w.agent.Subscribe(w.ctx, "more", ""))(w)

	consumers := func() int {
		return got(w.steward().Stream(w.ctx, contracts.EventStream))(w).CachedInfo().State.Consumers
	}
	w.same(consumers(), 16)
	got(w.admin.RevokePrincipal(w.ctx, "agent"))(w)
	w.same(consumers(), 0)
}

// A consumer without a subscription would count against nobody's limit, and
// would outlive its principal.
func TestRacingCallsLeaveNoConsumerWithoutASubscription(t *testing.T) {
	w := newWorld(t)
	steward := w.steward()
	for round := range 40 {
		name := fmt.Sprint("s", round)
		got(w.agent.Subscribe(w.ctx, name, ""))(w)
		var racers errgroup.Group
		racers.Go(func() error { return w.agent.Unsubscribe(w.ctx, name) })
		for range round % 4 {
			racers.Go(func() error { return failure(w.agent.Subscribe(w.ctx, name, "")) })
		}
		w.must(racers.Wait())

		left := got(w.agent.Whoami(w.ctx))(w).Subscriptions
		w.same(got(steward.Stream(w.ctx, contracts.EventStream))(w).CachedInfo().State.Consumers, len(left))
		for _, s := range left {
			w.must(w.agent.Unsubscribe(w.ctx, s.Name))
		}
	}
}
