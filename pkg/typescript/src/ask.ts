// Opening a request, waiting for it, and collecting its outcome.
import type { Fields } from "./api.js";
import { AlreadyResolved, Denied, Expired, Gone, Invalid, NotApproved, WrongState } from "./errors.js";
import { isObject, parse, stringify } from "./json.js";
import { ageMs, fitKey, hashOf, isOld, lastWhere, randomKey, type Series } from "./keys.js";
import type { Abortable, Schemas } from "./operation.js";
import { ignore, outcomeError, problemError } from "./refusal.js";
import { waitMs, type Session } from "./session.js";

type Request = Schemas["Request"];

/** Who must approve a request, and by when. For an action, you may only raise the rule's quorum or shorten its timeout. */
export interface Terms {
  role?: string;
  quorum?: number;
  timeoutMs?: number;
  /** Who is asked next when a deadline passes, and how long they have. */
  escalate?: { role: string; timeoutMs?: number }[];
  remindAfterMs?: number;
  priority?: "P0" | "P1" | "P2" | "P3";
  onBehalfOf?: string;
  editable?: boolean;
  kind?: "approve" | "review";
  callback?: string;
  /** The person whom the content is about, so that an admin can erase the request. */
  dataSubject?: string;
  /** The argument, or the member of the content, that holds the data subject. An argument that is null names nobody. */
  dataSubjectFrom?: string;
}

export interface CallOptions extends Abortable {
  /** An idempotency key, which names this one action for ever. Without it, the call is known by all that it asks. */
  key?: string;
}

export interface AskOptions<Content = unknown> extends Terms, CallOptions {
  /** The name of an action in the principal's rule set. */
  action?: string;
  content?: Content;
  continuation?: unknown;
  onExpired?: unknown;
  runId?: string;
  branch?: string;
  distinctFromPrevious?: boolean;
}

/** A collected approval. */
export interface Approval<Content = unknown> {
  /** The request's id. */
  id: string;
  /** What was approved. If the request is editable, a person may have changed it in any way, whatever its type says. */
  content: Content;
  /** Who approved. It is empty if a rule allowed the action. */
  signers: string[];
  comment: string;
  edited: boolean;
  /** The proof of an action, which is empty for any other request. It is not enumerable, so that logs leave it out. */
  proof: string;
  /** The server's whole answer. It is not enumerable. */
  resumption: Schemas["Resumption"];
}

/** Returns a caller's options as the API's fields. They are a copy, because a retry must send the same input. */
export function fieldsOf<Input = Fields>(options: object): Input {
  const fields = Object.entries(options).map(([name, value]) => [
    name.replace(/[A-Z]/g, (letter) => "_" + letter.toLowerCase()),
    name === "escalate" ? value?.map(fieldsOf) : value,
  ]);
  return parse(stringify(Object.fromEntries(fields))) as Input;
}

/** Returns the fields with the data subject that data_subject_from points to, in place of that option. */
export function withSubject({ data_subject_from: name, ...fields }: Fields): Fields {
  if (typeof name !== "string") return fields;
  if (fields.data_subject !== undefined) throw new TypeError("give dataSubject or dataSubjectFrom, and not both");
  const content = parse(stringify(fields.content ?? null));
  const value = isObject(content) ? content[name] : undefined;
  if (value === null) return fields;
  if (typeof value === "string" || typeof value === "bigint" || Number.isInteger(value)) {
    return { ...fields, data_subject: String(value) };
  }
  const detail = `the argument ${name} must name the data subject, as text or a whole number`;
  throw problemError({ code: "invalid", detail, field: "data_subject" });
}

export async function ask(session: Session, fields: Fields, key: string | undefined): Promise<Approval> {
  if (key !== undefined) return askWith(session, { ...fields, key: fitKey(key) });
  return session.memory.withSeries(hashOf("ask", fields), async (series) => {
    const [wanted, found] = await choose(session, series);
    return series.take(wanted, async (number) => {
      try {
        const approval = await askWith(session, { ...fields, key: series.key(number) }, number === wanted ? found : undefined);
        series.finish(number);
        return approval;
      } catch (error) {
        if (error instanceof NotApproved) series.finish(number);
        throw error;
      }
    });
  });
}

/** Opens a request unless one is given, waits for it and collects it. An interruption withdraws it. */
function askWith(session: Session, fields: Fields, request?: Request): Promise<Approval> {
  return session.withdrawing(
    async () => {
      request ??= await session.api.approvalOpen(fields);
      return collect(session, await resolution(session, request));
    },
    async (finishing) => {
      // An interrupted open may have arrived, or may yet arrive. A repeat finds the same request.
      request ??= await finishing.api.approvalOpen(fields).catch(ignore(Denied, Gone, Invalid));
      if (request) await withdraw(finishing, request.id, { voids: !fields.run_id });
    },
  );
}

