"""One agent in each framework, with a scripted model that makes the given tool calls and then repeats their results.

start and resume build the agent anew with the client that they are given, and the saved state is bytes or text, as it
would be between two processes. Each returns a Paused, or the results that the model saw, by call id.
"""

import asyncio
import json
import pickle
from dataclasses import dataclass

import agents
import pydantic_ai
from agents.testing import ScriptedModel, assistant_message, function_call
from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import tools_condition
from langgraph.types import Command
from pydantic import TypeAdapter
from pydantic_ai import DeferredToolRequests, ModelMessagesTypeAdapter, ModelResponse, TextPart, ToolCallPart, ToolReturnPart
from pydantic_ai.models.function import FunctionModel

import countersign.openai_agents
import countersign.pydantic_ai
from countersign import current_approval
from countersign.langchain import CountersignMiddleware
from countersign.langgraph import ToolGate

agents.set_tracing_disabled(True)


@dataclass
class Paused:
    saved: object
    requests: list[str]


class Framework:
    def __init__(self, calls, conversation="first"):
        """calls maps each call's id to its arguments. A call without arguments is for the ungated tool."""
        self.calls = [(id, "refund" if arguments else "look_up", arguments) for id, arguments in calls.items()]
        self.conversation, self.ran, self.proofs = conversation, [], []

        def refund(order: str, amount: float, currency: str = "EUR") -> str:
            """Refunds an order."""
            self.ran.append((order, amount))
            self.proofs.append(current_approval().proof)
            return f"Refunded {amount:g} {currency}."

        def look_up() -> str:
            """Looks up the orders."""
            self.ran.append("look_up")
            return "Found."

        self.refund, self.look_up = refund, look_up


class ChatModel(BaseChatModel):
    calls: list
    seen: dict = {}  # noqa: RUF012

    @property
    def _llm_type(self):
        return "scripted"

    def bind_tools(self, tools, **_):
        return self

    def _generate(self, messages, *_, **__):
        self.seen = {message.tool_call_id: message.content for message in messages if isinstance(message, ToolMessage)}
        calls = [] if self.seen else [{"id": id, "name": name, "args": args} for id, name, args in self.calls]
        return ChatResult(generations=[ChatGeneration(message=AIMessage("Done.", tool_calls=calls))])


class LangGraph(Framework):
    def build(self, cs, model, saver):
        gate = ToolGate(cs, [self.refund])
        graph = StateGraph(MessagesState)
        graph.add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
        graph.add_node("tools", gate.tool_node([self.look_up]))
        graph.add_edge(START, "model").add_conditional_edges("model", tools_condition).add_edge("tools", "model")
        return gate, graph.compile(checkpointer=saver)

    def invoke(self, graph, input, config):
        return graph.invoke(input, config)

    def wait(self, gate, interrupts):
        return gate.wait(interrupts)

    def start(self, cs):
        return self.resume(cs, None)

    def resume(self, cs, saved, forged=False):
        saver, model = InMemorySaver(), ChatModel(calls=self.calls)
        gate, graph = self.build(cs, model, saver)
        config = {"configurable": {"thread_id": self.conversation}}
        input = {"messages": [("user", "Refund these.")]}
        if saved:
            for store, stored in zip((saver.storage, saver.writes, saver.blobs), pickle.loads(saved), strict=True):
                store.update(stored)
            input = Command(resume="approved") if forged else self.wait(gate, graph.get_state(config).interrupts)
        result = self.invoke(graph, input, config)
        if "__interrupt__" not in result:
            return model.seen
        saved = pickle.dumps([dict(saver.storage), dict(saver.writes), dict(saver.blobs)])
        return Paused(saved, result["__interrupt__"][0].value["countersign"])


class LangChain(LangGraph):
    def build(self, cs, model, saver):
        gate = CountersignMiddleware(cs, [self.refund])
        return gate, create_agent(model, [self.look_up], middleware=[gate], checkpointer=saver)


class AsyncLangGraph(LangGraph):
    def invoke(self, graph, input, config):
        return asyncio.run(graph.ainvoke(input, config))

    def wait(self, gate, interrupts):
        return asyncio.run(gate.async_wait({"__interrupt__": interrupts}))


class AsyncLangChain(AsyncLangGraph, LangChain):
    pass


class OpenAIAgents(Framework):
    def start(self, cs):
        return asyncio.run(self.run(cs, None, False))

    def resume(self, cs, saved, forged=False):
        return asyncio.run(self.run(cs, saved, forged))

    async def run(self, cs, saved, forged):
        calls = [function_call(name, arguments, call_id=id) for id, name, arguments in self.calls]
        model = ScriptedModel(([] if saved else [calls]) + [[assistant_message("Done.")]])
        gated = countersign.openai_agents.gate(cs, self.refund, conversation=self.conversation)
        agent = agents.Agent("support", model=model, tools=[gated, agents.function_tool(self.look_up)])
        input = await agents.RunState.from_string(agent, saved) if saved else "Refund these."
        if forged:
            for item in input.get_interruptions():
                input.approve(item)
        elif saved:
            input = await countersign.openai_agents.wait(input)
        result = await agents.Runner.run(agent, input)
        if result.interruptions:
            return Paused(result.to_state().to_string(), await countersign.openai_agents.pending(result.to_state()))
        return {item["call_id"]: item["output"] for item in model.calls[-1].input if item.get("type") == "function_call_output"}


class PydanticAI(Framework):
    def start(self, cs):
        return asyncio.run(self.run(cs, None, False))

    def resume(self, cs, saved, forged=False):
        return asyncio.run(self.run(cs, saved, forged))

    async def run(self, cs, saved, forged):
        seen, adapter = {}, TypeAdapter(DeferredToolRequests)

        def model(messages, _):
            parts = [part for message in messages for part in message.parts if isinstance(part, ToolReturnPart)]
            seen.update({part.tool_call_id: part.content for part in parts})
            calls = [ToolCallPart(name, json.dumps(arguments), id) for id, name, arguments in self.calls]
            return ModelResponse([TextPart("Done.")] if seen else calls)

        gated = countersign.pydantic_ai.gate(cs, [self.refund])
        agent = pydantic_ai.Agent(
            FunctionModel(model), tools=[self.look_up], toolsets=[gated], output_type=[str, DeferredToolRequests]
        )
        if saved:
            history, requests = ModelMessagesTypeAdapter.validate_json(saved[0]), adapter.validate_json(saved[1])
            results = requests.build_results(approve_all=True) if forged else await countersign.pydantic_ai.wait(cs, requests)
            result = await agent.run(message_history=history, deferred_tool_results=results)
        else:
            result = await agent.run("Refund these.")
        if isinstance(result.output, str):
            return seen
        ids = [each["countersign"] for each in result.output.metadata.values()]
        return Paused((result.all_messages_json(), adapter.dump_json(result.output)), ids)
