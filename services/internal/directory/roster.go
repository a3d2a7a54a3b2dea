package directory

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/clock"
	"github.com/countersign/countersign/services/internal/record"
)

// Roster is a snapshot of every principal. It must not be modified.
type Roster struct {
	principals map[string]contracts.Principal
	deciders   map[string][]string // the people who have each role, and under "" all people
	delegating []record.Colleague  // the people who have a delegation
	limited    bool                // some person's token or role has an end
	clock      clock.Clock
	revision   uint64
	checkedAt  time.Time
}

// Has reports whether a principal with this name exists.
func (r *Roster) Has(name string) bool {
	_, found := r.principals[name]
	return found
}

// LostAccess returns a warning for the requests of the named principal, if it has been revoked or its token has expired.
func (r *Roster) LostAccess(name string) (_ contracts.RequestWarning, lost bool) {
	const layout = "2006-01-02 15:04 UTC"
	switch p := r.principals[name]; {
	case !p.RevokedAt.IsZero():
		detail := fmt.Sprintf("This was asked by %s, whose access was revoked on %s.", name, p.RevokedAt.UTC().Format(layout))
		return contracts.RequestWarning{Code: contracts.WarnOwnerRevoked, Detail: detail}, true
	case record.Reached(p.ExpiresAt, r.clock.Now()):
		detail := fmt.Sprintf("This was asked by %s, whose access expired on %s.", name, p.ExpiresAt.UTC().Format(layout))
		return contracts.RequestWarning{Code: contracts.WarnOwnerExpired, Detail: detail}, true
	default:
		return contracts.RequestWarning{}, false
	}
}

// Deciders returns the names of the operators and admins who have access and hold a role in their own right. If
// role is empty, it returns all who have access. That includes the people who need only to sign in again.
func (r *Roster) Deciders(role string) []string {
	if !r.limited {
		return r.deciders[role]
	}
	now := r.clock.Now()
	return slices.DeleteFunc(slices.Clone(r.deciders[role]), func(name string) bool {
		p := record.Principal{Principal: r.principals[name]}
		_, held := p.At(now, nil).Holds(role)
		return !held || p.CheckStanding(now) != nil
	})
}

// Sees reports whether the named principal may see other principals' records of the given teams.
func (r *Roster) Sees(name string, teams []string) bool {
	p, found := r.principals[name]
	return found && p.Sees("", teams)
}

// HasTeam reports whether a team has a member that is a person and is not revoked.
func (r *Roster) HasTeam(team string) bool {
	return slices.ContainsFunc(r.deciders[""], func(name string) bool { return slices.Contains(r.principals[name].Teams, team) })
}

// Linked returns the other people who count as one with the named person because of delegations.
func (r *Roster) Linked(name string) []string {
	return record.Linked(name, r.clock.Now(), r.delegating)
}

// VoidedVoters returns the named people whose votes have been voided, each with the admin who voided them.
func (r *Roster) VoidedVoters(names []string) map[string]string {
	voided := map[string]string{}
	for _, name := range names {
		if by := r.principals[name].VotesVoidedBy; by != "" {
			voided[name] = by
		}
	}
	return voided
}

// Bound returns the principals that are bound to a rule set and are not revoked, in no particular order.
func (r *Roster) Bound() (bound []contracts.Principal) {
	for _, p := range r.principals {
		if p.RuleSet != "" && p.RevokedAt.IsZero() {
			bound = append(bound, p)
		}
	}
	return bound
}

// roster caches the newest Roster. Its lock makes concurrent callers share one update.
type roster struct {
	newest atomic.Pointer[Roster]
	lock   chan struct{}
}

// RecentRoster returns a roster that is at most a second old.
func (d *Directory) RecentRoster(ctx context.Context) (*Roster, error) {
	return d.rosterSince(ctx, time.Now().Add(-RecentFor))
}

// Roster returns a roster that includes every change that was acknowledged before the call.
func (d *Directory) Roster(ctx context.Context) (*Roster, error) {
	return d.rosterSince(ctx, time.Now())
}

func (d *Directory) rosterSince(ctx context.Context, since time.Time) (*Roster, error) {
	if r := d.roster.newest.Load(); r != nil && r.checkedAt.After(since) {
		return r, nil
	}
	select {
	case d.roster.lock <- struct{}{}:
		defer func() { <-d.roster.lock }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	old := d.roster.newest.Load()
	if old != nil && old.checkedAt.After(since) {
		return old, nil
	}
	r, err := d.update(ctx, old)
	if err == nil {
		d.roster.newest.Store(r)
	}
	return r, err
}

// update returns the current roster. It reads the writes since old, or every principal if that takes
// fewer reads.
func (d *Directory) update(ctx context.Context, old *Roster) (_ *Roster, err error) {
	r := &Roster{principals: map[string]contracts.Principal{}, deciders: map[string][]string{}, clock: d.env.Clock, checkedAt: time.Now()}
	if r.revision, err = d.reader.LastRevision(ctx); err != nil {
		return nil, err
	}
	switch {
	case old != nil && old.revision == r.revision:
		r.principals, r.deciders, r.delegating, r.limited = old.principals, old.deciders, old.delegating, old.limited
		return r, nil
	case old != nil && r.revision-old.revision < uint64(len(old.principals)):
		r.principals = maps.Clone(old.principals)
		err = d.reader.Since(ctx, old.revision, func(p record.Principal) { r.principals[p.Name] = p.Principal })
	default:
		var all []contracts.Principal
		all, err = d.All(ctx)
		for _, p := range all {
			r.principals[p.Name] = p
		}
	}
	for name, p := range r.principals {
		if p.RevokedAt.IsZero() && contracts.ApprovalDecide.Allows(p.Kind) {
			r.limited = r.limited || !p.ExpiresAt.IsZero() || len(p.RolesUntil) > 0 || p.SSO.Subject != ""
			if p.Delegation.To != "" {
				r.delegating = append(r.delegating, record.Colleague{Principal: record.Principal{Principal: p}})
			}
			for _, role := range append(slices.Clip(p.Roles), "") {
				r.deciders[role] = append(r.deciders[role], name)
			}
		}
	}
	return r, err
}