/** Returns the number for a call without a key, and the request to join if that number has one. */
async function choose(session: Session, series: Series): Promise<[number, Request?]> {
  const [number, first] = await last(session, series);
  if (!first || series.isOwn(number)) return [number + 1];
  const request = await latest(session, first);
  // A call of this client may have taken the number in the meantime.
  if (series.isOwn(number) || isSpent(request)) return [number + 1];
  if (!request.resumed_at) return [number, request];
  const detail =
    `another process collected the approval of an identical call at ${request.resumed_at}, so the call may ` +
    `already have run (request ${request.id}); to repeat it on purpose, give it the option key`;
  throw problemError({ code: "already_resumed", detail, record_id: request.id });
}

/** Finds the highest number that has been used, and its request unless that is retired. It skips finished numbers. */
async function last(session: Session, series: Series): Promise<[number, Request?]> {
  const requests = new Map<number, Request | undefined>();
  async function isUsed(number: number) {
    const page = await session.api.approvalList({ own_key: series.key(number) }).catch(ignore(Gone));
    requests.set(number, page?.items[0]);
    return !page || page.items.length > 0;
  }
  const number = await lastWhere(isUsed, series.finished);
  return [number, requests.get(number)];
}

/** Reports whether an identical call should ask again, and neither join the request nor be refused. */
function isSpent(request: Request): boolean {
  if (request.state === "denied" || (request.cancellation ?? request.voided)?.by === request.requester) return true;
  // An outcome that is stale, lapsed or erased can never be collected.
  const lapsed = request.resume_by && ageMs(request.resume_by) > 1000;
  if (!request.resumed_at) return Boolean(lapsed || request.stale_at || request.erased_at);
  return releasedNothing(request) || isOld(request.resumed_at);
}

/** Reports whether a request certainly ended without an approval. An unknown state may have released something. */
export function releasedNothing(request: Request): boolean {
  return Boolean(request.voided) || ["rejected", "changes_requested", "expired", "cancelled"].includes(request.state);
}

export function isOpen(request: Request): boolean {
  return request.state === "queued" || request.state === "pending";
}

/** Follows a request's escalations to the newest request. */
export async function latest(session: Session, request: Request): Promise<Request> {
  while (request.escalated_to) request = await session.api.approvalGet({ id: request.escalated_to });
  return request;
}

/** Waits until a request, or the last that it escalates to, is resolved. */
export async function resolution(session: Session, first: Request): Promise<Request> {
  let request = await latest(session, first);
  if (isOpen(request)) {
    const warnings = (request.warnings ?? []).map((warning) => " " + warning.detail).join("");
    session.log(
      `Waiting for a person to decide request ${request.id} at ${session.url}: ${JSON.stringify(request.title)}${warnings}`,
    );
  }
  while (isOpen(request)) request = await latest(session, await session.api.approvalGet({ id: request.id, wait_ms: waitMs }));
  return request;
}

export async function wait(session: Session, id: string): Promise<Request> {
  return resolution(session, await session.api.approvalGet({ id }));
}

/** Resumes a resolved request. It returns only if this call has collected an approval. */
export async function collect(session: Session, request: Request): Promise<Approval> {
  const { id } = request;
  const resumption = await session.api.approvalResume({ id, key: randomKey() });
  const { outcome, content, signers, proof = "" } = resumption;
  const comment = resumption.decision?.comment ?? "";
  if (outcome !== "approved") throw outcomeError(outcome, id, comment || reasonOf(request), resumption.on_expired);
  const approval = { id, content, signers: signers ?? [], comment, edited: Boolean(request.edited_by), proof, resumption };
  return Object.defineProperties(approval, { proof: { enumerable: false }, resumption: { enumerable: false } });
}

/** Returns the reason that a person gave for ending a request, if any. */
export function reasonOf(request: Request): string {
  const ended = request.cancellation ?? request.voided;
  return (ended ? ended.reason : request.decision?.comment) ?? "";
}

/** Cancels a request, or the one that it has escalated to. With voids, it also takes back an uncollected approval. */
export async function withdraw(session: Session, id: string, { voids }: { voids: boolean }): Promise<void> {
  const reason = "the asker was interrupted";
  let request = await latest(session, await session.api.approvalGet({ id }));
  if (isOpen(request)) {
    if (await session.api.approvalCancel({ id: request.id, reason }).catch(ignore(AlreadyResolved, Expired))) return;
    request = await session.api.approvalGet({ id: request.id }); // It was decided or escalated at the same moment.
    if (request.escalated_to) return withdraw(session, request.escalated_to, { voids });
  }
  if (voids && request.state === "approved" && !request.resumed_at) {
    await session.api.approvalCancelRun({ id: request.run_id, reason }).catch(ignore(WrongState));
  }
}
