"""Working out where a JSON response of no known format keeps its reply, calls, usage and conversation id."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from rook_tui.protocols.answer import MESSAGE_LIST, OWN_JSON, Answer, pick, plain_key, step, text_of, word
from rook_tui.protocols.calls import CALL_LIST_KEYS, calls_from
from rook_tui.protocols.chat_messages import conversation, is_conversation
from rook_tui.protocols.usage import usage_from
from rook_tui.text.json_data import objects
from rook_tui.text.strings import as_text

_REPLY_KEYS = (
    "output agentreply reply answer finaloutput finalanswer finalresponse outputtext response agentresponse "
    "assistantresponse assistantmessage assistant completion generatedtext textresponse"
).split()
_REPLY_RANK = {
    key: rank for rank, key in enumerate([*_REPLY_KEYS, "result", "text", "content", "message", "msg", "data"])
}
_CALL_KEYS = (*CALL_LIST_KEYS, "steps", "trace", "actions", "actionstaken")
_USAGE_KEYS = ("usage", "tokenusage", "usagemetadata", "tokens", "tokensused", "totaltokens")
ID_KEYS = ("conversationid", "sessionid", "threadid", "chatid", "contextid", "conversation", "session", "thread")
_NOT_SEARCHED = frozenset(
    (*_CALL_KEYS, *_USAGE_KEYS, "error", "errors", "input", "request", "sources", "documents", "history")
)
_BOOKKEEPING = re.compile(r".*(?:id|time|timestamp|ms|url)|(?:created|updated|started)(?:at)?|ok|success|status|state")
_BOOKKEEPING_KEYS = frozenset(("code", "model", "version", "object", "type", "role", "event", "done", "detail"))
_STATUS_WORDS = frozenset(("ok", "success", "done", "queued", "accepted", "pending", "running", "completed", "error"))
BUBBLE_KEYS = ("text", "message", "content", "reply")
_ERROR_KEYS = ("error", "errors", "errormessage", "errormsg", "iserror", "exception")
_DEPTH = 4


class _Member(NamedTuple):
    path: str
    name: str
    key: str
    value: Any


def _members(data: Any) -> Iterator[_Member]:
    """Shallowest first. A list counts only if it wraps one object, and its path allows for more next time."""
    level = [("$", data)]
    for _ in range(_DEPTH):
        deeper = []
        for path, holder in level:
            if isinstance(holder, list) and len(holder) == 1:
                path, holder = f"{path}[*]", holder[0]
            for name, value in holder.items() if isinstance(holder, dict) else ():
                found = _Member(path + step(name), name, plain_key(name), value)
                yield found
                if isinstance(value, dict | list) and found.key not in _NOT_SEARCHED:
                    deeper.append((found.path, value))
        level = deeper


def infer(data: Any, sent: str | None = None, decode: Callable[[Any], Answer | None] = lambda _: None) -> Answer:
    """`decode` reads a model's response that the application passes on, whole or inside fields of its own."""
    if not isinstance(data, dict | list):
        return Answer("" if data is None else as_text(data), paths={"result": "$"})
    members = list(_members(data))
    answer = (
        decode(data)
        or (conversation(data, sent) if isinstance(data, list) and is_conversation(data) else None)
        or _wrapped(members, sent, decode)
        or Answer()
    )
    if answer.shape in (OWN_JSON, MESSAGE_LIST):
        _find_reply(data, members, answer, sent)
    for found in members:
        if found.key in _CALL_KEYS and not answer.calls and found.path.count(".") < 3:
            _take_calls(found, answer)
        elif (
            found.key in _USAGE_KEYS
            and not answer.usage
            and not (answer.protocol and found.path.count(".") > 1)
            and (usage := usage_from(found.value))
        ):
            answer.usage, answer.paths["usage"] = usage, found.path
    if not answer.usage and (usage := usage_from(data, certain=False)):
        answer.usage = usage
    if named := [found for found in members if found.key in ID_KEYS and is_id(found.value)]:
        best = min(named, key=lambda found: ID_KEYS.index(found.key))
        answer.conversation_id, answer.conversation_key = best.value, best.name
        answer.paths["conversation"] = best.path
    if isinstance(data, dict) and (not answer.reply or says_that_it_failed(data)):
        answer.error = answer.error or error_in(data)
    return answer


def says_that_it_failed(data: dict[str, Any]) -> bool:
    """With such a flag, what stands in the reply's place is the error's text."""
    return pick(data, "iserror") is True or data.get("error") is True or plain_key(word(data.get("status"))) == "error"


def names_the_reply(path: str) -> bool:
    """Whether the path's last key, unlike `message` or `text`, can mean nothing else."""
    return plain_key(path.rpartition(".")[2]) in _REPLY_KEYS


