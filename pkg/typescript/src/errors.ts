// The errors of this package.
import type { Schemas } from "./operation.js";

/** The base class of this package's errors. */
export class CountersignError extends Error {
  constructor(message?: string, options?: { cause?: unknown }) {
    super(message, options);
    this.name = new.target.name;
  }
}

/** The token or the URL is missing or malformed. */
export class NotConfigured extends CountersignError {}

/** Something other than a Countersign server seems to have answered, such as a proxy that redirects. */
export class UnexpectedAnswer extends CountersignError {}

/** Ctrl-C ended the call. A program sees this error only if it has a SIGINT listener of its own. */
export class Interrupted extends CountersignError {}

/** The server's description of a refusal, in which field, record_id and state can say more. */
export type Problem = Partial<Omit<Schemas["Problem"], "code">> & { code: string };

/** The server refused a call. An error code that this package does not know has this class itself. */
export class ApiError extends CountersignError {
  readonly code: string;
  readonly detail: string;

  constructor(readonly problem: Problem) {
    super(`${problem.code}: ${problem.detail ?? ""}`);
    this.code = problem.code;
    this.detail = problem.detail ?? "";
  }

  // Expired and Denied are error codes as well as outcomes, and a class has only one parent.
  static override [Symbol.hasInstance](value: unknown): boolean {
    if (this === ApiError && (value instanceof Expired || value instanceof Denied)) return true;
    return Function.prototype[Symbol.hasInstance].call(this, value);
  }
}

interface Ending {
  reason?: string;
  requestId?: string;
  onExpired?: unknown;
  problem?: Problem;
}

/** Nothing was released, so do not act. An outcome that this package does not know has this class itself. */
export class NotApproved extends CountersignError {
  /** What the person or the rule said. It may be empty. */
  readonly reason: string;
  readonly requestId: string;
  /** The value that an expired request stored for this case. */
  readonly onExpired: unknown;

  constructor(message: string, { reason = "", requestId = "", onExpired }: Ending = {}) {
    super(reason ? `${message}: ${reason}` : message);
    this.reason = reason;
    this.requestId = requestId;
    this.onExpired = onExpired;
  }
}

/** A person rejected the request. */
export class Rejected extends NotApproved {}

/** A person sent the request or the draft back for changes. */
export class ChangesRequested extends NotApproved {}

/** The request was cancelled, or its run ended before the approval was collected. */
export class Cancelled extends NotApproved {}

/** The approved arguments do not fit the gated function, so it did not run. */
export class UnfitArguments extends NotApproved {}

/** An outcome that is also an error code, and so has the fields of an ApiError. */
class CodedOutcome extends NotApproved implements ApiError {
  readonly detail: string;
  readonly problem: Problem;

  constructor(
    readonly code: string,
    message: string,
    ending: Ending = {},
  ) {
    super(message, ending);
    this.detail = this.reason;
    this.problem = ending.problem ?? { code };
  }
}

/** Nobody decided before the deadline, or a proof or a permit has expired. */
export class Expired extends CodedOutcome {
  constructor(message: string, ending?: Ending) {
    super("expired", message, ending);
  }
}

/** The principal's rule set denies the action. */
export class Denied extends CodedOutcome {
  constructor(message: string, ending?: Ending) {
    super("denied", message, ending);
  }
}

/** The input is not valid. Nothing was changed. */
export class Invalid extends ApiError {}

/** The token is wrong, or it has expired or been replaced or revoked. */
export class Unauthenticated extends ApiError {}

/** A dispatch would pass its budget's total. */
export class OverBudget extends ApiError {}

/** The principal's kind, roles or part in the record do not allow the call. */
export class Forbidden extends ApiError {}

/** The record does not exist, or the principal may not see it. */
export class NotFound extends ApiError {}

/** A digest, a revision or evidence is out of date, or the rules have changed since the approval. */
export class Stale extends ApiError {}

/** The request has already been resolved in another way. */
export class AlreadyResolved extends ApiError {}

/** The request has not been resolved yet. */
export class NotResolved extends ApiError {}

/** Another call has collected the outcome and may have acted, so do not act. */
export class AlreadyResumed extends ApiError {}

/** Another call has redeemed the proof and may have acted, so do not act. */
export class AlreadyRedeemed extends ApiError {}

/** The record that the id or key named has been erased or retired. What it asked for may have happened, so do not act. */
export class Gone extends ApiError {}

/** The key was already used with different input. */
export class KeyConflict extends ApiError {}

/** The record's current state does not allow the call. */
export class WrongState extends ApiError {}

/** A message on the slot is claimed, is being sent, or has an unknown delivery. */
export class ClaimActive extends ApiError {}

/** The counterparty has a contract. */
export class BaselineRefused extends ApiError {}

/** Every proposal was rejected. problem.rejected lists the reasons. */
export class NoQualifiedPlan extends ApiError {}

/** The record has reached one of its limits, such as the number of edits or replans. */
export class LimitReached extends ApiError {}

/** The input or the answer exceeds a size limit. */
export class TooLarge extends ApiError {}

/** A server-wide limit, or the principal's share of it, has been reached. */
export class CapacityExceeded extends ApiError {}

/** The principal has exceeded one of its own limits. */
export class RateLimited extends ApiError {}

/** The server did not confirm the call, which may or may not have taken effect. Repeat it with the same key. */
export class Unavailable extends ApiError {}

/** A message has no receipt. */
export class DeliveryError extends CountersignError {
  constructor(
    message: string,
    readonly obligation: Schemas["Obligation"],
  ) {
    super(message);
  }
}

/** Quantities by the name of their meter, as in `{ input_tokens: 1200 }`. */
export type Usage = Record<string, number | bigint | string>;

/** The base class of the errors with which a step's run function says how a node failed, and what it used. */
export abstract class NodeFailed extends CountersignError {
  abstract readonly outcome: "execution_failed" | "validation_failed" | "candidate_unavailable";
  readonly usage?: Usage;

  constructor(message?: string, options?: { usage?: Usage; cause?: unknown }) {
    super(message, options);
    this.usage = options?.usage;
  }
}

/** The message was not sent: its draft was replaced, revoked or too late, or the provider refused it. */
export class NotSent extends DeliveryError {}

/** The message may have been sent. Leave it to a person, and do not send it again. */
export class DeliveryUnknown extends DeliveryError {}

/** A callback is not signed with the secret, or its timestamp is too far from the present. */
export class InvalidCallback extends CountersignError {}

/** A proof is malformed, altered or expired, or is for another action or rule set. */
export class InvalidProof extends CountersignError {}

/** None of the keys signed the proof. The server may have rotated its key, so fetch the keys again and retry once. */
export class UnknownProofKey extends InvalidProof {}

/** The node ran and failed. */
export class ExecutionFailed extends NodeFailed {
  readonly outcome = "execution_failed";
}

/** The node's result failed its checks. */
export class ValidationFailed extends NodeFailed {
  readonly outcome = "validation_failed";
}

/** The node's candidate could not be used. */
export class CandidateUnavailable extends NodeFailed {
  readonly outcome = "candidate_unavailable";
}

/** A node may have taken effect. Its task is blocked until a host or an operator reconciles the lineage. */
export class OutcomeUnknown extends CountersignError {}

/** A step's propose function returned no proposal that can be tried. */
export class NoProposal extends CountersignError {}
