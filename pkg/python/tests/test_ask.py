import asyncio
from datetime import timedelta

import anyio
import pytest
from conftest import SHOP, background

from countersign import AlreadyResumed, Cancelled, Denied, Expired, Invalid, Rejected, Stale, _ask, _keys
from countersign.testing import Approve, Reject

SMALL = {"order": "A", "amount": 1, "currency": "EUR"}


def test_an_approval_says_who_approved_what(world, cs, caplog):
    world.decide(Approve(edit={"version": 3}, comment="Take the fix too"))
    approval = cs.ask("Deploy?", content={"version": 2}, editable=True, role="lead", quorum=2, timeout=timedelta(hours=1))
    assert (approval.content, approval.edited, approval.comment) == ({"version": 3}, True, "Take the fix too")
    assert len(set(approval.signers)) == 2
    assert world.requests()[0]["timeout_ms"] == 3_600_000
    assert caplog.text.count("Waiting for a person") == 1


def test_an_outcome_carries_its_reason(world, cs):
    with pytest.raises(Expired) as expired:
        cs.ask("Deploy?", timeout=0.001, on_expired={"skip": True})
    assert expired.value.on_expired == {"skip": True}

    asked = background(cs.ask, "Deploy?")
    id = world.admin.approval_cancel(world.pending()[0]["id"], reason="The release is off")["id"]
    error = asked.exception()
    assert (type(error), error.reason, error.request_id) == (Cancelled, "The release is off", id)


@pytest.mark.parametrize("options", [{"key": ""}, {"timeout": 0}, {"timeout": float("nan")}, {"content": float("inf")}])
def test_bad_input_asks_nobody(world, cs, options):
    with pytest.raises(ValueError, match=r"empty|positive|finite"):
        cs.ask("Deploy?", **options)
    assert world.requests() == []


def test_parallel_identical_calls_each_get_a_request(world, cs):
    asked = [background(cs.ask, "Deploy?") for _ in range(4)]
    for request in world.pending(4):
        world.answer(request, Approve())
    assert len({each.result().id for each in asked}) == 4


def test_another_process_finds_the_last_of_many_identical_calls(world, cs, monkeypatch):
    world.open_shop()
    ids = [cs.ask(action="refund", content=SMALL).id for _ in range(11)]
    with pytest.raises(AlreadyResumed, match=f"may already have run .request {ids[-1]}.*key="):
        world.client().ask(action="refund", content=dict(reversed(SMALL.items())))

    monkeypatch.setattr(_keys, "_REPEAT_AFTER", timedelta(seconds=-5))
    assert world.client().ask(action="refund", content=SMALL).id not in ids


def test_a_client_that_has_forgotten_a_call_refuses_to_repeat_it(world, cs, monkeypatch):
    world.open_shop()
    monkeypatch.setattr(_keys, "_MAX_REMEMBERED", 2)
    for order in "ABC":
        cs.ask(action="refund", content={**SMALL, "order": order})
    with pytest.raises(AlreadyResumed):
        cs.ask(action="refund", content=SMALL)


def test_an_escalated_approval_is_not_released_twice(world, cs):
    world.decide(lambda request: Approve() if request.get("role") == "lead" else None)
    terms = {"timeout": 0.001, "escalate": [{"role": "lead", "timeout": 3600}]}
    cs.ask("Deploy?", **terms)
    with pytest.raises(AlreadyResumed):
        world.client().ask("Deploy?", **terms)


def test_a_call_that_released_nothing_is_asked_again_by_another_process(world):
    world.open_shop()
    world.decide(Reject())
    for _ in range(2):
        with pytest.raises(Denied):
            world.client().ask(action="refund", content={**SMALL, "amount": -1})
        with pytest.raises(Rejected):
            world.client().ask(action="refund", content={**SMALL, "amount": 100})
    assert world.states() == ["denied", "denied", "rejected", "rejected"]


def test_a_stale_approval_is_asked_again(world, cs):
    world.open_shop(world.name)
    asked = background(cs.ask, action="refund", content={**SMALL, "amount": 100})
    request = world.pending()[0]
    world.admin.approval_put_ruleset(world.name, source=SHOP.read_text().replace("role: support", "role: lead"))
    world.answer(request, Approve())
    assert isinstance(asked.exception(), Stale)
    world.decide(Approve())
    assert cs.ask(action="refund", content={**SMALL, "amount": 100}).resumption["role"] == "lead"


@pytest.mark.parametrize("world", ["operator"], indirect=True)
def test_an_operator_does_not_join_the_request_of_another_principal(world, cs):
    other = background(world.server.client("host").ask, "Shared question?")
    world.server.pending()
    own = background(cs.ask, "Shared question?")
    for request in world.server.pending(2):
        world.answer(request, Approve())
    assert own.result().id != other.result().id


def test_a_cancelled_scope_withdraws_the_escalated_request(world):
    async def main():
        async with anyio.create_task_group() as group:
            group.start_soon(lambda: world.async_client().ask("Deploy?", timeout=0.001, escalate=[{"role": "lead"}]))
            await asyncio.to_thread(world.server.pending, owner=world.name, role="lead")
            group.cancel_scope.cancel()

    asyncio.run(main())
    assert world.states() == ["cancelled", "expired"]


def test_an_interruption_takes_back_an_approval_that_was_not_collected(world, cs, monkeypatch):
    world.open_shop()

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(_ask, "collect", interrupt)
        with pytest.raises(KeyboardInterrupt):
            cs.ask(action="refund", content=SMALL)
    (voided,) = world.requests()
    assert voided["voided"]["by"] == world.name
    assert world.client().ask(action="refund", content=SMALL).id != voided["id"]


def test_wait_collects_nothing_and_resume_collects_once(world, cs):
    id = cs.api.approval_open(title="Deploy?", content=2)["id"]
    world.decide(Approve())
    assert cs.wait(id)["state"] == "approved"
    assert asyncio.run(world.async_client().resume(id)).content == 2
    with pytest.raises(AlreadyResumed):
        cs.resume(id)


@pytest.mark.parametrize("content", [None, {}, {"customer": ["a"]}, {"customer": True}])
def test_an_argument_that_cannot_name_the_data_subject_is_refused(world, cs, content):
    with pytest.raises(Invalid, match="the argument customer must name"):
        cs.ask("Refund?", content=content, data_subject_from="customer")
    assert world.requests() == []
