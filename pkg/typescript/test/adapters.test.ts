import assert from "node:assert/strict";
import { tool } from "ai";
import { z } from "zod";
import { gate } from "../src/ai.js";
import { currentApproval } from "../src/index.js";
import { approve, reject, type Decision } from "../src/testing.js";
import { frameworks, generate, resumeGeneration, type Pay } from "./frameworks.js";
import { scenario, server } from "./world.js";

const refund = (order: string, amount = 80) => ({ order, amount, currency: "EUR" });

function till() {
  const [paid, proofs] = [[] as string[], [] as string[]];
  const pay: Pay = ({ order, amount, currency }) => {
    paid.push(`${order} ${amount} ${currency}`);
    proofs.push(currentApproval().proof);
    return `Paid ${amount}.`;
  };
  return { paid, proofs, pay };
}

async function decide(owner: string, byOrder: Record<string, Decision>) {
  for (const request of await server.pending(Object.keys(byOrder).length, { owner })) {
    await server.answer(request, byOrder[(request.content as { order: string }).order]!);
  }
}

for (const [title, { start, resume }] of Object.entries(frameworks)) {
  scenario(`${title}: parallel calls are approved, edited and rejected, and the model is told`, async ({ cs, fresh, name }) => {
    const { paid, pay } = till();
    const paused = await start(cs, pay, { a: refund("1"), b: refund("2"), c: refund("3") });
    assert.deepEqual([paused.pending.length, paid], [3, []]);
    const resumed = resume(fresh(), pay, paused.saved);
    await decide(name, { 1: approve(), 2: approve({ edit: refund("2", 8) }), 3: reject("It was used") });
    const { text = "" } = await resumed;
    assert.deepEqual(paid.sort(), ["1 80 EUR", "2 8 EUR"]);
    assert.match(text, /Paid 80\..*changed the arguments to .*"amount":8\b.*Paid 8\..*did not run.*It was used/s);
  });

  scenario(`${title}: a saved state that is resumed again runs nothing more`, async ({ cs, fresh, answer, states }) => {
    const { paid, pay } = till();
    const { saved } = await start(cs, pay, { a: refund("1") });
    await answer(approve());
    await Promise.all([resume(cs, pay, saved), resume(fresh(), pay, saved)]);
    for (const client of [cs, fresh()]) assert.match((await resume(client, pay, saved)).text ?? "", /may already have run/);
    assert.deepEqual([paid, await states()], [["1 80 EUR"], ["approved"]]);
  });

  scenario(`${title}: a call whose request was erased is not run again`, async ({ cs, fresh, answer, name, states }) => {
    const { paid, pay } = till();
    const { saved } = await start(cs, pay, { a: refund("1") });
    await answer(approve());
    await resume(cs, pay, saved);
    const [request] = await server.requests({ owner: name });
    await server.admin.api.approvalErase({ id: request!.id });
    assert.match((await resume(fresh(), pay, saved)).text ?? "", /may already have run/);
    assert.deepEqual([paid, await states()], [["1 80 EUR"], ["approved"]]);
  });

  scenario(`${title}: long call ids that differ only at the end are two calls, shown with defaults`, async ({ cs, name }) => {
    const { paid, pay } = till();
    const [id, args] = ["x".repeat(300), { order: "1", amount: 80 }];
    const { saved } = await start(cs, pay, { [id + "a"]: args, [id + "b"]: args });
    assert.deepEqual(
      (await server.requests({ owner: name })).map(({ content }) => content),
      [refund("1"), refund("1")],
    );
    await decide(name, { 1: approve() });
    await resume(cs, pay, saved);
    assert.deepEqual(paid, ["1 80 EUR", "1 80 EUR"]);
  });

  scenario(`${title}: telling the framework to approve releases nothing`, async ({ cs, fresh, answer }) => {
    const { paid, pay } = till();
    const { saved } = await start(cs, pay, { a: refund("1") });
    // The decision comes only once the run has paused again, or is waiting inside the tool.
    let resumed!: Promise<unknown>;
    await new Promise((log) => {
      resumed = resume(fresh({ log }), pay, saved, true);
      resumed.then(log, log);
    });
    await answer(reject("Not today"));
    await resumed;
    assert.match((await resume(cs, pay, saved, true)).text ?? "", /did not run.*Not today/);
    assert.deepEqual(paid, []);
  });

  scenario(`${title}: an edit that does not fit runs nothing`, async ({ cs, name }) => {
    const { paid, pay } = till();
    const changes = [{ amount: "8" }, { more: 1 }, { currency: undefined }, { amount: 2n ** 60n + 1n }];
    const { saved } = await start(cs, pay, Object.fromEntries(changes.map((_, i) => [`call${i}`, refund(`${i}`)])));
    await decide(name, Object.fromEntries(changes.map((change, i) => [i, approve({ edit: { ...refund(`${i}`), ...change } })])));
    assert.match((await resume(cs, pay, saved)).text ?? "", /do not fit/);
    assert.deepEqual(paid, []);
  });

  scenario(`${title}: rules allow and deny without a pause, and beside a call that pauses`, async ({ cs, name, answer }) => {
    const rules = `rules: [{allow: refund, args: {amount: "<= 5"}}, {deny: refund, args: {amount: "> 500"}, reason: Too much}]`;
    const properties = "{order: {type: string}, amount: {type: number}, currency: {enum: [EUR]}}";
    const schema = `{type: object, additionalProperties: false, properties: ${properties}}`;
    await server.setRules(`actions: {refund: {title: Refund, schema: ${schema}}}\n${rules}`, { name, bind: name });
    const { paid, proofs, pay } = till();
    assert.match((await start(cs, pay, { a: refund("1", 5), b: refund("2", 900) })).text ?? "", /Paid 5\..*Too much/s);
    const { saved } = await start(cs, pay, { c: refund("3", 4), d: refund("4") });
    await answer(approve());
    assert.match((await resume(cs, pay, saved)).text ?? "", /Paid 4\..*Paid 80\./s);
    assert.deepEqual(
      [paid.sort(), proofs.map(Boolean)],
      [
        ["1 5 EUR", "3 4 EUR", "4 80 EUR"],
        [true, true, true],
      ],
    );
  });
}

scenario("a tool that the rule set lacks is reported to the developer, and not just to the model", async ({ fresh, name }) => {
  await server.setRules("actions: {wipe: {title: Wipe}}\nrules: [{deny: wipe}]", { name, bind: name });
  for (const { start } of Object.values(frameworks)) {
    const lines: string[] = [];
    await start(fresh({ log: (line) => lines.push(line) }), till().pay, { a: refund("1") });
    assert.match(lines.join(), /refused a call of the tool refund.*no action named/);
  }
});

scenario("VercelAI: a tool that streams and formats its own output still tells the model", async ({ cs, name }) => {
  const streaming = tool({
    inputSchema: z.object({ order: z.string(), amount: z.number(), currency: z.string() }),
    async *execute({ amount }) {
      yield { paid: 0 };
      yield { paid: amount };
    },
    toModelOutput: ({ output }) => ({ type: "text", value: `Paid ${output.paid}.` }),
  });
  const tools = gate(cs, { refund: streaming });
  const { saved } = await generate(tools, [{ role: "user", content: "Refund." }], {
    a: refund("1"),
    b: refund("2"),
    c: refund("3"),
  });
  await decide(name, { 1: approve(), 2: approve({ edit: refund("2", 8) }), 3: reject("It was used") });
  assert.match((await resumeGeneration(tools, saved)).text ?? "", /Paid 80\..*changed the arguments.*Paid 8\..*It was used/s);
});
