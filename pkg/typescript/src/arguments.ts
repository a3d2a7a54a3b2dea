// Checking that approved arguments fit the function that is to run with them.
import { UnfitArguments } from "./errors.js";
import { isObject, parse, stringify } from "./json.js";

type Validation<Output> = { value: Output; issues?: undefined } | { issues: readonly Issue[] };
type Issue = { message: string; path?: readonly (PropertyKey | { key: PropertyKey })[] };

/** A schema of any library that implements Standard Schema, such as Zod, Valibot or ArkType. */
export interface Schema<Input, Output> {
  "~standard": {
    validate(value: unknown): Validation<Output> | Promise<Validation<Output>>;
    types?: { input: Input; output: Output };
  };
}

export function unfit(name: string, requestId: string, reason: string) {
  return new UnfitArguments(`the arguments that were approved do not fit ${name}`, { reason, requestId });
}

/** Returns a schema's output for a value, or throws a TypeError. */
export async function validate<Output>(schema: Schema<unknown, Output>, value: unknown): Promise<Output> {
  const result = await schema["~standard"].validate(value);
  if (!result.issues) return result.value;
  const place = ({ path = [] }: Issue) => path.map((part) => String(typeof part === "object" ? part.key : part)).join(".");
  throw new TypeError(result.issues.map((issue) => `${place(issue) || "the arguments"}: ${issue.message}`).join("; "));
}

/** Reports whether two values are the same JSON, apart from the order of members and the spelling of numbers. */
export function isSame(a: unknown, b: unknown): boolean {
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((each, i) => isSame(each, b[i]));
  if (isObject(a) && isObject(b)) return namesOf(a, b).every((name) => isSame(own(a, name), own(b, name)));
  return a === undefined || b === undefined ? a === b : stringify(a, { dates: true }) === stringify(b, { dates: true });
}

function namesOf(a: object, b: object): string[] {
  return [...new Set([...Object.keys(a), ...Object.keys(b)])];
}

function own(holder: object, name: string): unknown {
  return Object.hasOwn(holder, name) ? Reflect.get(holder, name) : undefined;
}

/** Returns a call's arguments as decoded JSON, in which each Date is its ISO 8601 text. */
export function contentOf(args: unknown): unknown {
  return parse(stringify(args, { dates: true }));
}

/** Returns a copy of a call's arguments that keeps their Dates and their bigints, also the small ones. */
export function copyOf<T>(args: T): T {
  return withTypesOf(contentOf(args), args) as T;
}

/** Restores the bigints and Dates of a decoded value where the model has them. It changes the value in place. */
export function withTypesOf(value: unknown, model: unknown): unknown {
  if (typeof model === "bigint" && Number.isSafeInteger(value)) return BigInt(value as number);
  if (model instanceof Date && typeof value === "string") return dateOf(value) ?? value;
  if (Array.isArray(value) && Array.isArray(model)) {
    value.forEach((each, i) => (value[i] = withTypesOf(each, i < model.length ? model[i] : model[0])));
  } else if (isObject(value) && isObject(model)) {
    for (const name of Object.keys(value)) value[name] = withTypesOf(value[name], own(model, name));
  }
  return value;
}

/** Returns the Date of an ISO 8601 text in UTC. The constructor alone would guess at other text, and accept 30 February. */
function dateOf(text: string): Date | undefined {
  const date = new Date(text);
  const written = date.toJSON() as string | null;
  return written === text || written?.replace(".000Z", "Z") === text ? date : undefined;
}

/** Returns how a value differs from a model in its members or their types, if it does. An array may change its length. */
export function misfit(value: unknown, model: unknown, place = "arguments"): string | undefined {
  if (typeOf(value) !== typeOf(model)) return `${place} is ${typeOf(value)}, and was ${typeOf(model)} in the call`;
  if (Array.isArray(value) && Array.isArray(model)) {
    const odd = value.findIndex((each, i) => misfit(each, model[i]) && model.every((example) => misfit(each, example)));
    return odd < 0 ? undefined : `${place}[${odd}] is unlike the items in the call`;
  }
  if (!isObject(value) || !isObject(model)) return undefined;
  return namesOf(value, model)
    .map((name) => misfit(own(value, name), own(model, name), `${place}.${name}`))
    .find(Boolean);
}

function typeOf(value: unknown): string {
  if (value === undefined) return "missing";
  if (value === null) return "null";
  if (Array.isArray(value)) return "an array";
  if (isObject(value)) return "an object";
  if (value instanceof Date) return "a Date";
  return typeof value === "object" ? "a LosslessNumber" : `a ${typeof value}`;
}
