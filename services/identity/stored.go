package identity

import (
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/identity/internal/rules"
	"github.com/countersign/countersign/services/internal/directory"
	"github.com/countersign/countersign/services/internal/holds"
	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/record"
)

// Unfinished picks the principals that are not revoked. Each may have been since the backup.
var Unfinished holds.Rule[record.Principal] = func(p record.Principal) (contracts.Hold, bool) {
	summary := "no role"
	if len(p.Roles) > 0 {
		summary = "roles: " + strings.Join(p.Roles, ", ")
	}
	return contracts.Hold{ID: p.Name, State: string(p.Kind), Summary: summary}, p.RevokedAt.IsZero()
}

// Readmit returns the write that lets somebody into a restored system, in which every
// token is on hold. It gives admin a new token. If admin is revoked, which stored says
// by being nil, it adds another admin.
func Readmit(stored []byte, now time.Time) (_ ledger.Write, _ contracts.Credential, err error) {
	const by = "identity"
	var p record.Principal
	admin, event := contracts.Credential{Name: string(contracts.Admin)}, contracts.EventPrincipalAdded
	if stored == nil {
		admin.Name += "-" + strconv.FormatInt(now.UnixMilli(), 10)
	}
	if admin.Token = directory.NewToken(admin.Name); stored == nil {
		p, err = rules.Add(contracts.AddPrincipalInput{Name: admin.Name, Kind: contracts.Admin}, false, by, admin.Token, now)
	} else if err = json.Unmarshal(stored, &p); err == nil {
		event, err = rules.Rotate(admin.Token)(&p)
	}
	if err != nil {
		return ledger.Write{}, admin, err
	}
	write, err := ledger.NewRevision(p.Name, p, false, now, *rules.Event(event, p, by).Event)
	return write, admin, err
}
