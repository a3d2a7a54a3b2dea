"""A gate for the tools of a Pydantic AI agent. The agent's output_type must include DeferredToolRequests."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from pydantic import ValidationError
from pydantic_ai import ApprovalRequired, DeferredToolRequests, DeferredToolResults, RunContext, Tool, ToolReturn
from pydantic_ai.messages import ToolCallPart
from pydantic_ai.toolsets import AbstractToolset, FunctionToolset, ToolsetTool, WrapperToolset
from pydantic_core import to_jsonable_python
from typing_extensions import Unpack

from . import _ask
from ._ask import Terms, fields_of
from ._client import Client
from ._gate import running_under
from ._json import dumps, loads
from ._tools import Refusal, ToolCall, edit_note


def gate(
    client: Client, tools: AbstractToolset[Any] | Sequence[Tool[Any] | Callable[..., Any]], **terms: Unpack[Terms]
) -> AbstractToolset[Any]:
    """Returns a toolset that asks before each call. While a person decides, the run ends with DeferredToolRequests.

    The metadata of each such call is {"countersign": the id of its request}.
    """
    return _Gated(tools if isinstance(tools, AbstractToolset) else FunctionToolset(tools), client, fields_of(terms))


async def wait(client: Client, requests: DeferredToolRequests) -> DeferredToolResults:
    """Waits until people have decided, and returns the next run's deferred_tool_results. Cancelling it withdraws nothing.

    It lets every gated call reach its tool, which then runs only if it can collect an approval. It leaves other deferred
    calls to you.
    """
    results = DeferredToolResults()
    for call in requests.approvals:
        if request_id := requests.metadata.get(call.tool_call_id, {}).get("countersign"):
            await _ask.wait(client._session(False), request_id)
            results.approvals[call.tool_call_id] = True
    return results


@dataclass
class _Gated(WrapperToolset[Any]):
    client: Client
    terms: Mapping[str, Any]

    async def call_tool(self, name: str, tool_args: dict[str, Any], ctx: RunContext[Any], tool: ToolsetTool[Any]) -> Any:
        session, schema = self.client._session(False), tool.tool_def.parameters_json_schema
        call = ToolCall(ctx.conversation_id or "", ctx.tool_call_id, name, _written(ctx, tool_args), schema, self.terms)
        if request := await call.pending(session):  # ctx.tool_call_approved is the caller's word, so it does not count.
            raise ApprovalRequired({"countersign": request["id"]})
        try:
            approval = await call.release(session)
        except Refusal as refusal:
            return str(refusal)
        try:
            arguments = tool.args_validator.validate_json(dumps(approval.content), context=ctx.validation_context)
        except ValidationError as error:
            return f"{edit_note(approval)}This call did not run, because those arguments do not fit the tool: {error}"
        if approval.edited and tool.args_validator_func:
            checked = tool.args_validator_func(ctx, **arguments)
            if inspect.isawaitable(checked):
                await checked
        with running_under(approval):
            result = await super().call_tool(name, arguments, ctx, tool)
        if not approval.edited:
            return result
        if isinstance(result, ToolReturn):
            return replace(result, return_value=[edit_note(approval), result.return_value])
        return edit_note(approval) + result if isinstance(result, str) else [edit_note(approval), result]


def _written(ctx: RunContext[Any], validated: dict[str, Any]) -> Any:
    """Returns the arguments as the model wrote them. The validated ones can differ from run to run, and need not be JSON."""
    for message in reversed(ctx.messages):
        for part in message.parts:
            if isinstance(part, ToolCallPart) and part.tool_call_id == ctx.tool_call_id:
                with suppress(ValueError):
                    return loads(part.args or "{}") if isinstance(part.args, str) else part.args or {}
                return None
    return to_jsonable_python(validated)  # Another tool has made this call.
