"""Which framework an object belongs to."""

from __future__ import annotations

import importlib
import sys
from typing import Any

from .adapter import Adapter

# A class that the object's own derives from, as its package and name; then the adapter's module and class.
_FRAMEWORKS = (
    ("agents", ("Agent",), "openai_agents", "OpenAIAgentsAdapter"),
    ("langgraph", ("Pregel", "StateGraph"), "langgraph", "LangGraphAdapter"),
    ("langchain", ("AgentExecutor",), "langchain_executor", "ExecutorAdapter"),
    ("langchain_classic", ("AgentExecutor",), "langchain_executor", "ExecutorAdapter"),
    ("pydantic_ai", ("AbstractAgent", "Agent"), "pydantic_ai", "PydanticAIAdapter"),
    ("google.adk", ("BaseAgent", "BaseNode", "App", "Runner"), "adk", "AdkAdapter"),
    ("crewai", ("Crew", "BaseAgent", "Flow"), "crewai", "CrewAIAdapter"),
    ("smolagents", ("MultiStepAgent",), "smolagents", "SmolagentsAdapter"),
    ("strands", ("Agent", "MultiAgentBase"), "strands", "StrandsAdapter"),
)
SUPPORTED = (
    "a function, or an agent of the OpenAI Agents SDK, LangChain, LangGraph, Pydantic AI, ADK, "
    "CrewAI, smolagents or Strands"
)


def framework_adapter(value: Any) -> type[Adapter] | None:
    if (place := _adapter_place(value)) is None:
        return None
    found: type[Adapter] = getattr(importlib.import_module(f".{place[0]}", __package__), place[1])
    return found


def is_framework_agent(value: Any) -> bool:
    return _adapter_place(value) is not None


def _adapter_place(value: Any) -> tuple[str, str] | None:
    """Known by its classes' names, so that no framework is imported that the project does not use."""
    for base in type(value).__mro__:
        for package, names, module, adapter in _FRAMEWORKS:
            if base.__name__ in names and f"{base.__module__}.".startswith(f"{package}.") and _is_real(package):
                return module, adapter
    return None


def _is_real(package: str) -> bool:
    """Many projects have an `agents` package of their own, with an `Agent` in it."""
    return package != "agents" or hasattr(sys.modules.get("agents"), "RunContextWrapper")
