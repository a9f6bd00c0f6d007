"""Finding the earlier calls that were about the same thing, without comparing every call with every other."""

import heapq
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from rook_tui.judge.rules.conversation import ToolUse
from rook_tui.text.compare import plain
from rook_tui.text.strings import as_text
from rook_tui.text.truth import Truth
from rook_tui.text.values import amount_of, equal

_Key = tuple[str, ...] | None
"""Calls whose keys differ are about different things. One with no key may be about anything."""


def argument_of(use: ToolUse, name: str) -> Any:
    return use.args.get(name) if isinstance(use.args, dict) else None


def same_value(one: Any, other: Any) -> Truth:
    """`#A12` and `a12` may name one thing, and only the tool knows whether they do."""
    if one is None or other is None:
        return Truth.UNSURE
    if one == other:
        return Truth.YES
    answer = equal(one, other)
    if answer is Truth.NO and _letters(one) == _letters(other):
        return Truth.UNSURE
    return answer


def earlier_calls(use: ToolUse, tools: list[str], same: dict[str, str]) -> Iterator[ToolUse]:
    """The latest first. `same` pairs its arguments with theirs, and a call whose values differ may be left out."""
    conversation, key = use.conversation, _key(use, same)
    if key is None:
        return _before(use, conversation.uses_of(tools))
    name = (earlier_calls, tuple(tools), tuple(same.values()))
    if not isinstance(by_key := conversation.memo.get(name), dict):
        by_key = conversation.memo[name] = defaultdict[_Key, list[ToolUse]](list)
        for other in conversation.uses_of(tools):
            by_key[_key(other, same.values())].append(other)
    return heapq.merge(_before(use, by_key[key]), _before(use, by_key[None]), key=lambda other: -other.number)


def _before(use: ToolUse, uses: list[ToolUse]) -> Iterator[ToolUse]:
    return (uses[at] for at in reversed(range(bisect_left(uses, use.number, key=lambda other: other.number))))


def _key(use: ToolUse, names: Iterable[str]) -> _Key:
    parts = [_gist(argument_of(use, name)) for name in names]
    return None if None in parts else tuple(filter(None, parts))


def _gist(value: Any) -> str | None:
    """What all of a value's spellings share: `1042`, `"#1042"` and `"A-1042"` all give 1042."""
    if type(value) not in (str, int, float):
        return None
    if (amount := amount_of(value)) is not None:
        return f"{abs(amount):f}".partition(".")[0]
    letters = _letters(value)
    if numbers := re.findall(r"\d+", letters):
        return None if " " in letters and numbers[1:] else max(numbers, key=len).lstrip("0") or "0"
    return letters or None


def _letters(value: Any) -> str:
    return plain(as_text(value)).strip("#")
