// Package litellm turns LiteLLM's price list, model_prices_and_context_window.json,
// into candidates. Where the list gives several prices for one unit it takes the
// highest, and it leaves out a model whose bill it would understate.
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

// Currency is that of every price in the list.
const Currency = "USD"

// Reason is why an entry is skipped, or what its user should know.
type Reason string

// Why an entry is skipped.
const (
	NotAModel  Reason = "not_a_model"
	NoPrice    Reason = "no_price"
	OtherUnits Reason = "other_units"
	BadPrice   Reason = "bad_price"
	BadName    Reason = "bad_name"
	Repeated   Reason = "repeated"
)

// What there is to know about an entry that is imported.
const (
	HighestTier Reason = "highest_tier"
	Reasoning   Reason = "reasoning_price"
	SecondsSum  Reason = "seconds_added"
	Extras      Reason = "extras_not_priced"
	Implausible Reason = "implausible"
	Free        Reason = "free"
	PartlyFree  Reason = "partly_free"
)

// List is what a price list comes to. Names are in order.
type List struct {
	Entries    int
	Candidates []contracts.Candidate
	Skipped    map[Reason][]string
	Noted      map[Reason][]string
}

// Read reads a price list. An entry that is of no use is skipped, and is no error.
func Read(text []byte) (*List, error) {
	compact := jsontext.Value(text).Clone()
	// The list is edited by many hands, and has had repeated names.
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

// entry is what the list says of one model.
type entry struct {
	mode, provider string
	context        int64
	capabilities   []string
	textOnly       bool // it is known to put out nothing else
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
	if tiers.Kind() != '[' { // tiers that cannot be read must not leave the lowest price standing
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
	name  string // empty in an array
	value jsontext.Value
}

// members returns those of a valid object or array, less any that are null.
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
