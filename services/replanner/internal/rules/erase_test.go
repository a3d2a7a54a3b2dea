package rules_test

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/replanner/internal/rules"
)

// markText sets every string within v, apart from amounts, to its own path in parentheses.
func markText(v reflect.Value, path string) {
	switch kind := v.Kind(); {
	case !v.CanSet() || v.Type() == reflect.TypeFor[contracts.Decimal]():
	case v.Type() == reflect.TypeFor[record.Body]():
		v.Set(reflect.ValueOf(record.Body{SHA256: "(" + path + ")"}))
	case kind == reflect.String:
		v.SetString("(" + path + ")")
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		markText(v.Elem(), path)
	case kind == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		markText(v.Index(0), path)
	case kind == reflect.Struct:
		for field, value := range v.Fields() {
			if field.Anonymous {
				markText(value, path)
			} else {
				markText(value, strings.TrimPrefix(path+"."+field.Name, "."))
			}
		}
	}
}

func TestAnErasureKeepsOnlyTheListedTextOfALineage(t *testing.T) {
	const ofLineage = `ID Owner State Teams TaskKey Budget Catalogue Policy Head Cancellation.By Reconciliation.Outcome Reconciliation.By
		Current.PlanID Current.Trigger Current.By Current.Arithmetic.Currency Current.Status Current.Reason
		Current.Gates.Kind Current.Gates.ApprovalID Current.Gates.State Current.Gates.DecisionID Current.Gates.Signers Current.Gates.Digest
		Current.Steps.Node Current.Steps.Candidate Current.Steps.Permit Current.Steps.By Current.Steps.Outcome Current.Steps.Workload`
	lineage, spent := rules.Record{Lineage: &rules.Lineage{}}, rules.Record{Spent: &rules.Spent{}}
	markText(reflect.ValueOf(lineage.Lineage).Elem(), "")
	markText(reflect.ValueOf(spent.Spent).Elem(), "")
	at := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	for want, rec := range map[string]rules.Record{ofLineage: lineage, "Permit LineageID Answer.Node": spent} {
		erased := rec.Erased(at)
		stored, err := json.Marshal(erased)
		var kept []string
		for _, mark := range regexp.MustCompile(`\((.*?)\)`).FindAllSubmatch(stored, -1) {
			kept = append(kept, string(mark[1]))
		}
		slices.Sort(kept)
		if err != nil || !slices.Equal(kept, slices.Sorted(strings.FieldsSeq(want))) {
			t.Errorf("an erasure keeps %v (%v), want %s", kept, err, want)
		}
		if !reflect.DeepEqual(erased.Erased(at), erased) || !rules.Describe("", &erased).ErasedAt.Equal(at) {
			t.Errorf("a second erasure changes %s, or it does not count as erased", stored)
		}
	}
}
