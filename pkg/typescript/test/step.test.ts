import assert from "node:assert/strict";
import { inOrder, NoProposal, OutcomeUnknown, Rejected, ValidationFailed, type Step } from "../src/index.js";
import { reject } from "../src/testing.js";
import { scenario, server } from "./world.js";

const { api } = server.admin;
const prices = { request: { amount: "1" } };
await api.replannerPutCatalogue({
  name: "models",
  currency: "USD",
  candidates: [
    { id: "small", prices },
    { id: "large", prices },
  ],
});
await api.replannerPutBudget({ name: "team", currency: "USD", amount: "10", catalogue: "models" });

const asHost: typeof scenario = (title, body) => scenario(title, body, { kind: "host" });
const usage = { request: 1 };

function step(task: string, run: Step["run"], more: Partial<Step> = {}): Step {
  const plan = inOrder("plan", { candidate: "small", usage }, { candidate: "large", usage });
  return { budget: "team", task, propose: (setback) => (setback ? [] : [plan]), run, ...more };
}

async function stateOf(owner: string) {
  return (await api.replannerList()).items.find((lineage) => lineage.owner === owner)?.state;
}

asHost("a step moves on to its fallback, and gives up without a proposal", async ({ cs, name }) => {
  const ran: string[] = [];
  const run: Step["run"] = ({ candidate }) => {
    ran.push(candidate);
    throw new ValidationFailed("it is wrong", { usage });
  };
  await assert.rejects(cs.runStep(step(name, run)), NoProposal);
  assert.deepEqual([ran, await stateOf(name)], [["small", "large"], "cancelled"]);
});

asHost("an unclassified error blocks the task, and no fallback runs", async ({ cs, name }) => {
  const cause = new Error("the connection broke");
  const run: Step["run"] = ({ candidate }) => (candidate === "small" ? Promise.reject(cause) : usage);
  await assert.rejects(cs.runStep(step(name, run)), (error) => error instanceof OutcomeUnknown && error.cause === cause);
  assert.equal(await stateOf(name), "blocked");
});

asHost("usage that cannot be priced does not count as free", async ({ cs, name }) => {
  await assert.rejects(cs.runStep(step(name, () => ({ request: NaN }))), OutcomeUnknown);
  assert.equal(await stateOf(name), "blocked");
});

asHost("an abort during a node is an unknown outcome, even if the node ignores it", async ({ cs, name }) => {
  const controller = new AbortController();
  const run = () => new Promise<void>(() => controller.abort(new Error("enough")));
  await assert.rejects(cs.runStep(step(name, run, { signal: controller.signal })), /enough/);
  assert.equal(await stateOf(name), "blocked");
});

asHost("a plan that a person rejects does not run, and is not proposed again", async ({ cs, name }) => {
  const propose = () => [inOrder("costly", { candidate: "large", usage: { request: 50 } })];
  const refused = assert.rejects(cs.runStep(step(name, () => assert.fail("it ran"), { propose })), Rejected);
  await server.answer((await server.pending())[0], reject());
  await refused;
  assert.equal(await stateOf(name), "cancelled");
});
