"""Claude Code's `--output-format stream-json`, and `json`, which is the last of those events and shows no calls."""

from collections import defaultdict
from itertools import count
from typing import Any

from rook_tui.protocols.answer import AT_TOKEN_LIMIT, member, text_of, word
from rook_tui.protocols.decoder import Decoder, TurnState
from rook_tui.protocols.frames import Event
from rook_tui.protocols.json_values import listed_objects
from rook_tui.protocols.refusals import never_ran
from rook_tui.protocols.usage import total, usage_from
from rook_tui.text.json_data import Json, objects
from rook_tui.text.strings import as_text

_INIT = ("system", "init")
_WORDS = ("text", "thinking")
_NOTES = {"max_tokens": AT_TOKEN_LIMIT, "refusal": "The model refused to go on."}


class ClaudeCodeDecoder(Decoder):
    name = "claude-code"
    title = "Claude Code"
    send_as = "flag.--resume"

    def __init__(self, turn: TurnState, *, streamed: bool) -> None:
        super().__init__(turn, streamed=streamed)
        self.shows_calls = False
        self._keys = count()
        self._growing: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        """The blocks that have come in pieces and will come again whole, by their subagent's call and their type."""
        self._denied: set[str] = set()
        self._result = ""

    @classmethod
    def recognises(cls, event: Event) -> bool:
        return any(map(_opens_or_closes, listed_objects(event.data)))

    def read(self, event: Event) -> None:
        """With `--verbose`, the `json` format is a list of all the events."""
        for item in listed_objects(event.data):
            kind = item.get("type")
            if session := word(item.get("session_id")):
                self.answer.conversation_id, self.answer.conversation_key = session, "session_id"
            self.shows_calls = self.shows_calls or kind in ("system", "assistant")
            if kind == "stream_event":
                self._read_piece(item)
            elif kind in ("assistant", "user"):
                self._read_message(item)
            elif kind == "system" and item.get("subtype") == "permission_denied":
                self._denied.add(word(item.get("tool_use_id")))
            elif kind == "result":
                self._read_result(item)

    def _read_piece(self, item: Json) -> None:
        """What `--include-partial-messages` adds: the Messages API's own events."""
        piece, parent = member(item, "event"), word(item.get("parent_tool_use_id"))
        for kind in _WORDS:
            growing = self._growing[parent, kind]
            if piece.get("type") == "message_start":
                growing.clear()
            elif member(piece, "content_block").get("type") == kind:
                growing.append(next(self._keys))
            elif growing and (text := word(member(piece, "delta").get(kind))):
                self._add_words(item, kind, text, growing[-1], replace=False)

    def _read_message(self, item: Json) -> None:
        # An API error comes as a message of the assistant's, and then again in the result.
        if item.get("error"):
            return
        from_agent = item.get("type") == "assistant"
        if from_agent:
            self.answer.ending = ""  # A background task can wake the agent after a result.
        for outcome in objects(item.get("tool_result_meta")):
            if member(outcome, "permission_decision").get("decision") == "reject":
                self._denied.add(word(outcome.get("id")))
        for block in objects(member(item, "message").get("content")):
            kind = word(block.get("type"))
            if kind in _WORDS and from_agent:
                growing = self._growing[word(item.get("parent_tool_use_id")), kind]
                key = growing.pop(0) if growing else next(self._keys)
                self._add_words(item, kind, word(block.get(kind)), key, replace=True)
            elif kind.endswith("tool_use") and (name := word(block.get("name"))):
                self.timeline.call(block.get("id"), name, block.get("input"), speaker=_subagent(item))
            elif kind.endswith("tool_result"):
                self._settle(block)

    def _add_words(self, item: Json, kind: str, text: str, key: int, *, replace: bool) -> None:
        """A subagent speaks to its parent, so its words are as private as thinking."""
        if kind == "text" and not item.get("parent_tool_use_id"):
            self.timeline.say(text, key, replace=replace)
        else:
            self.timeline.think(text, key, speaker=_subagent(item), replace=replace, private=True)

    def _settle(self, block: Json) -> None:
        """A call that the harness refused, or could not make, comes back looking like one that ran and failed."""
        if (call := self.timeline.call_for_result(block.get("tool_use_id"))) is None:
            return
        content, failed = block.get("content"), block.get("is_error") is True
        text = text_of(content)
        refused = call.id in self._denied or (failed and never_ran(text))
        self.timeline.settle(call, text or content, failed=failed, status="rejected" if refused else "executed")

    def _read_result(self, item: Json) -> None:
        answer, subtype = self.answer, word(item.get("subtype"))
        answer.ending = "result"
        answer.usage = total([answer.usage, usage_from(item.get("usage"))])
        denied = {word(denial.get("tool_use_id")) for denial in objects(item.get("permission_denials"))}
        for call in self.timeline.calls:
            if call.id in denied:
                self.timeline.settle(call, call.result, status="rejected")
        if note := _NOTES.get(word(item.get("stop_reason"))):
            answer.notes.append(note)
        if item.get("is_error") or subtype.startswith("error"):
            errors: Any = item.get("errors")
            listed = "; ".join(map(as_text, errors)) if isinstance(errors, list) else ""
            answer.error = word(item.get("result")) or listed or subtype or "The run failed."
            # The `json` format hides the calls, but its count of turns shows whether any could have been made.
            acted = self.timeline.calls or self.timeline.messages or item.get("num_turns") not in (None, 0, 1)
            answer.error_kind = "outcome_unknown" if acted else "never_ran"
        elif item.get("structured_output") is not None:
            self._result = as_text(item["structured_output"])
        else:
            self._result = word(item.get("result"))

    def finish(self) -> None:
        # A stream that stopped after its first line looks like a whole JSON response.
        self.answer.cut = not self.answer.ending

    def reply(self) -> str:
        return self._result or "\n".join(self.timeline.closing_messages)


def _opens_or_closes(item: Json) -> bool:
    kind = item.get("type")
    return "session_id" in item and "subtype" in item and (kind == "result" or (kind, item["subtype"]) == _INIT)


def _subagent(item: Json) -> str | None:
    return (word(item.get("subagent_type")) or "subagent") if item.get("parent_tool_use_id") else None
