"""Reading what a function in this process returned: a reply, or new messages in any library's shape."""

import json
import re
from dataclasses import dataclass, field
from functools import reduce
from itertools import groupby
from operator import add
from typing import Any

from rook_tui.domain.record import UNNAMED_TOOL
from rook_tui.protocols.answer import MESSAGE_LIST, PLAIN_TEXT, Answer, pick
from rook_tui.protocols.decoder import TurnState
from rook_tui.protocols.read import read_answer
from rook_tui.protocols.recorded.messages import is_message, read_messages
from rook_tui.protocols.recorded.transcript import Entry, Gap, Request, Result, Words
from rook_tui.protocols.recorded.unread_calls import UNREAD_CALLS
from rook_tui.protocols.refusals import never_ran
from rook_tui.protocols.timeline import Timeline, thinking_apart, without_thinking
from rook_tui.protocols.usage import total, usage_from
from rook_tui.targets.python.host.report import plain
from rook_tui.text.json_data import objects

_WHAT_TO_RETURN = "Return the reply as text, or a list of the new messages."
_OPAQUE = re.compile(r"<(?:\w+\.|<locals>\.)*(\w+) object at 0x")


class UnreadableError(Exception):
    """Whatever Rook made of the value could lack something that the agent said or did."""


@dataclass
class Returned:
    answer: Answer
    text: str
    """The value, as the record keeps it."""
    messages: list[Any] = field(default_factory=list)
    """What joins the conversation: the function's own objects, where it gave any."""


def read_returned(value: Any, appended: list[Any], turn: TurnState, *, streamed: bool) -> Returned:
    """`appended` is what the function added to the list that it was given.

    Only a list of messages is taken to hold every call. A lone reply may be the last of many steps.
    """
    value = _joined(value) if streamed else _without_its_wrapper(value)
    data = plain(value)
    text = data if isinstance(data, str) else json.dumps(data, ensure_ascii=False)
    listed = value.get("messages") if isinstance(value, dict) else value
    if isinstance(listed, list | tuple) and any(map(is_message, plain(listed))):
        messages = _of_this_turn(list(listed), turn)
        if not any(map(_is_about_calls, messages)):
            messages = [*filter(_is_about_calls, appended), *messages]
        if isinstance(data, dict) and (reply := _reply_beside_the_messages(data, turn)):
            messages = _ending_with(messages, {"role": "assistant", "content": reply})
        return Returned(_answer(messages, turn, shows_calls=True), text, messages)
    if is_message(data) and data.get("content", True) != [] and "stop_reason" not in data:
        last = value
    elif isinstance(data, dict | list) and not _is_a_bare_tuple(value):
        return _read_data(data, text, appended, turn, streamed=streamed)
    elif isinstance(value, str | int | float) and not isinstance(value, bool):
        last = {"role": "assistant", "content": text}
    elif value is None and appended:
        last = appended[-1]
    else:
        kind = "nothing" if value is None else f"a `{type(value).__name__}`, which Rook cannot read"
        raise UnreadableError(f"The function returned {kind}. {_WHAT_TO_RETURN}")
    messages = _ending_with(appended, last)
    return Returned(_answer(messages, turn, shows_calls=False), text, messages)


def _is_a_bare_tuple(value: Any) -> bool:
    """Nothing says which of its parts is the reply. One such as `reply, history` also holds the user's words."""
    return isinstance(value, tuple) and not hasattr(value, "_fields")


def _without_its_wrapper(value: Any) -> Any:
    """The messages in the result of a run of the OpenAI Agents SDK or of Pydantic AI."""
    if hasattr(value, "to_input_list") and hasattr(value, "new_items"):
        return [item.to_input_item() for item in value.new_items if item.type != "tool_approval_item"]
    return value.new_messages() if hasattr(value, "new_messages") else value


def _joined(pieces: list[Any]) -> Any:
    if all(isinstance(piece, str) for piece in pieces):
        return "".join(pieces)
    if all(type(piece).__name__ == "AIMessageChunk" for piece in pieces):
        return reduce(add, pieces)
    messages: list[Any] = []
    for is_text, group in groupby(pieces, key=lambda piece: isinstance(piece, str)):
        some = list(group)
        messages += [{"role": "assistant", "content": "".join(some)}] if is_text else some
    return messages


