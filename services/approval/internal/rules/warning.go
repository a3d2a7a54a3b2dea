package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/countersign/countersign/contracts"
)

// Roster says which principals exist.
type Roster interface {
	Has(name string) bool

	// LostAccess returns a warning if the named principal has been revoked, or its token has expired.
	LostAccess(name string) (_ contracts.RequestWarning, lost bool)

	// Deciders returns the people who have a role, or all people if role is empty.
	Deciders(role string) []string

	// Sees reports whether the named person may see the requests of the given teams.
	Sees(name string, teams []string) bool
	// Linked returns the other people who count as one with the named person.
	Linked(name string) []string
}

// MayWarn reports whether r could have any warnings. A request from a program that any one person
// may approve cannot, because there is always an admin.
func (r *Request) MayWarn(askedByProgram bool) bool {
	anyOnePerson := r.Role == "" && r.Quorum == 1 && r.OnBehalfOf == "" && len(r.Escalate) == 0 && len(r.Barred) == 0
	return !r.State.Resolved() && (!anyOnePerson || !askedByProgram)
}

// Warnings returns the reasons why the principals in roster may never approve the unresolved request r, or may no
// longer want it.
func (r *Request) Warnings(roster Roster) (warnings []contracts.RequestWarning) {
	if warning, lost := roster.LostAccess(r.Owner()); lost {
		warnings = append(warnings, warning)
	}
	excluded := append([]string{r.Requester, r.OnBehalfOf}, r.Barred...)
	if warning, short := CheckApprovers(roster, r.Teams, r.Role, r.Quorum, r.signers(), slices.Concat(excluded, r.linkedToVoters())); short {
		warnings = append(warnings, warning)
	}
	for i, next := range r.Escalate {
		if warning, short := CheckApprovers(roster, r.Teams, next.Role, r.Quorum, nil, excluded); short {
			warning.Detail = fmt.Sprintf("In escalation step %d: %s", i+1, warning.Detail)
			warnings = append(warnings, warning)
		}
	}
	if r.OnBehalfOf != "" && !roster.Has(r.OnBehalfOf) {
		detail := fmt.Sprintf("This was asked on behalf of %s, but no principal has that name, so it keeps nobody from deciding.", r.OnBehalfOf)
		warnings = append(warnings, contracts.RequestWarning{Code: contracts.WarnUnknownOnBehalfOf, Detail: detail})
	}
	return warnings
}

// CheckApprovers reports whether too few people can approve a request of the given teams to reach quorum, and if so returns the
// warning. Those in signers have approved already, and those in excluded may not.
func CheckApprovers(
	roster Roster, teams []string, role string, quorum int, signers, excluded []string,
) (_ contracts.RequestWarning, short bool) {
	holders, possible := roster.Deciders(role), len(signers)
	if len(teams) > 0 {
		holders = slices.DeleteFunc(slices.Clone(holders), func(name string) bool { return !roster.Sees(name, teams) })
	}
	counted := slices.Concat(signers, excluded)
	isCounted := func(name string) bool { return slices.Contains(counted, name) }
	for _, name := range holders {
		if possible >= quorum {
			break
		}
		if !isCounted(name) && !slices.ContainsFunc(roster.Linked(name), isCounted) {
			counted = append(counted, name)
			possible++
		}
	}
	switch {
	case possible >= quorum:
		return contracts.RequestWarning{}, false
	case len(holders) == 0 && role != "" && len(teams) > 0:
		const text = "No member of %s has the role %s. An admin can give it to a member, or add somebody who has it to the team."
		return contracts.RequestWarning{Code: contracts.WarnUnheldRole, Detail: fmt.Sprintf(text, strings.Join(teams, " or "), role)}, true
	case len(holders) == 0 && role != "":
		detail := fmt.Sprintf("Nobody has the role %s. Check its spelling, or have an admin give it to an operator.", role)
		return contracts.RequestWarning{Code: contracts.WarnUnheldRole, Detail: detail}, true
	default:
		detail := fmt.Sprintf("The quorum is %d, but the number of people who may approve is %d. An admin can add an operator", quorum, possible)
		if role != "" {
			detail += " with the role " + role
		}
		if len(teams) > 0 {
			detail += " to the team " + strings.Join(teams, " or ")
		}
		return contracts.RequestWarning{Code: contracts.WarnUnreachableQuorum, Detail: detail + "."}, true
	}
}
