// The operations of the API as methods.
import { routes, type Operations } from "./generated/operations.js";
import type { Abortable, Route } from "./operation.js";

export interface Api extends Operations {
  /** Yields the items on every page of a list, as in `api.each(api.approvalList, { state: "pending" })`. */
  each<Input extends { cursor?: string } | undefined, Item>(
    list: (input: Input, options?: Abortable) => Promise<{ items: Item[] | null; next?: string }>,
    input?: NoInfer<Input>,
    options?: Abortable,
  ): AsyncGenerator<Item, void>;
}

export type Fields = Record<string, unknown>;

/** Returns an Api whose operations call send. */
export function apiOf(send: (route: Route, input: Fields, options?: Abortable) => Promise<unknown>): Api {
  const methods = Object.entries(routes).map(([name, route]) => [
    name,
    async (input: Fields = {}, options?: Abortable) => send(route, input, options),
  ]);
  return { ...Object.fromEntries(methods), each };
}

const each: Api["each"] = async function* (list, input, options) {
  let cursor = input?.cursor;
  do {
    const page = await list({ ...input, cursor } as NonNullable<typeof input>, options);
    yield* page.items ?? [];
    cursor = page.next;
  } while (cursor);
};
