"""A `Crew`, an `Agent` or a `Flow` of CrewAI."""

from __future__ import annotations

import functools
import importlib
import inspect
import re
from typing import Any

from .adapter import (
    HISTORY_NAMES,
    Adapter,
    Refusal,
    SetupError,
    Turn,
    exchange,
    message_field,
    transcript,
    wait_for,
    with_transcript,
)
from .report import Report

sdk: Any = importlib.import_module("crewai")
bus: Any = importlib.import_module("crewai.events").crewai_event_bus

_DELEGATION = ("delegate_work_to_coworker", "ask_question_to_coworker")
# CrewAI raises a plain exception when a guardrail has used up its retries.
_GUARDRAIL = re.compile(r"Task failed guardrail.* validation after|Agent's guardrail failed validation after")


class EventWatch:
    """It reads each event as it is emitted. The bus would call a handler later, on any thread and in any order."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._calls: list[tuple[str, Any, str]] = []
        self.speaker: str | None = None
        self.draft_key: str | None = None
        emit = bus.emit

        def watched(source: Any, event: Any) -> Any:
            self._read(event)
            return emit(source, event)

        bus.emit = watched

    def _read(self, event: Any) -> None:
        report, kind = self._report, event.type
        if kind == "llm_call_started":
            report.withdraw_drafts()
            self.draft_key = report.new_id()
        elif kind == "llm_stream_chunk" and not event.tool_call and self.draft_key:
            report.draft(self.draft_key, event.chunk, self.speaker)
        elif kind == "llm_thinking_chunk":
            report.think(self.draft_key or "", event.chunk, self.speaker)
        elif kind == "llm_call_completed":
            usage = getattr(event, "usage", None) or {}
            read, written = usage.get("prompt_tokens"), usage.get("completion_tokens")
            report.usage(read or usage.get("input_tokens"), written or usage.get("output_tokens"))
        elif kind == "agent_execution_started":
            role = event.agent.role.strip()
            if self.speaker not in (None, role):
                report.hand_off(role, self.speaker)
            self.speaker = role
        elif kind.startswith("tool_usage_") and event.tool_name.lower().replace(" ", "_") not in _DELEGATION:
            self._read_tool(event)

    def _read_tool(self, event: Any) -> None:
        """CrewAI's events have no call id, so a result goes to the call with its name and arguments."""
        report = self._report
        if event.type == "tool_usage_started":
            call_id = report.start(report.new_id(), event.tool_name, event.tool_args, event.agent_role)
            self._calls.append((event.tool_name, event.tool_args, call_id))
            return
        self._calls = [call for call in self._calls if call[2] in report.open_calls]
        named = [call for call in self._calls if call[0] == event.tool_name]
        if not named:
            return
        call_id = next((call for call in named if call[1] == event.tool_args), named[0])[2]
        if event.type != "tool_usage_error":
            report.result(call_id, event.output, failed=getattr(event, "failure", None) is not None)
        elif "arguments validation failed" in str(event.error).lower():
            report.reject(call_id, str(event.error))
        else:
            report.result(call_id, str(event.error), failed=True)


@functools.cache
def _watch(report: Report) -> EventWatch:
    return EventWatch(report)


class CrewAIAdapter(Adapter):
    title = "CrewAI"

    def __init__(self, agent: Any, context: Any, report: Report) -> None:
        # A copy has no cached results of an earlier conversation's calls.
        super().__init__(agent.copy() if isinstance(agent, sdk.Crew) else agent, context, report)
        self._watch = _watch(report)
        self._inputs = self.context_mapping("which holds the other inputs")
        self._history: list[dict[str, str]] = []
        self._last_message: str | None = None
        self._is_flow = isinstance(agent, sdk.Flow)
        self._converses = self._is_flow and getattr(agent, "_is_conversational_enabled", bool)()
        self._names: list[str] = []
        self._field = ""
        if isinstance(agent, sdk.Crew):
            self._choose_field(sorted(name for name in agent.fetch_inputs() if name.isidentifier()))
        elif self._is_flow and not self._converses:
            fields = getattr(type(agent.state), "model_fields", None) or ["message"]
            self._choose_field([name for name in fields if name != "id"])

    def _choose_field(self, names: list[str]) -> None:
        self._names = [name for name in names if name not in self._inputs]
        free = [name for name in self._names if name not in HISTORY_NAMES]
        self._field = message_field(free) or ""
        others = [name for name in free if name != self._field]
        if not free:
            raise SetupError("The crew has no input left for the user's message. Put `{message}` in one of its tasks.")
        if not self._field or (others and not self._is_flow):
            example = ", ".join(f"'{name}': '...'" for name in (others if self._field else others[1:]))
            raise SetupError(
                f"Its inputs are {', '.join(f'`{name}`' for name in free)}, and the user's message fills only one. "
                f'Give the others under `invoke` in the profile, as in `context: "{{{example}}}"`.'
            )

    def send(self, turn: Turn) -> None:
        if self._last_message is not None:
            self._history += exchange(self._last_message, turn.last_reply)
        self._last_message, self._watch.speaker, self._watch.draft_key = turn.message, None, None
        try:
            result = self._kick_off(turn)
            result = wait_for(result) if inspect.isawaitable(result) else result
            if type(result).__name__.endswith(("StreamingOutput", "StreamSession")):
                for _ in result:
                    pass
                result = result.result
        except Exception as error:
            self.report.withdraw_drafts()
            if _GUARDRAIL.match(str(error)):
                raise Refusal("A guardrail stopped this reply.") from error
            raise
        structured = getattr(result, "pydantic", None) or getattr(result, "json_dict", None)
        self.report.output(structured or getattr(result, "raw", result), self._watch.draft_key)
        self.report.withdraw_drafts()

    def _kick_off(self, turn: Turn) -> Any:
        if self._converses:
            return self.agent.handle_turn(turn.message, session_id=turn.session)
        if not self._field:
            return self.agent.kickoff([*self._history, {"role": "user", "content": turn.message}])
        inputs = {**self._inputs, self._field: with_transcript(self._history, turn.message)}
        for name in self._names:
            if name in HISTORY_NAMES:
                inputs |= {
                    self._field: turn.message,
                    name: self._history if self._is_flow else transcript(self._history),
                }
        return self.agent.kickoff(inputs=inputs)
