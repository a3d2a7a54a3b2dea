//go:build chaos

package chaos

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
)

// The headings of the figures.
const (
	callsAnswered    = "operations"
	callsByOutcome   = "outcomes"
	callsUnanswered  = "unanswered attempts"
	racesLost        = "races lost"
	faultsMade       = "faults"
	powerLosses      = "losses in power cuts"
	requestsSeen     = "requests"
	draftsSeen       = "obligations"
	sendsSeen        = "sends"
	dispatchesSeen   = "dispatches"
	actionsSeen      = "actions"
	boundsReached    = "bounds reached"
	proofsRedeemed   = "proofs redeemed"
	modelCallsSeen   = "calls at the provider"
	depositsSeen     = "deposits"
	topUpsSeen       = "top-ups"
	eventsSeen       = "events"
	peopleSeen       = "records of people"
	forgottenKinds   = "the same, by kind"
	lateHolds        = "late legal holds"
	compactionsMade  = "compactions"
	recordsCompacted = "compacted records"
	markersSought    = "markers in the files"
	eventsCompared   = "events in exports"
	stoppedSeconds   = "seconds stopped"
	secondsTaken     = "seconds"
)

// figures counts what happened, by heading and kind.
type figures struct {
	mu     sync.Mutex
	counts map[string]map[string]int
}

func (f *figures) add(heading, kind string, n int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.counts == nil {
		f.counts = map[string]map[string]int{}
	}
	if f.counts[heading] == nil {
		f.counts[heading] = map[string]int{}
	}
	f.counts[heading][kind] += n
}

func (f *figures) total(heading string) (sum int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, n := range f.counts[heading] {
		sum += n
	}
	return sum
}

func (f *figures) count(heading, kind string) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.counts[heading][kind]
}

// String is for when nothing is added any more.
func (f *figures) String() string {
	var text strings.Builder
	for _, heading := range []string{
		callsAnswered, callsByOutcome, callsUnanswered, racesLost, faultsMade, powerLosses, requestsSeen, draftsSeen, sendsSeen,
		dispatchesSeen, actionsSeen, boundsReached, proofsRedeemed, modelCallsSeen, depositsSeen, topUpsSeen, eventsSeen,
		peopleSeen, forgottenKinds, lateHolds, compactionsMade, recordsCompacted, markersSought, eventsCompared, stoppedSeconds, secondsTaken,
	} {
		var kinds []string
		for _, kind := range slices.Sorted(maps.Keys(f.counts[heading])) {
			kinds = append(kinds, fmt.Sprint(kind, " ", f.counts[heading][kind]))
		}
		fmt.Fprintf(&text, "\n%-21s %7d  %s", heading, f.total(heading), strings.Join(kinds, ", "))
	}
	return text.String()
}
