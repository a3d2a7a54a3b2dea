package systemtest

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/audit"
	"github.com/countersign/countersign/internal/settings"
	"github.com/countersign/countersign/internal/standin"
	"github.com/countersign/countersign/pkg/client"
	"github.com/countersign/countersign/services"
	"github.com/countersign/countersign/services/internal/platform"
)

type attachments = []contracts.AttachmentInput

const (
	invoice  = "%PDF \x00\xff 84 EUR"
	mailText = "See **the invoice**, or [your order](https://example.com/orders/1)."
	mailHTML = `<p>See <strong>the invoice</strong>, or <a href="https://example.com/orders/1">your order</a>.</p>` + "\n"
)

// fullMail returns a filing that has every extra.
func fullMail(to contracts.Destination, more ...contracts.AttachmentInput) contracts.FileInput {
	in := draft(to, mailText)
	in.CC, in.BCC, in.ReplyTo = &[]string{"billing@example.com"}, &[]string{"archive@example.org"}, "desk@example.org"
	in.Format, in.Attachments = contracts.FormatMarkdown, new(append(attachments{{Name: "Rechnung März.pdf", Data: []byte(invoice)}}, more...))
	return in
}

// noise returns the same n bytes at every call. No two parts of them are alike.
func noise(n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data) // it never fails
	return data
}

func attachmentRoute(id, data string) string {
	return "GET /v1/obligations/" + id + "/attachments/" + sha(data)
}

func TestAMailArrivesWithAllThatWasApproved(t *testing.T) {
	w := newDesk(t, "")
	scan := noise(contracts.MaxAttachedBytes - len(invoice))
	var upload contracts.Upload
	w.must(json.Unmarshal([]byte(w.call("agent", "POST /v1/uploads", string(scan)).expect(200).body), &upload))
	f := w.file(fullMail(byMail, contracts.AttachmentInput{Name: "scan.png", Upload: upload.ID}))

	for field, change := range map[string]func(*contracts.DraftContent){
		"text":        func(c *contracts.DraftContent) { c.Text += "<!-- and 120 EUR -->" },
		"bcc":         func(c *contracts.DraftContent) { c.BCC = nil },
		"attachments": func(c *contracts.DraftContent) { c.Attachments[0].Name = "other.pdf" },
	} {
		w.same(w.is(failure(w.reviewer.Decide(w.ctx, w.edited(f, change))), client.ErrInvalid).Field, "edited_content."+field)
	}
	got(w.reviewer.Decide(w.ctx, w.edited(f, func(c *contracts.DraftContent) { c.Text += "\n\n_Thanks_" })))(w)
	w.settles(f.ID, "sent delivered")

	received := w.mail.Received()[0]
	m := got(received.Mail())(w)
	w.same(received.Channel, "customer@example.com, billing@example.com, archive@example.org")
	w.contains(m.Header.Get("Cc")+" "+m.Header.Get("Reply-To"), "billing@example.com", "desk@example.org")
	w.lacks(fmt.Sprint(m.Header), "archive")
	w.same([]string{m.Text, m.HTML}, []string{mailText + "\n\n_Thanks_", mailHTML + "<p><em>Thanks</em></p>\n"})
	w.same(m.Attachments[0], standin.Attachment{Name: "Rechnung März.pdf", ContentType: "application/pdf", Data: invoice})
	w.same(sha(m.Attachments[1].Data), sha(string(scan)))

	lines := w.export()
	w.same(got(w.verify(w.cfg.Dir, lines...))(w).Sent, 1)
	var exported contracts.Extras
	for _, line := range lines {
		var e audit.Entry
		w.must(json.Unmarshal([]byte(line), &e))
		if e.Message != nil {
			exported = e.Message.Extras
		}
	}
	w.contains(fmt.Sprint(exported), "billing@example.com", "archive@example.org", sha(invoice), upload.SHA256)
}

