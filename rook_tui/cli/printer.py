"""Events as lines on stderr: with a progress bar at a terminal, plain in a log."""

import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Self

from rook_tui.cli.output import console
from rook_tui.domain import events
from rook_tui.domain.options import Options
from rook_tui.domain.verdict import Status, Verdict
from rook_tui.text.next_steps import with_step
from rook_tui.text.strings import one_line, plural, printable

if TYPE_CHECKING:
    from rich.progress import Progress

_LOG_LINES = 100
"""A log gets every failure, and at most this many other lines of progress."""
_AUDIT_LOG_SECONDS = 10


class Printer:
    def __init__(self, options: Options) -> None:
        self._verbose, self._json = options.verbose, options.json
        self._bar: Progress | None = None
        self._counts: Counter[Status] = Counter()
        self._statuses: dict[str, Status] = {}
        """By scenario, since an outage can replace a verdict."""
        self._total = 0
        self._spend = ""
        self._audit_logged_at = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._end_bar()

    def __call__(self, event: events.Event) -> None:
        match event:
            case events.Notice(text, "answer") if not self._json:
                print(printable(text), flush=True)
            case events.Notice(text, level, next_step) if level != "debug" or self._verbose:
                text = with_step(text, next_step)
                self._line(f"warning: {text}" if level == "warning" else text)
            case events.StepStarted(step, detail):
                self._line(f"{step}: {detail}" if detail else step)
            case events.RunStarted(run):
                self._counts.clear()
                self._statuses.clear()
                self._total = len(run.planned)
                self._line(f"run {run.id}: {plural(self._total, 'scenario')} against {run.profile_id}")
                self._start_bar()
            case events.CriterionJudged(_, scenario_id, result) if self._verbose:
                self._line(f"  {scenario_id} {result.status.glyph} {one_line(result.criterion)}")
            case events.VerdictSaved(_, verdict):
                self._verdict(verdict)
            case events.AuditProgressed():
                self._audit(event)
            case events.SpendChanged(usd, _, unpriced):
                self._spend = f"  ${usd:.2f}" + (f" + {unpriced} unpriced" if unpriced else "")
            case events.RunFinished():
                self._end_bar()

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Take the bar off the screen while the user answers a question."""
        if self._bar:
            self._bar.stop()
        try:
            yield
        finally:
            if self._bar:
                self._bar.start()

    def _verdict(self, verdict: Verdict) -> None:
        if earlier := self._statuses.get(verdict.scenario_id):
            self._counts[earlier] -= 1
        self._statuses[verdict.scenario_id] = verdict.status
        self._counts[verdict.status] += 1
        done = len(self._statuses)
        line = f"{verdict.status.glyph} {verdict.scenario_id} {verdict.status}: {one_line(verdict.title, 90)}"
        notable = verdict.status is Status.FAIL or self._verbose
        if self._bar is None:
            if notable or done % (self._total // _LOG_LINES + 1) == 0 or done == self._total:
                self._line(f"[{done}/{self._total}] {line}{self._spend}")
            return
        tally = " ".join(f"{status.glyph}{self._counts[status]}" for status in Status)
        self._bar.update(self._bar.task_ids[0], completed=done, description=tally + self._spend)
        if notable:
            self._line(line)

    def _audit(self, event: events.AuditProgressed) -> None:
        if event.finished:
            self._end_bar()
            return
        tally = f"{plural(event.judged, 'conversation')}: ✓{event.passed:,} ✗{event.failed:,} ?{event.unverifiable:,}"
        tally += (f", {event.unreadable:,} unreadable" if event.unreadable else "") + self._spend
        if self._bar is None:
            self._start_bar(counted=False)
        if self._bar:
            total = None if event.share is None else 1
            self._bar.update(self._bar.task_ids[0], total=total, completed=event.share or 0, description=tally)
        elif time.monotonic() - self._audit_logged_at > _AUDIT_LOG_SECONDS:
            self._audit_logged_at = time.monotonic()
            self._line(tally if event.share is None else f"[{event.share:.0%}] {tally}")

    def _line(self, text: str) -> None:
        if self._bar:
            self._bar.console.print(printable(text))
        else:
            sys.stderr.write(printable(text) + "\n")

    def _start_bar(self, *, counted: bool = True) -> None:
        if not sys.stderr.isatty():
            return
        from rich import progress

        done = progress.MofNCompleteColumn() if counted else progress.TaskProgressColumn()
        columns = (progress.BarColumn(), done, "{task.description}")
        self._bar = progress.Progress(
            *columns, progress.TimeRemainingColumn(), console=console(sys.stderr), transient=True, redirect_stdout=False
        )
        self._bar.add_task("", total=self._total if counted else None)
        self._bar.start()

    def _end_bar(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None
