"""The one run behind all of pytest's scenario items. It goes on in the background, and each item waits for its part."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Literal, NamedTuple

from rook_tui.api.front_end import Background, Nobody, worded
from rook_tui.api.runs import problem_of
from rook_tui.api.stores import GivenAgent, OneAgentWorkspace
from rook_tui.domain.events import Event, Notice, RunStarted, VerdictSaved
from rook_tui.domain.options import Options
from rook_tui.domain.run import Run
from rook_tui.domain.verdict import Status, Verdict
from rook_tui.errors import RookError, Step
from rook_tui.report.finishing import with_triage
from rook_tui.report.results import Results
from rook_tui.report.story import building as story_building
from rook_tui.report.story.text import plain
from rook_tui.report.triage import standings
from rook_tui.runner import run as runner
from rook_tui.runner.request import RunRequest
from rook_tui.session import Control, Session
from rook_tui.store.agents import AgentStore
from rook_tui.store.home import Home
from rook_tui.store.runs import RunStore
from rook_tui.store.scenarios import Suite
from rook_tui.text.strings import one_line, printable

FLAGS = {
    Step.ANSWER_YES: "Pass `--rook-yes` to allow it, or run `rook run` at a terminal and answer “always”.",
    Step.ALLOW_CALL: "Allow it with `--rook-allow={0}`.",
    Step.PICK_AGENT: "Name one with `--rook-agent`: {0}.",
    Step.WORK_OFFLINE: "`--rook-offline` uses no model.",
    Step.RETRY_OR_WORK_OFFLINE: "Try again later, or pass `--rook-offline`.",
    Step.UNSET_KEY: "Unset it, or pass `--rook-offline`, to use no model.",
    Step.LOWER_MIN_DECIDED: "`-rs` says what is missing; `--rook-min-decided PERCENT` sets the limit.",
    Step.SHOW_WHAT_IS_MISSING: "`-rs` says what is missing.",
}


class Outcome(NamedTuple):
    """How a scenario came out, in pytest's terms."""

    kind: Literal["passed", "failed", "xfailed", "skipped"]
    message: str = ""
    seconds: float = 0


class SuiteRun:
    def __init__(
        self, store: AgentStore, suite: Suite, ids: Sequence[str], request: RunRequest, options: Options
    ) -> None:
        """`ids` are the scenarios that pytest has selected, in its order."""
        # The urgent scenarios run in the suite's own order, so that is made pytest's.
        ordered = replace(suite, scenarios={name: suite.scenarios[name] for name in (*ids, *suite.scenarios)})
        self._store = GivenAgent(store.dir, store.root, suite=ordered)
        self._request, self._options = replace(request, first=ids), options
        self._changed = threading.Condition()
        self._verdicts: dict[str, Verdict] = {}
        self.run: Run | None = None
        self.notes: list[str] = []

    def start(self, min_decided: float | None) -> None:
        self._background = Background(lambda control: self._carry_out(control, min_decided))
        self._background.done.add_done_callback(lambda _: self._wake())

    async def _carry_out(self, control: Control, min_decided: float | None) -> RookError | None:
        assert self._store.root is not None
        workspace = OneAgentWorkspace(self._store.root, self._store)
        session = Session(
            workspace, Home.find(), self._hear, Nobody(), self._options, control, follows_conversations=False
        )
        try:
            store, run_store, run, report = await runner.run(session, self._request)
            return problem_of(session, with_triage(store, Results(run, report, [run_store])), min_decided)
        except RookError as error:
            return error

    def _hear(self, event: Event) -> None:
        match event:
            # A plain notice before the first verdict only says what is about to happen.
            case Notice(text, level, next_step) if (
                level == "warning" or next_step or (level == "info" and self._verdicts)
            ):
                self.notes.append(worded(text, next_step, FLAGS))
            case RunStarted(run):
                self.run = run
            case VerdictSaved(_, verdict):
                self._verdicts[verdict.scenario_id] = verdict
        if isinstance(event, RunStarted | VerdictSaved):
            self._wake()

    def _wake(self) -> None:
        with self._changed:
            self._changed.notify_all()

    def outcome(self, scenario_id: str) -> Outcome:
        """Waits for the verdict, or until it is clear that there will be none."""

        def is_settled() -> bool:
            return scenario_id in self._verdicts or bool(
                self._why_left_out(scenario_id) or self._background.done.done()
            )

        with self._changed:
            self._changed.wait_for(is_settled)
        if verdict := self._verdicts.get(scenario_id):
            return self._outcome_of(verdict)
        why = self._why_left_out(scenario_id) or ("the run ended first" if self.run else "the run could not start")
        return Outcome("skipped", printable(f"Not run: {why.rstrip('.')}."))

    def _why_left_out(self, scenario_id: str) -> str | None:
        return self._left_out.get(scenario_id) if self.run else None

    @cached_property
    def _left_out(self) -> dict[str, str]:
        assert self.run is not None
        return {left.scenario_id: left.reason for left in self.run.left_out}

    @cached_property
    def _run_store(self) -> RunStore:
        assert self.run is not None
        return RunStore(self._store.runs.dir / self.run.id)

    @cached_property
    def _told_against(self) -> story_building.Background:
        return story_building.Background.of(self._store, self._run_store)

    def _outcome_of(self, verdict: Verdict) -> Outcome:
        seconds = verdict.latency_ms / 1000
        if verdict.status is Status.PASS:
            return Outcome("passed", "", seconds)
        record = self._run_store.record(verdict.scenario_id, verdict.attempt)
        story = story_building.story_of(verdict, record, None, self._told_against)
        if verdict.status is Status.UNVERIFIED:
            return Outcome("skipped", one_line(f"Unable to Verify: {story.headline} {story.advice}", 1000), seconds)
        standing = standings(self._store, [verdict]).get(verdict.scenario_id)
        if standing and standing.state == "accepted":
            return Outcome("xfailed", printable(f"Accepted failure: {standing.mark.note or story.headline}"), seconds)
        return Outcome("failed", plain(story), seconds)

    def finish(self) -> str | None:
        """Waits for the run to end and the agent to stop. Returns why the run cannot be trusted."""
        problem = self._background.result()
        return printable(worded(problem.message, problem.next_step, FLAGS)) if problem else None

    def stop(self) -> None:
        """Give up the attempts under way. The finished verdicts are kept."""
        self._background.stop()
        self._background.done.exception()
