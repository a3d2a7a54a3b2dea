"""Opening a request, waiting for it, and collecting its outcome."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any, Literal

from typing_extensions import NotRequired, TypedDict

from . import types
from ._json import dumps, loads
from ._keys import Series, age, fit_key, hash_of, is_recent, last_where, random_key
from ._session import WAIT_MS, Session, log
from .errors import AlreadyResolved, ApiError, Denied, Expired, Gone, Invalid, NotApproved, WrongState, outcome_error

Duration = float | timedelta


class Escalation(TypedDict):
    """Who is asked next when a deadline passes, and how many seconds they have."""

    role: str
    timeout: NotRequired[Duration]


class Terms(TypedDict, total=False):
    """Who must approve a request, and by when. Durations are seconds or timedeltas.

    For an action, the rule set chooses the approvers and the deadline. You may raise its quorum or shorten its timeout.

    data_subject names the person whom the content is about, so that an admin can erase the request. data_subject_from
    names the argument, or the member of the content, that holds that name. An argument that is None names nobody.
    """

    role: str
    quorum: int
    timeout: Duration
    escalate: Sequence[Escalation]
    remind_after: Duration
    priority: Literal["P0", "P1", "P2", "P3"]
    on_behalf_of: str
    editable: bool
    kind: Literal["approve", "review"]
    callback: str
    data_subject: str
    data_subject_from: str


class AskOptions(Terms, total=False):
    """The further fields of a request."""

    continuation: Any
    on_expired: Any
    run_id: str
    branch: str
    distinct_from_previous: bool


@dataclass(frozen=True)
class Approval:
    """A collected approval. Act on its content, which the approver may have edited.

    signers is empty if a rule allowed the action. Only an action has a proof. resumption is the server's whole answer.
    """

    id: str
    content: Any
    signers: list[str]
    comment: str
    edited: bool
    proof: str = field(repr=False)
    resumption: types.Resumption = field(repr=False)


def fields_of(options: Mapping[str, Any]) -> dict[str, Any]:
    """Returns a copy of a caller's options as the API's fields, with durations in milliseconds."""
    fields: dict[str, Any] = {}
    for name, value in options.items():
        if value is None:
            continue
        if name in ("timeout", "remind_after"):
            seconds = value.total_seconds() if isinstance(value, timedelta) else value
            if not 0 < seconds < math.inf:
                raise ValueError(f"{name} must be a positive number of seconds")
            fields[name + "_ms"] = max(1, round(seconds * 1000))
        elif name == "escalate":
            fields[name] = [fields_of(step) for step in value]
        else:
            fields[name] = loads(dumps(value))  # A retry must send the same input, even if the caller changes the value.
    return fields


def with_subject(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the fields with the data subject that data_subject_from points to, in place of that option."""
    resolved = dict(fields)
    name, content = resolved.pop("data_subject_from", None), fields.get("content")
    if name is None:
        return resolved
    if "data_subject" in fields:
        raise ValueError("give data_subject or data_subject_from, and not both")
    value = content.get(name, ...) if isinstance(content, Mapping) else ...
    if value is not None and type(value) not in (str, int):
        detail = f"the argument {name} must name the data subject, as text or a whole number"
        raise ApiError.from_problem({"code": "invalid", "detail": detail, "field": "data_subject"})
    return resolved if value is None else {**resolved, "data_subject": str(value)}


async def ask(session: Session, fields: Mapping[str, Any], key: str | None) -> Approval:
    if key is not None:
        return await _ask_with(session, {**fields, "key": fit_key(key)}, None)
    with session.memory.series(hash_of("ask", fields)) as series:
        wanted, found = await _choose(session, series)
        with series.take(wanted) as number:
            try:
                approval = await _ask_with(session, {**fields, "key": series.key(number)}, found if number == wanted else None)
            except NotApproved:
                series.finish(number)
                raise
            series.finish(number)
            return approval


async def _ask_with(session: Session, fields: Mapping[str, Any], request: types.Request | None) -> Approval:
    """Opens a request unless one is given, waits for it and collects it. An interruption withdraws it."""

    async def withdraw_own(finishing: Session) -> None:
        # An interrupted open may have arrived, or may yet arrive. A repeat finds the same request.
        with suppress(Denied, Gone, Invalid):
            await withdraw(finishing, (request or await finishing.api.approval_open(**fields))["id"], void="run_id" not in fields)

    try:
        request = request or await session.api.approval_open(**fields)
        return await collect(session, await resolution(session, request))
    except BaseException as error:
        await session.withdraw_if_interrupted(error, withdraw_own)
        raise


