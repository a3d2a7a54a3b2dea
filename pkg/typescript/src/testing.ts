// A real Countersign server for tests, which decides as the test says.
import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { Countersign, type ClientOptions } from "./client.js";
import { AlreadyResolved, CountersignError, Expired, NotConfigured, Unavailable } from "./errors.js";
import type { Schemas } from "./operation.js";
import { ignore } from "./refusal.js";

type Request = Schemas["Request"];
type Filters = { state?: Request["state"]; owner?: string; role?: string; key?: string };

const patienceMs = 60_000; // The time after which a test stops waiting for the server to start or for a request to arrive.

export interface Decision {
  verdict: "approve" | "reject" | "request_changes";
  comment?: string;
  /** The new content. */
  edit?: unknown;
  /** The signers. By default, the server adds as many reviewers with the request's role as the decision needs. */
  by?: string[];
}

/** Approves a request, with edit as its new content if that is given. */
export function approve(options: Omit<Decision, "verdict"> = {}): Decision {
  return { verdict: "approve", ...options };
}

/** Rejects a request. */
export function reject(reason?: string): Decision {
  return { verdict: "reject", comment: reason };
}

/** Sends a review or a draft back for changes. */
export function requestChanges(reason?: string): Decision {
  return { verdict: "request_changes", comment: reason };
}

/** Is called once for each request, and may return nothing to leave the request pending. */
export type Decider = (request: Request) => Decision | undefined | Promise<Decision | undefined>;

export interface ServerOptions {
  /** The default is COUNTERSIGN_BIN, or else countersign on PATH. */
  binary?: string;
  /** The text of a configuration file. */
  config?: string;
  /** The text of a rule set, which is stored as "rules" and bound to the principal agent. */
  rules?: string;
  /** With false, COUNTERSIGN_URL and COUNTERSIGN_TOKEN are left alone. By default they are the agent's until the server stops. */
  env?: boolean;
}

/** Starts the countersign binary in a temporary folder on a free loopback port. Call stop when the test ends. */
export function startServer(options: ServerOptions = {}): Promise<Server> {
  return Server.start(options);
}

// What removes each running server, if the process ends before the test stops it.
const removals = new Set<() => void>();

function removeAtEnd(remove: () => void) {
  if (!removals.size) process.on("exit", removeAll).on("SIGTERM", onTerminate);
  removals.add(remove);
}

function stopListening() {
  process.off("exit", removeAll).off("SIGTERM", onTerminate);
}

function removeAll() {
  for (const remove of removals) remove();
}

/** Handles the signal with which a test runner ends a test that hangs. The process emits no exit event then. */
function onTerminate() {
  if (process.listenerCount("SIGTERM") > 1) return;
  removeAll();
  stopListening();
  process.kill(process.pid, "SIGTERM");
}

/** A running server, which startServer returns. */
export class Server {
  readonly folder = mkdtempSync(join(tmpdir(), "countersign-"));
  url = "";
  readonly #options: ServerOptions;
  readonly #tokens = new Map<string, string>();
  readonly #reviewers = new Map<string, Promise<string>>();
  readonly #outerEnv = new Map<string, string | undefined>();
  readonly #seen = new Set<string>();
  readonly #stopped = new AbortController();
  #process?: ChildProcess;
  #how?: Decision | Decider;
  #deciding = false;
  #failures: unknown[] = [];

  private constructor(options: ServerOptions) {
    this.#options = options;
  }

