"""Gemini's `generateContent` and `streamGenerateContent`, which Vertex AI speaks too."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, ClassVar

from rook_tui import limits
from rook_tui.domain.profile import Profile
from rook_tui.domain.record import Call, Usage
from rook_tui.protocols.answer import member, word
from rook_tui.protocols.decoder import Request, TurnState
from rook_tui.protocols.frames import Event
from rook_tui.protocols.json_values import listed_objects
from rook_tui.protocols.model_api import HistoryEntry, ModelDecoder, PastCall, ToolResult, UserMessage, id_of
from rook_tui.protocols.usage import usage_from
from rook_tui.text.json_data import Json, objects
from rook_tui.text.strings import as_text

_FILTERS = ("SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "MODEL_ARMOR")
_ORDINARY = ("", "STOP", "[DONE]", "FINISH_REASON_UNSPECIFIED")
_WRAPPERS = ("output", "result", "content", "return_value", "error")
_PATH_STEP = re.compile(r"\.([^.\[]+)|\[(\d{1,9})\]|\[['\"](.*?)['\"]\]")


@cache
def _snake_case(name: str) -> str:
    return re.sub("[A-Z]", lambda letter: f"_{letter[0].lower()}", name)


def field_of(data: Json, name: str) -> Any:
    """The API takes each name in snake case too, and that is how Python's SDK writes a response out."""
    return data.get(name, data.get(_snake_case(name)))


class _Result(ToolResult):
    """A result is always an object, so clients put any other value under one key."""

    @property
    def _response(self) -> Json:
        return member(self.holder, self.key)

    @property
    def _wrapper(self) -> str | None:
        return next((key for key in _WRAPPERS if self._response.keys() == {key}), None)

    @property
    def text(self) -> str:
        return as_text(self._response[self._wrapper]) if self._wrapper else super().text

    @property
    def flagged(self) -> bool:
        return bool(self._response.get("error"))

    def append(self, text: str) -> None:
        response = self.holder[self.key] = self._response
        key = self._wrapper if self._wrapper and isinstance(response[self._wrapper], str) else "note"
        response[key] = f"{as_text(response[key])}\n\n{text}" if key in response else text

    def fail(self, text: str) -> None:
        self.holder[self.key] = {"error": text}


