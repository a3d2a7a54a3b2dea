package inbox

import (
	"encoding/base64"
	"errors"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/exact"
	"github.com/countersign/countersign/internal/requestview"
	"github.com/countersign/countersign/services/gateway/internal/markup"
	"github.com/countersign/countersign/services/internal/text"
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
	if in.EditedContent != nil && (errors.Is(err, contracts.Invalid) || errors.Is(err, contracts.Denied)) {
		return v.refuseEdit(v.problem(err))
	}
	return v.redirect(v.next(), err)
}

// refuseEdit returns to the editor, with what the person typed and the reason why it was refused.
func (v *visit) refuseEdit(problem *contracts.Problem) error {
	e, err := v.edit()
	if err != nil {
		return problem
	}
	lead := "Nothing was changed, because this edit is not valid: "
	if problem.Code == contracts.Denied {
		lead = "Nothing was changed, because the rules deny this edit: "
	}
	// The person knows the arguments by their own names, and not by the API's field.
	cause := strings.TrimPrefix(strings.TrimPrefix(problem.Detail, "edited_content."), "edited_content: ")
	e.Error = sentence(lead + cause)
	return v.render(problem.Status, "edit", "Edit", e)
}

// editView is the state of an edit in progress.
type editView struct {
	requestView
	Subject, Text string // as the person typed them
	Comment       string // kept while the person goes between the editor and the preview
	AsText        bool   // Text is a message or a string, and not JSON
	Error         string

	// These fields are for the preview. Its form carries the edit in base64, so that the browser
	// cannot alter it.
	Edited  requestView
	Diff    change
	Encoded string
}

// edit returns the state of the editor. It starts from the request's content, or from the submitted
// form if there is one.
func (v *visit) edit() (e editView, err error) {
	if e.requestView, err = v.request(); err != nil {
		return e, err
	}
	if v.r.FormValue("digest") != e.Digest || e.State != contracts.StatePending {
		return e, contracts.Stale.Errorf("it has changed")
	} else if !e.Editable {
		return e, contracts.Invalid.Errorf("this request cannot be edited")
	}
	e.Queue.Filter = v.filter()
	// A string with a carriage return is edited as JSON, because a text field would change it to a
	// line feed.
	switch s := decode[string](e.Content); {
	case e.Draft != nil:
		e.Subject, e.Text, e.AsText = e.Draft.Subject, e.Draft.Text, true
	case e.TopUp != nil:
		e.Text = string(e.TopUp.TopUp)
	case e.Call != nil:
		e.Text = markup.Indent(e.Call.Arguments)
	case e.IsText() && !strings.ContainsAny(*s, "\r\x00"):
		e.Text, e.AsText = *s, true
	default:
		e.Text = markup.Indent(e.Content)
	}
	if v.r.Method == http.MethodPost {
		e.Subject, e.Text, e.Comment = v.field("subject"), v.field("text"), v.field("comment")
	}
	return e, nil
}

func (v *visit) editPage() error {
	e, err := v.edit()
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, "edit", "Edit", e)
}

// previewPage shows an edit as it would be approved, with its diff. It stores nothing.
func (v *visit) previewPage() error {
	e, err := v.edit()
	if err != nil {
		return err
	}
	e.Edited = e.requestView
	e.Edited.Content, e.Error = e.content()
	if e.Error != "" {
		return v.render(http.StatusBadRequest, "edit", "Edit", e)
	}
	if e.Draft != nil {
		e.Edited.Draft = decode[contracts.DraftContent](e.Edited.Content)
	}
	if e.TopUp != nil {
		e.Edited.TopUp = decode[contracts.TopUpContent](e.Edited.Content)
	}
	e.Edited.Call = requestview.ToolCall(e.Edited.Request)
	e.Diff = change{Heading: "Your changes", Diff: markup.Diff(e.comparable(e.Content), e.comparable(e.Edited.Content))}
	e.Encoded = base64.StdEncoding.EncodeToString(e.Edited.Content)
	return v.render(http.StatusOK, "preview", "Check your edit", e)
}

// maxContent is the approval service's limit on content. Checking it here lets the page keep the
// person's edit.
const maxContent = 256 << 10

// content returns the edit as JSON, cleaned as the approval service will clean it.
func (e editView) content() (content []byte, mistake string) {
	var err error
	switch value := jsontext.Value(e.Text); {
	case e.Draft != nil:
		draft := *e.Draft
		draft.Subject, draft.Text = text.Line(e.Subject), text.Body(e.Text)
		if _, err := requestview.Links(draft); err != nil {
			return nil, sentence("This Markdown cannot be sent: " + err.Error())
		}
		content, err = json.Marshal(draft)
	case e.TopUp != nil:
		topUp := *e.TopUp
		topUp.TopUp = contracts.Decimal(strings.TrimSpace(e.Text))
		if amount, err := exact.Parse(topUp.TopUp); err != nil || amount.Sign() == 0 {
			return nil, "Write an amount of more than 0, such as 12.50. To allow nothing, reject the request."
		}
		content, err = json.Marshal(topUp)
	case e.Call != nil:
		if err = value.Format(); err != nil {
			break
		} else if value.Kind() != '{' {
			return nil, "Write the arguments as a JSON object, such as {}."
		}
		edited := *e.Call
		edited.Arguments = []byte(value)
		content, err = json.Marshal(edited)
	case e.AsText:
		content, err = json.Marshal(e.Text)
	default:
		err = value.Format()
		content = value
	}
	switch {
	case err != nil:
		return nil, "This is not valid JSON: " + strings.TrimPrefix(err.Error(), "jsontext: ") + "."
	case string(content) == "null":
		return nil, "null counts as no edit at all. Write another value, such as {}."
	case len(content) > maxContent:
		return nil, "This is over the limit of 256 KiB."
	case e.comparable(content) == e.comparable(e.Content):
		return nil, "You have not changed anything."
	}
	return content, ""
}
