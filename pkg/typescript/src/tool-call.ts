// What the adapters have in common: asking about a model's tool call, and releasing it inside the tool.
import type { Fields } from "./api.js";
import { unfit } from "./arguments.js";
import { ask, fieldsOf, isOpen, latest, reasonOf, releasedNothing, type Approval, type Terms } from "./ask.js";
import type { Countersign } from "./client.js";
import { AlreadyResumed, Denied, Gone, Invalid, KeyConflict, NotApproved, Stale, TooLarge } from "./errors.js";
import { withQuestion } from "./gate.js";
import { interruptible } from "./interrupt.js";
import { isObject, parse, stringify } from "./json.js";
import { hashOf } from "./keys.js";
import { ignore, outcomeError } from "./refusal.js";

// These refusals are about the one call, so the model is told of them. Any other error goes to the framework.
const neverOpened = [Denied, Invalid, KeyConflict, TooLarge];

export interface ToolOptions extends Terms {
  /** Names the conversation. Give it if your model's provider uses the same call ids in different conversations. */
  conversation?: string;
}

/** One call of a tool by a model. */
export interface ToolCall {
  client: Countersign;
  options: ToolOptions;
  id: string | undefined;
  name: string;
  args: unknown;
  /** The properties in the JSON Schema of the tool's arguments, if the framework has yet to apply that schema. */
  properties?: Record<string, unknown>;
}

/** A tool call does not run. The message is the tool's result for the model. */
export class Refusal extends Error {}

function didNotRun(cause: unknown) {
  const text = cause instanceof Error ? cause.message : cause;
  return new Refusal(`This call did not run. Do not try it again, or by another way; tell the user. The cause: ${text}`);
}

function questionOf({ options: { conversation = "", ...terms }, id, name, args, properties = {} }: ToolCall) {
  if (!id) throw didNotRun("the model gave the call no id");
  if (!isObject(args)) throw didNotRun("its arguments are not a JSON object");
  const defaults = Object.entries(properties).map(([name, each]) => [name, isObject(each) ? each.default : undefined]);
  const fields = fieldsOf(terms);
  try {
    // The arguments are sorted, because a saved state may not keep their order.
    const content = parse(stringify({ ...Object.fromEntries(defaults), ...args }, { sortKeys: true })) as Fields;
    return { key: hashOf("tool", conversation, id, name), content, fields: { ...fields, content } };
  } catch (error) {
    throw didNotRun(error);
  }
}

/** Opens a call's request, or finds it again. It returns the request's id if that is waiting for a person. */
export async function pendingId(call: ToolCall, signal?: AbortSignal): Promise<string | undefined> {
  const session = call.client.session(signal);
  const open = async () => {
    const { key, fields } = questionOf(call);
    return latest(
      session,
      await withQuestion(session, call.name, fields, (fields) => session.api.approvalOpen({ ...fields, key })),
    );
  };
  // release meets the same refusal, and tells the model.
  const request = await open().catch(ignore(Refusal, Gone, ...neverOpened));
  return request && isOpen(request) ? request.id : undefined;
}

/** Returns the ids of the requests that the calls are waiting for. */
export async function pendingIds(calls: ToolCall[], signal?: AbortSignal): Promise<string[]> {
  const ids = [];
  for (const call of calls) ids.push(await pendingId(call, signal));
  return ids.filter((id) => id !== undefined);
}

/** Waits until people have decided about the calls. */
export async function waitForCalls(calls: ToolCall[], signal?: AbortSignal) {
  for (const call of calls) {
    const id = await pendingId(call, signal);
    if (id) await call.client.wait(id, { signal });
  }
}

/**
 * Collects a call's approval, waiting if need be, or returns a Refusal. Call it right before the tool runs.
 * check throws UnfitArguments if the tool cannot take the approved arguments.
 */
export async function release(call: ToolCall, signal?: AbortSignal, check?: (approval: Approval) => Promise<unknown>) {
  try {
    const { key, content, fields } = questionOf(call);
    const approval = await interruptible(signal, (signal) => {
      const session = call.client.session(signal);
      return withQuestion(session, call.name, fields, (fields) => ask(session, fields, key));
    });
    if (!isObject(approval.content)) throw unfit(call.name, approval.id, "they are not a JSON object");
    if (call.properties) checkNames(call, content, approval as Approval<Fields>);
    await check?.(approval);
    return approval as Approval<Fields>;
  } catch (error) {
    if (error instanceof Refusal) return error;
    if (error instanceof AlreadyResumed) return alreadyCollected(call, signal);
    if (error instanceof Gone) return mayHaveRun(); // The key names this one call, so another key could run it twice.
    if (error instanceof Invalid) {
      // The mistake may be the developer's, who does not read what the model is told.
      call.client.session().log(`The server refused a call of the tool ${call.name}: ${JSON.stringify(error.detail)}`);
      return new Refusal(`This call did not run, because it is not valid: ${error.detail}`);
    }
    if ([NotApproved, Stale, ...neverOpened].some((each) => error instanceof each)) return didNotRun(error);
    throw error;
  }
}

/** Returns the refusal for a call whose outcome has been collected before, which may have been a rejection. */
async function alreadyCollected(call: ToolCall, signal?: AbortSignal): Promise<Refusal> {
  const session = call.client.session(signal);
  const [first] = (await session.api.approvalList({ own_key: questionOf(call).key })).items;
  const request = first && (await latest(session, await session.api.approvalGet({ id: first.id })));
  if (request && releasedNothing(request)) {
    return didNotRun(outcomeError(request.voided ? "cancelled" : request.state, request.id, reasonOf(request)));
  }
  return mayHaveRun();
}

function mayHaveRun() {
  return new Refusal("This call may already have run, so it was not run again. Do not repeat it; tell the user.");
}

/** Refuses an unknown or a missing argument, which a framework would drop or fill in without a word. */
function checkNames({ name, properties }: ToolCall, asked: Fields, { id, content }: Approval<Fields>) {
  const unknown = Object.keys(content).find((each) => !Object.hasOwn({ ...asked, ...properties }, each));
  const wrong = unknown ?? Object.keys(asked).find((each) => !Object.hasOwn(content, each));
  if (wrong !== undefined) throw unfit(name, id, `${wrong} is unknown or missing`);
}

/** Returns what the model is told, in front of the tool's result, about an edit. */
export function editNote({ content, comment }: Approval): string {
  return `A person changed the arguments to ${stringify(content)}.${comment && ` Their comment: ${comment}`}\n`;
}
