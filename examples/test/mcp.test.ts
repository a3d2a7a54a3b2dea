import assert from "node:assert/strict";
import { describe } from "node:test";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { connect, stdio } from "./client.js";
import { scenario, wrongToken, type World } from "./world.js";

const transports = {
  stdio: (world: World, token: string) => stdio(world, ["mcp"], { COUNTERSIGN_TOKEN: token }),
  http: (world: World, token: string) =>
    new StreamableHTTPClientTransport(new URL("/mcp", world.url), { requestInit: { headers: { Authorization: `Bearer ${token}` } } }),
};

for (const [name, transport] of Object.entries(transports)) {
  async function model(world: World, token = world.token("agent")) {
    const client = await connect(world, transport(world, token));
    const json = async (tool: string, args: Record<string, unknown>) => {
      const text = await client.call(tool, args);
      if (text.startsWith("error: ")) throw new Error(text);
      return JSON.parse(text);
    };
    return {
      ...client,
      json,
      ask: async (order: string): Promise<string> => (await json("ask_approval", { title: "Refund?", key: order, content: { order }, editable: true })).id,
      async answer(id: string) {
        for (;;) {
          const { status, content, reason } = await json("wait_for_approval", { id });
          if (status !== "pending" && status !== "decided") return [status, content?.order ?? reason];
        }
      },
    };
  }

  describe(`the MCP server on ${name}`, () => {
    scenario("three parallel waits, decided in reverse order, each get their own answer", async (world) => {
      const { ask, answer } = await model(world);
      const answers = Promise.all(["A", "B", "C"].map(async (order) => answer(await ask(order))));
      const [first, second, third] = [await world.next('"A"'), await world.next('"B"'), await world.next('"C"')];
      await world.approve(third, { order: "C2" });
      await world.reject(second, "Refunded last week");
      await world.approve(first);
      assert.deepEqual(await answers, [["approved", "A"], ["rejected", "Refunded last week"], ["approved", "C2"]]);
      assert.deepEqual(await answer(await ask("A")), ["already_taken", undefined]);
    });

    // Over HTTP this client leaves the call's connection open when it gives up, so the wait goes on.
    scenario("a wait that the client gave up on does not take the approval", async (world) => {
      const { ask, answer, call, json } = await model(world);
      const id = await ask("A");
      await assert.rejects(call("wait_for_approval", { id }, 500), /timed out/);
      assert.equal((await json("wait_for_approval", { id, wait_seconds: 1 })).status, "pending");
      await world.approve(await world.next());
      assert.deepEqual(await answer(id), ["approved", "A"]);
    });

    scenario("of two clients that collect one approval, one gets it", async (world) => {
      const [first, second] = [await model(world), await model(world)];
      const answers = Promise.all([first, second].map(async ({ ask, answer }) => answer(await ask("A"))));
      await world.approve(await world.next());
      assert.deepEqual((await answers).sort(), [["already_taken", undefined], ["approved", "A"]]);
    });

    scenario("a request that expires or is cancelled gives no content", async (world) => {
      const { ask, answer, json } = await model(world);
      const cancelled = await ask("A");
      await world.cancel(await world.next());
      assert.deepEqual(await answer(cancelled), ["cancelled", undefined]);
      const { id } = await json("ask_approval", { title: "Refund?", key: "B", content: { order: "B" }, timeout_ms: 1 });
      assert.deepEqual(await answer(id), ["expired", undefined]);
    });

    scenario("nothing is approved while the server is down, and a restart in mid-wait loses nothing", async (world) => {
      const { ask, answer, json } = await model(world);
      const id = await ask("A");
      const waiting = answer(id).catch(() => "failed");
      assert.equal((await json("wait_for_approval", { id, wait_seconds: 1 })).status, "pending");
      await world.kill();
      await assert.rejects(json("wait_for_approval", { id, wait_seconds: 0 }), /This is not an approval|fetch failed/);
      if (name === "http") assert.equal(await waiting, "failed", "the call went down with the gateway");
      await world.start();
      await world.approve(await world.next());
      assert.deepEqual(await (name === "http" ? answer(id) : waiting), ["approved", "A"]);
    });

    scenario("it lists its tools, files a draft, and refuses a wrong token", async (world) => {
      const { tools, json } = await model(world);
      assert.deepEqual(await tools(), ["ask_approval", "check_draft", "file_draft", "price_plans", "wait_for_approval"]);
      const filed = await json("file_draft", { counterparty: "Acme", destination: { platform: "local", channel: "orders" }, text: "Shipped.", key: "a" });
      assert.deepEqual(Object.keys(filed), ["id"]);
      assert.deepEqual(await json("check_draft", filed), filed);
      await assert.rejects(async () => (await model(world, wrongToken)).ask("A"), /unauthenticated/);
    });
  });
}
