"""The blocking and the async client. Their methods only choose a transport for the flows in the other modules."""

import os
import re
import ssl
import threading
from typing import Any

import httpx
from typing_extensions import Self, Unpack

from . import _ask, _send, types
from ._ask import Approval, AskOptions, Terms, fields_of, with_subject
from ._events import AsyncEvents, Events
from ._gate import Gate
from ._keys import Memory, fit_key, random_key
from ._send import DraftOptions, draft_of
from ._session import Session
from ._step import AsyncPropose, AsyncRun, Propose, Run, StepOptions, Stepper
from ._transport import Awaiting, Blocking, block
from .api import Api, AsyncApi
from .errors import NotConfigured


class Client:
    """What Countersign and AsyncCountersign have in common."""

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        patience: float | None = None,
        ssl_context: ssl.SSLContext | None = None,
    ) -> None:
        """Makes no call. The defaults, COUNTERSIGN_URL and COUNTERSIGN_TOKEN, are read each time that the client is used.

        patience is the number of seconds for which the server may be unreachable before a call raises Unavailable. By
        default there is no limit. It does not limit the wait for a person.
        """
        self._url, self._token, self._patience = url, token, patience
        self._blocking, self._awaiting = Blocking(ssl_context), Awaiting(ssl_context)
        self._lock = threading.Lock()
        self._memory = ("", ""), Memory()

    def _session(self, blocking: bool) -> Session:
        url = _checked_url(self._url or os.environ.get("COUNTERSIGN_URL") or "http://127.0.0.1:8420")
        token = (os.environ.get("COUNTERSIGN_TOKEN", "") if self._token is None else self._token).strip()
        if not token:
            raise NotConfigured("there is no token; set COUNTERSIGN_TOKEN, for example to the text of ~/.countersign/agent.token")
        if not re.fullmatch(r"[!-~]+", token):
            raise NotConfigured("the token has white space or other characters that no token has; copy it again")
        with self._lock:
            if self._memory[0] != (url, token):
                self._memory = (url, token), Memory()
            memory = self._memory[1]
        return Session(url, token, self._blocking if blocking else self._awaiting, memory, self._patience)

    def gate(self, name: str, **terms: Unpack[Terms]) -> Gate:
        """Returns a decorator that runs a function or a method only when its call is approved, with the approved arguments.

        A principal with a rule set asks for the action name, and any other asks "Run NAME?". A parameter that is annotated
        Approval gets the approval, and is hidden from callers. A call raises what ask raises, or UnfitArguments. It
        awaits if the function is async, and blocks otherwise. To give a call a key, use call_key.
        """
        return Gate(name, terms, self._session)


def _checked_url(text: str) -> str:
    try:
        url = httpx.URL(text.strip())
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or url.userinfo or url.query or url.fragment:
        raise NotConfigured("the server's URL must look like http://127.0.0.1:8420, without a password; check COUNTERSIGN_URL")
    return str(url).rstrip("/")


def _question(title: str | None, action: str | None, content: Any, options: AskOptions) -> dict[str, Any]:
    return with_subject(fields_of({"title": title, "action": action, "content": content, **options}))


async def _resume(session: Session, request_id: str) -> Approval:
    return await _ask.collect(session, await _ask.wait(session, request_id))


async def _redeem(session: Session, proof: str, action: str, ruleset: str | None, key: str | None) -> types.Redemption:
    if not action:
        raise ValueError("redeem a proof: name the action that you are about to perform")
    fields = fields_of({"proof": proof, "action": action, "ruleset": ruleset})
    return await session.api.approval_redeem(key=random_key() if key is None else fit_key(key), **fields)


