// A gate for the tools of a LangChain agent. The agent needs a checkpointer and a thread_id.
import { AIMessage, ToolMessage, type ToolCall as ModelCall } from "@langchain/core/messages";
import type { StructuredToolInterface } from "@langchain/core/tools";
import { toJsonSchema } from "@langchain/core/utils/json_schema";
import { Command, interrupt, isCommand } from "@langchain/langgraph";
import { createMiddleware, type AgentMiddleware } from "langchain";
import { unfit, validate, type Schema } from "./arguments.js";
import type { Approval, Terms } from "./ask.js";
import type { Countersign } from "./client.js";
import { approvals } from "./gate.js";
import { isObject } from "./json.js";
import type { Abortable } from "./operation.js";
import { editNote, pendingIds, Refusal, release, type ToolCall } from "./tool-call.js";

/**
 * Returns middleware that adds the given tools to an agent, and asks before each of their calls. Put it first among the
 * middleware, so that it asks after the others have changed the model's message.
 *
 * While a person decides, the agent is interrupted with the value { countersign: [the ids of the requests] }. The value
 * with which you resume it is ignored.
 */
export function countersignMiddleware(client: Countersign, tools: StructuredToolInterface[], terms: Terms = {}): AgentMiddleware {
  const gated = new Map(
    tools.map((tool) => [tool.name, { tool, schema: toJsonSchema(tool.schema) as Pick<ToolCall, "properties"> }]),
  );

  function callOf({ id, name, args }: ModelCall, thread: unknown): ToolCall {
    if (thread === undefined || thread === null || thread === "") {
      throw new TypeError("a gated tool needs a checkpointer, and a thread_id in the config that names the conversation");
    }
    return {
      client,
      options: { ...terms, conversation: String(thread) },
      id,
      name,
      args,
      properties: gated.get(name)?.schema.properties,
    };
  }

  return createMiddleware({
    name: `countersign_${[...gated.keys()].sort()[0]}`, // LangChain requires two gates of one agent to differ in name.
    tools,

    // The agent pauses before any tool runs, because a node runs again from its start when it is resumed.
    async afterModel({ messages }, { configurable, signal }) {
      const calls = (messages.findLast(AIMessage.isInstance)?.tool_calls ?? []).filter(({ name }) => gated.has(name));
      const ids = await pendingIds(
        calls.map((call) => callOf(call, configurable?.thread_id)),
        signal,
      );
      while (ids.length) interrupt({ countersign: ids }); // interrupt returns once for each earlier resumption, and then throws.
    },

    async wrapToolCall(request, handler) {
      const { toolCall, runtime } = request;
      const tool = gated.get(toolCall.name)?.tool;
      if (!tool) return handler(request);
      const approval = await release(callOf(toolCall, runtime.configurable?.thread_id), runtime.signal, (each) =>
        checkEdit(tool, each),
      );
      if (approval instanceof Refusal) {
        return new ToolMessage({ content: approval.message, tool_call_id: toolCall.id ?? "", name: tool.name, status: "error" });
      }
      const result = await approvals.run(approval, handler, { ...request, toolCall: { ...toolCall, args: approval.content } });
      if (approval.edited) addNote(result, toolCall.id, editNote(approval));
      return result;
    },
  });
}

/** Refuses an edit that the tool's schema refuses, because LangChain would tell the model to try again. */
async function checkEdit({ name, schema }: StructuredToolInterface, { id, edited, content }: Approval) {
  if (!edited || !("~standard" in schema)) return;
  await validate(schema as Schema<unknown, unknown>, content).catch((error: Error) => {
    throw unfit(name, id, error.message);
  });
}

/** Puts a note in front of a call's result, which may be inside a Command. */
function addNote(result: unknown, callId: string | undefined, note: string) {
  if (isCommand(result) && isObject(result.update)) {
    for (const message of [result.update.messages].flat()) addNote(message, callId, note);
  } else if (ToolMessage.isInstance(result) && result.tool_call_id === callId) {
    result.content =
      typeof result.content === "string" ? note + result.content : [{ type: "text", text: note }, ...result.content];
    result.lc_kwargs.content = result.content; // A checkpoint is written from these arguments.
  }
}

type Interrupt = { id?: string; value?: unknown };

/** The result of an agent's invoke, or the interrupts of its saved state. */
export type Paused = { __interrupt__?: Interrupt[] } | Interrupt[];

function interruptsOf(paused: Paused) {
  return (Array.isArray(paused) ? paused : (paused.__interrupt__ ?? [])).flatMap(({ id, value }) =>
    isObject(value) && Array.isArray(value.countersign) ? [{ id, requests: value.countersign as string[] }] : [],
  );
}

/** Returns the ids of the requests for which an agent was interrupted. */
export function pending(paused: Paused): string[] {
  return interruptsOf(paused).flatMap((each) => each.requests);
}

/** Waits until people have decided, and returns the input that resumes the agent. Aborting it withdraws nothing. */
export async function wait(client: Countersign, paused: Paused, options?: Abortable) {
  const interrupts = interruptsOf(paused);
  if (!interrupts.length) throw new TypeError("the agent is not waiting for Countersign, so there is nothing to resume");
  for (const id of pending(paused)) await client.wait(id, options);
  return new Command({ resume: Object.fromEntries(interrupts.map(({ id }) => [id, true])) });
}
