"""A gate for the tools of a LangChain agent. The agent needs a checkpointer and a thread_id."""

from collections.abc import Sequence
from typing import Any

from langchain.agents.middleware import AgentMiddleware
from langchain_core.runnables import RunnableConfig
from typing_extensions import Unpack

from ._ask import Terms
from ._client import Client
from ._transport import block
from .langgraph import Tool, ToolGate


class CountersignMiddleware(ToolGate, AgentMiddleware[Any, Any]):
    """Adds the given tools to an agent, and asks before each of their calls. ToolGate describes the interrupt.

    Put it first among the middleware, so that it asks after the others have changed the model's message.
    """

    def __init__(self, client: Client, tools: Sequence[Tool], **terms: Unpack[Terms]) -> None:
        super().__init__(client, tools, **terms)
        self.tools = self._gated

    @property
    def name(self) -> str:
        """A name that differs between two gates of one agent, as LangChain requires."""
        return "countersign_" + min(self._schemas, default="")

    # LangGraph passes config to a node that has a parameter of that name.
    def after_model(self, state: Any, runtime: Any, config: RunnableConfig) -> None:  # type: ignore[override]
        block(self._pause(self._client._session(True), state, config))

    async def aafter_model(self, state: Any, runtime: Any, config: RunnableConfig) -> None:  # type: ignore[override]
        await self._pause(self._client._session(False), state, config)
