package rules

import (
	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
)

// MayReadOthers reports whether p may read the obligations of other principals. That includes hosts,
// because they send for external platforms, although they may not read other principals' requests.
func MayReadOthers(p contracts.Principal) bool { return p.Kind != contracts.Agent }

// Readers has what decides who may read an obligation.
type Readers struct {
	Owner, Platform string
	Teams           record.TeamSet
	ForHosts        bool // it belongs to a team, and is an approved message that a host must send
}

// Readers returns what decides who may read o.
func (p Policy) Readers(o *Obligation) Readers {
	forHosts := len(o.Teams) > 0 && o.Snapshot != nil && p.Platforms[o.Destination.Platform].External
	return Readers{o.Owner, o.Destination.Platform, record.SetOf(o.Teams), forHosts}
}

// Include reports whether p may read the obligation. A host that is limited to some platforms reads other
// principals' obligations on just those. A host outside the obligation's teams reads it only in order to send it.
func (r Readers) Include(p *contracts.Principal) bool {
	switch {
	case r.Owner == p.Name:
		return true
	case p.Kind == contracts.Host:
		return p.Hosts(r.Platform) && (r.ForHosts || r.Teams.SeenBy(p, r.Owner))
	default:
		return MayReadOthers(*p) && r.Teams.SeenBy(p, r.Owner)
	}
}

// MayRead reports whether by may read o. The built-in worker reads every obligation, and a host can always see its
// own claim, so that it can report on it.
func (p Policy) MayRead(by contracts.Principal, o *Obligation) bool {
	return p.Readers(o).Include(&by) || o.Claim.By == by.Name || by.Name == Worker.Name
}

// Belongs returns the owner and the teams of an obligation.
func (r Record) Belongs() (owner string, teams []string) {
	if r.Obligation == nil {
		return "", nil
	}
	return r.Obligation.Owner, r.Obligation.Teams
}

// obligation is like readable, but refuses an obligation that is erased.
func (st *step) obligation(p contracts.Principal, id string) (*Obligation, error) {
	o, err := st.readable(p, id)
	if err == nil && o.IsErased() {
		return nil, o.gone()
	}
	return o, err
}

// readable returns the command's obligation if p may see it. An obligation that p may not see gets the
// same error as one that does not exist.
func (st *step) readable(p contracts.Principal, id string) (*Obligation, error) {
	o := st.Obligation
	if o == nil || !st.MayRead(p, o) {
		return nil, contracts.NotFound.Errorf("there is no obligation %s that %s may see; check the id", id, p.Name)
	}
	return o, nil
}

// Get reads an obligation. Like every command, it first applies any timeout that has passed.
type Get struct {
	By contracts.Principal
	ID string
}

func (c Get) apply(st *step) error {
	_, err := st.readable(c.By, c.ID)
	return err
}