class GeminiDecoder(ModelDecoder):
    name = "gemini"
    title = "Gemini"
    example_body: ClassVar[Any] = {"contents": [{"role": "user", "parts": [{"text": "{{goal}}"}]}]}
    endpoints = (":generateContent", ":streamGenerateContent")

    def __init__(self, turn: TurnState, *, streamed: bool) -> None:
        super().__init__(turn, streamed=streamed)
        self._passage = 0
        self._open_call: Call | None = None
        self._grounded: dict[str, Call] = {}
        self._names_hosted_calls = False
        self._explanation = ""
        self._prompt_blocked = False

    @classmethod
    def recognises(cls, event: Event) -> bool:
        data = member(event.data[0] if isinstance(event.data, list) and event.data else event.data)
        return bool(field_of(member(field_of(data, "promptFeedback")), "blockReason")) or any(
            {"parts", "role"} & member(candidate, "content").keys() or field_of(candidate, "finishReason")
            for candidate in objects(data.get("candidates"))
        )

    def read(self, event: Event) -> None:
        """Without `alt=sse`, a stream is one array of its chunks."""
        if event.data == "[DONE]":
            self._read_done()
        for chunk in listed_objects(event.data):
            if chunk.get("error"):
                self._report_error(chunk["error"])
            self.answer.usage = _usage(member(field_of(chunk, "usageMetadata"))) or self.answer.usage
            feedback = member(field_of(chunk, "promptFeedback"))
            if reason := word(field_of(feedback, "blockReason")):
                self.answer.ending, self._prompt_blocked = reason, True
                self._explanation = word(field_of(feedback, "blockReasonMessage"))
            self._read_calls_of_the_sdk(objects(field_of(chunk, "automaticFunctionCallingHistory")))
            # Further candidates are alternatives to the first, not more of it.
            for candidate in [found for found in objects(chunk.get("candidates")) if not found.get("index")][:1]:
                self._read_candidate(candidate)

    def _read_calls_of_the_sdk(self, contents: list[Json]) -> None:
        """Python's SDK runs functions itself, and adds the conversation to the response that it returns."""
        asked = [at for at, content in enumerate(contents) if _user_text(content)]
        for content in contents[asked[-1] + 1 if asked else 0 :]:
            for part in objects(content.get("parts")):
                self._read_part(part)

    def _read_candidate(self, candidate: Json) -> None:
        parts = objects(member(candidate, "content").get("parts"))
        for part in parts:
            self._read_part(part)
        if not self._names_hosted_calls:
            self._read_grounding(candidate)
        if reason := word(field_of(candidate, "finishReason")):
            self.answer.ending, self._explanation = reason, word(field_of(candidate, "finishMessage"))

    def _read_part(self, part: Json) -> None:
        timeline = self.timeline
        if text := word(part.get("text")):
            (timeline.think if part.get("thought") else timeline.say)(text, self._passage)
            return
        if isinstance(function := field_of(part, "functionCall"), dict):
            self._read_call(function)
        elif returned := member(field_of(part, "functionResponse")):
            failed = _Result(returned, "response").flagged
            self._settle(returned, word(returned.get("name")) or None, returned.get("response"), failed=failed)
        elif code := member(field_of(part, "executableCode")):
            self._hosted_call(
                id_of(code.get("id")), "code_execution", {key: code.get(key) for key in ("language", "code")}
            )
        elif ran := member(field_of(part, "codeExecutionResult")):
            failed = ran.get("outcome") in ("OUTCOME_FAILED", "OUTCOME_DEADLINE_EXCEEDED")
            self._settle(ran, "code_execution", ran.get("output"), failed=failed)
        elif hosted := member(field_of(part, "toolCall")):
            self._names_hosted_calls = True
            self._hosted_call(id_of(hosted.get("id")), _hosted_name(hosted), hosted.get("args"))
        elif found := member(field_of(part, "toolResponse")):
            self._settle(found, _hosted_name(found), found.get("response"))
        else:
            return
        self._passage += 1

    def _settle(self, holder: Json, name: str | None, result: Any, *, failed: bool = False) -> None:
        if call := self.timeline.call_for_result(id_of(holder.get("id")), name):
            self.timeline.settle(call, result, failed=failed)

    def _read_call(self, function: Json) -> None:
        """Vertex AI can stream a call's arguments, one value or piece of a string at a time."""
        call = self.timeline.call(*_call(function)) if function.get("name") else self._open_call
        self._open_call = call if field_of(function, "willContinue") else None
        if call and (pieces := objects(field_of(function, "partialArgs"))):
            arguments = call.arguments
            for piece in pieces:
                steps = _PATH_STEP.findall(word(field_of(piece, "jsonPath")))[: limits.NESTING]
                keys = [int(index) if index else name or quoted for name, index, quoted in steps]
                values = (field_of(piece, kind) for kind in ("stringValue", "numberValue", "boolValue"))
                arguments = _with_value(arguments, keys, next((value for value in values if value is not None), None))
            self.timeline.update(call, arguments=arguments)

    def _read_grounding(self, candidate: Json) -> None:
        """Unless the request asks for hosted calls as parts, they show only in what the answer was grounded on."""
        grounding = member(field_of(candidate, "groundingMetadata"))
        sources = objects(field_of(grounding, "groundingChunks"))
        if queries := field_of(grounding, "webSearchQueries"):
            self._ground("google_search", {"queries": queries}, sources)
        elif any(field_of(source, "retrievedContext") for source in sources):
            self._ground("file_search", {}, sources)
        if pages := objects(field_of(member(field_of(candidate, "urlContextMetadata")), "urlMetadata")):
            self._ground("url_context", {"urls": [field_of(page, "retrievedUrl") for page in pages]}, pages)

    def _ground(self, name: str, arguments: Json, result: list[Json]) -> None:
        if name not in self._grounded:
            self._grounded[name] = self._hosted_call(None, name, arguments)
        self.timeline.update(self._grounded[name], arguments=arguments)
        self.timeline.settle(self._grounded[name], result)

    def finish(self) -> None:
        super().finish()
        reason = self.answer.ending
        if self._prompt_blocked or reason.endswith(_FILTERS):
            self._report_block(reason, self._explanation)
        elif reason == "MAX_TOKENS":
            self._report_limit(reason)
        elif reason not in _ORDINARY:
            self._report_error(f"The model stopped with `finishReason: {reason}`. {self._explanation}".strip())
        said = (("user", self.turn.sent), ("model", self.reply()))
        contents = [{"role": role, "parts": [{"text": text}]} for role, text in said if text]
        self.turn.memory.setdefault("contents by turn", {})[self.turn.number] = contents

    @classmethod
    def continues(cls, profile: Profile) -> bool:
        """A request of one turn may leave out its role, which a history needs."""
        return profile.invoke is not None and _lacks_role(profile.invoke.body)

    @classmethod
    def prepare(cls, request: Request, turn: TurnState) -> list[Request]:
        if _lacks_role(request.body) and (turns := turn.memory.get("contents by turn")):
            *opening, question = _contents(request.body)
            earlier = [content for number, contents in turns.items() if number < turn.number for content in contents]
            request.body["contents"] = [*opening, *earlier, {"role": "user", **question}]
        return []

    @classmethod
    def offered(cls, request: Json) -> Iterator[Any]:
        for tool in listed_objects(request.get("tools")):
            yield from (function.get("name") for function in listed_objects(field_of(tool, "functionDeclarations")))

    @classmethod
    def history(cls, request: Json) -> Iterator[HistoryEntry]:
        for content in _contents(request):
            if text := _user_text(content):
                yield UserMessage(text)
            for part in listed_objects(content.get("parts")):
                if function := member(field_of(part, "functionCall")):
                    yield _call(function)
                elif returned := member(field_of(part, "functionResponse")):
                    yield _Result(returned, "response", id_of(returned.get("id")), word(returned.get("name")))


