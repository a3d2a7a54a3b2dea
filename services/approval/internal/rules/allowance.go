package rules

import (
	"errors"
	"slices"
	"time"

	"github.com/countersign/countersign/internal/assessment"
	"github.com/countersign/countersign/internal/exact"
)

// A meter keeps up to maxUses entries, and fewer if its principal has many meters, so that the record
// stays small however many calls are allowed.
const maxUses, minUses, usesPerAllowance = 64, 4, 256

// Allowance records what rules with up_to have allowed for one principal, and its grants. It is written in the same
// atomic batch as each request that it counts, so its compare-and-swap keeps racing calls on any
// replica from passing a limit together.
type Allowance struct {
	Owner  string  `json:"owner"`
	Meters []Meter `json:"meters"`
	Grants []Grant `json:"grants,omitzero"` // oldest first

	Trimmed bool `json:"trimmed,omitzero"` // set on the revision that an erasure wrote
}

// Meter records the calls that one rule has allowed.
type Meter struct {
	ID      string   `json:"id"` // the Meter of an assessment.Limit
	Actions []string `json:"actions"`
	Sum     string   `json:"sum,omitzero"` // the argument that Total adds up, if any
	PerMS   int64    `json:"per_ms"`
	Uses    []Use    `json:"uses"` // oldest first
}

// Use is one allowed call, or several that are all counted as if they were made at the time of the
// last one.
type Use struct {
	AtMS  int64        `json:"at"`
	Calls uint64       `json:"n"`
	Total exact.Number `json:"total,omitzero"`
}

func (a *Allowance) validate() error {
	if a.Owner == "" || slices.ContainsFunc(a.Meters, func(m Meter) bool { return m.ID == "" || len(m.Uses) == 0 }) {
		return errors.New("its allowance lacks an owner, or has an empty meter")
	}
	return nil
}

// countsAgainst reports whether the meter's calls count against limit. Those of the limit's own rule
// do. So do those of a rule that has been changed or removed, if it was about one of the same actions,
// so that no edit of the file resets a total. current contains the meters of the rules that exist.
func (m Meter) countsAgainst(limit assessment.Limit, current map[string]bool) bool {
	if current[m.ID] {
		return m.ID == limit.Meter
	}
	sameAction := slices.ContainsFunc(m.Actions, func(action string) bool { return slices.Contains(limit.Actions, action) })
	return sameAction && (limit.Sum == "" || limit.Sum == m.Sum)
}

// used returns how much of limit has been used in the window that ends at now. It includes uses that
// are later than now, which a replica with a faster clock may have recorded.
func (a *Allowance) used(limit assessment.Limit, current map[string]bool, now time.Time) (total exact.Number) {
	since := now.Add(-limit.Per).UnixMilli()
	for _, m := range a.Meters {
		if !m.countsAgainst(limit, current) {
			continue
		}
		for _, use := range m.Uses {
			switch {
			case use.AtMS <= since:
			case limit.Sum == "":
				total = total.Add(exact.Int(use.Calls))
			default:
				total = total.Add(use.Total)
			}
		}
	}
	return total
}

// admitting returns those of the assessment's limits that have room for its call. The call is allowed
// if there is any.
func (a *Allowance) admitting(call assessment.Assessment, now time.Time) []assessment.Limit {
	return slices.DeleteFunc(slices.Clone(call.Limits), func(limit assessment.Limit) bool {
		return a.used(limit, call.Meters, now).Add(limit.Amount).Cmp(limit.Max) > 0
	})
}

// includes reports whether a call that was counted on the given meters at the time at is still within
// one of the assessment's limits. The totals already contain such a call, so it is not added again.
func (a *Allowance) includes(call assessment.Assessment, meters []string, at, now time.Time) bool {
	return slices.ContainsFunc(call.Limits, func(limit assessment.Limit) bool {
		counted := slices.ContainsFunc(a.Meters, func(m Meter) bool {
			return slices.Contains(meters, m.ID) && m.countsAgainst(limit, call.Meters)
		})
		return counted && now.Sub(at) < limit.Per && a.used(limit, call.Meters, now).Cmp(limit.Max) <= 0
	})
}

// charged returns a copy of the allowance in which the call counts against each of limits, and the ids
// of their meters.
func (a *Allowance) charged(call assessment.Assessment, limits []assessment.Limit, now time.Time) (_ *Allowance, meters []string) {
	next := &Allowance{Owner: a.Owner, Grants: a.Grants, Meters: slices.DeleteFunc(slices.Clone(a.Meters), func(m Meter) bool {
		return !call.Meters[m.ID] && m.expired(m.Uses[len(m.Uses)-1], now)
	})}
	for _, limit := range limits {
		at := slices.IndexFunc(next.Meters, func(m Meter) bool { return m.ID == limit.Meter })
		if at < 0 {
			at, next.Meters = len(next.Meters), append(next.Meters, Meter{ID: limit.Meter, Sum: limit.Sum})
		}
		m := &next.Meters[at]
		// Rules that differ only in their maximum and their window share a meter, which counts the call once.
		m.Actions, m.PerMS = limit.Actions, max(m.PerMS, limit.Per.Milliseconds())
		if !slices.Contains(meters, m.ID) {
			m.add(limit.Amount, now)
			meters = append(meters, m.ID)
		}
	}
	keep := min(max(usesPerAllowance/len(next.Meters), minUses), maxUses)
	for i := range next.Meters {
		next.Meters[i].shrink(keep, now)
	}
	return next, meters
}

func (m Meter) expired(use Use, now time.Time) bool { return use.AtMS <= now.UnixMilli()-m.PerMS }

func (m *Meter) add(amount exact.Number, now time.Time) {
	use := Use{AtMS: now.UnixMilli(), Calls: 1}
	if m.Sum != "" {
		use.Total = amount
	}
	if len(m.Uses) > 0 { // Keep the order, even if this replica's clock is behind another's.
		use.AtMS = max(use.AtMS, m.Uses[len(m.Uses)-1].AtMS)
	}
	m.Uses = with(m.Uses, use)
}

// shrink reduces the meter to keep entries. It drops expired entries only when it must, so that they
// still count if a new revision lengthens the window. After that, it merges an entry into the next
// one, choosing the pair that covers the shortest time. A merged call is counted for longer than
// necessary, and never for less.
func (m *Meter) shrink(keep int, now time.Time) {
	for len(m.Uses) > keep && m.expired(m.Uses[0], now) {
		m.Uses = m.Uses[1:]
	}
	for len(m.Uses) > keep {
		span := func(i int) int64 {
			if i == 0 {
				return m.Uses[1].AtMS - (now.UnixMilli() - m.PerMS)
			}
			return m.Uses[i+1].AtMS - m.Uses[i-1].AtMS
		}
		best := 0
		for i := range len(m.Uses) - 1 {
			if span(i) < span(best) {
				best = i
			}
		}
		first, second := m.Uses[best], m.Uses[best+1]
		merged := Use{AtMS: second.AtMS, Calls: first.Calls + second.Calls, Total: first.Total.Add(second.Total)}
		m.Uses = slices.Concat(m.Uses[:best], []Use{merged}, m.Uses[best+2:])
	}
}
