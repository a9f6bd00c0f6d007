"""What `run` and `audit` return."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from pydantic import Field, PrivateAttr

from rook_tui.api.front_end import worded
from rook_tui.domain import report, verdict
from rook_tui.domain.audit import AuditFinding
from rook_tui.domain.record import Record
from rook_tui.domain.verdict import Status
from rook_tui.errors import RookError
from rook_tui.judge.answered import crash
from rook_tui.judge.finding import SEE_CALLS
from rook_tui.judge.python_check import FIX_THE_FUNCTION
from rook_tui.report.results import Results
from rook_tui.report.story.building import Background, story_of
from rook_tui.report.story.text import plain
from rook_tui.store.audits import AuditStore, PackedConversation
from rook_tui.store.runs import RunStore
from rook_tui.text.strings import one_line, plural, printable

_STORIES_SHOWN = 10
_LINES_SHOWN = 20
_NO_ANSWER = ("agent_never_ran", "outcome_unknown")
_RETURN_CALLS = "Have the function return a list of its new messages, with each tool call and its result."


class Finding(AuditFinding):
    """What an audit found of one rule in one conversation.

    `conversation` and `rule` are ids. `status` is `Fail`, `Unable to Verify` or, for a proposed rule, `Review`.
    `evidence` quotes the conversation, and `detail` says what the agent did or why Rook cannot tell.
    """

    __slots__ = ()


class Verdict(verdict.Verdict):
    """How one scenario, or one recorded conversation, came out. Printing it tells its story."""

    accepted: bool = False
    """It failed, and the workspace marks that failure as known."""
    _record: Callable[[], Record | None] = PrivateAttr()
    _background: Background = PrivateAttr()

    @property
    def passed(self) -> bool:
        """Whether the status is Pass. Unable to Verify is not."""
        return self.status is Status.PASS

    @property
    def record(self) -> Record:
        """The conversation that the verdict is about, with every message and call, and with secrets masked."""
        return self._record() or Record(scenario_id=self.scenario_id)

    def story(self, *, everything: bool = False) -> str:
        """What happened, and why. Without `everything`, long texts and passed checks are left out."""
        return plain(story_of(self, self._record(), None, self._background), everything=everything)

    def __str__(self) -> str:
        return self.story()

    def __repr__(self) -> str:
        said = one_line(self.title if self.passed else self.summary, 100)
        return printable(f"<Verdict {self.scenario_id} {self.status}: {said}>")

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))


class Report(report.Report):
    """The result of a run or an audit. Printing it tells the stories of its failures.

    It is true when `ok` is, and `report["SC-001"]` is the verdict with that id. Its other fields are those of
    `report` in the output of `rook run --json`.
    """

    verdicts: list[Verdict] = Field(default_factory=list)
    """In the order that the scenarios or conversations were given. `left_out` says why a scenario has none."""
    findings: list[Finding] = Field(default_factory=list)
    """For an audit, each rule that a conversation broke or could not be shown to keep."""
    problem: str | None = None
    """Why the result cannot be trusted: the agent was down, a function raised, or too little was read or decided."""
    notes: list[str] = Field(default_factory=list)
    """Warnings, and what Rook had to assume."""

    @property
    def failures(self) -> list[Verdict]:
        """The verdicts that are Fail, less the accepted ones."""
        return [found for found in self.verdicts if found.status is Status.FAIL and not found.accepted]

    @property
    def ok(self) -> bool:
        """Whether there is no failure, and no `problem`."""
        return self.problem is None and not self.failures

    def assert_ok(self, *, strict: bool = False) -> None:
        """Raise AssertionError, with the stories of the failures, unless the report is `ok`.

        With `strict`, it also fails if a scenario is Unable to Verify, could not run, or passed with a check or a rule
        that could not be verified.
        """
        __tracebackhide__ = True
        undecided = self.totals.unverifiable or self.totals.unrunnable or self.totals.not_run
        if not self.ok or (strict and (undecided or self._gaps())):
            raise AssertionError(str(self))

    def __bool__(self) -> bool:
        return self.ok

    def __getitem__(self, scenario_id: str) -> Verdict:
        for found in self.verdicts:
            if found.scenario_id == scenario_id:
                return found
        why = next((left.reason for left in self.left_out if left.scenario_id == scenario_id), None)
        raise KeyError(f"{scenario_id} has no verdict{f': {why}' if why else ''}")

    def __repr__(self) -> str:
        return f"<Report of {self._tally()}{f'. {one_line(self.problem, 200)}' if self.problem else ''}>"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def __str__(self) -> str:
        failures = self.failures
        stories = [f"{_heading(found)}\n{found.story()}" for found in failures[:_STORIES_SHOWN]]
        unverified = [found for found in self.verdicts if found.status is Status.UNVERIFIED]
        if lost := next((found for found in unverified if found.unverifiable_reason in _NO_ANSWER), None):
            stories.append(f"{_heading(lost)}\n{lost.story()}")  # It may hold a traceback.
        untested = f"Nothing put these rules to the test: {', '.join(self.untested_rules)}."
        lines = [
            *_some(f"✗ {found.scenario_id} {found.summary}" for found in failures[_STORIES_SHOWN:]),
            *_some(f"? {found.scenario_id} {_open_question(found)}" for found in unverified if found is not lost),
            *_some(f"? {gap}" for gap in self._gaps()),
            *_some(f"- {left.scenario_id} was not run: {left.reason}" for left in self.left_out),
            *_some(f"! {review.achieved} (The rule `{review.rule}` is only proposed.)" for review in self.review),
            *_some([*self.notes, *([untested] if self.untested_rules else [])]),
        ]
        opening = "\n".join(filter(None, (f"{self._tally()}.", self.problem)))
        return "\n\n".join(filter(None, (opening, *stories, "\n".join(lines))))

    def _gaps(self) -> list[str]:
        """What went unchecked in the scenarios that passed."""
        return list(dict.fromkeys(gap for found in self.verdicts if found.passed for gap in found.gaps))

    def _tally(self) -> str:
        totals = self.totals
        counts = {"passed": totals.passed, "failed": totals.failed, "unable to verify": totals.unverifiable}
        counts["not run"] = totals.not_run + totals.unrunnable
        told = ", ".join(f"{number:,} {word}" for word, number in counts.items() if number)
        return plural(totals.scenarios, totals.noun) + (f": {told}" if told else "")


def _report(results: Results, verdicts: list[Verdict], problem: RookError | None, notes: Iterable[str]) -> Report:
    for found in verdicts:
        found.accepted = results.accepted(found.scenario_id)
    return Report.model_construct(
        **dict(results.report),
        verdicts=verdicts,
        findings=[Finding(*finding) for finding in results.audit.findings] if results.audit else [],
        problem=worded(problem.message, problem.next_step) if problem else None,
        notes=list(dict.fromkeys(notes)),
    )


def _heading(found: Verdict) -> str:
    return printable(f"{found.scenario_id}  {one_line(found.title, 100)}")


def _open_question(found: Verdict) -> str:
    """Why it is Unable to Verify, and what would settle it."""
    result = next((result for result in found.criteria if result.status is Status.UNVERIFIED), None)
    fix = result.fix if result else ""
    return f"{found.summary.rstrip('.')}. {'' if fix in found.summary else fix}"


def _some(lines: Iterable[str]) -> list[str]:
    every = list(lines)
    more = [f"… and {len(every) - _LINES_SHOWN:,} more."] if every[_LINES_SHOWN:] else []
    return [*(printable(one_line(line, 600)) for line in every[:_LINES_SHOWN]), *more]


def _verdict(stored: verdict.Verdict, record: Callable[[], Record | None], background: Background) -> Verdict:
    found = Verdict.model_construct(**dict(stored))
    found._record, found._background = record, background
    for result in found.criteria:
        result.fix, result.next_step = worded(result.fix, result.next_step), None
    return found


def advise_for_a_function(report: Report) -> None:
    """The judge's advice on unseen calls is about a profile, and a function has none."""
    for found in report.verdicts:
        found.gaps = [gap.replace(SEE_CALLS, _RETURN_CALLS) for gap in found.gaps]
        for result in found.criteria:
            result.fix = result.fix.replace(SEE_CALLS, _RETURN_CALLS)


