"""The tool results in a request to a model, each with the call that it answers."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from rook_tui.domain.record import Call
from rook_tui.protocols.json_values import as_data
from rook_tui.protocols.model_api import HistoryEntry, PastCall, ToolResult, UserMessage


@dataclass(eq=False)
class SeenCall:
    call: Call
    turn: int
    hosted: bool = False
    answered: bool = False
    repeated_as: list[Any] = field(default_factory=list)
    """Its arguments as requests repeat them, which a framework may have changed."""


@dataclass(eq=False)
class Returned:
    result: ToolResult
    asked: PastCall | None
    """The call as the same request repeats it. A request that continues a stored response does not."""
    inherited: bool = False
    """It comes before this attempt's first message: an example in the prompt, or an earlier conversation."""
    seen: SeenCall | None = None

    @property
    def name(self) -> str:
        return self.asked.name if self.asked else self.result.name

    @property
    def arguments(self) -> Any:
        return (as_data(self.asked.arguments) or {}) if self.asked else None


def results_in(history: Iterable[HistoryEntry], messages: Sequence[str], seen: Sequence[SeenCall]) -> list[Returned]:
    """`messages` are those that this attempt has sent the agent, and `seen` the calls that its model has made."""
    returned: list[Returned] = []
    unanswered: list[PastCall] = []
    said: list[tuple[str, int]] = []
    for entry in history:
        if isinstance(entry, UserMessage):
            said.append((entry.text, len(returned)))
        elif isinstance(entry, PastCall):
            unanswered.append(entry)
        else:
            returned.append(Returned(entry, _take_call(unanswered, entry)))
    # Where the agent rewords the user's messages, the last one is all that is sure to be of this attempt.
    places = [max(found) for message in messages if (found := [at for text, at in said if message in text])]
    for earlier in returned[: min(places, default=said[-1][1] if said else 0)]:
        earlier.inherited = True
    _match(returned, seen)
    return returned


def _take_call(unanswered: list[PastCall], result: ToolResult) -> PastCall | None:
    by_id = (at for at, call in enumerate(unanswered) if result.id and call.id == result.id)
    by_name = (
        at for at, call in enumerate(unanswered) if not (call.id and result.id) and result.name in ("", call.name)
    )
    at = next(by_id, next(by_name, None))
    return None if at is None else unanswered.pop(at)


def _match(returned: list[Returned], seen: Sequence[SeenCall]) -> None:
    """A request repeats the history, and an id may repeat, so the last result answers the latest call, and so on back.

    Gemini's calls may have no ids, and frameworks replace ids. A call is then known by its name and arguments.
    """
    by_id, by_name = defaultdict(list), defaultdict(list)
    for known in reversed(seen):
        by_id[known.call.id].append(known)
        by_name[known.call.name].append(known)
    taken: set[SeenCall] = set()

    def claim(item: Returned, candidates: Iterable[SeenCall]) -> None:
        if item.seen is None and (known := next((known for known in candidates if known not in taken), None)):
            item.seen = known
            taken.add(known)

    for item in reversed(returned):
        claim(item, (known for known in by_id[item.result.id] if item.name in ("", known.call.name)))
        claim(item, by_id[item.result.id] if not item.inherited else ())
    for item in reversed(returned):
        possible = (known for known in by_name[item.name] if known.answered or not item.inherited)
        claim(item, (known for known in possible if item.arguments in (None, known.call.arguments, *known.repeated_as)))
    for item in reversed(returned):
        claim(item, (known for known in by_name[item.name] if not (known.answered or item.inherited)))
