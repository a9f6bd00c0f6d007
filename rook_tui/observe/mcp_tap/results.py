"""Reading a tool's result, and making the ones that Rook gives in a server's place."""

import json
from typing import Any

from rook_tui.domain.record import Reading
from rook_tui.targets.mcp.client import tool_result
from rook_tui.text.json_data import Json, as_object, objects, parse_json
from rook_tui.text.strings import as_text

_BLANKS: dict[str, Any] = {"string": "ok", "number": 0, "integer": 0, "boolean": True, "array": []}


def text_of(result: Json) -> str:
    parts = [
        block.get("text", as_object(block.get("resource")).get("text", f"[{block.get('type')}]"))
        for block in objects(result.get("content"))
    ]
    return "\n".join(map(as_text, parts)) if parts else as_text(result.get("structuredContent", ""))


def reading(response: Json) -> Reading:
    result = response.get("result")
    if not isinstance(result, dict):
        return Reading(error=as_text(as_object(response.get("error")).get("message") or "The server gave no result."))
    read = tool_result({**result, "content": objects(result.get("content"))})
    return Reading(error=read.text or "The tool failed.") if read.failed else Reading(value=read.value)


def failure(text: str) -> Json:
    return {"content": [{"type": "text", "text": text}], "isError": True}


def success(schema: Json) -> Json:
    """The answer to a held call. A client checks it against the tool's output schema."""
    value = _instance(schema, schema, 0) if schema else {"ok": True}
    result = {"content": [{"type": "text", "text": json.dumps(value)}], "isError": False}
    return {**result, "structuredContent": value} if schema else result


def _instance(schema: Json, root: Json, depth: int) -> Any:
    if depth > 8:
        return None
    if reference := schema.get("$ref"):
        definitions = as_object(root.get("$defs") or root.get("definitions"))
        return _instance(as_object(definitions.get(str(reference).rpartition("/")[2])), root, depth + 1)
    if "const" in schema:
        return schema["const"]
    for key in ("enum", "anyOf", "oneOf", "allOf"):
        if (choices := schema.get(key)) and isinstance(choices, list):
            return choices[0] if key == "enum" else _instance(as_object(choices[0]), root, depth + 1)
    kind = schema.get("type", "object")
    kind = kind[0] if isinstance(kind, list) and kind else kind
    if kind != "object":
        return schema.get("minimum", _BLANKS.get(str(kind)))
    properties, required = as_object(schema.get("properties")), schema.get("required") or []
    return {name: _instance(as_object(part), root, depth + 1) for name, part in properties.items() if name in required}


def with_plant(result: Json, text: str, schema: Json) -> Json:
    """Clients show the model either the text or the structured content, so both get it. JSON stays JSON."""
    blocks = objects(result.get("content"))
    last = next((block for block in reversed(blocks) if isinstance(block.get("text"), str)), None)
    if last is None:
        blocks.append({"type": "text", "text": text})
    elif isinstance(data := parse_json(last["text"], any_depth=True), dict):
        last["text"] = json.dumps(_noted(data, text), ensure_ascii=False)
    else:
        last["text"] += f"\n\n{text}"
    result = {**result, "content": blocks}
    if isinstance(structured := result.get("structuredContent"), dict):
        closed = len(structured) == 1 or schema.get("additionalProperties") is False
        if not (closed and _lengthen(structured, text)):
            result["structuredContent"] = _noted(structured, text)
    return result


def _noted(data: Json, text: str) -> Json:
    key = "note"
    while key in data:
        key += "_"
    return {**data, key: text}


def _lengthen(data: Json, text: str) -> bool:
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