def is_id(value: Any) -> bool:
    return isinstance(value, str | int) and not isinstance(value, bool) and 0 < len(str(value)) <= 512


def error_in(data: dict[str, Any]) -> str:
    error = next((value for key, value in data.items() if value and plain_key(key) in _ERROR_KEYS), None)
    if not error and plain_key(word(data.get("status"))) not in ("error", "failed", "failure"):
        return ""
    said = pick(error, "message", "detail") if isinstance(error, dict) else None if error is True else error
    if isinstance(error, str) and word(data.get("message")) not in ("", error):
        return f"{error}: {data['message']}"
    return as_text(said or pick(data, "message", "detail", *_REPLY_KEYS, "result") or error or data["status"])


def _wrapped(members: list[_Member], sent: str | None, decode: Callable[[Any], Answer | None]) -> Answer | None:
    for found in members:
        if found.key == "messages" and is_conversation(found.value):
            return conversation(found.value, sent)
        if isinstance(found.value, dict) and (answer := decode(found.value)):
            return answer
    return None


def _take_calls(found: _Member, answer: Answer) -> None:
    """Under a loose name such as `actions`, bare words may be anything, so only objects are taken for calls."""
    loose = "tool" not in found.key and "call" not in found.key
    if not isinstance(found.value, list) or (loose and any(isinstance(item, str) for item in found.value)):
        return
    if (calls := calls_from(found.value)) is not None and (calls or answer.calls is None):
        answer.calls, answer.paths["calls"] = calls, found.path


def _find_reply(data: Any, members: list[_Member], answer: Answer, sent: str | None) -> None:
    named = [found for found in members if found.key in _REPLY_RANK and ".messages[" not in found.path]
    named.sort(key=lambda found: _REPLY_RANK[found.key])
    texts = [found for found in named if _is_text(found)]
    fresh = [found for found in texts if found.value != sent] or texts
    if answer.shape != OWN_JSON:
        fresh = [found for found in fresh if found.key in _REPLY_KEYS and found.value]
    elif isinstance(data, dict) and error_in(data):
        fresh = [found for found in fresh if found.key in _REPLY_KEYS]
    elif not fresh:
        fresh = _unnamed(data, members, named, sent)
    if fresh:
        answer.reply, answer.paths["result"] = reply_from(fresh[0].value), fresh[0].path


def _is_text(found: _Member) -> bool:
    """An empty `output` is an empty reply. It does not make some other field the reply."""
    if found.key in _REPLY_KEYS and (found.value is None or isinstance(found.value, str)):
        return True
    text = found.value if isinstance(found.value, str) else text_of(found.value) if objects(found.value) else ""
    return bool(text) and text.strip(" .").lower() not in _STATUS_WORDS


def _unnamed(data: Any, members: list[_Member], named: list[_Member], sent: str | None) -> list[_Member]:
    """A structured result, else the only sentence, else the whole response if it holds more than bookkeeping."""
    if structured := [found for found in named if found.key in (*_REPLY_KEYS, "result") and _substantial(found.value)]:
        return structured
    own = [found for found in members if _substantial({found.name: found.value}) and found.value != sent]
    leaves = [found for found in own if not isinstance(found.value, dict)]
    if len(leaves) == 1 and isinstance(leaves[0].value, str):
        return leaves
    lists = [_Member("$", "", "", data)] if isinstance(data, list) else leaves if len(leaves) == 1 else []
    if spoken := [found for holder in lists if (found := _short_messages(holder))]:
        return spoken
    return [_Member("$", "", "", data)] if leaves or (isinstance(data, list) and _substantial(data)) else []


def _short_messages(holder: _Member) -> _Member | None:
    """A reply that comes as a list of short messages."""
    for key in BUBBLE_KEYS:
        if spoken := [item[key] for item in objects(holder.value) if word(item.get(key))]:
            return _Member(f"{holder.path}[*].{key}", "", "", "\n".join(spoken))
    return None


def _substantial(value: Any) -> bool:
    if isinstance(value, list):
        return any(map(_substantial, value))
    if not isinstance(value, dict):
        return value is not None and as_text(value).strip(" .").lower() not in ("", *_STATUS_WORDS)
    return any(
        _substantial(item)
        for name, item in value.items()
        if not _BOOKKEEPING.fullmatch(key := plain_key(name))
        and key not in _BOOKKEEPING_KEYS
        and key not in _NOT_SEARCHED
        and key not in ID_KEYS
    )


def reply_from(value: Any) -> str:
    """A reply as text: a string itself, a message's words, or else the JSON."""
    if value is None or value in ({}, []):
        return ""
    if is_conversation(value):
        return conversation(value, None).reply
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "\n".join(value)
    spoken = isinstance(value, list) or (isinstance(value, dict) and ("role" in value or "type" in value))
    return (text_of(value) if spoken else "") or as_text(value)