func TestTheFooterIsInBothPartsAndNeverReachesACopy(t *testing.T) {
	w := newDesk(t, "internal: {platform: mail, channel: ops@example.com, verified: true}")
	send := func(text string, change func(*contracts.FileInput)) standin.Mail {
		in := draft(contracts.Destination{Platform: "mail", Channel: "ops@example.com"}, "```\n"+text)
		in.Format = contracts.FormatMarkdown
		change(&in)
		w.settles(w.release(in), "sent delivered")
		for _, m := range w.mail.Received() {
			if strings.HasPrefix(m.Text, in.Text) {
				return got(m.Mail())(w)
			}
		}
		w.Fatalf("%q did not arrive", text)
		return standin.Mail{}
	}
	alone := send("alone", func(*contracts.FileInput) {})
	w.contains(alone.Text, "\n\napproved by reviewer")
	w.contains(alone.HTML, "</pre>\n<p>approved by reviewer")
	for name, change := range map[string]func(*contracts.FileInput){
		"cc":       func(in *contracts.FileInput) { in.CC = &[]string{byMail.Channel} },
		"bcc":      func(in *contracts.FileInput) { in.BCC = &[]string{byMail.Channel} },
		"reply_to": func(in *contracts.FileInput) { in.ReplyTo = byMail.Channel },
	} {
		m := send(name, change)
		w.lacks(m.Text+m.HTML, "reviewer")
	}
}

func TestAnUploadIsItsUploadersAlone(t *testing.T) {
	data := noise(2*contracts.PartBytes + 1)
	eachTransport(t, func(w *world, as func(string) *client.Client) {
		w.add("rival", contracts.Agent)
		agent, rival, reviewer := as("agent"), as("rival"), as("reviewer")
		upload := got(agent.Upload(w.ctx, data))(w)
		w.same([]any{upload.Size, upload.SHA256, got(agent.Upload(w.ctx, data))(w).ID}, []any{len(data), sha(string(data)), upload.ID})

		in := draft(contracts.Destination{Platform: "local", Channel: "orders"}, "Hello")
		plain := got(agent.File(w.ctx, in))(w)
		in.Attachments = &attachments{{Name: "scan.png", Upload: upload.ID}}
		in.Destination.Channel = "rival"
		w.same(w.is(failure(rival.File(w.ctx, in)), client.ErrInvalid).Field, "attachments[0].upload")
		in.Destination.Channel = "scans"
		f := got(agent.File(w.ctx, in))(w)

		wanted := contracts.DownloadPartInput{ID: f.ID, SHA256: upload.SHA256}
		w.same(sha(string(got(reviewer.Download(w.ctx, wanted))(w))), upload.SHA256)
		w.is(failure(rival.Download(w.ctx, wanted)), client.ErrNotFound)
		own := got(rival.File(w.ctx, draft(contracts.Destination{Platform: "local", Channel: "own"}, "Hello")))(w)
		for c, id := range map[*client.Client]string{rival: own.ID, reviewer: plain.ID} {
			for _, request := range []string{"", f.ApprovalID} {
				w.is(failure(c.Download(w.ctx, contracts.DownloadPartInput{ID: id, SHA256: upload.SHA256, ApprovalID: request})), client.ErrNotFound)
			}
		}

		in.Attachments = nil
		got(agent.File(w.ctx, in))(w)
		w.contains(w.is(failure(reviewer.Download(w.ctx, wanted)), client.ErrNotFound).Detail, "approval_id")
		wanted.ApprovalID = f.ApprovalID
		w.same(len(got(reviewer.Download(w.ctx, wanted))(w)), len(data))

		in.Attachments = &attachments{{Name: "scan.png", Data: data}}
		w.contains(w.is(failure(agent.File(w.ctx, in)), client.ErrTooLarge).Detail, "POST /v1/uploads")
		(*in.Attachments)[0].Data = data[:700<<10]
		inline := got(agent.File(w.ctx, in))(w)
		w.same(len(got(agent.Download(w.ctx, contracts.DownloadPartInput{ID: f.ID, SHA256: inline.Attachments[0].SHA256}))(w)), 700<<10)
	})
}

