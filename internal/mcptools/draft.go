package mcptools

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/schema"
)

// This file has the draft tools for a model whose results an outsider may see. The tools never
// wait, and their results do not depend on what people have decided.

const filingDescription = "File a draft message to someone outside the organization, such as a customer. A person reviews the draft, " +
	"and Countersign sends it if they approve. Never send the message yourself, and do not say that it was sent. " +
	"Filing again for the same counterparty and destination replaces a draft that is still waiting for review. "

var fileDraft = mcp.Tool{
	Name: "file_draft",
	Description: filingDescription + "This tool returns an id, and you have nothing more to do unless the result has a note. " +
		"People handle any rejection or failure, " +
		"and you are not told about it. Do not mention the review or the id to the recipient.",
	Annotations: &mcp.ToolAnnotations{Title: "File a draft", IdempotentHint: true, DestructiveHint: new(false)},
}

var checkDraft = mcp.Tool{
	Name:        "check_draft",
	Description: "Check that a draft was filed. This tool returns only the id and never the outcome, so do not call it again to find out what happened.",
	Annotations: &mcp.ToolAnnotations{Title: "Check on a draft", ReadOnlyHint: true},
}

const forceField = "force_despite_signed_contract"

type fileInput struct {
	Counterparty string                `json:"counterparty" doc:"The name of the person or organization that the message is for, in at most 200 characters."`
	Destination  contracts.Destination `json:"destination" doc:"Where to send the message."`
	Text         string                `json:"text" doc:"The text of the message, exactly as it should be sent."`
	Key          string                `json:"key" minLength:"1" maxLength:"128" doc:"An idempotency key that you have not used for any other draft. Reuse it only to retry this call, so that the draft is not filed twice."`

	Subject  string    `json:"subject,omitempty" doc:"The subject of the message, in at most 200 characters."`
	Summary  string    `json:"summary,omitempty" doc:"A one-line summary for the reviewer, in at most 500 characters. It is never sent to the recipient."`
	Context  string    `json:"context,omitempty" doc:"Background for the reviewer, in at most 4,096 characters. It is never sent to the recipient."`
	Priority string    `json:"priority,omitempty" enum:"P0,P1,P2,P3" doc:"The priority of the review, from P0 (most urgent) to P3. The default is P2."`
	SendBy   time.Time `json:"send_by,omitzero" doc:"The latest time at which sending may begin. By default there is no limit."`

	CC          *[]string                    `json:"cc,omitzero" doc:"Further recipients, whom every recipient can see."`
	BCC         *[]string                    `json:"bcc,omitzero" doc:"Further recipients, whom the other recipients cannot see. The reviewer sees them."`
	ReplyTo     string                       `json:"reply_to,omitempty" doc:"The address to which replies should go."`
	Format      contracts.Format             `json:"format,omitempty" enum:"text,markdown" doc:"The format of the text. The default is text. In markdown, write links as [text](https://example.com), and use no HTML or images."`
	Attachments *[]contracts.AttachmentInput `json:"attachments,omitzero" maxItems:"10" doc:"Up to 10 files to send. Give each file's bytes, or the id of an upload that you were given. This tool cannot read a path or a URL."`

	DataSubject string `json:"data_subject,omitempty" doc:"The person whom the message is about, in at most 200 characters, such as their address or customer number. It lets an admin erase the draft later."`

	Force bool `json:"force_despite_signed_contract,omitzero" doc:"Whether to file the draft even though it was refused with baseline_refused. The reviewer then sees a warning."`
}

func (in fileInput) command() contracts.FileInput {
	return contracts.FileInput{
		Counterparty: in.Counterparty, Destination: in.Destination, Text: in.Text, Key: keyPrefix + in.Key, Subject: in.Subject,
		Summary: in.Summary, Context: in.Context, Priority: in.Priority, SendBy: in.SendBy, ForceDespiteSignedContract: in.Force,
		CC: in.CC, BCC: in.BCC, ReplyTo: in.ReplyTo, Format: in.Format, Attachments: in.Attachments, DataSubject: in.DataSubject,
	}
}

func file(ctx context.Context, b Backend, in fileInput) (idResult, error) {
	if in.Force { // If forcing changed the result, the model would learn that there is a contract.
		return idResult{}, schema.Invalid(forceField, "this field is not available here; leave it out")
	}
	filing, err := b.File(ctx, in.command())
	if err != nil {
		return idResult{}, redactError(err)
	}
	return idResult{ID: filing.ID, Note: replacementNote(filing.Warnings)}, nil
}

// replacementNote tells the model if its filing replaced a draft for another thread, and is otherwise
// empty. Its wording is fixed, so it reveals nothing about either draft or about any decision.
func replacementNote(warnings []contracts.Warning) string {
	if !slices.ContainsFunc(warnings, func(w contracts.Warning) bool { return w.Code == contracts.WarnReplacedOtherThread }) {
		return ""
	}
	return "This message took the place of your earlier one to the same recipient in another thread, which will not be sent. " +
		"Filing the earlier one again now could replace this one. If both are needed, file one message that covers both, with a new key."
}

// redactError returns err unchanged if the model can correct the call or retry it. Any other error
// could reveal a contract, a blocked channel or another message, so it is replaced with one
// generic error.
func redactError(err error) error {
	problem, _ := errors.AsType[*contracts.Problem](err)
	if outcomeUnknown(err) {
		return err
	}
	switch problem.Code {
	case contracts.Invalid, contracts.TooLarge, contracts.RateLimited, contracts.Unauthenticated:
		return err
	case contracts.Gone:
		return contracts.Gone.Errorf("this key filed a draft whose record is no longer kept, and which may have been sent; do not file it again")
	case contracts.KeyConflict:
		return contracts.KeyConflict.Errorf("this key was already used for a different draft; use a new key")
	default:
		return contracts.Code("not_filed").Errorf("this message cannot be filed now. Do not send it in any other way; leave the matter to a person")
	}
}

func check(ctx context.Context, b Backend, in contracts.IDInput) (idResult, error) {
	o, err := ownDraft(ctx, b, in.ID)
	if err != nil {
		return idResult{}, err
	}
	return idResult{ID: o.ID}, nil
}

// ownDraft returns a draft that the calling principal filed. It reports any other obligation
// as not found, even if the principal's token is allowed to read it.
func ownDraft(ctx context.Context, b Backend, id string) (*contracts.Obligation, error) {
	o, err := b.WaitObligation(ctx, id, 0)
	if errors.Is(err, contracts.NotFound) || (err == nil && (o.Owner != b.Name() || o.Epoch == 0)) {
		return nil, contracts.NotFound.Errorf("%s is not an id that file_draft gave you; check the id", id)
	}
	return o, err
}

type idResult struct {
	ID   string `json:"id"`
	Note string `json:"note,omitempty"`
}
