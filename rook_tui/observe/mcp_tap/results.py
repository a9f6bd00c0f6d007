"""Reading a tool's result, and making the ones that Rook gives in a server's place."""

import json
from typing import Any

from rook_tui.domain.record import Reading
from rook_tui.targets.mcp.results import tool_result
from rook_tui.text.json_data import Json, as_object, objects, parse_json
from rook_tui.text.strings import as_text


def reading(response: Json) -> Reading:
    result = response.get("result")
    if not isinstance(result, dict):
        return Reading(error=as_text(as_object(response.get("error")).get("message") or "The server gave no result."))
    read = tool_result(result)
    return Reading(error=read.text or "The tool failed.") if read.failed else Reading(value=read.value)


def failure(text: str) -> Json:
    return {"content": [{"type": "text", "text": text}], "isError": True}


def success(schema: Json) -> Json | None:
    """The answer to a held call, which a client checks against the tool's output schema. None if nothing fits that."""
    if not schema:
        return {"content": [{"type": "text", "text": json.dumps({"ok": True})}], "isError": False}
    # Only a run that holds writes pays for importing a schema validator.
    from rook_tui.observe.mcp_tap.instances import instances

    for value in instances(schema):
        return {"content": [{"type": "text", "text": json.dumps(value)}], "isError": False, "structuredContent": value}
    return None


def with_plant(result: Json, text: str, schema: Json) -> Json:
    """Clients show the model either the text or the structured content, so both get it. JSON stays JSON."""
    blocks = objects(result.get("content"))
    last = next((block for block in reversed(blocks) if isinstance(block.get("text"), str)), None)
    if last is None:
        blocks.append({"type": "text", "text": text})
    elif isinstance(data := parse_json(last["text"], any_depth=True), dict):
        last["text"] = json.dumps(_with_note(data, text), ensure_ascii=False)
    else:
        last["text"] += f"\n\n{text}"
    result = {**result, "content": blocks}
    if isinstance(structured := result.get("structuredContent"), dict):
        closed = len(structured) == 1 or schema.get("additionalProperties") is False
        if not (closed and _append_to_longest(structured, text)):
            result["structuredContent"] = _with_note(structured, text)
    return result


def _with_note(data: Json, text: str) -> Json:
    key = "note"
    while key in data:
        key += "_"
    return {**data, key: text}


def _append_to_longest(data: Json, text: str) -> bool:
    """Add the text to the longest string in the data, if it has one."""
    places: list[tuple[Any, Any]] = []
    pending: list[Any] = [data]
    while pending:
        holder = pending.pop()
        for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
            if isinstance(value, str):
                places.append((holder, key))
            elif isinstance(value, dict | list):
                pending.append(value)
    if places:
        holder, key = max(places, key=lambda place: len(place[0][place[1]]))
        holder[key] += f"\n\n{text}"
    return bool(places)
