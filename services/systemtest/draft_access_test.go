package systemtest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/standin"
	"github.com/countersign/countersign/pkg/client"
)

func TestAnAgentCannotReachAnothersDrafts(t *testing.T) {
	w := newDesk(t, "")
	w.hook.Behave(standin.HangUp)
	unknown := w.settles(w.release(draft(byHook, "Mine.")), "approved unknown")
	f := w.file(draft(byMail, "Mine."))
	w.signal(w.agent, 0)
	for _, other := range []*client.Client{w.add("other", contracts.Agent), w.overHTTP("other")} {
		for _, err := range []error{
			failure(other.GetObligation(w.ctx, f.ID)),
			failure(other.ObligationHistory(w.ctx, f.ID)),
			failure(other.Get(w.ctx, f.ApprovalID)),
			failure(other.Cancel(w.ctx, contracts.CancelInput{ID: f.ApprovalID})),
		} {
			w.same(w.is(err, client.ErrNotFound).State, "")
		}
		w.same(w.is(failure(other.File(w.ctx, draft(byMail, "Theirs."))), client.ErrForbidden).RecordID, "")
		w.same(w.is(failure(other.File(w.ctx, draft(byHook, "Theirs."))), client.ErrClaimActive).RecordID, "")
		w.same(len(got(other.ListObligations(w.ctx, contracts.ListObligationsInput{}))(w).Items), 0)
		w.is(failure(other.ListObligations(w.ctx, contracts.ListObligationsInput{Platform: "bot", Claimable: true})), client.ErrInvalid)
		w.same(got(other.Latency(w.ctx, contracts.LatencyInput{}))(w).Signals, 0)
	}
	w.sameJSON(w.obligation(f.ID), f.Obligation)
	w.lacks(w.call("agent", "GET /v1/obligations/"+unknown.ID, "").expect(200).body, "Theirs.")
	w.call("reviewer", "GET /v1/obligations/"+unknown.ID, "").expect(200, "Theirs.")
}

func TestAnAgentCannotSendOrChangeTheBaseline(t *testing.T) {
	w := newDesk(t, "")
	claim := w.claim(w.release(draft(byBot, "Hello.")))
	conn, inside := w.plainNATS("agent"), w.private().Conn()
	id, token := fmt.Sprintf(`"id":%q`, claim.ID), fmt.Sprintf(`"id":%q,"token":%q`, claim.ID, claim.Token)
	for _, c := range []struct {
		op     contracts.Operation
		fields string
	}{
		{contracts.DeliveryClaim.Operation, id + `,"key":"mine"`},
		{contracts.DeliveryBegin.Operation, token},
		{contracts.DeliveryCancelClaim.Operation, token},
		{contracts.DeliveryComplete.Operation, token + `,"coordinate":"1"`},
		{contracts.DeliveryMarkFailed.Operation, token + `,"evidence":"e"`},
		{contracts.DeliveryMarkUnknown.Operation, token},
		{contracts.DeliveryReconcile.Operation, id + `,"coordinate":"1","evidence":"e"`},
		{contracts.DeliveryAbandon.Operation, id + `,"evidence":"e"`},
		{contracts.DeliveryRevoke.Operation, id + `,"evidence":"e"`},
		{contracts.DeliveryPutCounterparty.Operation, `"name":"Acme"`},
		{contracts.DeliveryGetCounterparty.Operation, `"name":"Acme"`},
		{contracts.DeliveryListCounterparties.Operation, ``},
	} {
		body, subject := "{"+c.fields+"}", c.op.Subject("agent")
		path := strings.NewReplacer("{id}", claim.ID, "{name}", "Acme").Replace(c.op.Path)
		w.call("agent", c.op.Method+" "+path, body).expect(403, "forbidden")

		w.must(conn.Publish(subject, []byte(body)))
		w.must(conn.Flush())
		w.contains(fmt.Sprint(conn.LastError()), subject)
		// The service checks for itself, whatever NATS let through.
		w.same(got(inside.RequestWithContext(w.ctx, subject, []byte(body)))(w).Header.Get("Nats-Service-Error"), "forbidden")
	}
	w.same(w.history(claim.ID), "filed approved claimed")
}

func TestAPrincipalIsKeptToItsPlatforms(t *testing.T) {
	w := newDesk(t, "")
	w.hook.Down()
	builtIn, external := w.release(draft(byHook, "Hello.")), w.release(draft(byBot, "Hello."))
	w.is(failure(w.host.Claim(w.ctx, contracts.ClaimInput{ID: builtIn, Key: "delivery"})), client.ErrForbidden)
	w.is(failure(w.admin.AddPrincipal(w.ctx, contracts.AddPrincipalInput{Name: "delivery", Kind: contracts.Host})), client.ErrInvalid)

	claim := w.claim(external)
	for _, name := range []string{"agent", "host"} {
		got(w.admin.UpdatePrincipal(w.ctx, contracts.UpdatePrincipalInput{Name: name, Platforms: []string{"mail"}}))(w)
	}
	w.is(failure(w.overHTTP("host").Begin(w.ctx, claim)), client.ErrForbidden)
	w.is(failure(w.overHTTP("agent").File(w.ctx, draft(bySlack, "Hello."))), client.ErrForbidden)
	got(w.overHTTP("agent").File(w.ctx, draft(byMail, "Hello.")))(w)
}
