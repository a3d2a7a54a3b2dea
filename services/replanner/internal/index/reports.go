package index

import (
	"cmp"
	"slices"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/command"
	"github.com/countersign/countersign/services/replanner/internal/plans"
	"github.com/countersign/countersign/services/replanner/internal/rules"
)

// workload is a kind of work on a candidate.
type workload struct{ candidate, name string }

// cursor returns a key that sorts by candidate and then by name, because a space sorts before every
// character of an id.
func (w workload) cursor() string { return w.candidate + " " + w.name }

type reports struct {
	samples            []plans.Sample // the newest samples, oldest first; an element is never modified
	unknown, unmetered int
}

func (x *Index) applyReport(s *rules.Step) {
	key := workload{s.Candidate, s.Workload}
	r := cmp.Or(x.reports[key], &reports{})
	x.reports[key] = r
	switch {
	case s.Outcome == contracts.OutcomeUnknown:
		r.unknown++
	case s.Usage == contracts.Usage{}:
		r.unmetered++
	default:
		r.samples = append(r.samples[max(len(r.samples)+1-plans.MaxWindow, 0):], plans.Sample{Usage: s.Usage, LatencyMS: s.LatencyMS})
	}
}

func (x *Index) reportsOf(w workload) reports {
	x.mu.Lock()
	defer x.mu.Unlock()
	return *cmp.Or(x.reports[w], &reports{})
}

// Samples implements plans.History.
func (x *Index) Samples(candidate, name string) []plans.Sample {
	return x.reportsOf(workload{candidate, name}).samples
}

// Calibration returns a page of what has been reported, by candidate and workload.
func (x *Index) Calibration(in contracts.CalibrationInput, policy contracts.PutPolicyInput) contracts.Page[contracts.Calibration] {
	var matches []workload
	x.mu.Lock()
	for w := range x.reports {
		if cmp.Or(in.Candidate, w.candidate) == w.candidate && cmp.Or(in.Workload, w.name) == w.name && w.cursor() > in.Cursor {
			matches = append(matches, w)
		}
	}
	x.mu.Unlock()
	slices.SortFunc(matches, func(a, b workload) int {
		return cmp.Or(cmp.Compare(a.candidate, b.candidate), cmp.Compare(a.name, b.name))
	})

	pager := command.NewPager[contracts.Calibration](in.Limit)
	for _, w := range matches {
		if pager.Full() {
			break
		}
		r := x.reportsOf(w)
		c := plans.Measure(r.samples, policy)
		c.Candidate, c.Workload, c.Unknown, c.Unmetered = w.candidate, w.name, r.unknown, r.unmetered
		pager.Pass(w.cursor())
		pager.Add(c)
	}
	return pager.Page
}
