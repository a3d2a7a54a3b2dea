// Checking the signature of a callback, as Standard Webhooks defines it.
import { createHmac, timingSafeEqual } from "node:crypto";
import { InvalidCallback } from "./errors.js";
import { parse } from "./json.js";
import type { Schemas } from "./operation.js";

const toleranceSeconds = 5 * 60;

/** The body of a callback. data.id is the id of the request that was resolved. */
export interface Callback {
  type: string;
  timestamp: string;
  data: { id: string; callback: string; state: Schemas["Request"]["state"]; resolved_at: string; [field: string]: unknown };
}

type HeaderValues = { get(name: string): string | null } | Record<string, string | string[] | undefined>;

/**
 * Returns the decoded body of a callback, or throws InvalidCallback. Pass the body exactly as it arrived.
 * A callback is no permission to act. Collect the outcome with the client's resume method, and act on that.
 */
export function verifyCallback(body: string | Uint8Array, headers: HeaderValues, secret: string): Callback {
  const encoded = secret?.trim().replace(/^whsec_/, "") ?? "";
  if (!/^[A-Za-z0-9+/]{2,}={0,2}$/.test(encoded)) {
    throw new TypeError("verify a callback: the secret must be in base64, as in the server's configuration");
  }
  if (typeof body !== "string" && !ArrayBuffer.isView(body))
    throw new TypeError("verify a callback: pass the body's bytes, before parsing");
  const [id, timestamp, signatures] = ["id", "timestamp", "signature"].map((name) => header(headers, `webhook-${name}`));
  if (!id || !signatures || !/^[0-9]{1,15}$/.test(timestamp ?? "")) {
    throw new InvalidCallback("the headers webhook-id, webhook-timestamp and webhook-signature are missing or malformed");
  }
  if (Math.abs(Date.now() / 1000 - Number(timestamp)) > toleranceSeconds) {
    throw new InvalidCallback("the callback's timestamp is more than 5 minutes from this machine's clock");
  }
  const mac = createHmac("sha256", Buffer.from(encoded, "base64")).update(`${id}.${timestamp}.`).update(body);
  const expected = Buffer.from("v1," + mac.digest("base64"));
  const matches = (signature: Buffer) => signature.length === expected.length && timingSafeEqual(signature, expected);
  if (!signatures.split(" ").some((signature) => matches(Buffer.from(signature)))) {
    throw new InvalidCallback("the callback is not signed with this secret, or its body has been changed");
  }
  return parse(typeof body === "string" ? body : new TextDecoder().decode(body)) as Callback;
}

function header(headers: HeaderValues, name: string): string | undefined {
  const value =
    typeof headers.get === "function"
      ? headers.get(name)
      : Object.entries(headers).find(([each]) => each.toLowerCase() === name)?.[1];
  return typeof value === "string" ? value : undefined;
}
