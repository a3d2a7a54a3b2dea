package rules

import "github.com/countersign/countersign/contracts"

// MayReadAnyObligation reports whether p may read the obligations of other principals. That
// includes hosts, because they send for external platforms, although they may not read other
// principals' requests.
func MayReadAnyObligation(p contracts.Principal) bool { return p.Kind != contracts.Agent }

// obligation returns the command's obligation if p may see it. An obligation that p may not see
// gets the same error as one that does not exist.
func (st *step) obligation(p contracts.Principal, id string) (*Obligation, error) {
	o := st.Obligation
	if o == nil || (o.Owner != p.Name && !MayReadAnyObligation(p)) {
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
	_, err := st.obligation(c.By, c.ID)
	return err
}
