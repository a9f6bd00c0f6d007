"""Streams in a format that a provider fixes, put back together as the whole response."""

from typing import Any

from rook_tui.protocols import shapes
from rook_tui.protocols.answer import Answer, member, objects, text_of, word
from rook_tui.protocols.calls import Trace
from rook_tui.protocols.usage import usage_from

Items = list[dict[str, Any]]


def chat_chunks(items: Items) -> Answer:
    said: list[str] = []
    calls: dict[str, dict[str, str]] = {}
    usage, finished, slot = None, "", ""
    for item in items:
        usage = item.get("usage") or usage
        for choice in objects(item.get("choices")):
            if choice.get("index"):
                continue
            delta = member(choice, "delta")
            said.append(text_of(delta.get("content")) or word(delta.get("refusal")) or word(choice.get("text")))
            finished = word(choice.get("finish_reason")) or finished
            for piece in objects(delta.get("tool_calls")):
                slot = str(piece.get("index", piece.get("id") or slot))
                # Some servers number every call 0, and tell them apart by id alone.
                if piece.get("id") and slot in calls and calls[slot]["id"] not in ("", piece["id"]):
                    calls = {f"{key}'" if key.rstrip("'") == slot else key: call for key, call in calls.items()}
                call = calls.setdefault(slot, {"id": word(piece.get("id")), "name": "", "arguments": ""})
                call["name"] = word(member(piece, "function").get("name")) or call["name"]
                call["arguments"] += word(member(piece, "function").get("arguments"))
    message = {"content": "".join(said), "tool_calls": list(calls.values()) or None}
    answer = shapes.chat_completion({"choices": [{"message": message}], "usage": usage})
    answer.ending = finished
    return answer


def response_events(items: Items) -> Answer:
    ends = ("response.completed", "response.incomplete", "response.failed")
    last = next((item for item in reversed(items) if item.get("type") in ends), {})
    done = [member(item, "item") for item in items if item.get("type") == "response.output_item.done"]
    whole = member(last, "response")
    answer = shapes.response({**whole, "output": whole.get("output") or done})
    pieces = (word(item.get("delta")) for item in items if item.get("type") == "response.output_text.delta")
    answer.reply = answer.reply or "".join(pieces)
    answer.ending = word(last.get("type"))
    return answer


def message_events(items: Items) -> Answer:
    """Anthropic's. A server that relays a whole tool loop sends several messages in one stream."""
    blocks: list[dict[str, Any]] = []
    by_index: dict[str, dict[str, Any]] = {}
    usages: list[dict[str, Any]] = [{}]
    ending = ""
    for item in items:
        kind, index = item.get("type"), str(item.get("index"))
        if kind == "message_start":
            by_index, ending = {}, ""
            usages.append(dict(member(item, "message", "usage")))
        elif kind in ("content_block_start", "content_block_delta"):
            if kind == "content_block_start" or index not in by_index:
                blocks.append({"type": "text", **member(item, "content_block"), "pieces": []})
                by_index[index] = blocks[-1]
            delta = member(item, "delta")
            by_index[index]["pieces"].append(word(delta.get("text") or delta.get("partial_json")))
        elif kind == "message_delta":
            usages[-1].update({key: count for key, count in member(item, "usage").items() if count is not None})
        elif kind == "message_stop":
            ending = "message_stop"
    for block in blocks:
        if streamed := "".join(block.pop("pieces")):
            block.update(
                {"text": word(block.get("text")) + streamed} if block["type"] == "text" else {"input": streamed}
            )
    answer = shapes.anthropic_message({"content": blocks, "usage": usages})
    answer.ending = ending
    return answer


def gemini_chunks(items: Items) -> Answer:
    candidates = [candidate for item in items for candidate in objects(item.get("candidates"))[:1]]
    parts = [part for candidate in candidates for part in objects(member(candidate, "content").get("parts"))]
    answer = shapes.conversation([{"role": "model", "parts": parts}], None)
    answer.shape, answer.usage = "Gemini", usage_from(items[-1].get("usageMetadata"))
    answer.ending = next((word(each["finishReason"]) for each in candidates if each.get("finishReason")), "")
    return answer


def claude_code_events(items: Items) -> Answer:
    """`--output-format stream-json`, or `json`, which is the last of those events and shows no calls."""
    result = next((item for item in reversed(items) if item.get("type") == "result"), {})
    denied = [each.get("tool_use_id") for each in objects(result.get("permission_denials"))]
    trace, said = Trace(), ""
    for item in items:
        content = member(item, "message").get("content")
        if item.get("type") in ("assistant", "user"):
            blocks = [_with_denial(block, denied) for block in objects(content)]
            shapes.read_blocks(blocks, trace)
        if item.get("type") == "assistant" and not item.get("parent_tool_use_id") and not item.get("error"):
            said = text_of(content) or said
    traced = any(item.get("type") in ("assistant", "system") for item in items)
    answer = Answer(said, trace.calls if traced else None, usage_from(result.get("usage")), shape="Claude Code")
    if result.get("is_error") or word(result.get("subtype")).startswith("error"):
        answer.error = word(result.get("result")) or text_of(result.get("errors")) or word(result.get("subtype"))
        answer.reply = "" if said == answer.error else said
    else:
        answer.reply = word(result.get("result")) or said
    answer.ending = word(result.get("type"))
    return answer


def _with_denial(block: dict[str, Any], denied: list[Any]) -> dict[str, Any]:
    """A call that the harness refused, or could not make, comes back looking like one that ran and failed."""
    if block.get("type") != "tool_result":
        return block
    never_made = block.get("is_error") and text_of(block.get("content")).startswith("<tool_use_error>")
    return {**block, "status": "rejected"} if never_made or block.get("tool_use_id") in denied else block


def is_claude_code(item: dict[str, Any]) -> bool:
    if "session_id" not in item:
        return False
    return (item.get("type"), item.get("subtype")) == ("system", "init") or (
        item.get("type") == "result" and "subtype" in item
    )
