"""Idempotency keys, and what a client remembers of the keys that it has derived."""

import secrets
import threading
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone

from ._digest import sha256
from ._json import dumps

_MAX_KEY = 200
_MAX_REMEMBERED = 4096
_REPEAT_AFTER = timedelta(hours=24)


def random_key() -> str:
    return secrets.token_urlsafe(24)


def fit_key(key: str) -> str:
    """Returns a user's key, or its hash if it is too long for the server."""
    if not key:
        raise ValueError("the key is empty; give a key that names the action, or none")
    return key if len(key) <= _MAX_KEY else sha256(key)


def hash_of(*values: object) -> str:
    return sha256(dumps(values, sort_keys=True))


def age(timestamp: str) -> timedelta:
    """Returns the time since one of the server's timestamps, which are in UTC."""
    return datetime.now(timezone.utc) - datetime.fromisoformat(timestamp[:19] + "+00:00")


def is_recent(timestamp: str) -> bool:
    """Reports whether an identical call at that time may be the same call as one that is made at present."""
    return age(timestamp) <= _REPEAT_AFTER


async def last_where(holds: Callable[[int], Awaitable[bool]], low: int) -> int:
    """Returns the last number of the run after low for which holds is true, or low if there is none.

    It doubles and then halves its step, so a long run takes few calls. The result is the last number for which holds was true.
    """
    high, step = None, 1
    while high is None or high - low > 1:
        number = low + step if high is None else (low + high) // 2
        if await holds(number):
            low, step = number, 2 * step
        else:
            high = number
    return low


@dataclass
class Series:
    """The keys HASH.0, HASH.1 and so on, of calls that ask for the same thing, as far as one client has used them."""

    name: str
    lock: threading.Lock = field(default_factory=threading.Lock)
    finished: int = -1  # The highest number whose outcome this client has collected.
    busy: set[int] = field(default_factory=set)  # The numbers that this client's calls are waiting on.
    users: int = 0

    def key(self, number: int) -> str:
        return f"{self.name}.{number}"

    def is_own(self, number: int) -> bool:
        with self.lock:
            return number <= self.finished or number in self.busy

    def finish(self, number: int) -> None:
        with self.lock:
            self.finished = max(self.finished, number)

    @contextmanager
    def take(self, number: int) -> Iterator[int]:
        """Holds the first number from the given one that this client has not finished and is not waiting on."""
        with self.lock:
            number = max(number, self.finished + 1)
            while number in self.busy:
                number += 1
            self.busy.add(number)
        try:
            yield number
        finally:
            with self.lock:
                self.busy.discard(number)


class Memory:
    """What a client knows about its principal.

    It forgets the series that were used longest ago. A call of a forgotten series is treated as another process's call,
    so it is refused and not repeated.
    """

    def __init__(self) -> None:
        self.bound = False  # Whether the principal was bound to a rule set when it was last looked up.
        self._lock = threading.Lock()
        self._series: OrderedDict[str, Series] = OrderedDict()

    @contextmanager
    def series(self, name: str) -> Iterator[Series]:
        with self._lock:
            series = self._series.setdefault(name, Series(name))
            series.users += 1
            self._series.move_to_end(name)
            if len(self._series) > _MAX_REMEMBERED:
                self._series.pop(next((old for old, each in self._series.items() if not each.users), ""), None)
        try:
            yield series
        finally:
            with self._lock:
                series.users -= 1
