// Package directory looks up and authenticates principals for any service. It reads the identity
// service's bucket, and never writes to it.
package directory

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/service"
)

// RecentFor is how long Recent uses a cached principal.
const RecentFor = time.Second

// Directory looks up principals. Its methods return either a problem with the code unauthenticated,
// or an error from reading the bucket.
type Directory struct {
	env    *service.Env
	noted  sync.Map // name -> the hour of its last NoteUse
	reader *ledger.Reader[record.Principal]
	recent sync.Map // name -> cachedPrincipal
	roster roster
}

type cachedPrincipal struct {
	principal record.Principal
	at        time.Time
}

// New returns a directory. The identity service need not have started yet.
func New(env *service.Env) *Directory {
	reader := ledger.NewReader[record.Principal](env.JS, "identity")
	return &Directory{env: env, reader: reader, roster: roster{lock: make(chan struct{}, 1)}}
}

// Record reads a principal's record from the leader, and refuses one that is unknown, revoked, expired or on
// hold. The record has the roles that the principal holds at this time, in its own right and for others.
func (d *Directory) Record(ctx context.Context, name string) (record.Principal, error) {
	return d.admit(ctx, name, record.Principal.CheckAccess)
}

// Holder is like Record, for the principal that has secret among the credentials that among selects. found is
// false if nobody has. Only the holder of a secret therefore learns that a principal is revoked, expired or on hold.
func (d *Directory) Holder(
	ctx context.Context, secret string, among func(record.Principal) record.Credentials,
) (p record.Principal, found bool, err error) {
	name, now := record.CredentialName(secret), d.env.Clock.Now()
	if name == "" {
		return p, false, nil
	}
	p, err = d.Record(ctx, name)
	if !errors.Is(err, contracts.Unauthenticated) {
		return p, err == nil && among(p).Find(secret, now) >= 0, err
	}
	stored, _, failed := d.reader.Get(ctx, name)
	switch {
	case failed != nil && !errors.Is(failed, ledger.ErrHeld):
		return p, false, failed
	case among(stored).Find(secret, now) < 0:
		return p, false, nil
	case !stored.RevokedAt.IsZero():
		const detail = "an admin revoked the access of %s on %s; ask an admin if you need access again"
		err = contracts.Unauthenticated.Errorf(detail, name, stored.RevokedAt.UTC().Format("2 January 2006 at 15:04 UTC"))
	}
	return p, true, err
}

// admit reads a principal from the leader, and returns it as it stands now if check accepts it.
func (d *Directory) admit(ctx context.Context, name string, check func(record.Principal, time.Time) error) (record.Principal, error) {
	p, found, err := d.reader.Get(ctx, name)
	now := d.env.Clock.Now()
	switch {
	case errors.Is(err, ledger.ErrHeld) && p.RevokedAt.IsZero():
		const detail = "this principal was restored from a backup, and is on hold until an admin confirms it with countersign held"
		return record.Principal{}, contracts.Unauthenticated.Errorf(detail)
	case (err == nil && !found) || !p.RevokedAt.IsZero():
		d.recent.Delete(name)
		return record.Principal{}, record.ErrBadToken()
	case err != nil:
		return record.Principal{}, err
	}
	if err := check(p, now); err != nil {
		return record.Principal{}, err
	}
	people, err := d.colleagues(ctx, p, now)
	p.Principal = p.At(now, people)
	return p, err
}

// colleagues reads from the leader everybody whom delegations connect to p, including p, sorted by name. It reads
// nothing if p takes part in no delegation.
func (d *Directory) colleagues(ctx context.Context, p record.Principal, now time.Time) ([]record.Colleague, error) {
	names := p.Partners(now)
	if len(names) == 0 {
		return nil, nil
	}
	people := []record.Colleague{{Principal: p}}
	for i := 0; i < len(names); i++ {
		if slices.ContainsFunc(people, func(c record.Colleague) bool { return c.Name == names[i] }) {
			continue
		}
		other, found, err := d.reader.Get(ctx, names[i])
		held := errors.Is(err, ledger.ErrHeld)
		if err != nil && !held {
			return nil, err
		}
		if found {
			people = append(people, record.Colleague{Principal: other, Held: held})
			names = append(names, other.Partners(now)...)
		}
	}
	slices.SortFunc(people, func(a, b record.Colleague) int { return strings.Compare(a.Name, b.Name) })
	return people, nil
}

// Current reads the principal from the leader. Use it for any call that releases something or
// depends on roles.
func (d *Directory) Current(ctx context.Context, name string) (contracts.Principal, error) {
	at := time.Now()
	p, err := d.Record(ctx, name)
	if err == nil {
		d.recent.Store(name, cachedPrincipal{p, at})
	}
	return p.Principal, err
}

// Recent returns the principal from a cache that is at most a second old. That is enough for calls
// that release nothing, because a program never becomes a person and a revoked principal's
// connections are closed. An expiry applies on time even to a cached principal.
func (d *Directory) Recent(ctx context.Context, name string) (contracts.Principal, error) {
	if v, ok := d.recent.Load(name); ok {
		if s := v.(cachedPrincipal); time.Since(s.at) < RecentFor && s.principal.CheckAccess(d.env.Clock.Now()) == nil {
			return s.principal.Principal, nil
		}
	}
	return d.Current(ctx, name)
}

// CheckExists returns a problem with the code not_found unless a principal has the given name. The principal
// may be revoked or on hold.
func (d *Directory) CheckExists(ctx context.Context, name string) error {
	roster, err := d.Roster(ctx)
	if err == nil && !roster.Has(name) {
		return contracts.NotFound.Errorf("there is no principal named %s; check the name", name)
	}
	return err
}

// NewToken returns a token for the named principal, with 130 random bits.
func NewToken(name string) string { return "cs_" + name + "_" + rand.Text() }

// Authenticate is like Record, for the principal that has token as a valid token. It counts as a use of that principal.
func (d *Directory) Authenticate(ctx context.Context, token string) (record.Principal, error) {
	name, ok := contracts.TokenName(token)
	if !ok {
		return record.Principal{}, record.ErrBadToken()
	}
	p, err := d.admit(ctx, name, func(p record.Principal, now time.Time) error { return p.CheckToken(p.GenerationOf(token), now) })
	if err == nil {
		d.NoteUse(name)
	}
	return p, err
}

// All returns every principal, including those that are revoked or on hold. It makes one read for
// each.
func (d *Directory) All(ctx context.Context) ([]contracts.Principal, error) {
	names, err := d.reader.IDs(ctx)
	all := make([]contracts.Principal, len(names))
	for i := 0; i < len(names) && err == nil; i++ {
		var p record.Principal
		p, _, err = d.reader.Get(ctx, names[i])
		if errors.Is(err, ledger.ErrHeld) {
			err = nil
		}
		all[i] = p.Principal
	}
	return all, err
}
