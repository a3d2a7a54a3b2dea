"""The pytest fixtures, which pytest finds by itself once the package is installed."""

from collections.abc import Iterator

import pytest

from .testing import Server


@pytest.fixture
def countersign_config() -> str:
    """The text of the server's configuration file. Override this fixture to define platforms or callbacks."""
    return ""


@pytest.fixture
def countersign(countersign_config: str, monkeypatch: pytest.MonkeyPatch) -> Iterator[Server]:
    """A new Countersign server. During the test, any client without a URL and a token of its own acts as its agent."""
    with Server(config=countersign_config, env=False) as server:
        # monkeypatch sets the variables, so that it undoes a test's own changes to them in the right order.
        for name, value in server.env().items():
            monkeypatch.setenv(name, value)
        yield server
