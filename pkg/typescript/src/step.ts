// Running one step of a task under a budget.
import { fieldsOf, wait, type CallOptions } from "./ask.js";
import { ApiError, Cancelled, Expired, Invalid, NodeFailed, NoProposal, NotApproved, NotFound } from "./errors.js";
import { OutcomeUnknown, OverBudget, Stale, WrongState, type Usage } from "./errors.js";
import { quantities } from "./in-order.js";
import { unlessAborted } from "./interrupt.js";
import { fitKey, randomKey } from "./keys.js";
import type { Abortable, Schemas } from "./operation.js";
import { ignore, outcomeError, problemError } from "./refusal.js";
import { waitMs, type Session } from "./session.js";

type Lineage = Schemas["Lineage"];
type Permit = Schemas["Permit"];
type Report = Pick<Schemas["ReportInput"], "outcome" | "usage" | "latency_ms">;

const finishWithinMs = 15_000; // The time for which an interrupted step keeps trying to record what happened.

/** Why a step needs another plan. */
export interface Setback {
  trigger: Schemas["ReplanInput"]["trigger"];
  lineage: Lineage;
  error: unknown;
  /** The node that failed, after a failure. */
  node?: string;
}

export interface Step extends CallOptions {
  budget: string;
  task: string;
  /** Returns proposals, or none to give up. It gets no setback for the first plan. */
  propose: (setback?: Setback) => Schemas["Proposal"][] | Promise<Schemas["Proposal"][]>;
  /**
   * Runs one node without retrying, and returns its usage or throws ExecutionFailed, ValidationFailed or
   * CandidateUnavailable. Any other error blocks the task, and becomes the cause of OutcomeUnknown.
   */
  run: (node: Schemas["PlanNode"], options: Abortable) => Usage | void | Promise<Usage | void>;
  catalogue?: string;
  policy?: string;
  scopeRevision?: number;
  requirements?: Schemas["Requirements"];
  justification?: string;
  maxAttempts?: number;
  maxReplans?: number;
  dataSubject?: string;
}

export async function runStep(session: Session, step: Omit<Step, "signal">): Promise<Lineage> {
  const { task, propose, key, scopeRevision = 0, ...more } = step;
  const startKey = key === undefined ? randomKey() : fitKey(key);
  const proposals = await unlessAborted(session.signal, () => propose());
  if (!proposals?.length) throw new NoProposal("propose returned no proposal to try");
  const input = fieldsOf<Schemas["StartInput"]>({
    ...more,
    run: undefined,
    taskFingerprint: task,
    scopeRevision,
    key: startKey,
    proposals,
  });
  const stepper = async (starter: Session) => new Stepper(session, step, await starter.api.replannerStart(input));
  const started = await session.withdrawing(
    () => stepper(session),
    async (finishing) => (await stepper(finishing)).cancel(), // A repeat finds the same lineage.
  );
  return started.complete();
}

/** The state of one call of runStep. */
class Stepper {
  private failure: unknown; // The error of the last node that was run.

  constructor(
    private readonly session: Session,
    private readonly step: Step,
    private lineage: Lineage,
  ) {}

  async complete(): Promise<Lineage> {
    try {
      while (this.lineage.state === "active") await this.advance();
    } catch (error) {
      await this.cancel();
      throw error;
    }
    const { id, state, reconciliation, cancellation } = this.lineage;
    if (reconciliation) {
      throw new OutcomeUnknown(
        `lineage ${id} has been reconciled as ${reconciliation.outcome}; to run the step again, give it another key`,
      );
    }
    if (state === "cancelled") throw new Cancelled(`lineage ${id} was cancelled`, { reason: cancellation?.reason });
    if (state === "completed") return this.lineage;
    throw new OutcomeUnknown(`the outcome is unknown, and lineage ${id} is ${state}; reconcile it`, { cause: this.failure });
  }

