// The client. Its methods give a session to the flows in the other modules.
import { apiOf, type Api } from "./api.js";
import { contentOf, copyOf, validate, type Schema } from "./arguments.js";
import { ask, collect, fieldsOf, wait, withSubject, type Approval, type AskOptions, type CallOptions, type Terms } from "./ask.js";
import { NotConfigured } from "./errors.js";
import { Feed, type Events } from "./events.js";
import { approvals, approvedArguments, withQuestion } from "./gate.js";
import { interruptible } from "./interrupt.js";
import { isObject } from "./json.js";
import { fitKey, Memory, randomKey } from "./keys.js";
import type { Abortable, Schemas } from "./operation.js";
import { send, type SendOptions } from "./send.js";
import { Session } from "./session.js";
import { runStep, type Step } from "./step.js";

export interface ClientOptions {
  /** The default is COUNTERSIGN_URL, or else http://127.0.0.1:8420. It is read each time that the client is used. */
  url?: string;
  /** The default is COUNTERSIGN_TOKEN. It is read each time that the client is used. */
  token?: string;
  /** How long the server may be unreachable before a call throws Unavailable. By default there is no limit. */
  patienceMs?: number;
  /** Gets a line when a call starts to wait for a person or for the server. The default is console.warn. */
  log?: (message: string) => void;
  /** Replaces the global fetch, for example to trust a private certificate authority. */
  fetch?: typeof fetch;
}

/** A function that runs only when its call is approved. If it requires no member, a call may leave out args. */
export type Gated<Args, Result> = (
  ...call: object extends Args ? [args?: Args, options?: CallOptions] : [args: Args, options?: CallOptions]
) => Promise<Awaited<Result>>;

/** A client of a Countersign server. Constructing it makes no call. */
export class Countersign {
  /** Every operation of the API. Each makes one attempt. */
  readonly api: Api = apiOf((route, input, options) => this.session(options?.signal).send(route, input));
  readonly #options: ClientOptions;
  #known = { url: "", token: "", memory: new Memory() };

  constructor(options: ClientOptions = {}) {
    if (!isObject(options as unknown))
      throw new TypeError("give the client's options as an object, as in new Countersign({ url, token })");
    this.#options = { ...options };
  }

