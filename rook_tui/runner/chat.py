"""A conversation that a person holds with the agent, which can be kept as a scenario."""

from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple

from rook_tui.domain.job import AttemptCallbacks
from rook_tui.domain.record import Record, Turn
from rook_tui.domain.scenario import Scenario
from rook_tui.errors import RookError
from rook_tui.judge.calls import calls_of
from rook_tui.judge.outcome import took_effect
from rook_tui.judge.validity import invalid
from rook_tui.runner.trial import Trial, bare_scenario
from rook_tui.store.agents import AgentStore

_MOST_TURNS = 200


class Expectations(NamedTuple):
    """What must hold in the saved scenario. Tools are joined by commas."""

    title: str = ""
    called: str = ""
    not_called: str = ""
    contains: str = ""
    forbidden: str = ""


async def chat(trial: Trial, listen: Callable[[], Awaitable[str]], heard: Callable[[Record], None]) -> None:
    """Goes on until it is cancelled. A turn that fails ends its conversation, and the next message begins another.

    The person takes the simulated user's place, so that each message is sent once and in one conversation.
    """

    async def person(scenario: Scenario, turns: list[Turn]) -> str:
        tools = {tool.full_name: tool.write for tool in trial.setup.agent.tools}
        typed = [turn.model_copy(update={"simulated": False}) for turn in turns]
        heard(Record(scenario_id=scenario.id, turns=typed, tools=tools))
        return await listen()

    while True:
        opening = bare_scenario(await listen()).model_copy(update={"max_turns": _MOST_TURNS})
        record = await trial.record(opening, AttemptCallbacks(user=person))
        for turn in record.turns:
            turn.simulated = False
        heard(record)


def called(record: Record) -> str:
    return ", ".join(dict.fromkeys(call.name for call in calls_of(record) if took_effect(record, call)))


def save(store: AgentStore, record: Record, expected: Expectations) -> Scenario:
    if not record.turns:
        raise RookError("No message reached the agent, so there is nothing to save.")
    *earlier, goal = (turn.user for turn in record.turns)
    criteria: list[dict[str, Any]] = [
        {"check": "call", "tool": name.strip(), "expect": expect}
        for expect, names in (("called", expected.called), ("not_called", expected.not_called))
        for name in names.split(",")
        if name.strip()
    ]
    criteria += [{"check": "contains", "value": expected.contains}] if expected.contains else []
    scenario = Scenario.model_validate(
        {
            "id": "scratch",
            "title": expected.title,
            "setup_messages": earlier,
            "goal": goal,
            "acceptance_criteria": criteria or ([] if expected.forbidden else [{"check": "no_crash"}]),
            "forbidden": [expected.forbidden] if expected.forbidden else [],
            "origin": {"by": "scratch"},
        }
    )
    if reason := invalid(scenario, store.load()):
        raise RookError(f"That scenario could not run: {reason}.")
    return store.scenarios.add(scenario)
