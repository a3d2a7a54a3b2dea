import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe } from "node:test";
import { connect, stdio } from "./client.js";
import { scenario, wrongToken, type Request, type World } from "./world.js";

const rules = `
rules:
  - allow: look
  - deny: wipe
  - deny: refund
    args: {order: frozen}
  - ask: hurry
    timeout: 1s
`;

async function proxy(world: World, wait = "2m", env: Record<string, string> = {}) {
  const [rulesFile, runs] = [join(world.dir, "rules.yaml"), join(world.dir, "runs")];
  writeFileSync(rulesFile, rules);
  writeFileSync(runs, "", { flag: "a" });
  const shop = [process.execPath, "--import", "tsx", "test/shop.ts", runs];
  const transport = stdio(world, ["mcp-proxy", "--rules", rulesFile, "--wait", wait, "--", ...shop], env);
  const client = await connect(world, transport);
  return {
    ...client,
    crash: () => process.kill(transport.pid!, "SIGKILL"),
    joined: (request: Request) => world.until(() => transport.log().includes(request.id)),
    refund: (order: string, timeout?: number) => client.call("refund", { order }, timeout),
    ran: () => readFileSync(runs, "utf8").split("\n").filter(Boolean),
  };
}

const edited = (request: Request, from: string, to: string) => JSON.parse(JSON.stringify(request.content).replace(`"${from}"`, `"${to}"`));

describe("the MCP proxy", () => {
  scenario("three parallel calls, decided in reverse order, each get their own answer, which serves no later call", async (world) => {
    const { tools, refund, ran } = await proxy(world);
    assert.deepEqual(await tools(), ["refund", "look", "wipe", "hurry", "hang"]);
    const [a, b, c] = [refund("A"), refund("B"), refund("C")];
    const [first, second, third] = [await world.next('"A"'), await world.next('"B"'), await world.next('"C"')];
    await world.approve(third);
    assert.equal(await c, "done C");
    await world.reject(second, "Refunded last week");
    assert.match(await b, /^error: .*Refunded last week/);
    await world.approve(first);
    assert.equal(await a, "done A");

    const again = refund("A");
    await world.reject(await world.next(), "Once is enough");
    assert.match(await again, /^error: .*Once is enough/);
    assert.deepEqual(ran(), ["refund C", "refund A"]);
  });

  scenario("a decision slower than the client's timeout ends in one run", async (world) => {
    const { refund, ran } = await proxy(world);
    while ((await world.requests()).length === 0) await assert.rejects(refund("A", 500), /timed out/);
    await assert.rejects(refund("A", 500), /timed out/);
    const patient = refund("A");
    await world.approve(await world.next());
    assert.equal(await patient, "done A");
    assert.deepEqual([ran(), (await world.requests()).length], [["refund A"], 1]);
  });

  scenario("a restart of the server in mid-wait ends in one run", async (world) => {
    const { refund, ran } = await proxy(world);
    const answer = refund("A");
    const request = await world.next();
    await world.kill();
    await world.start();
    await world.approve(request);
    assert.equal(await answer, "done A");
    assert.deepEqual([ran(), (await world.requests()).length], [["refund A"], 1]);
  });

  scenario("one saved state, resumed twice, ends in one run", async (world) => {
    const saved = await proxy(world);
    const interrupted = assert.rejects(saved.refund("A"), /Connection closed/);
    const request = await world.next();
    saved.crash();
    await interrupted;

    const resumed = [await proxy(world), await proxy(world)];
    const answers = Promise.all(resumed.map(({ refund }) => refund("A")));
    for (const { joined } of resumed) await joined(request);
    await world.approve(request);
    assert.match((await answers).sort().join("\n"), /^done A\nerror: .*another proxy collected the decision/);
    assert.deepEqual([saved.ran(), (await world.requests()).length], [["refund A"], 1]);
  });

  scenario("a crash after release is an unknown outcome, and not a second run", async (world) => {
    const { call, crash, ran } = await proxy(world);
    const interrupted = assert.rejects(call("hang", { order: "A" }), /Connection closed/);
    await world.approve(await world.next());
    await world.until(() => ran().length > 0);
    crash();
    await interrupted;
    assert.match(await (await proxy(world)).call("hang", { order: "A" }), /^error: .*outcome unknown/);
    assert.deepEqual([ran(), (await world.requests()).length], [["hang A"], 1]);
  });

  scenario("edited arguments run, and an edit cannot change the tool or reach a denied call", async (world) => {
    const { refund, ran } = await proxy(world);
    for (const [from, to, want] of [["A", "B", /^done B\n/], ["refund", "look", /^error: .*more than the arguments/], ["A", "frozen", /^error: .*against the rules/]] as const) {
      const answer = refund("A");
      const request = await world.next();
      await world.approve(request, edited(request, from, to));
      assert.match(await answer, want);
    }
    assert.deepEqual(ran(), ["refund B"]);
  });

  scenario("in every failure the gated tool does not run", async (world) => {
    const { call, refund, ran } = await proxy(world);
    const cancelled = refund("A");
    await world.cancel(await world.next());
    assert.match(await cancelled, /^error: .*cancelled/);
    assert.match(await call("wipe", { order: "A" }), /^error: .*den(y|ie)/);
    assert.match(await call("hurry", { order: "A" }), /^error: .*(expired|in time)/);
    assert.match(await (await proxy(world, "2m", { COUNTERSIGN_TOKEN: wrongToken })).refund("B"), /^error: .*token/);

    await world.kill();
    const offline = await proxy(world, "1s");
    assert.match(await offline.refund("C"), /^error: /);
    assert.equal(await offline.call("look", { order: "D" }), "done D");
    assert.deepEqual(ran(), ["look D"]);
  });
});
