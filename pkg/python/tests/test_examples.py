import base64
import re
import subprocess
import sys

import httpx
import pytest
from conftest import REPOSITORY

from countersign import Number
from countersign.testing import Approve, Reject

EXAMPLES = REPOSITORY / "examples"


def run(world, program, *args):
    """Returns an example's exit status with what it printed, or else with its last complaint."""
    env = {**world.server.env(world.name), "PAYMENTS_TOKEN": world.server.token("payments")}
    done = subprocess.run([sys.executable, "-B", EXAMPLES / program, *args], env=env, capture_output=True, text=True)
    return f"{done.returncode} {done.stdout.strip() or done.stderr.splitlines()[-1]}"


def test_a_refund_with_tiers_a_proof_and_a_reply(world):
    source = (EXAMPLES / "refund.py").read_text()
    assert len([line for line in source.splitlines() if line]) < 15
    assert source.partition("\n\n")[2] in (REPOSITORY / "docs/python.md").read_text(encoding="utf-8")
    world.open_shop()
    world.decide(lambda request: Approve(edit={**request["content"], "amount": 550} if "action" in request else None))
    assert run(world, "refund.py", "A", "19.99", world.name) == "0 We have refunded 19.99 EUR for order A."
    assert run(world, "refund.py", "B", "900", world.name) == "0 We have refunded 550 EUR for order B."
    assert "may already have run" in run(world, "refund.py", "B", "900", world.name)
    assert "A refund must be positive" in run(world, "refund.py", "C", "-5", world.name)
    redeemed = {each["content"]["order"]: each["quorum"] for each in world.requests() if "redeemed_by" in each}
    assert redeemed == {"A": 0, "B": 2}
    assert len(world.admin.delivery_list(owner=world.name, state="sent")["items"]) == 2


def serve_payments(server):
    command = [sys.executable, "-B", EXAMPLES / "payments/payments.py", "0"]
    with subprocess.Popen(
        command, env=server.env("payments"), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as process:
        try:
            yield re.search(r"http:\S+", process.stdout.readline())[0]
        finally:
            process.kill()


@pytest.fixture
def payments(world):
    world.open_shop()
    yield from serve_payments(world.server)


@pytest.fixture
def own_payments(countersign):
    countersign.add_principal("payments")
    yield from serve_payments(countersign)


def post(url, body):
    response = httpx.post(url, json=body, timeout=60, trust_env=False)
    return f"{response.status_code} {response.text.strip()}"


def test_the_agent_is_paid_what_a_rule_allows_or_a_person_approves(world, payments):
    decisions = {"A": Approve(edit={"order": "A", "amount": 300, "currency": "EUR"}), "B": Reject("Refunded last week")}
    world.decide(lambda request: decisions[request["content"]["order"]])
    assert run(world, "payments/agent.py", payments, "A", "400") == "0 Paid 300 EUR for order A."
    assert re.match("1 The refund failed: .*rejected: Refunded last week", run(world, "payments/agent.py", payments, "B", "400"))
    assert run(world, "payments/agent.py", payments, "C", "19.99") == "0 Paid 19.99 EUR for order C."
    assert re.match("1 The refund failed: .*must be positive", run(world, "payments/agent.py", payments, "D", "-5"))


def test_the_service_needs_an_unaltered_unused_proof_and_acts_on_its_content(cs, payments):
    proof = cs.ask(action="refund", content={"order": "A", "amount": Number("19.90"), "currency": "EUR"}).proof
    header, claims, signature = proof.split(".")
    altered = base64.urlsafe_b64encode(base64.urlsafe_b64decode(claims + "==").replace(b"19.90", b"5000")).decode().rstrip("=")
    for body in [{"order": "B", "amount": 5000}, []]:
        assert post(payments, body) == "403 Refused: a refund needs a proof."
    assert post(payments, {"proof": f"{header}.{altered}.{signature}"}).startswith("403 Refused: invalid: proof: ")
    assert post(payments, {"proof": proof, "order": "B", "amount": 5000}) == "200 Paid 19.90 EUR for order A."
    assert post(payments, {"proof": proof}).startswith("403 Refused: already_redeemed")


def test_the_service_pays_nothing_while_the_server_is_down(countersign, own_payments):
    countersign.kill()
    assert post(own_payments, {"proof": "any"}).startswith("503 Not paid")