  /** Cancels a lineage that an error has left active, because it would block its task. */
  async cancel() {
    const { id, state, dispatched } = this.lineage;
    if (state !== "active" || dispatched) return;
    await this.session.finish(finishWithinMs, `Cancel lineage ${id}, which blocks its task`, ({ api }) =>
      api.replannerCancel({ id, reason: "its runner stopped" }),
    );
  }

  /** Does the one thing that an active lineage needs next. */
  private async advance() {
    const { id, authority, dispatched, next_node, attempts } = this.lineage;
    if (dispatched) {
      const detail = `another process dispatched node ${dispatched} of lineage ${id}; if it has died, cancel the lineage and reconcile it`;
      throw problemError({ code: "wrong_state", detail, record_id: id });
    }
    if (authority.status === "approval_required") return this.awaitAuthority();
    if (!authority.dispatch_authorized) return this.afterRefusal();
    if (next_node) return this.runNext();
    const last = attempts?.at(-1)?.steps?.at(-1);
    return this.replan(last?.outcome as Setback["trigger"], this.failure, last?.node);
  }

  private async awaitAuthority() {
    const { id } = this.lineage;
    this.session.log(`Waiting for a person to approve the plan of lineage ${id} at ${this.session.url}`);
    while (this.lineage.state === "active" && this.lineage.authority.status === "approval_required") {
      this.lineage = await this.session.api.replannerGet({ id, wait_ms: waitMs });
    }
  }

  private afterRefusal() {
    const { authority, budget, attempts } = this.lineage;
    if (authority.reason === "budget_expired") throw new NotApproved(`the budget ${budget} is past its valid_until`);
    if (authority.reason === "stale_evidence") {
      return this.replan("stale_evidence", problemError({ code: "stale", detail: "the evidence for the plan is out of date" }));
    }
    const gate = attempts?.at(-1)?.gates?.find((each) => each.state === authority.reason);
    return this.replan("authority_refused", outcomeError(authority.reason, gate?.approval_id ?? ""));
  }

  private async replan(trigger: Setback["trigger"], error: unknown, node?: string) {
    const { lineage, session, step } = this;
    const proposed = await unlessAborted(session.signal, () => step.propose({ trigger, lineage, error, node }));
    const proposals = (proposed ?? []).filter((each) => !this.wasRefused(each.id));
    if (!proposals.length && error instanceof NotApproved) throw error;
    if (!proposals.length) throw new NoProposal(`propose returned no proposal to try after ${trigger}`, { cause: error });
    const { id, head, scope_revision } = lineage;
    const input = { id, head, scope_revision, key: randomKey(), trigger, node, proposals, justification: step.justification };
    try {
      this.lineage = await session.api.replannerReplan(input);
    } catch (error) {
      await this.throwUnlessMovedOn(session, error);
    }
  }

  /** Reports whether people did not approve a plan with that id. It reads the lineage, so it survives a restart. */
  private wasRefused(planId: string): boolean {
    const gates = (this.lineage.attempts ?? []).filter((each) => each.plan_id === planId).flatMap((each) => each.gates ?? []);
    return gates.some((gate) => !["pending", "approved", "superseded", "stale"].includes(gate.state));
  }

  /** Reads the lineage again, and reports whether somebody else has changed its plan or its next node. */
  private async hasMovedOn(session: Session): Promise<boolean> {
    const { id, head, next_node } = this.lineage;
    this.lineage = await session.api.replannerGet({ id });
    return this.lineage.head !== head || this.lineage.next_node !== next_node;
  }

  private async throwUnlessMovedOn(session: Session, error: unknown) {
    const isConflict = error instanceof Stale || error instanceof WrongState;
    if (!isConflict || !(await this.hasMovedOn(session))) throw error;
  }

