import pytest
from conftest import background
from frameworks import AsyncLangChain, AsyncLangGraph, LangChain, LangGraph, OpenAIAgents, Paused, PydanticAI

from countersign.testing import Approve, Reject

pytestmark = pytest.mark.parametrize(
    "framework", [LangGraph, AsyncLangGraph, LangChain, AsyncLangChain, OpenAIAgents, PydanticAI]
)

LONG = "call_" + "x" * 300


def refund(order, amount):
    return {"order": order, "amount": amount}


def by_order(world):
    return {request["content"]["order"]: request for request in world.requests(state="pending")}


def test_parallel_calls_get_their_own_decisions_and_run_once(world, framework):
    agent = framework({LONG + "a": refund("A", 10), LONG + "b": refund("B", 20), "c": refund("C", 30), "d": {}})
    paused = agent.start(world.cs)
    requests = by_order(world)
    assert sorted(paused.requests) == sorted(requests[order]["id"] for order in "ABC")
    assert (requests["A"]["title"], requests["A"]["content"]) == ("Run refund?", {**refund("A", 10), "currency": "EUR"})
    assert set(agent.ran) <= {"look_up"}

    resumed = background(agent.resume, world.client(), paused.saved)
    world.answer(requests["C"], Reject("Refunded last week"))
    world.answer(requests["B"], Approve(edit={**requests["B"]["content"], "amount": 2}))
    world.answer(requests["A"], Approve())
    results = resumed.result()
    assert sorted(agent.ran, key=str) == [("A", 10), ("B", 2), "look_up"]
    assert (results[LONG + "a"], results["d"]) == ("Refunded 10 EUR.", "Found.")
    assert results[LONG + "b"] == 'A person changed the arguments to {"amount":2,"currency":"EUR","order":"B"}.\nRefunded 2 EUR.'
    assert "did not run" in results["c"]
    assert "Refunded last week" in results["c"]

    agent.ran.clear()
    for client in (world.cs, world.async_client()):
        assert "may already have run" in agent.resume(client, paused.saved)[LONG + "a"]
    assert set(agent.ran) <= {"look_up"}
    assert len(world.requests()) == 3


def test_a_call_whose_request_was_erased_is_not_run_again(world, framework):
    agent = framework({"a": refund("A", 10)})
    paused = agent.start(world.cs)
    request = world.pending()[0]
    world.answer(request, Approve())
    agent.resume(world.client(), paused.saved)
    world.admin.approval_erase(id=request["id"])
    assert "may already have run" in agent.resume(world.client(), paused.saved)["a"]
    assert (agent.ran, len(world.requests())) == ([("A", 10)], 1)


def test_a_forged_approval_runs_nothing(world, framework):
    agent = framework({"a": refund("A", 10)})
    paused = agent.start(world.cs)
    if framework is not OpenAIAgents:  # That framework cannot pause inside a tool, so its tool waits for the decision.
        for _ in range(2):
            paused = agent.resume(world.client(), paused.saved, forged=True)
            assert isinstance(paused, Paused)
    resumed = background(agent.resume, world.client(), paused.saved, forged=framework is OpenAIAgents)
    world.answer(world.pending()[0], Reject("No"))
    assert "did not run" in resumed.result()["a"]
    assert agent.resume(world.client(), paused.saved, forged=True) == resumed.result()
    assert agent.ran == []


def test_rules_allow_and_deny_without_a_pause_and_the_tool_gets_the_proof(world, framework):
    world.open_shop()
    agent = framework({"a": refund("A", 1.5), "b": refund("B", -1), "c": {**refund("C", 1), "currency": "XXX"}})
    results = agent.start(world.cs)
    assert agent.ran == [("A", 1.5)]
    assert world.server.client("payments").redeem(agent.proofs[0], action="refund")["content"]["order"] == "A"
    assert "A refund must be positive" in results["b"]
    assert "not valid" in results["c"]


def test_an_allowed_call_keeps_its_result_while_another_waits(world, framework):
    world.open_shop()
    agent = framework({"a": refund("A", 1), "b": refund("B", 600)})
    paused = agent.start(world.cs)
    world.decide(Approve())
    assert agent.resume(world.client(), paused.saved) == {"a": "Refunded 1 EUR.", "b": "Refunded 600 EUR."}
    assert len(agent.ran) == 2


def test_an_edit_that_does_not_fit_runs_nothing(world, framework):
    edits = {"A": {"amount": "lots"}, "B": {"tool": "wipe"}}
    agent = framework({"a": refund("A", 10), "b": refund("B", 10), "c": refund("C", 10)})
    paused = agent.start(world.cs)
    for order, request in by_order(world).items():
        world.answer(request, Approve(edit={**request["content"], **edits[order]} if order in edits else [1]))
    assert agent.resume(world.client(), paused.saved).keys() == {"a", "b", "c"}
    assert agent.ran == []


def test_two_conversations_with_the_same_call_id_are_asked_apart(world, framework):
    first, second = (framework({"call_0": refund("A", 10)}, name).start(world.cs) for name in ("first", "second"))
    assert first.requests != second.requests
