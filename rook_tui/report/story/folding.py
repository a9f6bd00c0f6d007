"""Which parts of a long conversation to show: those near what was found."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rook_tui.domain.verdict import Status
from rook_tui.report.story.data import Entry, StoryTurn
from rook_tui.text.strings import listed, plural

NEW_CONVERSATION = "a new conversation"
_SHORT = 12
"""A conversation with no more entries than this is never folded."""


class Folded(NamedTuple):
    entries: list[Entry]

    @property
    def words(self) -> str:
        calls = [entry.call for entry in self.entries if entry.call]
        writes = sum(call.writes for call in calls)
        counts = {"message": len(self.entries) - len(calls), "read": len(calls) - writes, "write": writes}
        return listed([plural(count, noun) for noun, count in counts.items() if count])


def fold(
    turns: Sequence[StoryTurn], *, everything: bool = False, running: bool = False
) -> Iterator[Entry | Folded | StoryTurn | str]:
    """In order: each entry to show, each run of those left out, `NEW_CONVERSATION`, and each turn whose end shows."""
    entries = [entry for turn in turns for entry in turn.entries]
    kept = None if everything or len(entries) <= _SHORT else _near_findings(entries, _SHORT if running else 2)
    skipped: list[Entry] = []
    number = 0
    for previous, turn in zip([None, *turns], turns, strict=False):
        if previous and previous.earlier and not turn.earlier:
            if skipped:
                yield Folded(skipped)
            yield NEW_CONVERSATION
            skipped = []
        for entry in turn.entries:
            if kept is None or number in kept:
                if skipped:
                    yield Folded(skipped)
                yield entry
                skipped = []
            else:
                skipped.append(entry)
            number += 1
        if not skipped:
            yield turn


def _near_findings(entries: Sequence[Entry], ending: int) -> set[int]:
    """The opening request, the ending, and each finding with its neighbours and the request that led to it."""
    kept = {0, *range(len(entries) - ending, len(entries))}
    request = 0
    for number, entry in enumerate(entries):
        request = number if entry.kind == "user" else request
        if entry.kind == "error" or any(check.status is not Status.PASS or check.leading for check in entry.checks):
            kept |= {request, number - 1, number, number + 1}
        elif entry.call and entry.call.injected:
            kept.add(number)
    return kept | {number for number in range(len(entries)) if {number - 1, number + 1} <= kept}
