// A refund with tiers, a proof and a customer reply: npx tsx refund.mts ORDER AMOUNT CUSTOMER
import { Countersign } from "countersign";

type Refund = { order: string; amount: number; currency: string }; // The tiers are in payments/rules.yaml.
const [order = "", amount, customer = ""] = process.argv.slice(2);
const [cs, payments] = [new Countersign(), new Countersign({ token: process.env.PAYMENTS_TOKEN ?? "" })];

const refund = cs.gate("refund", async (_: Refund, { proof }) => {
  const paid = (await payments.redeem(proof, { action: "refund" })).content as Refund; // A real payments service does this itself.
  return `We have refunded ${paid.amount} ${paid.currency} for order ${paid.order}.`;
});

console.log((await cs.send(customer, await refund({ order, amount: Number(amount), currency: "EUR" }))).text);
