package rules

import (
	"github.com/countersign/countersign/services/internal/forget"
	"github.com/countersign/countersign/services/replanner/internal/accounts"
)

// Describe returns what a compaction must know about a record. A lineage, its spent permits and its requests are
// retired together. Its id then has a tombstone, and the ids of its permits are derived from that id, so none of them
// can be issued or spent again.
func Describe(_ string, r *Record) forget.Facts {
	switch {
	case r.Lineage != nil:
		l := r.Lineage
		facts := forget.Facts{ErasedAt: l.ErasedAt, Subjects: l.Subjects(), Needs: []forget.Ref{own(l.TaskID())}}
		if l.Finished() {
			facts.Life = forget.Finished
		}
		return facts
	case r.Spent != nil:
		return forget.Facts{Life: forget.Finished, ErasedAt: r.Spent.ErasedAt, About: []forget.Ref{own(r.Spent.LineageID)}}
	case r.Asked != nil:
		return forget.Facts{Life: forget.Finished, With: []forget.Ref{own(r.Asked.LineageID), {Service: "approval", ID: r.Asked.ApprovalID}}}
	case r.Task != nil && r.Task.Holder == "" && r.Task.Account.Total().Sign() == 0:
		return forget.Facts{Life: forget.Replaceable, History: forget.Rolling}
	case r.Task != nil, r.Catalogue != nil: // A plan has its own copy of its prices.
		return forget.Facts{History: forget.Rolling}
	case r.Page != nil && r.Page.Aside == "":
		return forget.Facts{History: forget.Summed}
	default:
		return forget.Facts{}
	}
}

func own(id string) forget.Ref { return forget.Ref{Service: Service, ID: id} }

// NewSum returns an empty sum of the revisions of a budget's journal.
func NewSum() forget.Sum[Record] { return journalSum{accounts.NewFold()} }

type journalSum struct{ fold *accounts.Fold }

func (s journalSum) Add(r Record) { s.fold.Add(r.Page) }

func (s journalSum) States() (states []Record) {
	for _, page := range s.fold.Pages() {
		states = append(states, Record{Page: page})
	}
	return states
}