async def _choose(session: Session, series: Series) -> tuple[int, types.Request | None]:
    """Returns the number for a call without a key, and the request to join if that number has one."""
    number, request = await _last(session, series)
    if request is None or series.is_own(number):
        return number + 1, None
    request = await latest(session, request)
    if series.is_own(number) or _is_spent(request):  # A call of this client may have taken the number in the meantime.
        return number + 1, None
    if "resumed_at" in request:
        detail = (
            f"another process collected the approval of an identical call at {request['resumed_at']}, so the call may "
            f"already have run (request {request['id']}); to repeat it on purpose, give it a key with key= or call_key()"
        )
        raise ApiError.from_problem({"code": "already_resumed", "detail": detail, "record_id": request["id"]})
    return number, request


async def _last(session: Session, series: Series) -> tuple[int, types.Request | None]:
    """Finds the highest number that has been used, and its request unless that is retired. It skips finished numbers."""
    requests: dict[int, types.Request] = {}

    async def is_used(number: int) -> bool:
        try:
            found = (await session.api.approval_list(own_key=series.key(number)))["items"]
        except Gone:
            return True
        if found:
            requests[number] = found[0]
        return bool(found)

    number = await last_where(is_used, series.finished)
    return number, requests.get(number)


def _is_spent(request: types.Request) -> bool:
    """Reports whether an identical call should ask again, and neither join the request nor be refused."""
    ended = request.get("cancellation") or request.get("voided") or {}
    if request["state"] == "denied" or ended.get("by") == request["requester"]:
        return True
    if "resumed_at" not in request:  # An outcome that is stale, lapsed or erased can never be collected.
        lapsed = "resume_by" in request and age(request["resume_by"]) > timedelta(seconds=1)
        return lapsed or "stale_at" in request or "erased_at" in request
    return released_nothing(request) or not is_recent(request["resumed_at"])


def released_nothing(request: types.Request) -> bool:
    """Reports whether a request certainly ended without an approval. An unknown state may have released something."""
    return "voided" in request or request["state"] in ("rejected", "changes_requested", "expired", "cancelled")


def is_open(request: types.Request) -> bool:
    return request["state"] in ("queued", "pending")


async def latest(session: Session, request: types.Request) -> types.Request:
    """Follows a request's escalations to the newest request."""
    while "escalated_to" in request:
        request = await session.api.approval_get(request["escalated_to"])
    return request


async def resolution(session: Session, request: types.Request) -> types.Request:
    """Waits until a request, or the last that it escalates to, is resolved."""
    request = await latest(session, request)
    if is_open(request):
        warnings = "".join(" " + warning["detail"] for warning in request.get("warnings") or ())
        log.warning(
            "Waiting for a person to decide request %s at %s: %r%s", request["id"], session.url, request["title"], warnings
        )
    while is_open(request):
        request = await latest(session, await session.api.approval_get(request["id"], wait_ms=WAIT_MS))
    return request


async def wait(session: Session, request_id: str) -> types.Request:
    return await resolution(session, await session.api.approval_get(request_id))


async def collect(session: Session, request: types.Request) -> Approval:
    """Resumes a resolved request. It returns only if this call has collected an approval."""
    answer = await session.api.approval_resume(request["id"], key=random_key())
    comment = answer["decision"].get("comment", "") if "decision" in answer else ""
    if answer.get("outcome") != "approved":
        raise outcome_error(answer.get("outcome"), request["id"], comment or reason_of(request), answer.get("on_expired"))
    return Approval(
        id=request["id"],
        content=answer.get("content"),
        signers=answer.get("signers") or [],
        comment=comment,
        edited="edited_by" in request,
        proof=answer.get("proof", ""),
        resumption=answer,
    )


def reason_of(request: types.Request) -> str:
    """Returns the reason that a person gave for ending a request, if any."""
    if ended := request.get("cancellation") or request.get("voided"):
        return ended.get("reason", "")
    return request["decision"].get("comment", "") if "decision" in request else ""


async def withdraw(session: Session, request_id: str, *, void: bool) -> None:
    """Cancels a request, or the one that it has escalated to. With void, it also takes back an uncollected approval."""
    reason = "the asker was interrupted"
    request = await latest(session, await session.api.approval_get(request_id))
    if is_open(request):
        with suppress(AlreadyResolved, Expired):
            await session.api.approval_cancel(request["id"], reason=reason)
            return
        request = await session.api.approval_get(request["id"])  # It was decided or escalated at the same moment.
        if "escalated_to" in request:
            await withdraw(session, request["escalated_to"], void=void)
    if void and request["state"] == "approved" and "resumed_at" not in request:
        with suppress(WrongState):
            await session.api.approval_cancel_run(request["run_id"], reason=reason)
