from __future__ import annotations

import asyncio
import inspect
import typing
from dataclasses import dataclass
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from enum import Enum
from pathlib import Path
from uuid import UUID

import agents
import langchain_core.tools
import pydantic
import pydantic_ai
import pytest
from conftest import background
from typing_extensions import TypeAliasType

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


class Size(typing.NamedTuple):
    width: int
    unit: Speed


@dataclass
class Discount:
    price: Decimal


@dataclass
class Doubled:
    cents: int

    def __post_init__(self):
        self.cents *= 2


class Scaled(pydantic.BaseModel):
    cents: typing.Annotated[int, pydantic.AfterValidator(lambda euros: euros * 100)]


class Masked(pydantic.BaseModel):
    password: pydantic.SecretStr


class Hidden(pydantic.BaseModel):
    dry_run: bool = pydantic.Field(False, exclude=True)


class Patch(pydantic.BaseModel):
    city: str | None = None
    limit: typing.Annotated[int, pydantic.AfterValidator(lambda limit: max(limit, 10))] = 10


def echo(cs, hint):
    """Returns a gated function that returns its one argument, which is annotated with hint unless that is None."""

    def function(value):
        return value

    function.__annotations__ = {"value": hint} if hint else {}
    return cs.gate("echo")(function)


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


NOON = datetime(2026, 1, 2, 12, tzinfo=timezone(timedelta(hours=1), "CET"))


@pytest.mark.parametrize(
    ("hint", "value", "shown"),
    [
        (date, NOON.date(), '"2026-01-02"'),
        (datetime | None, NOON, '"2026-01-02T12:00:00+01:00"'),
        (str | UUID, UUID(int=1), '"00000000-0000-0000-0000-000000000001"'),
        (Path, Path("a/b"), '"a/b"'),
        (set[int], {8, 1}, "[1,8]"),
        (Size, Size(1, Speed.SLOW), '[1,"slow"]'),
        (list[Line | Discount], [Discount(Decimal(1)), Line(Decimal(1))], '[{"price":1},{"price":1}]'),
        (dict, {"prices": [Decimal("1.10")]}, '{"prices":[1.10]}'),
        (None, Decimal("1.10"), "1.10"),
        (None, (Speed.SLOW, Line(Decimal(1)), True), '["slow",{"price":1},true]'),
        ("OnlyForTypeCheckers", Address(city="Oslo"), '{"city":"Oslo"}'),
    ],
)
def test_an_argument_that_nobody_edits_arrives_as_it_was_given(world, cs, hint, value, shown):
    world.decide(Approve())
    received = echo(cs, hint)(value)
    assert (received, type(received)) == (value, type(value))
    assert isinstance(value, set) or repr(received) == repr(value)
    assert dumps(world.requests()[0]["content"]["value"]) == shown


@pytest.mark.parametrize(
    ("hint", "value", "edit", "expected"),
    [
        (datetime, NOON, "2026-01-03T00:00:00Z", datetime(2026, 1, 3, tzinfo=timezone.utc)),
        (date, NOON.date(), "tomorrow", UnfitArguments),
        (UUID, UUID(int=1), 2, UnfitArguments),
        (None, Decimal(80), Decimal("1.10"), Decimal("1.10")),
        (None, 80, 79.5, 79.5),
        (None, 80, "80", UnfitArguments),
        (None, {"dry_run": [True]}, {"dry_run": ["false"]}, UnfitArguments),
        (TypeAliasType("Amount", float), 80, "80", UnfitArguments),
        (typing.Any, 80, "all", "all"),
        (Patch, Patch(), {"city": "Oslo", "limit": 20}, Patch(city="Oslo", limit=20)),
        (Patch, Patch(), {"city": None, "limit": 1}, UnfitArguments),
        (Patch, Patch(), {"city": None, "limit": 10, "town": "Oslo"}, UnfitArguments),
        (Patch, Patch(), {"city": "Oslo"}, UnfitArguments),
    ],
)
def test_an_edit_arrives_as_the_person_wrote_it_or_not_at_all(world, cs, hint, value, edit, expected):
    world.decide(Approve(edit={"value": edit}))
    if expected is UnfitArguments:
        with pytest.raises(UnfitArguments):
            echo(cs, hint)(value)
    else:
        assert repr(echo(cs, hint)(value)) == repr(expected)


@pytest.mark.parametrize("value", [Scaled(cents=5), Doubled(5), Masked(password="secret"), Hidden(dry_run=True)])
def test_an_argument_that_would_differ_from_what_the_person_sees_asks_nobody(world, cs, value):
    world.decide(Approve())
    for hint in (type(value), type(value) | dict, None):
        with pytest.raises(TypeError, match="would differ from what a person sees"):
            echo(cs, hint)(value)
    assert world.requests() == []


def test_a_model_still_knows_which_fields_were_set(world, cs):
    world.decide(Approve())
    assert echo(cs, Patch)(Patch(limit=20)).model_dump(exclude_unset=True) == {"limit": 20}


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
