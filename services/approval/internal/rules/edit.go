package rules

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/text"
)

// maxEdits limits the edits of a request, so that its history fits in one reply.
const maxEdits = 16

// edit replaces r's content with the approver's version, and returns the new content. The digest
// changes, so the earlier votes are removed. The deadline does not change.
func (st *step) edit(r *Request, c Decide) ([]byte, error) {
	const field = "edited_content"
	content := []byte(c.EditedContent)
	switch {
	case !r.Editable:
		return nil, refuse(contracts.Invalid, r, "%s: this request is not editable; approve it as it is, or reject it", field).WithField(field)
	case c.Verdict != contracts.Approve:
		return nil, refuse(contracts.Invalid, r, "%s: an edit can only be sent with the verdict approve", field).WithField(field)
	case r.EditLimits != nil:
		var problem *contracts.Problem
		if content, problem = limitEdit(c.Content, content, r.EditLimits); problem != nil {
			return nil, problem.WithRecord(r.ID, string(r.State))
		}
	}
	body := record.NewBody(content)
	if body.Sum() == r.Content.Sum() {
		return content, nil
	}
	if len(r.Edits) >= maxEdits {
		const detail = "request %s has been edited %d times, which is the limit; decide on it as it is"
		return nil, refuse(contracts.LimitReached, r, detail, r.ID, maxEdits).WithField(field)
	}
	edit, role := Edit{By: c.By.Name, At: st.now, Replaced: r.Content, ReplacedDigest: r.Digest, ReplacedEditor: r.EditedBy}, r.Role
	if r.Action != "" {
		if problem := checkEdit(r, c.Assessed); problem != nil {
			return nil, problem
		}
		edit.ReplacedTitle = r.Title
		st.followEdit(r, c.Assessed)
	}
	if quote := r.TitleEndsWith; quote.Member != "" {
		edit.ReplacedTitle = r.Title
		r.Title = strings.TrimSuffix(r.Title, quote.In(c.Content)) + quote.In(content)
	}
	voided := without(r.signers(), c.By.Name)
	r.Edits, r.VoidedVoters = with(r.Edits, edit), slices.Concat(without(r.VoidedVoters, c.By.Name), voided)
	r.Content, r.EditedBy, r.Votes = st.keep(body), c.By.Name, nil
	r.Digest = r.digest()
	st.touch(r)

	data := requestData(r, c.By.Name)
	data.PreviousDigest, data.RoleChanged, data.VoidedVoters = c.Digest, r.Role != role, voided
	st.emit(contracts.EventEdited, r, data)
	return content, nil
}

// limitEdit checks an edit of a service's request against limits, and returns the cleaned content.
// Members that may not be edited keep their original bytes.
func limitEdit(current, edited []byte, limits map[string]text.Limit) ([]byte, *contracts.Problem) {
	var before, after map[string]jsontext.Value
	if json.Unmarshal(current, &before) != nil || json.Unmarshal(edited, &after) != nil || before == nil {
		return nil, badEdit("", "send the whole content back, as an object")
	}
	result, changed := maps.Clone(before), false
	both := maps.Clone(before)
	maps.Copy(both, after)
	for _, name := range slices.Sorted(maps.Keys(both)) {
		limit, editable := limits[name]
		switch {
		case sameJSON(before[name], after[name]):
			continue
		case !editable:
			return nil, badEdit(name, "this cannot be edited; send it back unchanged")
		}
		cleaned, problem := cleanEdit(name, after[name], limit)
		if problem != nil {
			return nil, problem
		}
		result[name], changed = cleaned, changed || !sameJSON(before[name], cleaned)
	}
	if !changed {
		return current, nil
	}
	content, err := json.Marshal(result, json.Deterministic(true))
	if err != nil {
		return nil, badEdit("", "not valid JSON")
	}
	return content, nil
}

// cleanEdit checks and cleans the new value of one member.
func cleanEdit(member string, value jsontext.Value, limit text.Limit) (jsontext.Value, *contracts.Problem) {
	var s string
	if value.Kind() != '"' || json.Unmarshal(value, &s) != nil {
		return nil, badEdit(member, "expected a string")
	}
	s, problem := limit.Clean("edited_content."+member, s)
	cleaned, _ := jsontext.AppendQuote(nil, s) // s was decoded from JSON, so it is UTF-8
	return cleaned, problem
}

// sameJSON compares two values without regard to the order of members.
func sameJSON(a, b jsontext.Value) bool {
	if len(a) == 0 || len(b) == 0 {
		return len(a) == len(b)
	}
	a, b = a.Clone(), b.Clone()
	ordered := jsontext.ReorderRawObjects(true)
	return a.Format(ordered) == nil && b.Format(ordered) == nil && bytes.Equal(a, b)
}

func badEdit(member, cause string) *contracts.Problem {
	field := "edited_content"
	if member != "" {
		field = fmt.Sprintf("%s.%.100s", field, member)
	}
	return contracts.Invalid.Errorf("%s: %s", field, cause).WithField(field)
}
