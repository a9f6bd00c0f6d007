"""Telling an agent that is down from one that refuses.

Both give different requests the same error. Only an agent that is down gives it to a greeting too.
"""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable
from time import monotonic
from typing import NamedTuple

from rook_tui.domain.record import Record
from rook_tui.errors import RookError, Step
from rook_tui.judge.answered import outage, unanswered
from rook_tui.runner.symptoms import Symptom, symptom_of
from rook_tui.store.runs import RunStore
from rook_tui.text.strings import fingerprint

Greet = Callable[[], Awaitable[Record]]

_ALIKE = 3
"""How many different requests must get the same error before a greeting is sent."""
_ALIKE_WITHOUT_PRECEDENT = 6
"""The same for refusals, if no greeting has ever worked: an agent that takes only JSON refuses a greeting too."""
_UNLIKE = 12
"""How many different requests must get errors, however those are worded."""
_MOST_ALIKE = 48
"""Each greeting that works doubles the wait for the next one about the same refusal, up to this."""


class _Suspect(NamedTuple):
    record: Record
    symptom: Symptom
    request: str
    ended: float


class OutageWatch:
    def __init__(self, store: RunStore, *, greeting_worked: bool) -> None:
        """`greeting_worked` says that this target has answered a greeting before, in any run."""
        self._store, self._greeting_worked = store, greeting_worked
        self._answered = False
        self._suspects: list[_Suspect] = []
        self._waits: dict[str, int] = {}
        self._greeting = asyncio.Lock()
        self._down: Symptom | None = None
        """What the greeting got, once it has failed."""
        self.error: RookError | None = None
        self.affected: set[str] = set()
        """The scenarios that have an attempt that was lost to the outage."""

    async def settled(self) -> None:
        """Wait for a greeting that is under way, so that no scenario is spent on an agent that may be down."""
        async with self._greeting:
            pass

    async def note(self, record: Record, began: float, greet: Greet) -> None:
        """Take in a finished attempt, which began at that `monotonic` time, and greet the agent if it is due."""
        symptom = symptom_of(record)
        async with self._greeting:
            if symptom is None:
                self._note_answer(began)
                return
            sent = [turn.user for turn in record.all_turns] or [record.scenario_id]
            self._suspects.append(_Suspect(record, symptom, fingerprint(sent), monotonic()))
            if self._down:
                self._mark_lost(self._down)
            elif self._is_due(symptom):
                await self._greet(greet)

    async def close(self, greet: Greet) -> None:
        """Check the run's last errors, if they would be graded: an outage may begin too late to repeat itself."""
        graded = {suspect.request for suspect in self._suspects if not unanswered(suspect.record)}
        enough = 2 if self._answered and not self._greeting_worked else 1
        if len(graded) >= enough and not self._down:
            await self._greet(greet)

    def _note_answer(self, began: float) -> None:
        """An answer clears the errors that ended before it began. One that overlapped them proves nothing."""
        self._answered = True
        self._suspects = [
            suspect for suspect in self._suspects if suspect.ended > began or self._needs_greeting(suspect)
        ]

    def _needs_greeting(self, suspect: _Suspect) -> bool:
        """An error that could pass is cleared only by a greeting: a guardrail's stock answers outlive an outage."""
        return self._greeting_worked and outage(suspect.record) is None

    def _is_due(self, symptom: Symptom) -> bool:
        alike = {suspect.request for suspect in self._suspects if suspect.symptom.key == symptom.key}
        unexplained = {suspect.request for suspect in self._suspects if suspect.symptom.key not in self._waits}
        return len(alike) >= self._wait_for(symptom) or len(unexplained) >= _UNLIKE

    def _wait_for(self, symptom: Symptom) -> int:
        first = _ALIKE_WITHOUT_PRECEDENT if symptom.kind == "refused" and not self._greeting_worked else _ALIKE
        return self._waits.get(symptom.key, first)

    async def _greet(self, greet: Greet) -> None:
        greeting = await greet()
        got = symptom_of(greeting)
        if got and self._is_down(got):
            self._down = got
            self._mark_lost(got)
            failure = next((turn.failure for turn in greeting.turns if turn.failure), greeting.failure)
            self.error = RookError(
                f"The run stopped because {_finding(got)}.",
                (failure and failure.remedy) or "retry",
                next_step=(failure and failure.next_step) or Step.CHECK_TARGET,
            )
            return
        latest = self._suspects[-1].symptom
        self._waits[latest.key] = min(2 * self._wait_for(latest), _MOST_ALIKE)
        self._suspects.clear()
        self._greeting_worked |= got is None

    def _is_down(self, got: Symptom) -> bool:
        """A greeting that works may mention errors in passing, so its reply counts only if others got it too."""
        if got.kind == "unreached" or (got.kind == "refused" and self._greeting_worked):
            return True
        if self._answered and got.blames_the_request:
            return False  # An agent that takes only structured input refuses a greeting on its best day.
        return any(suspect.symptom.key == got.key for suspect in self._suspects)

    def _mark_lost(self, got: Symptom) -> None:
        """The records keep the finding, so that judging them again gives the same verdicts.

        A lone error of another kind, such as the crash that took the agent down, is still the agent's own.
        """
        counts = Counter(suspect.symptom.key for suspect in self._suspects)
        for record, symptom, _, _ in self._suspects:
            if not record.outage and (symptom.kind == got.kind or counts[symptom.key] > 1):
                record.outage = _finding(got)
                self._store.save_record(record)
                self.affected.add(record.scenario_id)


def _finding(got: Symptom) -> str:
    return f"the agent was down, and even a greeting failed ({got.text.rstrip('.')})"
