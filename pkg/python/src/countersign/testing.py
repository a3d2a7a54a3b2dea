"""A real Countersign server for tests, which decides as the test says. With pytest, use the fixture countersign."""

import atexit
import json
import os
import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from typing_extensions import Self

from . import types
from ._client import Countersign
from .errors import AlreadyResolved, CountersignError, Expired, NotConfigured, Unavailable

_PATIENCE = 60  # The seconds after which a test stops waiting for the server to start or for a request to arrive.


@dataclass(frozen=True)
class Approve:
    """Approves a request, with edit as its new content if that is given.

    by names the signers. By default, the server adds as many reviewers with the request's role as its quorum needs.
    """

    edit: Any = None
    comment: str = ""
    by: Sequence[str] = ()


@dataclass(frozen=True)
class Reject:
    """Rejects a request."""

    reason: str = ""


@dataclass(frozen=True)
class RequestChanges:
    """Sends a review or a draft back for changes."""

    reason: str = ""


Decision = Approve | Reject | RequestChanges
Decider = Callable[[types.Request], Decision | None]


class Server:
    """The countersign binary, serving from a temporary folder on a free loopback port. Use it in a with block.

    The binary is the one that COUNTERSIGN_BIN names, or else the one on PATH. config is the text of a configuration file.
    Inside the block, any client without a URL and a token of its own acts as the server's agent, unless env is False.
    """

    url: str
    admin: Countersign

    def __init__(self, *, config: str = "", binary: str | None = None, env: bool = True) -> None:
        found = shutil.which(binary or os.environ.get("COUNTERSIGN_BIN") or "countersign")
        if not found:
            raise NotConfigured("there is no countersign binary; put it on PATH, or set COUNTERSIGN_BIN to its path")
        self._binary, self._config = os.path.abspath(found), config
        self._sets_env = env
        self._previous_env: dict[str, str | None] = {}
        self._process: subprocess.Popen[bytes] | None = None
        self._tokens: dict[str, str] = {}
        self._reviewers: dict[tuple[str, ...], list[str]] = {}
        self._lock = threading.Lock()
        self._decider: tuple[threading.Thread, threading.Event] | None = None
        self._failure: BaseException | None = None

    def __enter__(self) -> Self:
        self.folder = Path(tempfile.mkdtemp(prefix="countersign-"))
        (self.folder / "config.yaml").write_text(self._config, encoding="utf-8")
        atexit.register(self.kill)
        try:
            self._start("127.0.0.1:0")
        except BaseException:
            self.__exit__()
            raise
        for name in ("admin", "agent", "host"):
            self._tokens[name] = (self.folder / "data" / f"{name}.token").read_text().strip()
        self.admin = self.client("admin")
        if self._sets_env:
            self._previous_env = {name: os.environ.get(name) for name in self.env()}
            os.environ.update(self.env())
        return self

    def __exit__(self, *_: object) -> None:
        """Stops the server, and raises the exception of a decider that failed."""
        try:
            self.decide(None)
        finally:
            self.kill()
            atexit.unregister(self.kill)
            for name, value in self._previous_env.items():
                os.environ.pop(name, None)
                if value is not None:
                    os.environ[name] = value
            shutil.rmtree(self.folder)

    def _start(self, address: str) -> None:
        command = [self._binary, "serve", "--json", "--data", "data", "--http", address, "--nats", "", "--disk-reserve", "0"]
        if self._config:
            command += ["--config", "config.yaml"]
        # The server must not read the developer's COUNTERSIGN_ variables.
        env = {name: value for name, value in os.environ.items() if not name.startswith(("COUNTERSIGN_", "OTEL_"))}
        ready, log = self.folder / "ready.json", self.folder / "server.log"
        with ready.open("wb") as out, log.open("ab") as err:
            self._process = subprocess.Popen(command, cwd=self.folder, env=env, stdin=subprocess.DEVNULL, stdout=out, stderr=err)
        deadline = time.monotonic() + _PATIENCE
        while "\n" not in ready.read_text():
            if self._process.poll() is not None or time.monotonic() > deadline:
                raise CountersignError(f"the server did not start: {log.read_text(errors='replace')}")
            time.sleep(0.01)
        self.url = json.loads(ready.read_text().partition("\n")[0])["http"]

    def kill(self) -> None:
        """Ends the server's process as a crash would."""
        if self._process:
            self._process.kill()
            self._process.wait()

    def restart(self) -> None:
        """Kills the server if it is running, and starts it again with the same records and URL."""
        self.kill()
        self._start(self.url.removeprefix("http://"))

    def token(self, name: str = "agent") -> str:
        """Returns the token of admin, agent, host, or a principal from add_principal."""
        return self._tokens[name]

    def env(self, name: str = "agent") -> dict[str, str]:
        """Returns the environment variables with which a program acts as a principal."""
        return {"COUNTERSIGN_URL": self.url, "COUNTERSIGN_TOKEN": self.token(name)}

    def client(self, name: str = "agent") -> Countersign:
        """Returns a new client, which remembers nothing, like the client of a new process."""
        return Countersign(self.url, self.token(name), patience=_PATIENCE)

    def add_principal(
        self, name: str, kind: Literal["agent", "host", "operator", "admin"] = "agent", **fields: Any
    ) -> Countersign:
        """Adds a principal, with further fields such as roles, and returns a client for it."""
        self._tokens[name] = self.admin.api.identity_add(name=name, kind=kind, **fields)["token"]
        return self.client(name)

    def set_rules(self, rules: str | os.PathLike[str], *, name: str = "rules", bind: str = "agent") -> None:
        """Stores a rule set, given as text or as a Path, and binds a principal to it."""
        source = rules if isinstance(rules, str) else Path(rules).read_text(encoding="utf-8")
        self.admin.api.approval_put_ruleset(name, source=source)
        self.admin.api.identity_update(bind, ruleset=name)

    def requests(self, **filters: Any) -> list[types.Request]:
        """Returns the requests with their content, oldest first. The filters are those of approval_list, such as state."""
        api = self.admin.api
        return [api.approval_get(each["id"]) for each in api.each(api.approval_list, **filters)][::-1]

    def pending(self, count: int = 1, **filters: Any) -> list[types.Request]:
        """Waits until at least count requests are pending, and returns them."""
        deadline = time.monotonic() + _PATIENCE
        while len(found := self.requests(state="pending", **filters)) < count:
            if time.monotonic() > deadline:
                raise TimeoutError(f"{len(found)} requests are pending after {_PATIENCE} seconds, and the test expects {count}")
            time.sleep(0.02)
        return found

    def answer(self, request: types.Request, decision: Decision) -> None:
        """Decides one request."""
        id, digest = request["id"], request["digest"]
        if isinstance(decision, Approve):
            for name in decision.by or self._reviewers_for(request, request["quorum"]):
                with self.client(name) as signer:
                    digest = signer.api.approval_decide(
                        id, digest=digest, verdict="approve", comment=decision.comment, edited_content=decision.edit
                    )["digest"]
        elif isinstance(decision, Reject | RequestChanges):
            verdict: Literal["reject", "request_changes"] = "reject" if isinstance(decision, Reject) else "request_changes"
            with self.client(self._reviewers_for(request, 1)[0]) as signer:
                signer.api.approval_decide(id, digest=digest, verdict=verdict, comment=decision.reason)
        else:
            raise TypeError(f"a decision is Approve(), Reject() or RequestChanges(), and not {decision!r}")

    def _reviewers_for(self, request: types.Request, count: int) -> list[str]:
        roles, teams = [request["role"]] if "role" in request else [], request.get("teams") or []
        with self._lock:
            names = self._reviewers.setdefault((request.get("role", ""), *teams), [])
            while len(names) < count:
                name = f"reviewer-{sum(map(len, self._reviewers.values())) + 1}"
                self.add_principal(name, "operator", roles=roles, teams=teams)
                names.append(name)
            return names[:count]

    def decide(self, how: Decision | Decider | None) -> None:
        """Decides every pending request from now on, in the background, until the next call of decide.

        how is a decision, or a function that is called once for each request and may return None to leave it pending. If
        the function or its decision fails, the request is cancelled, so that the test does not hang, and the next call of
        decide or the end of the server raises the exception.
        """
        if self._decider:
            thread, stop = self._decider
            stop.set()
            thread.join()
        self._decider, failure, self._failure = None, self._failure, None
        if failure:
            raise failure
        if how is not None:
            stop = threading.Event()
            thread = threading.Thread(target=self._keep_deciding, args=(how, stop), daemon=True)
            self._decider = thread, stop
            thread.start()

    def _keep_deciding(self, how: Decision | Decider, stop: threading.Event) -> None:
        decisions: dict[str, Decision | None] = {}
        seen: set[str] = set()
        while not stop.wait(0.02):
            with suppress(Unavailable):  # The test may be restarting the server.
                for request in self.requests(state="pending"):
                    if request["id"] in seen:
                        continue
                    try:
                        if request["id"] not in decisions:
                            decisions[request["id"]] = how(request) if callable(how) else how
                        if (decision := decisions[request["id"]]) is not None:
                            with suppress(AlreadyResolved, Expired):
                                self.answer(request, decision)
                    except Unavailable:
                        raise
                    except BaseException as error:  # pytest's own failures are not subclasses of Exception.
                        self._failure = self._failure or error
                        with suppress(CountersignError):
                            self.admin.api.approval_cancel(request["id"], reason=f"the test's decider failed: {error!r}"[:1000])
                    seen.add(request["id"])
