import asyncio

import pytest

from countersign import CandidateUnavailable, ExecutionFailed, NoProposal, NotApproved, OutcomeUnknown, Rejected, Try, in_order
from countersign.testing import Approve, Reject

pytestmark = pytest.mark.parametrize("world", ["host"], indirect=True)

ONE = {"request": 1}


@pytest.fixture
def step(world):
    """Runs a step under a budget of 10, with the candidates small and large, which cost 1 and 20."""
    prices = [{"id": id, "prices": {"request": {"amount": amount}}} for id, amount in [("small", "1"), ("large", "20")]]
    world.admin.replanner_put_catalogue("models", currency="USD", candidates=prices)
    world.admin.replanner_put_budget(world.name, currency="USD", amount="10", catalogue="models")

    def step(run, *candidates, client=world.cs, propose=None):
        plan = in_order("plan", *(Try(candidate, ONE, success=0.85) for candidate in candidates))
        propose = propose or (lambda setback: [] if setback else [plan])
        return client.run_step(budget=world.name, task="report", propose=propose, run=run)

    return step


def state(world):
    (lineage,) = world.admin.replanner_list(budget=world.name)["items"]
    return lineage["state"]


def failing(error):
    def run(node):
        raise error

    return run


def test_in_order_moves_on_after_a_failure(world, step):
    async def run(node):
        await asyncio.sleep(0)
        if node["id"] == "try-1":
            raise CandidateUnavailable
        return ONE

    lineage = asyncio.run(step(run, "small", "small", client=world.async_client()))
    assert [each["outcome"] for each in lineage["attempts"][0]["steps"]] == ["candidate_unavailable", "success"]


@pytest.mark.parametrize(
    "run", [failing(OSError("hung up")), lambda node: {"request": "many"}, lambda node: "text", asyncio.sleep], ids=str
)
def test_what_is_not_classified_blocks_the_task(world, step, run):
    with pytest.raises(OutcomeUnknown) as raised:
        step(run, "small", "small")
    assert raised.value.__cause__
    assert state(world) == "blocked"


def test_an_interrupted_node_is_reported_as_unknown(world, step):
    with pytest.raises(KeyboardInterrupt):
        step(failing(KeyboardInterrupt()), "small")
    assert state(world) == "blocked"


def test_giving_up_frees_the_task(world, step):
    with pytest.raises(NoProposal) as raised:
        step(failing(ExecutionFailed("no answer")), "small")
    assert isinstance(raised.value.__cause__, ExecutionFailed)
    assert state(world) == "cancelled"


def test_a_refused_plan_is_not_submitted_again(world, step):
    world.decide(Reject())
    with pytest.raises(Rejected):
        step(pytest.fail, propose=lambda setback: [in_order("dear", Try("large", ONE))])
    assert (state(world), world.states()) == ("cancelled", ["rejected"])


def test_cancelling_a_wait_cancels_the_lineage(world, step):
    async def main():
        task = asyncio.create_task(step(pytest.fail, "large", client=world.async_client()))
        await asyncio.to_thread(world.pending)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task

    asyncio.run(main())
    assert state(world) == "cancelled"


@pytest.mark.parametrize("approved", [True, False])
def test_a_node_waits_for_a_top_up(world, step, approved):
    total = {"amount": "0.5", "per": "month"}
    world.admin.replanner_put_budget(world.name, currency="USD", amount="10", catalogue="models", total=total, top_up="5")
    world.decide(Approve() if approved else Reject())
    if approved:
        assert step(lambda node: ONE, "small")["state"] == "completed"
    else:
        with pytest.raises(NotApproved, match="top-up was refused"):
            step(pytest.fail, "small")
    assert [request["origin"] for request in world.requests()] == ["top_up"]
