// Filing a draft, and waiting until it has been sent.
import { fieldsOf, reasonOf, wait, withdraw, type CallOptions } from "./ask.js";
import { DeliveryUnknown, Gone, Invalid, NotApproved, NotSent } from "./errors.js";
import { fitKey, hashOf, isOld, lastWhere, type Series } from "./keys.js";
import type { Schemas } from "./operation.js";
import { ignore, outcomeError } from "./refusal.js";
import { waitMs, type Session } from "./session.js";

type Draft = Schemas["FileInput"];
type Filing = Schemas["Filing"];
type Obligation = Schemas["Obligation"];

export interface SendOptions extends CallOptions {
  /** With false, the call returns the obligation as soon as it is filed. */
  wait?: boolean;
  /** The default is the channel. */
  counterparty?: string;
  /** The default is local. */
  platform?: string;
  thread?: string;
  subject?: string;
  cc?: string[];
  bcc?: string[];
  replyTo?: string;
  format?: "text" | "markdown";
  attachments?: Schemas["AttachmentInput"][];
  summary?: string;
  context?: string;
  priority?: "P0" | "P1" | "P2" | "P3";
  originUser?: string;
  /** The person whom the message is about, so that an admin can erase it. */
  dataSubject?: string;
  sendBy?: string;
  autoSendAfter?: string;
  signalObligationId?: string;
  forceDespiteSignedContract?: boolean;
}

export function send(session: Session, channel: string, text: string, options: Omit<SendOptions, "signal">): Promise<Obligation> {
  const { key, wait: waits = true, platform = "local", thread, counterparty = channel, ...more } = options;
  const draft = fieldsOf<Draft>({ ...more, counterparty, destination: { platform, channel, thread }, text });
  let filed: Draft | undefined; // The input of the filing that an interruption must withdraw.

  function file(key: string) {
    filed = { ...draft, key };
    return session.api.deliveryFile(filed);
  }

  async function finish(filing: Filing): Promise<Obligation> {
    if (wasReplaced(filing, draft)) throw replaced(filing);
    return waits ? sent(session, filing) : filing;
  }

  async function flow() {
    if (key !== undefined) return finish(await file(fitKey(key)));
    return session.memory.withSeries(hashOf("send", draft), async (series) => {
      let obligation;
      while (!obligation) {
        obligation = await series.take(0, async (number) => {
          try {
            const filing = await file(series.key(number)).catch((error) => skipForgotten(session, series, number, error));
            if (!filing) return undefined;
            const result = (await isSpent(session, filing, draft)) ? undefined : await finish(filing);
            series.finish(number);
            return result;
          } catch (error) {
            if (error instanceof NotApproved || error instanceof NotSent) series.finish(number);
            throw error;
          }
        });
      }
      return obligation;
    });
  }

  return session.withdrawing(flow, async (finishing) => {
    // A repeat finds the same draft.
    const filing = filed && (await finishing.api.deliveryFile(filed).catch(ignore(Gone, Invalid)));
    if (filing && !wasReplaced(filing, draft)) await withdraw(finishing, requestOf(filing), { voids: false });
  });
}

/**
 * Handles the error of the filing with the number first. It finishes the run of numbers from there whose drafts are
 * retired, or are erased and too old to be repeated. It throws the error if there are none.
 */
async function skipForgotten(session: Session, series: Series, first: number, error: unknown): Promise<undefined> {
  if (!(error instanceof Gone)) throw error;
  async function isForgotten(number: number) {
    const page = await session.api.deliveryList({ own_key: series.key(number) }).catch(ignore(Gone));
    return !page || page.items.some((each) => each.erased_at && isOld(each.updated_at));
  }
  const last = await lastWhere(isForgotten, first - 1);
  if (last < first) throw error;
  series.finish(last);
}

function requestOf(obligation: Obligation): string {
  return obligation.approval_id ?? "";
}

/** Reports whether a later filing has replaced the draft. A repeated filing returns the obligation's newest draft. */
function wasReplaced(filing: Filing, draft: Draft): boolean {
  if (filing.epoch === 1) return false;
  const visible = (text = "") => text.replace(/[\p{C}\p{Z}]/gu, ""); // The server removes control characters and some white space.
  const [text, subject] =
    filing.filed_text === undefined ? [filing.text, filing.subject] : [filing.filed_text, filing.filed_subject];
  return !(filing.refiled && visible(text) === visible(draft.text) && visible(subject) === visible(draft.subject));
}

function replaced(obligation: Obligation) {
  return new NotSent(`a later filing for the same channel replaced the draft of obligation ${obligation.id}`, obligation);
}

/** Reports whether an identical message without a key is a new message, and not a repeat of this filing. */
async function isSpent(session: Session, filing: Filing, draft: Draft): Promise<boolean> {
  if (wasReplaced(filing, draft)) return true;
  if (isSettled(filing) && !isUnknown(filing) && isOld(filing.updated_at)) return true;
  if (filing.state !== "drafted" && filing.state !== "closed") return false;
  const request = await session.api.approvalGet({ id: requestOf(filing) });
  return request.cancellation?.by === filing.owner;
}

function isUnknown(obligation: Obligation): boolean {
  return obligation.state === "approved" && obligation.claim?.state === "unknown";
}

function isSettled(obligation: Obligation): boolean {
  if (obligation.state === "drafted") return obligation.decision !== undefined;
  return obligation.state !== "approved" || isUnknown(obligation);
}

async function sent(session: Session, filing: Filing): Promise<Obligation> {
  const [id, requestId] = [filing.id, requestOf(filing)];
  // The wait for the request ends when the draft is replaced, and a wait for the obligation does not.
  const request = await wait(session, requestId);
  let obligation = await session.api.deliveryGet({ id });
  while (!isSettled(obligation) && requestOf(obligation) === requestId)
    obligation = await session.api.deliveryGet({ id, wait_ms: waitMs });
  if (requestOf(obligation) !== requestId) throw replaced(obligation);
  if (obligation.state === "sent") return obligation;
  throw whyNotSent(obligation, request);
}

function whyNotSent(obligation: Obligation, request: Schemas["Request"]): Error {
  const closed = obligation.closed_reason ?? "";
  if (["rejected", "changes_requested", "cancelled"].includes(request.state) && ["", "cancelled"].includes(closed)) {
    return outcomeError(request.state, request.id, reasonOf(request));
  }
  if (["revoked", "claim_cancelled", "send_by_passed", "no_snapshot", "failed", "cancelled"].includes(closed)) {
    return new NotSent(`obligation ${obligation.id} was closed as ${closed}`, obligation);
  }
  // An abandoned message, or one in a state that this package does not know, may have been sent.
  const message = `the message of obligation ${obligation.id} may have been sent; a person must check, so do not send it again`;
  return new DeliveryUnknown(message, obligation);
}
