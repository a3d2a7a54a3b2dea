"""The server, the token and the transport that one flow uses, and the retrying of its calls."""

import logging
import math
import random
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import httpx

from ._call import Call, error_of, read_object, unavailable
from ._json import dumps
from ._keys import Memory
from ._transport import Transport
from .api import AsyncApi
from .errors import CountersignError, RateLimited, Unavailable

T = TypeVar("T")

log = logging.getLogger("countersign")

WAIT_MS = 25_000  # The length of one long poll, which limits how long a lost call can go unnoticed.
_ANSWER_WITHIN = 20.0  # The seconds that the server may take to answer, beyond the time that a call asks it to wait.


@dataclass(frozen=True)
class Session:
    url: str
    token: str = field(repr=False)
    transport: Transport
    memory: Memory
    patience: float | None
    deadline: float = math.inf

    @property
    def api(self) -> AsyncApi:
        """The operations, each of which is repeated until the server answers. Use it for idempotent calls alone."""
        return AsyncApi(lambda call: self.retry(lambda: self.send(call)))

    def request(self, call: Call, headers: Mapping[str, str] | None = None) -> httpx.Request:
        query = {name: value for name, value in (call.query or {}).items() if value is not None}
        headers = {"Authorization": "Bearer " + self.token, "User-Agent": "countersign-python", **(headers or {})}
        content = call.data if call.body is None else dumps(call.body).encode()
        if content is not None:
            headers["Content-Type"] = "application/octet-stream" if call.body is None else "application/json"
        left = max(self.deadline - time.monotonic(), 0.1)
        timeout = httpx.Timeout(min(_ANSWER_WITHIN + query.get("wait_ms", 0) / 1000, left), connect=min(10, left))
        url = self.url + call.path()
        return httpx.Request(
            call.method, url, params=query, headers=headers, content=content, extensions={"timeout": timeout.as_dict()}
        )

    async def send(self, call: Call) -> Any:
        """Makes one attempt."""
        with self.unanswered_as_unavailable():
            response = await self.transport.send(self.request(call))
        if response.status_code == 200:
            result = response.content if call.raw else read_object(response)
            if result is not None:
                return result
        raise error_of(response)

    @contextmanager
    def unanswered_as_unavailable(self) -> Iterator[None]:
        try:
            yield
        except httpx.RequestError as error:
            raise unavailable(f"no answer from {self.url} ({str(error) or type(error).__name__})") from None

    async def retry(self, attempt: Callable[[], Awaitable[T]]) -> T:
        """Repeats an attempt until it gets an answer other than unavailable or rate_limited, or patience runs out."""
        pause, give_up = 0.025, None
        while True:
            try:
                return await attempt()
            except (Unavailable, RateLimited) as error:
                first = give_up is None
                if give_up is None:
                    give_up = min(self.deadline, time.monotonic() + (math.inf if self.patience is None else self.patience))
                if time.monotonic() >= give_up:
                    raise
                if first:
                    log.warning("Waiting for Countersign: %s", error)
            await self.transport.sleep(pause * random.uniform(0.5, 1.5))
            pause = min(2 * pause, 1)

    @contextmanager
    def finishing(self, seconds: float) -> Iterator["Session"]:
        """Gives a session whose calls go on after an interruption, for a limited time."""
        with self.transport.shield():
            yield replace(self, deadline=time.monotonic() + seconds, patience=None)

    async def withdraw_if_interrupted(self, cause: BaseException, withdraw: Callable[["Session"], Awaitable[None]]) -> None:
        """Calls withdraw if cause is an interruption. It logs a failure, so that the interruption can go on."""
        if not self.transport.is_interruption(cause):
            return
        with self.finishing(5) as session:
            try:
                await withdraw(session)
            except CountersignError as error:
                log.warning("The request of an interrupted call may still be open: %s", error)
