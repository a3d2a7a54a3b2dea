package rules

import (
	"cmp"
	"maps"
	"slices"

	"github.com/countersign/countersign/services/internal/mend"
	"github.com/countersign/countersign/services/replanner/internal/accounts"
)

// Fixes makes the tasks agree with their lineages. It also gives a journal to each budget that has a total
// and has lost its journal, so that the budget can be put on hold.
func Fixes(records map[string]*Record, _ mend.Facts) (fixes []mend.Fix[Record]) {
	ofTask := map[string][]*Lineage{}
	for _, id := range slices.Sorted(maps.Keys(records)) {
		switch rec := records[id]; {
		case rec.Lineage != nil:
			ofTask[rec.Lineage.TaskID()] = append(ofTask[rec.Lineage.TaskID()], rec.Lineage)
		case rec.Task != nil && ofTask[id] == nil:
			ofTask[id] = nil
		case rec.Budget != nil && rec.Budget.Total.Per != "" && records[accounts.JournalID(rec.Budget.Name)] == nil:
			first := &Record{Page: &accounts.Page{Budget: rec.Budget.Name, Number: 1}}
			reason := "the accounts of the budget " + rec.Budget.Name + " are lost, so they begin again at zero"
			fixes = append(fixes, mend.Fix[Record]{ID: first.ID(), State: first, Reason: reason})
		}
	}
	for _, id := range slices.Sorted(maps.Keys(ofTask)) {
		var stored Task
		if rec := records[id]; rec != nil {
			stored = *rec.Task
		}
		fixes = append(fixes, taskFixes(id, stored, ofTask[id])...)
	}
	return fixes
}

// taskFixes gives a task the holder and the account that its lineages imply. If several could hold it, all
// but the newest ended in a write that is lost.
func taskFixes(id string, stored Task, lineages []*Lineage) (fixes []mend.Fix[Record]) {
	slices.SortFunc(lineages, func(a, b *Lineage) int { return cmp.Or(b.UpdatedAt.Compare(a.UpdatedAt), cmp.Compare(a.ID, b.ID)) })
	task := Task{ID: id, Account: stored.Account.joined(nil)}
	for _, l := range lineages {
		holds := !l.Finished()
		if holds && task.Holder == "" {
			task.Holder, task.Blocked = l.ID, l.Unreconciled()
			continue
		}
		task.Account = task.Account.joined(l.Account)
		if holds {
			fixes = append(fixes, mend.Fix[Record]{ID: l.ID, Reason: "its end is lost, and a later lineage has its task, so it is left out"})
		}
	}
	short := task.Account.Total().Excess(stored.Account.Total()).Sign() > 0
	if stored.ID == "" || task.Holder != stored.Holder || task.Blocked != stored.Blocked || short {
		const reason = "the task did not agree with its lineages, so it is corrected"
		fixes = append(fixes, mend.Fix[Record]{ID: id, State: &Record{Task: &task}, Reason: reason})
	}
	return fixes
}
