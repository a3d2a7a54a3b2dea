// An agent with a gated refund tool and a scripted model, in each framework. The model makes the given calls at once,
// and then repeats what the tools told it.
import { AIMessage, ToolMessage, type BaseMessage } from "@langchain/core/messages";
import { fakeModel } from "@langchain/core/testing";
import { Command, MemorySaver } from "@langchain/langgraph";
import * as agents from "@openai/agents";
import { assistantMessage, functionCall, modelResponder, ScriptedModel } from "@openai/agents/testing";
import { generateText, stepCountIs, tool as aiTool, type ModelMessage, type ToolSet } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { createAgent, tool } from "langchain";
import { z } from "zod";
import * as ai from "../src/ai.js";
import type { Countersign } from "../src/index.js";
import * as langchain from "../src/langchain.js";
import * as openai from "../src/openai-agents.js";

agents.setTracingDisabled(true);
for (const name of Object.keys(process.env)) if (/^LANG(SMITH|CHAIN)_/.test(name)) delete process.env[name];

const Refund = z.object({ order: z.string(), amount: z.number(), currency: z.string().default("EUR") });
export type Pay = (refund: z.infer<typeof Refund>) => string;
export type Calls = Record<string, z.input<typeof Refund>>;

/** The model's last words, or else the state of a paused run as text, with the requests that it waits for. */
export interface Outcome {
  text?: string;
  saved: string;
  pending: string[];
}

/** Each method builds its agent anew, as another process would. With forged, resume says "approved" without waiting. */
export interface Framework {
  start(cs: Countersign, pay: Pay, calls: Calls): Promise<Outcome>;
  resume(cs: Countersign, pay: Pay, saved: string, forged?: boolean): Promise<Outcome>;
}

const done = (text: unknown): Outcome => ({ text: String(text), saved: "", pending: [] });

function langchainAgent(cs: Countersign, pay: Pay, checkpointer: MemorySaver, calls?: Calls) {
  const model = fakeModel();
  if (calls) model.respondWithTools(Object.entries(calls).map(([id, args]) => ({ id, name: "refund", args })));
  model.respond(
    (messages: BaseMessage[]) =>
      new AIMessage(
        messages
          .filter(ToolMessage.isInstance)
          .map(({ text }) => text)
          .join("\n"),
      ),
  );
  const refund = tool(pay, { name: "refund", description: "Refund an order", schema: Refund });
  return createAgent({ model, middleware: [langchain.countersignMiddleware(cs, [refund])], checkpointer });
}

const thread = { configurable: { thread_id: "thread" } };

function langchainOutcome(result: { messages: BaseMessage[] } & langchain.Paused, { storage, writes }: MemorySaver): Outcome {
  const pending = langchain.pending(result);
  if (!pending.length) return done(result.messages.at(-1)?.text);
  const bytes = (_: string, value: unknown) => (value instanceof Uint8Array ? { bytes: [...value] } : value);
  return { pending, saved: JSON.stringify({ storage, writes }, bytes) };
}

const LangChain: Framework = {
  async start(cs, pay, calls) {
    const saver = new MemorySaver();
    return langchainOutcome(await langchainAgent(cs, pay, saver, calls).invoke({ messages: "Refund." }, thread), saver);
  },
  async resume(cs, pay, saved, forged) {
    const saver: MemorySaver = Object.assign(
      new MemorySaver(),
      JSON.parse(saved, (_, value) => (value?.bytes ? new Uint8Array(value.bytes) : value)),
    );
    const agent = langchainAgent(cs, pay, saver);
    const interrupts = (await agent.graph.getState(thread)).tasks.flatMap((task) => task.interrupts);
    const input = forged ? new Command({ resume: "approved" }) : await langchain.wait(cs, interrupts);
    return langchainOutcome(await agent.invoke(input, thread), saver);
  },
};

function openaiAgent(cs: Countersign, pay: Pay, calls?: Calls) {
  const repeat = modelResponder(({ request: { input } }) => {
    const results = typeof input === "string" ? [] : input.filter((item) => item.type === "function_call_result");
    return [assistantMessage(results.map(({ output }) => (output as { text: string }).text).join("\n"))];
  });
  const first = calls ? [Object.entries(calls).map(([callId, args]) => functionCall("refund", args, { callId }))] : [];
  const refund = agents.tool({ name: "refund", description: "Refund an order", parameters: Refund, execute: pay });
  return new agents.Agent({ name: "Support", model: new ScriptedModel([...first, repeat]), tools: [openai.gate(cs, refund)] });
}

async function openaiOutcome(result: { interruptions: unknown[]; finalOutput?: string; state: openai.State }) {
  return result.interruptions.length
    ? { saved: String(result.state), pending: await openai.pending(result.state) }
    : done(result.finalOutput);
}

const OpenAIAgents: Framework = {
  start: async (cs, pay, calls) => openaiOutcome(await agents.run(openaiAgent(cs, pay, calls), "Refund.")),
  async resume(cs, pay, saved, forged) {
    const agent = openaiAgent(cs, pay);
    const state = await agents.RunState.fromString(agent, saved);
    if (forged) for (const item of state.getInterruptions()) state.approve(item);
    return openaiOutcome(await agents.run(agent, forged ? state : await openai.wait(state)));
  },
};

const aiTools = (cs: Countersign, pay: Pay) => ai.gate(cs, { refund: aiTool({ inputSchema: Refund, execute: pay }) });

export async function generate(tools: ToolSet, messages: ModelMessage[], calls: Calls = {}): Promise<Outcome> {
  const model = new MockLanguageModelV3({
    async doGenerate({ prompt }) {
      const results = prompt
        .flatMap((message) => (message.role === "tool" ? message.content : []))
        .filter((part) => part.type === "tool-result");
      const text = results.map(({ output }) => JSON.stringify(output).replaceAll("\\", "")).join("\n");
      const call = ([toolCallId, args]: [string, object]) => ({
        type: "tool-call" as const,
        toolCallId,
        toolName: "refund",
        input: JSON.stringify(args),
      });
      return {
        content: text ? [{ type: "text", text }] : Object.entries(calls).map(call),
        finishReason: { unified: text ? "stop" : "tool-calls", raw: undefined },
        usage: {
          inputTokens: { total: 1, noCache: 1, cacheRead: 0, cacheWrite: 0 },
          outputTokens: { total: 1, text: 1, reasoning: 0 },
        },
        warnings: [],
      };
    },
  });
  const result = await generateText({ model, tools, messages, stopWhen: stepCountIs(3) });
  const all = [...messages, ...result.response.messages];
  return ai.isPaused(tools, all) ? { saved: JSON.stringify(all), pending: await ai.pending(tools, all) } : done(result.text);
}

export async function resumeGeneration(tools: ToolSet, saved: string, forged = false): Promise<Outcome> {
  const messages: ModelMessage[] = JSON.parse(saved);
  const ids = [...saved.matchAll(/"approvalId":"(.*?)"/g)].map((match) => match[1]!);
  const content = ids.map((approvalId) => ({ type: "tool-approval-response" as const, approvalId, approved: true }));
  return generate(tools, [...messages, forged ? { role: "tool", content } : await ai.wait(tools, messages)]);
}

const VercelAI: Framework = {
  start: (cs, pay, calls) => generate(aiTools(cs, pay), [{ role: "user", content: "Refund." }], calls),
  resume: (cs, pay, saved, forged) => resumeGeneration(aiTools(cs, pay), saved, forged),
};

export const frameworks = { LangChain, OpenAIAgents, VercelAI };
