package litellm

import (
	"encoding/json"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/schema"
)

func FuzzAnImportIsACatalogueThatTheServerTakes(f *testing.F) {
	input := schema.For(schema.NewRegistry(), contracts.ReplannerPutCatalogue.Operation)
	f.Add(`{"a/b": {"mode": "chat", "litellm_provider": "a", "input_cost_per_token": 2.5e-06, "output_cost_per_token": 1e-5,` +
		`"input_cost_per_token_above_200k_tokens": 5e-6, "max_input_tokens": 1000, "supports_vision": true, "deprecation_date": "2030-01-31"}, "c": []}`)
	f.Add(`{"sonar": {"tiered_pricing": [{"input_cost_per_token": 3e-6, "range": [9, 99]}], "input_cost_per_token_priority": 7e-6,` +
		`"cache_creation_input_token_cost": 4e-6, "search_context_cost_per_query": {"low": 1}, "provider_specific_entry": {"us": 1.1}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		list, err := Read([]byte(text), today)
		if err != nil || len(list.Candidates) == 0 {
			return
		}
		body, err := json.Marshal(contracts.PutCatalogueInput{Name: "imported", Currency: Currency, Candidates: list.Candidates})
		if err == nil {
			err = input.Decode(body, new(contracts.PutCatalogueInput))
		}
		if err != nil {
			t.Fatalf("%s: %v", body, err)
		}
	})
}
