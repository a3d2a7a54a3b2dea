import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { inspect } from "node:util";
import { z } from "zod";
import { AlreadyResumed, ApiError, Countersign, currentApproval, Denied, digest, Invalid, NotApproved } from "../src/index.js";
import { NotConfigured, NotSent, Rejected, Unavailable, UnfitArguments } from "../src/index.js";
import { approve, reject } from "../src/testing.js";
import { scenario, server } from "./world.js";

test("a missing token or a malformed URL is a clear error at the first call", async () => {
  for (const options of [
    { token: " " },
    { token: "a\nb" },
    { token: "t", url: "localhost:1" },
    { token: "t", url: "http://u:p@127.0.0.1" },
  ]) {
    await assert.rejects(new Countersign({ url: server.url, ...options }).ask("Go?"), NotConfigured);
  }
});

scenario("patience bounds the wait for the server, which is logged once without the token", async ({ fresh, name }) => {
  const lines: string[] = [];
  const cs = fresh({ patienceMs: 200, log: (line) => lines.push(line), fetch: () => Promise.reject(new Error("down")) });
  const error = await cs.ask("Go?").catch((error) => error);
  assert.ok(error instanceof Unavailable);
  assert.equal(lines.length, 1);
  assert.ok(!inspect([cs, cs.events(), error, lines], { showHidden: true, depth: 9 }).includes(server.token(name)));
});

scenario("the plain API has pages, files and digests, and refuses input that would be lost", async ({ cs: { api } }) => {
  for (const title of ["a", "b", "c"]) await api.approvalOpen({ title, content: { n: 1 } });
  const ids = [];
  for await (const { id } of api.each(api.approvalList, { limit: 2 })) ids.push(id);
  assert.equal(new Set(ids).size, 3);

  const request = await api.approvalGet({ id: ids[0]! });
  assert.equal(digest(request), request.digest);
  request.content = { n: 2 };
  assert.notEqual(digest(request), request.digest);

  const data = new Uint8Array([0, 255, 1]);
  const { id: upload, sha256 } = await api.upload({ data });
  const attachments = [{ name: "a.bin", upload }];
  const { id } = await api.deliveryFile({
    counterparty: "c",
    destination: { platform: "local", channel: "c" },
    text: "Hi",
    attachments,
  });
  assert.deepEqual(await server.admin.api.download({ id, sha256 }), data);

  await assert.rejects(api.approvalGet({ id: ".." }), TypeError);
  await assert.rejects(api.approvalList({ stat: "pending" } as object), /no parameter stat/);
});

scenario("a misspelt option is refused and not ignored", async ({ cs }) => {
  await assert.rejects(cs.ask("Go?", { qorum: 2 } as object), Invalid);
});

scenario("parallel identical calls get a request each, and another process is refused", async ({ cs, name, fresh }) => {
  const calls = Array.from({ length: 12 }, () => cs.ask("Go?", { content: { a: 1, b: 2 } }));
  for (const request of await server.pending(12, { owner: name })) await server.answer(request, approve());
  assert.equal(new Set((await Promise.all(calls)).map(({ id }) => id)).size, 12);
  await assert.rejects(fresh().ask("Go?", { content: { b: 2, a: 1 } }), AlreadyResumed);
  assert.equal(process.listenerCount("SIGINT"), 0);
});

