"""What the Messages API rejects in a request, by its reference and the SDK's types."""

import json
import re

import jsonschema

_FIELDS = {"model", "max_tokens", "messages", "system", "stream", "tools", "tool_choice", "output_config", "thinking"}
_FIELDS |= {"metadata", "stop_sequences", "cache_control"}
_BLOCKS = {
    "text": {"type", "text", "cache_control", "citations"},
    "tool_use": {"type", "id", "name", "input", "cache_control", "caller"},
    "tool_result": {"type", "tool_use_id", "content", "is_error", "cache_control"},
    "thinking": {"type", "thinking", "signature"},
    "redacted_thinking": {"type", "data"},
}
_NOT_IN_OUTPUT_SCHEMAS = {"minimum", "maximum", "minLength", "maxLength", "maxItems", "oneOf"}


def blocks_of(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def faults(body, headers):
    if not headers.get("anthropic-version"):
        yield "anthropic-version: the header is required"
    yield from (f"{name}: extra inputs are not permitted" for name in body.keys() - _FIELDS)
    if not body.get("model") or not isinstance(body.get("max_tokens"), int) or body["max_tokens"] < 1:
        yield "model and a positive max_tokens are required"
    if json.dumps(body).count('"cache_control": {') > 4:
        yield "at most 4 blocks may have cache_control"
    if re.search(r"[\ud800-\udfff]", json.dumps(body, ensure_ascii=False)):
        yield "the body is not valid JSON: a lone surrogate"
    yield from _message_faults(body.get("messages") or [])
    yield from _tool_faults(body)
    if output := body.get("output_config", {}).get("format"):
        jsonschema.Draft202012Validator.check_schema(output["schema"])
        yield from _schema_faults(output["schema"])


def _message_faults(messages):
    if not messages or messages[0]["role"] != "user" or messages[-1]["role"] != "user":
        yield "messages: the first and the last must be the user's"
    waiting = set()
    for message in messages:
        blocks = blocks_of(message["content"])
        if not blocks or any(block["type"] == "text" and not block["text"].strip() for block in blocks):
            yield "messages: content must not be empty"
        for block in blocks:
            if block.keys() - _BLOCKS.get(block["type"], set()):
                yield f"messages: extra inputs in a {block['type']} block: {sorted(block)}"
            if block["type"] == "thinking" and not block.get("signature"):
                yield "messages: a thinking block needs its signature"
        if {block["tool_use_id"] for block in blocks if block["type"] == "tool_result"} != waiting:
            yield "messages: each tool_use needs a tool_result in the next message, and no other may be there"
        waiting = {block["id"] for block in blocks if block["type"] == "tool_use"}


def _tool_faults(body):
    tools = body.get("tools") or []
    if len({tool["name"] for tool in tools}) != len(tools):
        yield "tools: names must be unique"
    for tool in tools:
        if not re.fullmatch(r"[A-Za-z0-9_-]{1,128}", tool["name"]) or tool["input_schema"].get("type") != "object":
            yield f"tools: {tool['name']} needs a plain name and an object as its input_schema"
    if (choice := body.get("tool_choice")) and (choice["type"] not in ("auto", "none") or not tools):
        yield "tool_choice: only auto and none, and only with tools"


def _schema_faults(schema):
    yield from (
        f"output_config.format.schema: {name} is not supported" for name in schema.keys() & _NOT_IN_OUTPUT_SCHEMAS
    )
    if schema.get("type") == "object" and schema.get("additionalProperties") is not False:
        yield "output_config.format.schema: additionalProperties must be false"
    inner = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values(), *schema.get("anyOf", [])]
    for each in [*inner, *([schema["items"]] if "items" in schema else [])]:
        yield from _schema_faults(each)
