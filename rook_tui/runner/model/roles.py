"""The model's three parts in a run: the user, the one who looks at the agent's state, and the judge."""

from dataclasses import dataclass, field

from rook_tui.domain.agent import Agent
from rook_tui.domain.criterion import Criterion
from rook_tui.domain.events import JudgeSpoke
from rook_tui.domain.job import Read, Setup
from rook_tui.domain.record import Record, Turn
from rook_tui.domain.scenario import Scenario
from rook_tui.domain.verdict import CriterionResult
from rook_tui.errors import Exit, RookError, Step
from rook_tui.generate.model.user import next_message
from rook_tui.judge.answered import outage
from rook_tui.judge.finding import unverified
from rook_tui.judge.model.judging import judge_criterion, look_at_state
from rook_tui.llm.access import report
from rook_tui.llm.client import Client
from rook_tui.llm.errors import UnusableError
from rook_tui.runner.model.judge_tools import Reader
from rook_tui.session import Session
from rook_tui.text.next_steps import explained


@dataclass
class RunAssistant:
    session: Session
    agent: Agent
    _judge: Client | None
    _user: Client | None
    _refused: set[str] = field(default_factory=set)
    """The reads that the user has said no to."""

    @property
    def trouble(self) -> RookError | None:
        return self.session.trouble

    async def user(self, scenario: Scenario, turns: list[Turn]) -> str | None:
        """Raises when the model cannot go on: a conversation that was cut short must not be graded as whole."""
        if self._user is None:
            return None
        try:
            return await next_message(self._user, self.agent, scenario, turns)
        except RookError as error:
            self._note(error)
            message = f"The simulated user could not go on. {error.message}"
            raise RookError(message, error.remedy, next_step=error.next_step) from error

    async def inspect(self, scenario: Scenario, record: Record, setup: Setup, read: Read) -> None:
        """What is read here lands in the record, so judging stays a function of the record."""
        tools = Reader(self.session, setup, read, self._refused).tools()
        if self._judge is None or not tools or outage(record):
            return
        try:
            await look_at_state(self._judge, scenario, record, tools)
        except RookError as error:
            self._note(error)

    async def judge(
        self, scenario: Scenario, record: Record, criterion: Criterion, base: CriterionResult, setup: Setup
    ) -> CriterionResult:
        """An outage gives Unable to Verify. Only an exhausted budget raises, so that the record is judged later."""
        if self._judge is None:
            return base
        confidence = None
        try:
            finding, confidence = await judge_criterion(
                self._judge, record, criterion, lambda text: self.session.emit(JudgeSpoke(scenario.id, text))
            )
        except RookError as error:
            self._note(error)
            if error.exit_code is Exit.BUDGET:
                raise
            # A result has one step, so the error's own, which comes first, is put into words here.
            again = Step.JUDGE_AGAIN.on(setup.run_id)
            finding = unverified("the model judge was not available", explained(error), "undecidable", again)
        found = {name: value for name, value in finding._asdict().items() if name != "stands"}
        return base.model_copy(update={**found, "confidence": confidence})

    def _note(self, error: RookError) -> None:
        if not isinstance(error, UnusableError):
            report(self.session, error)
