// The real server, on a folder and a port of its own, and a reviewer.
import assert from "node:assert/strict";
import { spawn, type ChildProcess } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const examples = fileURLToPath(new URL("..", import.meta.url));
export const binary = join(examples, "../bin/countersign"); // make test-examples builds it
export const wrongToken = "cs_agent_AAAAAAAAAAAAAAAAAAAAAAAAAA";

export interface Request {
  id: string;
  digest: string;
  state: string;
  content: unknown;
  role?: string;
}

/** Runs a test in a world of its own. The timeout ends one that hangs, and says nothing about speed. */
export function scenario(name: string, body: (world: World) => Promise<void>) {
  test(name, { timeout: 180_000 }, async (t) => {
    const world = new World(await freeAddress(), t.signal);
    t.after(() => world.close());
    await world.start();
    await body(world);
  });
}

export class World {
  readonly dir = mkdtempSync(join(tmpdir(), "countersign-examples-"));
  readonly url: string;
  private server?: ChildProcess;
  private closed = false;
  private readonly seen = new Set<string>();
  private readonly cleanups: (() => unknown)[] = [];

  constructor(private readonly address: string, private readonly signal: AbortSignal) {
    this.url = `http://${address}`;
  }

  async start() {
    assert.ok(!this.closed, "the test has ended, so nothing would stop this server");
    const args = ["serve", "--json", "--log-level", "error", "--data", join(this.dir, "data"), "--http", this.address, "--nats", ""];
    const server = (this.server = spawn(binary, args, { env: {}, stdio: ["ignore", "pipe", "inherit"] }));
    await Promise.race([once(server.stdout, "data"), once(server, "exit")]);
    assert.equal(server.exitCode, null, "the server ended before it was ready");
  }

  /** kill -9 */
  async kill() {
    if (this.server?.kill("SIGKILL")) await once(this.server, "exit");
  }

  atEnd(cleanup: () => unknown) {
    this.cleanups.push(cleanup);
  }

  async close() {
    this.closed = true;
    await Promise.allSettled(this.cleanups.map(async (cleanup) => cleanup()));
    await this.kill();
    rmSync(this.dir, { recursive: true });
  }

  token(name: string) {
    return readFileSync(join(this.dir, "data", `${name}.token`), "utf8").trim();
  }

  /** The environment of a program that acts as the agent. */
  env(more: Record<string, string> = {}) {
    return { PATH: process.env.PATH ?? "", COUNTERSIGN_URL: this.url, COUNTERSIGN_TOKEN: this.token("agent"), ...more };
  }

  async requests() {
    return (await this.admin<{ items: Request[] }>("/v1/approvals")).items;
  }

  /** Returns a request that it has not returned before, and whose content holds text, once there is one. */
  async next(text = ""): Promise<Request> {
    for (; ; await sleep(20, null, { signal: this.signal })) {
      for (const { id } of await this.requests()) {
        const request = await this.admin<Request>(`/v1/approvals/${id}`);
        if (!this.seen.has(id) && JSON.stringify(request.content).includes(text)) {
          this.seen.add(id);
          return request;
        }
      }
    }
  }

  async until(condition: () => boolean) {
    while (!condition()) await sleep(20, null, { signal: this.signal });
  }

  approve({ id, digest }: Request, edited_content?: unknown) {
    return this.admin(`/v1/approvals/${id}/decide`, { verdict: "approve", digest, edited_content });
  }

  reject({ id, digest }: Request, comment: string) {
    return this.admin(`/v1/approvals/${id}/decide`, { verdict: "reject", digest, comment });
  }

  cancel({ id }: Request) {
    return this.admin(`/v1/approvals/${id}/cancel`, {});
  }

  private async admin<Result>(path: string, body?: object): Promise<Result> {
    const response = await fetch(this.url + path, {
      method: body ? "POST" : "GET",
      body: body && JSON.stringify(body),
      headers: { Authorization: `Bearer ${this.token("admin")}`, Connection: "close" },
    });
    const text = await response.text();
    assert.equal(response.status, 200, text);
    return JSON.parse(text);
  }
}

// The port is below those that the system hands out by itself, so it is still free after a restart.
async function freeAddress(): Promise<string> {
  const port = randomInt(10_000, 32_000);
  const listener = createServer().listen(port, "127.0.0.1");
  try {
    await once(listener, "listening");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EADDRINUSE") throw error;
    return freeAddress();
  }
  await once(listener.close(), "close");
  return `127.0.0.1:${port}`;
}
