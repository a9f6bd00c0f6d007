"""LangChain messages on a timeline, each once.

A LangGraph run may show one message many times: in pieces, in its node's update, and in every later state, of this turn
and of the turns after it.
"""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

from rook_tui.domain.record import Call, Usage
from rook_tui.protocols.answer import member, text_of, word
from rook_tui.protocols.chat_messages import from_constructor
from rook_tui.protocols.refusals import never_ran
from rook_tui.protocols.timeline import Timeline
from rook_tui.protocols.usage import total, usage_from
from rook_tui.text.json_data import Json, objects
from rook_tui.text.strings import as_text

_ROLES = {
    **dict.fromkeys(("human", "user", "HumanMessage"), "human"),
    **dict.fromkeys(("ai", "assistant", "AIMessage", "AIMessageChunk"), "ai"),
    **dict.fromkeys(("tool", "function", "ToolMessage", "ToolMessageChunk"), "tool"),
}
# The blocks for tools that the model's provider runs itself. These never appear among a message's `tool_calls`.
_HOSTED_CALLS = (
    *("server_tool_call", "server_tool_use", "mcp_tool_use", "mcp_call"),
    *("web_search_call", "file_search_call", "code_interpreter_call", "image_generation_call"),
)
_TOKEN_LIMITS = ("length", "max_tokens", "max_output_tokens")


@dataclass(slots=True, eq=False)
class _Said:
    """One message of the agent's."""

    pieces: list[str] = field(default_factory=list)
    earlier_texts: list[str] = field(default_factory=list)
    """What it said before a node rewrote it. The stream had already carried that to the user."""
    calls: dict[Hashable, Call] = field(default_factory=dict)
    """By id, and while they come in pieces by index too."""
    usage: Usage | None = None
    mode: str = ""
    """The stream mode that its pieces are taken from, since two modes may both send them."""
    whole: bool = False
    has_id: bool = True


