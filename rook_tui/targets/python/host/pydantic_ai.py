"""An `Agent` of Pydantic AI."""

from __future__ import annotations

import functools
import importlib
from typing import Any

from .adapter import Adapter, Refusal, Turn, wait_for
from .report import Report

sdk: Any = importlib.import_module("pydantic_ai")

_NEVER_RAN = ("denied", "skipped", "validation_error", "unknown_tool", "unavailable_tool")


def _settle(report: Report, part: Any) -> None:
    """Older versions answer a call that must be retried with a part of another kind, and give no outcome."""
    outcome = getattr(part, "outcome", "retried" if part.part_kind == "retry-prompt" else "success")
    invalid = part.part_kind == "retry-prompt" and not isinstance(part.content, str)
    if invalid or outcome in _NEVER_RAN or getattr(getattr(part, "retry", None), "cause", None) in _NEVER_RAN:
        report.reject(part.tool_call_id, part.content)
    else:
        report.result(part.tool_call_id, part.content, failed=outcome != "success")


@functools.cache
def _watch_inner_agents(report: Report, base: Any) -> None:
    """An agent that a tool runs has events of its own, which the outer agent's leave out."""
    original = base.run

    @functools.wraps(original)
    async def run(agent: Any, *arguments: Any, **options: Any) -> Any:
        result = await original(agent, *arguments, **options)
        if not isinstance(getattr(options.get("event_stream_handler"), "__self__", None), PydanticAIAdapter):
            _report_inner_run(report, agent, result)
        return result

    base.run = run


def _report_inner_run(report: Report, agent: Any, result: Any) -> None:
    for message in result.new_messages():
        if message.kind == "response":
            report.usage(message.usage.input_tokens, message.usage.output_tokens)
        for part in message.parts:
            if part.part_kind == "tool-call" and part.tool_name != getattr(result, "_output_tool_name", None):
                report.call(part.tool_call_id, part.tool_name, part.args, agent.name)
            elif part.part_kind in ("tool-return", "retry-prompt"):
                _settle(report, part)


class PydanticAIAdapter(Adapter):
    title = "Pydantic AI"
    takes_attachments = True

    def __init__(self, agent: Any, context: Any, report: Report) -> None:
        super().__init__(agent, context, report)
        _watch_inner_agents(report, next(base for base in reversed(type(agent).__mro__) if "run" in vars(base)))
        self._history: list[Any] = []
        self._deferred: Any = None
        self._declined: set[str] = set()
        self._keys: dict[int, str] = {}
        self._last_words: str | None = None
        """The key of the last message, unless a call has come since."""

    @classmethod
    def context_type(cls, agent: Any) -> Any:
        return getattr(agent, "deps_type", None)

    def send(self, turn: Turn) -> None:
        try:
            wait_for(self._run(turn))
        except getattr(sdk.exceptions, "ContentFilterError", ()) as error:
            raise Refusal("The model's content filter stopped this request.") from error

    async def _run(self, turn: Turn) -> None:
        files = [sdk.BinaryContent(data=file.data, media_type=file.media_type) for file in turn.files()]
        options = {"deferred_tool_results": self._decisions(turn)} if self._deferred else {}
        self._last_words = None
        result = await self.agent.run(
            [turn.message, *files] if files else turn.message,
            message_history=self._history,
            deps=self.context,
            event_stream_handler=self._handle,
            infer_name=False,
            **options,
        )
        self._history = result.all_messages()
        responses = [message for message in result.new_messages() if message.kind == "response"]
        for response in responses:
            self.report.usage(response.usage.input_tokens, response.usage.output_tokens)
        if responses and getattr(responses[-1], "finish_reason", None) == "length":
            self.report.note_token_limit()
        self._deferred = result.output if type(result.output).__name__ == "DeferredToolRequests" else None
        if self._deferred:
            for part in (*self._deferred.approvals, *self._deferred.calls):
                self.report.set_running(self.report.call(part.tool_call_id, part.tool_name, part.args), False)
        else:
            by_tool = getattr(result, "_output_tool_name", None)
            self.report.output(result.output, None if by_tool else self._last_words)

    def _decisions(self, turn: Turn) -> Any:
        results = sdk.DeferredToolResults()
        denial = sdk.ToolDenied(f"The user did not approve this call, and said: {turn.message}")
        for part in self._deferred.approvals:
            results.approvals[part.tool_call_id] = True if turn.approves else denial
            if not turn.approves:
                self.report.reject(part.tool_call_id, denial.message)
        for part in self._deferred.calls:
            results.calls[part.tool_call_id] = "This tool runs outside the agent, and is not available."
            self.report.reject(part.tool_call_id, results.calls[part.tool_call_id])
        self._declined = set() if turn.approves else set(results.approvals)
        self._declined |= set(results.calls)
        return results

    async def _handle(self, context: Any, events: Any) -> None:
        async for event in events:
            kind = event.event_kind
            if kind == "part_start":
                if event.index == 0:
                    self.report.withdraw_drafts()  # The model answers again, so a validator refused those words.
                self._keys[event.index] = self.report.new_id()
                self._add(event.index, event.part.part_kind, getattr(event.part, "content", None))
                self._read_provider_tool(event.part)
            elif kind == "part_delta":
                self._add(event.index, event.delta.part_delta_kind, getattr(event.delta, "content_delta", None))
            elif kind == "function_tool_call":
                self._start(event.part)
            elif kind == "function_tool_result":
                _settle(self.report, getattr(event, "part", None) or event.result)

    def _start(self, part: Any) -> None:
        self.report.confirm_drafts()
        self._last_words = None
        if part.tool_call_id in self._declined:
            self._declined.remove(part.tool_call_id)
        else:
            self.report.start(part.tool_call_id, part.tool_name, part.args)

    def _add(self, index: int, kind: str, text: Any) -> None:
        if kind == "text" and text:
            self._last_words = self._keys[index]
            self.report.draft(self._keys[index], text)
        elif kind == "thinking":
            self.report.think(self._keys[index], text)

    def _read_provider_tool(self, part: Any) -> None:
        """A tool that the model's provider runs."""
        if part.part_kind == "builtin-tool-call":
            self.report.start(part.tool_call_id, part.tool_name, part.args)
        elif part.part_kind == "builtin-tool-return":
            _settle(self.report, part)
