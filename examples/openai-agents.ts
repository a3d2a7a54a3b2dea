// The OpenAI Agents SDK's tool approvals, decided in Countersign.
import { Agent, run, tool, type Model, type RunState } from "@openai/agents";
import { z } from "zod";
import type { Countersign } from "./countersign.js";

const Refund = z.strictObject({ order: z.string(), amount: z.number() });
type Pay = (refund: z.infer<typeof Refund>) => Promise<string>;

export interface Context {
  conversation: string;
}

export function refundAgent(model: Model | string, gate: Countersign, pay: Pay) {
  const refund = tool<typeof Refund, Context>({
    name: "refund",
    description: "Refund an order",
    parameters: Refund,
    needsApproval: true,
    // The model's arguments are not used. pay receives the arguments that were approved.
    execute: (_asked, run, details) =>
      gate.run({ conversation: run?.context.conversation ?? "", id: details?.toolCall?.callId ?? "", tool: "refund" }, Refund, pay),
  });
  return new Agent<Context>({ name: "Support", model, tools: [refund] });
}

/** Asks a person about each interruption, and records the answers in state. */
export async function decide(gate: Countersign, conversation: string, state: RunState<Context, Agent<Context>>) {
  const decisions = state.getInterruptions().map(async (interruption) => {
    const call = interruption.rawItem;
    if (call.type !== "function_call") throw new Error("this interruption is not about a function tool");
    const { approved, message } = await gate.ask({ conversation, id: call.callId, tool: call.name }, JSON.parse(call.arguments));
    if (approved) state.approve(interruption);
    else state.reject(interruption, { message });
  });
  await Promise.all(decisions);
}

export async function chat(agent: Agent<Context>, gate: Countersign, conversation: string, prompt: string) {
  let result = await run(agent, prompt, { context: { conversation } });
  while (result.interruptions.length) {
    await decide(gate, conversation, result.state);
    result = await run(agent, result.state);
  }
  return result.finalOutput;
}