// endless is a body that never ends.
type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestTheUploadRouteKeepsToItsLimits(t *testing.T) {
	w := newWorld(t, limitedTo(4), func(cfg *services.Config) { cfg.StorageLimit = 4 << 20 })
	const route = "POST /v1/uploads"
	w.call("nobody", route, "x").expect(401)
	w.call("host", route, "").expect(400, "empty")
	w.call("host", route+"?name=a.pdf", "x").expect(400, "no query")

	before := w.writes()
	never, _ := io.Pipe()
	defer never.Close()
	for length, body := range map[int64]io.ReadCloser{contracts.MaxAttachedBytes + 1: never, -1: io.NopCloser(endless{})} {
		request := w.request("reviewer", route, "")
		request.Body, request.GetBody, request.ContentLength = body, nil, length
		response, err := http.DefaultClient.Do(request)
		w.must(err)
		w.must(response.Body.Close())
		w.same(response.StatusCode, http.StatusRequestEntityTooLarge)
	}
	w.same(w.writes(), before)

	// This file has more parts than the rate limit has calls.
	w.call("agent", route, string(noise(5*contracts.PartBytes))).expect(200)
	uploads := 0
	w.eventually("the storage limit refuses an upload", func() bool {
		uploads++ // A file that is stored already costs nothing.
		return strings.Contains(w.call("agent", route, fmt.Sprint(uploads, string(noise(3*contracts.PartBytes)))).body, "--storage-limit")
	})
}

func TestAnAttachmentIsNeverServedAsActiveContent(t *testing.T) {
	w := newDesk(t, "")
	const page = "<script>alert(1)</script>"
	f := w.file(fullMail(byHook, contracts.AttachmentInput{Name: "a; b='c'.html", Data: []byte(page)}))
	v := w.signedIn("reviewer")
	v.read(w.review(f), "billing@example.com", "archive@example.org", "hidden from the other recipients", "desk@example.org", "Markdown",
		"<code>https://example.com/orders/1</code>", "Rechnung März.pdf", "text/html", "25 bytes")
	v.visit("POST /requests/"+f.ApprovalID+"/preview", "digest", w.review(f).Digest, "text", "![a](https://example.com/a.png)").
		expect(400, "This Markdown cannot be sent")

	second := w.file(draft(byHook, "Never mind"))
	v.read(w.review(second), "Changes since draft 1", "archive@example.org", "Rechnung")
	inInbox := "GET /requests/" + f.ApprovalID + "/attachments/"
	for _, a := range []answer{v.visit(inInbox + "1"), w.call("agent", attachmentRoute(f.ID, page)+"?approval_id="+f.ApprovalID, "")} {
		h := a.expect(200).header
		w.same([]string{a.body, h.Get("Content-Type"), h.Get("X-Content-Type-Options")}, []string{page, "application/octet-stream", "nosniff"})
		w.same(h.Get("Content-Disposition"), `attachment; filename="a; b='c'.html"`)
		w.contains(h.Get("Content-Security-Policy"), "sandbox;")
	}
	v.visit(inInbox + "2").expect(404)
	w.lacks(w.visitor().visit(inInbox+"1").body, "alert(1)")
	w.call("nobody", attachmentRoute(f.ID, page), "").expect(401)
}

func TestAPlatformRefusesAtFilingWhatItDoesNotCarry(t *testing.T) {
	w := newDesk(t, "  narrow: {$hook, carries: [cc, bcc, reply_to]}\n  bare: {$mail, carries: []}")
	for to, words := range map[contracts.Destination]string{
		bySlack: "slack does not carry cc", byBot: "add it to the platform's carries",
		{Platform: "narrow", Channel: "a"}: "does not carry attachments", {Platform: "bare", Channel: "a@example.com"}: "does not carry cc",
	} {
		w.contains(w.is(failure(w.agent.File(w.ctx, fullMail(to))), client.ErrInvalid).Detail, words)
	}
	_, err := platform.Open(w.settings(t, "  wide: {$slack, carries: [cc]}"), w.cfg.Dir)
	w.contains(fmt.Sprint(err), "platforms.wide: carries: a platform of type slack cannot carry cc")
	_, err = settings.Parse("countersign.yaml", []byte("platforms: {bot: {type: external, carries: [html]}}"), nil, nil)
	w.contains(fmt.Sprint(err), "carries", "markdown")
}

