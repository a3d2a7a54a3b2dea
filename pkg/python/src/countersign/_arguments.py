"""The arguments of a gated function as JSON, and approved JSON as that function's arguments."""

import inspect
import re
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from types import GenericAlias, SimpleNamespace
from typing import Any

from typing_extensions import get_type_hints

from ._ask import Approval
from ._values import UNKNOWN, fit, to_json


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
        """Returns a parameter's type, or UNKNOWN if it has none or names one that only a type checker can see."""
        if parameter.annotation is parameter.empty:
            return UNKNOWN
        module = sys.modules.get(getattr(self._function, "__module__", ""))
        names = getattr(inspect.unwrap(self._function), "__globals__", getattr(module, "__dict__", {}))
        with suppress(NameError, AttributeError):
            hint = get_type_hints(SimpleNamespace(__annotations__={"hint": parameter.annotation}), names)["hint"]
            return hint | None if parameter.default is None and isinstance(hint, type) else hint
        return UNKNOWN

    def _is_approval(self, parameter: inspect.Parameter) -> bool:
        if isinstance(parameter.annotation, str) and re.fullmatch(r"(countersign\.)?Approval", parameter.annotation):
            return self._hint(parameter) in (UNKNOWN, Approval, Approval | None)
        return self._hint(parameter) in (Approval, Approval | None)

    def to_content(self, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        """Returns a call's arguments by parameter, and as JSON. Both have the defaults, and are copies, apart from self.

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
        content = to_json(content)
        return self.from_content(bound.arguments, content, None).arguments, content

    def from_content(self, asked: Mapping[str, Any], content: Any, approval: Approval | None) -> inspect.BoundArguments:
        """Returns the arguments with which to run the function, or raises TypeError or ValueError if content does not fit."""
        if not isinstance(content, dict):
            raise TypeError("the arguments are not a JSON object")
        rest, bound = dict(content), self._whole.bind_partial()
        for name, parameter in self._whole.parameters.items():
            if name == self._receiver or name in self.hidden:
                bound.arguments[name] = approval if name in self.hidden else asked[name]
                continue
            hint, like = self._hint(parameter), asked[name]
            if parameter.kind is parameter.VAR_KEYWORD:
                if reserved := rest.keys() & {self._receiver, *self.hidden} - {""}:
                    raise TypeError(f"the argument {reserved.pop()} cannot be given")
                bound.arguments[name], rest = {each: fit(value, hint, like.get(each), each) for each, value in rest.items()}, {}
            elif name not in rest:
                raise TypeError(f"the argument {name} is missing")
            elif parameter.kind is parameter.VAR_POSITIONAL:
                bound.arguments[name] = fit(rest.pop(name), GenericAlias(tuple, (hint, ...)), like, name)
            else:
                bound.arguments[name] = fit(rest.pop(name), hint, like, name)
        if rest:
            raise TypeError(f"the function has no argument {next(iter(rest))}")
        return bound
