"""LangChain's `AgentExecutor`, which `initialize_agent` and the `create_…_agent` toolkits return too."""

from __future__ import annotations

import importlib
from typing import Any

from .adapter import HISTORY_NAMES, Adapter, Turn, message_field, wait_for
from .langchain_tools import ToolWatch
from .report import Report

messages_module: Any = importlib.import_module("langchain_core.messages")
_STAND_IN_TOOLS = ("invalid_tool", "_Exception")
"""The executor runs these in place of a call that it cannot make."""


class ExecutorAdapter(Adapter):
    title = "LangChain"

    def __init__(self, agent: Any, context: Any, report: Report) -> None:
        super().__init__(agent, context, report)
        self._tools = ToolWatch(None, report, ignored=_STAND_IN_TOOLS)
        self._history: list[Any] = []

    def send(self, turn: Turn) -> None:
        given = self.context_mapping("the inputs other than the message")
        asked = [name for name in self._input_names() if name not in {*given, *HISTORY_NAMES}]
        given[message_field(asked) or "input"] = turn.message
        if self.agent.memory is None:
            wanted = [name for name in self._input_names() if name in HISTORY_NAMES] or ["chat_history"]
            given |= {name: list(self._history) for name in wanted}
        config = {"callbacks": [self._tools.handler]}
        is_async = any(getattr(tool, "func", True) is None for tool in self.agent.tools)
        result = wait_for(self.agent.ainvoke(given, config)) if is_async else self.agent.invoke(given, config)
        output = result.get("output")
        if isinstance(output, list):  # Anthropic's and Gemini's content comes in blocks.
            output = "".join(block if isinstance(block, str) else block.get("text", "") for block in output)
        self.report.output(output)
        self._history += [messages_module.HumanMessage(turn.message), messages_module.AIMessage(str(output))]

    def _input_names(self) -> list[str]:
        """An agent that is made from a prompt declares none, so they are read from that prompt."""
        steps = getattr(getattr(self.agent.agent, "runnable", None), "steps", ())
        prompts = (step for step in steps if hasattr(step, "input_variables"))
        names = self.agent.input_keys or [name for prompt in prompts for name in prompt.input_variables]
        return [name for name in names if name != "agent_scratchpad"]
