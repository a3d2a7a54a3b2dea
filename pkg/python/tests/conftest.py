import itertools
import os
from concurrent.futures import Future
from pathlib import Path
from threading import Thread

import pytest

from countersign import AsyncCountersign, Countersign
from countersign.testing import Server

os.environ.update(
    LANGSMITH_TRACING="false", LANGCHAIN_TRACING_V2="false", OPENAI_AGENTS_DISABLE_TRACING="1", OTEL_SDK_DISABLED="true"
)

pytest_plugins = ["pytester"]

REPOSITORY = Path(__file__).parents[3]
SHOP = REPOSITORY / "examples/payments/rules.yaml"

_numbers = itertools.count()


class World:
    """One test's own principal on the server that the tests share."""

    def __init__(self, server, kind="agent"):
        self.server, self.name, self.admin = server, f"{kind}-{next(_numbers)}", server.admin.api
        self.cs = server.add_principal(self.name, kind)
        self.decide, self.answer = server.decide, server.answer

    def client(self):
        """Returns a client that remembers nothing, as in a new process."""
        return Countersign(self.server.url, self.server.token(self.name))

    def async_client(self):
        return AsyncCountersign(self.server.url, self.server.token(self.name))

    def open_shop(self, name="shop"):
        self.server.set_rules(SHOP, name=name, bind=self.name)

    def requests(self, **filters):
        return self.server.requests(owner=self.name, **filters)

    def states(self):
        return sorted(request["state"] for request in self.requests())

    def pending(self, count=1):
        return self.server.pending(count, owner=self.name)


def background(function, *args, **kwargs):
    """Calls a function in a thread that cannot keep a failed run from ending."""
    future = Future()

    def run():
        try:
            future.set_result(function(*args, **kwargs))
        except BaseException as error:
            future.set_exception(error)

    Thread(target=run, daemon=True).start()
    return future


@pytest.fixture(scope="session")
def shared():
    with Server(config="platforms: {manual: {type: external}}", env=False) as server:
        server.add_principal("payments")
        yield server


@pytest.fixture
def world(shared, request):
    world = World(shared, getattr(request, "param", "agent"))
    yield world
    shared.decide(None)
    for left in shared.requests(state="pending"):
        world.admin.approval_cancel(left["id"])


@pytest.fixture
def cs(world):
    return world.cs