def _read_data(data: Any, text: str, appended: list[Any], turn: TurnState, *, streamed: bool) -> Returned:
    """A model's response or the application's own fields, read as they would be from a server."""
    if streamed and isinstance(data, list):
        lines = "".join(f"{json.dumps(piece)}\n" for piece in data)
        answer = read_answer(lines, sent=turn.sent, content_type="application/x-ndjson")
    else:
        answer = read_answer(text, sent=turn.sent)
    if opaque := _OPAQUE.search(answer.reply):
        raise UnreadableError(f"The function's reply holds a `{opaque[1]}`, which Rook cannot read. {_WHAT_TO_RETURN}")
    if not answer.calls and "tool" not in answer.paths.get("calls", "").lower():
        answer.calls = None
    messages = _ending_with(appended, {"role": "assistant", "content": answer.reply}) if answer.reply else appended
    if appended and not answer.calls:
        whole = _answer(messages, turn, shows_calls=False)
        answer.calls, answer.events = whole.calls, whole.events
    return Returned(answer, text, messages)


def _reply_beside_the_messages(state: dict[str, Any], turn: TurnState) -> str:
    """A graph's state may keep the answer under a key of its own, which is found as in a server's response."""
    answer = read_answer(json.dumps(state), sent=turn.sent)
    return "" if answer.paths.get("result", "$.messages").startswith("$.messages") else answer.reply


def _is_about_calls(message: Any) -> bool:
    return any(isinstance(entry, Request | Result) for entry in _entries(message))


def _ending_with(appended: list[Any], last: Any) -> list[Any]:
    """A function often adds its reply to the list, and returns it too."""
    return appended if appended and _entries(appended[-1]) == _entries(last) else [*appended, last]


def _entries(message: Any) -> list[Entry]:
    return read_messages([plain(message)])


def _of_this_turn(messages: list[Any], turn: TurnState) -> list[Any]:
    """A list that opens with the user holds the conversation so far, and only what follows this message is new."""
    said = [[entry for entry in _entries(message) if not _is_from(entry, "system")] for message in messages]
    if not _is_from(next((entry for entries in said for entry in entries), None), "user"):
        return messages
    users = {at: entry for at, entries in enumerate(said) for entry in entries if _is_from(entry, "user")}
    places = list(users)
    ours = [at for at in places if users[at] == Words("user", turn.sent or "")]
    # The function may have reworded the message, or dropped the oldest ones.
    return messages[(ours[-1] if ours else places[min(turn.number, len(places) - 1)]) + 1 :]


def _is_from(entry: Entry | None, role: str) -> bool:
    return isinstance(entry, Words) and entry.role == role


def _answer(messages: list[Any], turn: TurnState, *, shows_calls: bool) -> Answer:
    data, timeline = plain(messages), Timeline(turn.pending)
    for number, entry in enumerate(read_messages(data)):
        match entry:
            case Words("agent", text, speaker):
                timeline.say(text, number, speaker=speaker)
            case Words("thinking", text, speaker):
                timeline.think(text, number, speaker=speaker, private=True)
            case Request(call_id, name, arguments, speaker):
                timeline.call(call_id, name or UNNAMED_TOOL, arguments, speaker=speaker)
            case Result():
                _settle(timeline, entry)
            case Gap(clause) if shows_calls or entry != UNREAD_CALLS:
                raise UnreadableError(f"Rook cannot read what the function returned: {clause}. {_WHAT_TO_RETURN}")
    turn.pending[:] = timeline.pending
    return Answer(
        reply=without_thinking("\n".join(timeline.closing_messages)),
        calls=timeline.calls or ([] if shows_calls else None),
        usage=total(usage_from(pick(message, "usagemetadata", "usage")) for message in objects(data)),
        shape=MESSAGE_LIST if shows_calls else PLAIN_TEXT,
        events=[part for event in timeline.finished() for part in thinking_apart(event)],
    )


def _settle(timeline: Timeline, result: Result) -> None:
    """A result without its call still shows that a tool ran."""
    call = timeline.unanswered(result.id, result.name or None) or timeline.call(result.id, result.name or UNNAMED_TOOL)
    was_refused = isinstance(result.value, str) and never_ran(result.value)
    timeline.settle(call, result.value, failed=result.failed, status="rejected" if was_refused else result.status)
