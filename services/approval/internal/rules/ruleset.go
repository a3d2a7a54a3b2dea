package rules

import (
	"cmp"
	"errors"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
)

// RuleSet is one revision of a rule set as it is stored.
type RuleSet struct {
	Name      string      `json:"name"`
	Revision  int64       `json:"revision"`
	Source    record.Body `json:"source"` // the text of the file, as a JSON string
	SHA256    string      `json:"sha256"` // the hash of the text
	UpdatedBy string      `json:"updated_by"`
	UpdatedAt time.Time   `json:"updated_at"`

	// Grantable has, for each rule that can be granted, the revision since which it has been unchanged.
	Grantable map[string]int64 `json:"grantable,omitzero"`
}

// Revise returns the revision that follows s and has the given text. s is nil if the rule set is new.
// If the text is unchanged, Revise returns s itself. grantable identifies the text's grantable rules.
func (s *RuleSet) Revise(name, source, by string, grantable []string, now time.Time) *RuleSet {
	quoted, _ := jsontext.AppendQuote(nil, source) // source was decoded from JSON, so it is UTF-8
	next := &RuleSet{Name: name, Revision: 1, Source: record.NewBody(quoted), SHA256: record.Sum([]byte(source)), UpdatedBy: by, UpdatedAt: now}
	switch {
	case s == nil:
		s = &RuleSet{}
	case s.SHA256 == next.SHA256:
		return s
	default:
		next.Revision = s.Revision + 1
	}
	if len(grantable) > 0 {
		next.Grantable = map[string]int64{}
	}
	for _, rule := range grantable {
		next.Grantable[rule] = cmp.Or(s.Grantable[rule], next.Revision)
	}
	return next
}

// Event returns the event that announces this revision.
func (s *RuleSet) Event() record.Effect {
	data := contracts.EventData{Owner: s.UpdatedBy, By: s.UpdatedBy, RuleSet: s.Name, Revision: s.Revision, Digest: s.SHA256}
	return record.Effect{Event: &record.Event{Type: contracts.EventRuleSetPut, Subject: s.Name, Data: data}}
}

// View returns the rule set as callers see it, without its source and its actions.
func (s *RuleSet) View() contracts.RuleSet {
	return contracts.RuleSet{Name: s.Name, Revision: s.Revision, SHA256: s.SHA256, UpdatedBy: s.UpdatedBy, UpdatedAt: s.UpdatedAt}
}

func (s *RuleSet) validate() error {
	if s.Name == "" || s.Revision < 1 || s.Source.IsZero() {
		return errors.New("its rule set lacks a name, a revision or its text")
	}
	return nil
}
