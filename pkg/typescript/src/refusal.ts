// Choosing the error for a refusal or an outcome.
import * as errors from "./errors.js";
import type { Schemas } from "./operation.js";

// The type makes the build fail if the API has a code without a class.
const codes: Record<Exclude<Schemas["Problem"]["code"], "expired" | "denied">, typeof errors.ApiError> = {
  invalid: errors.Invalid,
  unauthenticated: errors.Unauthenticated,
  over_budget: errors.OverBudget,
  forbidden: errors.Forbidden,
  not_found: errors.NotFound,
  stale: errors.Stale,
  already_resolved: errors.AlreadyResolved,
  not_resolved: errors.NotResolved,
  already_resumed: errors.AlreadyResumed,
  already_redeemed: errors.AlreadyRedeemed,
  gone: errors.Gone,
  key_conflict: errors.KeyConflict,
  wrong_state: errors.WrongState,
  claim_active: errors.ClaimActive,
  baseline_refused: errors.BaselineRefused,
  no_qualified_plan: errors.NoQualifiedPlan,
  limit_reached: errors.LimitReached,
  too_large: errors.TooLarge,
  capacity_exceeded: errors.CapacityExceeded,
  rate_limited: errors.RateLimited,
  unavailable: errors.Unavailable,
};

const outcomes: Record<string, typeof errors.NotApproved> = {
  rejected: errors.Rejected,
  changes_requested: errors.ChangesRequested,
  expired: errors.Expired,
  cancelled: errors.Cancelled,
  denied: errors.Denied,
};

function own<T>(table: Record<string, T>, name = ""): T | undefined {
  return Object.hasOwn(table, name) ? table[name] : undefined;
}

/** Returns the error for a problem object. */
export function problemError(problem: errors.Problem): errors.ApiError {
  const { code, detail: reason, record_id: requestId } = problem;
  if (code === "expired") return new errors.Expired(code, { reason, requestId, problem });
  if (code === "denied") return new errors.Denied(code, { reason, requestId, problem });
  return new (own(codes, code) ?? errors.ApiError)(problem);
}

/** Returns the error for a request that ended with any outcome but an approval. */
export function outcomeError(outcome: string | undefined, requestId: string, reason = "", onExpired?: unknown) {
  return new (own(outcomes, outcome) ?? errors.NotApproved)(`request ${requestId} ended as ${outcome}`, {
    reason,
    requestId,
    onExpired,
  });
}

/** Returns a handler for a promise's catch method that ignores the given classes of error. */
export function ignore(...classes: (abstract new (...args: never[]) => Error)[]) {
  return (error: unknown): undefined => {
    if (!classes.some((each) => error instanceof each)) throw error;
  };
}
