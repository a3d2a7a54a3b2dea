"""One HTTP call and the reading of its answer, and the base classes of the generated operations."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

import httpx

from ._json import Answer, loads
from .errors import ApiError, CountersignError, UnexpectedAnswer


@dataclass(frozen=True)
class Call:
    """A call of one operation. The route has a pair of braces for each of the parts. A raw call returns bytes."""

    method: str
    route: str
    parts: Sequence[str]
    query: Mapping[str, Any] | None = None
    body: Mapping[str, Any] | None = None
    data: bytes | None = None
    raw: bool = False

    def path(self) -> str:
        for part in self.parts:
            if part in ("", ".", ".."):  # Such a part would lead to another route.
                raise ValueError(f"call {self.route}: {part!r} is not an id or a name")
        return self.route.format(*(quote(part, safe="") for part in self.parts))


def unavailable(detail: str) -> ApiError:
    return ApiError.from_problem({"code": "unavailable", "detail": detail})


def read_object(response: httpx.Response) -> Answer | None:
    try:
        text = response.content.decode()
        value = loads(text)
    except (ValueError, RecursionError):
        return None
    if not isinstance(value, dict):
        return None
    answer = Answer(value)
    answer.source = text
    return answer


def error_of(response: httpx.Response) -> CountersignError:
    """Returns the exception for a response that does not have the operation's result."""
    problem, status = read_object(response), response.status_code
    if status >= 400 and problem and isinstance(problem.get("code"), str):
        ours = str(problem.get("type")).startswith("urn:countersign:")
        if ours or status < 500:
            return ApiError.from_problem(problem)
    detail = f"{response.url.copy_with(query=None)} answered with status {status}, and not as Countersign does"
    if status >= 500:
        return unavailable(detail)
    if status == 429:
        return ApiError.from_problem({"code": "rate_limited", "detail": detail})
    return UnexpectedAnswer(f"{detail}; check the URL, because redirects are not followed")


class Operations:
    def __init__(self, send: Callable[[Call], Any]) -> None:
        self._send = send

    def each(self, operation: Callable[..., Mapping[str, Any]], /, *parts: str, **filters: Any) -> Iterator[Any]:
        """Yields the items on every page of a list, as in api.each(api.approval_list, state="pending")."""
        while True:
            page = operation(*parts, **filters)
            yield from page.get("items") or ()
            if not page.get("next"):
                return
            filters["cursor"] = page["next"]


class AsyncOperations:
    def __init__(self, send: Callable[[Call], Awaitable[Any]]) -> None:
        self._send = send

    async def each(
        self, operation: Callable[..., Awaitable[Mapping[str, Any]]], /, *parts: str, **filters: Any
    ) -> AsyncIterator[Any]:
        """Yields the items on every page of a list, as in api.each(api.approval_list, state="pending")."""
        while True:
            page = await operation(*parts, **filters)
            for item in page.get("items") or ():
                yield item
            if not page.get("next"):
                return
            filters["cursor"] = page["next"]
