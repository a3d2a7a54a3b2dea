import asyncio

import pytest

from countersign import Invalid


def test_a_cursor_from_before_the_first_event_misses_nothing(world, cs):
    with cs.events("approval.requested") as events:
        cursor = events.cursor
    assert list(events) == []
    id = cs.api.approval_open(title="Deploy?")["id"]

    async def first():
        async with world.async_client().events("approval.requested", after=cursor) as later:
            async for event in later:
                return event["subject"]

    assert asyncio.run(first()) == id


def test_a_bad_cursor_is_an_error_and_not_a_hang(cs):
    with pytest.raises(Invalid):
        next(cs.events(after="999999999"))
