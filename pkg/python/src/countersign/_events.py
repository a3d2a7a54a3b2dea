"""Following the stream of server-sent events."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, suppress

from typing_extensions import Self

from . import types
from ._call import Call, error_of, unavailable
from ._json import loads
from ._session import Session
from ._transport import block
from .errors import Unavailable, UnexpectedAnswer


class _Feed:
    """A stream of events that resumes at its position when it reconnects."""

    cursor: str | None
    """The position after the last event that was returned. Store it once you have handled that event."""

    def __init__(self, session: Session, filter: str | None, after: str | None) -> None:
        self._session, self._filter, self.cursor = session, filter, after
        self._connection = AsyncExitStack()
        self._chunks: AsyncIterator[bytes] | None = None
        self._buffer = b""
        self._closed = False

    async def _connect(self) -> None:
        if self._chunks is None:
            await self._session.retry(self._dial)

    async def _dial(self) -> None:
        """Connects, and reads the stream's opening message, which gives its position."""
        call = Call("GET", "/v1/events", [], query={"filter": self._filter})
        request = self._session.request(call, {"Last-Event-ID": self.cursor} if self.cursor else None)
        try:
            with self._session.unanswered_as_unavailable():
                response, chunks = await self._connection.enter_async_context(self._session.transport.stream(request))
            if response.status_code != 200:
                raise error_of(response)
            if not response.headers.get("Content-Type", "").startswith("text/event-stream"):
                raise UnexpectedAnswer(f"{self._session.url} did not answer with a stream of events; check the URL")
            await self._message(chunks)
        except BaseException:
            await self._hang_up()
            raise
        self._chunks = chunks

    async def _hang_up(self) -> None:
        self._chunks, self._buffer = None, b""
        with self._session.transport.shield():
            await self._connection.aclose()

    async def _close(self) -> None:
        self._closed = True
        await self._hang_up()

    async def _next(self) -> types.Event | None:
        """Returns the next event, or None once the feed is closed."""
        while not self._closed:
            await self._connect()
            try:
                event = await self._message(self._chunks) if self._chunks else None
            except Unavailable:  # The connection broke, or had not even a heartbeat within the time limit of a call.
                await self._hang_up()
                await self._session.transport.sleep(0.1)
            except BaseException:
                await self._hang_up()
                raise
            else:
                if event:
                    return event
        return None

    async def _message(self, chunks: AsyncIterator[bytes]) -> types.Event | None:
        """Reads one message, and moves the cursor once all of it has arrived. A heartbeat has no event."""
        while b"\n\n" not in self._buffer:
            chunk = None
            with self._session.unanswered_as_unavailable(), suppress(StopAsyncIteration):
                chunk = await anext(chunks)
            if chunk is None:
                raise unavailable(f"{self._session.url} ended the stream of events")
            self._buffer += chunk.replace(b"\r", b"")
        message, _, self._buffer = self._buffer.partition(b"\n\n")
        fields = {name: value.strip() for name, _, value in (line.partition(":") for line in message.decode().split("\n"))}
        event: types.Event | None = loads(fields["data"]) if fields.get("data") else None
        self.cursor = fields.get("id", self.cursor)
        return event


class Events(_Feed):
    """An iterator of events. Inside a with block it is connected, so it misses no event that happens from then on."""

    def __enter__(self) -> Self:
        block(self._connect())
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        block(self._close())

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> types.Event:
        event = block(self._next())
        if event is None:
            raise StopIteration
        return event


class AsyncEvents(_Feed):
    """An async iterator of events. Inside an async with block it is connected, so it misses no event from then on."""

    async def __aenter__(self) -> Self:
        await self._connect()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        await self._close()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> types.Event:
        event = await self._next()
        if event is None:
            raise StopAsyncIteration
        return event
