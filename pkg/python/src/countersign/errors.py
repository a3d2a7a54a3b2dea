"""The exceptions of this package. The package itself exports all of them."""

from collections.abc import Mapping
from typing import Any, ClassVar


class CountersignError(Exception):
    """The base class of this package's exceptions."""


class NotConfigured(CountersignError):
    """The token or the URL is missing or malformed."""


class UnexpectedAnswer(CountersignError):
    """Something other than a Countersign server seems to have answered, such as a proxy that redirects."""


class NotApproved(CountersignError):
    """Nothing was released, so do not act. An outcome that this package does not know raises this class itself.

    reason is what the person or the rule said, or is empty. on_expired is the value that an expired request stored.
    """

    reason = ""
    request_id = ""
    on_expired: Any = None

    def __init__(self, message: str, *, reason: str = "", request_id: str = "", on_expired: Any = None) -> None:
        Exception.__init__(self, f"{message}: {reason}" if reason else message)
        self.reason, self.request_id, self.on_expired = reason, request_id, on_expired


class Rejected(NotApproved):
    """A person rejected the request."""


class ChangesRequested(NotApproved):
    """A person sent the request or the draft back for changes."""


class Cancelled(NotApproved):
    """The request was cancelled, or its run ended before the approval was collected."""


class UnfitArguments(NotApproved):
    """The approved arguments do not fit the gated function, so it did not run."""


class ApiError(CountersignError):
    """The server refused a call. An error code that this package does not know raises this class itself.

    problem is the whole answer, in which field, record_id and state can say more.
    """

    code = ""
    detail = ""
    problem: Mapping[str, Any] = {}
    _by_code: ClassVar[dict[str, type["ApiError"]]] = {}

    def __init_subclass__(cls) -> None:
        ApiError._by_code.setdefault(cls.code, cls)

    @staticmethod
    def from_problem(problem: Mapping[str, Any]) -> "ApiError":
        """Returns the exception for a problem object."""
        code, detail = problem["code"], problem.get("detail", "")
        error = ApiError._by_code.get(code, ApiError)(f"{code}: {detail}")
        error.code, error.detail, error.problem = code, detail, problem
        if isinstance(error, NotApproved):
            error.reason, error.request_id = detail, problem.get("record_id", "")
        return error


class Expired(NotApproved, ApiError):
    """Nobody decided before the deadline, or a proof or a permit has expired."""

    code = "expired"


class Denied(NotApproved, ApiError):
    """The principal's rule set denies the action."""

    code = "denied"


class Invalid(ApiError):
    """The input is not valid. Nothing was changed."""

    code = "invalid"


class Unauthenticated(ApiError):
    """The token is wrong, or it has expired or been replaced or revoked."""

    code = "unauthenticated"


class OverBudget(ApiError):
    """A dispatch would pass its budget's total."""

    code = "over_budget"


class Forbidden(ApiError):
    """The principal's kind, roles or part in the record do not allow the call."""

    code = "forbidden"


class NotFound(ApiError):
    """The record does not exist, or the principal may not see it."""

    code = "not_found"


class Stale(ApiError):
    """A digest, a revision or evidence is out of date, or the rules have changed since the approval."""

    code = "stale"


class AlreadyResolved(ApiError):
    """The request has already been resolved in another way."""

    code = "already_resolved"


class NotResolved(ApiError):
    """The request has not been resolved yet."""

    code = "not_resolved"


class AlreadyResumed(ApiError):
    """Another call has collected the outcome and may have acted, so do not act."""

    code = "already_resumed"


class AlreadyRedeemed(ApiError):
    """Another call has redeemed the proof and may have acted, so do not act."""

    code = "already_redeemed"


class Gone(ApiError):
    """The record that the id or key named has been erased or retired. What it asked for may have happened, so do not act."""

    code = "gone"


class KeyConflict(ApiError):
    """The key was already used with different input."""

    code = "key_conflict"


class WrongState(ApiError):
    """The record's current state does not allow the call."""

    code = "wrong_state"


class ClaimActive(ApiError):
    """A message on the slot is claimed, is being sent, or has an unknown delivery."""

    code = "claim_active"


class BaselineRefused(ApiError):
    """The counterparty has a contract."""

    code = "baseline_refused"


class NoQualifiedPlan(ApiError):
    """Every proposal was rejected. problem["rejected"] lists the reasons."""

    code = "no_qualified_plan"


class LimitReached(ApiError):
    """The record has reached one of its limits, such as the number of edits or replans."""

    code = "limit_reached"


class TooLarge(ApiError):
    """The input or the answer exceeds a size limit."""

    code = "too_large"


class CapacityExceeded(ApiError):
    """A server-wide limit, or the principal's share of it, has been reached."""

    code = "capacity_exceeded"


class RateLimited(ApiError):
    """The principal has exceeded one of its own limits."""

    code = "rate_limited"


class Unavailable(ApiError):
    """The server did not confirm the call, which may or may not have taken effect. Repeat it with the same key."""

    code = "unavailable"


class DeliveryError(CountersignError):
    """A message has no receipt. obligation is its record."""

    def __init__(self, message: str, *, obligation: Mapping[str, Any] | None = None) -> None:
        super().__init__(message)
        self.obligation = obligation or {}


class NotSent(DeliveryError):
    """The message was not sent: its draft was replaced, revoked or too late, or the provider refused it."""


class DeliveryUnknown(DeliveryError):
    """The message may have been sent. Leave it to a person, and do not send it again."""


class InvalidCallback(CountersignError):
    """A callback is not signed with the secret, or its timestamp is too far from the present."""


class InvalidProof(CountersignError):
    """A proof is malformed, altered or expired, or is for another action or rule set."""


class UnknownProofKey(InvalidProof):
    """None of the keys signed the proof. The server may have rotated its key, so fetch the keys again and retry once."""


class NodeFailed(CountersignError):
    """The base class of the exceptions with which a step's run function says how a node failed, and what it used."""

    outcome: ClassVar[str] = "outcome_unknown"

    def __init__(self, message: str = "", *, usage: Mapping[str, Any] | None = None) -> None:
        super().__init__(message)
        self.usage = usage


class ExecutionFailed(NodeFailed):
    """The node ran and failed."""

    outcome = "execution_failed"


class ValidationFailed(NodeFailed):
    """The node's result failed its checks."""

    outcome = "validation_failed"


class CandidateUnavailable(NodeFailed):
    """The node's candidate could not be used."""

    outcome = "candidate_unavailable"


class OutcomeUnknown(CountersignError):
    """A node may have taken effect. Its task is blocked until a host or an operator reconciles the lineage."""


class NoProposal(CountersignError):
    """A step's propose function returned no proposal that can be tried."""


_OUTCOMES: dict[str, type[NotApproved]] = {
    "rejected": Rejected,
    "changes_requested": ChangesRequested,
    "expired": Expired,
    "cancelled": Cancelled,
    "denied": Denied,
}


def outcome_error(outcome: object, request_id: str, reason: str = "", on_expired: Any = None) -> NotApproved:
    """Returns the exception for a request that ended with any outcome but an approval."""
    kind = _OUTCOMES.get(str(outcome), NotApproved)
    return kind(f"request {request_id} ended as {outcome}", reason=reason, request_id=request_id, on_expired=on_expired)
