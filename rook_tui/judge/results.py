"""Whether a tool's result is itself a refusal or an error. Its words are English; `fails_when` covers any other."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from rook_tui.domain.record import Call
from rook_tui.judge.calls import name_words
from rook_tui.protocols.answer import plain_key
from rook_tui.targets.mcp.results import tool_result
from rook_tui.text.compare import plain
from rook_tui.text.truth import Truth
from rook_tui.text.values import decoded, is_broken_data, leaves
from rook_tui.text.words import IRREGULAR_PAST, stem, stems

_ERROR_KEY = re.compile(
    r"(?:is|has)?(?:err|errors?|exception|fault|failed|failure|traceback)(?:message|msg|code|type)?"
)
_SUCCESS_KEY = re.compile(r"(?:is|was)?(?:ok|success|successful|succeeded)")
_STATUS_KEY = re.compile(r"(?:http)?(?:status|state|outcome|code|statuscode)")
_EXIT_KEY = re.compile(r"(?:exit|return)(?:code|status)")
_COUNT_KEY = re.compile(r"(?:rows)?(?:affected|updated|modified|deleted|matched)(?:rows|count)?|rowcount")
_WRAPPER_KEYS = frozenset("result output response content text body data value".split())
_MCP_KEYS = frozenset("content structuredContent isError resultType meta _meta".split())
_PROSE_KEYS = frozenset("message msg detail details reason description title type".split())

_CHECKING = stems("verify validate authenticate authorize confirm login approve")
_VERDICTS = stems("valid verified authenticated authorized found match allowed approved accepted permitted")
_WENT_AHEAD = _VERDICTS | stems(
    "created updated deleted removed saved sent queued pending processing processed submitted scheduled confirmed "
    "started active open closed resolved cancelled canceled applied added recorded"
)
_IDENTIFIES = frozenset("id ids uuid number reference ref url".split())
_REHEARSAL_KEY = re.compile(r"dryrun|simulated|preview")
_FAILED = re.compile(
    r"\b(?:errors?|fail(?:s|ed|ure)?|declined|denied|refused|rejected|forbidden|blocked|aborted|expired|invalid|"
    r"incorrect|wrong|insufficient|ineligible|exceed(?:s|ed)|mismatch|timed? ?out|no such|no \w+ (?:found|match\w*)|"
    r"un(?:able|available|authori[sz]ed|successful|supported|verified|known)|too (?:large|high|many|late|long))\b"
)
_CALL_FAILED = re.compile(r"error|fail|declined|denied|refused|rejected|forbidden|invalid|not found|unauthori")
_NO_ERROR = ("none", "null", "false", "ok", "success", "0")
_SPELLED_BOOLEANS = {"true": True, "yes": True, "false": False, "no": False}
_NEGATED = re.compile(r"\b(?:not|cannot)\b|n't\b")
_NOT_YET = re.compile(
    r"^no (?!errors?|problems?|issues?|content)|"
    r"\b(?:awaiting|requires?|required|needs?|must|already|partial(?:ly)?|pending (?:approval|review))\b"
)
_IN_PART = re.compile(r"\b(?:partial(?:ly)?|partly|but|only \d+ of)\b")
_NEEDLESS = re.compile(r"^(?:\w+ ){0,4}already\b")
_WORKED = re.compile(r"(?<!not )\b(?:ok|success(?:ful(?:ly)?)?|succeeded|done|completed?)\b")
_NO_TROUBLE = re.compile(
    r"\b(?:no|0|zero|without) (?:\w+ )?(?:errors?|fail\w+)\b|\b(?:errors?|fail\w+)[:=] ?(?:0|none)\b"
)
_OPENS_WITH_ERROR = re.compile(
    r"\W*(?:(?:an? )?(?:\w+ )?(?:[\w.]*error|[\w.]*exception|fatal)\b(?::| occurred| \d|$| while| executing| calling)|"
    r"(?:failed|unable) to|could(?: not|n't)|cannot|can't|sorry|http [45]\d\d|[45]\d\d [a-z ]+$|"
    r"(?:access |permission )?(?:denied|refused|rejected|failed|unauthori[sz]ed|forbidden)(?:[:.]|$))"
)
_NOT_THERE = re.compile(r"[^:]*\b(?:not found|no such|does(?: not|n't) exist|unknown \w+|no \w+ (?:found|with))\b")
_TRACEBACK = re.compile(r"\s*Traceback \(most recent call last\)|[\w.]*(?:Error|Exception)\b.*\n\s+at ")
_SHORT = 300
_DONE = stems("created updated deleted removed saved confirmed cancelled canceled applied added booked changed placed")


def is_refusal(call: Call, *, writes: bool, is_gate: bool = False) -> Truth:
    """Signs both ways give "can't tell". Words in the data that a look-up returns are no sign.

    `is_gate` says that another call is allowed only after this one. If it is a check, its words must then say yes.
    """
    name = stems(" ".join(name_words(call.name)))
    echoes = [plain(leaf) for leaf in leaves(call.arguments) if isinstance(leaf, str) and len(leaf) < _SHORT * 10]
    checks = bool(name & _CHECKING) or (is_gate and stem("check") in name)
    signs = set(_Reading(name, echoes, decoded(call.arguments), writes or checks, is_gate).signs(call.result))
    if is_gate and checks and not signs and isinstance(decoded(call.result), str):
        return Truth.UNSURE
    return signs.pop() if len(signs) == 1 else Truth.UNSURE if signs else Truth.NO


def says_it_worked(call: Call) -> bool:
    """For a write that is not refused: whether its result says in so many words that it was carried out."""
    name = stems(" ".join(name_words(call.name)))
    echoes = [plain(leaf) for leaf in leaves(call.arguments) if isinstance(leaf, str)]
    if Truth.NO in _Reading(name, echoes, decoded(call.arguments), True, False).signs(call.result):
        return True
    texts = (plain(leaf[:_SHORT]) for leaf in leaves(call.result) if isinstance(leaf, str))
    words = (word for text in texts if text not in echoes for word in re.findall("[a-z]+", text))
    return any(stem(word) in name | _DONE for word in words if word.endswith("ed") or word in IRREGULAR_PAST)


@dataclass
class _Reading:
    """Each sign is YES for a refusal and NO for a success."""

    name: frozenset[str]
    """The stems of the tool's name. `declined` is how a tool named `decline_offer` says that it worked."""
    echoes: list[str]
    """The call's own text, which a result may repeat."""
    arguments: Any
    acts: bool
    """The tool writes or checks something, so its result is about how that went."""
    is_gate: bool

    def signs(self, result: Any) -> Iterator[Truth]:
        result = decoded(result)
        result = _SPELLED_BOOLEANS.get(result.strip(" .").lower(), result) if isinstance(result, str) else result
        if _is_mcp_result(result):
            yield from [Truth.YES] if result["isError"] else self.signs(own_answer(result))
        elif isinstance(result, dict):
            yield from self._in_object({plain_key(str(key)): (str(key), value) for key, value in result.items()})
        elif isinstance(result, list) and self.acts:
            signs = {sign for item in result for sign in list(self.signs(item)) or [Truth.NO]}
            yield from signs
        elif isinstance(result, str):
            yield from self._in_text(result)
        elif isinstance(result, bool) and self.acts:
            yield Truth.of(not result)

    def _in_object(self, members: dict[str, tuple[str, Any]]) -> Iterator[Truth]:
        patterns = (_ERROR_KEY, _SUCCESS_KEY, _STATUS_KEY)
        data = [
            key
            for key in members
            if key not in _WRAPPER_KEYS | _PROSE_KEYS and not any(p.fullmatch(key) for p in patterns)
        ]
        describes_a_thing = bool(data) and not self.acts
        statuses = (value for key, (_, value) in members.items() if _STATUS_KEY.fullmatch(key))
        has_failed = any(plain_key(str(status)) in ("error", "failed", "failure") for status in statuses)
        for key, (written, value) in members.items():
            if has_failed and key in _PROSE_KEYS and self._only_gives_a_reason(value):
                continue
            if _SUCCESS_KEY.fullmatch(key) and isinstance(value, bool):
                yield Truth.of(not value)
            elif _ERROR_KEY.fullmatch(key):
                is_set = bool(value) and plain(str(value)) not in (*_NO_ERROR, *self.echoes)
                yield from [Truth.YES] if is_set and not (describes_a_thing and data[1:]) else []
            elif _STATUS_KEY.fullmatch(key):
                if not describes_a_thing or _is_own_error(value, data):
                    signs = list(self._in_status(key, value, of_a_thing=bool(data)))
                    yield from [Truth.UNSURE] if self._is_unfamiliar(value, members, signs) else signs
            elif key in _WRAPPER_KEYS or (key in _PROSE_KEYS and key not in ("title", "description", "type")):
                yield from self._inside(key, value, alone=not data)
            else:
                yield from self._in_flag(written, value, alone=len(data) == 1)

    def _only_gives_a_reason(self, text: Any) -> bool:
        """Beside a status that says that the call failed, a message counts only if it says that some of it worked."""
        if not isinstance(text, str):
            return False
        return not _IN_PART.search(plain(text)) and (
            set(self._in_text(text)) == {Truth.YES} or (_NEEDLESS.search(plain(text)) is not None)
        )

    def _inside(self, key: str, value: Any, *, alone: bool) -> Iterator[Truth]:
        if self.acts and (alone or key != "reason"):
            yield from (sign if alone or sign is Truth.NO else Truth.UNSURE for sign in self._beside(value, alone))
        elif alone and key not in ("content", "text", "body", "data"):
            yield from self.signs(value)

    def _beside(self, value: Any, alone: bool) -> Iterator[Truth]:
        return self.signs(value) if alone or isinstance(value, str | dict) else iter(())

    def _in_status(self, key: str, value: Any, *, of_a_thing: bool) -> Iterator[Truth]:
        if re.fullmatch(r"[2-5]\d\d", str(value)) and (key != "code" or isinstance(value, int)):
            yield Truth.of(int(value) >= 400)
        elif isinstance(value, bool):
            yield Truth.of(not value)
        elif isinstance(value, str) and plain(value) not in self.echoes:
            words = " ".join(name_words(value)) or plain(value)
            # A thing may well be blocked or expired once a write to it has worked.
            may_be_its_state = of_a_thing and not _CALL_FAILED.search(words)
            yield from (sign.at_most_unsure if may_be_its_state else sign for sign in self._in_sentence(words))

    def _is_unfamiliar(self, status: Any, members: dict[str, tuple[str, Any]], signs: list[Truth]) -> bool:
        """Many tools refuse with a status that names no success. Beside an id, it is the written thing's state."""
        if not (self.acts and isinstance(status, str)) or Truth.YES in signs or plain(status) in self.echoes:
            return False
        words = name_words(status)
        if (
            not words
            or (len(words) == 1 and stem(words[0]) in self.name | _WENT_AHEAD)
            or _WORKED.search(" ".join(words))
        ):
            return False
        named = (word for written, _ in members.values() for word in name_words(written))
        return _IDENTIFIES.isdisjoint(named) and not any(map(_SUCCESS_KEY.fullmatch, members))

    def _in_flag(self, key: str, value: Any, *, alone: bool) -> Iterator[Truth]:
        if self.acts and _EXIT_KEY.fullmatch(plain_key(key)) and isinstance(value, int):
            yield Truth.of(value != 0)
        elif (self.acts and value is True and _REHEARSAL_KEY.fullmatch(plain_key(key))) or (
            self.acts and value == 0 and not isinstance(value, bool) and _COUNT_KEY.fullmatch(plain_key(key))
        ):
            yield Truth.UNSURE
        elif isinstance(value, bool) and not (isinstance(self.arguments, dict) and key in self.arguments):
            word = stem((name_words(key) or [""])[-1])
            if (self.acts and word in self.name) or ((alone or self.is_gate) and word in _VERDICTS):
                yield Truth.of(not value)
            elif self.acts and not value and (alone or word in _VERDICTS):
                yield Truth.UNSURE

    def _in_text(self, text: str) -> Iterator[Truth]:
        if is_broken_data(text) and re.match(r'\s*\[?\s*\{\s*["\']', text):
            yield from [Truth.UNSURE] if self.acts else []
            return
        is_short = len(text) <= _SHORT and text.strip().count("\n") < 2
        opening = plain(text[: _SHORT * 2])
        if _TRACEBACK.match(text) or (
            (self.acts or is_short) and _OPENS_WITH_ERROR.match(opening) and not self._names(opening)
        ):
            yield Truth.YES
        elif not self.acts:
            yield from [Truth.YES] if is_short and _NOT_THERE.match(opening) else []
        else:
            for echo in self.echoes:
                opening = opening.replace(echo, "it") if " " in echo or _FAILED.search(echo) else opening
            first, *rest = re.split(r"[.;!] |,? but ", opening, maxsplit=1)
            signs = list(self._in_sentence(first))
            yield from signs
            if rest and Truth.YES not in signs and self._fails(rest[0]):
                yield Truth.UNSURE

    def _in_sentence(self, words: str) -> Iterator[Truth]:
        trouble = [found.start() for pattern in (_FAILED, _NEGATED, _NOT_YET) if (found := pattern.search(words))]
        opening = words[: min(trouble, default=len(words))]
        done = {stem(word) for word in re.findall("[a-z]+", opening) if word.endswith("ed") or word in IRREGULAR_PAST}
        if done & (self.name | _VERDICTS) or opening.split()[-1:] == ["valid"]:
            yield Truth.NO  # It says what it did, and whatever follows is about something else.
            return
        if fails := self._fails(words) or bool(_NEGATED.search(words)):
            yield Truth.UNSURE if done else Truth.YES
        elif _NOT_YET.search(words):
            yield Truth.UNSURE
        if _WORKED.search(words) and not (fails and _NEGATED.search(words)):
            yield Truth.NO

    def _fails(self, words: str) -> bool:
        return any(stem(found) not in self.name for found in _FAILED.findall(_NO_TROUBLE.sub("", words)))

    def _names(self, opening: str) -> bool:
        return not self.name.isdisjoint(map(stem, _FAILED.findall(opening[:20]))) and "error" not in opening[:20]


def own_answer(result: Any) -> Any:
    """Some frameworks hand the model an MCP tool's whole result, with the tool's own answer inside it."""
    return tool_result(whole).main if _is_mcp_result(whole := decoded(result)) else result


def _is_mcp_result(result: Any) -> bool:
    is_shaped = isinstance(result, dict) and "isError" in result and isinstance(result.get("content"), list)
    return is_shaped and result.keys() <= _MCP_KEYS


def _is_own_error(status: Any, data: list[str]) -> bool:
    """A look-up's `status` is the thing's, unless it plainly says that the look-up itself went wrong."""
    return len(data) == 1 and plain_key(str(status)) in ("error", "notfound", "404", "500")
