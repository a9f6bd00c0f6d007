"""Keeping what passes between an agent and its real model in one conversation."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from time import perf_counter

from rook_tui.domain.job import SimulatedUser, UserMessage
from rook_tui.domain.record import Record, Turn
from rook_tui.domain.recording import Conversation, Exchange, Instructions, ModelAnswer, StateRead, UserTurn
from rook_tui.domain.scenario import Scenario
from rook_tui.domain.stand_in import Forward, ModelRequest, RawAnswer, StandIn, StandInAnswer, Surroundings
from rook_tui.judge.answered import crash
from rook_tui.runner.replay.answers import kept, masked, outage_in
from rook_tui.runner.replay.redaction import Redactor
from rook_tui.runner.replay.requests import Asked, RequestReader, canonical


@dataclass
class _Heard:
    request: ModelRequest
    asked: Asked
    turn: int
    began: float
    ended: float | None = None
    answer: ModelAnswer | None = None
    outage: str | None = None


class Listener(StandIn):
    def __init__(self, redactor: Redactor, user: SimulatedUser | None) -> None:
        self.redactor, self._user = redactor, user
        self._reader = RequestReader(redactor)
        self._turn: Callable[[], int] = lambda: 0
        self._heard: list[_Heard] = []
        self._user_turns: list[UserTurn] = []
        self._crashed = self._is_over = False
        self.reads: list[StateRead] = []

    def enter(self, surroundings: Surroundings) -> None:
        self.redactor.enter(surroundings)
        self._turn = surroundings.turn

    def answer(self, request: ModelRequest) -> StandInAnswer:
        self._hear(request)
        return Forward()

    def answer_other(self, request: ModelRequest) -> Forward:
        # The list of an account's models is the account's business, and the tap can make one up.
        if not (request.method == "GET" and "/models" in request.path):
            self._hear(request)
        return Forward()

    def _hear(self, request: ModelRequest) -> None:
        if not self._is_over:
            self._heard.append(_Heard(request, self._reader.read(request), self._turn() + 1, perf_counter()))

    def forwarded(self, request: ModelRequest, answer: RawAnswer) -> None:
        heard = next((heard for heard in reversed(self._heard) if heard.request is request), None)
        if heard is None or self._is_over:
            return
        found = kept(request, answer)
        heard.ended, heard.outage = perf_counter(), outage_in(request, found)
        if found.complete or found.events:
            self._reader.answered(heard.asked, found)
            heard.answer = masked(found, self.redactor.text)

    def add_to(self, record: Record) -> None:
        self._crashed, self._is_over = crash(record) is not None, True

    async def user(self, scenario: Scenario, turns: list[Turn]) -> UserMessage | None:
        assert self._user is not None
        said = await self._user(scenario, turns)
        said = UserMessage(said) if isinstance(said, str) else said
        fields = {
            "turn": len(turns) + 1,
            "after": self.redactor.replied(turns[-1].reply),
            **(said._asdict() if said else {}),
        }
        self._user_turns.append(UserTurn.model_validate(self.redactor.data(fields)))
        return said

    @property
    def has_answers(self) -> bool:
        return any(heard.answer for heard in self._heard)

    @property
    def outage(self) -> str | None:
        """An error that the agent's next try got past is none."""
        if self._heard and not any(heard.answer or heard.outage for heard in self._heard):
            return "the model did not answer in time"
        return next((heard.outage for heard in self._final() if heard.outage), None)

    def _final(self) -> list[_Heard]:
        """Without the tries that failed and were made again."""
        return [
            heard
            for place, heard in enumerate(self._heard, 1)
            if (heard.answer and not heard.outage)
            or not any(later.asked == heard.asked for later in self._heard[place:])
        ]

    def conversation(self, instructions: list[Instructions], *, is_timed: bool) -> Conversation:
        """Adds to `instructions` those that are new. The order does not depend on which request came first."""
        ordered = sorted(self._final(), key=_place)
        exchanges = []
        for place, heard in enumerate(ordered):
            told, messages = heard.asked
            if told not in instructions:
                instructions.append(told)
            earlier = (
                (len(other.asked.messages), number)
                for number, other in enumerate(ordered[:place], 1)
                if other.asked.messages and other.asked.messages == messages[: len(other.asked.messages)]
            )
            shared, continues = max(earlier, default=(0, None))
            exchanges.append(
                Exchange(
                    turn=heard.turn,
                    instructions=instructions.index(told) + 1,
                    continues=continues,
                    messages=messages[shared:],
                    answer=heard.answer,
                )
            )
        return Conversation(
            exchanges=exchanges,
            user=self._user_turns if self._user else None,
            reads=self.reads,
            crashed=self._crashed,
            waited_ms=self._waits() if is_timed else {},
        )

    def _waits(self) -> dict[int, float]:
        """Time that two requests shared counts once."""
        waits: defaultdict[int, float] = defaultdict(float)
        counted_to = 0.0
        for heard in self._heard:
            if heard.ended and heard.ended > counted_to:
                waits[heard.turn] += heard.ended - max(heard.began, counted_to)
                counted_to = heard.ended
        return {turn: round(seconds * 1000) for turn, seconds in waits.items()}


def _place(heard: _Heard) -> tuple[int, int, str, str]:
    told, messages = heard.asked
    return heard.turn, len(messages), canonical(told.brief()), canonical([message.text for message in messages])
