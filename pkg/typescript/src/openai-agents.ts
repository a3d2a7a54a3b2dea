// A gate for the function tools of the OpenAI Agents SDK.
import type { FunctionTool, RunState, RunToolApprovalItem, ToolInputParameters } from "@openai/agents";
import { unfit } from "./arguments.js";
import type { Approval } from "./ask.js";
import type { Countersign } from "./client.js";
import { approvals } from "./gate.js";
import { isObject, stringify } from "./json.js";
import type { Abortable } from "./operation.js";
import { editNote, pendingId, pendingIds, Refusal, release, waitForCalls, type ToolCall, type ToolOptions } from "./tool-call.js";

// A gated tool is known by its needsApproval function, which survives when the SDK copies the tool.
const gates = new WeakMap<object, (id: string | undefined, args: unknown) => ToolCall>();

/**
 * Returns a copy of a tool that asks before each call. While a person decides, the run ends with interruptions.
 * The gate takes the place of the tool's own needsApproval.
 */
export function gate<Context, Parameters extends ToolInputParameters, Result>(
  client: Countersign,
  tool: FunctionTool<Context, Parameters, Result>,
  options: ToolOptions = {},
): FunctionTool<Context, Parameters, Result> {
  const { name, parameters } = tool;
  if (tool.outputSchema)
    throw new TypeError(`gate ${name}: the reason for a refusal would not fit the tool's outputSchema, so leave that out`);
  const callOf = (id: string | undefined, args: unknown) => ({
    client,
    options,
    id,
    name,
    args,
    properties: parameters.properties,
  });
  const gated: typeof tool = {
    ...tool,
    needsApproval: async (_context, args, id) => (await pendingId(callOf(id, args))) !== undefined,
    async invoke(context, input, details) {
      const call = callOf(details?.toolCall?.callId, decode(input));
      const approval = await release(call, details?.signal, async (each) => checkNumbers(name, each));
      if (approval instanceof Refusal) return approval.message;
      const result = await approvals.run(approval, () => tool.invoke(context, stringify(approval.content), details));
      return approval.edited ? (withNote(editNote(approval), result) as Result) : result;
    },
  };
  gates.set(gated.needsApproval, callOf);
  return gated;
}

/** Decodes arguments as the SDK does for needsApproval, because each open of one request must have the same content. */
function decode(input: string): unknown {
  try {
    return JSON.parse(input);
  } catch {
    return undefined;
  }
}

/** Refuses a number that the SDK would round when it decodes the approved arguments. */
function checkNumbers(name: string, { id, content }: Approval) {
  const isExact = (value: unknown): boolean =>
    Array.isArray(value) || isObject(value)
      ? Object.values(value).every(isExact)
      : value === null || !/bigint|object/.test(typeof value);
  if (!isExact(content)) throw unfit(name, id, "a number has more digits than the tool can take");
}

function withNote(note: string, result: unknown): unknown {
  const parts = [result].flat();
  const isRich = (part: unknown) =>
    isObject(part) && ["text", "image", "file"].some((type) => part.type === type && type in part);
  if (parts.length && parts.every(isRich)) return [{ type: "text", text: note }, ...parts];
  return note + (typeof result === "string" ? result : JSON.stringify(result ?? null));
}

/** The state of a run, as a result holds it or as RunState.fromString restores it. */
export type State = Pick<RunState<unknown, never>, "getInterruptions" | "approve">;

function interruptionsOf(state: State): { item: RunToolApprovalItem; call: ToolCall }[] {
  return state.getInterruptions().flatMap((item) => {
    const raw = item.rawItem;
    if (raw.type !== "function_call") return [];
    const tools = item.agent.tools.filter((tool) => tool.type === "function" && tool.name === raw.name) as FunctionTool[];
    // Tools in different namespaces can share a name, and an approval must not reach one that has no gate.
    const callOf = tools.length === 1 && gates.get(tools[0]!.needsApproval);
    return callOf ? [{ item, call: callOf(raw.callId, decode(raw.arguments)) }] : [];
  });
}

/** Returns the ids of the requests that an interrupted run is waiting for. */
export function pending(state: State, { signal }: Abortable = {}): Promise<string[]> {
  return pendingIds(
    interruptionsOf(state).map(({ call }) => call),
    signal,
  );
}

/**
 * Waits until people have decided, and returns the state, ready for run. Aborting it withdraws nothing.
 *
 * It lets every gated call reach its tool, which then runs only if it can collect an approval. It leaves other
 * interruptions to you.
 */
export async function wait<S extends State>(state: S, { signal }: Abortable = {}): Promise<S> {
  const interruptions = interruptionsOf(state);
  if (!interruptions.length) throw new TypeError("the run is not waiting for Countersign, so there is nothing to resume");
  await waitForCalls(
    interruptions.map(({ call }) => call),
    signal,
  );
  for (const { item } of interruptions) state.approve(item);
  return state;
}
