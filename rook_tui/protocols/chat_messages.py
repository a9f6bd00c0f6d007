"""A list of chat messages in a home-made response, in whichever library's style the application keeps them."""

from typing import Any

from rook_tui.protocols.answer import MESSAGE_LIST, Answer, member, pick, text_of, word
from rook_tui.protocols.calls import Trace
from rook_tui.protocols.usage import total, usage_from
from rook_tui.text.json_data import objects

_USER = ("user", "human", "HumanMessage")
_ASSISTANT = ("assistant", "ai", "model", "agent", "bot", "AIMessage", "AIMessageChunk")
_TOOL = ("tool", "function", "ToolMessage")


def read_blocks(content: Any, trace: Trace) -> None:
    """The calls and results among a message's content blocks or parts."""
    for block in objects(content):
        kind = word(block.get("type") or block.get("part_kind")).replace("-", "_")
        if kind in ("tool_use", "tool_call") or pick(block, "functioncall"):
            trace.add(block, "requested")
        elif kind.endswith("_tool_use"):
            server = word(block.get("server_name"))
            trace.add({**block, "name": f"{server}.{block.get('name')}"} if server else block)
        elif kind.endswith(("tool_result", "tool_return")):
            trace.settle(block, certain=True)
        elif isinstance(returned := pick(block, "functionresponse"), dict):
            trace.settle(returned, certain=True)


def from_constructor(item: dict[str, Any]) -> dict[str, Any] | None:
    """The message, if LangChain saved it as the path of its class and the arguments that make it."""
    if item.get("type") != "constructor" or not isinstance(path := item.get("id"), list) or not path:
        return None
    return {"type": path[-1], **member(item, "kwargs")}


def _message(item: dict[str, Any]) -> dict[str, Any]:
    """LangChain and Google's ADK each wrap a message in a way of their own."""
    if (message := from_constructor(item)) is not None:
        return message
    if "parts" in member(item, "content"):
        return {**item, "content": None, **item["content"]}
    return {**item, **member(item, "data")} if "content" in member(item, "data") else item


def _role(message: dict[str, Any]) -> Any:
    return message.get("role") or message.get("type")


def _said(message: dict[str, Any]) -> str:
    return text_of(pick(message, "content", "parts", "text"))


def is_conversation(value: Any) -> bool:
    return any(_role(_message(item)) in _ASSISTANT for item in objects(value))


def conversation(items: list[Any], sent: str | None) -> Answer:
    """A list of messages, which may replay earlier turns: only what follows this turn's own message is read."""
    messages = [_message(item) for item in objects(items)]
    asked = [at for at, message in enumerate(messages) if _role(message) in _USER and _said(message)]
    ours = [at for at in asked if _said(messages[at]) == sent] or asked
    messages = messages[ours[-1] + 1 :] if ours else messages
    trace, reply = Trace(), ""
    for number, message in enumerate(messages):
        if _role(message) in _TOOL:
            trace.settle(message, certain=True)
            continue
        if _role(message) in _ASSISTANT:
            trace.timeline.say(_said(message), number)
            reply = _said(message) or reply
        asked_for = objects(pick(message, "toolcalls"))
        for item in asked_for:
            trace.add(item, "requested")
        if not asked_for:
            read_blocks(pick(message, "content", "parts"), trace)
    usage = total(usage_from(pick(message, "usagemetadata", "usage")) for message in messages)
    return Answer(reply, trace.calls, usage, shape=MESSAGE_LIST, events=trace.timeline.finished())
