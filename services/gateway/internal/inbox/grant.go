package inbox

import (
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/requestview"
)

func (v *visit) grantsPage() error {
	page, err := call(v, contracts.ApprovalListGrants, contracts.ListGrantsInput{Cursor: v.r.URL.Query().Get("after")})
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, "grants", "Grants", page)
}

func (v *visit) revokeGrant() error {
	_, err := call(v, contracts.ApprovalRevokeGrant, contracts.IDInput{ID: v.id()})
	return v.redirect(v.next(), err)
}

// grantInForce returns the grant that allowed r or was given with it, or nil if that grant has ended. One
// page of the list is enough, because a principal has fewer grants than a page holds.
func (v *visit) grantInForce(r contracts.Request, err *error) *contracts.Grant {
	grants := fetch(v, err, contracts.ApprovalListGrants, contracts.ListGrantsInput{Principal: r.Requester}).Items
	if i := slices.IndexFunc(grants, func(g contracts.Grant) bool { return g.ID == r.GrantID }); i >= 0 {
		return &grants[i]
	}
	return nil
}

// grantTerms reads the terms of a grant from the form. They are zero if the form asks for no grant.
func (v *visit) grantTerms() (terms contracts.GrantTerms, err error) {
	duration, uses := v.trimmed("grant_ms"), v.trimmed("grant_uses")
	if duration == "" && uses == "" {
		return terms, nil
	}
	terms.DurationMS, err = strconv.ParseInt(duration, 10, 64)
	if err != nil || terms.DurationMS < 1 {
		return terms, contracts.Invalid.Errorf("choose how long the grant lasts")
	}
	if uses == "" {
		return terms, nil
	}
	terms.Uses, err = strconv.Atoi(uses)
	if err != nil || terms.Uses < 1 {
		return terms, contracts.Invalid.Errorf("write the number of calls as a whole number above 0, or leave it empty")
	}
	return terms, nil
}

// grantTime is one of the durations that the page offers for a grant.
type grantTime struct {
	MS       int64
	Selected bool
}

// GrantTimes returns the durations to offer, up to the rule's limit. An hour is selected, or the limit if
// that is shorter.
func (r requestView) GrantTimes() (times []grantTime) {
	limit := r.Grantable.MaxMS
	selected := min(limit, time.Hour.Milliseconds())
	for _, d := range []time.Duration{5 * time.Minute, 15 * time.Minute, time.Hour, 4 * time.Hour, 8 * time.Hour, 24 * time.Hour} {
		if ms := d.Milliseconds(); ms < limit {
			times = append(times, grantTime{ms, ms == selected})
		}
	}
	return append(times, grantTime{limit, limit == selected})
}

// ByGrant reports whether a grant allowed the request.
func (r requestView) ByGrant() bool { return requestview.AllowedByGrant(r.Request) }

// ApproverWithoutGrant returns the name of a person whose vote rules a grant out, or "".
func (r requestView) ApproverWithoutGrant() string {
	return requestview.ApproverWithoutGrant(r.Request)
}

// GrantAsked reports whether any approver asked for a grant.
func (r requestView) GrantAsked() bool {
	return slices.ContainsFunc(r.Votes, func(v contracts.Vote) bool { return v.Grant.DurationMS > 0 })
}

// lasting writes a number of milliseconds in the largest unit that divides it, as in "90 minutes".
func lasting(ms int64) string {
	d := time.Duration(ms) * time.Millisecond
	for _, unit := range []struct {
		size time.Duration
		name string
	}{{24 * time.Hour, "day"}, {time.Hour, "hour"}, {time.Minute, "minute"}, {time.Second, "second"}} {
		if d == unit.size {
			return "1 " + unit.name
		} else if d%unit.size == 0 {
			return strconv.FormatInt(int64(d/unit.size), 10) + " " + unit.name + "s"
		}
	}
	return d.String()
}
