"""A `CodeAgent` or a `ToolCallingAgent` of smolagents. Only its final answer is for the user."""

from __future__ import annotations

import functools
import inspect
from typing import Any

from .adapter import Adapter, Turn
from .report import Report


def _watch(agent: Any, report: Report) -> None:
    """A `CodeAgent` calls tools from the code that it writes, so the tools themselves must report."""
    for tool in agent.tools.values():
        if tool.name != "final_answer" and not hasattr(tool.forward, "watched_by_rook"):
            tool.forward = _watched_tool(tool, report)
    for member in agent.managed_agents.values():
        if not hasattr(member.run, "watched_by_rook"):
            member.run = _watched_member(member, agent.name, report)
            _watch(member, report)


def _watched_tool(tool: Any, report: Report) -> Any:
    forward = tool.forward

    @functools.wraps(forward)
    def watched(*positional: Any, **named: Any) -> Any:
        names = list(tool.inputs)
        arguments = {**{names[at]: value for at, value in enumerate(positional[: len(names)])}, **named}
        call_id = report.start(None, tool.name, arguments)
        try:
            result = forward(*positional, **named)
        except Exception as error:
            report.fail(call_id, error)
            raise
        report.result(call_id, result)
        return result

    vars(watched).update(watched_by_rook=True, __signature__=inspect.signature(forward))
    return watched


def _watched_member(member: Any, manager: str | None, report: Report) -> Any:
    run = member.run

    @functools.wraps(run)
    def watched(*positional: Any, **named: Any) -> Any:
        report.hand_off(member.name, manager)
        try:
            return run(*positional, **named)
        finally:
            for step in member.memory.steps:
                _count_tokens(step, report)

    vars(watched).update(watched_by_rook=True)
    return watched


def _count_tokens(step: Any, report: Report) -> None:
    if usage := getattr(step, "token_usage", None):
        report.usage(usage.input_tokens, usage.output_tokens)


def _team(agent: Any) -> list[Any]:
    return [agent, *(inner for member in agent.managed_agents.values() for inner in _team(member))]


class SmolagentsAdapter(Adapter):
    title = "smolagents"

    def __init__(self, agent: Any, context: Any, report: Report) -> None:
        super().__init__(agent, context, report)
        self._arguments = self.context_mapping("which is the run's `additional_args`")
        # Code that runs in a sandbox elsewhere calls its own copies of the tools.
        self.sees_calls = all(getattr(member, "executor_type", "local") == "local" for member in _team(agent))
        if self.sees_calls:
            _watch(agent, report)
        for member in _team(agent):
            for holder in (member, getattr(member, "python_executor", None)):
                _restore_variables(holder)
        self._is_new = True

    def send(self, turn: Turn) -> None:
        report, key, last_step = self.report, self.report.new_id(), None
        is_new, self._is_new = self._is_new, False
        for item in self.agent.run(turn.message, stream=True, reset=is_new, additional_args=self._arguments or None):
            kind = type(item).__name__
            if kind == "ChatMessageStreamDelta":
                report.think(key, item.content)
            elif kind == "ToolCall" and item.name not in self._not_tools():
                report.call(item.id, item.name, item.arguments)
            elif kind == "ToolOutput":
                report.result(item.id, item.output)
            elif kind in ("ActionStep", "PlanningStep") and item is not last_step:
                self._end_step(item, key)
                key, last_step = report.new_id(), item
            elif kind == "FinalAnswerStep":
                if type(getattr(self.agent.memory.steps[-1], "error", None)).__name__ == "AgentMaxStepsError":
                    report.note("The agent used up its steps before it had an answer.")
                report.output(item.output)

    def _not_tools(self) -> list[str]:
        return ["final_answer", *self.agent.managed_agents, *(["python_interpreter"] if self._writes_code else [])]

    @property
    def _writes_code(self) -> bool:
        return hasattr(self.agent, "python_executor")

    def _end_step(self, step: Any, key: str) -> None:
        thinking = getattr(step, "plan", None) or getattr(step, "model_output", None)
        self.report.think(key, thinking if isinstance(thinking, str) else "", whole=True)
        _count_tokens(step, self.report)
        for call in list(self.report.open_calls.values()):
            if not call.running:
                self.report.reject(call.id, str(getattr(step, "error", None) or "The call was not run."))


def _restore_variables(holder: Any) -> None:
    """The variables that one conversation's code has set must not reach the next."""
    if isinstance(state := getattr(holder, "state", None), dict):
        first = vars(holder).setdefault("_rook_first_state", dict(state))
        state.clear()
        state.update(first)
