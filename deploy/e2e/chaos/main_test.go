//go:build chaos

package chaos

import (
	"cmp"
	"flag"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/countersign/countersign/deploy/e2e/rig"
)

var (
	seed        = flag.Uint64("seed", rand.Uint64N(1e9), "chooses the scenarios and the faults; random by default")
	operations  = flag.Int("operations", 3000, "the calls that are answered, at least")
	faults      = flag.Int("faults", 0, "the faults, spread over those calls; by default one round of every kind")
	workers     = flag.Int("workers", 48, "the scenarios that run side by side")
	compactions = flag.Int("compactions", 0, "the compactions under load; by default from 2 to 6, according to the operations")
	on          = flag.String("on", "embedded,cluster", "the arrangements to test")

	onlyPowerCuts = flag.Bool("only-power-cuts", false, "make every fault of the embedded server a power cut")
	onlyElections = flag.Bool("only-elections", false, "make every fault of the cluster a partition, a pause or a kill of a node")
	retention     = flag.Bool("retention", true, "run the embedded server with --retention in the first part of the run")
	strictNames   = flag.Bool("strict-names", false, "let a power cut lose a synced file whose folder was not synced")
)

func TestMain(m *testing.M) { os.Exit(rig.Main(m)) }

var arrangements = map[string]func(*trial){"embedded": (*trial).startEmbedded, "cluster": (*trial).startCluster}

// neededKinds lists what a run must have included, by the heading of its figures.
var neededKinds = map[string][]string{
	boundsReached:    {"sum", "count"},
	actionsSeen:      {"allowed", "approved", "denied"},
	depositsSeen:     {"settled", "unknown"},
	dispatchesSeen:   {"under a total"},
	peopleSeen:       {erased, "retired", held, unfinished},
	compactionsMade:  {"completed"},
	recordsCompacted: {"erased"},
	markersSought:    {"erased", "kept and found"},
	eventsCompared:   {"unchanged", "retired"},
}

func TestPromisesHoldUnderFaults(t *testing.T) {
	for name := range strings.SplitSeq(*on, ",") {
		start := arrangements[name]
		if start == nil {
			t.Fatalf("-on: %q is neither embedded nor cluster", name)
		}
		t.Run(name, func(t *testing.T) {
			t.Logf(`to repeat: make chaos ARGS="-on %s -operations %d -faults %d -compactions %d -workers %d -seed %d"`,
				name, *operations, *faults, *compactions, *workers, *seed)
			binary := rig.Binary
			if name == "embedded" {
				binary = journalled(t).build(t)
			}
			tr := newTrial(t, binary)
			tr.retention.Store(name == "embedded" && *retention)
			start(tr)
			tr.compactions = cmp.Or(*compactions, min(2+*operations/25_000, 6))
			tr.run(*operations, tr.deal(*faults),
				askAPerson, askAPerson, askAPerson, sendADraft, sendADraft, runATask, callAnAction, callModels, forgetAPerson)
			t.Log(tr.figures.String())
			for promise, breaches := range tr.breaches {
				t.Errorf("%d breaches of %q, such as:\n%s", len(breaches), promise, strings.Join(breaches[:min(len(breaches), 3)], "\n"))
			}
			for _, needed := range []string{faultsMade, racesLost, sendsSeen, dispatchesSeen, proofsRedeemed, topUpsSeen, eventsSeen} {
				if tr.figures.total(needed) == 0 {
					t.Errorf("there were no %s, so the run shows nothing", needed)
				}
			}
			for heading, kinds := range neededKinds {
				for _, kind := range kinds {
					if tr.figures.count(heading, kind) == 0 {
						t.Errorf("the %s include no %q, so the run shows too little", heading, kind)
					}
				}
			}
		})
	}
}
