"""The two ways to do I/O.

Every flow of this package is written once, as a coroutine that does its I/O through a Transport. The coroutines of
Blocking never suspend, so the function block can run such a flow without an event loop.
"""

import os
import ssl
import threading
import time
import weakref
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import AbstractAsyncContextManager, AbstractContextManager, asynccontextmanager, nullcontext
from functools import cache
from typing import Any, Protocol, TypeVar

import anyio
import httpx

T = TypeVar("T")


def block(flow: Coroutine[Any, Any, T]) -> T:
    """Runs a flow whose transport is Blocking."""
    try:
        flow.send(None)
    except StopIteration as finished:
        result: T = finished.value
        return result
    flow.close()
    raise RuntimeError("a blocking call tried to await something; use AsyncCountersign")


class Transport(Protocol):
    async def send(self, request: httpx.Request) -> httpx.Response:
        """Sends a request and reads the whole response."""

    def stream(self, request: httpx.Request) -> AbstractAsyncContextManager[tuple[httpx.Response, AsyncIterator[bytes]]]:
        """Sends a request. It reads the body of an error, and gives any other body in chunks."""

    async def sleep(self, seconds: float) -> None: ...

    def is_interruption(self, error: BaseException) -> bool:
        """Reports whether error comes from Ctrl-C or from the cancellation of a task."""

    def shield(self) -> AbstractContextManager[object]:
        """Lets a task that has been cancelled make further calls."""


_default_context = cache(httpx.create_ssl_context)


def _options(request: httpx.Request, context: ssl.SSLContext | None) -> dict[str, Any]:
    # The token of a server on this machine must not go to the proxy that HTTP_PROXY names.
    local = request.url.host in ("127.0.0.1", "::1", "localhost")
    # A call can wait for a long time, so a limit on connections would make other calls queue behind it.
    limits = httpx.Limits(max_connections=None, max_keepalive_connections=8)
    return {"verify": context or _default_context(), "trust_env": not local, "limits": limits}


class Blocking:
    """Blocks the calling thread, and keeps connections open between calls."""

    def __init__(self, context: ssl.SSLContext | None) -> None:
        self._context = context
        self._lock = threading.Lock()
        self._clients: dict[tuple[int, str], httpx.Client] = {}
        weakref.finalize(self, _close_all, self._clients)

    def close(self) -> None:
        with self._lock:
            _close_all(self._clients)

    def _client(self, request: httpx.Request) -> httpx.Client:
        # A forked process must not share a connection, or it could read the answer to its parent's call.
        place = os.getpid(), request.url.host
        with self._lock:
            if place not in self._clients:
                self._clients[place] = httpx.Client(**_options(request, self._context))
            return self._clients[place]

    async def send(self, request: httpx.Request) -> httpx.Response:
        return self._client(request).send(request)

    @asynccontextmanager
    async def stream(self, request: httpx.Request) -> AsyncIterator[tuple[httpx.Response, AsyncIterator[bytes]]]:
        response = self._client(request).send(request, stream=True)
        try:
            if response.status_code != 200:
                response.read()
            yield response, _Chunks(response.iter_bytes().__next__)
        finally:
            response.close()

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)  # noqa: ASYNC251

    def is_interruption(self, error: BaseException) -> bool:
        return isinstance(error, KeyboardInterrupt)

    def shield(self) -> AbstractContextManager[object]:
        return nullcontext()


def _close_all(clients: dict[tuple[int, str], httpx.Client]) -> None:
    while clients:
        clients.popitem()[1].close()


class _Chunks:
    def __init__(self, read: Callable[[], bytes]) -> None:
        self._read = read

    def __aiter__(self) -> "_Chunks":
        return self

    async def __anext__(self) -> bytes:
        try:
            return self._read()
        except StopIteration:
            raise StopAsyncIteration from None


class Awaiting:
    """Suspends the calling task. Each call has a connection of its own, so that a client can serve several event loops."""

    def __init__(self, context: ssl.SSLContext | None) -> None:
        self._context = context

    async def send(self, request: httpx.Request) -> httpx.Response:
        async with httpx.AsyncClient(**_options(request, self._context)) as client:
            return await client.send(request)

    @asynccontextmanager
    async def stream(self, request: httpx.Request) -> AsyncIterator[tuple[httpx.Response, AsyncIterator[bytes]]]:
        async with httpx.AsyncClient(**_options(request, self._context)) as client:
            response = await client.send(request, stream=True)
            try:
                if response.status_code != 200:
                    await response.aread()
                yield response, response.aiter_bytes()
            finally:
                await response.aclose()

    async def sleep(self, seconds: float) -> None:
        await anyio.sleep(seconds)

    def is_interruption(self, error: BaseException) -> bool:
        if isinstance(error, GeneratorExit):  # The coroutine is being discarded, perhaps after its event loop has ended.
            return False
        return isinstance(error, KeyboardInterrupt | anyio.get_cancelled_exc_class())

    def shield(self) -> AbstractContextManager[object]:
        return anyio.CancelScope(shield=True)
