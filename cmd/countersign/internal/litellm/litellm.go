// Package litellm converts LiteLLM's price list, model_prices_and_context_window.json, into candidates
// for a catalogue. If the list gives several prices for one unit, the highest is used. A model is left
// out if its cost would be underestimated.
package litellm

import (
	"bytes"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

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
	NotAModel  Reason = "not_a_model"
	NoPrice    Reason = "no_price"
	OtherUnits Reason = "other_units"
	BadPrice   Reason = "bad_price"
	BadName    Reason = "bad_name"
	Repeated   Reason = "repeated"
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
)

// List is the result of reading a price list. Candidates and model names are sorted by name.
type List struct {
	Entries    int
	Candidates []contracts.Candidate
	Skipped    map[Reason][]string
	Noted      map[Reason][]string
}

// Read parses a price list. An entry that cannot be used is skipped, and does not cause an error.
func Read(text []byte) (*List, error) {
	compact := jsontext.Value(text).Clone()
	// Many people edit the list, and it has contained duplicate names.
	if err := compact.Format(jsontext.AllowDuplicateNames(true)); err != nil {
		return nil, err
	}
	if compact.Kind() != '{' {
		return nil, errors.New("this is not LiteLLM's price list, which is an object with an entry for each model")
	}
	entries := map[string][]jsontext.Value{}
	for _, m := range members(compact) {
		entries[m.name] = append(entries[m.name], m.value)
	}
	l := &List{Entries: len(entries), Skipped: map[Reason][]string{}, Noted: map[Reason][]string{}}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		if skip := l.add(name, entries[name]); skip != "" {
			l.Skipped[skip] = append(l.Skipped[skip], name)
		}
	}
	return l, nil
}

var identifier = regexp.MustCompile(`^[A-Za-z0-9._:/@*+=#~-]{1,200}$`)

func (l *List) add(name string, versions []jsontext.Value) (skip Reason) {
	e := readEntry(versions[0])
	switch {
	case name == "sample_spec" || (e.provider == "" && e.mode == "" && len(e.costs) == 0):
		return NotAModel
	case !identifier.MatchString(name):
		return BadName
	case slices.ContainsFunc(versions, func(v jsontext.Value) bool { return !bytes.Equal(v, versions[0]) }):
		return Repeated
	}
	prices, notes, skip := e.price()
	if skip != "" {
		return skip
	}
	for _, note := range notes {
		l.Noted[note] = append(l.Noted[note], name)
	}
	c := contracts.Candidate{ID: name, Prices: prices, Capabilities: e.capabilities, ContextTokens: e.context}
	if identifier.MatchString(e.provider) {
		c.Domain = e.provider
	}
	l.Candidates = append(l.Candidates, c)
	return ""
}

// entry contains the information that the list gives about one model.
type entry struct {
	mode, provider string
	context        int64
	capabilities   []string
	textOnly       bool // textOnly is true if the model is known to output only text.
	costs          []cost
}

type cost struct {
	member
	tiered bool
}

func readEntry(object jsontext.Value) (e entry) {
	for _, m := range members(object) {
		switch capability, isFlag := strings.CutPrefix(m.name, "supports_"); {
		case isFlag && text(m.value) == "true" && identifier.MatchString(capability):
			e.capabilities = append(e.capabilities, capability)
		case m.name == "mode":
			e.mode = strings.ToLower(text(m.value))
		case m.name == "litellm_provider":
			e.provider = text(m.value)
		case m.name == "max_input_tokens":
			if n, err := document.Number(text(m.value)); err == nil && n.IsInt() && n.Num().IsInt64() {
				e.context = max(n.Num().Int64(), 0)
			}
		case m.name == "supported_output_modalities":
			e.textOnly = string(m.value) == `["text"]`
		case m.name == "tiered_pricing":
			e.addTiers(m.value)
		case strings.Contains(m.name, "cost"):
			e.costs = append(e.costs, cost{m, false})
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
		for _, m := range members(tier.value) {
			if strings.Contains(m.name, "cost") {
				e.costs = append(e.costs, cost{m, true})
			}
		}
	}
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
