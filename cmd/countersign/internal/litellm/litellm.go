// Package litellm converts LiteLLM's price list, model_prices_and_context_window.json, into candidates
// for a catalogue. A candidate's own prices are the highest that an ordinary call can pay, and its tiers
// have those for each size and mode. A model is left out if its cost would be underestimated.
package litellm

import (
	"bytes"
	"errors"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign/countersign/cmd/countersign/internal/document"
	"github.com/countersign/countersign/contracts"
)

// Currency is the currency of every price in the list.
const Currency = "USD"

// Reason explains why an entry was skipped, or gives a warning about an entry that was imported.
type Reason string

// These are the reasons for skipping an entry.
const (
	NotAModel    Reason = "not_a_model"
	NoPrice      Reason = "no_price"
	OtherUnits   Reason = "other_units"
	BadPrice     Reason = "bad_price"
	BadName      Reason = "bad_name"
	Repeated     Reason = "repeated"
	UnboundedFee Reason = "unbounded_fee"
)

// These are the warnings about an entry that was imported.
const (
	HighestTier Reason = "highest_tier"
	Reasoning   Reason = "reasoning_price"
	SecondsSum  Reason = "seconds_added"
	Extras      Reason = "extras_not_priced"
	Implausible Reason = "implausible"
	Free        Reason = "free"
	PartlyFree  Reason = "partly_free"
	SearchFee   Reason = "search_fee"
	Deprecated  Reason = "deprecated"
	UnclearDate Reason = "unclear_date"
)

// List is the result of reading a price list. Candidates and model names are sorted by name.
type List struct {
	Entries    int
	Candidates []contracts.Candidate
	Skipped    map[Reason][]string
	Noted      map[Reason][]string
}

// Read parses a price list. An entry that cannot be used is skipped, and does not cause an error. The
// time now decides which models are deprecated.
func Read(text []byte, now time.Time) (*List, error) {
	compact := jsontext.Value(text).Clone()
	// Many people edit the list, and it has contained duplicate names.
	if err := compact.Format(jsontext.AllowDuplicateNames(true)); err != nil {
		return nil, err
	}
	if compact.Kind() != '{' {
		return nil, errors.New("this is not LiteLLM's price list, which is an object with an entry for each model")
	}
	entries := map[string]entry{}
	for _, m := range members(compact) {
		e, seen := entries[m.name]
		if !seen {
			e = readEntry(m.value)
		}
		e.conflicts = e.conflicts || !bytes.Equal(e.source, m.value)
		entries[m.name] = e
	}
	l := &List{Entries: len(entries), Skipped: map[Reason][]string{}, Noted: map[Reason][]string{}}
	fees := searchFees(entries)
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		if skip := l.add(name, entries[name], fees[family(name)], now); skip != "" {
			l.Skipped[skip] = append(l.Skipped[skip], name)
		}
	}
	return l, nil
}

var identifier = regexp.MustCompile(`^[A-Za-z0-9._:/@*+=#~-]{1,200}$`)

func (l *List) add(name string, e entry, familyFee *big.Rat, now time.Time) (skip Reason) {
	switch {
	case name == "sample_spec" || (e.provider == "" && e.mode == "" && len(e.costs) == 0):
		return NotAModel
	case !identifier.MatchString(name):
		return BadName
	case e.conflicts:
		return Repeated
	case e.badMultiplier || len(e.multipliers) > maxTiers:
		return BadPrice
	}
	c := contracts.Candidate{
		ID: name, Multipliers: e.multipliers, Capabilities: e.capabilities, ContextTokens: e.context, MaxOutputTokens: e.maxOutput,
	}
	notes, skip := e.price(&c, familyFee)
	if skip != "" {
		return skip
	}
	c.PlansOnly = hasPlaceholderPrice(c, e.provider)
	if note := deprecation(e.deprecationDate, now); note != "" {
		notes = append(notes, note)
	}
	for _, note := range notes {
		l.Noted[note] = append(l.Noted[note], name)
	}
	if identifier.MatchString(e.provider) {
		c.Domain = e.provider
	}
	l.Candidates = append(l.Candidates, c)
	return ""
}

// localProviders run models on the user's own machines, so that a price of zero is the real one.
var localProviders = []string{"ollama", "lemonade", "lm_studio", "llamafile", "hosted_vllm"}

// hasPlaceholderPrice reports whether c's input or output is listed at zero although its provider may charge
// for it. Routers such as openrouter/auto are listed in that way, and bill at the price of the model they pick.
func hasPlaceholderPrice(c contracts.Candidate, provider string) bool {
	if slices.Contains(localProviders, provider) || strings.HasSuffix(c.ID, ":free") {
		return false
	}
	return c.Prices.InputToken.Amount == "0" || c.Prices.OutputToken.Amount == "0"
}

