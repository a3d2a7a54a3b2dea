from __future__ import annotations

import asyncio
import inspect
import typing
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum

import agents
import langchain_core.tools
import pydantic
import pydantic_ai
import pytest
from conftest import background

from countersign import AlreadyResumed, Approval, Denied, Invalid, Rejected, UnfitArguments, call_key, current_approval, dumps
from countersign.testing import Approve, Reject


class Speed(Enum):
    SLOW = "slow"


@dataclass
class Line:
    price: Decimal


class Address(pydantic.BaseModel):
    city: str


class Note(typing.TypedDict):
    text: str


def test_a_gated_function_looks_like_the_function_without_its_approval(world, cs):
    world.open_shop()

    @cs.gate("refund")
    def refund(order: str, approval: Approval, amount: float, currency: str = "EUR") -> tuple:
        """Refunds an order."""
        return amount, approval

    assert (refund.__name__, refund.__doc__) == ("refund", "Refunds an order.")
    assert (
        list(inspect.signature(refund).parameters) == list(typing.get_type_hints(refund))[:-1] == ["order", "amount", "currency"]
    )
    amount, approval = refund("A", 5)
    assert (isinstance(amount, float), dumps(amount), approval.signers) == (True, "5", [])
    assert approval.proof
    assert approval.proof not in repr(approval)
    with pytest.raises(TypeError, match="approval"):
        refund("A", 5, approval=approval)


def test_frameworks_do_not_show_the_approval_to_a_model(cs):
    @cs.gate("refund")
    def refund(approval: Approval, order: str) -> str:
        """Refunds an order."""

    assert list(langchain_core.tools.tool(refund).args) == ["order"]
    assert list(agents.function_tool(refund).params_json_schema["properties"]) == ["order"]
    assert list(pydantic_ai.Tool(refund).tool_def.parameters_json_schema["properties"]) == ["order"]


def test_methods_and_async_functions_with_either_client(world):
    world.decide(Approve())
    for number, client in enumerate([world.cs, world.async_client()]):

        class Shop:
            @client.gate("open")
            def open(self, day):
                return self, day

            @classmethod
            @client.gate("close")
            async def close(cls, day, /, *reasons: str, **more: int):
                return cls, reasons, more, current_approval().content

        shop = Shop()
        assert shop.open(number) == (shop, number)
        assert inspect.iscoroutinefunction(Shop.close)
        shown = {"day": number, "reasons": ["rain"], "hour": 5}
        assert asyncio.run(Shop.close(number, "rain", hour=5)) == (Shop, ("rain",), {"hour": 5}, shown)
    with pytest.raises(LookupError):
        current_approval()


def test_arguments_come_back_as_their_annotated_types(world, cs):
    @cs.gate("ship")
    def ship(
        speed: Speed, lines: list[Line], to: Address, size: tuple[int, float | int], note: Note | None, tag: typing.Literal[1]
    ):
        return speed, lines, to, size, note, tag

    world.decide(Approve())
    arguments = Speed.SLOW, [Line(Decimal("1.10"))], Address(city="Oslo"), (1, 2), {"text": "Ring"}, 1
    assert repr(ship(*arguments)) == repr(arguments)


@pytest.mark.parametrize(
    "edit",
    [
        [1],
        {"order": "A", "amount": "80", "lines": []},
        {"order": "A", "amount": True, "lines": []},
        {"order": None, "amount": 80, "lines": []},
        {"order": "A", "amount": 80},
        {"order": "A", "amount": 80, "lines": [], "tool": "wipe"},
        {"order": "A", "amount": 80, "lines": [{"price": 1, "free": True}]},
    ],
)
def test_an_edit_that_does_not_fit_runs_nothing(world, cs, edit):
    @cs.gate("refund")
    def refund(order: str, amount: float, lines: typing.Sequence[Line] = ()):
        pytest.fail("the function ran")

    world.decide(Approve(edit=edit))
    with pytest.raises(UnfitArguments):
        refund("A", 100)


def test_a_call_that_could_not_run_asks_nobody(world, cs):
    @cs.gate("refund")
    def refund(order: str): ...

    for arguments in [(), (1042,), ({"A"},)]:
        with pytest.raises(TypeError):
            refund(*arguments)
    with pytest.raises(TypeError, match="name of the action"):
        cs.gate(refund)
    assert world.requests() == []


def test_a_change_during_the_wait_does_not_reach_the_function(world, cs):
    orders = ["A"]
    called = background(cs.gate("refund")(lambda orders: orders), orders)
    request = world.pending()[0]
    orders.append("B")
    world.answer(request, Approve())
    assert called.result() == ["A"]


def test_a_key_covers_one_call_and_not_the_calls_inside_it(world, cs):
    inner = cs.gate("inner")(lambda: "ran")
    outer = cs.gate("outer")(lambda: inner())
    world.decide(Approve())
    with call_key("once"):
        assert outer() == "ran"
    with call_key("once"), pytest.raises(AlreadyResumed):
        outer()


def test_a_gate_follows_its_principals_binding(world, cs):
    refund = cs.gate("refund")(lambda order, amount, currency="EUR": amount)
    world.decide(Reject())
    with pytest.raises(Rejected):
        refund("A", -5)
    world.open_shop()
    with pytest.raises(Denied):
        refund("A", -5)
    with pytest.raises(Invalid, match="no action named"):
        cs.gate("wipe")(lambda: None)()
    with pytest.raises(Invalid, match="the rule set chooses"):
        cs.gate("refund", role="lead")(lambda order, amount, currency: None)("A", 1, "EUR")
    world.admin.identity_update(world.name, ruleset="")
    with pytest.raises(Rejected):
        refund("A", -5)
