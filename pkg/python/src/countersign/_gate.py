"""The decorator that runs a function only when its call has been approved."""

import functools
import inspect
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Concatenate, ParamSpec, TypeVar, overload

from ._arguments import Arguments
from ._ask import Approval, ask, fields_of, with_subject
from ._keys import fit_key
from ._session import Session
from ._transport import block
from .errors import Invalid, UnfitArguments

P = ParamSpec("P")
T = TypeVar("T")

_key: ContextVar[str | None] = ContextVar("countersign_key", default=None)
_approval: ContextVar[Approval] = ContextVar("countersign_approval")


@contextmanager
def call_key(key: str) -> Iterator[None]:
    """Gives the gated call inside the with block an idempotency key, which names that one action for ever."""
    token = _key.set(fit_key(key))
    try:
        yield
    finally:
        _key.reset(token)


def current_approval() -> Approval:
    """Returns the approval under which the calling function or tool runs. It raises LookupError outside of one."""
    try:
        return _approval.get()
    except LookupError:
        raise LookupError("there is no current approval; call this inside a gated function or tool") from None


@contextmanager
def running_under(approval: Approval) -> Iterator[None]:
    """Sets the current approval. It also hides the call's key from the gated functions that the call's function calls."""
    approval_token, key_token = _approval.set(approval), _key.set(None)
    try:
        yield
    finally:
        _key.reset(key_token)
        _approval.reset(approval_token)


async def with_question(
    session: Session, name: str, content: Any, terms: Mapping[str, Any], use: Callable[[dict[str, Any]], Awaitable[T]]
) -> T:
    """Calls use with the fields that ask to run a function: an action if the principal has a rule set, or else a title.

    A missing binding is never cached. The server accepts a plain request from a bound principal, so a client that had
    missed a new binding would bypass the rules without noticing.
    """
    memory, fields = session.memory, with_subject({"content": content, **terms})
    if memory.bound:
        try:
            return await use({"action": name, **fields})
        except Invalid as error:
            if error.problem.get("field") != "action" and not terms:
                raise
            memory.bound = bool((await session.api.identity_whoami()).get("ruleset"))
            if memory.bound:
                raise
    bound = memory.bound = bool((await session.api.identity_whoami()).get("ruleset"))
    question = {"action": name} if bound else {"title": f"Run {name}?", "editable": True}
    return await use({**question, **fields})


class Gate:
    """The decorator that a client's gate method returns."""

    def __init__(self, name: str, terms: Mapping[str, Any], session: Callable[[bool], Session]) -> None:
        if not isinstance(name, str) or not name:
            raise TypeError('gate needs the name of the action, as in @cs.gate("refund")')
        self._name, self._terms, self._session = name, fields_of(terms), session

    @overload
    def __call__(self, function: Callable[Concatenate[Approval, P], T]) -> Callable[P, T]: ...

    @overload
    def __call__(self, function: Callable[P, T]) -> Callable[P, T]: ...

    def __call__(self, function: Callable[..., Any]) -> Callable[..., Any]:
        arguments = Arguments(function)

        def blocking(*args: Any, **kwargs: Any) -> Any:
            approval, bound = block(self._approve(self._session(True), arguments, args, kwargs))
            with running_under(approval):
                return function(*bound.args, **bound.kwargs)

        async def awaiting(*args: Any, **kwargs: Any) -> Any:
            approval, bound = await self._approve(self._session(False), arguments, args, kwargs)
            with running_under(approval):
                return await function(*bound.args, **bound.kwargs)

        gated: Any = functools.wraps(function)(awaiting if inspect.iscoroutinefunction(function) else blocking)
        gated.__signature__ = arguments.signature
        annotations = getattr(function, "__annotations__", {})
        gated.__annotations__ = {name: hint for name, hint in annotations.items() if name not in arguments.hidden}
        return gated  # type: ignore[no-any-return]

    async def _approve(
        self, session: Session, arguments: Arguments, args: tuple[Any, ...], kwargs: Mapping[str, Any]
    ) -> tuple[Approval, inspect.BoundArguments]:
        asked, content = arguments.to_content(args, kwargs)
        approval = await with_question(session, self._name, content, self._terms, lambda fields: ask(session, fields, _key.get()))
        try:
            return approval, arguments.from_content(asked, approval.content, approval)
        except (TypeError, ValueError) as error:
            raise unfit(self._name, approval, str(error)) from error


def unfit(name: str, approval: Approval, reason: str) -> UnfitArguments:
    return UnfitArguments(f"the arguments that were approved do not fit {name}", reason=reason, request_id=approval.id)
