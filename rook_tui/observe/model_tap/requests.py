"""The tools that a request offers a model, and the results that it hands back."""

import re
from dataclasses import dataclass
from typing import Any

from rook_tui.text.json_data import Json, as_object, objects
from rook_tui.text.strings import as_text

# What frameworks send in place of a result when they did not run the tool.
_NOT_RUN = re.compile(
    r"<tool_use_error>(?!Error calling tool)|Claude requested permissions? to |Permission to use \S+ .*denied"
    r"|Tool execution was not approved|The tool call was denied|Unknown tool name|\d+ validation errors?:"
    r"|Tool not executed|PreToolUse:\S+ hook error"
)
# What they send when the tool raised. Only the Messages API has a flag for that.
_RAISED = re.compile(
    r"(?:Error\b|An error occurred while running the tool)|.*\n\nFix the errors and try again\.$", re.S
)


@dataclass
class Result:
    """One tool result, in its place in the request."""

    id: str
    holder: Json
    key: str

    @property
    def text(self) -> str:
        value = self.holder.get(self.key)
        if blocks := [block for block in objects(value) if "type" in block]:
            return "\n".join(as_text(block.get("text", f"[{block['type']}]")) for block in blocks)
        return as_text("" if value is None else value)

    @property
    def not_run(self) -> bool:
        return _NOT_RUN.match(self.text[:2000]) is not None

    @property
    def failed(self) -> bool:
        return self.holder.get("is_error") is True or _RAISED.match(self.text) is not None

    def append(self, text: str) -> None:
        value = self.holder.get(self.key)
        if isinstance(value, list):
            value.append({"type": "input_text" if self.key == "output" else "text", "text": text})
        else:
            self.holder[self.key] = f"{self.text}\n\n{text}"

    def fail(self, text: str) -> None:
        self.holder[self.key] = text
        if self.holder.get("type") == "tool_result":
            self.holder["is_error"] = True


def results_in(body: Json) -> list[Result]:
    found = []
    for message in objects(body.get("messages")):
        if message.get("role") in ("tool", "function"):
            found.append(Result(as_text(message.get("tool_call_id") or message.get("name")), message, "content"))
        blocks = (block for block in objects(message.get("content")) if block.get("type") == "tool_result")
        found += [Result(as_text(block.get("tool_use_id")), block, "content") for block in blocks]
    items = (item for item in objects(body.get("input")) if as_text(item.get("type")).endswith("_call_output"))
    return found + [Result(as_text(item.get("call_id")), item, "output") for item in items]


def offered(body: Json) -> set[str]:
    names: list[Any] = [
        as_object(tool.get("function") or tool.get("custom") or tool).get("name")
        for tool in (*objects(body.get("tools")), *objects(body.get("functions")))
    ]
    return {name for name in names if isinstance(name, str)}
