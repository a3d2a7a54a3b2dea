package document

import (
	"reflect"
	"regexp"
	"testing"

	"github.com/countersign/countersign/contracts"
)

func FuzzAFileIsReadOrItsLineIsNamed(f *testing.F) {
	kinds := []reflect.Type{reflect.TypeFor[contracts.SelectInput](), reflect.TypeFor[contracts.PutCatalogueInput](), reflect.TypeFor[contracts.FileInput]()}
	f.Add(uint8(0), "proposals:\n- id: p\n  root: n\n  nodes:\n  - &n {id: n, role: primary, candidate: c, usage: {request: 1_000}, outcomes: {code: success, probability: 1}}\n  - <<: *n\n")
	f.Add(uint8(1), `{"currency": "USD", "candidates": [{"id": "a", "valid_until": "2030-01-31", "prices": {"request": {"amount": 8E-1, "per": 10}}}]}`)
	f.Add(uint8(2), "counterparty: Acme\ndestination: {platform: mail, channel: a@example.com}\ntext: |\n  Hello\nsend_by: 2030-01-31 01:00 +01:00\n")
	form := regexp.MustCompile(`^(f:[1-9]\d*: [^\x00-\x1f]+\n?)+$`)
	f.Fuzz(func(t *testing.T, which uint8, text string) {
		kind := kinds[int(which)%len(kinds)]
		first, second := reflect.New(kind).Interface(), reflect.New(kind).Interface()
		doc, err := Read("f", []byte(text), first)
		if doc != nil {
			doc.Place("proposals[0].nodes[1].id")
		}
		if err != nil {
			if !form.MatchString(err.Error()) {
				t.Fatalf("the error is not one line for each mistake: %q", err)
			}
			return
		}
		// Reading the JSON that is sent to the server may fail, but must never give a different value.
		sent := encoded(t, first)
		if _, err := Read("f", []byte(sent), second); err == nil && encoded(t, second) != sent {
			t.Fatalf("%s reads back as %s", sent, encoded(t, second))
		}
	})
}
