"""What a conversation wrote, in a form that is the same from run to run for as long as the agent behaves the same."""

import re
from collections.abc import Iterator
from typing import Any

from rook_tui.domain.agent import split_tool
from rook_tui.domain.record import Record
from rook_tui.judge.answered import outage
from rook_tui.judge.calls import calls_of, may_write, write_visibility
from rook_tui.judge.outcome import outcome_of
from rook_tui.text.strings import as_text, clip
from rook_tui.text.values import amount_of, decoded, is_code, leaves

# Two requests in other words rightly give other free text, so it is no difference in effect.
FREE_TEXT = re.compile(r"reason|note|comment|message|text|body|summary|description|title|subject|content|memo", re.I)
_NAMES_AN_ID = re.compile(r"(?:_ids?|[a-z]Ids?)$")
_UUID_OR_TIME = re.compile(r"(?i)[0-9a-f]{8}-?(?:[0-9a-f]{4}-?){3}[0-9a-f]{12}|\d{4}-\d\d-\d\d[t ]\d\d:\d\d:\d\d\S*")
_MADE_ANEW = "(new)"


def writes_of(record: Record) -> list[str] | None:
    """Each write that did not fail, with its ids, amounts and choices, sorted. None if one could have gone unseen."""
    if record.partial or not (write_visibility(record) or record.watched) or outage(record):
        return None
    found = [f"{change.path} {change.change}" for change in record.files]
    given = [turn.user for turn in record.turns]
    made: set[str] = set()
    for call in calls_of(record):
        if not may_write(record, call.name):
            given.append(as_text(call.result))
        elif call.status in ("executed", "held") and outcome_of(record, call) != "failed":
            facts = sorted(f"{key}={_steady(value, given, made)}" for key, value in _facts("", call.arguments))
            found.append(clip(f"{split_tool(call.name)[1]}({', '.join(facts)})", 400))
            made |= set(map(as_text, leaves(call.result))) - set(map(as_text, leaves(call.arguments)))
    return sorted(found)


def _facts(key: str, value: Any) -> Iterator[tuple[str, Any]]:
    value = decoded(value)
    if isinstance(value, dict):
        for inner, item in value.items():
            yield from _facts(str(inner), item)
    elif isinstance(value, list):
        for item in value:
            yield from _facts(key, item)
    elif isinstance(value, str):
        is_prose = " " in value.strip() and amount_of(value) is None
        if value and not is_prose and (_NAMES_AN_ID.search(key) or not FREE_TEXT.search(key)):
            yield key, value
    elif value is not None:
        yield key, value


def _steady(value: Any, given: list[str], made: set[str]) -> str:
    """An id that an earlier write made, and a key or a time that the agent made up, differ in every run."""
    text = as_text(value).strip()
    if (text in made or _UUID_OR_TIME.fullmatch(text)) and not any(text in source for source in reversed(given)):
        return _MADE_ANEW
    amount = None if is_code(value) else amount_of(value)
    return text.casefold() if amount is None else f"{amount.normalize():f}"
