// The commonest plan: trying candidates one after another.
import type { Usage } from "./errors.js";
import { isObject } from "./json.js";
import type { Schemas } from "./operation.js";

/** One candidate of inOrder. */
export interface Try {
  candidate: string;
  /** The estimated usage, at the 95th percentile. */
  usage: Usage;
  /** The probability of success, with up to 12 decimal places. The default is 0.9. */
  success?: number | string;
}

/** Returns a proposal that tries each candidate in turn, and moves on after any failure. Its nodes are try-1, try-2 and so on. */
export function inOrder(id: string, ...tries: Try[]): Schemas["Proposal"] {
  const nodes = tries.map(({ candidate, usage, success = 0.9 }, i): Schemas["Node"] => {
    if (!(Number(success) >= 0 && Number(success) <= 1)) throw new TypeError(`the success of ${candidate} must be from 0 to 1`);
    // The probabilities must add up to exactly 1, so they are computed as whole numbers of 10^-14.
    const units = Math.round(Number(success) * 1e12) * 100;
    const decimal = (units: number) => (units / 1e14).toFixed(14).replace(/\.?0+$/, "");
    const next = i + 1 < tries.length ? `try-${i + 2}` : undefined;
    // All failures lead to the same node, so the way that their probability is divided does not affect the cost.
    const failure = (parts: number) => ({ probability: decimal((1e14 - units) / parts), next });
    return {
      id: `try-${i + 1}`,
      role: i ? "fallback" : "primary",
      candidate,
      usage: quantities(usage),
      outcomes: [
        { code: "success", probability: decimal(units) },
        { code: "execution_failed", ...failure(2) },
        { code: "validation_failed", ...failure(4) },
        { code: "candidate_unavailable", ...failure(4) },
      ],
    };
  });
  return { id, root: "try-1", nodes };
}

export function quantities(usage: unknown = {}): Record<string, string> {
  if (!isObject(usage)) throw new TypeError("the usage must be an object of quantities, or undefined");
  return Object.fromEntries(Object.entries(usage).map(([name, quantity]) => [name, String(quantity)]));
}
