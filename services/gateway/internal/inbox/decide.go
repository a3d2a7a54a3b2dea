package inbox

import (
	"encoding/base64"

	"github.com/countersign/countersign/contracts"
)

// decide sends the digest that was in the form. It never looks up the current digest, because the
// person may not have seen the current content.
func (v *visit) decide() error {
	in := contracts.DecideInput{
		ID: v.id(), Verdict: contracts.Verdict(v.field("verdict")), Digest: v.field("digest"), Comment: v.trimmed("comment"),
	}
	var err error
	if in.EditedContent, err = base64.StdEncoding.DecodeString(v.field("edit")); err != nil {
		return contracts.Invalid.Errorf("the edit did not arrive whole; make it again")
	} else if len(in.EditedContent) == 0 {
		in.EditedContent = nil
	}
	if in.Grant, err = v.grantTerms(); err != nil {
		return err
	}
	if in.Verdict != contracts.Approve && in.Comment == "" {
		return contracts.Invalid.Errorf("give a reason, so that the asker knows what to do next")
	}
	_, err = call(v, contracts.ApprovalDecide, in)
	return v.redirect(v.next(), err)
}

// Topics returns the names under which a browser keeps what is typed about the request, separated by spaces. They
// outlast the request, so that the text is still there after a new draft or an escalation.
func (r requestView) Topics() string {
	if r.Draft != nil {
		return r.Draft.ObligationID
	}
	return r.ID + " " + r.EscalatedFrom
}
