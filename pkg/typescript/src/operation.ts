// The shape of the generated operations.
import type { components } from "./generated/schema.js";

/** The API's records by name, as in `Schemas["Request"]`. A later server may add states, codes and fields to them. */
export type Schemas = components["schemas"];

/** How an operation travels over HTTP. The path has the name of each of its parameters in braces. */
export interface Route {
  method: string;
  path: string;
  query: string[];
  sends: "none" | "json" | "bytes";
  returns: "none" | "json" | "bytes";
}

export interface Abortable {
  signal?: AbortSignal;
}

type Present<T> = [NonNullable<T>] extends [never] ? unknown : NonNullable<T>;
type Member<T, Name> = Name extends keyof T ? Present<T[Name]> : unknown;
type Content<T, Bytes, None> = T extends { content: infer Types }
  ? Types extends { "application/json": infer Json }
    ? Json
    : Bytes
  : None;

type Input<Op> = object &
  Member<Member<Op, "parameters">, "path"> &
  Member<Member<Op, "parameters">, "query"> &
  Content<Member<Op, "requestBody">, { data: Uint8Array }, unknown>;
type Output<Op> = Content<Member<Member<Op, "responses">, 200>, Uint8Array, void>;

/** One operation of the API. Its input holds the parameters of the path and the query, and the fields of the body. */
export type Operation<Op> =
  Record<never, never> extends Input<Op>
    ? (input?: Input<Op>, options?: Abortable) => Promise<Output<Op>>
    : (input: Input<Op>, options?: Abortable) => Promise<Output<Op>>;
