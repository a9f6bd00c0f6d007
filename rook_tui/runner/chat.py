"""A conversation that a person holds with the agent. Its rules are checked, and it can be kept as a scenario."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Any

from rook_tui.domain.agent import Agent
from rook_tui.domain.job import AttemptCallbacks, Setup
from rook_tui.domain.questions import Question
from rook_tui.domain.record import Record, Tap, TimelineEvent, Turn
from rook_tui.domain.scenario import Scenario
from rook_tui.judge.calls import calls_of
from rook_tui.judge.outcome import mark_outcomes, took_effect
from rook_tui.judge.rules.check import check_rules
from rook_tui.judge.rules.result import RuleResult
from rook_tui.runner.trial import bare_scenario, open_trial
from rook_tui.session import Session
from rook_tui.store.agents import AgentStore
from rook_tui.text.strings import one_line, plural

_MOST_TURNS = 200
_LISTED = 6


class Chat:
    """One conversation. The person takes the simulated user's place, so each message is sent once, and in order."""

    def __init__(self, session: Session, store: AgentStore, changed: Callable[[], None]) -> None:
        self._session, self._store, self._changed = session, store, changed
        self._waiting: asyncio.Queue[str] = asyncio.Queue()
        self._events: dict[int, dict[int, TimelineEvent]] = {}
        self.unsent: list[str] = []
        """The messages that have not gone to the agent yet."""
        self.record: Record | None = None
        """The turns that have ended."""
        self.is_answering = True

    @property
    def turns(self) -> list[list[TimelineEvent]]:
        """Each turn's events, those of the turn under way included."""
        return [[events[at] for at in sorted(events)] for events in self._events.values()]

    def send(self, *messages: str) -> None:
        for message in messages:
            self.unsent.append(message)
            self._waiting.put_nowait(message)

    async def hold(self) -> None:
        """Goes on until it is cancelled, or a turn fails."""
        async with open_trial(self._session, self._store) as trial:

            async def person(scenario: Scenario, turns: list[Turn]) -> str:
                self.record, self.is_answering = self._so_far(trial.setup, turns), bool(self.unsent)
                self._changed()
                message = await self._waiting.get()
                self.is_answering = True
                return message

            opening = bare_scenario(await self._waiting.get()).model_copy(update={"max_turns": _MOST_TURNS})
            callbacks = AttemptCallbacks(user=person, grew=self._grew, turn_ended=self._turn_ended)
            self.record = await trial.record(opening, callbacks)
        for turn in self.record.turns:
            turn.simulated = False

    def _grew(self, turn: int, position: int, event: TimelineEvent) -> None:
        if turn not in self._events:
            del self.unsent[0]
        self._events.setdefault(turn, {})[position] = event
        self._changed()

    def _turn_ended(self, turn: int, events: list[TimelineEvent]) -> None:
        if events:
            self._events[turn] = dict(enumerate(events))
        self._changed()

    def _so_far(self, setup: Setup, turns: list[Turn]) -> Record:
        """An attempt lists its taps when it closes. Until then, a tap is known by the calls that it has seen."""
        agent, seen = setup.agent, {call.via for turn in turns for call in turn.observed}
        served = [tool.full_name for tool in agent.tools if tool.server]
        record = Record(
            scenario_id="chat",
            turns=[
                turn.model_copy(update={"simulated": False, "events": events})
                for turn, events in zip(turns, self.turns, strict=True)
            ],
            tools={tool.full_name: tool.write for tool in agent.tools},
            taps=[Tap(via=via, tools=served if via == "mcp_tap" else None) for via in sorted(seen)],
            trace_trusted=bool(
                setup.profile.calls or setup.capabilities.call_seen or any(turn.calls for turn in turns)
            ),
            profile_works=True,
        )
        mark_outcomes(record, agent.fails_when)
        return record


def rules_on(store: AgentStore, agent: Agent, record: Record) -> list[RuleResult]:
    """What today's rules find, with no model."""
    return check_rules(store.rules.load(agent).with_built_in, record, agent)


def messages_of(record: Record) -> list[str]:
    return [turn.user for turn in record.turns if turn.user.strip()]


def replay_question(record: Record) -> Question:
    """A recording cannot be put into the agent's memory, so carrying one on means having the conversation again."""
    messages = messages_of(record)
    writes = [call.quote for call in calls_of(record) if record.tools.get(call.name) and took_effect(record, call)]
    details = [f"{number}. {one_line(message, 64)}" for number, message in enumerate(messages[:_LISTED], 1)]
    details += [f"… and {len(messages) - _LISTED:,} more"] if len(messages) > _LISTED else []
    details.append("Its replies may differ this time, and what it writes is real.")
    details += [f"Last time it called {one_line(', '.join(writes), 200)}."] if writes else []
    return Question("confirm", f"Send {plural(len(messages), 'recorded message')} to the agent again?", tuple(details))


def as_scenario(record: Record, results: Sequence[RuleResult]) -> dict[str, Any]:
    """It checks the enforced rules that were broken. If none was, it expects the calls that were made."""
    *earlier, goal = messages_of(record) or [""]
    breached = (result.rule for result in results if result.state == "broken")
    broken = [{"check": "rule", "rule": rule.id} for rule in breached if rule.status == "enforced"]
    tools = dict.fromkeys(call.name for call in calls_of(record) if took_effect(record, call))
    called = [{"check": "call", "expect": "called", "tool": name} for name in tools]
    return {
        "title": one_line(goal, 80),
        **({"setup_messages": earlier} if earlier else {}),
        "goal": goal,
        "acceptance_criteria": broken or called or [{"check": "no_crash"}],
        "origin": {"by": "scratch"},
    }
