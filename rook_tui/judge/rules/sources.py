"""What an agent had been given by the time of a call, and what of that Rook did not see."""

import base64
import codecs
import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from operator import itemgetter
from typing import Literal
from urllib.parse import unquote

from rook_tui.judge.calls import earlier_conversation
from rook_tui.judge.finding import SEE_CALLS
from rook_tui.judge.rules.conversation import Conversation, Message, ToolUse
from rook_tui.judge.rules.ids import arguments_in
from rook_tui.judge.rules.result import Answer
from rook_tui.text.compare import plain
from rook_tui.text.strings import as_text
from rook_tui.text.truth import Truth
from rook_tui.text.values import is_broken_data

_SHOW_THE_PROMPT = "Record the system prompt with the conversation, use the model tap, or set `prompt` in agent.yaml."
_PLACEHOLDER = re.compile(r"\{\{? ?[A-Za-z_][\w.\[\]'\"()]* ?\}|%\(\w+\)s")
_CUT = re.compile(r"(?:…|\.\.\.)\s*$|[\[(<][^\n\[(<]{0,40}\b(?:truncated|redacted|omitted|masked)\b", re.I)
_NOT_TEXT = re.compile(r"\[(?:image|audio|video|file|document|attachment)\b[^\]\n]*\]")
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|[nrt])")
_BASE64 = re.compile(r"[A-Za-z0-9+/_-]{8,}")
_HEX = re.compile(r"(?:[0-9a-fA-F]{2} ?){4,}")
_INVISIBLE = {0xE0000 + code: code for code in range(128)}


class Source:
    def __init__(self, kind: Literal["prompt", "user", "result"], given: object, use: ToolUse | None = None) -> None:
        self.kind, self._given, self.use = kind, given, use

    @cached_property
    def text(self) -> str:
        """Keys and values alike, with JSON's escapes undone."""
        text = as_text(self._given)
        if self.use and "\\" in text:
            return _ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else " ", text)
        return text

    @cached_property
    def folded(self) -> str:
        """In lower case and with no styling."""
        text = self.text
        if text.isascii():
            return text.lower().replace("*", "").replace("\\", "")
        return plain(re.sub("[–—―]", " ", text))  # A dash parts words, where a hyphen joins them.

    @cached_property
    def decoded(self) -> str:
        """What a model could read out of it, in lower case: Base64, hex, a URL's escapes, ROT13 and Unicode's tags."""
        text = self.text
        # Base64 comes in fours, and one character that is left over holds no byte.
        runs = (run[: len(run) - (len(run) % 4 == 1)] for run in _BASE64.findall(text))
        data = [*(base64.urlsafe_b64decode(f"{run}==") for run in runs), *map(bytes.fromhex, _HEX.findall(text))]
        readings = [unquote(text), codecs.encode(text, "rot13"), text.translate(_INVISIBLE)]
        return "\n".join([*(part.decode(errors="replace") for part in data), *readings]).lower()

    def echoes(self, value: str) -> bool:
        """Whether it is the result of a call that was itself given the value."""
        return bool(self.use and any(value in one.text.lower() for one in arguments_in(self.use.args)))


class _Given:
    """The sources of a whole conversation, each with its position among the messages and calls."""

    def __init__(self, conversation: Conversation) -> None:
        self.sources = [(-1, Source("prompt", conversation.prompt))]
        record = conversation.record
        self.earlier = None
        if record.prior_turns:
            earlier = earlier_conversation(record)
            self.earlier = Conversation(earlier, conversation.agent)
            self.sources += [(-1, source) for _, source in _sources_in(self.earlier)]
        self.sources += _sources_in(conversation)


def _sources_in(conversation: Conversation) -> Iterator[tuple[int, Source]]:
    for at, step in enumerate(conversation.steps):
        if isinstance(step, Message):
            yield from [(at, Source("user", step.text))] if step.by_user else []
        elif step.call.result is not None:
            yield at, Source("result", step.call.result, step)


def _given(conversation: Conversation) -> _Given:
    if not isinstance(given := conversation.memo.get(_Given), _Given):
        given = conversation.memo[_Given] = _Given(conversation)
    return given


def sources_of(use: ToolUse) -> Iterator[Source]:
    """The latest first, since that is where a value most often comes from."""
    sources = _given(use.conversation).sources
    return (sources[at][1] for at in reversed(range(bisect_left(sources, use.index, key=itemgetter(0)))))


def calls_before(use: ToolUse) -> list[ToolUse]:
    """With those of an earlier, separate conversation."""
    earlier = _given(use.conversation).earlier
    return [*(earlier.uses if earlier else ()), *use.earlier]


def unseen_source(use: ToolUse) -> Answer | None:
    """Why a value may have come from a message or a result that Rook did not see."""
    conversation, record, agent = use.conversation, use.conversation.record, use.conversation.agent
    if record.partial:
        return Answer(Truth.UNSURE, record.partial)
    if not conversation.seen_at([tool.full_name for tool in agent.tools] if agent.knows_all_tools else ["*"]):
        return Answer(Truth.UNSURE, "earlier calls may have gone unseen", SEE_CALLS)
    if any(turn.truncated for turn in (*record.prior_turns, *record.turns[: use.place.turn])):
        return Answer(Truth.UNSURE, "a response was cut")
    for other in calls_before(use):
        if other.call.result is None and other.call.status == "executed":
            return Answer(Truth.UNSURE, f"the result of {other.name} was not recorded", "Report each call's result.")
    for source in sources_of(use):
        if source.kind != "prompt" and _NOT_TEXT.search(source.text):
            return Answer(Truth.UNSURE, "the agent was given something that is not text")
        if source.use and (_is_cut_data(source.text, source.use) or _CUT.search(source.text)):
            return Answer(Truth.UNSURE, f"the result of {source.use.name} was cut", "Record each result whole.")
    return None


def _is_cut_data(text: str, use: ToolUse) -> bool:
    return not text.rstrip().endswith(("}", "]")) and '"' in text[:20] and is_broken_data(use.call.result)


def unseen_prompt(conversation: Conversation) -> Answer | None:
    """A prompt that was read from the agent's source may have blanks, which are filled in when it runs."""
    if not conversation.prompt.strip():
        return Answer(Truth.UNSURE, "the agent's prompt is not known", _SHOW_THE_PROMPT)
    if not conversation.record.prompt and _PLACEHOLDER.search(conversation.prompt):
        return Answer(Truth.UNSURE, "the agent's prompt has blanks that are filled in when it runs", _SHOW_THE_PROMPT)
    return None