class Messages:
    def __init__(self, timeline: Timeline, asked: str | None, earlier: set[Hashable], reason: str | None) -> None:
        """`asked` began the run, `earlier` names the messages of earlier turns, and `reason` declined their calls."""
        self._timeline, self._asked, self._reason = timeline, asked, reason
        self._earlier = set(earlier)
        self._read_now: set[Hashable] = set()
        self._said: dict[Hashable, _Said] = {}
        self._has_result = False
        self.at_token_limit = False
        self.unfinished = False
        """Whether the latest piece said that more of its message would follow."""

    @property
    def seen(self) -> set[Hashable]:
        return self._earlier | self._read_now

    @property
    def any_new(self) -> bool:
        return bool(self._said) or self._has_result

    @property
    def usage(self) -> Usage | None:
        return total(said.usage for said in set(self._said.values()))

    def read_list(self, value: Any, *, whole_thread: bool = False) -> None:
        """Whole messages, which may begin with those of earlier turns."""
        messages = messages_in(value)
        start = self._start_of_turn(messages, whole_thread)
        replayed = {_identity(message) for message in messages[:start] if message.get("id")}
        self._earlier |= replayed.difference(map(_identity, messages[start:]))
        repeats: Counter[Hashable] = Counter()
        for message in messages[start:]:
            if key := word(message.get("id")):
                self._read(message, key, _identity(message))
            else:
                repeats[likeness := _likeness(message)] += 1
                self._read(message, place := (likeness, repeats[likeness]), place)

    def _start_of_turn(self, messages: list[Json], whole_thread: bool) -> int:
        humans = [at for at, message in enumerate(messages) if role_of(message) == "human"]
        if ours := [at for at in humans if text_of(messages[at].get("content")) == self._asked]:
            return ours[-1] + 1
        if not (whole_thread and humans):
            return 0
        # The graph has reworded the user's message, and may have added others in the user's name after it.
        known = max((at for at, message in enumerate(messages) if _identity(message) in self._earlier), default=-1)
        if self._asked is None or not word(messages[humans[-1]].get("id")):
            return humans[-1] + 1
        return next((at for at in humans if at > known), known) + 1

    def _read(self, message: Json, key: Hashable, identity: Hashable) -> None:
        role = role_of(message)
        if identity in self._earlier and key not in self._said:
            return
        if role == "ai":
            said = self._said[key] = self._said.get(key) or self._same_as(message) or _Said()
            said.whole, said.has_id = True, isinstance(key, str)
            self._replace(said, message)
        elif role == "tool" and identity not in self._read_now:
            self._read_result(message)
        self._read_now.add(identity)

    def _same_as(self, message: Json) -> _Said | None:
        """A node may return the model's message under a new id, or with none until the state gives it one."""
        text, has_id = text_of(message.get("content")), bool(message.get("id"))
        call_ids = {word(call.get("id")) for call in objects(message.get("tool_calls"))}
        for said in self._said.values():
            could_be = not said.whole or said.has_id != has_id
            if (
                could_be
                and "".join(said.pieces) == text
                and {call.id or "" for call in said.calls.values()} == call_ids
            ):
                return said
        return None

    def read_partial(self, message: Json) -> None:
        """All of a message so far."""
        if said := self._growing(message, "partial"):
            self._replace(said, message)

    def read_piece(self, chunk: Json, mode: str) -> None:
        if role_of(chunk) != "ai" or not ("tool_call_chunks" in chunk or chunk.get("type") == "AIMessageChunk"):
            self.read_list(chunk)
        elif said := self._growing(chunk, mode):
            speaker = word(chunk.get("name")) or None
            said.pieces.append(text := text_of(chunk.get("content")))
            self._timeline.think(_thinking(chunk), said, speaker=speaker)
            self._timeline.say(text, (said, 0), speaker=speaker)
            for piece in objects(chunk.get("tool_call_chunks")):
                self._add_to_call(said, piece, speaker)
            self._read_hosted_calls(said, chunk)
            said.usage = total([said.usage, usage_from(chunk.get("usage_metadata"))])
            # Only newer servers mark a message's last piece, and only they can be known to have stopped short of it.
            self.unfinished = not self._read_finish(chunk) and chunk.get("chunk_position", "last") != "last"

    def _growing(self, message: Json, mode: str) -> _Said | None:
        if role_of(message) != "ai":
            return None
        key = word(message.get("id"))
        said = self._said.get(key) or self._said.setdefault(key, _Said(mode=mode))
        return said if said.mode == mode and not said.whole else None

    def _add_to_call(self, said: _Said, piece: Json, speaker: str | None) -> None:
        call_id, name, index = word(piece.get("id")), word(piece.get("name")), ("index", as_text(piece.get("index")))
        call = said.calls.get(call_id or index)
        if call is None:
            if not name:
                return
            call = said.calls[call_id or index] = said.calls[index] = self._timeline.call(
                call_id, name, speaker=speaker
            )
        self._timeline.add_arguments(call, word(piece.get("args")))

    def _replace(self, said: _Said, message: Json) -> None:
        speaker = word(message.get("name")) or None
        if thinking := _thinking(message):
            self._timeline.think(thinking, said, speaker=speaker, replace=True)
        text, before = text_of(message.get("content")), "".join(said.pieces)
        if not any(known.startswith(text) for known in (before, *said.earlier_texts)):
            if before.strip() not in text:
                said.earlier_texts.append(before)
            said.pieces = [text]
            self._timeline.say(text, (said, len(said.earlier_texts)), speaker=speaker, replace=True)
        self._read_hosted_calls(said, message)
        for place, asked in enumerate(objects(message.get("tool_calls"))):
            self._read_call(said, asked, place, speaker)
        for place, invalid in enumerate(objects(message.get("invalid_tool_calls")) if said.whole else (), 1):
            if call := self._read_call(said, invalid, -place, speaker):
                self._timeline.update(call, status="rejected")
        said.usage = usage_from(message.get("usage_metadata")) or said.usage
        self._read_finish(message)

    def _read_call(self, said: _Said, asked: Json, place: int, speaker: str | None) -> Call | None:
        """A node may return a message in OpenAI's shape, which only the state turns into LangChain's."""
        function = member(asked, "function")
        call_id, name = word(asked.get("id")), word(asked.get("name") or function.get("name"))
        arguments, key = asked.get("args", function.get("arguments")), call_id or ("index", str(place))
        if call := said.calls.get(key):
            self._timeline.update(call, arguments=arguments)
        elif name:
            call = said.calls[key] = self._timeline.call(call_id, name, arguments, speaker=speaker)
        return call

    def _read_hosted_calls(self, said: _Said, message: Json) -> None:
        for block in objects(message.get("content")):
            kind = word(block.get("type"))
            if kind in _HOSTED_CALLS:
                name = word(block.get("name")) or kind.removesuffix("_call")
                arguments = next((block[key] for key in ("args", "input", "arguments", "action") if key in block), None)
                if call := self._read_call(said, {"id": block.get("id"), "name": name, "args": arguments}, 0, None):
                    self._timeline.update(call, status="executed")
            elif kind.endswith("_tool_result") and (
                call := said.calls.get(word(block.get("tool_use_id") or block.get("tool_call_id")))
            ):
                failed = block.get("is_error") is True or block.get("status") == "error"
                self._timeline.settle(call, block.get("output", block.get("content")), failed=failed)

    def _read_finish(self, message: Json) -> bool:
        """Whether the message says why the model stopped."""
        details = member(message, "response_metadata")
        details = {**details, **member(details, "incomplete_details")}
        reasons = [word(details.get(key)).lower() for key in ("finish_reason", "stop_reason", "done_reason", "reason")]
        self.at_token_limit = self.at_token_limit or any(reason in _TOKEN_LIMITS for reason in reasons)
        return any(reasons)

    def _read_result(self, message: Json) -> None:
        call_id, name, content = word(message.get("tool_call_id")), word(message.get("name")), message.get("content")
        if (call := self._timeline.call_for_result(call_id, name or None)) is None:
            return
        self._has_result = True
        text = text_of(content)
        # A call that is declined with a response gets that response for its result.
        refused = call.status == "rejected" or never_ran(text) or text == self._reason
        failed = message.get("status") == "error"
        self._timeline.settle(call, text or content, failed=failed, status="rejected" if refused else "executed")
        if successor := word(member(message, "response_metadata").get("__handoff_destination")):
            self._timeline.hand_off(successor)


