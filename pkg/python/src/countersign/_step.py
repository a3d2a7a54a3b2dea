"""Running one step of a task under a budget."""

import inspect
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal, localcontext
from typing import Any, cast

from typing_extensions import TypedDict

from . import types
from ._ask import fields_of, wait
from ._keys import fit_key, random_key
from ._session import WAIT_MS, Session, log
from ._transport import Blocking
from .errors import (
    ApiError,
    Cancelled,
    CountersignError,
    Expired,
    Invalid,
    NodeFailed,
    NoProposal,
    NotApproved,
    NotFound,
    OutcomeUnknown,
    OverBudget,
    Stale,
    WrongState,
    outcome_error,
)

Usage = Mapping[str, int | float | str | Decimal]

_FINISH_WITHIN = 15  # The seconds for which an interrupted step keeps trying to record what happened.


@dataclass(frozen=True)
class Setback:
    """Why a step needs another plan. After a failure, node names the node that failed."""

    trigger: str
    lineage: types.Lineage
    error: BaseException | None
    node: str = ""


Propose = Callable[[Setback | None], Sequence[types.Proposal]]
Run = Callable[[types.PlanNode], Usage | None]
AsyncPropose = Callable[[Setback | None], Sequence[types.Proposal] | Awaitable[Sequence[types.Proposal]]]
AsyncRun = Callable[[types.PlanNode], Usage | Awaitable[Usage | None] | None]


class StepOptions(TypedDict, total=False):
    """The further fields with which a lineage is started."""

    catalogue: str
    policy: str
    scope_revision: int
    requirements: types.Requirements
    justification: str
    max_attempts: int
    max_replans: int
    data_subject: str


@dataclass(frozen=True)
class Try:
    """One candidate of in_order, with its estimated usage at the 95th percentile and its probability of success."""

    candidate: str
    usage: Usage
    success: float | str | Decimal = "0.9"


def in_order(id: str, *tries: Try) -> types.Proposal:
    """Returns a proposal that tries each candidate in turn, and moves on after any failure. Its nodes are try-1, try-2..."""
    nodes = []
    for number, attempt in enumerate(tries, 1):
        following = {"next": f"try-{number + 1}"} if number < len(tries) else {}
        success = Decimal(str(attempt.success))
        outcomes = [{"code": "success", "probability": f"{success:f}"}]
        # All failures lead to the same node, so the way that their probability is divided does not affect the cost.
        for code, parts in (("execution_failed", 2), ("validation_failed", 4), ("candidate_unavailable", 4)):
            with localcontext() as exact:
                exact.prec = 100
                outcomes.append({"code": code, "probability": f"{(1 - success) / parts:f}", **following})
        role = "primary" if number == 1 else "fallback"
        usage = _quantities(attempt.usage)
        nodes.append({"id": f"try-{number}", "role": role, "candidate": attempt.candidate, "usage": usage, "outcomes": outcomes})
    return cast("types.Proposal", {"id": id, "root": "try-1", "nodes": nodes})


def _quantities(usage: Usage | None) -> dict[str, str]:
    if not isinstance(usage, Mapping | None):
        raise TypeError(f"the usage must be a dict of quantities or None, and is a {type(usage).__name__}")
    return {name: str(quantity) for name, quantity in (usage or {}).items()}


