package contracts

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

// Choice records the acceptance of a plan and the evidence that it was based on.
type Choice struct {
	PlanID     string  `json:"plan_id" doc:"The ID of the proposal that was selected."`
	Expected   Decimal `json:"expected" doc:"The expected cost of the plan."`
	Maximum    Decimal `json:"maximum" doc:"The cost of the plan's most expensive path."`
	Trigger    Trigger `json:"trigger,omitempty" doc:"Why the previous plan was replaced. It is absent for a lineage's first plan."`
	FailedNode string  `json:"failed_node,omitempty" doc:"The ID of the previous plan's node that the replan named as failed, if it named one."`

	ScopeRevision  int64        `json:"scope_revision" doc:"The revision of the task's scope for which the plan was accepted."`
	BudgetRevision int64        `json:"budget_revision" doc:"The revision of the budget when the plan was accepted."`
	Fingerprints   Fingerprints `json:"fingerprints" doc:"The hashes of the evidence that the choice was based on."`
	Evidence       []string     `json:"evidence,omitempty" doc:"The references to its own records that the host supplied, if any."`
}

// Fingerprints identifies the evidence that a choice was based on. Every field except the task is
// a hexadecimal SHA-256 hash.
type Fingerprints struct {
	Plan          string `json:"plan" doc:"The hash of the selected plan."`
	Requirements  string `json:"requirements" doc:"The hash of the lineage's requirements."`
	Task          string `json:"task" doc:"The task fingerprint, as the host supplied it."`
	Catalogue     string `json:"catalogue" doc:"The hash of the catalogue entries that any of the proposals names."`
	Policy        string `json:"policy" doc:"The hash of the policy."`
	Justification string `json:"justification,omitempty" doc:"The hash of the host's justification. It is absent if the host gave none."`
}

// Step records one dispatch of a node, with its reservation and its reported result.
type Step struct {
	Node      string    `json:"node" doc:"The ID of the node that was dispatched."`
	Candidate string    `json:"candidate" doc:"The ID of the candidate that runs the node."`
	Permit    string    `json:"permit" doc:"The ID of the permit that the dispatch used."`
	By        string    `json:"by" doc:"The name of the principal who dispatched the node."`
	At        time.Time `json:"at" doc:"The time of the dispatch."`
	Reserved  Decimal   `json:"reserved" doc:"The amount that was reserved for the node."`

	Outcome   Outcome `json:"outcome,omitempty" doc:"How the node ended. It is absent until the outcome is reported."`
	Usage     Usage   `json:"usage,omitzero" doc:"The usage that was reported, if any."`
	Actual    Decimal `json:"actual,omitempty" doc:"The cost of the reported usage. It is absent if no usage was reported."`
	LatencyMS *int64  `json:"latency_ms,omitzero" doc:"The latency that was reported, in milliseconds, if any."`
}

// Attempt is one plan of a lineage, together with the requests and dispatches that followed from
// it.
type Attempt struct {
	Hash   string    `json:"hash" doc:"The hash of the chain entry that began this attempt."`
	Parent string    `json:"parent,omitempty" doc:"The hash of the previous attempt. It is absent for the first attempt."`
	By     string    `json:"by" doc:"The name of the principal who started the attempt."`
	At     time.Time `json:"at" doc:"The time when the plan was accepted."`
	Choice

	VoidedPermits []string `json:"voided_permits,omitempty" doc:"The IDs of the previous attempt's unused permits, which this attempt made invalid."`
	Gates         []Gate   `json:"gates,omitempty" doc:"The requests that the plan needed, including its challenge."`
	Steps         []Step   `json:"steps,omitempty" doc:"The dispatches of the plan's nodes, oldest first."`
}

// Entry is one link in a lineage's hash chain. An entry either begins an attempt or ends the
// lineage, so exactly one of Choice and End is set. It also seals the gates and steps of the
// previous attempt.
//
// The hash of an entry is the hexadecimal SHA-256 of its JSON, with sorted keys and no white
// space.
type Entry struct {
	LineageID string    `json:"lineage_id" doc:"The ID of the lineage that the entry belongs to."`
	Parent    string    `json:"parent,omitempty" doc:"The hash of the previous entry. It is absent for the first entry."`
	By        string    `json:"by" doc:"The name of the principal whose call added the entry."`
	At        time.Time `json:"at" doc:"The time when the entry was added."`
	Committed Decimal   `json:"committed" doc:"The total committed to the task when the entry was added."`

	SealedGates   []Gate   `json:"sealed_gates,omitempty" doc:"The gates of the previous attempt, in their final states."`
	SealedSteps   []Step   `json:"sealed_steps,omitempty" doc:"The steps of the previous attempt, in their final states."`
	VoidedPermits []string `json:"voided_permits,omitempty" doc:"The IDs of the previous attempt's unused permits, which this entry made invalid."`

	Choice *Choice      `json:"choice,omitempty" doc:"The plan that was accepted. It is present only if the entry begins an attempt."`
	End    LineageState `json:"end,omitempty" doc:"The final state of the lineage. It is present only if the entry ends the lineage."`
}

