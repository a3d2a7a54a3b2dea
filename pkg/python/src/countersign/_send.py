"""Filing a draft, and waiting until it has been sent."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal

from typing_extensions import TypedDict

from . import types
from ._ask import fields_of, reason_of, wait, withdraw
from ._keys import Series, fit_key, hash_of, is_recent, last_where
from ._session import WAIT_MS, Session
from .errors import CountersignError, DeliveryUnknown, Gone, Invalid, NotApproved, NotSent, outcome_error


class DraftOptions(TypedDict, total=False):
    """The further fields of a draft. The platform is local by default, and the counterparty is the channel."""

    counterparty: str
    platform: str
    thread: str
    subject: str
    cc: Sequence[str]
    bcc: Sequence[str]
    reply_to: str
    format: Literal["text", "markdown"]
    attachments: Sequence[types.AttachmentInput]
    summary: str
    context: str
    priority: Literal["P0", "P1", "P2", "P3"]
    origin_user: str
    data_subject: str
    send_by: str
    auto_send_after: str
    signal_obligation_id: str
    force_despite_signed_contract: bool


def draft_of(channel: str, text: str, options: Mapping[str, Any]) -> dict[str, Any]:
    fields = fields_of(options)
    destination = {"platform": fields.pop("platform", "local"), "channel": channel}
    if "thread" in fields:
        destination["thread"] = fields.pop("thread")
    return {"counterparty": channel, "destination": destination, "text": text, **fields}


async def send(session: Session, draft: Mapping[str, Any], key: str | None, *, waits: bool) -> types.Obligation:
    """Files a draft and, if it waits, returns the obligation once it has been sent."""
    filed: Mapping[str, Any] = {}  # The input of the filing that an interruption must withdraw.

    async def file(key: str) -> types.Filing:
        nonlocal filed
        filed = {**draft, "key": key}
        return await session.api.delivery_file(**filed)

    async def finish(filing: types.Filing) -> types.Obligation:
        if _was_replaced(filing, draft):
            raise _replaced(filing)
        return await _sent(session, filing) if waits else filing

    async def withdraw_own(finishing: Session) -> None:
        with suppress(Gone, Invalid):
            filing = await finishing.api.delivery_file(**filed)  # A repeat finds the same draft.
            if not _was_replaced(filing, draft):
                await withdraw(finishing, filing["approval_id"], void=False)

    try:
        if key is not None:
            return await finish(await file(fit_key(key)))
        with session.memory.series(hash_of("send", draft)) as series:
            while True:
                with series.take(0) as number:
                    try:
                        filing = await file(series.key(number))
                    except Gone:
                        last = await _last_forgotten(session, series, number)
                        if last < number:
                            raise
                        series.finish(last)
                        continue
                    if await _is_spent(session, filing, draft):
                        series.finish(number)
                        continue
                    try:
                        obligation = await finish(filing)
                    except (NotApproved, NotSent):
                        series.finish(number)
                        raise
                    series.finish(number)
                    return obligation
    except BaseException as error:
        if filed:
            await session.withdraw_if_interrupted(error, withdraw_own)
        raise


async def _last_forgotten(session: Session, series: Series, first: int) -> int:
    """Returns the last number of the run from first whose drafts are retired, or are erased and too old to be repeated."""

    async def is_forgotten(number: int) -> bool:
        try:
            found = (await session.api.delivery_list(own_key=series.key(number)))["items"]
        except Gone:
            return True
        return any("erased_at" in each and not is_recent(each["updated_at"]) for each in found)

    return await last_where(is_forgotten, first - 1)


def _was_replaced(filing: types.Filing, draft: Mapping[str, Any]) -> bool:
    """Reports whether a later filing has replaced the draft. A repeated filing returns the obligation's newest draft."""
    if filing["epoch"] == 1:
        return False

    def visible(text: str) -> str:  # The server removes control characters and some white space.
        return "".join(each for each in text if each.isprintable() and not each.isspace())

    text = filing.get("filed_text", filing.get("text", ""))
    subject = filing.get("filed_subject", "") if "filed_text" in filing else filing.get("subject", "")
    same = visible(text) == visible(draft["text"]) and visible(subject) == visible(draft.get("subject", ""))
    return not (filing["refiled"] and same)


def _replaced(obligation: types.Obligation) -> NotSent:
    return NotSent(
        f"a later filing for the same channel replaced the draft of obligation {obligation['id']}", obligation=obligation
    )


async def _is_spent(session: Session, filing: types.Filing, draft: Mapping[str, Any]) -> bool:
    """Reports whether an identical message without a key is a new message, and not a repeat of this filing."""
    if _was_replaced(filing, draft):
        return True
    if _is_settled(filing) and not _is_unknown(filing) and not is_recent(filing["updated_at"]):
        return True
    if filing["state"] not in ("drafted", "closed"):
        return False
    request = await session.api.approval_get(filing["approval_id"])
    return request.get("cancellation", {}).get("by") == filing["owner"]


def _is_unknown(obligation: types.Obligation) -> bool:
    return obligation["state"] == "approved" and "claim" in obligation and obligation["claim"]["state"] == "unknown"


def _is_settled(obligation: types.Obligation) -> bool:
    if obligation["state"] == "drafted":
        return "decision" in obligation
    return obligation["state"] != "approved" or _is_unknown(obligation)


async def _sent(session: Session, obligation: types.Obligation) -> types.Obligation:
    request_id = obligation["approval_id"]
    # The wait for the request ends when the draft is replaced, and a wait for the obligation does not.
    request = await wait(session, request_id)
    obligation = await session.api.delivery_get(obligation["id"])
    while not _is_settled(obligation) and obligation["approval_id"] == request_id:
        obligation = await session.api.delivery_get(obligation["id"], wait_ms=WAIT_MS)
    if obligation["approval_id"] != request_id:
        raise _replaced(obligation)
    if obligation["state"] == "sent":
        return obligation
    raise _why_not_sent(obligation, request)


def _why_not_sent(obligation: types.Obligation, request: types.Request) -> CountersignError:
    closed = obligation.get("closed_reason")
    if request["state"] in ("rejected", "changes_requested", "cancelled") and closed in (None, "cancelled"):
        return outcome_error(request["state"], request["id"], reason_of(request))
    if closed in ("revoked", "claim_cancelled", "send_by_passed", "no_snapshot", "failed", "cancelled"):
        return NotSent(f"obligation {obligation['id']} was closed as {closed}", obligation=obligation)
    # An abandoned message, or one in a state that this package does not know, may have been sent.
    message = f"the message of obligation {obligation['id']} may have been sent; a person must check, so do not send it again"
    return DeliveryUnknown(message, obligation=obligation)
