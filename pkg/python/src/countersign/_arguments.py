"""The arguments of a gated function as JSON, and approved JSON as that function's arguments."""

import dataclasses
import inspect
import re
import sys
from collections import abc
from collections.abc import Callable, Mapping
from contextlib import suppress
from decimal import Decimal
from enum import Enum
from types import NoneType, SimpleNamespace, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from typing_extensions import get_type_hints, is_protocol, is_typeddict

from ._ask import Approval
from ._json import Number, dumps, loads


class Arguments:
    """Converts the arguments of one function. People see all of them, except self or cls and the Approval."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._whole = inspect.signature(function)
        parameters = self._whole.parameters.values()
        self.hidden = {each.name for each in parameters if self._is_approval(each)}
        self.signature = self._whole.replace(parameters=[each for each in parameters if each.name not in self.hidden])
        scope = getattr(function, "__qualname__", "").rpartition(".")[0]
        first = next(iter(self._whole.parameters), "")
        self._receiver = first if first in ("self", "cls") and scope and not scope.endswith("<locals>") else ""
        self._shown = [each for each in self.signature.parameters.values() if each.name != self._receiver]

    def _hint(self, parameter: inspect.Parameter) -> Any:
        """Returns a parameter's type, or Any if it has none or names one that only a type checker can see."""
        if parameter.annotation is parameter.empty:
            return Any
        module = sys.modules.get(getattr(self._function, "__module__", ""))
        names = getattr(inspect.unwrap(self._function), "__globals__", getattr(module, "__dict__", {}))
        with suppress(NameError, AttributeError):
            hint = get_type_hints(SimpleNamespace(__annotations__={"hint": parameter.annotation}), names)["hint"]
            return hint | None if parameter.default is None and isinstance(hint, type) else hint
        return Any

    def _is_approval(self, parameter: inspect.Parameter) -> bool:
        if isinstance(parameter.annotation, str) and re.fullmatch(r"(countersign\.)?Approval", parameter.annotation):
            return self._hint(parameter) in (Any, Approval, Approval | None)
        return self._hint(parameter) in (Approval, Approval | None)

    def to_content(self, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> tuple[Any, dict[str, Any]]:
        """Returns a call's self or cls, and its other arguments as JSON with the defaults filled in.

        It raises TypeError or ValueError if the function could not run with them, so that nobody is asked in vain.
        """
        bound = self.signature.bind(*args, **kwargs)
        bound.apply_defaults()
        content: dict[str, Any] = {}
        for parameter in self._shown:
            value = bound.arguments[parameter.name]
            members = value if parameter.kind is parameter.VAR_KEYWORD else {parameter.name: value}
            if repeated := members.keys() & content.keys():
                raise TypeError(f"two arguments are named {repeated.pop()}")
            content.update(members)
        content = loads(dumps(_plain(content)))
        self.from_content(None, content, None)
        return bound.arguments.get(self._receiver), content

    def from_content(self, receiver: Any, content: Any, approval: Approval | None) -> inspect.BoundArguments:
        """Returns the arguments with which to run the function, or raises TypeError or ValueError if content does not fit."""
        if not isinstance(content, dict):
            raise TypeError("the arguments are not a JSON object")
        rest, bound = dict(content), self._whole.bind_partial()
        for name, parameter in self._whole.parameters.items():
            if name == self._receiver or name in self.hidden:
                bound.arguments[name] = approval if name in self.hidden else receiver
                continue
            hint = self._hint(parameter)
            if parameter.kind is parameter.VAR_KEYWORD:
                if reserved := rest.keys() & {self._receiver, *self.hidden} - {""}:
                    raise TypeError(f"the argument {reserved.pop()} cannot be given")
                bound.arguments[name], rest = {each: _fit(value, hint, each) for each, value in rest.items()}, {}
            elif name not in rest:
                raise TypeError(f"the argument {name} is missing")
            elif parameter.kind is parameter.VAR_POSITIONAL:
                bound.arguments[name] = tuple(_fit(item, hint, name) for item in _fit(rest.pop(name), list, name))
            else:
                bound.arguments[name] = _fit(rest.pop(name), hint, name)
        if rest:
            raise TypeError(f"the function has no argument {next(iter(rest))}")
        return bound


def _plain(value: Any) -> Any:
    """Replaces the enums, dataclasses and Pydantic models in a value, which _fit can build again."""
    if isinstance(value, Enum):
        return value.value
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {each.name: _plain(getattr(value, each.name)) for each in dataclasses.fields(value) if each.init}
    if hasattr(value, "model_dump_json"):
        return loads(value.model_dump_json(by_alias=True, round_trip=True))
    if isinstance(value, Mapping):
        return {name: _plain(member) for name, member in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list | tuple) else value


def _fit(value: Any, hint: Any, path: str) -> Any:
    """Returns decoded JSON as the type that hint names. It converts nothing that would change the value's meaning."""
    hint = getattr(hint, "__supertype__", hint)  # A NewType has the values of the type that it is made from.
    origin, parts = get_origin(hint) or hint, get_args(hint)
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    if origin in (Union, UnionType):
        # An int must stay an int in float | int.
        for part in sorted(parts, key=lambda part: part is not type(value)):
            with suppress(TypeError, ValueError):
                return _fit(value, part, path)
    elif origin is Literal:
        for part in parts:
            if dumps(_plain(part)) == dumps(value):
                return part
    elif origin is Any or not isinstance(origin, type) or is_protocol(origin):
        return value
    elif origin is float and is_number:
        return value if isinstance(value, float) else Number(str(value))
    elif origin is Decimal and is_number:
        return Decimal(str(value))
    elif origin in (int, bool, str, NoneType):
        if type(value) is origin:
            return value
    elif issubclass(origin, Enum):
        return origin(value)
    elif hasattr(origin, "model_validate_json"):
        return origin.model_validate_json(dumps(value))
    elif is_typeddict(origin) or dataclasses.is_dataclass(origin):
        if isinstance(value, dict):
            return _fit_record(value, origin, path)
    elif origin in (list, tuple, abc.Sequence, abc.Iterable, abc.Collection) and isinstance(value, list):
        fixed = origin is tuple and parts and parts[-1] is not ...
        hints = parts if fixed else [parts[0] if parts else Any] * len(value)
        if len(hints) == len(value):
            items = [_fit(item, hints[i], f"{path}[{i}]") for i, item in enumerate(value)]
            return tuple(items) if origin is tuple else items
    elif origin in (dict, abc.Mapping, abc.MutableMapping) and isinstance(value, dict):
        return {name: _fit(member, parts[1] if parts else Any, f"{path}.{name}") for name, member in value.items()}
    elif isinstance(value, origin) and not parts:
        return value
    raise TypeError(f"the argument {path} must be {hint.__name__ if origin is hint else hint}, and is {dumps(value)[:80]}")


def _fit_record(value: dict[str, Any], record: Any, path: str) -> Any:
    """Builds a TypedDict or a dataclass."""
    hints = get_type_hints(record)
    required = record.__required_keys__ if is_typeddict(record) else {f.name for f in dataclasses.fields(record) if f.init}
    if wrong := (value.keys() - hints.keys()) | (required - value.keys()):
        raise TypeError(f"the argument {path}.{min(wrong)} is {'unknown' if min(wrong) in value else 'missing'}")
    return record(**{name: _fit(member, hints[name], f"{path}.{name}") for name, member in value.items()})
