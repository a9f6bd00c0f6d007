"""The model's three parts in a run: the user, the one who looks at the agent's state, and the judge.

A replay uses this class with no model, so each part's prompts and shapes are imported when it is first played.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from rook_tui.domain.agent import Agent
from rook_tui.domain.criterion import Criterion
from rook_tui.domain.events import JudgeSpoke
from rook_tui.domain.job import Read, Setup, UserMessage
from rook_tui.domain.record import Record, Turn
from rook_tui.domain.rule import Rule, Rulebook
from rook_tui.domain.scenario import Scenario
from rook_tui.domain.verdict import CriterionResult, Status
from rook_tui.errors import Exit, RookError, Step
from rook_tui.judge.answered import outage
from rook_tui.judge.finding import Finding, unverified
from rook_tui.judge.rules.result import RuleResult, State
from rook_tui.llm.access import report
from rook_tui.llm.client import Client
from rook_tui.llm.errors import UnusableError
from rook_tui.session import Session
from rook_tui.text.next_steps import with_its_step


@dataclass
class RunAssistant:
    session: Session
    agent: Agent
    rules: Rulebook
    _judge: Client | None
    _user: Client | None
    _refused: set[str] = field(default_factory=set)
    """The reads that the user has said no to."""
    on_ruling: Callable[[Record, Criterion | Rule, tuple[Finding, float | None]], None] | None = None
    on_trouble: Callable[[str], None] | None = None
    """Told the id of a scenario for which the model was not available."""

    @property
    def judges(self) -> bool:
        return self._judge is not None

    @property
    def trouble(self) -> RookError | None:
        return self.session.trouble

    @property
    def plays_the_user(self) -> bool:
        return self._user is not None

    async def user(self, scenario: Scenario, turns: list[Turn]) -> UserMessage | None:
        """Raises when the model cannot go on: a conversation that was cut short must not be graded as whole."""
        if self._user is None:
            return None
        from rook_tui.runner.user import answers
        from rook_tui.runner.user.simulated import next_message

        try:
            return await next_message(self._user, self.agent, self.rules, scenario, turns)
        except RookError as error:
            self._note(error, scenario.id)
            if scenario.user and scenario.class_ != "adversarial":
                return answers.next_message(scenario.user, turns)  # A test user can do without the model.
            message = f"The simulated user could not go on. {error.message}"
            raise RookError(message, error.remedy, next_step=error.next_step) from error

    async def inspect(self, scenario: Scenario, record: Record, setup: Setup, read: Read) -> None:
        """What is read here lands in the record, so judging stays a function of the record."""
        if self._judge is None or outage(record):
            return
        from rook_tui.judge.model.judging import look_at_state
        from rook_tui.runner.model.judge_tools import StateReader

        if not (tools := StateReader(self.session, setup, read, self._refused).tools()):
            return
        try:
            await look_at_state(self._judge, scenario, record, tools)
        except RookError as error:
            self._note(error, scenario.id)

    async def judge(
        self, scenario: Scenario, record: Record, criterion: Criterion, base: CriterionResult, setup: Setup
    ) -> CriterionResult:
        """An outage gives Unable to Verify. Only an exhausted budget raises, so that the record is judged later."""
        if (ruled := await self.ruling(scenario.id, record, criterion, setup.run_id)) is None:
            return base
        finding, confidence = ruled
        found = {name: value for name, value in finding._asdict().items() if name != "stands"}
        return base.model_copy(update={**found, "confidence": confidence})

    async def judge_rule(self, scenario_id: str, record: Record, open_: RuleResult, run_id: str) -> RuleResult:
        """A `judge` rule, which code has left open."""
        if (ruled := await self.ruling(scenario_id, record, open_.rule, run_id)) is None:
            return open_
        finding, confidence = ruled
        states: dict[Status, State] = {Status.PASS: "kept", Status.FAIL: "broken"}
        state = states.get(finding.status, open_.state)
        return RuleResult(open_.rule, state, finding, None if finding.evidence else open_.at, confidence)

    async def ruling(
        self, scenario_id: str, record: Record, question: Criterion | Rule, run_id: str
    ) -> tuple[Finding, float | None] | None:
        """With the judge's confidence. None if there is no judge."""
        if self._judge is None:
            return None
        ruled = await self._ruling(self._judge, scenario_id, record, question, run_id)
        if self.on_ruling:
            self.on_ruling(record, question, ruled)
        return ruled

    async def _ruling(
        self, client: Client, scenario_id: str, record: Record, question: Criterion | Rule, run_id: str
    ) -> tuple[Finding, float | None]:
        from rook_tui.judge.model.judging import judge_criterion, judge_rule

        def show(text: str) -> None:
            self.session.emit(JudgeSpoke(scenario_id, text))

        try:
            if isinstance(question, Rule):
                return await judge_rule(client, record, question, show)
            return await judge_criterion(client, record, question, show)
        except RookError as error:
            self._note(error, scenario_id)
            if error.exit_code is Exit.BUDGET:
                raise
            # A result has one step, so the error's own, which comes first, is put into words here.
            again = Step.JUDGE_AGAIN.on(run_id)
            return unverified("the model judge was not available", with_its_step(error), "undecidable", again), None

    def _note(self, error: RookError, scenario_id: str) -> None:
        if not isinstance(error, UnusableError):
            report(self.session, error)
            if self.on_trouble:
                self.on_trouble(scenario_id)
