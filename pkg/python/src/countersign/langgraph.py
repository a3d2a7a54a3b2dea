"""A gate for the tools of a LangGraph graph. The graph needs a checkpointer and a thread_id."""

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar, cast

from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
from langchain_core.runnables.config import var_child_runnable_config
from langchain_core.tools import BaseTool
from langchain_core.tools import tool as as_tool
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.prebuilt import ToolNode
from langgraph.prebuilt.tool_node import ToolCallRequest
from langgraph.types import Command, Interrupt, interrupt
from typing_extensions import Unpack

from . import _ask
from ._ask import Approval, Terms, fields_of
from ._client import Client
from ._gate import running_under
from ._session import Session
from ._tools import Refusal, ToolCall, edit_note
from ._transport import block

T = TypeVar("T")
Tool = BaseTool | Callable[..., Any]
Result = ToolMessage | Command[Any]


class ToolGate:
    """Asks before each call of the given tools. While a person decides, the graph is interrupted.

    The interrupt's value is {"countersign": [the ids of the requests]}. The value with which you resume is ignored.
    """

    def __init__(self, client: Client, tools: Sequence[Tool], **terms: Unpack[Terms]) -> None:
        self._client, self._terms = client, fields_of(terms)
        self._gated = [each if isinstance(each, BaseTool) else as_tool(each) for each in tools]
        self._schemas = {each.name: convert_to_openai_tool(each)["function"].get("parameters", {}) for each in self._gated}

    def tool_node(self, ungated: Sequence[Tool] = ()) -> Runnable[Any, Any]:
        """Returns a node to use in place of a ToolNode, with the gated tools and any others. It reads the state's messages."""
        if repeated := ToolNode(ungated).tools_by_name.keys() & self._schemas.keys():
            raise ValueError(f"{min(repeated)} is gated, so leave it out of the ungated tools")

        def pause(state: Any, config: RunnableConfig) -> Any:
            block(self._pause(self._client._session(True), state, config))
            return state

        async def pause_async(state: Any, config: RunnableConfig) -> Any:
            await self._pause(self._client._session(False), state, config)
            return state

        node = ToolNode([*self._gated, *ungated], wrap_tool_call=self.wrap_tool_call, awrap_tool_call=self.awrap_tool_call)
        return RunnableLambda(pause, pause_async) | node

    def wait(self, paused: Mapping[str, Any] | Iterable[Interrupt]) -> Command[Any]:
        """Waits until people have decided, and returns the input that resumes the graph. Ctrl-C withdraws nothing.

        paused is the result of the graph's invoke, or the interrupts of its get_state.
        """
        return block(_wait(self._client._session(True), paused))

    async def async_wait(self, paused: Mapping[str, Any] | Iterable[Interrupt]) -> Command[Any]:
        """Works like wait."""
        return await _wait(self._client._session(False), paused)

    def _call(self, call: Mapping[str, Any], config: RunnableConfig) -> ToolCall:
        thread = config.get("configurable", {}).get("thread_id")
        if thread is None:
            raise ValueError("a gated tool needs a checkpointer, and a thread_id in the config that names the conversation")
        return ToolCall(str(thread), call["id"], call["name"], call["args"], self._schemas[call["name"]], self._terms)

    async def _pause(self, session: Session, state: Any, config: RunnableConfig) -> None:
        """Opens the requests for the model's last message, and interrupts before any tool runs if one of them is pending.

        A node runs again from its start when it is resumed, so an interrupt after a tool had run would lose that result.
        """
        messages = state if isinstance(state, list) else state["messages"] if isinstance(state, Mapping) else state.messages
        calls = next((each.tool_calls for each in reversed(messages) if isinstance(each, AIMessage)), [])
        requests = [await self._call(call, config).pending(session) for call in calls if call["name"] in self._schemas]
        pending = [request["id"] for request in requests if request]
        token = var_child_runnable_config.set(config)  # Python 3.10 does not pass this context on to an async node.
        try:
            while pending:  # interrupt returns once for each earlier resumption, and then raises.
                interrupt({"countersign": pending})
        finally:
            var_child_runnable_config.reset(token)

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Result]) -> Result:
        """Runs a tool call once its approval has been collected. The framework calls this method."""
        if request.tool_call["name"] not in self._schemas:
            return handler(request)
        try:
            approval = block(self._call(request.tool_call, request.runtime.config).release(self._client._session(True)))
        except Refusal as refusal:
            return _refused(request, refusal)
        with running_under(approval):
            return _with_note(handler(_approved(request, approval)), request, approval)

    async def awrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Result]]) -> Result:
        """Works like wrap_tool_call."""
        if request.tool_call["name"] not in self._schemas:
            return await handler(request)
        try:
            approval = await self._call(request.tool_call, request.runtime.config).release(self._client._session(False))
        except Refusal as refusal:
            return _refused(request, refusal)
        with running_under(approval):
            return _with_note(await handler(_approved(request, approval)), request, approval)


async def _wait(session: Session, paused: Mapping[str, Any] | Iterable[Interrupt]) -> Command[Any]:
    interrupts = paused.get("__interrupt__", ()) if isinstance(paused, Mapping) else paused
    own = [each for each in interrupts if isinstance(each.value, Mapping) and "countersign" in each.value]
    if not own:
        raise ValueError("the graph is not waiting for Countersign, so there is nothing to resume")
    for each in own:
        for request_id in each.value["countersign"]:
            await _ask.wait(session, request_id)
    return Command(resume={each.id: True for each in own})


def _approved(request: ToolCallRequest, approval: Approval) -> ToolCallRequest:
    return request.override(tool_call={**request.tool_call, "args": dict(approval.content)})


def _refused(request: ToolCallRequest, refusal: Refusal) -> ToolMessage:
    return ToolMessage(str(refusal), tool_call_id=request.tool_call["id"], name=request.tool_call["name"], status="error")


def _with_note(result: T, request: ToolCallRequest, approval: Approval) -> T:
    """Puts the note about an edit into the call's ToolMessage, which may be inside a Command."""
    if not approval.edited:
        return result
    if isinstance(result, list):
        return cast("T", [_with_note(each, request, approval) for each in result])
    if isinstance(result, Command) and isinstance(result.update, dict) and "messages" in result.update:
        return replace(result, update={**result.update, "messages": _with_note(result.update["messages"], request, approval)})
    if isinstance(result, ToolMessage) and result.tool_call_id == request.tool_call["id"]:
        note, content = edit_note(approval), result.content
        noted = note + content if isinstance(content, str) else [{"type": "text", "text": note}, *content]
        return result.model_copy(update={"content": noted})
    return result
