"""One argument of a gated function as JSON, and approved JSON as a value of that argument's type."""

import dataclasses
from collections import abc
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, time
from decimal import Decimal
from enum import Enum
from pathlib import PurePath
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin
from uuid import UUID

from typing_extensions import get_type_hints, is_protocol, is_typeddict

from ._json import Number, dumps, loads

UNKNOWN = object()
"""The type of a parameter without a usable annotation. Its value must keep the type that it had in the call."""

_TEXTS = date | time | UUID | PurePath
_COLLECTIONS = (list, tuple, set, frozenset)
_ABSTRACT_COLLECTIONS = (abc.Sequence, abc.MutableSequence, abc.Set, abc.MutableSet, abc.Iterable, abc.Collection)


def to_json(value: Any) -> Any:
    """Returns a copy of a value as decoded JSON, from which fit can build it again."""
    return loads(dumps(_plain(value)))


def _plain(value: Any) -> Any:
    if isinstance(value, Enum):
        return _plain(value.value)
    if isinstance(value, _TEXTS):
        return value.isoformat() if isinstance(value, date | time) else str(value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {each.name: _plain(getattr(value, each.name)) for each in dataclasses.fields(value) if each.init}
    if hasattr(value, "model_dump_json"):
        return loads(value.model_dump_json(by_alias=True, round_trip=True))
    if isinstance(value, Mapping):
        return {name: _plain(member) for name, member in value.items()}
    return [_plain(item) for item in _items(value)] if isinstance(value, _COLLECTIONS) else value


def _items(value: Any) -> list[Any]:
    """Returns the items of a collection. It sorts a set, so that the same call has the same key in every process."""
    if isinstance(value, set | frozenset):
        return sorted(value, key=lambda item: dumps(_plain(item)))
    return list(value) if isinstance(value, list | tuple) else []


def fit(value: Any, hint: Any, like: Any, path: str) -> Any:
    """Returns decoded JSON as the type that hint names. It converts nothing that would change the value's meaning.

    like is the value that the caller gave in this place, or None. Its type decides whatever the hint leaves open.
    """
    hint = getattr(hint, "__supertype__", hint)  # A NewType has the values of the type that it is made from.
    hint = getattr(hint, "__value__", hint)  # So has an alias from a type statement.
    origin, parts = get_origin(hint) or hint, get_args(hint)
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    if origin in (Union, UnionType):
        # The caller's own type comes first, because two parts can look alike as JSON. An int stays an int in float | int.
        if type(like) in parts and to_json(like) == value:
            return fit(value, type(like), like, path)
        for part in sorted(parts, key=lambda part: (part is not type(like) or part is float, part is not type(value))):
            with suppress(TypeError, ValueError):
                return fit(value, part, like, path)
    elif origin is Literal:
        for part in parts:
            if dumps(_plain(part)) == dumps(value):
                return part
    elif origin in (Any, object) or not isinstance(origin, type) or is_protocol(origin):
        return _fit_like(value, like, path, keep_type=hint is UNKNOWN)
    elif origin is float and is_number:
        return value if isinstance(value, float) else Number(str(value))
    elif origin is Decimal and is_number:
        return Decimal(str(value))
    elif origin in (int, bool, str, NoneType):
        if type(value) is origin:
            return value
    elif issubclass(origin, Enum):
        return origin(value)
    elif issubclass(origin, _TEXTS):
        if isinstance(like, origin) and _plain(like) == value:
            return like  # The text does not hold the name of a time zone.
        with suppress(TypeError, ValueError, AttributeError):
            return _from_text(value, origin)
    elif hasattr(origin, "model_validate_json"):
        return _fit_model(value, type(like) if isinstance(like, origin) else origin, like, path)
    elif is_typeddict(origin):
        if isinstance(value, dict):
            return _fit_members(value, origin, origin.__required_keys__, like, path)  # type: ignore[attr-defined]
    elif dataclasses.is_dataclass(origin):
        if isinstance(value, dict):
            return _fit_dataclass(value, type(like) if isinstance(like, origin) else origin, like, path)
    elif (issubclass(origin, _COLLECTIONS) or origin in _ABSTRACT_COLLECTIONS) and isinstance(value, list):
        return _fit_items(value, origin, parts, like, path)
    elif origin in (dict, abc.Mapping, abc.MutableMapping) and isinstance(value, dict):
        members = value.items()
        return {name: fit(each, parts[1] if parts else Any, _member(like, name), f"{path}.{name}") for name, each in members}
    elif isinstance(value, origin) and not parts:
        return value
    raise TypeError(f"the argument {path} must be {hint.__name__ if origin is hint else hint}, and is {dumps(value)[:80]}")


def _fit_like(value: Any, like: Any, path: str, *, keep_type: bool) -> Any:
    """Returns a value that has no declared type. A Decimal, for example, stays a Decimal and does not become a float."""
    is_json = isinstance(like, str | int | float | list | Mapping) and not isinstance(like, Enum)
    inner = UNKNOWN if keep_type else Any
    if like is None:
        return value
    if isinstance(like, Mapping) and isinstance(value, dict):
        return {name: fit(member, inner, like.get(name), f"{path}.{name}") for name, member in value.items()}
    if isinstance(like, _COLLECTIONS) and isinstance(value, list):
        return _fit_items(value, type(like), (inner, ...), like, path)
    if not is_json:
        return fit(value, type(like), like, path)
    if not keep_type:
        return value
    kind = type(to_json(like))
    return fit(value, int | float if kind in (int, float, Number) else kind, like, path)


def _from_text(text: Any, kind: Any) -> Any:
    if issubclass(kind, date | time):
        return kind.fromisoformat(text.replace("Z", "+00:00"))  # Python 3.10 does not read a Z.
    return kind(text)


def _member(holder: Any, name: str) -> Any:
    return holder.get(name) if isinstance(holder, Mapping) else getattr(holder, name, None)


def _fit_items(value: list[Any], kind: Any, parts: tuple[Any, ...], like: Any, path: str) -> Any:
    """Builds a list, a tuple, a named tuple or a set."""
    if names := getattr(kind, "_fields", ()):
        hints = [get_type_hints(kind).get(name, UNKNOWN) for name in names]
    elif kind is tuple and parts and parts[-1] is not ...:
        hints = list(parts)
    else:
        hints = [parts[0] if parts else Any] * len(value)
    if len(hints) != len(value):
        raise TypeError(f"the argument {path} must have {len(hints)} items, and has {len(value)}")
    # An edit can move items, so each is compared with the caller's item that has the same JSON, or else the same place.
    likes = _items(like)
    texts = [dumps(_plain(each)) for each in likes]
    by_text = dict(zip(texts, likes, strict=True))
    items = []
    for i, item in enumerate(value):
        text, nearest = dumps(item), likes[min(i, len(likes) - 1)] if likes else None
        own = nearest if texts[i : i + 1] == [text] else by_text.get(text, nearest)
        items.append(fit(item, hints[i], own, f"{path}[{i}]"))
    if kind in _ABSTRACT_COLLECTIONS:
        return set(items) if issubclass(kind, abc.Set) else items
    return kind(*items) if names else kind(items)


def _fit_members(value: dict[str, Any], record: Any, required: abc.Set[str], like: Any, path: str) -> dict[str, Any]:
    """Returns the members of a TypedDict or a dataclass."""
    hints = get_type_hints(record)
    if wrong := (value.keys() - hints.keys()) | (required - value.keys()):
        raise TypeError(f"the argument {path}.{min(wrong)} is {'unknown' if min(wrong) in value else 'missing'}")
    return {name: fit(member, hints[name], _member(like, name), f"{path}.{name}") for name, member in value.items()}


def _fit_dataclass(value: dict[str, Any], record: Any, like: Any, path: str) -> Any:
    built = record(**_fit_members(value, record, {each.name for each in dataclasses.fields(record) if each.init}, like, path))
    if to_json(built) != value:
        raise _altered(path, record)
    return built


def _fit_model(value: Any, model: Any, like: Any, path: str) -> Any:
    """Builds a Pydantic model. Its validators run a second time, and its JSON can leave out or mask a field."""
    built = model.model_validate_json(dumps(value))
    if not isinstance(like, model) or to_json(like) != value:
        if to_json(built) != value:
            raise _altered(path, model)
        return built
    if built != like:
        raise _altered(path, model)
    return like.model_copy(deep=True)  # The copy still knows which fields were set, for exclude_unset.


def _altered(path: str, kind: type) -> TypeError:
    return TypeError(
        f"the argument {path} would differ from what a person sees, because {kind.__name__} hides, fills in or changes a field"
    )
