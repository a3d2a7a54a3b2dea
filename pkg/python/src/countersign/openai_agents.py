"""A gate for the function tools of the OpenAI Agents SDK."""

import copy
import json
from collections.abc import Callable, Iterator
from typing import Any

from agents import (
    FunctionTool,
    RunContextWrapper,
    RunState,
    ToolApprovalItem,
    ToolOutputFileContent,
    ToolOutputImage,
    ToolOutputText,
    function_tool,
)
from agents.tool_context import ToolContext
from typing_extensions import Unpack

from ._ask import Terms, fields_of, resolution
from ._client import Client
from ._gate import running_under
from ._json import dumps
from ._tools import Refusal, ToolCall, edit_note

_RICH_OUTPUT = ToolOutputText | ToolOutputImage | ToolOutputFileContent


def gate(
    client: Client, tool: FunctionTool | Callable[..., Any], *, conversation: str = "", **terms: Unpack[Terms]
) -> FunctionTool:
    """Returns a copy of a tool that asks before each call. While a person decides, the run ends with interruptions.

    Name the conversation if your model's provider uses the same call ids in different conversations.
    """
    tool = tool if isinstance(tool, FunctionTool) else function_tool(tool)
    if tool.needs_approval:
        raise ValueError(f"gate {tool.name}: the gate decides when the tool needs approval, so leave needs_approval out")
    own = _Gate(client, tool, conversation, fields_of(terms))
    gated = copy.copy(tool)
    gated.needs_approval, gated.on_invoke_tool = own, own.invoke
    return gated


async def pending(state: RunState[Any, Any]) -> list[str]:
    """Returns the ids of the requests that an interrupted run is waiting for."""
    requests = [await call.pending(own.client._session(False)) for _, own, call in _interruptions(state)]
    return [request["id"] for request in requests if request]


async def wait(state: RunState[Any, Any]) -> RunState[Any, Any]:
    """Waits until people have decided, and returns the state, ready for Runner.run. Cancelling it withdraws nothing.

    It lets every gated call reach its tool, which then runs only if it can collect an approval. It leaves other
    interruptions to you.
    """
    for item, own, call in _interruptions(state):
        session = own.client._session(False)
        if request := await call.pending(session):
            await resolution(session, request)
        state.approve(item)
    return state


class _Gate:
    def __init__(self, client: Client, tool: FunctionTool, conversation: str, terms: dict[str, Any]) -> None:
        self.client, self._tool, self._conversation, self._terms = client, tool, conversation, terms

    def call(self, call_id: str | None, arguments: Any) -> ToolCall:
        return ToolCall(self._conversation, call_id, self._tool.name, arguments, self._tool.params_json_schema, self._terms)

    async def __call__(self, context: RunContextWrapper[Any], arguments: dict[str, Any], call_id: str) -> bool:
        """Opens the call's request, and reports whether the run must pause. This is the tool's needs_approval."""
        return await self.call(call_id, arguments).pending(self.client._session(False)) is not None

    async def invoke(self, context: ToolContext[Any], arguments: str) -> Any:
        try:
            approval = await self.call(context.tool_call_id, _parsed(arguments)).release(self.client._session(False))
        except Refusal as refusal:
            return str(refusal)
        context.tool_arguments = dumps(approval.content)
        with running_under(approval):
            result = await self._tool.on_invoke_tool(context, context.tool_arguments)
        if not approval.edited:
            return result
        parts = result if isinstance(result, list) else [result]
        if parts and all(isinstance(part, _RICH_OUTPUT) for part in parts):
            return [ToolOutputText(text=edit_note(approval)), *parts]
        return edit_note(approval) + str(result)


def _parsed(arguments: str | None) -> Any:
    """Decodes arguments as the SDK does for needs_approval, because each open of one request must have the same content."""
    try:
        return json.loads(arguments or "{}")
    except ValueError:
        return None


def _interruptions(state: RunState[Any, Any]) -> Iterator[tuple[ToolApprovalItem, _Gate, ToolCall]]:
    for item in state.get_interruptions():
        for tool in item.agent.tools:
            own = getattr(tool, "needs_approval", None)
            if isinstance(tool, FunctionTool) and isinstance(own, _Gate) and tool.qualified_name == item.qualified_name:
                yield item, own, own.call(item.call_id, _parsed(item.arguments))
