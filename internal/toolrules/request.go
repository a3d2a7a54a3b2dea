package toolrules

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign/countersign/contracts"
)

// Request returns the input that opens an approval request for the call.
func (c Call) Request(t Terms) (contracts.OpenInput, error) {
	content, err := jsonv2.Marshal(c)
	title := "Run " + truncate(c.Tool, 100)
	if c.Server != "" {
		title += " on " + truncate(c.Server, 80)
	}
	return contracts.OpenInput{
		Title: title + "?", Content: content, Editable: true,
		Role: t.Role, Quorum: t.Quorum, TimeoutMS: t.Timeout.Milliseconds(),
	}, err
}

// Release describes a call that is approved and may run.
type Release struct {
	Arguments json.RawMessage
	Edited    bool

	// Note tells the model who approved the call, and whether they edited it.
	Note string
}

// Release returns the call that may run, given the outcome of its approval request. The error is
// written for the model to read.
//
// An approver may change the arguments and nothing else. The approved arguments are judged again, and
// the approval must have the role and the quorum that the rules require for them.
func (r *Rules) Release(asked Call, out *contracts.Resumption) (Release, error) {
	if out.Outcome != contracts.StateApproved {
		return Release{}, notApprovedError(out)
	}
	approved := Call{Root: asked.Root, RulesFile: asked.RulesFile, Unrooted: asked.Unrooted}
	if err := jsonv2.Unmarshal(out.Content, &approved, jsonv2.RejectUnknownMembers(true)); err != nil ||
		approved.Server != asked.Server || approved.Tool != asked.Tool || approved.Folder != asked.Folder ||
		!bytes.Equal(Canonical(approved.FollowUp), Canonical(asked.FollowUp)) {
		return Release{}, errors.New("the approver's edit changed more than the arguments; ask them to keep the rest of the content as it is")
	}
	switch v := r.Judge(approved); {
	case v.Ruling == Deny:
		return Release{}, fmt.Errorf("what was approved is against the rules: %s", v.Reason)
	case v.Terms.Role != "" && v.Terms.Role != out.Role:
		return Release{}, fmt.Errorf("what was approved needs the role %s, which the request did not ask for", v.Terms.Role)
	case v.Terms.Quorum > len(out.Signers):
		return Release{}, fmt.Errorf("what was approved needs %d approvers, and had %d", v.Terms.Quorum, len(out.Signers))
	}
	release := Release{Arguments: approved.Arguments, Note: "Approved in Countersign by " + strings.Join(out.Signers, ", ")}
	release.Edited = !bytes.Equal(Canonical(approved.Arguments), Canonical(asked.Arguments))
	if release.Edited {
		release.Note += ", with the arguments changed to " + truncate(string(approved.Arguments), 4000)
	}
	release.Note += comment(out.Decision) + "."
	return release, nil
}

func notApprovedError(out *contracts.Resumption) error {
	switch {
	case out.Outcome == contracts.StateExpired:
		return fmt.Errorf("nobody decided on request %s in time; ask the user before you try again", out.ID)
	case out.Outcome == contracts.StateRejected && out.Decision != nil:
		return fmt.Errorf("%s rejected it%s; do not repeat it, or try to do the same by other means", out.Decision.By, comment(out.Decision))
	default:
		return fmt.Errorf("request %s was %s; ask the user before you try again", out.ID, cmp.Or(out.Outcome, "not approved"))
	}
}

func comment(d *contracts.Decision) string {
	if d == nil || d.Comment == "" {
		return ""
	}
	return `, saying "` + d.Comment + `"`
}

// Canonical returns JSON in a form that does not depend on its spacing, its escapes or the order of
// its members. Numbers stay as they are written, because a tool may treat 1.10 and 1.1 differently.
func Canonical(value []byte) []byte {
	canonical := jsontext.Value(value).Clone()
	if canonical.Format(jsontext.ReorderRawObjects(true), jsontext.PreserveRawStrings(false)) != nil {
		return value
	}
	return canonical
}