  /** @internal */
  session(signal?: AbortSignal): Session {
    const { patienceMs = Infinity, log = console.warn, fetch = globalThis.fetch } = this.#options;
    const url = checkedUrl(this.#options.url || process.env.COUNTERSIGN_URL || "http://127.0.0.1:8420");
    const token = checkedToken(this.#options.token ?? process.env.COUNTERSIGN_TOKEN ?? "");
    if (this.#known.url !== url || this.#known.token !== token) this.#known = { url, token, memory: new Memory() };
    return new Session({ ...this.#known, patienceMs, log, fetch }, signal);
  }

  /**
   * Opens a request, waits through restarts and escalations, and returns the approval, or throws NotApproved.
   *
   * A program that crashes and asks again joins the same request. If another call has collected the approval, it throws
   * AlreadyResumed. Ctrl-C or an aborted signal withdraws the request.
   */
  ask<Content = unknown>(title: string, options?: AskOptions<Content>): Promise<Approval<Content>>;
  /** Asks for an action of the principal's rule set, which gives the request its title and its terms. */
  ask<Content = unknown>(options: AskOptions<Content> & { action: string }): Promise<Approval<Content>>;
  async ask(first: string | AskOptions, second?: AskOptions): Promise<Approval> {
    const { key, signal, ...options } = typeof first === "string" ? { ...second, title: first } : first;
    const fields = withSubject(fieldsOf(options));
    return interruptible(signal, (signal) => ask(this.session(signal), fields, key));
  }

  /** Works like the gate without a schema. The schema fills in defaults before anyone is asked, and checks an edit. */
  gate<Input, Args extends object, Result>(
    name: string,
    run: (args: Args, approval: Approval<Args>) => Result,
    options: Terms & { schema: Schema<Input, Args> },
  ): Gated<Input, Result>;
  /**
   * Returns a function that calls run only when its call is approved, with the approved arguments.
   *
   * A principal with a rule set asks for the action name, and any other asks "Run NAME?". A call throws what ask throws,
   * or UnfitArguments if an edit has changed the arguments' members or their types.
   */
  gate<Args extends object, Result>(
    name: string,
    run: (args: Args, approval: Approval<Args>) => Result,
    options?: Terms,
  ): Gated<Args, Result>;
  gate(
    name: string,
    run: (args: object, approval: Approval<object>) => unknown,
    options: Terms & { schema?: Schema<unknown, object> } = {},
  ) {
    if (!name || typeof run !== "function")
      throw new TypeError('gate needs a name and a function, as in cs.gate("refund", refund)');
    const { schema, ...rest } = options;
    const terms = fieldsOf(rest);
    return async (args: object = {}, { key, signal }: CallOptions = {}) => {
      if (!isObject(args)) throw new TypeError(`call ${name}: its arguments must be one plain object`);
      const asked = copyOf(schema ? await validate(schema, args) : args);
      const content = contentOf(asked);
      const approval = await interruptible(signal, (signal) => {
        const session = this.session(signal);
        return withQuestion(session, name, { ...terms, content }, (fields) => ask(session, fields, key));
      });
      const approved = await approvedArguments(name, asked, approval, schema);
      return approvals.run(approval, run, approved, approval as Approval<object>);
    };
  }

  /** Waits until a request, or the last that it escalates to, is resolved. It neither collects nor withdraws it. */
  async wait(requestId: string, { signal }: Abortable = {}): Promise<Schemas["Request"]> {
    return wait(this.session(signal), requestId);
  }

  /** Waits for a request that is already open, and collects its outcome as ask does. It never withdraws the request. */
  async resume(requestId: string, { signal }: Abortable = {}): Promise<Approval> {
    const session = this.session(signal);
    return collect(session, await wait(session, requestId));
  }

  /**
   * Files a draft, waits until it is approved and sent, and returns the obligation with its receipt.
   *
   * Otherwise it throws NotApproved, NotSent or DeliveryUnknown. Without a key, the same message from another process
   * within 24 hours gives the same result and sends nothing more. Ctrl-C or an aborted signal withdraws the draft.
   */
  send(channel: string, text: string, { signal, ...options }: SendOptions = {}): Promise<Schemas["Obligation"]> {
    return interruptible(signal, (signal) => send(this.session(signal), channel, text, options));
  }

  /** Uses up a proof. If this returns, perform the action once, with the content of the result. */
  async redeem(proof: string, options: CallOptions & { action: string; ruleset?: string }): Promise<Schemas["Redemption"]> {
    const { action, ruleset, key = randomKey(), signal } = options;
    if (!action) throw new TypeError("redeem a proof: name the action that you are about to perform");
    return this.session(signal).api.approvalRedeem({ proof, action, ruleset, key: fitKey(key) });
  }

  /**
   * Runs one step of a task under a budget, and returns its lineage if it completed. It needs a host's token.
   * With a key, a program that has crashed continues the same lineage, and does not run a finished step again.
   */
  runStep({ signal, ...step }: Step): Promise<Schemas["Lineage"]> {
    return interruptible(signal, (signal) => runStep(this.session(signal), step));
  }

  /** Follows the events that match a filter such as "approval.expired", from now or after a cursor ("0" is the start). */
  events(filter?: string, { after, signal }: Abortable & { after?: string } = {}): Events {
    return new Feed((signal) => this.session(signal), filter, after, signal);
  }
}

function checkedUrl(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search || url.hash) {
    throw new NotConfigured("the server's URL must look like http://127.0.0.1:8420, without a password; check COUNTERSIGN_URL");
  }
  return url.origin + url.pathname.replace(/\/+$/, "");
}

function checkedToken(text: string): string {
  const token = text.trim();
  if (!token)
    throw new NotConfigured("there is no token; set COUNTERSIGN_TOKEN, for example to the text of ~/.countersign/agent.token");
  if (!/^[!-~]+$/.test(token))
    throw new NotConfigured("the token has white space or other characters that no token has; copy it again");
  return token;
}
