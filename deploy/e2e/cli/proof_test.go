package cli_test

import (
	"strings"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
	"github.com/countersign/countersign/pkg/proof"
)

// proofOf returns the proof of a refund that a rule allows.
func (w *world) proofOf(amount any) string {
	w.t.Helper()
	return strings.TrimSuffix(w.askRefund(amount, "--proof").exits(0).Stdout, "\n")
}

// withClaimsOf returns the first proof with the claims of the second.
func withClaimsOf(signed, other string) string {
	parts := strings.Split(signed, ".")
	parts[1] = strings.Split(other, ".")[1]
	return strings.Join(parts, ".")
}

func TestProofRedeemAcceptsAProofOnce(t *testing.T) {
	w := newShop(t)
	token := w.proofOf("19.90")
	redeem := func(args ...string) result { return w.run("payments", append([]string{"proof", "redeem"}, args...)...) }

	redeem(token, "--action", "wipe").exits(1).printsOnly("").says("the proof is for refund")
	redeem(token, "--ruleset", "lax").exits(1).printsOnly("").says("the proof is from shop")
	redeem(token, "--action", "").exits(2).says("--action is empty")
	redeem(withClaimsOf(token, w.proofOf(50))).exits(1).printsOnly("").says("invalid: proof")
	redeem("").exits(1).says("the proof is empty")
	redeem("--help").exits(2)
	w.run("agent", "proof", "redeem", token).exits(1).says("not among the redeemers")

	piped := withInput(w.As("payments", "proof", "redeem", "-", "--action", "refund", "--ruleset", "shop", "--key", "first"), token+"\n")
	run(t, piped).exits(0).printsOnly(refundOf("19.90")+"\n").says("Redeemed the proof of refund", "allowed by a rule")
	again := decode[contracts.Redemption](t, redeem(token, "--key", "first", "--json").exits(0).says("already redeemed").Stdout)
	equal(t, "replayed", again.Replayed, true)
	redeem(token).exits(1).printsOnly("").says("already_redeemed")
	w.run("admin", "show", again.ID).exits(0).prints("Redeemed      by payments")
}

func TestProofVerifyNeedsNoServer(t *testing.T) {
	w := newShop(t)
	r := w.openRefund(400)
	w.run("helpdesk", "approve", r.ID, "--digest", r.Digest).exits(0)
	printed := w.run("agent", "resume", r.ID, "--proof").exits(0).Stdout
	token, other := strings.TrimSpace(printed), w.proofOf(20)
	keys := rig.File(t, "keys.json", w.run("payments", "proof", "keys").exits(0).Stdout)
	w.Kill()
	verify := func(input string, args ...string) result {
		args = append([]string{"proof", "verify", "--keys", keys, "--action", "refund", "--ruleset", "shop"}, args...)
		return run(t, withInput(bare(t, args...), input))
	}

	verify("", token).exits(0).printsOnly(refundOf(400)+"\n").says("approved by helpdesk", "may have been used before")
	equal(t, "the request", decode[proof.Approval](t, verify(printed, "-", "--json").exits(0).Stdout).ID, r.ID)
	verify("", withClaimsOf(other, token)).exits(1).printsOnly("")
	verify("", token, "--action", "wipe").exits(1).printsOnly("").says("its action is refund, not wipe")
	verify("", token, "--ruleset", "lax").exits(1).printsOnly("").says("its rule set is shop, not lax")
	verify("", token, "--keys", rig.File(t, "keys.json", "{}")).exits(1).says("--keys", "not a JSON Web Key Set")
	verify("", "-", "--keys", "-").exits(1).says("cannot both come from standard input")
	verify("", "--help").exits(2)
	run(t, bare(t, "proof", "verify", token, "--keys", keys)).exits(2).says(`"action", "ruleset"`)
}

func TestProofRotateKeepsOrVoidsEarlierProofs(t *testing.T) {
	w := newShop(t)
	kept, voided := w.proofOf(1), w.proofOf(2)
	oldKeys := rig.File(t, "keys.json", w.run("payments", "proof", "keys").exits(0).Stdout)
	w.run("payments", "proof", "rotate").exits(1).says("forbidden")
	w.run("admin", "proof", "rotate").exits(0).prints("Earlier proofs stay valid")
	w.run("payments", "proof", "redeem", kept).exits(0)
	run(t, bare(t, "proof", "verify", w.proofOf(3), "--keys", oldKeys, "--action", "refund", "--ruleset", "shop")).
		exits(1).says("fetch the keys again")

	keys := decode[contracts.ProofKeys](t, w.run("admin", "proof", "rotate", "--void-earlier", "--json").exits(0).Stdout)
	equal(t, "published keys", len(keys.Keys), 1)
	w.run("payments", "proof", "redeem", voided).exits(1).printsOnly("").says("voided")
	w.run("payments", "proof", "redeem", w.proofOf(4)).exits(0)
}
