import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { Cancelled, Countersign, NotConfigured } from "../src/index.js";
import { approve, reject, startServer } from "../src/testing.js";

const cs = new Countersign({ log() {} });
const refund = cs.gate("refund", ({ amount }: { amount: number }, { signers }) => [amount, signers.length]);

test("the server decides for a client that was made before it, and cleans up", { timeout: 120_000 }, async (t) => {
  const outer = process.env.COUNTERSIGN_URL;
  const rules = "actions: {refund: {title: Refund, editable: true}}\nrules: [{ask: refund, role: finance, quorum: 2}]";
  const server = await startServer({ rules });
  t.after(() => server.stop());

  server.decide(approve({ edit: { amount: 8 } }));
  assert.deepEqual(await refund({ amount: 80 }), [8, 2]);
  await server.restart();
  server.decide(({ content }) => reject(JSON.stringify(content)));
  await assert.rejects(refund({ amount: 9 }), { name: "Rejected", reason: '{"amount":9}' });
  server.decide(() => assert.fail("a wrong request"));
  await assert.rejects(refund({ amount: 10 }), Cancelled);

  await assert.rejects(server.stop(), /a wrong request/);
  assert.deepEqual([existsSync(server.folder), process.env.COUNTERSIGN_URL], [false, outer]);
});

test("a server that cannot start is a clear error", async () => {
  await assert.rejects(startServer({ binary: "./missing" }), NotConfigured);
  await assert.rejects(startServer({ config: "misspelt: 1" }), /did not start.*misspelt/s);
});

test("a server is removed when its process ends without stopping it", () => {
  const endings = { "": null, 'process.kill(process.pid, "SIGTERM"); setTimeout(() => {}, 60_000);': "SIGTERM" };
  for (const [ending, expected] of Object.entries(endings)) {
    const program = `import { startServer } from "${new URL("../src/testing.js", import.meta.url)}";
      console.log((await startServer()).folder); ${ending}`;
    const { stdout, signal } = spawnSync(process.execPath, ["--input-type=module", "-e", program], { timeout: 120_000 });
    assert.match(String(stdout), /countersign-/);
    assert.deepEqual([signal, existsSync(String(stdout).trim())], [expected, false]);
  }
});