  /** @internal */
  static async start(options: ServerOptions): Promise<Server> {
    const server = new Server(options);
    removeAtEnd(server.#remove);
    try {
      await server.#listen("127.0.0.1:0");
      for (const name of ["admin", "agent", "host"])
        server.#tokens.set(name, readFileSync(join(server.folder, "data", `${name}.token`), "utf8").trim());
      if (options.rules !== undefined) await server.setRules(options.rules);
    } catch (error) {
      await server.stop();
      throw error;
    }
    if (options.env === false) return server;
    for (const name of Object.keys(server.env())) server.#outerEnv.set(name, process.env[name]);
    Object.assign(process.env, server.env());
    return server;
  }

  async #listen(address: string) {
    const { config, binary = process.env.COUNTERSIGN_BIN || "countersign" } = this.#options;
    const args = ["serve", "--json", "--data", join(this.folder, "data"), "--http", address, "--nats", "", "--disk-reserve", "0"];
    if (config) {
      writeFileSync(join(this.folder, "config.yaml"), config);
      args.push("--config", join(this.folder, "config.yaml"));
    }
    // The server must not read the developer's COUNTERSIGN_ variables.
    const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(COUNTERSIGN|OTEL)_/.test(name)));
    const child = spawn(binary, args, { env, stdio: ["ignore", "pipe", "pipe"] });
    this.#process = child;
    let log = "";
    child.stderr.on("data", (text) => (log = (log + text).slice(-4000)));
    const timer = setTimeout(() => child.kill("SIGKILL"), patienceMs);
    const ready = await new Promise<string>((resolve, reject) => {
      createInterface(child.stdout).once("line", resolve);
      child.on("close", () => reject(new CountersignError(`the server did not start: ${log}`)));
      child.on("error", (cause) =>
        reject(new NotConfigured(`cannot run ${binary}; put countersign on PATH, or set COUNTERSIGN_BIN`, { cause })),
      );
    }).finally(() => clearTimeout(timer));
    this.url = JSON.parse(ready).http;
    // A server that the test forgets to stop must not keep the test's process alive.
    for (const handle of [child, child.stdout, child.stderr]) (handle as Partial<ChildProcess>).unref?.();
  }

  readonly #remove = () => {
    this.#process?.kill("SIGKILL");
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  };

  /** Stops the server, removes its folder and restores the environment. It throws the error of a decider that failed. */
  async stop(): Promise<void> {
    this.#how = undefined;
    this.#stopped.abort();
    await this.kill();
    this.#remove();
    removals.delete(this.#remove);
    if (!removals.size) stopListening();
    for (const [name, value] of this.#outerEnv) {
      if (value === undefined) delete process.env[name];
      else process.env[name] = value;
    }
    this.#outerEnv.clear();
    if (this.#failures.length) throw this.#failures.splice(0)[0];
  }

  /** Ends the server's process as a crash would. */
  async kill(): Promise<void> {
    const child = this.#process;
    if (!child?.pid || child.exitCode !== null || child.signalCode) return;
    child.ref();
    child.kill("SIGKILL");
    await once(child, "exit");
  }

  /** Kills the server if it is running, and starts it again with the same records and URL. */
  async restart(): Promise<void> {
    await this.kill();
    await this.#listen(new URL(this.url).host);
  }

  /** Returns the token of admin, agent, host, or a principal from addPrincipal. */
  token(name = "agent"): string {
    const token = this.#tokens.get(name);
    if (!token) throw new TypeError(`there is no token for ${name}; add the principal with addPrincipal`);
    return token;
  }

  /** Returns the environment variables with which a program acts as a principal. */
  env(name = "agent") {
    return { COUNTERSIGN_URL: this.url, COUNTERSIGN_TOKEN: this.token(name) };
  }

  /** Returns a new client, which remembers nothing, like the client of a new process. It logs nothing by default. */
  client(name = "agent", options: ClientOptions = {}): Countersign {
    return new Countersign({ url: this.url, token: this.token(name), patienceMs, log() {}, ...options });
  }

  get admin(): Countersign {
    return this.client("admin");
  }

  /** Adds a principal, which is an agent by default, and returns a client for it. */
  async addPrincipal(name: string, fields: Partial<Schemas["AddPrincipalInput"]> = {}): Promise<Countersign> {
    this.#tokens.set(name, (await this.admin.api.identityAdd({ kind: "agent", ...fields, name })).token);
    return this.client(name);
  }

  /** Stores the text of a rule set, and binds a principal to it. */
  async setRules(source: string, { name = "rules", bind = "agent" } = {}): Promise<void> {
    await this.admin.api.approvalPutRuleset({ name, source });
    await this.admin.api.identityUpdate({ name: bind, ruleset: name });
  }

  /** Returns the requests with their content, oldest first. */
  async requests(filters: Filters = {}): Promise<Request[]> {
    const [{ api }, requests] = [this.admin, [] as Request[]];
    for await (const { id } of api.each(api.approvalList, filters)) requests.unshift(await api.approvalGet({ id }));
    return requests;
  }

  /** Waits until at least count requests are pending, and returns them. */
  async pending(count = 1, filters: Filters = {}): Promise<[Request, ...Request[]]> {
    for (const deadline = performance.now() + patienceMs; ; await sleep(20)) {
      const [first, ...rest] = await this.requests({ ...filters, state: "pending" });
      if (first && rest.length + 1 >= count) return [first, ...rest];
      if (performance.now() > deadline)
        throw new CountersignError(`fewer than ${count} requests are pending after ${patienceMs} ms`);
    }
  }

  /** Decides one request. */
  async answer(request: Request, { verdict, comment, edit, by }: Decision): Promise<void> {
    let { digest } = request;
    const count = verdict === "approve" ? request.quorum : 1;
    for (const name of by ?? (await Promise.all(Array.from({ length: count }, (_, i) => this.#reviewer(request, i))))) {
      const input = { id: request.id, digest, verdict, comment, edited_content: edit };
      digest = (await this.client(name).session(this.#stopped.signal).api.approvalDecide(input)).digest;
    }
  }

  #reviewer({ role, teams }: Request, number: number): Promise<string> {
    const [seat, name] = [JSON.stringify([role, teams, number]), `reviewer-${this.#reviewers.size + 1}`];
    const reviewer =
      this.#reviewers.get(seat) ??
      this.addPrincipal(name, { kind: "operator", roles: role ? [role] : [], teams }).then(() => name);
    this.#reviewers.set(seat, reviewer);
    return reviewer;
  }

  /**
   * Decides every pending request in the background, until the next call of decide. If a decider or its decision fails,
   * the request is cancelled, so that the test does not hang, and stop throws the error.
   */
  decide(how: Decision | Decider | undefined): void {
    this.#how = how;
    this.#seen.clear();
    if (!this.#deciding) void this.#keepDeciding();
  }

  async #keepDeciding() {
    this.#deciding = true;
    while (this.#how) {
      try {
        for (const request of await this.requests({ state: "pending" })) await this.#decideOne(request);
      } catch (error) {
        if (!(error instanceof Unavailable)) this.#failures[0] ??= error; // The test may be restarting the server.
      }
      await sleep(20, undefined, { ref: false });
    }
    this.#deciding = false;
  }

  async #decideOne(request: Request) {
    const how = this.#how;
    if (!how || this.#seen.has(request.id)) return;
    this.#seen.add(request.id);
    try {
      const decision = typeof how === "function" ? await how(request) : how;
      if (decision) await this.answer(request, decision).catch(ignore(AlreadyResolved, Expired));
    } catch (error) {
      if (this.#stopped.signal.aborted) return;
      this.#failures.push(error);
      await this.admin.api.approvalCancel({ id: request.id, reason: `the test's decider failed: ${error}`.slice(0, 500) });
    }
  }
}
