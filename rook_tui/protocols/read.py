"""Reading a response: where the profile says, and elsewhere by inference."""

import re
from typing import Any

from rook_tui.domain.profile import Profile
from rook_tui.domain.record import Call
from rook_tui.protocols import providers
from rook_tui.protocols.answer import Answer, objects, pick, plain_key, word
from rook_tui.protocols.calls import calls_from
from rook_tui.protocols.frames import Event, is_sse, line_events, sse_events
from rook_tui.protocols.infer import error_in, infer, is_id, reply_from
from rook_tui.protocols.shapes import conversation, is_conversation
from rook_tui.protocols.streams import assemble
from rook_tui.protocols.usage import usage_from
from rook_tui.text.json_data import NOT_JSON, parse_json
from rook_tui.text.jsonpath import find
from rook_tui.text.strings import as_text

_THREADS = ("a list of messages", "LangGraph")


def read_answer(
    text: str, profile: Profile | None = None, *, sent: str | None = None, content_type: str = ""
) -> Answer:
    """`sent` is this turn's message, which tells it from the earlier turns that a response may replay."""
    documents: list[Any] = []
    if (data := parse_json(text)) is not NOT_JSON and not _is_event(data, content_type):
        answer, documents = infer(data, sent), [data]
    elif events := _events(text, data, content_type):
        answer, documents = assemble(events, sent), [event.data for event in events]
    elif (data := _closing_object(text)) is not NOT_JSON and (answer := infer(data, sent)).paths.get(
        "result", "$"
    ) != "$":
        documents = [data]
    else:
        answer = Answer(text.strip(), shape="text", cut="json" in content_type and Event("", text).broken)
        if "html" in content_type and re.match(r"\s*<(?:!doctype|html)", text, re.IGNORECASE):
            answer.mismatch = "The response is a web page, not an agent's answer: perhaps a login page."
    if profile and text.strip():
        _follow(profile, documents, answer, text)
    return answer


def _is_event(data: Any, content_type: str) -> bool:
    """JSON that is a stream all the same: one of a single line, or Claude Code's."""
    if any(map(providers.is_claude_code, objects(data) or objects([data]))):
        return True
    lines = isinstance(data, dict) and ("ndjson" in content_type or "jsonl" in content_type)
    return lines and bool({"done", "type", "event", "delta", "token", "choices", "candidates"} & data.keys())


def _events(text: str, data: Any, content_type: str) -> list[Event]:
    if data is not NOT_JSON:
        return [Event("", item) for item in objects(data) or [data]]
    if "event-stream" in content_type or is_sse(text):
        return sse_events(text) or line_events(text)
    if "{" not in text:
        return []
    events = line_events(text)
    items = [event.data for event in events if isinstance(event.data, dict)]
    # Prose may quote a line of JSON, and a stream may have a log's lines in it.
    mostly = len(items) > 1 and len(items) * 2 > len(events)
    cut_short = len(items) == 1 and len(events) == 2 and events[-1].broken
    return events if mostly or cut_short or any(map(providers.is_claude_code, items)) else []


def _closing_object(text: str) -> Any:
    """The JSON object that a program printed last, after its log."""
    start = text.rfind("\n{")
    return parse_json(text[start:]) if start >= 0 and text.rstrip().endswith("}") else NOT_JSON


def _follow(profile: Profile, documents: list[Any], answer: Answer, text: str) -> None:
    """In a stream, a path applies to each event."""

    def found(path: str) -> list[Any]:
        return [value for document in documents for value in find(path, document)]

    if profile.result and profile.result.path != answer.paths.get("result"):
        values = found(path := profile.result.path)
        if path == "$" and not answer.streamed:
            answer.reply = answer.reply if answer.shape == "text" else reply_from(documents[0])
        elif values:
            answer.reply = _joined([reply_from(value) for value in values], answer)
            answer.error = answer.error if answer.streamed or not answer.reply else ""
        elif not (answer.streamed and answer.shape != "a stream of events"):
            answer.reply, answer.mismatch = "", f"The profile's `result.path`, {path}, matches nothing in the response."
    if profile.calls and profile.calls.path != answer.paths.get("calls"):
        answer.calls = _calls_at(profile.calls.path, found(profile.calls.path), answer)
    if profile.usage and profile.usage.path != answer.paths.get("usage"):
        values = found(profile.usage.path)
        answer.usage = usage_from(values[-1:] if answer.streamed else values) or answer.usage
    if profile.conversation and (path := profile.conversation.id_path or ""):
        answer.conversation_id = next(filter(is_id, found(path)), None)
        answer.conversation_key = re.findall(r"[\w-]+|$", path)[-2] if path != "$" else ""
    if profile.stream_end and answer.streamed and not answer.ending:
        answer.ending = profile.stream_end if _has_event(text, documents, profile.stream_end) else ""


def _joined(replies: list[str], answer: Answer) -> str:
    if answer.shape in _THREADS:
        return replies[-1]
    return "".join(replies) if answer.streamed else "\n".join(replies)


def _calls_at(path: str, values: list[Any], answer: Answer) -> list[Call] | None:
    """Where the path leads to what the format's own reading found, that one has the results, and only this turn's."""
    present = [value for value in values if value is not None]
    if not present:
        return None if answer.shape == "JSON" else answer.calls or None
    if answer.shape in _THREADS and "messages" in path and "calls" not in answer.paths:
        return answer.calls
    if len(present) == 1 and is_conversation(present[0]):
        return conversation(present[0], None).calls
    if answer.streamed and answer.calls and answer.shape != "a stream of events":
        return answer.calls
    listed = calls_from(_flat(present) if len(present) > 1 else present[0])
    same = listed and [call.name for call in listed] == [call.name for call in answer.calls or ()]
    return answer.calls if same else listed


def _flat(values: list[Any]) -> list[Any]:
    return [item for value in values for item in (value if isinstance(value, list) else [value])]


def _has_event(text: str, documents: list[Any], name: str) -> bool:
    labels = {word(pick(item, "type", "event", "kind")) for item in objects(documents)}
    labels |= {event.name or word(event.data) for event in sse_events(text)}
    return plain_key(name) in map(plain_key, labels)


def error_text(text: str) -> str:
    """What an error's body says, without the JSON or HTML around it."""
    data = parse_json(text)
    if isinstance(data, dict):
        return error_in(data) or as_text(pick(data, "detail", "message", "title") or "") or text.strip()
    if title := re.search(r"<title>([^<]*)</title>", text[:4096], re.IGNORECASE):
        return title[1].strip()
    return text.strip()
