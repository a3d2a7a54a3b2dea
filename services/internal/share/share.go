// Package share limits a principal to its share of a server-wide capacity limit.
package share

import "github.com/countersign/countersign/contracts"

// Percent is a principal's share of each capacity limit. Zero means that the principal may use all
// of it.
type Percent int

// Of returns a principal's share.
func Of(p contracts.Principal) Percent { return Percent(p.CapacityPercent) }

// Counts records how much of one capacity each principal is using.
type Counts map[string]int

// Add changes a principal's count.
func (c Counts) Add(owner string, n int) {
	c[owner] += n
	if c[owner] == 0 {
		delete(c, owner)
	}
}

// Check returns an error if owner has already used its share of bound. The share is rounded down,
// but is at least one.
func (c Counts) Check(owner string, part Percent, bound int, what, flag string) error {
	allowed := max(bound/100*int(part)+bound%100*int(part)/100, 1)
	if part == 0 || c[owner] < allowed {
		return nil
	}
	const detail = "%s has %d %s, and its share of %s is %d (%d%%); end some, or have an admin raise its capacity_percent"
	return contracts.CapacityExceeded.Errorf(detail, owner, c[owner], what, flag, allowed, part)
}