def _contents(body: Any) -> list[Json]:
    return listed_objects(member(body).get("contents"))


def _lacks_role(body: Any) -> bool:
    return any("parts" in last and "role" not in last for last in _contents(body)[-1:])


def _user_text(content: Json) -> str:
    parts = listed_objects(content.get("parts"))
    if content.get("role") == "model" or any(field_of(part, "functionResponse") for part in parts):
        return ""
    return "".join(word(part.get("text")) for part in parts)


def _call(function: Json) -> PastCall:
    return PastCall(id_of(function.get("id")), word(function.get("name")), function.get("args"))


def _hosted_name(holder: Json) -> str:
    kind = word(field_of(holder, "toolType")).lower().removesuffix("_web")
    return word(field_of(holder, "toolName")) or kind or "hosted_tool"


def _with_value(held: Any, keys: list[Any], value: Any) -> Any:
    """What is held, with the value at the end of these keys. A string continues the one that is there."""
    if not keys:
        return held + value if isinstance(held, str) and isinstance(value, str) else value
    key, *rest = keys
    if isinstance(key, str):
        return {**member(held), key: _with_value(member(held).get(key), rest, value)}
    items = held if isinstance(held, list) else []
    return [*items[:key], _with_value(items[key] if key < len(items) else None, rest, value), *items[key + 1 :]]


def _usage(metadata: Json) -> Usage | None:
    """Thinking is output, and what hosted tools returned is input. Gemini counts both apart."""

    def count(*names: str) -> int:
        return sum(value for name in names if isinstance(value := field_of(metadata, name), int))

    counts = {
        "input": count("promptTokenCount", "toolUsePromptTokenCount"),
        "output": count("candidatesTokenCount", "thoughtsTokenCount"),
        "total": count("totalTokenCount"),
    }
    return usage_from(counts) if any(counts.values()) else None
