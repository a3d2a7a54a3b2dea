//go:build chaos

package chaos

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/countersign/countersign/deploy/e2e/rig"
)

// mutation wraps one function of a package: it is renamed, and a file in testdata
// takes its place.
type mutation struct{ folder, from, to, wrapper string }

var mutations = []mutation{
	{"services/internal/ledger", "func swap(", "func soundSwap(", "swap.go.txt"},
	{"services/internal/transport/webhook", "func (t *Transport) Connect(", "func (t *Transport) soundConnect(", "resend.go.txt"},
	{"services/approval/internal/rules", "func (c Redeem) apply(", "func (c Redeem) soundApply(", "redeem.go.txt"},
	{"services/approval/internal/rules", "func (st *step) charge(", "func (st *step) soundCharge(", "charge.go.txt"},
	{"services/replanner/internal/accounts", "func (c *Change) Deposit(", "func (c *Change) soundDeposit(", "accounts.go.txt"},
	{"services/replanner/internal/accounts", "func (b *Book) end(", "func (b *Book) soundEnd(", "accounts.go.txt"},
	{"services/replanner/internal/accounts", "func (b *Book) judge(", "func (b *Book) soundJudge(", "accounts.go.txt"},
	{"services/replanner/internal/accounts", "func (c *Change) Commit(", "func (c *Change) soundCommit(", "accounts.go.txt"},
	{"services/models", "func (x *exchange) send(", "func (x *exchange) soundSend(", "models.go.txt"},
	{"services/models", "func (d *deposit) settle(", "func (d *deposit) soundSettle(", "models.go.txt"},
	{"services/internal/broker", "func Config(", "func soundConfig(", "sync.go.txt"},
	{"services/internal/forget", "func (p *Plan) Add(", "func (p *Plan) soundAdd(", "forget.go.txt"},
	{"services/internal/forget", "func (p *Plan) Outcome(", "func (p *Plan) soundOutcome(", "forget.go.txt"},
}

// buildMutant builds countersign with the mutations laid over its source. The variable
// MUTATION says which of them is at work.
func buildMutant(t *testing.T) (binary string) {
	o := journalled(t)
	for _, m := range mutations {
		folder, found := filepath.Join(repository(t), m.folder), 0
		for _, file := range rig.Got(filepath.Glob(filepath.Join(folder, "*.go")))(t) {
			if source := o.read(t, file); strings.Contains(source, m.from) {
				found += strings.Count(source, m.from)
				o[file] = rig.File(t, "patched.go", strings.Replace(source, m.from, m.to, 1))
			}
		}
		if found != 1 {
			t.Fatalf("%s has %q %d times, and not once; bring the mutation up to date", m.folder, m.from, found)
		}
		o[filepath.Join(folder, "mutation_"+strings.TrimSuffix(m.wrapper, ".txt"))] = rig.Got(filepath.Abs(filepath.Join("testdata", m.wrapper)))(t)
	}
	return o.build(t)
}

// startCompacting starts the embedded server for a trial with one compaction under load.
func (tr *trial) startCompacting() {
	tr.startEmbedded()
	tr.compactions = 1
}

func TestTheChecksCatchABrokenProduct(t *testing.T) {
	binary := buildMutant(t)
	t.Logf("-seed %d", *seed)
	for _, c := range []struct {
		mutation string
		start    func(*trial)
		scenario scenario
		broken   promise
	}{
		// One process takes its changes to a record in turn, so these two need replicas.
		{"records-without-swap", (*trial).startCluster, askAPerson, oneResolution},
		{"relay-without-swap", (*trial).startCluster, askAPerson, eventsOnce},
		{"resend-unknown", (*trial).startEmbedded, sendADraft, oneSend},
		{"redeem-again", (*trial).startEmbedded, callAnAction, oneRedemption},
		{"allowance-not-stored", (*trial).startEmbedded, callAnAction, withinBounds},
		{"deposit-not-stored", (*trial).startEmbedded, callModels, deposited},
		{"call-sent-again", (*trial).startEmbedded, callModels, oneCall},
		{"settled-twice", (*trial).startEmbedded, callModels, countedOnce},
		{"unknown-refunded", (*trial).startEmbedded, callModels, countedOnce},
		{"caps-without-deposits", (*trial).startEmbedded, callModels, withinCaps},
		{"dispatch-past-total", (*trial).startEmbedded, callModels, withinCaps},
		{"writes-not-synced", (*trial).startEmbedded, askAPerson, nothingLost},
		{"no-tombstones", (*trial).startCompacting, forgetAPerson, goneForGood},
		{"erased-content-kept", (*trial).startCompacting, forgetAPerson, erasedForGood},
		{"legal-holds-ignored", (*trial).startCompacting, forgetAPerson, nothingEarly},
	} {
		t.Run(c.mutation, func(t *testing.T) {
			tr := newTrial(t, binary, "MUTATION="+c.mutation)
			c.start(tr)
			var faults []fault
			if c.mutation == "writes-not-synced" { // Nothing but a power cut shows this one.
				tr.deck = []faultKind{tr.powerCut(tr.processes[0])}
				faults = tr.deal(4)
			}
			tr.run(600, faults, c.scenario)
			caught := tr.breaches[c.broken]
			if len(caught) == 0 {
				t.Fatalf("no breach of %q was found; the others are %v", c.broken, tr.breaches)
			}
			t.Logf("caught %d breaches of %q, such as:\n%.600s", len(caught), c.broken, caught[0])
		})
	}
}
