"""What the adapters have in common: asking about a model's tool call, and releasing it inside the tool."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from . import types
from ._ask import Approval, ask, is_open, latest, reason_of, released_nothing
from ._gate import unfit, with_question
from ._json import dumps, loads
from ._keys import hash_of
from ._session import Session, log
from .errors import AlreadyResumed, Denied, Gone, Invalid, KeyConflict, NotApproved, Stale, TooLarge, outcome_error

# These refusals are about the one call, so the model is told of them. Any other error ends the run, which can be resumed.
_NEVER_OPENED = (Denied, Invalid, KeyConflict, TooLarge)

_MAY_HAVE_RUN = "This call may already have run, so it was not run again. Do not repeat it; tell the user."


class Refusal(Exception):
    """A tool call does not run. The message is the tool's result for the model."""


@dataclass(frozen=True)
class ToolCall:
    """One call of a tool by a model. schema is the JSON Schema of the tool's arguments."""

    conversation: str
    id: str | None
    name: str
    arguments: Any
    schema: Mapping[str, Any]
    terms: Mapping[str, Any]

    def _key(self) -> str:
        if not self.id:
            raise _did_not_run("the model gave the call no id")
        return hash_of("tool", self.conversation, self.id, self.name)

    def _content(self) -> dict[str, Any]:
        """Returns the arguments with their defaults. They are sorted, because a saved state may not keep their order."""
        if not isinstance(self.arguments, Mapping):
            raise _did_not_run("its arguments are not a JSON object")
        properties = self.schema.get("properties", {}).items()
        defaults = {name: each["default"] for name, each in properties if isinstance(each, Mapping) and "default" in each}
        try:
            content: dict[str, Any] = loads(dumps({**defaults, **self.arguments}, sort_keys=True))
        except (TypeError, ValueError) as error:
            raise _did_not_run(error) from error
        return content

    async def pending(self, session: Session) -> types.Request | None:
        """Opens the call's request, or finds it again. It returns the request if that is waiting for a person."""
        try:
            key, content = self._key(), self._content()
            request = await with_question(
                session, self.name, content, self.terms, lambda fields: session.api.approval_open(key=key, **fields)
            )
        except (Refusal, Gone, *_NEVER_OPENED):
            return None  # release meets the same refusal, and tells the model.
        request = await latest(session, request)
        return request if is_open(request) else None

    async def release(self, session: Session) -> Approval:
        """Collects the call's approval, waiting if need be, or raises Refusal. Call it right before the tool runs."""
        key, content = self._key(), self._content()
        try:
            approval = await with_question(session, self.name, content, self.terms, lambda fields: ask(session, fields, key))
            if not isinstance(approval.content, dict):
                raise unfit(self.name, approval, "they are not a JSON object")
            # The frameworks check types, but they drop an unknown argument and fill in a missing one without a word.
            known = content.keys() | self.schema.get("properties", {}).keys()
            if wrong := (approval.content.keys() - known) | (content.keys() - approval.content.keys()):
                raise unfit(self.name, approval, f"{min(wrong)} is unknown or missing")
        except AlreadyResumed as error:
            request = await session.api.approval_get(error.problem["record_id"])
            if released_nothing(request):
                outcome = "cancelled" if "voided" in request else request["state"]
                raise _did_not_run(outcome_error(outcome, request["id"], reason_of(request))) from error
            raise Refusal(_MAY_HAVE_RUN) from error
        except Gone as error:  # The key names this one call, so another key could run it twice.
            raise Refusal(_MAY_HAVE_RUN) from error
        except Invalid as error:  # The mistake may be the developer's, who does not read what the model is told.
            log.warning("The server refused a call of the tool %s: %r", self.name, error.detail)
            raise Refusal(f"This call did not run, because it is not valid: {error.detail}") from error
        except (NotApproved, Stale, *_NEVER_OPENED) as error:
            raise _did_not_run(error) from error
        return approval


def _did_not_run(cause: object) -> Refusal:
    return Refusal(f"This call did not run. Do not try it again, or by another way; tell the user. The cause: {cause}")


def edit_note(approval: Approval) -> str:
    """Returns what the model is told, in front of the tool's result, about an edit."""
    comment = f" Their comment: {approval.comment}" if approval.comment else ""
    return f"A person changed the arguments to {dumps(approval.content)}.{comment}\n"
