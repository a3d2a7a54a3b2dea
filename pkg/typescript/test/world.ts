// One server for the tests of a file, each of which has a principal of its own.
import { after, test } from "node:test";
import type { ClientOptions, Countersign, Schemas } from "../src/index.js";
import { startServer, type Decision } from "../src/testing.js";

export const server = await startServer({ env: false });
after(() => server.stop());

export interface World {
  cs: Countersign;
  name: string;
  /** Returns another client of the same principal, as a new process would have. */
  fresh(options?: ClientOptions): Countersign;
  /** Waits for one of the principal's requests, and decides it. */
  answer(decision: Decision): Promise<void>;
  states(): Promise<string[]>;
}

let count = 0;

/** Declares a test. The timeout ends one that hangs, and says nothing about speed. */
export function scenario(
  title: string,
  body: (world: World) => Promise<void>,
  principal: Partial<Schemas["AddPrincipalInput"]> = {},
) {
  test(title, { timeout: 120_000 }, async () => {
    count++;
    const name = `tester-${count}`;
    await body({
      cs: await server.addPrincipal(name, principal),
      name,
      fresh: (options) => server.client(name, options),
      answer: async (decision) => server.answer((await server.pending(1, { owner: name }))[0], decision),
      states: async () => (await server.requests({ owner: name })).map((request) => request.state),
    });
  });
}
