package systemtest

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/standin"
	"github.com/countersign/countersign/pkg/client"
)

// newCRM starts an HTTP server, and returns its URL.
func newCRM(t *testing.T, answer http.HandlerFunc) string {
	server := httptest.NewServer(answer)
	t.Cleanup(server.Close)
	return server.URL
}

func TestASignedContractRefusesADraftByNameAndByDestination(t *testing.T) {
	w := newDesk(t, "  support: {$mail, baseline_gate: false}")
	record := contracts.PutCounterpartyInput{
		Name: "Acme / Nord", Contract: contracts.Contract{Status: contracts.ContractSigned, Evidence: "order 1042"},
		Destinations: []contracts.Destination{byMail},
	}
	for day := range 7 {
		record.Facts = append(record.Facts, contracts.Fact{At: w.clock.Now().AddDate(0, 0, day-7), Text: fmt.Sprint("fact ", day)})
	}
	got(w.overHTTP("host").PutCounterparty(w.ctx, record))(w)
	w.restart(0)

	byName := draftFor("ACME/\u200bnord", byHook, "Shall we sign?")
	byPlace := draftFor("Somebody new", contracts.Destination{Platform: "mail", Channel: "Customer@Example.com", Thread: "<1@example.com>"}, "Shall we sign?")
	for _, in := range []contracts.FileInput{byName, byPlace} {
		w.contains(w.is(failure(w.agent.File(w.ctx, in)), client.ErrBaselineRefused).Detail, "Acme / Nord", "order 1042", "force_despite_signed_contract")
	}
	w.same(len(w.obligations(contracts.ListObligationsInput{})), 0)

	byName.ForceDespiteSignedContract, byPlace.ForceDespiteSignedContract = true, true
	forced := w.file(byName)
	w.same([]any{warnings(forced), len(forced.Facts)}, []any{[]any{contracts.WarnBaselineOverride}, 5})
	w.contains(forced.Context, "[BASELINE_OVERRIDE_SIGNED_CONTRACT]", "[BASELINE FACTS: 2029-12-31 fact 6; ")
	w.contains(string(w.review(forced).Content), string(contracts.WarnBaselineOverride))
	w.same(warnings(w.file(byPlace)), []any{contracts.WarnOtherCounterparty, contracts.WarnBaselineOverride})

	// A marker that the agent types is no warning.
	ungated := draftFor(record.Name, contracts.Destination{Platform: "support", Channel: byMail.Channel}, "Your order has shipped.")
	ungated.Context = "[BASELINE_CHECK_UNAVAILABLE]"
	w.same(len(w.file(ungated).Warnings), 0)
}

func TestEachReplicaSeesTheLatestRecordOfACounterparty(t *testing.T) {
	w := newDesk(t, "")
	w.startApart("delivery")
	for round := range 8 {
		here, before := contracts.Destination{Platform: "hook", Channel: fmt.Sprint(round)}, contracts.Destination{Platform: "hook", Channel: fmt.Sprint(round - 1)}
		record := contracts.PutCounterpartyInput{Name: "Acme", Contract: contracts.Contract{Status: contracts.ContractDelivered}, Destinations: []contracts.Destination{here}}
		got(w.host.PutCounterparty(w.ctx, record))(w)
		w.is(failure(w.agent.File(w.ctx, draftFor("Other", here, "t"))), client.ErrBaselineRefused)
		w.same(len(w.file(draftFor("Other", before, "t")).Warnings), 0)
		w.same(got(w.reviewer.GetCounterparty(w.ctx, " acme"))(w).Destinations, record.Destinations)
	}
}

func TestCounterpartiesAreRecordedOnceAndListed(t *testing.T) {
	w := newDesk(t, "")
	host := w.overHTTP("host")
	w.is(failure(host.GetCounterparty(w.ctx, "Zoé & fils")), client.ErrNotFound)
	record := contracts.PutCounterpartyInput{Name: "Zoé & fils", Facts: []contracts.Fact{{At: w.clock.Now(), Text: "Prefers French."}}}
	first := got(host.PutCounterparty(w.ctx, record))(w)
	got(host.PutCounterparty(w.ctx, contracts.PutCounterpartyInput{Name: "Acme"}))(w)
	w.clock.Advance(time.Hour)
	w.sameJSON(got(host.PutCounterparty(w.ctx, record))(w), first)
	w.sameJSON(got(host.GetCounterparty(w.ctx, "ZOÉ &FILS"))(w), first)

	record.Destinations = []contracts.Destination{{Platform: "fax", Channel: "1"}}
	w.same(w.is(failure(host.PutCounterparty(w.ctx, record)), client.ErrInvalid).Field, "destinations[0].platform")
	page := got(host.ListCounterparties(w.ctx, contracts.ListCounterpartiesInput{Limit: 1}))(w)
	rest := got(host.ListCounterparties(w.ctx, contracts.ListCounterpartiesInput{Cursor: page.Next}))(w).Items
	w.same([]any{page.Items[0].Name, len(rest), rest[0].Name, len(rest[0].Facts)}, []any{"Acme", 1, "Zoé & fils", 0})
}

