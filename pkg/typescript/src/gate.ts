// Running a function only when its call has been approved.
import { AsyncLocalStorage } from "node:async_hooks";
import type { Fields } from "./api.js";
import { isSame, misfit, unfit, validate, withTypesOf, type Schema } from "./arguments.js";
import { withSubject, type Approval } from "./ask.js";
import { CountersignError, Invalid } from "./errors.js";
import type { Session } from "./session.js";

export const approvals = new AsyncLocalStorage<Approval>();

/** Returns the approval under which the calling function or tool runs. It throws outside of one. */
export function currentApproval(): Approval {
  const approval = approvals.getStore();
  if (!approval) throw new CountersignError("there is no current approval; call this inside a gated function or tool");
  return approval;
}

/**
 * Calls use with the fields that ask to run a function: an action if the principal has a rule set, or else a title.
 *
 * A missing binding is never cached. The server accepts a plain request from a bound principal, so a client that had
 * missed a new binding would bypass the rules without noticing.
 */
export async function withQuestion<T>(
  session: Session,
  name: string,
  terms: Fields,
  use: (fields: Fields) => Promise<T>,
): Promise<T> {
  const fields = withSubject(terms);
  const isBound = async () => (session.memory.bound = Boolean((await session.api.identityWhoami()).ruleset));
  if (session.memory.bound) {
    try {
      return await use({ action: name, ...fields });
    } catch (error) {
      if (!(error instanceof Invalid) || (await isBound())) throw error;
    }
  }
  return use({ ...((await isBound()) ? { action: name } : { title: `Run ${name}?`, editable: true }), ...fields });
}

/**
 * Returns the approved arguments, or throws UnfitArguments. Edited arguments must pass the schema unchanged, because
 * the function must get what the person saw. Without a schema, they must have the members and types that were asked for.
 */
export async function approvedArguments<Args>(name: string, asked: Args, approval: Approval, schema?: Schema<unknown, Args>) {
  const approved = withTypesOf(approval.content, asked) as Args;
  if (!schema || isSame(approved, asked)) {
    const reason = misfit(approved, asked);
    if (reason) throw unfit(name, approval.id, reason);
    return approved;
  }
  try {
    if (isSame(await validate(schema, approved), approved)) return approved;
  } catch (error) {
    throw unfit(name, approval.id, error instanceof Error ? error.message : String(error));
  }
  throw unfit(name, approval.id, "the schema would add, drop or change a member");
}
