package rules

import (
	"maps"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/exact"
)

// maxShares limits how many tasks one account may span through changes of scope.
const maxShares = 256

// Task is the record of one budget and task fingerprint. It keeps the account between lineages.
type Task struct {
	ID      string  `json:"id"`
	Account Account `json:"account"` // out of date while there is a Holder, which has the current account

	Holder  string `json:"holder,omitzero"` // the lineage that is active, or blocked and not reconciled
	Blocked bool   `json:"blocked,omitzero"`
}

// Account is the total that has been reserved, divided into shares by the task under which each
// amount was reserved. A change of scope carries the shares to the new task. If that task already
// has some of the same shares, they are counted once.
type Account map[string]exact.Number

// Total returns the sum of the account's shares.
func (a Account) Total() (sum exact.Number) {
	for _, share := range a {
		sum = sum.Add(share)
	}
	return sum
}

func (a Account) joined(b Account) Account {
	all := Account{}
	maps.Copy(all, a)
	for task, share := range b {
		all[task] = exact.Max(all[task], share)
	}
	return all
}

func (a Account) valid() bool {
	for _, share := range a {
		if share.Sign() < 0 {
			return false
		}
	}
	return true
}

// commit permanently adds an amount that a node has cost to the account. A command calls it at most once.
func (st *step) commit(n *contracts.PlanNode, amount exact.Number) {
	l := st.Lineage
	st.change.Committed, st.change.Candidate = amount, n.Candidate
	l.Account[l.TaskID()] = l.Account[l.TaskID()].Add(amount)
}

// acquireTask makes the lineage the holder of its task. task is nil if the task has no record yet.
func (st *step) acquireTask(task *Task) error {
	l := st.Lineage
	switch {
	case task == nil:
		task = &Task{}
	case task.Blocked:
		return contracts.WrongState.Errorf("lineage %s of this task has an unknown outcome; a host or an operator must reconcile it", task.Holder).
			WithRecord(task.Holder, string(contracts.LineageBlocked))
	case task.Holder != "":
		return contracts.WrongState.Errorf("lineage %s of this task is active; continue it, or cancel it", task.Holder).
			WithRecord(task.Holder, string(contracts.LineageActive))
	}
	l.Account = l.Account.joined(task.Account)
	// Count the task's own share even before it exists. Otherwise the task's next lineage would be
	// refused.
	if _, has := l.Account[l.TaskID()]; len(l.Account) > maxShares || (len(l.Account) == maxShares && !has) {
		const detail = "changes of scope have joined %d tasks into one account, which is the limit; start the work as a new task"
		return l.refuse(contracts.LimitReached, detail, maxShares)
	}
	st.putTask(Task{Holder: l.ID})
	return nil
}

// releaseTask stores the account in the task's record, and leaves the task without a holder.
func (st *step) releaseTask() { st.putTask(Task{}) }

func (st *step) putTask(t Task) {
	t.ID, t.Account = st.Lineage.TaskID(), maps.Clone(st.Lineage.Account)
	st.Task = &t
	st.put(Record{Task: &t})
}
