import assert from "node:assert/strict";
import { describe } from "node:test";
import { scenario, wrongToken, type World } from "./world.js";

const refund = (world: World, order: string, env?: Record<string, string>) => world.python(["refund.py", order, "10.50"], env);

describe("python", () => {
  scenario("three programs, decided in reverse order, each get their own answer", async (world) => {
    const ran = Promise.all(["A", "B", "C"].map((order) => refund(world, order)));
    const [first, second, third] = [await world.next('"A"'), await world.next('"B"'), await world.next('"C"')];
    await world.approve(third, { order: "C", amount: "3" });
    await world.reject(second, "Refunded last week");
    await world.approve(first);
    assert.deepEqual(await ran, ["0 Refunded 10.50 for order A.", "1 Not refunded: rejected: Refunded last week", "0 Refunded 3 for order C."]);
  });

  scenario("two programs with one key, and a restart in mid-wait, end in one refund", async (world) => {
    const ran = Promise.all([refund(world, "A"), refund(world, "A")]);
    const request = await world.next();
    await world.kill();
    await world.start();
    await world.approve(request);
    assert.match((await ran).sort().join("\n"), /^0 Refunded 10.50 for order A.\n1 Not refunded: .*already_resumed/);
  });

  scenario("an escalated request is followed, with a URL and a token as they are pasted", async (world) => {
    world.grant("finance");
    const program = `import refund; print(refund.approved("a", "Refund?", "A", timeout_ms=1, escalate=[{"role": "finance"}]))`;
    const ran = world.python(["-c", program], { COUNTERSIGN_URL: `${world.url}/`, COUNTERSIGN_TOKEN: `${world.token("agent")}\n` });
    let request = await world.next();
    while (request.role !== "finance") request = await world.next();
    await world.approve(request);
    assert.equal(await ran, "0 A");
  });

  scenario("in every failure nothing is refunded", async (world) => {
    const edited = refund(world, "A");
    await world.approve(await world.next(), { order: "A", amount: "1", tool: "wipe" });
    assert.match(await edited, /^1 Not refunded: the edit is not/);
    const cancelled = refund(world, "B");
    await world.cancel(await world.next());
    assert.match(await cancelled, /^1 Not refunded: cancelled/);
    assert.match(await refund(world, "C", { COUNTERSIGN_TOKEN: wrongToken }), /^1 Not refunded: .*unauthenticated/);
    await world.kill();
    assert.match(await refund(world, "D", { COUNTERSIGN_PATIENCE: "1" }), /^1 Not refunded: no answer/);
  });
});
