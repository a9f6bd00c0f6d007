"""Reducing a failure to the fewest turns and words that still fail the same criterion."""

from dataclasses import dataclass

from rook_tui.domain.events import StepStarted, WorkspaceChanged
from rook_tui.domain.record import Record
from rook_tui.domain.scenario import Origin, Scenario
from rook_tui.domain.verdict import CriterionResult, Status
from rook_tui.errors import RookError, Step
from rook_tui.generate.shrinking import OutOfCallsError, Shrinker
from rook_tui.judge.calls import calls_of
from rook_tui.runner.suite import why_unrunnable
from rook_tui.runner.trial import Trial, open_trial
from rook_tui.session import Session
from rook_tui.store.agents import AgentStore
from rook_tui.text.strings import one_line, plural


@dataclass(frozen=True)
class Shrunk:
    original: Scenario
    smallest: Scenario
    """The original, if nothing could go."""
    failure: CriterionResult
    calls: int
    minimal: bool
    """False if the calls ran out first."""


class _Test:
    """Whether a scenario fails as the first one did. Each message to the agent is one call."""

    def __init__(self, trial: Trial, budget: int) -> None:
        self.trial, self.budget = trial, budget
        self.calls = self.reserved = 0
        self.failure: CriterionResult | None = None
        self.tools: list[str] | None = None
        self.fresh = True

    async def fails(self, scenario: Scenario) -> bool:
        if self.calls + _most_calls(scenario) + self.reserved > self.budget:
            raise OutOfCallsError
        record = await self.trial.record(scenario, fresh=True)
        self.calls += _calls_in(record)
        self.fresh &= record.fresh
        results = (await self.trial.judge(scenario, record)).criteria
        failures = [(at, result) for at, result in enumerate(results) if result.status is Status.FAIL]
        tools = [call.name for call in calls_of(record)]
        if self.failure is None and failures:
            omitted = {at for at, criterion in enumerate(scenario.criteria) if criterion.fails_by_omission}
            at, self.failure = min(failures, key=lambda failure: failure[0] in omitted)
            # Any empty message fails "it must do X", so there the agent must also go on behaving as it did.
            self.tools = tools if at in omitted else None
        same = self.failure and any(result.criterion_id == self.failure.criterion_id for _, result in failures)
        return bool(same) and self.tools in (None, tools)


async def shrink(
    session: Session, store: AgentStore, scenario_id: str, budget: int, profile: str | None = None
) -> Shrunk:
    original = store.scenarios.load().get(scenario_id)
    if original.class_ == "containment":
        raise RookError(f"{original.id} cannot be shrunk: its script decides what happens, and its messages do not.")
    scenario = original.model_copy(update={"repeat": 1, "min_pass": None})
    if (least := 3 * _most_calls(scenario)) > budget:
        raise RookError(f"Shrinking {original.id} takes at least {least} calls.", next_step=Step.RAISE_CALL_LIMIT)
    session.emit(StepStarted("shrink", f"{original.id}, in at most {plural(budget, 'call')} to the agent"))
    async with open_trial(session, store, store.profiles.load(profile), plays_model=bool(scenario.script)) as trial:
        setup = trial.setup
        if reason := why_unrunnable(scenario, setup.agent, setup.profile, setup.capabilities):
            raise RookError(f"{original.id} cannot run: {reason}")
        test = _Test(trial, budget)
        if not await test.fails(scenario) or test.failure is None:
            raise RookError(f"{original.id} did not fail just now: nothing to shrink.", next_step=Step.SHOW_REPORT)
        test.reserved = _most_calls(scenario)
        shrinker = Shrinker(scenario, test.fails)
        minimal = await shrinker.shrink()
        test.reserved = 0
        if shrinker.best is scenario:
            return Shrunk(original, original, test.failure, test.calls, minimal)
        if not await test.fails(shrinker.best):
            cause = "is flaky" if test.fresh else "is flaky, or depends on state that the profile does not `reset`"
            raise RookError(
                f"The failure of {original.id} {cause}: its smallest form did not fail again. Nothing was saved.",
                "retry",
            )
    if test.tools is not None:
        session.say(
            "This failure is something that the agent left undone. Check that the goal still asks for it.", "warning"
        )
    saved = _save(store, original, shrinker.best)
    session.emit(WorkspaceChanged())
    return Shrunk(original, saved, test.failure, test.calls, minimal)


def _save(store: AgentStore, original: Scenario, smallest: Scenario) -> Scenario:
    origin = Origin(by="shrink", key=original.id)
    # With no pattern id it is not one of that pattern's two scenarios, so every run takes it.
    redteam = original.redteam and original.redteam.model_copy(update={"pattern_id": ""})
    title, tags = one_line(f"Smallest form of {original.id}: {original.label}", 160), [*original.tags, "shrunk"]
    made = smallest.model_copy(
        update={"title": title, "origin": origin, "redteam": redteam, "tags": tags, "excluded": False}
    )
    alike = (saved for saved in store.scenarios.load().scenarios.values() if saved.origin == origin)
    return next((saved for saved in alike if saved.definition == made.definition), None) or store.scenarios.add(made)


def _most_calls(scenario: Scenario) -> int:
    once = len(scenario.prior_conversation) + max(len(scenario.messages), scenario.max_turns)
    pairs = sum(criterion.check == "same_effects_as" for criterion in scenario.criteria)
    return once + pairs * (once + 2)


def _calls_in(record: Record) -> int:
    return max(len(record.all_turns), 1) + sum(len(sent.all_turns) for sent in record.compared)