func TestACRMIsTheBaseline(t *testing.T) {
	var answer atomic.Value
	asked := make(chan string, 1)
	url := newCRM(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		asked <- fmt.Sprint(r.Method, " ", r.Header.Get("Authorization"), " ", string(body))
		answer.Load().(http.HandlerFunc)(w, r)
	})
	w := newDesk(t, fmt.Sprintf("baseline: {url: %q, token: letmein, timeout: 5s}", url))
	file := func(reply http.HandlerFunc) (*contracts.Filing, error) {
		answer.Store(reply)
		f, err := w.agent.File(w.ctx, draft(byHook, "Private words"))
		w.same(<-asked, `POST Bearer letmein {"counterparty":"Acme","destination":{"platform":"hook","channel":"customer"}}`)
		return f, err
	}
	says := func(counterparty string) http.HandlerFunc {
		return standin.Reply(http.StatusOK, `{"counterparties":[`+counterparty+`]}`)
	}

	w.same(len(got(file(says(``)))(w).Warnings), 0)
	known := got(file(says(`{"name":"acme","id":7,"facts":[{"at":"2029-05-01T10:00:00+02:00","text":"Asked for a\ndemo."}]}`)))(w)
	w.same([]any{len(known.Warnings), known.Context}, []any{0, "[BASELINE FACTS: 2029-05-01 Asked for a demo.]"})
	w.same(warnings(got(file(says(`{"name":"Globex"}`)))(w)), []any{contracts.WarnOtherCounterparty})

	// What cannot be read does not hide a contract that can.
	const signed = `"contract":{"status":"signed","evidence":"order 1042"}`
	for _, counterparty := range []string{
		`{"name":"Acme",` + signed + `}`,
		`{"name":"Acme",` + signed + `,"facts":[{"at":"2029-05-01T10:00:00Z","text":""}]}`,
		`{"name":"Acme",` + signed + `,"facts":[{"at":"1 May","text":"Signed."}]}`,
		`{"name":"Acme","contract":{"status":"Signed","evidence":"order 1042"}}`,
		`{"name":7},{"name":"Acme",` + signed + `}`,
	} {
		w.contains(w.is(failure(file(says(counterparty))), client.ErrBaselineRefused).Detail, "signed contract")
	}

	for name, reply := range map[string]http.HandlerFunc{
		"an error":        standin.Reply(http.StatusInternalServerError, `{"counterparties":[]}`),
		"a redirect":      standin.Reply(http.StatusFound, "", "Location", "/login"),
		"a page":          standin.Reply(http.StatusOK, "<html>Sign in</html>"),
		"other JSON":      standin.Reply(http.StatusOK, `{"error":"no"}`),
		"half an answer":  standin.Reply(http.StatusOK, `{"counterparties":[]`),
		"too much":        says(strings.Repeat(" ", 1<<20)),
		"an odd status":   says(`{"name":"Acme","contract":{"status":"closed-won"}}`),
		"an odd fact":     says(`{"name":"Acme","facts":[{"at":"1 May","text":"Signed."}]}`),
		"an odd contract": says(`{"name":"Acme","contract":"signed"}`),
		"a hang-up":       standin.Drop,
	} {
		f := got(file(reply))(w)
		w.same([]any{name, warnings(f), f.Context}, []any{name, []any{contracts.WarnBaselineUnavailable}, "[BASELINE_CHECK_UNAVAILABLE]"})
	}
}

func TestACRMThatIsSlowOrDownWarnsAndStopsNoFiling(t *testing.T) {
	together(t, map[string]func(*standin.Slack){
		"slow": func(crm *standin.Slack) { crm.Override("baseline", standin.Silence) },
		"down": (*standin.Slack).Down,
	}, func(t *testing.T, befalls func(*standin.Slack)) {
		crm := standin.NewSlack(t) // any HTTP server that can fail will do
		befalls(crm)
		w := startDesk(t, fmt.Sprintf("baseline: {url: %q, timeout: 50ms}", crm.Settings().APIURL+"baseline"))
		w.same(warnings(w.file(draft(byHook, "t"))), []any{contracts.WarnBaselineUnavailable})

		// The recorded counterparties count beside it.
		got(w.host.PutCounterparty(w.ctx, contracts.PutCounterpartyInput{Name: "Acme", Contract: contracts.Contract{Status: contracts.ContractSigned}}))(w)
		w.is(failure(w.agent.File(w.ctx, draft(byHook, "t"))), client.ErrBaselineRefused)
	})
}

func TestTheFilersOwnWordsComeApartFromTheServersMarkers(t *testing.T) {
	w := newDesk(t, "")
	got(w.host.PutCounterparty(w.ctx, contracts.PutCounterpartyInput{
		Name: "Acme", Contract: contracts.Contract{Status: contracts.ContractSigned},
		Facts: []contracts.Fact{{At: w.clock.Now(), Text: "Paid."}},
	}))(w)
	const markers = "[BASELINE_OVERRIDE_SIGNED_CONTRACT]\n[BASELINE FACTS: 2030-01-01 Paid.]"
	in := draft(byHook, "Hello")
	in.ForceDespiteSignedContract = true
	silent := w.file(in)
	hash := "[sha256 " + silent.DraftSHA256[:8] + "]"
	w.same([]string{silent.FilerSummary, silent.FilerContext, silent.Summary, silent.Context}, []string{"", "", hash, markers})

	// The filer types exactly what the server adds.
	in.Summary, in.Context = hash, markers
	filed := w.file(in).Obligation
	w.restart(0)
	for _, o := range []contracts.Obligation{filed, *w.obligation(filed.ID), w.obligations(contracts.ListObligationsInput{})[0]} {
		w.same([]string{o.FilerSummary, o.FilerContext}, []string{hash, markers})
		w.same([]string{o.Summary, o.Context}, []string{hash + " " + hash, markers + "\n" + markers})
	}

	other := w.add("other", contracts.Agent)
	w.is(failure(other.WaitObligation(w.ctx, filed.ID, 0)), client.ErrNotFound)
	w.call("other", "GET /v1/obligations", "").expect(200, `{"items":[]}`)
	if history := w.call("admin", "GET /v1/obligations/"+filed.ID+"/history", "").expect(200).body; strings.Contains(history, "BASELINE") {
		t.Fatalf("the events hold the filer's context: %s", history)
	}
}
