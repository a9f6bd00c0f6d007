"""Reading a response where its profile's JSON paths say, in place of what was decoded or inferred."""

import re
from typing import Any

from rook_tui.domain.profile import Profile
from rook_tui.domain.record import Call
from rook_tui.protocols.answer import MESSAGE_LIST, OWN_JSON, OWN_STREAM, PLAIN_TEXT, Answer, pick, plain_key, word
from rook_tui.protocols.calls import calls_from
from rook_tui.protocols.chat_messages import conversation, is_conversation
from rook_tui.protocols.frames import Event, sse_events
from rook_tui.protocols.infer import BUBBLE_KEYS, is_id, reply_from, says_that_it_failed
from rook_tui.protocols.usage import usage_from
from rook_tui.text.json_data import objects
from rook_tui.text.jsonpath import find

_FIRST_BUBBLE = re.compile(rf"\[0\](?=\.(?:{'|'.join(BUBBLE_KEYS)})$)")


def follow_paths(profile: Profile, documents: list[Any], answer: Answer, text: str) -> None:
    """In a stream, a path applies to each event."""

    def found(path: str) -> list[Any]:
        return [value for document in documents for value in find(path, document)]

    if profile.result and (path := profile.result.path) != answer.paths.get("result"):
        # A path that was learned from a reply of one bubble must not hide the others.
        values = found(_FIRST_BUBBLE.sub("[*]", path) if answer.shape == OWN_JSON else path)
        _take_reply(path, values, documents, answer)
    if profile.calls and profile.calls.path != answer.paths.get("calls"):
        answer.calls = _calls_at(profile.calls.path, found(profile.calls.path), answer)
    if profile.usage and profile.usage.path != answer.paths.get("usage"):
        values = found(profile.usage.path)
        answer.usage = usage_from(values[-1:] if answer.streamed else values) or answer.usage
    if profile.conversation and (path := profile.conversation.id_path or ""):
        answer.conversation_id = next(filter(is_id, found(path)), answer.conversation_id if answer.protocol else None)
        answer.conversation_key = ["", *re.findall(r"[\w-]+", path)][-1]
    if profile.stream_end and answer.streamed and not answer.ending:
        answer.ending = profile.stream_end if _has_event(text, documents, profile.stream_end) else ""


def _replays_a_thread(answer: Answer) -> bool:
    return answer.shape == MESSAGE_LIST or answer.protocol in ("langgraph", "adk")


def _take_reply(path: str, values: list[Any], documents: list[Any], answer: Answer) -> None:
    if answer.protocol == "a2a" and objects(values):
        return  # The path leads to the task or the message itself, which the decoder has read.
    if path == "$" and not answer.streamed:
        answer.reply = answer.reply if answer.shape == PLAIN_TEXT else reply_from(documents[0])
    elif values:
        answer.reply = _joined([reply_from(value) for value in values], answer)
        said = "".join(event.text for event in answer.events if event.kind == "agent")
        within_the_list = answer.shape == MESSAGE_LIST and ("messages" in path or path.startswith("$["))
        if not (answer.protocol or within_the_list or said == answer.reply):
            # The profile says where the agent's words are, so what inference took for them is not.
            answer.events = [event for event in answer.events if event.kind != "agent"]
        flagged = answer.protocol or answer.streamed or any(map(says_that_it_failed, objects(documents)))
        answer.error = answer.error if flagged or not answer.reply else ""
    elif not (answer.protocol and (answer.streamed or answer.error)):
        answer.reply, answer.mismatch = "", f"The profile's `result.path`, {path}, matches nothing in the response."


def _joined(replies: list[str], answer: Answer) -> str:
    if _replays_a_thread(answer):
        return replies[-1]
    return "".join(replies) if answer.streamed else "\n".join(replies)


def _calls_at(path: str, values: list[Any], answer: Answer) -> list[Call] | None:
    """Where the path leads to what the format's own reading found, that one has the results, and only this turn's."""
    if answer.protocol and answer.calls:
        return answer.calls
    present = [value for value in values if value is not None]
    if not present:
        return None if answer.shape == OWN_JSON else answer.calls or None
    if _replays_a_thread(answer) and "messages" in path and "calls" not in answer.paths:
        return answer.calls
    if len(present) == 1 and is_conversation(present[0]):
        return conversation(present[0], None).calls
    if answer.streamed and answer.calls and answer.shape != OWN_STREAM:
        return answer.calls
    listed = calls_from(_flat(present) if len(present) > 1 else present[0])
    same = listed and [call.name for call in listed] == [call.name for call in answer.calls or ()]
    return answer.calls if same else listed


def _flat(values: list[Any]) -> list[Any]:
    return [item for value in values for item in (value if isinstance(value, list) else [value])]


def is_named(event: Event, name: str) -> bool:
    """By its own name, its type, a flag such as `"done": true`, or being only that word."""
    if isinstance(event.data, dict) and event.data.get(name) is True:
        return True
    label = word(pick(event.data, "type", "event", "kind")) if isinstance(event.data, dict) else ""
    return plain_key(name) in map(plain_key, (label, event.name or word(event.data)))


def _has_event(text: str, documents: list[Any], name: str) -> bool:
    events = [*(Event("", item) for item in objects(documents)), *sse_events(text)]
    return any(is_named(event, name) for event in events)
