// A gate for the tools of the Vercel AI SDK.
import { asSchema, type ModelMessage, type Tool, type ToolModelMessage, type ToolSet } from "ai";
import type { Schema } from "./arguments.js";
import type { Approval } from "./ask.js";
import type { Countersign } from "./client.js";
import { approvals, approvedArguments } from "./gate.js";
import { isObject } from "./json.js";
import type { Abortable } from "./operation.js";
import { editNote, pendingId, pendingIds, Refusal, release, waitForCalls, type ToolCall, type ToolOptions } from "./tool-call.js";

/** The output of a gated tool that did not run, or that ran with edited arguments and returned result. */
export interface Notice<Output> {
  countersign: string;
  result?: Output;
}

type Gated<T> = T extends Tool<infer Input, infer Output> ? Tool<Input, Output | Notice<Output>> : never;

// A gated tool is known by its execute function, which survives when the tool is copied.
const gates = new WeakMap<object, (id: string, args: unknown) => ToolCall>();

/**
 * Returns copies of tools that ask before each call. While a person decides, the generation ends with approval requests.
 * The gate takes the place of a tool's own needsApproval. Of a tool that streams its output, it returns the last value.
 */
export function gate<Tools extends ToolSet>(client: Countersign, tools: Tools, options: ToolOptions = {}) {
  const gated = Object.entries(tools).map(([name, tool]) => [name, gateTool(client, name, tool, options)]);
  return Object.fromEntries(gated) as { [Name in keyof Tools]: Gated<Tools[Name]> };
}

function gateTool(client: Countersign, name: string, tool: Tool, options: ToolOptions): Tool {
  const { execute, toModelOutput } = tool;
  if (!execute) throw new TypeError(`gate ${name}: the tool has no execute function, so the gate could not stop it`);
  const schema = asSchema(tool.inputSchema);
  const callOf = (id: string, args: unknown): ToolCall => ({ client, options, id, name, args });
  const gated = {
    ...tool,
    outputSchema: undefined,
    // The SDK asks again when it resumes, and version 6 denies a call that no longer needs approval.
    needsApproval: async (args, { toolCallId, messages }) =>
      partsOf(messages).some((part) => part.type === "tool-approval-request" && part.toolCallId === toolCallId) ||
      (await pendingId(callOf(toolCallId, args))) !== undefined,
    async execute(asked, context) {
      const check = (approval: Approval) => approvedArguments(name, asked, approval, standard(schema));
      const approval = await release(callOf(context.toolCallId, asked), context.abortSignal, check);
      if (approval instanceof Refusal) return { countersign: approval.message };
      const result = await approvals.run(approval, () => lastOf(execute.call(tool, approval.content, context)));
      return approval.edited ? { countersign: editNote(approval), result } : result;
    },
    toModelOutput:
      toModelOutput &&
      (async (call) => {
        const { output } = call;
        if (!isObject(output) || typeof output.countersign !== "string") return toModelOutput(call);
        if (!("result" in output)) return { type: "text", value: output.countersign };
        const shown = await toModelOutput({ ...call, output: output.result });
        if (shown.type === "content") return { ...shown, value: [{ type: "text", text: output.countersign }, ...shown.value] };
        const value = "value" in shown ? shown.value : shown.reason;
        return { type: "text", value: output.countersign + (typeof value === "string" ? value : JSON.stringify(value)) };
      }),
  } as Tool;
  gates.set(gated.execute!, callOf);
  return gated;
}

function standard({ validate }: ReturnType<typeof asSchema>): Schema<unknown, unknown> | undefined {
  if (!validate) return undefined;
  const check = async (value: unknown) => {
    const result = await validate(value);
    return result.success ? { value: result.value } : { issues: [result.error] };
  };
  return { "~standard": { validate: check } };
}

async function lastOf(output: unknown): Promise<unknown> {
  if (typeof output !== "object" || output === null || !(Symbol.asyncIterator in output)) return output;
  let last;
  for await (const each of output as AsyncIterable<unknown>) last = each;
  return last;
}

function partsOf(messages: ModelMessage[]) {
  return messages.flatMap(({ content }): Exclude<ModelMessage["content"], string>[number][] =>
    typeof content === "string" ? [] : content,
  );
}

/** Returns the gated calls whose approval requests have no answer among the messages. */
function pausedCalls(tools: ToolSet, messages: ModelMessage[]) {
  const parts = partsOf(messages);
  const answered = new Set(parts.filter((part) => part.type === "tool-approval-response").map((part) => part.approvalId));
  const calls = new Map(parts.filter((part) => part.type === "tool-call").map((part) => [part.toolCallId, part]));
  const paused = [];
  for (const { approvalId, toolCallId } of parts.filter((part) => part.type === "tool-approval-request")) {
    const call = calls.get(toolCallId);
    const callOf = call && gates.get(tools[call.toolName]?.execute ?? {});
    if (callOf && !answered.has(approvalId)) paused.push({ approvalId, call: callOf(toolCallId, call.input) });
  }
  return paused;
}

/** Reports whether the messages have a gated call that wait must answer before the generation can go on. */
export function isPaused(tools: ToolSet, messages: ModelMessage[]): boolean {
  return pausedCalls(tools, messages).length > 0;
}

/** Returns the ids of the requests that the messages' gated calls are waiting for. */
export async function pending(tools: ToolSet, messages: ModelMessage[], { signal }: Abortable = {}): Promise<string[]> {
  return pendingIds(
    pausedCalls(tools, messages).map(({ call }) => call),
    signal,
  );
}

/**
 * Waits until people have decided, and returns the message to append before you generate again. Aborting it withdraws nothing.
 *
 * It lets every gated call reach its tool, which then runs only if it can collect an approval. It leaves other approval
 * requests to you.
 */
export async function wait(tools: ToolSet, messages: ModelMessage[], { signal }: Abortable = {}): Promise<ToolModelMessage> {
  const paused = pausedCalls(tools, messages);
  if (!paused.length) throw new TypeError("the messages are not waiting for Countersign, so there is nothing to resume");
  await waitForCalls(
    paused.map(({ call }) => call),
    signal,
  );
  return {
    role: "tool",
    content: paused.map(({ approvalId }) => ({ type: "tool-approval-response", approvalId, approved: true })),
  };
}
