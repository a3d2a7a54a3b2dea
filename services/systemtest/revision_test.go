package systemtest

import (
	"fmt"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

func TestAPutThatExpectsAnotherRevisionChangesNothing(t *testing.T) {
	w := newWorld(t)
	// Each function stores a value that depends on n, and returns the record's revision.
	for name, put := range map[string]func(n int, ifRevision *int64) (int64, error){
		"counterparty": func(n int, ifRevision *int64) (int64, error) {
			contract := contracts.Contract{Status: contracts.ContractNone, Evidence: fmt.Sprint(n)}
			out, err := w.admin.PutCounterparty(w.ctx, contracts.PutCounterpartyInput{Name: "a", Contract: contract, IfRevision: ifRevision})
			if err != nil {
				return 0, err
			}
			return out.Revision, nil
		},
		"policy": func(n int, ifRevision *int64) (int64, error) {
			out, err := w.admin.PutPolicy(w.ctx, contracts.PutPolicyInput{Name: "a", PermitTTLMS: int64(n), IfRevision: ifRevision})
			if err != nil {
				return 0, err
			}
			w.same(out.IfRevision == nil, true)
			return out.Revision, nil
		},
		"budget": func(n int, ifRevision *int64) (int64, error) {
			out, err := w.admin.PutBudget(w.ctx, contracts.PutBudgetInput{Name: "a", Currency: "USD", Amount: "1", Quorum: n, IfRevision: ifRevision})
			if err != nil {
				return 0, err
			}
			w.same(out.IfRevision == nil, true)
			return out.Revision, nil
		},
	} {
		t.Log(name)
		at := func(revision int64) *int64 { return &revision }
		w.is(failure(put(1, at(1))), client.ErrStale)
		w.same(got(put(1, at(0)))(w), 1)
		w.is(failure(put(2, at(0))), client.ErrStale)
		w.same(got(put(2, at(1)))(w), 2)
		w.same(got(put(2, at(1)))(w), 2) // a repeat
		w.same(w.is(failure(put(3, at(1))), client.ErrStale).Field, "if_revision")
		w.same(got(put(3, nil))(w), 3)
	}
}

func TestAnOldPeoplePageDoesNotGiveARoleBack(t *testing.T) {
	w := newWorld(t)
	treasurer, admin := w.add("treasurer", contracts.Operator, "finance"), w.signedIn("admin")
	w.contains(admin.visit("GET /people").body, `name="shown_roles" value="finance"`, `name="if_revision" value="1"`)
	got(w.admin.UpdatePrincipal(w.ctx, contracts.UpdatePrincipalInput{Name: "treasurer", Roles: []string{}, IfRevision: new(int64(1))}))(w)
	admin.visit("POST /people/treasurer/update", "if_revision", "1", "shown_roles", "finance", "roles", "finance, legal").
		expect(409, "was changed after you opened the form")
	w.same(len(got(treasurer.Whoami(w.ctx))(w).Roles), 0)

	admin.visit("POST /people/treasurer/update", "if_revision", "2", "shown_roles", "", "roles", "legal").expect(303)
	repeat := contracts.UpdatePrincipalInput{Name: "treasurer", Roles: []string{"legal"}, IfRevision: new(int64(2))}
	w.same(got(w.admin.UpdatePrincipal(w.ctx, repeat))(w).Revision, 3)
}
