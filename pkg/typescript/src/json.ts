// JSON whose numbers survive decoding and encoding unchanged.
import { isInteger, isSafeNumber, LosslessNumber, parse as parseLossless } from "lossless-json";

// For each decoded object or array, the text of those numbers that JavaScript would write differently, such as 1.10.
const spellings = new WeakMap<object, Map<string, string>>();

/**
 * Decodes JSON without rounding. An integer beyond 2^53 becomes a bigint, and any other value that a number cannot hold
 * becomes a LosslessNumber. The rest are plain numbers, whose spelling stringify keeps while they stay in their object.
 */
export function parse(text: string): unknown {
  return simplify(parseLossless(text));
}

function simplify(value: unknown): unknown {
  if (value instanceof LosslessNumber) {
    if (isInteger(value.value) && !Number.isSafeInteger(Number(value.value))) return BigInt(value.value);
    return isSafeNumber(value.value) ? Number(value.value) : value;
  }
  if (typeof value !== "object" || value === null) return value;
  for (const [name, member] of Object.entries(value)) {
    const simple = simplify(member);
    Object.defineProperty(value, name, { value: simple });
    if (typeof simple === "number" && numberText(simple) !== member.value) remember(value, name, member.value);
  }
  return value;
}

function remember(holder: object, name: string, text: string) {
  spellings.set(holder, (spellings.get(holder) ?? new Map()).set(name, text));
}

function numberText(value: number): string {
  return Object.is(value, -0) ? "-0" : String(value);
}

/**
 * Encodes plain objects, arrays, strings, numbers, bigints, LosslessNumbers, booleans and null. It leaves out a member
 * that is undefined, and throws a TypeError for anything else that JSON cannot hold unchanged, such as NaN or a Date.
 * With the option dates, it writes a Date as its ISO 8601 text.
 */
export function stringify(value: unknown, { sortKeys = false, dates = false } = {}): string {
  const ancestors = new Set<unknown>();

  function member(holder: object, name: string): string {
    const [value, spelling] = [Reflect.get(holder, name), spellings.get(holder)?.get(name)];
    return spelling && Object.is(Number(spelling), value) ? spelling : encode(value);
  }

  function encode(value: unknown): string {
    if (dates && value instanceof Date) return scalar(value.toISOString());
    if (!Array.isArray(value) && !isObject(value)) return scalar(value);
    if (ancestors.has(value)) throw new TypeError("encode JSON: the value contains itself");
    ancestors.add(value);
    const text = Array.isArray(value) ? `[${Array.from(value, (_, i) => member(value, String(i))).join()}]` : members(value);
    ancestors.delete(value);
    return text;
  }

  function members(value: Record<string, unknown>): string {
    const names = Object.keys(value).filter((name) => value[name] !== undefined);
    return `{${(sortKeys ? names.sort() : names).map((name) => `${scalar(name)}:${member(value, name)}`).join()}}`;
  }

  return encode(value);
}

function scalar(value: unknown): string {
  if (value === null || typeof value === "boolean" || typeof value === "bigint") return String(value);
  if (value instanceof LosslessNumber) return value.value;
  if (typeof value === "string") {
    if (/\p{Surrogate}/u.test(value)) throw new TypeError("encode JSON: a string has half of a surrogate pair");
    return JSON.stringify(value);
  }
  if (typeof value === "number") {
    if (!Number.isFinite(value)) throw new TypeError(`encode JSON: it cannot hold ${value}`);
    if (isInteger(String(value)) && !Number.isSafeInteger(value)) {
      throw new TypeError(`encode JSON: ${value} may have been rounded; pass it as a bigint or a string`);
    }
    return numberText(value);
  }
  const type = typeof value === "object" ? value.constructor?.name : typeof value;
  throw new TypeError(`encode JSON: it cannot hold a value of type ${type}; convert it to a string or a plain object`);
}

/** Reports whether a value is a plain object. It accepts one from another realm, such as a test runner's sandbox. */
export function isObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  const prototype = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** Returns the text of each member of a valid JSON object. */
export function memberTexts(source: string): Map<string, string> {
  const members = new Map<string, string>();
  let [depth, name, start] = [0, "", 0];
  for (const { 0: token, index } of source.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\],:]/g)) {
    if (depth === 1 && !start && token.startsWith('"')) name = JSON.parse(token);
    if (depth === 1 && token === ":") start = index + 1;
    if (depth === 1 && start && (token === "," || token === "}")) {
      members.set(name, source.slice(start, index).trim());
      start = 0;
    }
    if (token === "{" || token === "[") depth++;
    if (token === "}" || token === "]") depth--;
  }
  return members;
}
