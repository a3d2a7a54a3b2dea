// Calls the model m through an official SDK, and prints what happened. The tests in deploy/e2e/clients run it as
// `sdk.ts API USE`. The SDKs have their default settings, and read their base URL and key from the environment.
import { subscribe } from "node:diagnostics_channel";
import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";

interface API {
  whole(): Promise<string>;
  /** Iterates over a stream's events with a plain loop. */
  stream(signal?: AbortSignal): AsyncIterable<string>;
  /** Uses the SDK's helper, which assembles a stream's events and fails if one is missing. */
  helper(): Promise<string>;
  count?(): Promise<number>;
  models(): AsyncIterable<{ id: string }>;
}

const [anthropic, openai] = [new Anthropic(), new OpenAI()];
const [model, limit] = ["m", 3];
const messages = [{ role: "user" as const, content: "Hi" }];
const message = { model, messages, max_tokens: limit };
const chat = { model, messages, max_completion_tokens: limit };
const response = { model, input: "Hi", max_output_tokens: limit };

const textOf = ({ content }: Anthropic.Message) => content.map((block) => (block.type === "text" ? block.text : "")).join("");

const apis: Record<string, API> = {
  messages: {
    whole: async () => textOf(await anthropic.messages.create(message)),
    async *stream(signal) {
      for await (const event of await anthropic.messages.create({ ...message, stream: true }, { signal })) {
        if (event.type === "content_block_delta" && event.delta.type === "text_delta") yield event.delta.text;
      }
    },
    helper: async () => textOf(await anthropic.messages.stream(message).finalMessage()),
    count: async () => (await anthropic.messages.countTokens({ model, messages })).input_tokens,
    models: () => anthropic.models.list(),
  },
  chat: {
    whole: async () => (await openai.chat.completions.create(chat)).choices[0]!.message.content ?? "",
    async *stream(signal) {
      // This throws on the chunk that has the usage, because that chunk has no choices.
      for await (const chunk of await openai.chat.completions.create({ ...chat, stream: true }, { signal })) {
        yield chunk.choices[0]!.delta.content ?? "";
      }
    },
    async helper() {
      const whole = await openai.chat.completions.stream({ ...chat, stream_options: { include_usage: true } }).finalChatCompletion();
      return whole.usage?.completion_tokens ? (whole.choices[0]!.message.content ?? "") : "no usage";
    },
    models: () => openai.models.list(),
  },
  responses: {
    whole: async () => (await openai.responses.create(response)).output_text,
    async *stream(signal) {
      for await (const event of await openai.responses.create({ ...response, stream: true }, { signal })) {
        if (event.type === "response.output_text.delta") yield event.delta;
      }
    },
    helper: async () => (await openai.responses.stream(response).finalResponse()).output_text,
    count: async () => (await openai.responses.inputTokens.count({ model, input: "Hi" })).input_tokens,
    models: () => openai.models.list(),
  },
};

async function collect<T>(items: AsyncIterable<T>) {
  const all: T[] = [];
  for await (const item of items) all.push(item);
  return all;
}

const streamed = async (api: API) => (await collect(api.stream())).join("");

const uses: Record<string, (api: API) => Promise<unknown[]>> = {
  each: async (api) => [await api.whole(), await streamed(api), await api.helper()],
  free: async (api) => [...(await collect(api.models())).map(({ id }) => id), (await api.count?.()) ?? "-"],
  parallel: (api) => Promise.all([api.whole(), streamed(api), api.whole(), streamed(api)]),
  async abort(api) {
    const controller = new AbortController();
    const seen = [];
    for await (const text of api.stream(controller.signal)) {
      seen.push(text);
      controller.abort();
    }
    return [...seen, await api.whole()];
  },
  async refused(api) {
    let requests = 0;
    subscribe("undici:request:create", () => requests++);
    const error = await api.whole().catch((error: unknown) => error);
    if (!(error instanceof Anthropic.APIError || error instanceof OpenAI.APIError)) return ["not refused:", error];
    return [`requests=${requests}`, `status=${error.status}`, `type=${error.type}`, error.message];
  },
};

const [api = "", use = ""] = process.argv.slice(2);
console.log(...(await uses[use]!(apis[api]!)));