class Countersign(Client):
    """A client whose methods block. Several threads may share it."""

    @property
    def api(self) -> Api:
        """Every operation of the API. Each makes one attempt."""
        return Api(lambda call: block(self._session(True).send(call)))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Closes the client's connections, which is optional. A later call opens another."""
        self._blocking.close()

    def ask(
        self,
        title: str | None = None,
        *,
        action: str | None = None,
        content: Any = None,
        key: str | None = None,
        **options: Unpack[AskOptions],
    ) -> Approval:
        """Opens a request, waits through restarts and escalations, and returns the approval, or raises NotApproved.

        A program that crashes and asks again with the same key joins the same request. Without a key, the call is known
        by all that it asks. If another call has collected the approval, it raises AlreadyResumed. Ctrl-C withdraws the
        request.
        """
        return block(_ask.ask(self._session(True), _question(title, action, content, options), key))

    def wait(self, request_id: str) -> types.Request:
        """Waits until a request, or the last that it escalates to, is resolved. It neither collects nor withdraws it."""
        return block(_ask.wait(self._session(True), request_id))

    def resume(self, request_id: str) -> Approval:
        """Waits for a request that is already open, and collects its outcome as ask does. It never withdraws the request."""
        return block(_resume(self._session(True), request_id))

    def send(
        self, channel: str, text: str, *, key: str | None = None, wait: bool = True, **options: Unpack[DraftOptions]
    ) -> types.Obligation:
        """Files a draft, waits until it is approved and sent, and returns the obligation with its receipt.

        Otherwise it raises NotApproved, NotSent or DeliveryUnknown. Without a key, the same message from another process
        within 24 hours gives the same result and sends nothing more. Ctrl-C withdraws the draft. With wait=False, it
        returns the obligation as soon as it is filed.
        """
        return block(_send.send(self._session(True), draft_of(channel, text, options), key, waits=wait))

    def redeem(self, proof: str, *, action: str, ruleset: str | None = None, key: str | None = None) -> types.Redemption:
        """Uses up a proof. If this returns, perform the action once, with the content of the result."""
        return block(_redeem(self._session(True), proof, action, ruleset, key))

    def run_step(
        self, *, budget: str, task: str, propose: Propose, run: Run, key: str | None = None, **options: Unpack[StepOptions]
    ) -> types.Lineage:
        """Runs one step of a task under a budget, and returns its lineage if it completed. It needs a host's token.

        propose gets None for the first plan and a Setback afterwards, and returns proposals, or none to give up. run runs
        one node without retrying and returns its usage, or raises ExecutionFailed, ValidationFailed or
        CandidateUnavailable. Any other exception blocks the task, and is raised as the cause of OutcomeUnknown. With a
        key, a program that has crashed continues the same lineage, and does not run a finished step again.
        """
        return block(Stepper(self._session(True), propose, run).run_step(budget, task, key, options))

    def events(self, filter: str | None = None, *, after: str | None = None) -> Events:
        """Follows the events that match a filter such as "approval.expired", from now or after a cursor ("0" is the start)."""
        return Events(self._session(True), filter, after)


class AsyncCountersign(Client):
    """A client whose methods are coroutines. It holds no connection between calls, so it need not be closed."""

    @property
    def api(self) -> AsyncApi:
        """Every operation of the API. Each makes one attempt."""
        return AsyncApi(lambda call: self._session(False).send(call))

    async def ask(
        self,
        title: str | None = None,
        *,
        action: str | None = None,
        content: Any = None,
        key: str | None = None,
        **options: Unpack[AskOptions],
    ) -> Approval:
        """Works like Countersign.ask. Cancelling the task withdraws the request."""
        return await _ask.ask(self._session(False), _question(title, action, content, options), key)

    async def wait(self, request_id: str) -> types.Request:
        """Works like Countersign.wait."""
        return await _ask.wait(self._session(False), request_id)

    async def resume(self, request_id: str) -> Approval:
        """Works like Countersign.resume."""
        return await _resume(self._session(False), request_id)

    async def send(
        self, channel: str, text: str, *, key: str | None = None, wait: bool = True, **options: Unpack[DraftOptions]
    ) -> types.Obligation:
        """Works like Countersign.send. Cancelling the task withdraws the draft."""
        return await _send.send(self._session(False), draft_of(channel, text, options), key, waits=wait)

    async def redeem(self, proof: str, *, action: str, ruleset: str | None = None, key: str | None = None) -> types.Redemption:
        """Works like Countersign.redeem."""
        return await _redeem(self._session(False), proof, action, ruleset, key)

    async def run_step(
        self,
        *,
        budget: str,
        task: str,
        propose: AsyncPropose,
        run: AsyncRun,
        key: str | None = None,
        **options: Unpack[StepOptions],
    ) -> types.Lineage:
        """Works like Countersign.run_step. Each of propose and run may be async."""
        return await Stepper(self._session(False), propose, run).run_step(budget, task, key, options)

    def events(self, filter: str | None = None, *, after: str | None = None) -> AsyncEvents:
        """Works like Countersign.events."""
        return AsyncEvents(self._session(False), filter, after)