class Stepper:
    """The state of one call of run_step."""

    lineage: types.Lineage

    def __init__(self, session: Session, propose: AsyncPropose, run: AsyncRun) -> None:
        self._session, self._propose, self._run = session, propose, run
        self._justification: str | None = None
        self._failure: BaseException | None = None  # The exception of the last node that was run.

    async def run_step(self, budget: str, task: str, key: str | None, options: Mapping[str, Any]) -> types.Lineage:
        fields: dict[str, Any] = {"budget": budget, "task_fingerprint": task, "scope_revision": 0, **fields_of(options)}
        self._justification = options.get("justification")
        fields["key"] = random_key() if key is None else fit_key(key)
        fields["proposals"] = list(await self._call(self._propose, None) or ())
        if not fields["proposals"]:
            raise NoProposal("propose returned no proposal to try")

        async def cancel_started(finishing: Session) -> None:
            self.lineage = await finishing.api.replanner_start(**fields)  # A repeat finds the same lineage.
            await self._cancel()

        try:
            self.lineage = await self._session.api.replanner_start(**fields)
        except BaseException as error:
            await self._session.withdraw_if_interrupted(error, cancel_started)
            raise
        try:
            while self.lineage["state"] == "active":
                await self._advance()
        except BaseException as error:
            if not isinstance(error, GeneratorExit):
                await self._cancel()
            raise
        return self._result()

    async def _call(self, function: Callable[[Any], Any], argument: Any) -> Any:
        result = function(argument)
        if inspect.iscoroutine(result) and isinstance(self._session.transport, Blocking):
            result.close()
            raise TypeError("Countersign.run_step cannot await a function; use AsyncCountersign")
        return await result if inspect.isawaitable(result) else result

    def _result(self) -> types.Lineage:
        id, state = self.lineage["id"], self.lineage["state"]
        if "reconciliation" in self.lineage:
            outcome = self.lineage["reconciliation"]["outcome"]
            raise OutcomeUnknown(f"lineage {id} has been reconciled as {outcome}; to run the step again, give it another key")
        if state == "cancelled":
            raise Cancelled(f"lineage {id} was cancelled", reason=self.lineage.get("cancellation", {}).get("reason", ""))
        if state != "completed":
            raise OutcomeUnknown(f"the outcome is unknown, and lineage {id} is {state}; reconcile it") from self._failure
        return self.lineage

    async def _cancel(self) -> None:
        """Cancels a lineage that an error has left active, because it would block its task."""
        if self.lineage["state"] != "active" or "dispatched" in self.lineage:
            return
        with self._session.finishing(_FINISH_WITHIN) as session:
            try:
                self.lineage = await session.api.replanner_cancel(self.lineage["id"], reason="its runner stopped")
            except CountersignError as error:
                log.warning("Cancel lineage %s, which blocks its task: %s", self.lineage["id"], error)

    async def _advance(self) -> None:
        """Does the one thing that an active lineage needs next."""
        lineage, authority = self.lineage, self.lineage["authority"]
        if "dispatched" in lineage:
            detail = (
                f"another process dispatched node {lineage['dispatched']} of lineage {lineage['id']}; "
                "if it has died, cancel the lineage and reconcile it"
            )
            raise ApiError.from_problem({"code": "wrong_state", "detail": detail, "record_id": lineage["id"]})
        if authority["status"] == "approval_required":
            log.warning("Waiting for a person to approve the plan of lineage %s at %s", lineage["id"], self._session.url)
            while self.lineage["state"] == "active" and self.lineage["authority"]["status"] == "approval_required":
                self.lineage = await self._session.api.replanner_get(lineage["id"], wait_ms=WAIT_MS)
        elif not authority["dispatch_authorized"]:
            await self._after_refusal(authority)
        elif "next_node" not in lineage:
            last = ((lineage["attempts"] or [])[-1]["steps"] or [])[-1]
            await self._replan(Setback(last["outcome"], lineage, self._failure, last["node"]))
        else:
            await self._run_next()

    async def _after_refusal(self, authority: types.Authority) -> None:
        reason = authority.get("reason")
        if reason == "budget_expired":
            raise NotApproved(f"the budget {self.lineage['budget']} is past its valid_until")
        if reason == "stale_evidence":
            stale = ApiError.from_problem({"code": "stale", "detail": "the evidence for the plan is out of date"})
            await self._replan(Setback("stale_evidence", self.lineage, stale))
            return
        gates = (self.lineage["attempts"] or [])[-1].get("gates") or ()
        request_id = next((gate["approval_id"] for gate in gates if gate["state"] == reason), "")
        await self._replan(Setback("authority_refused", self.lineage, outcome_error(reason, request_id)))

    async def _replan(self, setback: Setback) -> None:
        lineage = self.lineage
        proposals = [each for each in await self._call(self._propose, setback) or () if not self._was_refused(each["id"])]
        if not proposals and isinstance(setback.error, NotApproved):
            raise setback.error
        if not proposals:
            raise NoProposal(f"propose returned no proposal to try after {setback.trigger}") from setback.error
        fields: dict[str, Any] = {"head": lineage["head"], "scope_revision": lineage["scope_revision"], "key": random_key()}
        fields |= {"trigger": setback.trigger, "node": setback.node or None, "proposals": proposals}
        fields["justification"] = self._justification
        try:
            self.lineage = await self._session.api.replanner_replan(lineage["id"], **fields)
        except (Stale, WrongState) as error:
            await self._raise_unless_moved_on(error)

    def _was_refused(self, plan_id: str) -> bool:
        """Reports whether people did not approve a plan with that id. It reads the lineage, so it survives a restart."""
        attempts = [attempt for attempt in self.lineage.get("attempts") or () if attempt["plan_id"] == plan_id]
        states = {gate["state"] for attempt in attempts for gate in attempt.get("gates") or ()}
        return bool(states - {"pending", "approved", "superseded", "stale"})

    async def _has_moved_on(self) -> bool:
        """Reads the lineage again, and reports whether somebody else has changed its plan or its next node."""
        before = self.lineage
        self.lineage = await self._session.api.replanner_get(before["id"])
        return (self.lineage["head"], self.lineage.get("next_node")) != (before["head"], before.get("next_node"))

    async def _raise_unless_moved_on(self, error: ApiError) -> None:
        if not await self._has_moved_on():
            raise error

    async def _run_next(self) -> None:
        try:
            permit = await self._session.api.replanner_permit(self.lineage["id"])
            # The permit is for the current plan, which must still be the plan whose node is about to run.
            if await self._has_moved_on() or self.lineage.get("next_node") != permit["node"]:
                return
            node = next(node for node in self.lineage["plan"]["nodes"] or () if node["id"] == permit["node"])
            await self._dispatch(permit)
        except ApiError as error:
            if isinstance(error, Expired) and error.problem:
                return  # The permit has expired and nothing else is wrong, so the next turn gets a new one.
            if "trigger" in error.problem:
                await self._replan(Setback(error.problem["trigger"], self.lineage, error))
            elif isinstance(error, Stale | WrongState):
                await self._raise_unless_moved_on(error)
            else:
                raise
        else:
            await self._run_node(node, permit)

    async def _dispatch(self, permit: types.Permit) -> None:
        """Dispatches a node, and tries again while the node waits for room under its budget's total."""
        id, key, pause = self.lineage["id"], random_key(), 0.05

        async def report_unused(finishing: Session) -> None:
            self.lineage = await finishing.api.replanner_get(id)
            if "dispatched" in self.lineage:  # The repeat succeeds only if the dispatch was this call's own.
                await finishing.api.replanner_dispatch(id, permit=permit["id"], key=key)
                await self._report(finishing, permit, {"outcome": "execution_failed"})

        while True:
            try:
                await self._session.api.replanner_dispatch(id, permit=permit["id"], key=key)
                return
            except OverBudget as error:
                await self._await_top_up(error)
            except BaseException as error:
                await self._session.withdraw_if_interrupted(error, report_unused)
                raise
            await self._session.transport.sleep(pause)
            pause = min(2 * pause, 2)

    async def _await_top_up(self, refusal: OverBudget) -> None:
        request_id = refusal.problem.get("record_id")
        if not request_id:  # The deposits of metered calls in flight take up the room.
            return
        if refusal.problem.get("state") != "pending":
            raise NotApproved("the top-up was refused", reason=refusal.detail, request_id=request_id) from refusal
        with suppress(NotFound):  # The request has not arrived yet, or belongs to another principal.
            if (await wait(self._session, request_id))["state"] == "expired":
                raise outcome_error("expired", request_id, refusal.detail) from refusal

    async def _run_node(self, node: types.PlanNode, permit: types.Permit) -> None:
        """Runs a dispatched node, and reports its outcome whatever the run function raises."""
        self.lineage["dispatched"], self._failure = node["id"], None
        report: dict[str, Any] = {"outcome": "outcome_unknown"}
        began = time.monotonic()
        try:
            try:
                report = {"usage": _quantities(await self._call(self._run, node)), "outcome": "success"}
            except Exception as error:
                self._failure = error
                if isinstance(error, NodeFailed):
                    report = {"usage": _quantities(error.usage), "outcome": error.outcome}
            report["latency_ms"] = round((time.monotonic() - began) * 1000)
            await self._report(self._session, permit, report)
        except BaseException as error:
            if not isinstance(error, CountersignError | GeneratorExit):
                with self._session.finishing(_FINISH_WITHIN) as finishing, suppress(CountersignError):
                    await self._report(finishing, permit, report)
            raise

    async def _report(self, session: Session, permit: types.Permit, report: Mapping[str, Any]) -> None:
        id, node = self.lineage["id"], permit["node"]
        try:
            self.lineage = await session.api.replanner_report(id, node=node, permit=permit["id"], **report)
        except Invalid as error:  # Usage that cannot be priced must not count as free.
            self._failure = error
            self.lineage = await session.api.replanner_report(id, node=node, permit=permit["id"], outcome="outcome_unknown")
        except (Stale, WrongState) as error:
            await self._raise_unless_moved_on(error)
