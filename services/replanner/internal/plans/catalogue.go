package plans

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/exact"
	"github.com/countersign/countersign/services/internal/record"
)

// Catalogue is a validated list of candidates, ready for pricing. It is immutable.
type Catalogue struct {
	Currency   string
	Candidates []contracts.Candidate // sorted by id
	byID       map[string]*candidate
}

type candidate struct {
	*contracts.Candidate
	planned     contracts.Prices // the prices of its highest tiers, which a plan pays
	rates       figures          // the same, for one of each unit
	fingerprint string
}

// NewCatalogue validates and normalizes the candidates.
func NewCatalogue(currency string, candidates []contracts.Candidate) (*Catalogue, error) {
	c := &Catalogue{Currency: currency, byID: make(map[string]*candidate, len(candidates))}
	for i, entry := range candidates {
		entry.Tiers = slices.Clone(entry.Tiers)
		planned, bad := readTiers(&entry)
		switch {
		case c.byID[entry.ID] != nil:
			bad = &BadField{"id", fmt.Errorf("%s is in the catalogue twice", entry.ID)}
		case !entry.ValidUntil.IsZero() && !entry.ValidUntil.After(entry.ObservedAt):
			bad = &BadField{"valid_until", fmt.Errorf("this must be after the observed_at of %s", entry.ID)}
		}
		if bad != nil {
			return nil, bad.Under(fmt.Sprintf("candidates[%d].", i))
		}
		entry.ObservedAt, entry.ValidUntil = entry.ObservedAt.UTC(), entry.ValidUntil.UTC()
		if available(&entry) {
			entry.Available = nil
		}
		c.Candidates = append(c.Candidates, entry)
		slices.SortStableFunc(entry.Tiers, func(a, b contracts.Tier) int { return cmp.Compare(a.AboveInputTokens, b.AboveInputTokens) })
		rates, _ := readPrices(planned) // readTiers has validated them
		c.byID[entry.ID] = &candidate{&entry, planned, rates, Fingerprint(entry)}
	}
	slices.SortFunc(c.Candidates, func(a, b contracts.Candidate) int { return cmp.Compare(a.ID, b.ID) })
	return c, nil
}

// Fingerprint returns the SHA-256 of v's JSON. Stored fingerprints are compared with new ones, so a
// field that is added to a type must be omitted from its JSON when it is not set.
func Fingerprint(v any) string {
	data, _ := json.Marshal(v, json.Deterministic(true)) // it was decoded from JSON, so it encodes
	return record.Sum(data)
}

// Fingerprint returns a hash of the catalogue's entries for the given ids, which also covers which
// of the ids have no entry. Other entries do not affect it.
func (c *Catalogue) Fingerprint(ids []string) string {
	entries := map[string]string{"": c.Currency}
	for _, id := range ids {
		entries[id] = ""
		if c.byID[id] != nil {
			entries[id] = c.byID[id].fingerprint
		}
	}
	return Fingerprint(entries)
}

// Offers reports whether the candidate is in the catalogue, and available.
func (c *Catalogue) Offers(id string) bool {
	return c.byID[id] != nil && available(c.byID[id].Candidate)
}

func available(c *contracts.Candidate) bool { return c.Available == nil || *c.Available }

// Workload returns what usage costs on a candidate now, and when that price expires.
func (c *Catalogue) Workload(id string, usage contracts.Usage, now time.Time) (cost exact.Number, until time.Time, _ error) {
	quantities, bad := readUsage(usage)
	entry, lacks := c.byID[id], ""
	switch {
	case bad != nil:
	case entry == nil:
		bad = &BadField{"candidate", fmt.Errorf("the catalogue has no %s", id)}
	case !fresh(entry.ObservedAt, entry.ValidUntil, now):
		bad = &BadField{"candidate", fmt.Errorf("the prices of %s are stale; set the catalogue again", id)}
	default:
		if cost, lacks = estimate(quantities, entry.rates); lacks == "" {
			return cost, entry.ValidUntil, nil
		}
		bad = &BadField{"usage", fmt.Errorf("it cannot be priced on %s: %s", id, lacks)}
	}
	return cost, until, bad.Under("")
}

// fresh reports whether now is in [observed, until). A zero time means that there is no bound.
func fresh(observed, until, now time.Time) bool {
	return !now.Before(observed) && (until.IsZero() || now.Before(until))
}

// Earliest returns the earlier of two expiry times, where the zero time means never.
func Earliest(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}
