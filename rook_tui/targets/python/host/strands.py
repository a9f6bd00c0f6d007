"""An `Agent`, a `Swarm` or a `Graph` of Strands."""

from __future__ import annotations

import copy
import functools
import importlib
from typing import Any

from .adapter import Adapter, Refusal, Turn, UnfinishedError, exchange, wait_for, with_transcript
from .report import Report, plain

sdk: Any = importlib.import_module("strands")
hooks: Any = importlib.import_module("strands.hooks")

_REFUSED = ("guardrail_intervened", "content_filtered", "refusal")


class ToolWatch:
    """Hooks on every agent that runs, since a tool or a swarm may run others."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self.declined: set[str] = set()
        stream = sdk.Agent.stream_async

        @functools.wraps(stream)
        async def watched(agent: Any, *arguments: Any, **options: Any) -> Any:
            self._attach(agent)
            async for event in stream(agent, *arguments, **options):
                if usage := event.get("event", {}).get("metadata", {}).get("usage"):
                    report.usage(usage.get("inputTokens"), usage.get("outputTokens"))
                yield event

        sdk.Agent.stream_async = watched

    def _attach(self, agent: Any) -> None:
        if not hasattr(agent, "_rook_watches"):
            agent._rook_watches = True
            agent.hooks.add_callback(hooks.BeforeToolCallEvent, self._before)
            agent.hooks.add_callback(hooks.AfterToolCallEvent, self._after)

    def _before(self, event: Any) -> None:
        use = event.tool_use
        if getattr(event.selected_tool, "tool_type", None) != "structured_output" and use["name"] != "handoff_to_agent":
            self._report.start(use["toolUseId"], use["name"], use["input"])

    def _after(self, event: Any) -> None:
        call_id = event.tool_use["toolUseId"]
        blocks = [block.get("json", block.get("text", block)) for block in event.result.get("content", ())]
        result, failed = blocks[0] if len(blocks) == 1 else blocks, event.result.get("status") == "error"
        if event.cancel_message or event.selected_tool is None:
            self._report.reject(call_id, result)
        elif call_id in self.declined:
            self.declined.remove(call_id)
            self._report.doubt(call_id, result)
        else:
            self._report.result(call_id, result, failed=failed)


@functools.cache
def _watch(report: Report) -> ToolWatch:
    return ToolWatch(report)


def _restore(agent: Any) -> None:
    """An agent keeps its conversation in itself, so each new one begins from how the agent was first found."""
    names = [name for name in ("messages", "state", "_interrupt_state", "_model_state") if hasattr(agent, name)]
    if not hasattr(agent, "_rook_first_state"):
        agent._rook_first_state = {name: copy.deepcopy(getattr(agent, name)) for name in names}
        return
    for name, value in agent._rook_first_state.items():
        setattr(agent, name, copy.deepcopy(value))


class StrandsAdapter(Adapter):
    title = "Strands"

    def __init__(self, agent: Any, context: Any, report: Report) -> None:
        super().__init__(agent, context, report)
        self._state = self.context_mapping("which is the `invocation_state`")
        self._watch = _watch(report)
        self._is_team = not isinstance(agent, sdk.Agent)
        for member in (agent, *(node.executor for node in getattr(agent, "nodes", {}).values())):
            _restore(member)
        self._history: list[dict[str, str]] = []
        self._last_message: str | None = None
        self._interrupts: list[Any] = []
        self._keys: dict[str | None, str] = {}

    def send(self, turn: Turn) -> None:
        if self._is_team and self._last_message is not None:
            self._history += exchange(self._last_message, turn.last_reply)
        self._last_message = turn.message
        interrupts, calls = self._interrupts, [self._call_of(interrupt) for interrupt in self._interrupts]
        if interrupts:
            wait_for(self._run([self._answer(interrupt, turn) for interrupt in interrupts]))
        # A refusal has no place for the user's words, so they follow it as a message.
        if not interrupts or (all(calls) and not turn.approves and not self._interrupts):
            wait_for(self._run(with_transcript(self._history, turn.message)))

    def _call_of(self, interrupt: Any) -> str | None:
        return next((call_id for call_id in self.report.open_calls if f":{call_id}:" in interrupt.id), None)

    def _answer(self, interrupt: Any, turn: Turn) -> dict[str, Any]:
        response = turn.message
        if call_id := self._call_of(interrupt):
            # Hooks compare the answer with "y", or only test it, so a refusal is the text that fails both.
            response = "y" if turn.approves else ""
            if not turn.approves and ":tool_call:" in interrupt.id:
                self._watch.declined.add(call_id)
        return {"interruptResponse": {"interruptId": interrupt.id, "response": response}}

    async def _run(self, prompt: Any) -> None:
        result: Any = None
        async for event in self.agent.stream_async(prompt, invocation_state=dict(self._state)):
            self._read(event, None)
            result = event.get("result", result)
        self._interrupts = list(getattr(result, "interrupts", None) or ())
        for interrupt in self._interrupts:
            if call_id := self._call_of(interrupt):
                self.report.set_running(call_id, False)
            else:
                self.report.output(interrupt.reason or interrupt.name)
        if getattr(result, "stop_reason", None) in _REFUSED:
            raise Refusal(str(result).strip() or "A guardrail stopped this request.")
        if plain(getattr(result, "status", None)) == "failed":
            raise UnfinishedError("The run ended with the status `failed`.")
        self.report.output(getattr(result, "structured_output", None))

    def _read(self, event: dict[str, Any], speaker: str | None) -> None:
        report, kind = self.report, event.get("type")
        if kind == "multiagent_node_stream":
            self._read(event["event"], event["node_id"])
        elif kind == "multiagent_handoff":
            for node in event["to_node_ids"]:
                report.hand_off(node, next(iter(event["from_node_ids"]), None))
        elif isinstance(event.get("data"), str):
            report.say(self._keys.setdefault(speaker, report.new_id()), event["data"], speaker)
        elif event.get("reasoningText"):
            report.think(self._keys.setdefault(speaker, report.new_id()), event["reasoningText"], speaker)
        elif isinstance(message := event.get("message"), dict) and message.get("role") == "assistant":
            # A guardrail may have replaced the words that were streamed.
            text = "".join(block.get("text", "") for block in message["content"])
            report.say_whole(text, self._keys.pop(speaker, None), speaker)
