package identity

import (
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/audit"
	"github.com/countersign/countersign/services/identity/internal/rules"
	"github.com/countersign/countersign/services/internal/directory"
	"github.com/countersign/countersign/services/internal/forget"
	"github.com/countersign/countersign/services/internal/holds"
	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/mend"
	"github.com/countersign/countersign/services/internal/record"
)

// Mending has nothing to mend, because each principal is one record. A delegation is also noted in the delegate's
// record, but gives no role unless both records have it.
var Mending mend.Rule[record.Principal]

// Forgetting keeps every revision of every principal. A name is never used again, and the audit trail has to say who
// held a role when they decided.
var Forgetting forget.Rule[record.Principal]

// Unfinished selects the principals that a restore puts on hold, which are those that are not
// revoked. Any of them may have been revoked since the backup.
var Unfinished holds.Rule[record.Principal] = func(p record.Principal) (contracts.Hold, bool) {
	summary := "no role"
	if len(p.Roles) > 0 {
		summary = "roles: " + strings.Join(p.Roles, ", ")
	}
	return contracts.Hold{ID: p.Name, State: string(p.Kind), Summary: summary}, p.RevokedAt.IsZero()
}

// Readmit returns a write that gives admin a new token, so that somebody can enter a restored
// system in which every other token is on hold. stored is admin's record, or nil if admin is
// revoked. In that case the write adds a new admin.
func Readmit(stored []byte, now time.Time) (_ ledger.Write, _ contracts.Credential, err error) {
	const by = "identity"
	var p record.Principal
	var effects []record.Effect
	admin := contracts.Credential{Name: adminName}
	if stored == nil {
		admin.Name = spareAdminName(now)
	}
	admin.Token = directory.NewToken(admin.Name)
	if stored == nil {
		p, err = rules.Add(contracts.AddPrincipalInput{Name: admin.Name, Kind: contracts.Admin}, false, by, admin.Token, now)
		effects = append(effects, rules.Event(contracts.EventPrincipalAdded, record.Principal{}, p, by))
	} else if err = json.Unmarshal(stored, &p); err == nil {
		effects, err = rules.Apply(&p, rules.Rotate(admin.Token, contracts.RotateTokenInput{NoExpiry: true}), by, now)
	}
	if err != nil {
		return ledger.Write{}, admin, err
	}
	var events []record.Event
	for _, e := range effects {
		events = append(events, *e.Event)
	}
	write, err := ledger.NewRevision(p.Name, p, false, now, events...)
	return write, admin, err
}

// Evidence adds the principal's roles to the audit entry of an event that can change them. An event that does not
// name the roles itself gets them from the record that was stored with it.
func Evidence(entry *audit.Entry, state []byte, _ func(record.Body) ([]byte, error)) error {
	var p record.Principal
	if err := json.Unmarshal(state, &p); err != nil {
		return err
	}
	data := entry.Event.Data
	switch entry.Event.Type {
	case contracts.EventRoleExpired: // A later event of the same write may have changed the record further.
		entry.Roles = &audit.Roles{Held: data.Roles, Until: data.RolesUntil}
	case contracts.EventPrincipalAdded, contracts.EventPrincipalUpdated, contracts.EventPrincipalRevoked:
		entry.Roles = &audit.Roles{}
		entry.Roles.Held, entry.Roles.Until = rules.HeldRoles(p)
	default:
	}
	return nil
}
