import os
from pathlib import Path

import pytest
from conftest import background

from countersign import Countersign, CountersignError, NotConfigured
from countersign.testing import Approve, Server

USERS_TESTS = """
import pytest
from countersign import Countersign, Rejected
from countersign.testing import Approve, Reject

cs = Countersign()

@cs.gate("refund")
def refund(amount: float):
    return amount

@pytest.fixture(autouse=True)
def record(countersign):
    with open("servers", "a") as file:
        print(countersign.folder, file=file)

def test_edit(countersign):
    countersign.decide(Approve(edit={"amount": 1}))
    assert refund(5) == 1

def test_function(countersign):
    countersign.decide(lambda request: Reject("Too much") if request["content"]["amount"] > 5 else Approve())
    assert refund(5) == 5
    with pytest.raises(Rejected, match="Too much"):
        refund(6)

def test_a_broken_decider_does_not_hang(countersign):
    countersign.decide(lambda request: request["nothing"])
    refund(5)
"""


def test_the_fixture_serves_a_module_that_made_its_client_at_import_time(pytester, monkeypatch):
    monkeypatch.delenv("COUNTERSIGN_TOKEN", raising=False)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    pytester.makepyfile(USERS_TESTS)
    result = pytester.runpytest_subprocess("-p", "countersign")
    result.assert_outcomes(passed=2, failed=1, errors=1)
    result.stdout.fnmatch_lines(["*KeyError: 'nothing'*"])
    servers = (pytester.path / "servers").read_text().splitlines()
    assert len(servers) == 3
    for folder in servers:
        assert not Path(folder).exists()


def test_a_server_restarts_with_its_records_and_stops(monkeypatch):
    monkeypatch.setenv("COUNTERSIGN_ONLY", "nonsense")  # The developer's settings do not reach the server.
    with Server() as server:
        server.add_principal("lead", "operator")
        asked = background(server.client().ask, "Deploy?")
        server.pending()
        server.restart()
        server.decide(Approve(by=["lead"]))
        assert asked.result().signers == ["lead"]
    assert server._process.returncode is not None


def test_a_server_takes_the_place_of_the_developers_own_until_it_stops(monkeypatch):
    monkeypatch.setenv("COUNTERSIGN_URL", "the developer's")
    monkeypatch.delenv("COUNTERSIGN_TOKEN", raising=False)
    cs = Countersign()
    with Server():
        assert cs.api.identity_whoami()["name"] == "agent"
    assert (os.environ["COUNTERSIGN_URL"], os.environ.get("COUNTERSIGN_TOKEN")) == ("the developer's", None)


def test_a_server_that_cannot_start_says_why():
    with pytest.raises(NotConfigured, match="COUNTERSIGN_BIN"):
        Server(binary="/nowhere/countersign")
    with pytest.raises(CountersignError, match="platfroms"), Server(config="platfroms: {}"):
        pass
