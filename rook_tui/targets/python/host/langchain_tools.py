"""A graph's calls, from LangChain's callbacks and from the messages in its state."""

from __future__ import annotations

import importlib
import traceback
from typing import Any

from .report import Report

callbacks: Any = importlib.import_module("langchain_core.callbacks")


class ToolWatch:
    """The callbacks show which tools ran, at any depth. The messages show what was asked for and did not run."""

    def __init__(self, graph: Any, report: Report, ignored: tuple[str, ...] = ()) -> None:
        self._report, self._ignored = report, ignored
        self._in_tool_nodes = set() if graph is None else _tool_node_names(graph)
        self._runs: dict[Any, str] = {}
        self._ahead_of_state: set[str] = set()
        self.interrupted: set[str] = set()
        """Calls whose tool began, and then asked the user."""
        self.declined: set[str] = set()
        self.handler = callbacks.BaseCallbackHandler()
        self.handler.run_inline = True
        for name in ("on_tool_start", "on_tool_end", "on_tool_error", "on_llm_end"):
            setattr(self.handler, name, getattr(self, f"_{name}"))

    def read(self, message: Any, leave_out: set[str]) -> None:
        report = self._report
        for call in getattr(message, "tool_calls", ()):
            if call["id"] in self._ahead_of_state:
                self._ahead_of_state.remove(call["id"])
            elif call["id"] not in leave_out:
                report.call(call["id"], call["name"], call["args"], message.name)
        for call in getattr(message, "invalid_tool_calls", ()):
            report.reject(report.call(call["id"], call["name"] or "", call["args"], message.name), call["error"])
        if message.type == "tool" and (call := report.open_calls.get(message.tool_call_id)):
            # A node of the project's own may run a plain function, which no callback shows.
            skipped = not call.running and call.name in self._in_tool_nodes
            if skipped or call.id in self.declined:
                self.declined.discard(call.id)
                report.reject(call.id, message.content)
            else:
                report.result(call.id, message.content, failed=message.status == "error")

    def _on_tool_start(self, serialized: Any, text: str, *, run_id: Any, **details: Any) -> None:
        call_id, arguments = details.get("tool_call_id"), details.get("inputs")
        if call_id and call_id not in self._report.open_calls:
            self._ahead_of_state.add(call_id)
        name = (serialized or {}).get("name") or details.get("name") or ""
        if name not in self._ignored:
            self._runs[run_id] = self._report.start(call_id, name, text if arguments is None else arguments)

    def _on_tool_end(self, output: Any, *, run_id: Any, **details: Any) -> None:
        call_id, goto = self._runs.pop(run_id, ""), None
        if type(output).__name__ == "Command":
            goto = output.goto if output.graph else None
            update = output.update if isinstance(output.update, dict) else {}
            output = (update.get("messages") or [output.update])[-1]
        result = getattr(output, "content", output)
        self.interrupted.discard(call_id)
        if call_id in self.declined:
            self.declined.remove(call_id)
            self._report.doubt(call_id, result)
        else:
            self._report.result(call_id, result, failed=getattr(output, "status", None) == "error")
        for target in goto if isinstance(goto, (list, tuple)) else filter(None, [goto]):
            self._report.hand_off(str(getattr(target, "node", target)))

    def _on_tool_error(self, error: BaseException, *, run_id: Any, **details: Any) -> None:
        call_id, kinds = self._runs.pop(run_id, ""), {kind.__name__ for kind in type(error).__mro__}
        if "GraphInterrupt" in kinds:
            self.interrupted.add(call_id)
            self._report.set_running(call_id, False)
        elif "GraphBubbleUp" in kinds:
            self._report.result(call_id, None)
        elif any(frame.f_code.co_name == "_parse_input" for frame, _ in traceback.walk_tb(error.__traceback__)):
            self._report.reject(call_id, str(error))
        else:
            self._report.fail(call_id, error)

    def _on_llm_end(self, response: Any, **details: Any) -> None:
        for generations in response.generations:
            message = getattr(generations[0], "message", None) if generations else None
            usage = getattr(message, "usage_metadata", None) or {}
            self._report.usage(usage.get("input_tokens"), usage.get("output_tokens"))
            metadata = getattr(message, "response_metadata", {})
            if str(metadata.get("finish_reason") or metadata.get("stop_reason")).lower() in ("length", "max_tokens"):
                self._report.note_token_limit()


def _tool_node_names(graph: Any) -> set[str]:
    graphs = [graph, *(inner for _, inner in graph.get_subgraphs(recurse=True))]
    nodes = (node for inner in graphs for node in getattr(inner, "nodes", {}).values())
    return {name for node in nodes for name in getattr(node.bound, "tools_by_name", ())}


def text_and_thinking(message: Any) -> tuple[str, str]:
    blocks = [message.content] if isinstance(message.content, str) else message.content
    text, thinking = "", message.additional_kwargs.get("reasoning_content") or ""
    for block in blocks:
        if isinstance(block, str):
            text += block
        elif block.get("type") in ("text", "refusal"):
            text += block.get("text") or block.get("refusal") or ""
        elif block.get("type") in ("thinking", "reasoning"):
            summary = "".join(part.get("text", "") for part in block.get("summary") or ())
            thinking += block.get("thinking") or block.get("reasoning") or summary
    return text or message.additional_kwargs.get("refusal") or "", thinking
