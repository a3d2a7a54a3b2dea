// Idempotency keys, and what a client remembers of the keys that it has derived.
import { sha256 } from "./digest.js";
import { stringify } from "./json.js";

export { randomUUID as randomKey } from "node:crypto";

const maxKey = 200;
const maxRemembered = 4096;
const repeatAfterMs = 24 * 3600_000;

/** Returns a user's key, or its hash if it is too long for the server. */
export function fitKey(key: string): string {
  if (typeof key !== "string" || !key)
    throw new TypeError("the key is empty or not a string; give a key that names the action, or none");
  return [...key].length <= maxKey ? key : sha256(key);
}

export function hashOf(...values: unknown[]): string {
  return sha256(stringify(values, { sortKeys: true }));
}

export function ageMs(timestamp: string): number {
  return Date.now() - Date.parse(timestamp);
}

/** Reports whether an identical call at that time is too old to be the same call as one that is made at present. */
export function isOld(timestamp: string): boolean {
  return ageMs(timestamp) > repeatAfterMs;
}

/**
 * Returns the last number of the run after low for which holds is true, or low if there is none. It doubles and then
 * halves its step, so a long run takes few calls.
 */
export async function lastWhere(holds: (number: number) => Promise<boolean>, low: number): Promise<number> {
  for (let [high, step] = [Infinity, 1]; high - low > 1; step *= 2) {
    const number = high === Infinity ? low + step : Math.floor((low + high) / 2);
    if (await holds(number)) low = number;
    else high = number;
  }
  return low;
}

/** The keys HASH.0, HASH.1 and so on, of calls that ask for the same thing, as far as one client has used them. */
export class Series {
  /** The highest number whose outcome this client has collected. */
  finished = -1;
  users = 0;
  readonly #busy = new Set<number>();

  constructor(readonly name: string) {}

  key(number: number): string {
    return `${this.name}.${number}`;
  }

  isOwn(number: number): boolean {
    return number <= this.finished || this.#busy.has(number);
  }

  finish(number: number) {
    this.finished = Math.max(this.finished, number);
  }

  /** Holds the first number from the given one that this client has not finished and is not waiting on, while use runs. */
  async take<T>(from: number, use: (number: number) => Promise<T>): Promise<T> {
    let number = Math.max(from, this.finished + 1);
    while (this.#busy.has(number)) number++;
    this.#busy.add(number);
    try {
      return await use(number);
    } finally {
      this.#busy.delete(number);
    }
  }
}

/**
 * What a client knows about its principal. It forgets the series that were used longest ago. A call of a forgotten series
 * is treated as another process's call, so it is refused and not repeated.
 */
export class Memory {
  /** Whether the principal was bound to a rule set when it was last looked up. */
  bound = false;
  readonly #series = new Map<string, Series>();

  async withSeries<T>(name: string, use: (series: Series) => Promise<T>): Promise<T> {
    const series = this.#series.get(name) ?? new Series(name);
    series.users++;
    this.#series.delete(name);
    this.#series.set(name, series);
    for (const old of this.#series.values()) {
      if (this.#series.size <= maxRemembered) break;
      if (!old.users) this.#series.delete(old.name);
    }
    try {
      return await use(series);
    } finally {
      series.users--;
    }
  }
}