// entry contains the information that the list gives about one model.
type entry struct {
	source    jsontext.Value
	conflicts bool // conflicts is true if the list has another entry with this name and other contents.

	mode, provider     string
	deprecationDate    string
	context, maxOutput int64
	capabilities       []string
	textOnly           bool // textOnly is true if the model is known to output only text.
	costs              []cost
	multipliers        map[string]contracts.Decimal
	badMultiplier      bool
}

type cost struct {
	member
	tiered bool
	above  int64 // above is the number of input tokens at which the cost's tier begins.
}

const regionalPrefix = "regional_processing_uplift_multiplier_"

func readEntry(object jsontext.Value) (e entry) {
	e.source = object
	for _, m := range members(object) {
		switch capability, isFlag := strings.CutPrefix(m.name, "supports_"); {
		case isFlag && text(m.value) == "true" && identifier.MatchString(capability):
			e.capabilities = append(e.capabilities, capability)
		case m.name == "mode":
			e.mode = strings.ToLower(text(m.value))
		case m.name == "litellm_provider":
			e.provider = text(m.value)
		case m.name == "max_input_tokens":
			e.context = count(m.value)
		case m.name == "max_output_tokens":
			e.maxOutput = count(m.value)
		case m.name == "deprecation_date":
			e.deprecationDate = text(m.value)
		case m.name == "provider_specific_entry":
			for _, specific := range members(m.value) {
				e.addMultiplier(specific.name, specific.value) // A member that is no number is some other setting.
			}
		case strings.HasPrefix(m.name, regionalPrefix):
			added := e.addMultiplier(strings.TrimPrefix(m.name, regionalPrefix), m.value)
			e.badMultiplier = e.badMultiplier || !added
		case m.name == "supported_output_modalities":
			e.textOnly = string(m.value) == `["text"]`
		case m.name == "tiered_pricing":
			e.addTiers(m.value)
		case strings.Contains(m.name, "cost"):
			e.costs = append(e.costs, cost{member: m})
		}
	}
	slices.Sort(e.capabilities)
	e.capabilities = slices.Compact(e.capabilities)
	return e
}

func (e *entry) addTiers(tiers jsontext.Value) {
	// Unreadable tiers are recorded as an invalid price, so that the lowest price is not used instead.
	if tiers.Kind() != '[' {
		e.costs = append(e.costs, cost{member: member{inputCost, tiers}})
		return
	}
	for _, tier := range members(tiers) {
		// A tier without a range of tokens, such as one for a number of results, applies to every call.
		fields, above := members(tier.value), int64(0)
		for _, m := range fields {
			if bounds := members(m.value); m.name == "range" && len(bounds) > 0 {
				above = count(bounds[0].value)
			}
		}
		for _, m := range fields {
			if strings.Contains(m.name, "cost") {
				e.costs = append(e.costs, cost{m, true, above})
			}
		}
	}
}

// addMultiplier reports whether value is a positive number, and if so makes it the mode's multiplier.
func (e *entry) addMultiplier(mode string, value jsontext.Value) bool {
	n, err := document.Number(text(value))
	if err != nil || n.Sign() <= 0 || !identifier.MatchString(mode) {
		return false
	}
	if e.multipliers == nil {
		e.multipliers = map[string]contracts.Decimal{}
	}
	e.multipliers[mode] = document.Plain(n)
	return true
}

// count returns a number of tokens, or 0 if v is not a whole number.
func count(v jsontext.Value) int64 {
	if n, err := document.Number(text(v)); err == nil && n.IsInt() && n.Num().IsInt64() {
		return max(n.Num().Int64(), 0)
	}
	return 0
}

type member struct {
	name  string // name is empty for an item of an array.
	value jsontext.Value
}

// members returns the members of a valid object or the items of a valid array, except those that are
// null.
func members(v jsontext.Value) (all []member) {
	d := jsontext.NewDecoder(bytes.NewReader(v), jsontext.AllowDuplicateNames(true))
	_, _ = d.ReadToken()
	for d.StackDepth() > 0 && d.PeekKind() != '}' && d.PeekKind() != ']' {
		var m member
		if v.Kind() == '{' {
			name, _ := d.ReadToken()
			m.name = name.String()
		}
		if value, _ := d.ReadValue(); value.Kind() != 'n' {
			m.value = value.Clone()
			all = append(all, m)
		}
	}
	return all
}

// text returns a string without its quotes, and any other value as it is written.
func text(v jsontext.Value) string {
	if unquoted, err := jsontext.AppendUnquote(nil, v); err == nil {
		return strings.TrimSpace(string(unquoted))
	}
	return string(v)
}