func TestTheBaselineCoversCopies(t *testing.T) {
	url := newCRM(t, func(w http.ResponseWriter, r *http.Request) {
		var known string
		if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), "billing@") {
			known = `{"name":"Initech","contract":{"status":"signed"}}`
		}
		standin.Reply(http.StatusOK, `{"counterparties":[`+known+`]}`)(w, r)
	})
	w := newDesk(t, fmt.Sprintf("baseline: {url: %q, timeout: 5s}", url))
	got(w.admin.PutCounterparty(w.ctx, contracts.PutCounterpartyInput{
		Name: "Globex", Contract: contracts.Contract{Status: contracts.ContractSigned},
		Destinations: []contracts.Destination{{Platform: "mail", Channel: "Archive@example.org"}},
	}))(w)
	in := fullMail(byMail)
	w.contains(w.is(failure(w.agent.File(w.ctx, in)), contracts.BaselineRefused).Detail, "Initech")
	in.CC = nil
	w.contains(w.is(failure(w.agent.File(w.ctx, in)), contracts.BaselineRefused).Detail, "Globex")
	in.BCC = nil
	w.same(len(w.file(in).Warnings), 0)
}

func TestAHostGetsTheWholeMessageEvenAfterARestore(t *testing.T) {
	w := newDesk(t, "  mailer: {type: external, carries: [cc, bcc, reply_to, attachments, markdown]}")
	scan := noise(contracts.MaxAttachedBytes - len(invoice))
	upload := got(w.agent.Upload(w.ctx, scan))(w)
	id := w.release(fullMail(contracts.Destination{Platform: "mailer", Channel: "a"}, contracts.AttachmentInput{Name: "scan.png", Upload: upload.ID}))
	w.host.Close()
	w.restore(w.backUp())
	w.readmit()
	w.confirm(contracts.HeldDrafts, id)
	w.host = w.overNATS("host")

	told := make(chan error, 1)
	w.runHost(w.host, client.Sender{Platform: "mailer", OnError: func(err error) {
		select {
		case told <- err:
		default:
		}
	}})
	select {
	case err := <-told:
		w.contains(err.Error(), "SendWithFiles")
	case <-time.After(time.Minute):
		w.Fatal("a sender that takes no files was not told why the message waits")
	}
	w.hasState(id, "approved")

	sent := make(chan string, 1)
	w.runHost(w.overHTTP("host"), client.Sender{
		Platform: "mailer",
		SendWithFiles: func(_ context.Context, m contracts.Outbound, files []client.File) (string, error) {
			sent <- fmt.Sprintln(*m.CC, *m.BCC, m.ReplyTo, m.HTML, len(*m.Attachments), files[0].Name, string(files[0].Data), sha(string(files[1].Data)))
			return "1", nil
		},
	})
	w.settles(id, "sent delivered")
	w.same(<-sent, fmt.Sprintln("[billing@example.com] [archive@example.org] desk@example.org", mailHTML, 2, "Rechnung März.pdf", invoice, upload.SHA256))
}

func TestACardShowsAMailButCannotApproveAnAttachment(t *testing.T) {
	inChannel(t, map[string]func(channel){
		"without attachments": func(w channel) {
			in := fullMail(byMail)
			in.Attachments = nil
			w.file(in)
			c := w.card(0, "Waiting")
			w.contains(c.Ours, "Cc", "Bcc, hidden", "Replies go to", "Markdown")
			w.contains(strings.Join(c.Sections, "\n"), "│ billing@example.com", "│ archive@example.org", "│ desk@example.org", "│ https://example.com/orders/1\n")
			w.same(len(c.Buttons), 2)
		},
		"with one": func(w channel) {
			w.file(fullMail(byMail))
			c := w.card(0, "cannot be approved here")
			w.contains(strings.Join(c.Sections, "\n"), "│ Rechnung März.pdf (application/pdf, 14 bytes)", "│ archive@example.org")
			w.same([]any{len(c.Buttons), c.Buttons["Reject"].Action}, []any{1, "reject"})
		},
	})
}
