// The server and the token that one flow uses, its HTTP calls, and the retrying of those calls.
import { setTimeout as delay } from "node:timers/promises";
import { apiOf, type Api, type Fields } from "./api.js";
import { sources } from "./digest.js";
import { CountersignError, RateLimited, Unavailable, UnexpectedAnswer, type Problem } from "./errors.js";
import { isObject, parse, stringify } from "./json.js";
import type { Memory } from "./keys.js";
import type { Route } from "./operation.js";
import { problemError } from "./refusal.js";

/** The length of one long poll, which limits how long a lost call can go unnoticed. */
export const waitMs = 25_000;
// The time that the server may take to answer, beyond the time that a call asks it to wait. A file may take longer.
const answerWithinMs = 20_000;
const fileWithinMs = 600_000;

export interface Settings {
  url: string;
  token: string;
  memory: Memory;
  patienceMs: number;
  log: (message: string) => void;
  fetch: typeof fetch;
}

export class Session {
  /** The operations, each of which is repeated until the server answers. Use it for idempotent calls alone. */
  readonly api: Api = apiOf((route, input) => this.retry(() => this.send(route, input)));
  readonly url: string;
  readonly memory: Memory;
  readonly log: Settings["log"];
  readonly #settings: Settings;

  constructor(
    settings: Settings,
    readonly signal?: AbortSignal,
  ) {
    this.#settings = settings;
    this.url = settings.url;
    this.memory = settings.memory;
    this.log = settings.log;
  }

  /** Makes one attempt. */
  async send(route: Route, input: Fields): Promise<unknown> {
    const { path, body } = encode(route, input);
    const headers: Record<string, string> = {};
    if (body !== undefined) headers["Content-Type"] = route.sends === "json" ? "application/json" : "application/octet-stream";
    const isFile = route.sends === "bytes" || route.returns === "bytes";
    const call = new AbortController();
    const [status, bytes] = await this.within(
      isFile ? fileWithinMs : answerWithinMs + Number(input.wait_ms ?? 0),
      call,
      async () => {
        const response = await this.fetch(path, { method: route.method, body, headers, signal: call.signal });
        return [response.status, new Uint8Array(await response.arrayBuffer())] as const;
      },
    );
    if (status === 200 && route.returns !== "json") return route.returns === "bytes" ? bytes : undefined;
    const result = status === 200 && readObject(bytes);
    if (!result) throw this.errorOf(status, bytes);
    return result;
  }

  fetch(path: string, init: RequestInit & { headers: Record<string, string> }): Promise<Response> {
    const { fetch, token } = this.#settings;
    return fetch(this.url + path, {
      ...init,
      headers: { ...init.headers, Authorization: `Bearer ${token}` },
      redirect: "manual",
    });
  }

  /** Does I/O that call can abort. It aborts it after a time or with the session, and reports a failure as Unavailable. */
  async within<T>(ms: number, call: AbortController, io: () => Promise<T>): Promise<T> {
    this.signal?.throwIfAborted();
    const abort = () => call.abort(new Error("it took too long"));
    const timer = setTimeout(abort, ms);
    this.signal?.addEventListener("abort", abort);
    try {
      return await io();
    } catch (error) {
      this.signal?.throwIfAborted();
      const cause = error instanceof Error ? (error.cause ?? error) : error;
      throw unavailable(`no answer from ${this.url} (${cause})`);
    } finally {
      clearTimeout(timer);
      this.signal?.removeEventListener("abort", abort);
    }
  }

  /** Returns the error for a response that does not have the operation's result. */
  errorOf(status: number, body: Uint8Array): CountersignError {
    const problem = readObject(body);
    if (status >= 400 && typeof problem?.code === "string") {
      if (status < 500 || String(problem.type).startsWith("urn:countersign:")) return problemError(problem as Problem);
    }
    const detail = `${this.url} answered with status ${status}, and not as Countersign does`;
    if (status >= 500) return unavailable(detail);
    if (status === 429) return problemError({ code: "rate_limited", detail });
    return new UnexpectedAnswer(`${detail}; check the URL, because redirects are not followed`);
  }

  /** Repeats an attempt until it gets an answer other than unavailable or rate_limited, or patience runs out. */
  async retry<T>(attempt: () => Promise<T>): Promise<T> {
    let giveUp: number | undefined;
    for (let pause = 25; ; pause = Math.min(2 * pause, 1000)) {
      try {
        return await attempt();
      } catch (error) {
        if (!(error instanceof Unavailable || error instanceof RateLimited)) throw error;
        const first = giveUp === undefined;
        giveUp ??= performance.now() + this.#settings.patienceMs;
        if (performance.now() >= giveUp) throw error;
        if (first) this.log(`Waiting for Countersign: ${error.message}`);
      }
      await this.sleep(pause * (0.5 + Math.random()));
    }
  }

  async sleep(ms: number) {
    await delay(ms, undefined, { signal: this.signal }).catch(() => this.signal?.throwIfAborted());
  }

  /** Makes calls that go on after an interruption, for a limited time. It logs a failure after the given warning. */
  async finish(ms: number, warning: string, calls: (session: Session) => Promise<unknown>) {
    try {
      await calls(new Session({ ...this.#settings, patienceMs: Infinity }, AbortSignal.timeout(ms)));
    } catch (error) {
      this.log(`${warning}: ${error}`);
    }
  }

  /** Runs a flow, and calls withdraw if the flow fails after the session's signal was aborted. */
  async withdrawing<T>(flow: () => Promise<T>, withdraw: (session: Session) => Promise<unknown>): Promise<T> {
    this.signal?.throwIfAborted();
    try {
      return await flow();
    } catch (error) {
      if (this.signal?.aborted) await this.finish(5000, "The request of an interrupted call may still be open", withdraw);
      throw error;
    }
  }
}

export function unavailable(detail: string) {
  return problemError({ code: "unavailable", detail });
}

/** Divides an operation's input between the path, the query and the body. */
function encode(route: Route, input: Fields) {
  const rest = { ...input };
  const path = route.path.replace(/\{(\w+)\}/g, (_, name: string) => {
    const part = rest[name];
    delete rest[name];
    // An empty part or one of dots would lead to another route.
    if (typeof part !== "string" || /^\.{0,2}$/.test(part))
      throw new TypeError(`call ${route.path}: ${name} is not an id or a name`);
    return encodeURIComponent(part);
  });
  const query = new URLSearchParams();
  for (const name of route.query) {
    if (rest[name] !== undefined) query.set(name, String(rest[name]));
    delete rest[name];
  }
  const body =
    route.sends === "json" ? stringify(rest) : route.sends === "bytes" ? (rest.data as Uint8Array<ArrayBuffer>) : undefined;
  const unknown = route.sends === "none" && Object.keys(rest).find((name) => rest[name] !== undefined);
  if (unknown) throw new TypeError(`call ${route.path}: it has no parameter ${unknown}`);
  return { path: query.size ? `${path}?${query}` : path, body };
}

function readObject(bytes: Uint8Array): Fields | undefined {
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    const value = parse(text);
    if (!isObject(value)) return undefined;
    sources.set(value, text);
    return value;
  } catch {
    return undefined;
  }
}
