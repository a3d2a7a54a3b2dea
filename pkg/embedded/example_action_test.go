package embedded_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
	"github.com/countersign/countersign/pkg/embedded"
	"github.com/countersign/countersign/pkg/proof"
)

const refundRules = `
actions:
  refund:
    title: "Refund {amount} EUR"
    schema: {type: object, required: [amount], additionalProperties: false, properties: {amount: {type: number}}}
    redeemers: [host]
rules:
  - {deny: refund, args: {amount: "<= 0"}, reason: A refund must be positive}
  - {allow: refund, args: {amount: "> 0 <= 50"}}
`

// An admin defines an action, the agent asks for it, and the service that pays checks the proof.
func Example_action() {
	if err := refundWithProof(context.Background()); err != nil {
		log.Fatal(err)
	}
	// Output:
	// -5 is denied: true
	// verified offline: {"amount":20}
	// redeemed: {"amount":20}
	// a second use is refused: true
}

func refundWithProof(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "countersign")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	system, err := embedded.Start(ctx, embedded.Config{DataDir: dir})
	if err != nil {
		return err
	}
	defer system.Close()
	as := map[string]*client.Client{}
	for _, name := range []string{"agent", "admin", "host"} {
		as[name], err = system.Client(ctx, name)
		if err != nil {
			return err
		}
	}
	if _, err := as["admin"].PutRuleSet(ctx, contracts.PutRuleSetInput{Name: "shop", Source: refundRules}); err != nil {
		return err
	}
	if _, err := as["admin"].UpdatePrincipal(ctx, contracts.UpdatePrincipalInput{Name: "agent", RuleSet: new("shop")}); err != nil {
		return err
	}

	_, err = as["agent"].Ask(ctx, contracts.OpenInput{Action: "refund", Content: json.RawMessage(`{"amount":-5}`)})
	fmt.Println("-5 is denied:", errors.Is(err, client.ErrDenied))
	approval, err := as["agent"].Ask(ctx, contracts.OpenInput{Action: "refund", Content: json.RawMessage(`{"amount":20}`)})
	if err != nil {
		return err
	}
	return checkProof(ctx, as["host"], approval.Proof)
}

// checkProof shows both ways in which a service can check a proof. A real service needs only one.
func checkProof(ctx context.Context, service *client.Client, token string) error {
	keys, err := service.ProofKeys(ctx)
	if err != nil {
		return err
	}
	verified, err := proof.Verify(token, *keys, proof.Expected{Action: "refund", RuleSet: "shop"})
	if err != nil {
		return err
	}
	fmt.Printf("verified offline: %s\n", verified.Content)

	in := contracts.RedeemInput{Proof: token, Action: "refund", RuleSet: "shop"}
	redeemed, err := service.Redeem(ctx, in)
	if err != nil {
		return err
	}
	fmt.Printf("redeemed: %s\n", redeemed.Content)
	_, err = service.Redeem(ctx, in)
	fmt.Println("a second use is refused:", errors.Is(err, client.ErrAlreadyRedeemed))
	return nil
}
