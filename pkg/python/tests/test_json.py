import copy
import json
import pickle
from decimal import Decimal

import pytest

from countersign import Number, digest, dumps, loads


def test_numbers_survive_and_are_ordinary_numbers():
    text = '{"id":1234567890123456789,"price":1.10,"odd":[-0,1e400,1E-7,2.0,' + "9" * 5000 + '],"text":"é"}'
    value = loads(text)
    for same in (value, copy.deepcopy(value), pickle.loads(pickle.dumps(value))):
        assert dumps(same) == text
    price = value["price"]
    assert isinstance(price, float)
    assert (price, price * 2, f"{price}", f"{price:.1f}", json.dumps(price)) == (1.1, 2.2, "1.10", "1.1", "1.1")
    assert dumps([Decimal("1.10"), Decimal("1E+3"), (1, True, None)]) == "[1.10,1E+3,[1,true,null]]"


def contains_itself():
    value = []
    value.append(value)
    return value


@pytest.mark.parametrize(
    "value",
    [float("nan"), float("inf"), Decimal("NaN"), "\ud800", {"\ud800": 1}, {1: 2}, {1}, b"x", object(), contains_itself()],
    ids=lambda value: type(value).__name__,
)
def test_what_json_cannot_hold_is_refused(value):
    with pytest.raises((TypeError, ValueError), match="encode JSON"):
        dumps({"member": value})


def test_text_that_is_not_json_is_refused():
    with pytest.raises(ValueError, match="not JSON"):
        loads("[NaN]")
    with pytest.raises(ValueError, match="not a JSON number"):
        Number("1_0")


def test_a_digest_covers_the_content_that_the_caller_holds(cs):
    request = cs.api.approval_open(title="Pay?", content={"amount": Decimal("1.10")})
    assert digest(request) == digest(dict(request)) == request["digest"]
    request["content"]["amount"] = 1.1
    assert digest(request) != request["digest"]
