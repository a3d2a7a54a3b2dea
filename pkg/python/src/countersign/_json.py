"""JSON that keeps its numbers exactly as they were written."""

import json
import math
import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any, NoReturn

from typing_extensions import Self

_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?")
_SURROGATE = re.compile("[\ud800-\udfff]")
_MAX_DEPTH = 100  # The server accepts fewer levels. This limit also stops at a value that contains itself.


class Number(float):
    """A float that remembers its JSON text, such as 1.10. str() returns that text, and Decimal(str(n)) is exact.

    Arithmetic returns an ordinary float.
    """

    _text: str

    def __new__(cls, text: str) -> Self:
        if not _NUMBER.fullmatch(text):
            raise ValueError(f"{text!r} is not a JSON number")
        number = super().__new__(cls, text)
        number._text = text
        return number

    def __repr__(self) -> str:
        return self._text

    def __reduce__(self) -> tuple[Any, ...]:
        return Number, (self._text,)


def _fraction(text: str) -> float:
    value = float(text)
    return value if repr(value) == text else Number(text)


def _integer(text: str) -> float:
    # An int has no negative zero, and Python refuses to parse one of more than 4,300 digits.
    return Number(text) if text == "-0" or len(text) > 4000 else int(text)


def _constant(text: str) -> NoReturn:
    raise ValueError(f"{text} is not JSON")


decoder = json.JSONDecoder(parse_float=_fraction, parse_int=_integer, parse_constant=_constant)


def loads(text: str | bytes) -> Any:
    """Decodes JSON. A number that an int or a float would write differently becomes a Number."""
    return decoder.decode(text if isinstance(text, str) else text.decode())


def dumps(value: object, *, sort_keys: bool = False) -> str:
    """Encodes JSON without white space, and writes each Number and Decimal exactly.

    It raises TypeError or ValueError for what JSON cannot hold, such as a set, NaN or a key that is not a string.
    """
    return _encode(value, sort_keys, 0)


def _encode(value: object, sort_keys: bool, depth: int) -> str:
    if depth > _MAX_DEPTH:
        raise ValueError(f"encode JSON: the value has more than {_MAX_DEPTH} levels, or contains itself")
    match value:
        case str() if _SURROGATE.search(value):
            raise ValueError("encode JSON: a string has a lone surrogate, which UTF-8 cannot hold")
        case None | bool() | str():
            return json.dumps(value, ensure_ascii=False)
        case Number():
            return repr(value)
        case int():
            return int.__repr__(value)
        case float() if math.isfinite(value):
            return float.__repr__(value)
        case Decimal() if value.is_finite():
            return Decimal.__str__(value)
        case float() | Decimal():
            raise ValueError(f"encode JSON: {value} is not a finite number")
        case list() | tuple():
            return "[" + ",".join(_encode(item, sort_keys, depth + 1) for item in value) + "]"
        case Mapping() if all(isinstance(name, str) for name in value):
            names = sorted(value) if sort_keys else value
            members = (_encode(name, sort_keys, depth) + ":" + _encode(value[name], sort_keys, depth + 1) for name in names)
            return "{" + ",".join(members) + "}"
        case Mapping():
            raise TypeError("encode JSON: the keys of an object must be strings")
    raise TypeError(f"encode JSON: JSON cannot hold a {type(value).__name__}; convert it to text, a number, a list or a dict")


class Answer(dict[str, Any]):
    """A JSON object from the server, which keeps the text that it was decoded from."""

    source: str
