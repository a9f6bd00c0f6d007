"""Telling a front end of a turn's events as they happen."""

from collections.abc import Callable
from dataclasses import dataclass, field

from rook_tui.domain.record import TimelineEvent
from rook_tui.protocols.timeline import thinking_apart
from rook_tui.runner.attempt.scrub import Scrubber
from rook_tui.text.strings import map_strings

_LONGEST_LIVE_TEXT = 100_000
"""Each change masks the whole text again, so a longer one is shown when its turn ends."""


@dataclass
class LiveTurn:
    grew: Callable[[int, int, TimelineEvent], None]
    number: int
    scrubber: Scrubber
    _shown: dict[tuple[int, int], tuple[int, TimelineEvent]] = field(default_factory=dict)
    """For each part of an event: its position, and the event itself, whose `id` must not be used again."""

    def show(self, event: TimelineEvent) -> None:
        if len(event.text) > _LONGEST_LIVE_TEXT:
            return
        parts = thinking_apart(event)
        while (id(event), len(parts)) in self._shown:
            parts.append(TimelineEvent(kind=event.kind, at_ms=event.at_ms))
        for number, part in enumerate(parts):
            position, _ = self._shown.setdefault((id(event), number), (len(self._shown), event))
            self.grew(self.number, position, self._masked(part))

    def _masked(self, event: TimelineEvent) -> TimelineEvent:
        mask = self.scrubber.text if event.kind == "user" else self.scrubber.unfinished_text
        if (call := event.call) is None:
            return event.model_copy(update={"text": mask(event.text)})
        name, arguments, result = map_strings([call.name, call.arguments, call.result], self.scrubber.text)
        arguments = mask(call.arguments) if isinstance(call.arguments, str) else arguments
        call = call.model_copy(update={"name": name, "arguments": arguments, "result": result})
        return event.model_copy(update={"call": call})