  private async runNext() {
    let permit: Permit, node;
    try {
      permit = await this.session.api.replannerPermit({ id: this.lineage.id });
      // The permit is for the current plan, which must still be the plan whose node is about to run.
      if ((await this.hasMovedOn(this.session)) || this.lineage.next_node !== permit.node) return;
      node = this.lineage.plan?.nodes?.find((each) => each.id === permit.node);
      if (!node) throw new OutcomeUnknown(`the plan of lineage ${this.lineage.id} has no node ${permit.node}`);
      await this.dispatch(permit);
    } catch (error) {
      if (error instanceof Expired && error.problem.status) return; // The permit has expired, so the next turn gets a new one.
      if (error instanceof ApiError && error.problem.trigger) return this.replan(error.problem.trigger, error);
      return this.throwUnlessMovedOn(this.session, error);
    }
    await this.runNode(node, permit);
  }

  /** Dispatches a node, and tries again while the node waits for room under its budget's total. */
  private async dispatch(permit: Permit) {
    const input = { id: this.lineage.id, permit: permit.id, key: randomKey() };
    const reportUnused = async (finishing: Session) => {
      this.lineage = await finishing.api.replannerGet({ id: input.id });
      if (!this.lineage.dispatched) return;
      await finishing.api.replannerDispatch(input); // The repeat succeeds only if the dispatch was this call's own.
      await this.report(finishing, permit, { outcome: "execution_failed" });
    };
    for (let pause = 50; ; pause = Math.min(2 * pause, 2000)) {
      try {
        return await this.session.withdrawing(() => this.session.api.replannerDispatch(input), reportUnused);
      } catch (error) {
        if (!(error instanceof OverBudget)) throw error;
        await this.awaitTopUp(error);
      }
      await this.session.sleep(pause);
    }
  }

  private async awaitTopUp({ problem: { record_id: id, state }, detail }: OverBudget) {
    if (!id) return; // The deposits of metered calls in flight take up the room.
    if (state !== "pending") throw new NotApproved("the top-up was refused", { reason: detail, requestId: id });
    // A request is not found if it has not arrived yet, or if it belongs to another principal.
    const request = await wait(this.session, id).catch(ignore(NotFound));
    if (request?.state === "expired") throw outcomeError("expired", id, detail);
  }

  /** Runs a dispatched node, and reports its outcome whatever the run function throws. */
  private async runNode(node: Schemas["PlanNode"], permit: Permit) {
    const { session } = this;
    this.lineage.dispatched = node.id;
    const began = performance.now();
    const report = { ...(await this.outcomeOf(node)), latency_ms: Math.round(performance.now() - began) };
    try {
      await this.report(session, permit, report);
    } catch (error) {
      const warning = `Reconcile lineage ${this.lineage.id}, which blocks its task`;
      if (session.signal?.aborted)
        await session.finish(finishWithinMs, warning, (finishing) => this.report(finishing, permit, report));
      throw error;
    }
  }

  private async outcomeOf(node: Schemas["PlanNode"]): Promise<Report> {
    const { signal } = this.session;
    this.failure = undefined;
    if (signal?.aborted) return { outcome: "execution_failed" };
    try {
      return { outcome: "success", usage: quantities(await unlessAborted(signal, () => this.step.run(node, { signal }))) };
    } catch (error) {
      this.failure = error;
      return error instanceof NodeFailed
        ? { outcome: error.outcome, usage: quantities(error.usage) }
        : { outcome: "outcome_unknown" };
    }
  }

  private async report(session: Session, permit: Permit, report: Report) {
    const about = { id: this.lineage.id, node: permit.node, permit: permit.id };
    try {
      this.lineage = await session.api.replannerReport({ ...about, ...report });
    } catch (error) {
      if (!(error instanceof Invalid)) return this.throwUnlessMovedOn(session, error);
      this.failure = error; // Usage that cannot be priced must not count as free.
      this.lineage = await session.api.replannerReport({ ...about, outcome: "outcome_unknown" });
    }
  }
}