scenario("an identical call is new after 24 hours", async ({ cs, fresh, answer, states }) => {
  await Promise.all([cs.ask("Go?"), answer(approve())]);
  const aged: typeof fetch = async (...call) => {
    const response = await fetch(...call);
    return new Response((await response.text()).replace(/"resumed_at":"\d{4}/g, '"resumed_at":"2001'), response);
  };
  await Promise.all([fresh({ fetch: aged }).ask("Go?"), answer(approve())]);
  assert.deepEqual(await states(), ["approved", "approved"]);
});

scenario("an aborted signal withdraws the request, and its reason is thrown", async ({ cs, name, states }) => {
  for (const call of [
    (signal: AbortSignal) => cs.ask("Go?", { signal }),
    (signal: AbortSignal) => cs.send(name, "Hi", { signal }),
  ]) {
    const controller = new AbortController();
    const refused = assert.rejects(call(controller.signal), /enough/);
    await server.pending(1, { owner: name });
    controller.abort(new Error("enough"));
    await refused;
  }
  await assert.rejects(cs.ask("Go?", { signal: AbortSignal.abort() }), { name: "AbortError" });
  assert.deepEqual(await states(), ["cancelled", "cancelled"]);
});

for (const [signal, state] of [
  ["SIGINT", "cancelled"],
  ["SIGTERM", "pending"],
] as const) {
  scenario(`${signal} ends a program without a handler, and leaves its requests ${state}`, async ({ name, states }) => {
    const program = `import { Countersign } from "${new URL("../src/index.js", import.meta.url)}";
      const cs = new Countersign();
      for (const title of ["One?", "Two?"]) cs.ask(title).finally(() => process.exit(3));`;
    const child = spawn(process.execPath, ["--input-type=module", "-e", program], { env: server.env(name), stdio: "ignore" });
    await server.pending(2, { owner: name }).finally(() => child.kill(signal));
    assert.deepEqual(await once(child, "exit"), [null, signal]);
    assert.deepEqual(await states(), [state, state]);
  });
}

scenario("a gated function runs with an edit, unless the edit does not fit", async ({ cs, answer }) => {
  const asked = { id: 5n, amount: 80, tags: ["a"], to: { name: "x" } };
  const refund = cs.gate("refund", (args: typeof asked, approval) => ({ args, same: approval === currentApproval() }));
  const edit = { ...asked, id: 6n, amount: 1.5, tags: ["b", "c"] };
  assert.deepEqual((await Promise.all([refund(asked), answer(approve({ edit }))]))[0], { args: edit, same: true });

  const changes = [
    { amount: "1" },
    { amount: 2n ** 70n },
    { amount: undefined },
    { more: 1 },
    { tags: [1] },
    { to: {} },
    { id: 1.5 },
  ];
  for (const edit of [...changes.map((change) => ({ ...asked, ...change })), [asked]]) {
    await Promise.all([assert.rejects(refund(asked), UnfitArguments), answer(approve({ edit }))]);
  }
});

scenario("a gated function may take no arguments", async ({ cs, answer }) => {
  assert.equal((await Promise.all([cs.gate("wipe", () => "ran")(), answer(approve())]))[0], "ran");
});

scenario("a Date is shown as text and arrives as a Date, unless an edit is ambiguous", async ({ cs, name, answer }) => {
  const asked = { days: [new Date(0)] };
  const schema = z.object({ days: z.array(z.date()) });
  for (const book of [cs.gate("book", (args: typeof asked) => args), cs.gate("book", (args) => args, { schema })]) {
    const result = book(asked);
    assert.deepEqual((await server.pending(1, { owner: name }))[0].content, { days: ["1970-01-01T00:00:00.000Z"] });
    await answer(approve());
    assert.deepEqual(await result, asked);

    const [edited] = await Promise.all([book(asked), answer(approve({ edit: { days: ["2026-02-01T12:00:00Z"] } }))]);
    assert.deepEqual(edited, { days: [new Date(Date.UTC(2026, 1, 1, 12))] });
    for (const day of ["2026-02-30T12:00:00Z", "2026-02-01T12:00:00", "1/2/2026", "soon", 5]) {
      await Promise.all([assert.rejects(book(asked), UnfitArguments), answer(approve({ edit: { days: [day] } }))]);
    }
  }
});

scenario("a schema fills in defaults before the person is asked, and checks an edit", async ({ cs, name, answer }) => {
  const schema = z.object({ amount: z.number().max(100), currency: z.string().default("EUR"), note: z.string().optional() });
  const refund = cs.gate("refund", (args) => args, { schema });
  await assert.rejects(refund({ amount: 101 }), /^TypeError: amount/);

  const result = refund({ amount: 80 });
  assert.deepEqual((await server.pending(1, { owner: name }))[0].content, { amount: 80, currency: "EUR" });
  await answer(approve({ edit: { amount: 8, currency: "EUR", note: "less" } }));
  assert.deepEqual(await result, { amount: 8, currency: "EUR", note: "less" });

  for (const edit of [{ amount: 101, currency: "EUR" }, { amount: 8 }, { amount: 8, currency: "EUR", more: 1 }]) {
    await Promise.all([assert.rejects(refund({ amount: 80 }), UnfitArguments), answer(approve({ edit }))]);
  }
});

scenario("a gate notices that its principal has been bound to a rule set, and unbound", async ({ cs, name, answer }) => {
  const refund = cs.gate("refund", () => "ran");
  await Promise.all([assert.rejects(refund({}), Rejected), answer(reject("No"))]);

  await server.setRules("actions: {refund: {title: Refund}}\nrules: [{deny: refund, reason: Closed}]", { name, bind: name });
  const error = await refund({}).catch((error) => error);
  assert.ok(error instanceof Denied && error instanceof NotApproved && error instanceof ApiError && !(error instanceof Invalid));
  assert.match((error as Denied).reason, /Closed/);

  await server.admin.api.identityUpdate({ name, ruleset: "" });
  assert.equal((await Promise.all([refund({}), answer(approve())]))[0], "ran");
});

scenario("a draft that a later one replaces is not reported as sent", async ({ cs, name, answer }) => {
  const first = assert.rejects(cs.send(name, "One"), NotSent);
  await server.pending(1, { owner: name });
  assert.equal((await cs.send(name, "Two", { wait: false })).state, "drafted");
  await answer(approve());
  await first;
});

scenario("closing a stream of events ends the loop, and aborting it throws", async ({ cs }) => {
  const controller = new AbortController();
  const [closed, aborted] = [cs.events("approval.expired"), cs.events("approval.expired", { signal: controller.signal })];
  await Promise.all([closed.connect(), aborted.connect()]);
  const [ended, thrown] = [closed[Symbol.asyncIterator]().next(), aborted[Symbol.asyncIterator]().next()];
  closed.close();
  controller.abort(new Error("enough"));
  await Promise.all([ended.then(({ done }) => assert.ok(done)), assert.rejects(thrown, /enough/)]);
});
