// A gate for an agent's tools, over Countersign's HTTP API. Copy it into your project.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { ZodType } from "zod";

/** One call of a tool. The conversation's name must never be reused for another conversation. */
export interface Call {
  conversation: string;
  id: string;
  tool: string;
}

export interface Options {
  url: string;
  token: string;
  /** Who must approve, and by when: fields of `POST /v1/approvals`. */
  terms?: { role?: string; quorum?: number; timeout_ms?: number; escalate?: { role: string; timeout_ms?: number }[] };
  /** How long the server may be unreachable before a call fails; five minutes by default. */
  patienceMs?: number;
  /** Called with each request that waits for a person. */
  onPending?: (id: string) => void;
}

interface Request {
  id: string;
  state: string;
  escalated_to?: string;
  edited_by?: string;
  decision?: { comment?: string };
}

export class Countersign {
  constructor(private readonly options: Options) {}

  /** Asks a person, and waits. Asking about the same call again joins the same request. */
  async ask(call: Call, args: unknown): Promise<{ approved: boolean; message: string }> {
    // The tool's name goes in the title, because a person can edit the content but not the title.
    const question = { ...this.options.terms, title: `Run ${call.tool}?`, content: args, editable: true, key: keyOf(call) };
    const { state, decision } = await this.resolution(await this.send("/v1/approvals", question));
    const reason = decision?.comment ? ` The reason: ${decision.comment}` : "";
    return { approved: state === "approved", message: `The request was ${state}. Do not try this again, or by another way.${reason}` };
  }

  /**
   * Resumes the call's request and runs act with the approved arguments. Call it inside the tool,
   * because a framework can run a tool twice, and the server releases an approval to one caller.
   */
  async run<Args>(call: Call, schema: ZodType<Args>, act: (args: Args) => Promise<string>): Promise<string> {
    let args: Args, edited: boolean;
    try {
      const taken = await this.take(call);
      [args, edited] = [schema.parse(taken.content), taken.edited];
    } catch (error) {
      // If this were thrown, one framework would tell the model to try again, and another would end the run.
      return `This call did not run. Do not repeat it; tell the user. ${error}`;
    }
    const result = await act(args);
    return edited ? `A person changed the arguments to ${JSON.stringify(args)}. ${result}` : result;
  }

  private async take(call: Call) {
    const { items: [asked] } = await this.send<{ items: Request[] }>(`/v1/approvals?key=${encodeURIComponent(keyOf(call))}`);
    if (!asked) throw new Error("nobody was asked about this call");
    const { id, edited_by } = await this.resolution(asked);
    const { outcome, content } = await this.send<{ outcome: string; content?: unknown }>(`/v1/approvals/${id}/resume`, { key: randomUUID() });
    if (outcome !== "approved") throw new Error(`the request was ${outcome}`);
    return { content, edited: Boolean(edited_by) };
  }

  private async resolution(request: Request): Promise<Request> {
    for (let announced; request.state === "pending" || request.escalated_to; ) {
      const id = request.escalated_to ?? request.id;
      if (id !== announced) this.options.onPending?.((announced = id));
      request = await this.send(`/v1/approvals/${id}?wait_ms=25000`);
    }
    return request;
  }

  /** Makes a call that is safe to repeat, and retries until the server answers or patienceMs has passed. */
  private async send<Result>(path: string, body?: object): Promise<Result> {
    const { url, token, patienceMs = 300_000 } = this.options;
    for (let giveUp; ; await sleep(500)) {
      let status = 503;
      let answer: unknown;
      try {
        const response = await fetch(url.replace(/\/$/, "") + path, {
          method: body ? "POST" : "GET",
          body: body && JSON.stringify(body),
          headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
          redirect: "error",
          signal: AbortSignal.timeout(40_000),
        });
        [status, answer] = [response.status, await response.json()];
      } catch (error) {
        answer = { code: "unavailable", detail: `no answer from ${url} (${error})` };
      }
      if (status === 200) return answer as Result;
      const { code, detail } = answer as { code?: string; detail?: string };
      const firstFailure = giveUp === undefined;
      giveUp ??= Date.now() + patienceMs;
      if ((status < 500 && status !== 429) || Date.now() >= giveUp) throw new Error(`${code}: ${detail}`);
      if (firstFailure) console.warn(`Waiting for Countersign: ${detail}`);
    }
  }
}

function keyOf({ conversation, id, tool }: Call): string {
  if (!conversation || !id) throw new Error("a gated call needs a conversation and an id");
  return JSON.stringify([conversation, id, tool]);
}