// Explanation is a lineage together with the reasoning behind each of its plans and its hash
// chain.
type Explanation struct {
	Lineage
	Reasons []Reasoning       `json:"reasons" doc:"The reasoning behind each attempt, in the same order as attempts."`
	Entries []json.RawMessage `json:"entries" doc:"The entries of the hash chain, oldest first. The hash of an entry is the hexadecimal SHA-256 of its JSON, with sorted keys and no white space."`
}

// Reasoning explains why an attempt's plan was selected and how its cost compared with the budget.
type Reasoning struct {
	Plan       Plan       `json:"plan" doc:"The plan that was selected."`
	Why        string     `json:"why" doc:"A sentence for a person to read that says why the plan was selected."`
	Selection  Selection  `json:"selection" doc:"The ranking of all the proposals that were offered."`
	Arithmetic Arithmetic `json:"arithmetic" doc:"The comparison of the plan's cost with the budget at the time when the plan was accepted."`
}

// Verify recomputes the hash chain and checks that Head, State and Attempts agree with it. It does
// not check the gates and steps of an active lineage's last attempt, because no entry has sealed
// them yet.
//
// Anyone who can rewrite the whole chain can also rewrite Head. To detect that, compare Head or an
// attempt's Hash with a copy that you stored elsewhere.
//
// An erased lineage has no entries to check, so Verify returns a problem with the code [Gone].
func (x *Explanation) Verify() error {
	if !x.ErasedAt.IsZero() {
		const detail = "lineage %s was erased at %s, so its chain cannot be recomputed; its head was %s"
		return Gone.Errorf(detail, x.ID, x.ErasedAt.Format(time.RFC3339), x.Head).WithRecord(x.ID, string(x.State))
	}
	if len(x.Entries) == 0 {
		return errors.New("there are no entries")
	}
	var attempts []Attempt
	head, state := "", LineageActive
	for i, raw := range x.Entries {
		var e Entry
		if err := json.Unmarshal(raw, &e); err != nil {
			return fmt.Errorf("entry %d cannot be read: %w", i+1, err)
		}
		if e.LineageID != x.ID || e.Parent != head || state != LineageActive {
			return fmt.Errorf("entry %d does not follow what comes before it: one of them was altered, moved or removed", i+1)
		}
		if n := len(attempts); n > 0 {
			attempts[n-1].Gates, attempts[n-1].Steps = e.SealedGates, e.SealedSteps
		}
		head = hashEntry(raw)
		if e.Choice == nil {
			state = e.End
			continue
		}
		attempts = append(attempts, Attempt{Hash: head, Parent: e.Parent, By: e.By, At: e.At, Choice: *e.Choice, VoidedPermits: e.VoidedPermits})
	}
	if head != x.Head {
		return fmt.Errorf("entry %d hashes to %s, which is not the head: it was altered, or entries after it were removed", len(x.Entries), head)
	}
	return x.agreesWith(state, attempts)
}

// agreesWith checks the explanation against the state and attempts rebuilt from its entries.
func (x *Explanation) agreesWith(state LineageState, attempts []Attempt) error {
	if state != x.State || len(attempts) != len(x.Attempts) {
		return fmt.Errorf("by its entries the lineage is %s after %d attempts, and not %s after %d", state, len(attempts), x.State, len(x.Attempts))
	}
	for i, shown := range x.Attempts {
		if state == LineageActive && i == len(attempts)-1 {
			shown.Gates, shown.Steps = nil, nil
		}
		a, _ := json.Marshal(shown) // If encoding fails, a is empty and the comparison fails too.
		b, _ := json.Marshal(attempts[i])
		if !bytes.Equal(a, b) {
			return fmt.Errorf("attempt %d is not what the entries record", i+1)
		}
	}
	return nil
}

// hashEntry returns the hash of an entry. It hashes the JSON rather than an [Entry], so that the
// hash covers fields that this version does not know. No string in an entry needs escaping, so
// encoding it again does not change its bytes.
func hashEntry(valid json.RawMessage) string {
	var tree any
	decoder := json.NewDecoder(bytes.NewReader(valid))
	decoder.UseNumber()
	_ = decoder.Decode(&tree)
	sorted, _ := json.Marshal(tree)
	return fmt.Sprintf("%x", sha256.Sum256(sorted))
}
