import asyncio
import json
import pickle
import socket
import traceback
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from conftest import REPOSITORY, background

import countersign
from countersign import ApiError, AsyncCountersign, Countersign, NotConfigured, NotFound, Unavailable, UnexpectedAnswer
from countersign.api import Api, AsyncApi

OPENAPI = json.loads((REPOSITORY / "contracts/openapi.json").read_text(encoding="utf-8"))


@pytest.fixture
def dead_url():
    """A port that the test holds, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


def test_every_operation_has_a_method():
    names = {operation["operationId"] for verbs in OPENAPI["paths"].values() for operation in verbs.values()} - {"events"}
    for api in (Api, AsyncApi):
        assert {name for name in vars(api) if not name.startswith("_")} == names


@pytest.mark.parametrize("code", OPENAPI["components"]["schemas"]["Problem"]["properties"]["code"]["enum"])
def test_every_error_code_has_an_exported_class(code):
    error = pickle.loads(pickle.dumps(ApiError.from_problem({"code": code, "detail": "why"})))
    assert type(error) is getattr(countersign, code.title().replace("_", ""))
    assert (error.code, str(error)) == (code, f"{code}: why")


def test_an_unknown_code_keeps_its_name():
    error = ApiError.from_problem({"code": "later", "detail": "why"})
    assert (type(error), error.code) == (ApiError, "later")


def test_pages_files_and_flags(world, cs):
    ids = [cs.api.approval_open(title=f"Question {n}")["id"] for n in range(5)]

    async def listed(api):
        return [request["id"] async for request in api.each(api.approval_list, limit=2)]

    assert sorted(request["id"] for request in cs.api.each(cs.api.approval_list, limit=2)) == sorted(ids)
    client = world.async_client()
    for _ in range(2):  # One client serves one event loop after another.
        assert sorted(asyncio.run(listed(client.api))) == sorted(ids)
    assert len(world.admin.approval_queue(mine=True)["items"]) == 5
    assert cs.api.upload(b"\x00\xff")["size"] == 2
    cs.api.healthz()


def test_an_id_cannot_lead_to_another_route(cs):
    with pytest.raises(ValueError, match="not an id"):
        cs.api.approval_get("")
    with pytest.raises((countersign.Invalid, NotFound)):
        cs.api.approval_get("../whoami")


@pytest.mark.parametrize(
    ("url", "token", "message"),
    [
        (None, None, "set COUNTERSIGN_TOKEN"),
        (None, "secret\nsecret", "white space"),
        ("localhost:8420", "secret", "must look like"),
        ("http://user:secret@localhost", "secret", "without a password"),
    ],
)
def test_bad_settings_are_named_at_the_first_call(monkeypatch, dead_url, url, token, message):
    monkeypatch.delenv("COUNTERSIGN_TOKEN", raising=False)
    client = Countersign(url or dead_url, token)
    with pytest.raises(NotConfigured, match=message) as raised:
        client.ask("Deploy?")
    assert "secret" not in str(raised.value)


def test_settings_work_as_they_are_pasted_and_a_proxy_does_not_get_a_local_token(world, monkeypatch, dead_url):
    monkeypatch.setenv("COUNTERSIGN_URL", world.server.url + "/")
    monkeypatch.setenv("COUNTERSIGN_TOKEN", world.server.token(world.name) + "\n")
    monkeypatch.setenv("http_proxy", dead_url)
    monkeypatch.setenv("no_proxy", "")
    assert Countersign().api.identity_whoami()["name"] == world.name


@pytest.mark.parametrize("kind", [Countersign, AsyncCountersign])
def test_an_unreachable_server_is_logged_once_and_the_token_never(dead_url, caplog, kind):
    token = "cs_agent_SECRET"
    client = kind(dead_url, token, patience=1)
    with pytest.raises(Unavailable, match=dead_url) as raised:
        asyncio.run(client.ask("Deploy?"))
    assert caplog.text.count("Waiting for Countersign") == 1
    assert token not in caplog.text + repr(client) + repr(client._session(True)) + "".join(
        traceback.format_exception(raised.value)
    )


def test_a_redirect_is_not_followed(world):
    class Redirect(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(307)
            self.send_header("Location", world.server.url + "/healthz")
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Redirect) as server:
        background(server.handle_request)
        with pytest.raises(UnexpectedAnswer, match="307"):
            Countersign(f"http://127.0.0.1:{server.server_port}", "token").api.healthz()
