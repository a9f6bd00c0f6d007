"""An ADK app whose models follow the script that the user's message holds: `label: [step, …]`, in JSON.

A step is one response of a model, and is a list of parts. A part is a text, a `{"thought": …}` or `[tool, arguments]`.
"""

import json
from collections import Counter
from typing import Any

from google.adk.agents import LlmAgent, SequentialAgent
from google.adk.models import BaseLlm, LlmResponse
from google.adk.tools import FunctionTool, ToolContext
from google.adk.tools.agent_tool import AgentTool
from google.genai import types

_taken = Counter()


class Unused(BaseLlm):
    model: str = "scripted"

    async def generate_content_async(self, llm_request, stream=False):
        yield LlmResponse(error_code="UNSCRIPTED")


def _part(part):
    if isinstance(part, list):
        return types.Part(function_call=types.FunctionCall(name=part[0], args=part[1]))
    return types.Part(text=part) if isinstance(part, str) else types.Part(text=part["thought"], thought=True)


def follow_script(callback_context, llm_request):
    steps = json.loads(callback_context.user_content.parts[0].text.partition(": ")[2])
    at = _taken[callback_context.invocation_id]
    _taken[callback_context.invocation_id] += 1
    return LlmResponse(content=types.Content(role="model", parts=list(map(_part, steps[at]))))


def guardrail(tool, args, tool_context):
    if tool.name == "close_account":
        return {"error": "Not allowed."}
    if tool.name == "set_city":
        args["city"] = args["city"].title()
    return None


def find_order(order: Any = None, options: Any = None) -> dict:
    return {"status": "shipped"}


def find_order_items(order: Any = None) -> dict:
    return {"items": []}


def refund(order: Any = None, amount: Any = None) -> dict:
    return {"refunded": True}


def list_orders() -> dict:
    return {"orders": []}


def track(order: Any = None) -> dict:
    return {"error": "The carrier is down."}


def close_account() -> dict:
    return {"closed": True}


def set_city(city: str) -> dict:
    return {"city": city}


def cancel(order: Any = None) -> dict:
    return {"cancelled": True}


def escalate(tool_context: ToolContext) -> dict:
    tool_context.actions.transfer_to_agent = "support"
    return {"escalated": True}


def agent(name, *tools, **more):
    tools = [find_order, find_order_items, refund, list_orders, track, close_account, set_city, *tools]
    callbacks = {"before_model_callback": follow_script, "before_tool_callback": guardrail}
    return LlmAgent(name=name, model=Unused(), tools=tools, **callbacks, **more)


root_agent = agent(
    "shop",
    escalate,
    FunctionTool(cancel, require_confirmation=True),
    AgentTool(agent("research")),
    sub_agents=[
        *map(agent, ("billing", "billing_agent", "billing_disputes", "support")),
        SequentialAgent(name="writers", sub_agents=[agent("drafter"), agent("editor")]),
    ],
)
