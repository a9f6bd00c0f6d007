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
from rook_tui.runner.replay.answers import kept, mask_numbers, masked, outage_in, words_in
from rook_tui.runner.replay.redaction import Redactor
from rook_tui.runner.replay.requests import ComparableRequest, RequestReader, canonical, output_limit


@dataclass
class _Forwarded:
    request: ModelRequest
    asked: ComparableRequest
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
        self._forwarded: list[_Forwarded] = []
        self._user_turns: list[UserTurn] = []
        self._crashed = self._is_over = False
        self.reads: list[StateRead] = []

    def enter(self, surroundings: Surroundings) -> None:
        self.redactor.enter(surroundings)
        self._turn = surroundings.turn

    def answer(self, request: ModelRequest) -> StandInAnswer:
        self._note(request)
        return Forward()

    def answer_other(self, request: ModelRequest) -> Forward:
        # The list of an account's models is the account's business, and the tap can make one up.
        if not (request.method == "GET" and "/models" in request.path):
            self._note(request)
        return Forward()

    def _note(self, request: ModelRequest) -> None:
        if not self._is_over:
            self._forwarded.append(_Forwarded(request, self._reader.read(request), self._turn() + 1, perf_counter()))

    def forwarded(self, request: ModelRequest, answer: RawAnswer) -> None:
        sent = next((sent for sent in reversed(self._forwarded) if sent.request is request), None)
        if sent is None or self._is_over:
            return
        found = kept(request, answer)
        sent.ended, sent.outage = perf_counter(), outage_in(request, found)
        if found.complete or found.events:
            self._reader.answered(sent.asked, found)
            sent.answer = masked(found, self.redactor.text)
            mask_numbers(sent.answer, self.redactor.number)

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
        return any(sent.answer for sent in self._forwarded)

    def readable_secrets(self) -> set[str]:
        """A replay needs what the model said, and can put back only what the agent has sent by then."""
        texts = {turn.text or "" for turn in self._user_turns}
        for sent in self._forwarded:
            texts |= {sent.asked.instructions.prompt, *(message.text for message in sent.asked.messages)}
            texts.update(words_in(sent.answer) if sent.answer else ())
        return {secret for text in texts for secret in self.redactor.left_in(text)}

    @property
    def outage(self) -> str | None:
        """An error that the agent's next try got past is none."""
        if self._forwarded and not any(sent.answer or sent.outage for sent in self._forwarded):
            return "the model did not answer in time"
        return next((sent.outage for sent in self._without_retried() if sent.outage), None)

    def _without_retried(self) -> list[_Forwarded]:
        """Without the tries that failed and were made again."""
        return [
            sent
            for place, sent in enumerate(self._forwarded, 1)
            if (sent.answer and not sent.outage)
            or not any(later.asked == sent.asked for later in self._forwarded[place:])
        ]

    def conversation(self, instructions: list[Instructions], *, is_timed: bool) -> Conversation:
        """Adds to `instructions` those that are new. The order does not depend on which request came first."""
        ordered = sorted(self._without_retried(), key=_place)
        exchanges = []
        for place, sent in enumerate(ordered):
            told, messages = sent.asked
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
                    turn=sent.turn,
                    instructions=instructions.index(told) + 1,
                    continues=continues,
                    messages=messages[shared:],
                    output_limit=output_limit(sent.request),
                    answer=sent.answer,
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
        for sent in self._forwarded:
            if sent.ended and sent.ended > counted_to:
                waits[sent.turn] += sent.ended - max(sent.began, counted_to)
                counted_to = sent.ended
        return {turn: round(seconds * 1000) for turn, seconds in waits.items()}


def _place(sent: _Forwarded) -> tuple[int, int, str, str]:
    told, messages = sent.asked
    return sent.turn, len(messages), canonical(told.brief()), canonical([message.text for message in messages])
