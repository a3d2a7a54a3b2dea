//go:build browser

package inbox

import (
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
)

func TestAMailShowsItsRecipientsLinksAndAttachments(t *testing.T) {
	o := newOffice(t)
	const page = "<script>opener.document.title = 'taken'</script>"
	f := rig.Got(o.agent.File(t.Context(), contracts.FileInput{
		Counterparty: "Acme", Destination: contracts.Destination{Platform: "hook", Channel: "orders@example.com"}, Subject: "Your order",
		Text: "Hello,\n\nsee **the terms**, or [your order](https://example.com/orders/1042).", Format: contracts.FormatMarkdown,
		CC: &[]string{"billing@example.com"}, BCC: &[]string{"archive@example.org"}, ReplyTo: "desk@example.org",
		Attachments: &[]contracts.AttachmentInput{{Name: "terms.html", Data: []byte(page)}},
	}))(t)
	o.show(f.ApprovalID)
	o.sees(".message", "billing@example.com", "archive@example.org", "hidden from the other recipients", "desk@example.org", "Markdown")
	o.sees(".links", "https://example.com/orders/1042", "your order")
	o.sees(".attachments", "terms.html", "text/html", "48 bytes")
	o.eval(`fetch(document.querySelector(".attachments a").href).then(async (r) => {
		window.saved = [r.headers.get("Content-Type"), r.headers.get("Content-Disposition"), await r.text()].join("|") }) && ""`)
	o.until("window.saved === %s", quote("application/octet-stream|attachment; filename=terms.html|"+page))

	o.press("Edit")
	o.sees(".fixed", "archive@example.org", "terms.html")
	o.fill("#text", "See [example.com](https://example.org).")
	o.press("Check the changes")
	o.sees(".refusal", "This Markdown cannot be sent", "looks like the address")
	o.fill("#text", "See [our shop](https://example.org/shop).")
	o.press("Check the changes")
	o.sees(".links", "https://example.org/shop")
	o.press("Approve and send as edited")
	o.sees(".outcome", "Sent")
	o.sees(".message", "archive@example.org", "terms.html")
}
