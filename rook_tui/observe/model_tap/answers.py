"""The tool calls and usage in a model's answer, whole or streamed, with the ids that their results will name."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from rook_tui.text.json_data import NOT_JSON, Json, as_object, objects, parse_json
from rook_tui.text.strings import as_text


@dataclass
class Draft:
    """A tool call, as much of it as has arrived."""

    id: str = ""
    name: str = ""
    whole: Any = None
    text: str = ""
    hosted: bool = False
    """The provider runs this tool, so no result comes back from the agent."""

    @property
    def arguments(self) -> Any:
        if not self.text:
            return self.whole or {}
        data = parse_json(self.text, any_depth=True)
        return self.text if data is None or data is NOT_JSON else data


@dataclass
class Answer:
    drafts: dict[str, Draft] = field(default_factory=dict)
    usage: Json = field(default_factory=dict)
    understood: bool = False
    ended: bool = False

    @property
    def tokens(self) -> tuple[int, int] | None:
        def total(*names: str) -> int:
            return sum(value for name in names if isinstance(value := self.usage.get(name), int))

        used = total("input_tokens", "prompt_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
        return (used, total("output_tokens", "completion_tokens")) if self.usage else None

    def count(self, holder: Json) -> None:
        self.usage |= {key: value for key, value in as_object(holder.get("usage")).items() if value is not None}


def _messages(answer: Answer, data: Json) -> None:
    kind = data.get("type")
    if kind in ("message", "message_start"):
        message = as_object(data.get("message", data))
        answer.understood = True
        answer.count(message)
        for index, block in enumerate(objects(message.get("content"))):
            _block(answer, str(index), block)
    elif kind == "content_block_start":
        _block(answer, str(data.get("index")), as_object(data.get("content_block")))
    elif kind == "content_block_delta" and (draft := answer.drafts.get(str(data.get("index")))):
        draft.text += as_text(as_object(data.get("delta")).get("partial_json") or "")
    elif kind == "message_delta":
        answer.count(data)
    answer.ended = kind in ("message", "message_stop")


def _block(answer: Answer, key: str, block: Json) -> None:
    kind = block.get("type")
    if kind in ("tool_use", "server_tool_use", "mcp_tool_use"):
        name = _qualified(block.get("server_name"), block.get("name"))
        answer.drafts[key] = Draft(as_text(block.get("id")), name, block.get("input"), hosted=kind != "tool_use")


def _chat(answer: Answer, data: Json) -> None:
    answer.understood |= "choices" in data
    answer.count(data)
    for choice in objects(data.get("choices")):
        message = as_object(choice.get("message") or choice.get("delta"))
        answer.ended |= bool(choice.get("message"))
        calls = objects(message.get("tool_calls"))
        if legacy := as_object(message.get("function_call")):
            calls = [{"index": 0, "function": legacy}]
        for position, call in enumerate(calls):
            _piece(answer, f"{choice.get('index')}.{call.get('index', position)}", call)


def _piece(answer: Answer, key: str, call: Json) -> None:
    call_id = as_text(call.get("id") or "")
    if key in answer.drafts and call_id and answer.drafts[key].id not in ("", call_id):
        # Some compatible servers number every call 0.
        answer.drafts[f"{key}#{len(answer.drafts)}"] = answer.drafts.pop(key)
    draft = answer.drafts.setdefault(key, Draft())
    function = as_object(call.get("function") or call.get("custom"))
    draft.id = draft.id or call_id
    draft.name = draft.name or as_text(function.get("name") or "")
    draft.text += as_text(function.get("arguments") or function.get("input") or "")


def _responses(answer: Answer, data: Json) -> None:
    kind = as_text(data.get("type", ""))
    whole = "output" in data
    answer.understood |= whole or kind.startswith("response.")
    answer.ended = whole or kind in ("response.completed", "response.incomplete", "response.failed")
    response = as_object(data.get("response", data))
    answer.count(response)
    items = [data.get("item")] if kind == "response.output_item.done" else response.get("output")
    for item in objects(items):
        item_kind = as_text(item.get("type"))
        if item_kind.endswith("_call"):
            call_id = as_text(item.get("call_id") or item.get("id"))
            name = _qualified(item.get("server_label"), item.get("name") or item_kind.removesuffix("_call"))
            given = next((item[key] for key in ("arguments", "input", "action", "operation") if item.get(key)), "")
            answer.drafts[call_id] = Draft(call_id, name, text=as_text(given), hosted="call_id" not in item)


def _qualified(server: Any, name: Any) -> str:
    return f"{server}.{name}" if server else as_text(name)


READERS: dict[str, Callable[[Answer, Json], None]] = {
    "/v1/messages": _messages,
    "/chat/completions": _chat,
    "/responses": _responses,
}
"""By the end of the request's path."""
