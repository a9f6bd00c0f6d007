"""Whole responses in a format that a provider or a framework fixes."""

from typing import Any

from rook_tui.protocols.answer import Answer, member, objects, pick, text_of, word
from rook_tui.protocols.calls import Trace
from rook_tui.protocols.usage import total, usage_from

_USER = ("user", "human", "HumanMessage")
_ASSISTANT = ("assistant", "ai", "model", "agent", "bot", "AIMessage", "AIMessageChunk")
_TOOL = ("tool", "function", "ToolMessage")


def known_shape(data: Any, sent: str | None = None) -> Answer | None:
    if isinstance(data, list):
        return conversation(data, sent) if is_conversation(data) else None
    if not isinstance(data, dict):
        return None
    if any("message" in choice or "text" in choice for choice in objects(data.get("choices"))):
        return chat_completion(data)
    if isinstance(data.get("output"), list) and (data.get("object") == "response" or _has_items(data["output"])):
        return response(data)
    if data.get("role") == "assistant" and isinstance(data.get("content"), list):
        return anthropic_message(data)
    if candidates := [each for each in objects(data.get("candidates")) if "content" in each]:
        answer = conversation([{"role": "model", **member(candidates[0], "content")}], None)
        answer.shape, answer.usage = "Gemini", usage_from(data.get("usageMetadata"))
        return answer
    return None


def _has_items(output: Any) -> bool:
    return any(item.get("type") == "function_call" or item.get("role") == "assistant" for item in objects(output))


def chat_completion(data: dict[str, Any]) -> Answer:
    """Its tool calls are for the client to execute, so they are only requested."""
    choice = objects(data["choices"])[0]
    message = member(choice, "message")
    reply = text_of(message.get("content")) or word(message.get("refusal")) or word(choice.get("text"))
    answer = Answer(reply, usage=usage_from(data.get("usage")), shape="OpenAI Chat Completions")
    asked = [message["function_call"]] if message.get("function_call") else message.get("tool_calls")
    if isinstance(asked, list):
        trace = Trace()
        for item in objects(asked):
            trace.add(item, "requested")
        answer.calls = trace.calls
    return answer


def response(data: dict[str, Any]) -> Answer:
    trace, said = Trace(), []
    for item in objects(data.get("output")):
        kind = word(item.get("type"))
        if kind.endswith("_output"):
            trace.settle(item)
        elif kind in ("function_call", "custom_tool_call", "mcp_approval_request"):
            trace.add(item, "requested")
        elif kind.endswith("_call"):
            name = ".".join(filter(None, (word(item.get("server_label")), word(item.get("name")))))
            arguments = pick(item, "arguments", "action", "code", "queries")
            trace.add({**item, "action": None, "name": name or kind.removesuffix("_call"), "arguments": arguments})
        elif kind in ("message", "") and (text := text_of(item.get("content"))):
            said.append(text)
    error = word(member(data, "error").get("message"))
    return Answer("\n".join(said), trace.calls, usage_from(data.get("usage")), shape="OpenAI Responses", error=error)


def anthropic_message(data: dict[str, Any]) -> Answer:
    trace = Trace()
    read_blocks(data["content"], trace)
    return Answer(text_of(data["content"]), trace.calls, usage_from(data.get("usage")), shape="Anthropic Messages")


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
            trace.settle(block)
        elif isinstance(returned := pick(block, "functionresponse"), dict):
            trace.settle(returned)


def _message(item: dict[str, Any]) -> dict[str, Any]:
    """LangChain and Google's ADK each wrap a message in a way of their own."""
    if item.get("type") == "constructor" and isinstance(item.get("id"), list) and item["id"]:
        return {"type": item["id"][-1], **member(item, "kwargs")}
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
            trace.settle(message)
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
    return Answer(reply, trace.calls, usage, shape="a list of messages", events=trace.timeline.finished())
