package inbox

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/exact"
	"github.com/countersign/countersign/internal/requestview"
	"github.com/countersign/countersign/services/gateway/internal/markup"
	"github.com/countersign/countersign/services/internal/text"
	"github.com/countersign/countersign/services/internal/work"
)

// editView is the state of an edit in progress.
type editView struct {
	requestView
	Subject, Text string // as the editor shows them, or as the person typed them
	AsText        bool   // Text is a message or a string, and not JSON

	// These fields are for the preview. Its form carries the edit in base64, so that the browser
	// cannot alter it.
	Edited  requestView
	Diff    change
	Encoded string
	Tried   contracts.Request // the request as it would be after the edit
}

var errEditorStale = contracts.Stale.Errorf("it has changed")

// edit returns the editor for the request's content. It returns errEditorStale if the request is not the one
// whose digest the browser has named.
func (v *visit) edit() (e editView, err error) {
	e.requestView, err = v.fullRequest(v.id())
	switch seen := v.r.FormValue("digest"); {
	case err != nil:
		return e, err
	case !e.Open() || (seen != e.Digest && (seen != "" || v.r.Method == http.MethodPost)):
		return e, errEditorStale
	case !e.Editable:
		return e, contracts.Invalid.Errorf("this request cannot be edited")
	case e.Barred() != "":
		return e, contracts.Forbidden.Errorf("%s", e.Barred())
	}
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
	return e, nil
}

// editPage shows the editor. If the request has changed, the person first has to read it as it is now, and that
// page shows what they had typed.
func (v *visit) editPage() error {
	e, err := v.edit()
	if errors.Is(err, contracts.Stale) {
		return v.redirect("/requests/"+e.Successor()+filterQuery(e.Queue.Filter), nil)
	} else if err != nil {
		return err
	}
	return v.render(http.StatusOK, "edit", "Edit", e)
}

// EditorPath returns the path of the request's editor, with the queue's filters.
func (r requestView) EditorPath() string {
	return withFilters("/requests/"+r.ID+"/edit", url.Values{"digest": {r.Digest}}, r.Queue.Filter)
}

// previewPage shows an edit as it would be approved, with its diff. The approval service has then checked it against
// the platform's limits or the rules, but has stored nothing.
func (v *visit) previewPage() error {
	e, err := v.edit()
	if err != nil {
		return err
	}
	e.Subject, e.Text = v.field("subject"), v.field("text")
	content, mistake := e.content()
	if mistake != "" {
		return contracts.Invalid.Errorf("%s", mistake)
	}
	e.Tried, err = call(v, work.TryDecision, contracts.DecideInput{ID: e.ID, Verdict: contracts.Approve, Digest: e.Digest, EditedContent: content})
	if errors.Is(err, contracts.Denied) {
		return contracts.Denied.Errorf("the rules deny this edit: %s", v.problem(err).Detail)
	} else if err != nil {
		return err
	}
	e.Edited = e.requestView
	e.Edited.Content = content
	if e.Draft != nil {
		e.Edited.Draft = decode[contracts.DraftContent](content)
	}
	if e.TopUp != nil {
		e.Edited.TopUp = decode[contracts.TopUpContent](content)
	}
	e.Edited.Call = requestview.ToolCall(e.Edited.Request)
	e.Diff = change{Heading: "Your changes", Diff: markup.Diff(e.comparable(e.Content), e.comparable(content))}
	e.Encoded = base64.StdEncoding.EncodeToString(content)
	return v.render(http.StatusOK, "preview", "Check your edit", e)
}

// maxContent is the approval service's limit on content.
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
		return nil, describeBadJSON(e.Text, err)
	case string(content) == "null":
		return nil, "null counts as no edit at all. Write another value, such as {}."
	case len(content) > maxContent:
		return nil, "This is over the limit of 256 KiB."
	case e.comparable(content) == e.comparable(e.Content):
		return nil, "You have not changed anything."
	}
	return content, ""
}

// describeBadJSON says where typed stops being JSON, and why.
func describeBadJSON(typed string, err error) string {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok {
		return "This is not valid JSON: " + err.Error()
	}
	before, cause := typed[:min(int(syntax.ByteOffset), len(typed))], syntax.Err.Error()
	if errors.Is(err, io.ErrUnexpectedEOF) {
		before, cause = strings.TrimRight(typed, " \t\n"), "it ends before every quote and bracket is closed"
	}
	line, column := strings.Count(before, "\n")+1, utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])+1
	return fmt.Sprintf("This is not valid JSON. Line %d, column %d: %s", line, column, cause)
}
