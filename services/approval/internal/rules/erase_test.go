package rules

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/forget"
	"github.com/countersign/countersign/services/internal/work"
)

// fillWithPaths gives every field below v a value. Each text becomes the path of its field, between two # signs.
func fillWithPaths(v reflect.Value, path string) {
	switch kind := v.Kind(); {
	case !v.CanSet(), v.Type() == reflect.TypeFor[time.Time]():
	case kind == reflect.String:
		v.SetString("#" + path + "#")
	case kind == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8:
		v.SetBytes([]byte(`"#` + path + `#"`))
	case kind == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fillWithPaths(v.Index(0), path)
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fillWithPaths(v.Elem(), path)
	case kind == reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(reflect.ValueOf("#"+path+"#"), reflect.Zero(v.Type().Elem()))
	case kind == reflect.Struct:
		for i := range v.NumField() {
			if field := v.Type().Field(i); field.Anonymous {
				fillWithPaths(v.Field(i), path)
			} else {
				fillWithPaths(v.Field(i), strings.TrimPrefix(path+"."+field.Name, "."))
			}
		}
	}
}

// survivors returns the paths of the texts that a T still has after an erasure.
func survivors[T any](t *testing.T, erase func(*T, time.Time) *T) string {
	encode := func(v *T) string {
		data, err := json.Marshal(v)
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	var full T
	fillWithPaths(reflect.ValueOf(&full).Elem(), "")
	before, at := encode(&full), time.Unix(1, 0).UTC()
	erased := erase(&full, at)
	if encode(&full) != before || encode(erase(erased, at)) != encode(erased) || !strings.Contains(encode(erased), `"erased_at"`) {
		t.Errorf("erasing a %T changes its argument, differs the second time, or stores no time", full)
	}
	return strings.ReplaceAll(strings.Join(regexp.MustCompile(`#[\w.]+#`).FindAllString(encode(erased), -1), " "), "#", "")
}

// A field belongs in these lists only if no caller and no person can write free text into it.
func TestAnErasureKeepsJustNamesCodesAndDigests(t *testing.T) {
	for have, want := range map[string]string{
		survivors(t, (*Request).Erased): "ID Kind Requester Origin Callback Priority Escalate.Role Role OnBehalfOf EditedBy Teams RunID " +
			"Action RuleSet Rule.RuleSet FirstRule.RuleSet Judged.Opened.Ruling Judged.Opened.Role Judged.Opened.Team Judged.Role Judged.Meters " +
			"GrantID Granters State Digest Votes.Verdict Votes.By Votes.Role Votes.For Votes.Saw Votes.Linked Barred " +
			"Edits.By Edits.ReplacedDigest Edits.ReplacedEditor VoidedVoters Cancellation.By Voided.By EscalatedFrom EscalatedTo " +
			"Resumed.Proof.Key Redeemed.By",
		survivors(t, (*Run).erased):       "ID Owner Teams Origin Present Open.ID Open.State Open.Teams LastSigners Ended",
		survivors(t, (*LegalHold).erased): "ID Selector AddedBy ReleasedBy",
	} {
		if have != want {
			t.Errorf("got  %s\nwant %s", have, want)
		}
	}
}

func describePlan(p ErasurePlan) (text string) {
	for _, step := range p.Steps {
		text += map[bool]string{false: " erase ", true: " trim "}[step.Trim] + step.ID
	}
	for _, r := range p.Unfinished {
		text += " unfinished " + r.ID
	}
	for _, r := range p.Exempt {
		text += " exempt " + r.ID
	}
	return strings.TrimSpace(text)
}

func TestTheRecordThatAnErasureSearchesForGoesLast(t *testing.T) {
	request := func(id string, ordinal int, person string) *Request {
		return &Request{
			ID: id, State: contracts.StateCancelled, Terms: Terms{Ordinal: ordinal, DataSubject: person},
			Cancellation: &contracts.Cancellation{Reason: "copied"},
		}
	}
	run := WholeRun{
		Run:      &Run{ID: "run", Ended: contracts.RunFailed, DataSubject: "cy"},
		Requests: []*Request{request("first", 1, "ann"), request("escalated", 1, "di"), request("other", 2, "bob")},
	}
	for _, c := range []struct {
		subject, held forget.Subject
		want          string
	}{
		{forget.DataSubject("ann"), "", "erase escalated trim other erase run erase first"},
		{forget.Record("escalated"), "", "erase first trim other erase run erase escalated"},
		{forget.DataSubject("cy"), "", "erase first erase escalated erase other erase run"},
		{forget.DataSubject("ann"), forget.DataSubject("di"), "exempt first exempt escalated exempt run"},
		{forget.DataSubject("bob"), forget.DataSubject("cy"), "exempt other exempt run"},
		{forget.Record("run"), forget.Record("other"), "erase first erase escalated exempt other exempt run"},
	} {
		scope := Scope{Subject: c.subject, Runs: []WholeRun{run}, LegalHolds: map[forget.Subject]string{c.held: "hold"}}
		if have := describePlan(scope.Plan()); have != c.want {
			t.Errorf("%s, with a legal hold on %q: got %q, want %q", c.subject, c.held, have, c.want)
		}
	}
}

func TestADraftIsErasedWithItsRequestsOrNotAtAll(t *testing.T) {
	for want, change := range map[string]func(*ServiceMatch, map[forget.Subject]string){
		"erase asked erase draft": func(*ServiceMatch, map[forget.Subject]string) {},
		"erase asked":             func(m *ServiceMatch, _ map[forget.Subject]string) { m.Erased = true },
		"unfinished draft":        func(m *ServiceMatch, _ map[forget.Subject]string) { m.Missing = []string{"on its way"} },
		"unfinished asked":        func(m *ServiceMatch, _ map[forget.Subject]string) { m.Opened[0].Request.State = contracts.StatePending },
		"exempt draft": func(m *ServiceMatch, holds map[forget.Subject]string) {
			m.Unfinished, holds[forget.Record("asked")] = "revoke it", "hold"
		},
	} {
		m := ServiceMatch{
			Match:  work.Match{ID: "draft", Requests: []string{"asked"}},
			Opened: []Record{{Request: &Request{ID: "asked", State: contracts.StateApproved}}},
		}
		holds := map[forget.Subject]string{}
		change(&m, holds)
		if have := describePlan(Scope{Matches: []ServiceMatch{m}, LegalHolds: holds}.Plan()); have != want {
			t.Errorf("got %q, want %q", have, want)
		}
	}
}

func TestABatchLeavesRoomForTheAllowancesThatItChanges(t *testing.T) {
	var p ErasurePlan
	for n := range MaxErasedAtOnce {
		p.Steps = append(p.Steps, ErasureStep{Granted: fmt.Sprint("agent", n)})
	}
	if steps, err := p.Batch(); err != nil || len(steps) != MaxErasedAtOnce/2 {
		t.Errorf("got %d steps, %v", len(steps), err)
	}
}

func TestTheLegalHoldsInForceAreLimited(t *testing.T) {
	inForce := slices.Repeat([]*LegalHold{{LegalHold: contracts.LegalHold{Value: "one"}}}, maxLegalHolds)
	if _, _, err := AddLegalHold(inForce, contracts.LegalHold{Value: "two"}); !strings.Contains(fmt.Sprint(err), "limit_reached") {
		t.Errorf("a further legal hold: %v", err)
	}
	if _, isNew, err := AddLegalHold(inForce, contracts.LegalHold{Value: "one"}); isNew || err != nil {
		t.Errorf("a repeat: %v, %v", isNew, err)
	}
}
