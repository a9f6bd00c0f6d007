"""Answering in Gemini's `generateContent` and `streamGenerateContent`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from rook_tui.domain.stand_in import ModelRequest, OfferedTool
from rook_tui.protocols.answer import member, text_of, word
from rook_tui.protocols.answering.writer import NamedEvent, Writer, arguments_value, halves, only
from rook_tui.protocols.gemini import GeminiDecoder, field_of
from rook_tui.protocols.json_values import listed_objects
from rook_tui.text.json_data import Json

_STATUSES = {
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    429: "RESOURCE_EXHAUSTED",
    503: "UNAVAILABLE",
    504: "DEADLINE_EXCEEDED",
}
_KEYWORDS = {"any_of": "anyOf", "min_items": "minItems", "min_length": "minLength", "max_length": "maxLength"}
_DEEPEST = 12


class GeminiWriter(Writer):
    decoder = GeminiDecoder

    @classmethod
    def _read(cls, request: ModelRequest) -> ModelRequest:
        body = request.body
        tools = [
            OfferedTool(word(function.get("name")), word(function.get("description")), _schema(function, "parameters"))
            for tool in listed_objects(body.get("tools"))
            for function in listed_objects(field_of(tool, "functionDeclarations"))
        ]
        calling = member(field_of(member(field_of(body, "toolConfig")), "functionCallingConfig"))
        mode, named = word(calling.get("mode")).upper(), field_of(calling, "allowedFunctionNames")
        settings, system = member(field_of(body, "generationConfig")), field_of(body, "systemInstruction")
        schema = _schema(settings, "response")
        model, _, method = request.path.rpartition("/")[2].rpartition(":")
        return replace(
            request,
            model=model,
            streamed=method == "streamGenerateContent",
            prompt="\n\n".join(map(text_of, listed_objects(member(system).get("parts")))) or word(system),
            tools=() if mode == "NONE" else only(tools, named if isinstance(named, list) else []),
            must_call=mode == "ANY",
            output_schema=schema if schema or field_of(settings, "responseMimeType") == "application/json" else None,
        )

    def whole(self) -> Json:
        said = [{"text": self.reply.text}] if self.reply.text or not self.reply.calls else []
        return self._chunk([*said, *self._calls()], last=True)

    def events(self) -> Iterator[NamedEvent]:
        *earlier, last = [*({"text": piece} for piece in halves(self.reply.text)), *self._calls()] or [{"text": ""}]
        yield from (("", self._chunk([part], last=False)) for part in earlier)
        yield "", self._chunk([last], last=True)

    def _calls(self) -> list[Json]:
        calls = self.reply.calls
        return [{"functionCall": {"id": call.id, "name": call.name, "args": arguments_value(call)}} for call in calls]

    def _chunk(self, parts: list[Json], *, last: bool) -> Json:
        candidate = {"content": {"role": "model", "parts": parts}, "index": 0}
        used, made = self.input_tokens, self.output_tokens if last else 0
        return {
            "candidates": [candidate | ({"finishReason": "STOP"} if last else {})],
            "usageMetadata": {"promptTokenCount": used, "candidatesTokenCount": made, "totalTokenCount": used + made},
            "modelVersion": self.request.model,
            "responseId": self.serial,
        }

    @classmethod
    def error(cls, status: int, message: str) -> Json:
        name = _STATUSES.get(status, "INVALID_ARGUMENT" if status < 500 else "INTERNAL")
        return {"error": {"code": status, "message": message, "status": name}}


def _schema(holder: Json, of: str) -> Json:
    """Each schema may be given in JSON Schema, or in Gemini's own dialect."""
    own = holder.get(of) or field_of(holder, f"{of}Schema")
    return member(field_of(holder, f"{of}JsonSchema")) or member(_as_json_schema(own))


def _as_json_schema(schema: Any, depth: int = 0) -> Any:
    """The dialect writes types in capitals, and Python's SDK may write its keys in snake case."""
    if depth > _DEEPEST or not isinstance(schema, dict | list):
        return schema
    if isinstance(schema, list):
        return [_as_json_schema(item, depth + 1) for item in schema]
    keywords = {key: value for key, value in schema.items() if key != "properties"}
    plain = {_KEYWORDS.get(key, key): _as_json_schema(value, depth + 1) for key, value in keywords.items()}
    if isinstance(properties := schema.get("properties"), dict):
        plain["properties"] = {name: _as_json_schema(inner, depth + 1) for name, inner in properties.items()}
    return plain | ({"type": plain["type"].lower()} if isinstance(plain.get("type"), str) else {})
