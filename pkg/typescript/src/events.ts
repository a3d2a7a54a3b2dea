// Following the stream of server-sent events.
import { Unavailable, UnexpectedAnswer } from "./errors.js";
import { parse } from "./json.js";
import type { Schemas } from "./operation.js";
import { unavailable, type Session } from "./session.js";

const silenceMs = 20_000; // A connection that has not even a heartbeat for this long is taken to be lost.

/** A stream of events that resumes at its position when it reconnects. Leaving a for await loop closes it. */
export interface Events extends AsyncIterable<Schemas["Event"]> {
  /** The position after the last event that was returned. Store it once you have handled that event. */
  readonly cursor: string | undefined;
  /** Connects, so that no event is missed from then on. Iterating connects too. */
  connect(): Promise<void>;
  /** Ends the stream, and any loop that is waiting on it. */
  close(): void;
}

export class Feed implements Events {
  readonly #closed = new AbortController();
  readonly #session: Session;
  #connection = new AbortController();
  #connecting?: Promise<void>;
  #reader?: ReadableStreamDefaultReader<string>;
  #buffer = "";

  constructor(
    session: (signal: AbortSignal) => Session,
    private readonly filter: string | undefined,
    public cursor: string | undefined,
    private readonly signal?: AbortSignal,
  ) {
    this.#session = session(AbortSignal.any(signal ? [signal, this.#closed.signal] : [this.#closed.signal]));
  }

  connect(): Promise<void> {
    this.#connecting ??= this.#session
      .retry(() => this.#dial())
      .catch((error) => {
        this.#connecting = undefined;
        throw error;
      });
    return this.#connecting;
  }

  close() {
    this.#closed.abort();
    this.#connection.abort();
  }

  async *[Symbol.asyncIterator]() {
    try {
      for (;;) {
        const event = await this.#next();
        if (event) yield event;
      }
    } catch (error) {
      this.signal?.throwIfAborted();
      if (!this.#closed.signal.aborted) throw error;
    } finally {
      this.close();
    }
  }

  async #next(): Promise<Schemas["Event"] | undefined> {
    await this.connect();
    try {
      return await this.#message();
    } catch (error) {
      if (!(error instanceof Unavailable)) throw error;
      this.#connection.abort();
      this.#connecting = undefined;
      await this.#session.sleep(100);
    }
  }

  /** Connects, and reads the stream's opening message, which gives its position. */
  async #dial() {
    const [session, connection] = [this.#session, new AbortController()];
    [this.#connection, this.#buffer] = [connection, ""];
    const path = "/v1/events" + (this.filter ? `?filter=${encodeURIComponent(this.filter)}` : "");
    const headers: Record<string, string> = this.cursor ? { "Last-Event-ID": this.cursor } : {};
    try {
      const response = await session.within(silenceMs, connection, () =>
        session.fetch(path, { headers, signal: connection.signal }),
      );
      if (response.status !== 200) {
        throw session.errorOf(
          response.status,
          new Uint8Array(await session.within(silenceMs, connection, () => response.arrayBuffer())),
        );
      }
      if (!response.headers.get("Content-Type")?.startsWith("text/event-stream")) {
        throw new UnexpectedAnswer(`${session.url} did not answer with a stream of events; check the URL`);
      }
      this.#reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
      await this.#message();
    } catch (error) {
      connection.abort();
      throw error;
    }
  }

  /** Reads one message, and moves the cursor once all of it has arrived. A heartbeat has no event. */
  async #message(): Promise<Schemas["Event"] | undefined> {
    this.#session.signal?.throwIfAborted();
    while (!this.#buffer.includes("\n\n")) {
      const chunk = await this.#session.within(silenceMs, this.#connection, async () => (await this.#reader?.read())?.value);
      if (chunk === undefined) throw unavailable(`${this.#session.url} ended the stream of events`);
      this.#buffer += chunk.replaceAll("\r", "");
    }
    const end = this.#buffer.indexOf("\n\n");
    const lines = this.#buffer.slice(0, end).split("\n");
    this.#buffer = this.#buffer.slice(end + 2);
    const field = (prefix: string) =>
      lines
        .find((line) => line.startsWith(prefix))
        ?.slice(prefix.length)
        .trim();
    const data = field("data:");
    const event = data ? (parse(data) as Schemas["Event"]) : undefined;
    this.cursor = field("id:") ?? this.cursor;
    return event;
  }
}