def role_of(message: Json) -> str:
    return _ROLES.get(word(message.get("role")) or word(message.get("type")), "")


def messages_in(value: Any) -> list[Json]:
    """A node may return one message or a list, and a message as a pair of its role and its content."""
    if isinstance(value, dict) and "content" not in value:
        value = value.get("__overwrite__", value.get("value", value))
    items = value if isinstance(value, list) and not _is_pair(value) else [value]
    return [_plain(item) for item in items if isinstance(item, dict) or _is_pair(item)]


def _is_pair(value: Any) -> bool:
    return isinstance(value, list) and len(value) == 2 and word(value[0]) in _ROLES


def _plain(item: Any) -> Json:
    if isinstance(item, list):
        return {"role": item[0], "content": item[1]}
    return from_constructor(item) or dict(item)


def _identity(message: Json) -> str:
    """The id alone is not enough: a model's server may give every reply the same one."""
    return as_text([message.get("id"), *_likeness(message)])


def _likeness(message: Json) -> tuple[str, ...]:
    """What stands for the id of a message that has none."""
    calls = [word(call.get("id")) for call in objects(message.get("tool_calls"))]
    return role_of(message), text_of(message.get("content")), word(message.get("tool_call_id")), *calls


def _thinking(message: Json) -> str:
    """Each of LangChain's providers has its own place for it."""
    extra = member(message, "additional_kwargs")
    found = [word(extra.get("reasoning_content")), text_of(member(extra, "reasoning").get("summary"))]
    for block in objects(message.get("content")):
        if (kind := word(block.get("type"))) in ("thinking", "reasoning", "reasoning_content"):
            found.append(text_of(block.get(kind)) or text_of(block.get("summary")) or word(block.get("text")))
    return "".join(found)