def crashes_in(report: Report) -> str | None:
    """An exception in the function under test must fail a test, even where no check looks for one."""
    undecided = (found for found in report.verdicts if found.status is Status.UNVERIFIED)
    crashes = [(found.scenario_id, turn.failure) for found in undecided if (turn := crash(found.record))]
    if not crashes:
        return None
    first, failure = crashes[0]
    said = f" {failure.message.rstrip('.')}." if failure else ""
    return f"The function crashed in {plural(len(crashes), 'scenario')}, first in {first}.{said}"


def broken_checks_in(report: Report) -> str | None:
    """A bug in a check must fail the test that holds it, as a bug in the test itself would."""
    results = ((found.scenario_id, result) for found in report.verdicts for result in found.criteria)
    broken = [(scenario_id, result) for scenario_id, result in results if result.fix == FIX_THE_FUNCTION]
    if not broken:
        return None
    first, result = broken[0]
    return f"{plural(len(broken), 'check')} in Python did not work, first in {first}: {result.achieved.rstrip('.')}."


def _itself(record: Record | None) -> Record | None:
    return record


def report_of_run(
    results: Results, order: Iterable[str], background: Background, problem: RookError | None, notes: Iterable[str]
) -> Report:
    """It holds all that it needs, since the run's folder may be about to go."""
    store: RunStore = results.stores[0]
    verdicts = [
        _verdict(stored, partial(_itself, store.record(stored.scenario_id, stored.attempt)), background)
        for stored in filter(None, map(store.verdict, order))
    ]
    return _report(results, verdicts, problem, notes)


def _unpacked(packed: PackedConversation, background: Background) -> Record:
    record = packed.record()
    if agent := background.agent:
        record.tools, record.fails_when = {tool.full_name: tool.write for tool in agent.tools}, agent.fails_when
    return record


def report_of_audit(results: Results, background: Background, problem: RookError | None, notes: list[str]) -> Report:
    """The conversations stay compressed until one is asked for."""
    store = AuditStore(results.stores[0].dir)
    packed = {conversation.id: conversation for conversation in store.conversations()}
    verdicts = [
        _verdict(stored, partial(_unpacked, packed[stored.scenario_id], background), background)
        for stored in store.verdicts()
    ]
    return _report(results, verdicts, problem, notes)
