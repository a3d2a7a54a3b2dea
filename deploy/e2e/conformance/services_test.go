package conformance

import (
	"bufio"
	"encoding/base64"
	"io"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
)

func TestAProofIsVerifiedAndRedeemedOnce(t *testing.T) {
	forEach(t, drivers, func(w *world) {
		w.openShop()
		proof := strings.TrimPrefix(w.lines(w.start("agent", job{Do: "gate", Action: "refund", Content: refund("1.10")}))[1], "proof ")
		w.prints(w.start("host", job{Do: "verify", Proof: proof, Action: "refund", RuleSet: "shop"}), "verified "+refund("1.10"))

		parts := strings.Split(proof, ".")
		encode := func(s string) string { return base64.RawURLEncoding.EncodeToString([]byte(s)) }
		claims := string(rig.Got(base64.RawURLEncoding.DecodeString(parts[1]))(w))
		for _, wrong := range []job{
			{Proof: proof, Action: "deploy", RuleSet: "shop"},
			{Proof: proof, Action: "refund", RuleSet: "lax"},
			{Proof: parts[0] + "." + encode(strings.Replace(claims, "1.10", "9.10", 1)) + "." + parts[2], Action: "refund", RuleSet: "shop"},
			{Proof: encode(`{"alg":"none"}`) + "." + parts[1] + ".", Action: "refund", RuleSet: "shop"},
		} {
			wrong.Do = "verify"
			w.prints(w.start("host", wrong), "refused")
		}

		lost, redeem := w.relay.loseAnswers(), job{Do: "redeem", Proof: proof, Action: "refund"}
		w.prints(w.start("host", redeem), "acted "+refund("1.10"))
		w.same(lost.Load(), 1)
		w.prints(w.start("host", redeem), "failed already_redeemed")
	})
}

func TestAMessageIsSentOnceAsItWasApproved(t *testing.T) {
	forEach(t, drivers, func(w *world) {
		w.relay.loseAnswers()
		j := job{Do: "send", Text: "We refund 900 EUR.", Key: "reply"}
		p := w.start("agent", j)
		edited := strings.Replace(string(w.pending().Content), "900", "90", 1)
		w.relay.awaitWait(w, 0)
		w.restart()
		w.decide(contracts.DecideInput{Verdict: contracts.Approve, EditedContent: []byte(edited)})
		w.prints(p, "sent We refund 90 EUR.")
		w.prints(w.start("agent", j), "sent We refund 90 EUR.")
		w.same(len(w.hook.Received()), 1)

		p = w.start("agent", job{Do: "send", Text: "We refund nothing.", Key: "another"})
		w.decide(contracts.DecideInput{Verdict: contracts.Reject, Comment: "Too curt"})
		w.prints(p, "failed rejected Too curt")
	})
}

func TestAStepReplansAndAsksBeforeItExceedsItsBudget(t *testing.T) {
	forEach(t, drivers, func(w *world) {
		costing := func(amount contracts.Decimal) contracts.Prices {
			return contracts.Prices{Request: contracts.Price{Amount: amount}}
		}
		rig.Got(w.admin.PutCatalogue(w.Context(), contracts.PutCatalogueInput{Name: "models", Currency: "USD", Candidates: []contracts.Candidate{
			{ID: "small", Prices: costing("6")}, {ID: "large", Prices: costing("5")},
		}}))(w)
		rig.Got(w.admin.PutBudget(w.Context(), contracts.PutBudgetInput{Name: "team", Currency: "USD", Amount: "10", Catalogue: "models"}))(w)
		w.relay.loseAnswers()
		j := job{Do: "step", Key: "report"}
		p := w.start("host", j)
		w.same(strings.Contains(w.pending().Title, "1 more"), true)
		w.same(p.Stdout.String(), "ran small\n")
		w.approve()
		w.prints(p, "ran small", "ran large", "completed")
		w.prints(w.start("host", j), "completed")
	})
}

// expire opens a request that expires at once, and returns its id when it has.
func (w *world) expire() string {
	w.Helper()
	agent := w.server.Connect(w.server.HTTP, "agent")
	r := rig.Got(agent.Open(w.Context(), contracts.OpenInput{Title: "Deploy?", TimeoutMS: 1}))(w)
	w.same(rig.Got(agent.Wait(w.Context(), r.ID, time.Minute))(w).State, contracts.StateExpired)
	return r.ID
}

func TestExpiriesAreFollowedThroughARestart(t *testing.T) {
	forEach(t, drivers, func(w *world) {
		p := w.start("agent", job{Do: "follow", Filter: "approval.expired", Times: 3})
		p.Await("ready")
		first := w.expire()
		p.Await(first)
		w.restart()
		second, third := w.expire(), w.expire()
		w.same(w.lines(p)[:4], []string{"ready", "event " + first, "event " + second, "event " + third})
	})
}

func TestACallbackIsAcceptedWithItsOwnSignatureAlone(t *testing.T) {
	forEach(t, drivers, func(w *world) {
		secret := "whsec_" + base64.StdEncoding.EncodeToString(w.hook.Settings().Secret)
		agent := w.server.Connect(w.server.HTTP, "agent")
		r := rig.Got(agent.Open(w.Context(), contracts.OpenInput{Title: "Pay 5 €?", Callback: "billing"}))(w)
		w.approve()
		posted := rig.Got(http.ReadRequest(bufio.NewReader(strings.NewReader(w.hook.Await(1)[0].Raw))))(w)
		genuine := job{Do: "callback", Body: string(rig.Got(io.ReadAll(posted.Body))(w)), Secret: secret, Headers: map[string]string{}}
		for name := range posted.Header {
			genuine.Headers[name] = posted.Header.Get(name)
		}
		w.prints(w.start("host", genuine), "verified "+r.ID)

		altered, foreign, replayed := genuine, genuine, genuine
		altered.Body += " "
		foreign.Secret = "whsec_" + base64.StdEncoding.EncodeToString(make([]byte, 32))
		signer, long := rig.Got(standardwebhooks.NewWebhook(secret))(w), time.Now().Add(-time.Hour)
		replayed.Headers = maps.Clone(genuine.Headers)
		replayed.Headers["Webhook-Timestamp"] = strconv.FormatInt(long.Unix(), 10)
		replayed.Headers["Webhook-Signature"] = rig.Got(signer.Sign(genuine.Headers["Webhook-Id"], long, []byte(genuine.Body)))(w)
		for _, forged := range []job{altered, foreign, replayed} {
			w.prints(w.start("host", forged), "refused")
		}
	})
}
