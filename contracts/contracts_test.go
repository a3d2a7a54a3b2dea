package contracts_test

import (
	"encoding/json"
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/countersign/countersign/contracts"
)

func TestDigestHasItsDocumentedValue(t *testing.T) {
	r := contracts.Request{
		ID: "01ARZ3NDEKTSV4RRFFQ69G5FAV", Kind: contracts.KindApprove, Requester: "agent", Title: "Deploy?",
		Content: json.RawMessage(`{"version":2}`),
	}
	// The expected value was calculated with sha256sum, as docs/api.md shows.
	if got := r.ComputeDigest(); got != "214fbedc131023d97fb1ffca4e7694664d9bc2b636ab4b75b5561e5947436205" {
		t.Fatal(got)
	}
}

func TestDigestCoversEachField(t *testing.T) {
	seen := map[string]bool{}
	x := json.RawMessage(`1`)
	for _, r := range []contracts.Request{
		{}, {ID: "1"}, {Kind: "1"}, {Requester: "1"}, {Title: "1"}, {Content: x}, {Continuation: x}, {OnExpired: x}, {Callback: "1"},
	} {
		seen[r.ComputeDigest()] = true
	}
	if len(seen) != 9 {
		t.Fatalf("9 different requests have %d digests", len(seen))
	}
}

func TestEventSubject(t *testing.T) {
	agent, host := contracts.Principal{Name: "bot", Kind: contracts.Agent}, contracts.Principal{Name: "host", Kind: contracts.Host}
	for _, c := range []struct {
		p      contracts.Principal
		filter string
		want   any
	}{
		{host, "", "*.*.*"},
		{host, "countersign.v1.events.>", "*.*.*"},
		{host, "countersign.v1.events.approval.expired.>", "approval.expired.*"},
		{host, "approval.*.bot", "approval.*.bot"},
		{agent, "", "*.*.bot"},
		{agent, ">", "*.*.bot"},
		{agent, contracts.EventExpired.Filter(), "approval.expired.bot"},
		{agent, "approval.expired.other", contracts.Forbidden},
		{agent, ">.expired", contracts.Invalid},
		{agent, "approval..bot", contracts.Invalid},
		{agent, "approval.expired.bot.>", contracts.Invalid},
		{host, "approval expired", contracts.Invalid},
		{host, "$KV.>", contracts.Invalid},
	} {
		got, err := contracts.EventSubject(c.p, c.filter)
		if code, refused := c.want.(contracts.Code); refused && !errors.Is(err, code) || !refused && got != contracts.EventPrefix+c.want.(string) {
			t.Errorf("%q for %s: got %q (%v), want %v", c.filter, c.p.Kind, got, err, c.want)
		}
	}
}

// The server's JSON encoder applies omitempty to empty JSON values rather than to Go zero values.
// With that tag it would drop a content of {} and keep a number that is 0.
func TestOptionalFieldsAreLeftOutAlikeByEveryEncoder(t *testing.T) {
	var check func(reflect.Type)
	check = func(typ reflect.Type) {
		switch typ.Kind() {
		case reflect.Pointer, reflect.Slice:
			check(typ.Elem())
		case reflect.Struct:
			for f := range typ.Fields() {
				raw := f.Type == reflect.TypeFor[json.RawMessage]()
				if strings.Contains(f.Tag.Get("json"), "omitempty") && (raw || f.Type.Kind() < reflect.Array) {
					t.Errorf("%s.%s needs omitzero", typ, f.Name)
				}
				if f.IsExported() {
					check(f.Type)
				}
			}
		}
	}
	for _, op := range contracts.Operations() {
		check(op.Input)
		check(op.Result)
	}
}

func TestTheDescriptionsAreWhole(t *testing.T) {
	for name, text := range map[string]string{"OpenAPI": contracts.OpenAPI(), "AsyncAPI": contracts.AsyncAPI()} {
		var document any
		if err := json.Unmarshal([]byte(text), &document); err != nil {
			t.Fatal(err)
		}
		for _, op := range contracts.Operations() {
			if id := op.Service + "_" + op.Verb; !strings.Contains(text, strconv.Quote(id)) {
				t.Errorf("%s lacks %s; run make generate", name, id)
			}
		}
		for _, ref := range regexp.MustCompile(`"\$ref": "#/([^"]+)"`).FindAllStringSubmatch(text, -1) {
			if lookUp(document, strings.Split(ref[1], "/")...) == nil {
				t.Errorf("%s refers to %s, which it lacks", name, ref[1])
			}
		}
	}
}

func TestAsyncAPIListsEveryEvent(t *testing.T) {
	var document any
	if err := json.Unmarshal([]byte(contracts.AsyncAPI()), &document); err != nil {
		t.Fatal(err)
	}
	file, err := parser.ParseFile(token.NewFileSet(), "event.go", nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	found := 0
	for node := range ast.Preorder(file) {
		if literal, ok := node.(*ast.BasicLit); ok && strings.Count(literal.Value, ".") == 3 && strings.HasPrefix(literal.Value, `"countersign.v1.`) {
			found++
			parts := strings.Split(strings.Trim(literal.Value, `"`), ".")
			listed, _ := lookUp(document, "channels", parts[2]+"_events", "parameters", "event", "enum").([]any)
			if !slices.Contains(listed, any(parts[3])) {
				t.Errorf("AsyncAPI lacks %s", literal.Value)
			}
		}
	}
	if found == 0 {
		t.Fatal("event.go declares no event")
	}
}

func lookUp(node any, path ...string) any {
	for _, name := range path {
		object, _ := node.(map[string]any)
		node = object[name]
	}
	return node
}
