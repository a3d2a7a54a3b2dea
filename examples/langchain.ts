// LangChain's human-in-the-loop middleware, with Countersign as the human.
import type { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { Command, MemorySaver, type BaseCheckpointSaver } from "@langchain/langgraph";
import { createAgent, humanInTheLoopMiddleware, isToolApprovalInterrupt, tool, type Interrupt, type ToolRuntime } from "langchain";
import { z } from "zod";
import type { Countersign } from "./countersign.js";

const Refund = z.strictObject({ order: z.string(), amount: z.number() });
type Pay = (refund: z.infer<typeof Refund>) => Promise<string>;

export function refundAgent(model: BaseChatModel, gate: Countersign, pay: Pay, checkpointer: BaseCheckpointSaver = new MemorySaver()) {
  const refund = tool(
    // The model's arguments are not used. pay receives the arguments that were approved.
    (_asked, { config, toolCallId }: ToolRuntime) =>
      gate.run({ conversation: config.configurable?.thread_id, id: toolCallId, tool: "refund" }, Refund, pay),
    { name: "refund", description: "Refund an order", schema: Refund },
  );
  const review = humanInTheLoopMiddleware({
    interruptMode: "per_call",
    interruptOn: { refund: { allowedDecisions: ["approve", "reject"] } },
  });
  return createAgent({ model, tools: [refund], middleware: [review], checkpointer });
}

/** Asks a person about each interrupt, and returns the command that resumes the agent. */
export async function decide(gate: Countersign, conversation: string, interrupts: Interrupt[]) {
  const decisions = interrupts.map(async (interrupt) => {
    if (!isToolApprovalInterrupt(interrupt)) throw new Error("this interrupt is not about a tool");
    const { tool_call_id: id, name, args } = interrupt.value;
    const { approved, message } = await gate.ask({ conversation, id, tool: name }, args);
    return [interrupt.id, approved ? { type: "approve" } : { type: "reject", message }];
  });
  return new Command({ resume: Object.fromEntries(await Promise.all(decisions)) });
}

export async function chat(agent: ReturnType<typeof refundAgent>, gate: Countersign, conversation: string, prompt: string) {
  const config = { configurable: { thread_id: conversation } };
  let result = await agent.invoke({ messages: [{ role: "user", content: prompt }] }, config);
  while (result.__interrupt__?.length) {
    result = await agent.invoke(await decide(gate, conversation, result.__interrupt__), config);
  }
  return result.messages.at(-1)?.text;
}
