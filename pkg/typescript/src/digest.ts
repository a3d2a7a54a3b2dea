// The digest of a request, which a decision must name.
import { createHash } from "node:crypto";
import { memberTexts, parse, stringify } from "./json.js";
import type { Schemas } from "./operation.js";

/** The text from which each of the server's answers was decoded. */
export const sources = new WeakMap<object, string>();

export function sha256(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}

/**
 * Computes the digest of a request from its fields. Pass the object that approvalGet returned, because lists omit content.
 * JSON fields are hashed as the bytes that the server sent, unless you have changed them since.
 */
export function digest(request: Schemas["Request"]): string {
  const sent = memberTexts(sources.get(request) ?? "{}");

  function exact(name: "content" | "continuation" | "on_expired"): string {
    if (request[name] === undefined) return "";
    const [text, original] = [stringify(request[name]), sent.get(name)];
    return original && stringify(parse(original)) === text ? original : text;
  }

  const { id, kind, requester, title, callback = "" } = request;
  const fields = [id, kind, requester, title, exact("content"), exact("continuation"), exact("on_expired"), callback];
  return sha256("countersign.v1.approval\n" + fields.map((field) => sha256(field) + "\n").join(""));
}
