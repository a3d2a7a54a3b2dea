import asyncio
from datetime import timedelta

import pytest
from conftest import background

from countersign import ChangesRequested, DeliveryUnknown, NotSent, _keys
from countersign.testing import Approve, RequestChanges


def test_the_same_message_is_new_for_its_own_client_or_after_a_day(world, cs, monkeypatch):
    world.decide(Approve())
    first, second = cs.send(world.name, "Hello"), cs.send(world.name, "Hello")
    assert first["receipt"] != second["receipt"]
    assert world.client().send(world.name, "Hello")["id"] == first["id"]
    monkeypatch.setattr(_keys, "_REPEAT_AFTER", timedelta(seconds=-5))
    assert world.client().send(world.name, "Hello")["id"] not in (first["id"], second["id"])


def test_a_draft_that_was_sent_back_is_filed_again(world, cs):
    world.decide(lambda request: Approve() if "DHL" in request["content"]["text"] else RequestChanges("Name the carrier"))
    with pytest.raises(ChangesRequested, match="Name the carrier"):
        cs.send(world.name, "Shipped.", subject="Order", key="first")
    text = " Shipped\x07 by  DHL.\r\n"
    sent = cs.send(world.name, text, subject="Your  order", key="second")
    assert (sent["state"], sent["epoch"]) == ("sent", 2)
    with pytest.raises(NotSent, match="replaced"):
        cs.send(world.name, "Shipped.", subject="Order", key="first")


def test_a_replaced_draft_is_not_reported_as_sent(world, cs):
    waiting = background(cs.send, world.name, "One")
    world.pending()
    assert cs.send(world.name, "Two", wait=False, key="two")["state"] == "drafted"
    assert isinstance(waiting.exception(), NotSent)
    world.decide(lambda request: Approve() if request["content"]["text"] == "Three" else None)
    assert cs.send(world.name, "Three")["text"] == "Three"
    with pytest.raises(NotSent, match="replaced"):
        cs.send(world.name, "Two", key="two")


def test_an_edited_second_draft_is_found_again(world, cs):
    cs.send(world.name, "One", wait=False)
    world.decide(
        lambda request: Approve(edit={**request["content"], "text": "2"}) if request["content"]["text"] == "Two" else None
    )
    sent = cs.send(world.name, "Two", subject="News")
    assert world.client().send(world.name, "Two", subject="News")["receipt"] == sent["receipt"]


@pytest.mark.parametrize(("verb", "error"), [("delivery_mark_failed", NotSent), ("delivery_mark_unknown", DeliveryUnknown)])
def test_a_message_without_a_receipt_raises(world, cs, verb, error):
    waiting = background(cs.send, world.name, "Hello", platform="manual")
    request = world.pending()[0]
    world.answer(request, Approve())
    id, host = request["content"]["obligation_id"], world.server.client("host").api
    while host.delivery_get(id, wait_ms=20)["state"] != "approved":
        pass
    token = host.delivery_claim(id, key="claim")["token"]
    host.delivery_begin(id, token=token)
    getattr(host, verb)(id, token=token, evidence="The provider hung up")
    assert (type(waiting.exception()), waiting.exception().obligation["id"]) == (error, id)
    with pytest.raises(error):
        world.client().send(world.name, "Hello", platform="manual")


def test_cancelling_withdraws_the_draft_and_the_next_run_files_it_again(world):
    async def main():
        task = asyncio.create_task(world.async_client().send(world.name, "Hello"))
        await asyncio.to_thread(world.pending)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task

    asyncio.run(main())
    assert world.states() == ["cancelled"]
    world.decide(Approve())
    assert world.client().send(world.name, "Hello")["state"] == "sent"
