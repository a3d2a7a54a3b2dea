package main

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/countersign/countersign/contracts"
)

// fillDistinct sets every field within v to a different value, and appends the printed form of each
// to values.
func fillDistinct(v reflect.Value, values []string) []string {
	mark := 7_000_000 + len(values)
	switch v.Kind() {
	case reflect.Struct:
		for _, field := range v.Fields() {
			values = fillDistinct(field, values)
		}
		return values
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		return fillDistinct(v.Index(0), values)
	case reflect.String:
		v.SetString(fmt.Sprint(mark))
	default:
		v.SetInt(int64(mark))
	}
	return append(values, fmt.Sprint(mark))
}

func renderRequest(t *testing.T, r contracts.Request, content any) string {
	t.Helper()
	var err error
	if r.Content, err = json.Marshal(content); err != nil {
		t.Fatal(err)
	}
	return describeRequest(&detailView{}, &r, requestContext{}).text.String()
}

func TestAGateShowsAllThatItsDigestCovers(t *testing.T) {
	var g contracts.GateContent
	values := fillDistinct(reflect.ValueOf(&g).Elem(), nil)
	g.Nodes = append([]contracts.GateNode{{ID: g.Nodes[0].Parent}}, g.Nodes...)
	text := renderRequest(t, contracts.Request{Requester: "replanner", Origin: string(g.Gate)}, g)
	for _, value := range append(values, "\nQuestion ") {
		if !strings.Contains(text, value) {
			t.Errorf("%q is not shown of %+v:\n%s", value, g, text)
		}
	}
}

func TestWhatIsNotWhollyAGateIsShownAsJSON(t *testing.T) {
	gate := contracts.Request{Requester: "replanner", Origin: "challenge"}
	content := contracts.GateContent{Gate: contracts.GateChallenge}
	orphan := contracts.GateContent{Gate: contracts.GateChallenge, Nodes: []contracts.GateNode{{ID: "a", Parent: "b"}}}
	for name, text := range map[string]string{
		"an agent's imitation": renderRequest(t, contracts.Request{Requester: "agent"}, content),
		"an unknown field":     renderRequest(t, gate, map[string]string{"gate": "challenge", "also": "this"}),
		"a node with no place": renderRequest(t, gate, orphan),
	} {
		if !strings.Contains(text, "\nContent\n") || strings.Contains(text, "Arithmetic") {
			t.Errorf("%s is shown as\n%s", name, text)
		}
	}
}

func TestATreeShowsEachNodeUnderItsParent(t *testing.T) {
	view := &detailView{}
	describeTree(view, "USD", []contracts.GateNode{
		{ID: "a", Role: "primary", Candidate: "small", Cost: "1", Chance: "1"},
		{ID: "b", Parent: "a", On: []contracts.Outcome{"success"}, Role: "validation", Candidate: "small", Cost: "0.5", Chance: "0.8"},
		{ID: "c", Parent: "a", On: []contracts.Outcome{"execution_failed", "validation_failed"}, Role: "fallback", Candidate: "large", Cost: "5", Chance: "0.2"},
		{ID: "d", Parent: "b", On: []contracts.Outcome{"validation_failed"}, Role: "retry", Candidate: "small", Cost: "1", Chance: "0.08"},
	})
	const want = `
The plan, in USD
  | COST  CHANCE  CANDIDATE  NODE
  | 1     1       small      a (primary)
  | 0.5   0.8     small      ├─ b (validation), after success
  | 1     0.08    small      │  └─ d (retry), after validation_failed
  | 5     0.2     large      └─ c (fallback), after execution_failed, validation_failed
`
	if got := view.text.String(); got != want {
		t.Errorf("got%s", got)
	}
}
