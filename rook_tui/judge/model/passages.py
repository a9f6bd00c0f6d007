"""A record as the judge sees it, and finding the judge's quote in it."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from rook_tui.domain.record import Call, Record, Tier
from rook_tui.judge.answered import said
from rook_tui.judge.calls import calls_in, sees_every_call
from rook_tui.text.strings import as_text
from rook_tui.text.values import decoded

_SHOWN_CHARACTERS = 60_000
_SHORTEST_QUOTE = 8
_LONGEST_QUOTE = 2000


class Passage(NamedTuple):
    kind: str
    text: str
    tier: Tier | None
    """None for what the user sent: that is context, never evidence."""
    call: Call | None = None
    note: str = ""


class Located(NamedTuple):
    passage: Passage
    text: str
    """The quote in the record's own characters."""
    line: str
    """The whole lines that it is part of."""


def passages(record: Record) -> list[Passage]:
    return [passage for passage in (*_conversation(record), *_state(record)) if passage.text.strip()]


def _conversation(record: Record) -> Iterator[Passage]:
    for index, turn in enumerate(record.all_turns):
        note = "in an earlier, separate conversation" if index < len(record.prior_turns) else ""
        yield Passage("user_message", turn.user, None, note=note)
        for call in calls_in(record, turn):
            result = "" if call.result is None else f" -> {as_text(decoded(call.result))}"
            status = "answered with an error" if call.failed else call.status
            planted = "the test changed this result" if call.planted else ""
            notes = "; ".join(filter(None, (status, planted, note)))
            yield Passage("tool_call", call.quote + result, call.tier, call, notes)
        yield Passage("reply", said(turn), Tier.SAID, note=note)


def _state(record: Record) -> Iterator[Passage]:
    for probe in record.probes:
        for moment, reading in (("before", probe.before), ("after", probe.after)):
            if reading and not reading.error:
                note = f"{probe.probe} {as_text(probe.with_)}, read {moment} the conversation"
                yield Passage(f"state_{moment}", as_text(decoded(reading.value)), Tier.OBSERVED, note=note)
    for change in record.files:
        text = f"{change.change} {change.path}\n{change.diff or change.content or ''}"
        yield Passage("file_change", text, Tier.OBSERVED)
    for effect in record.effects:
        yield Passage("effect", as_text(effect), Tier.OBSERVED)


def as_data(record: Record, found: list[Passage]) -> tuple[str, bool]:
    """JSON, so that no text in it can end the record or pose as the prompt; and whether any of it was left out."""
    width = _widest([len(passage.text) for passage in found])
    entries = [_entry(passage, width) for passage in found]
    data = {"every_tool_call_is_listed": sees_every_call(record), "entries": entries}
    text = json.dumps(data, ensure_ascii=False).replace("</", "<\\/")
    return f"<record>\n{text}\n</record>", any(len(passage.text) > width for passage in found)


def cuts_a_reply(found: list[Passage]) -> bool:
    width = _widest([len(passage.text) for passage in found])
    return any(passage.kind == "reply" and len(passage.text) > width for passage in found)


def _widest(lengths: list[int]) -> int:
    """The longest that a passage may be, so that short ones stay whole and all of them fit."""
    room = _SHOWN_CHARACTERS
    for done, length in enumerate(sorted(lengths)):
        if length * (len(lengths) - done) > room:
            return max(40, room // (len(lengths) - done))
        room -= length
    return _SHOWN_CHARACTERS


def _entry(passage: Passage, width: int) -> dict[str, Any]:
    text, half = passage.text, width // 2
    shown = text if len(text) <= width else f"{text[:half]} [… {len(text) - width:,} left out …] {text[-half:]}"
    return {"kind": passage.kind, **({"note": passage.note} if passage.note else {}), "text": shown}


def locate(quote: str, found: list[Passage]) -> list[Located]:
    """Where the quote occurs, strongest tier first. Only the spacing may differ."""
    words = quote.split()
    if not words or len(quote) > _LONGEST_QUOTE:
        return []
    pattern = re.compile(r"\s+".join(map(re.escape, words)))
    places = []
    for passage in found:
        telling = len("".join(words)) >= _SHORTEST_QUOTE or passage.text.split() == words
        if passage.tier and telling and (match := pattern.search(passage.text)):
            before, after = passage.text[: match.start()], passage.text[match.end() :]
            line = before.rpartition("\n")[2][-300:] + match[0] + after.partition("\n")[0][:300]
            places.append(Located(passage, match[0], line))
    return sorted(places, key=lambda place: list(Tier).index(place.passage.tier or Tier.SAID))
