"""Answering an agent from a recording, for as long as it asks what it asked then."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass

from rook_tui.domain.job import UserMessage
from rook_tui.domain.record import Failure, Record, Turn
from rook_tui.domain.recording import Conversation, Instructions, Message, ModelAnswer
from rook_tui.domain.scenario import Scenario
from rook_tui.domain.script import ReplayOutcome, ToolCrash
from rook_tui.domain.stand_in import ErrorStatus, ModelRequest, RawAnswer, Silence, StandIn, Surroundings
from rook_tui.judge.answered import crash
from rook_tui.judge.crashes import LANGUAGE_FAULT
from rook_tui.judge.replayed import unanswered_turn
from rook_tui.observe.model_tap.dialogue import RAISED
from rook_tui.protocols.answering.encoding import encoded
from rook_tui.runner.replay.answers import as_sent, output_tokens, with_fresh_values, words_in
from rook_tui.runner.replay.fresh import FreshValues
from rook_tui.runner.replay.redaction import Redactor
from rook_tui.runner.replay.requests import (
    Closeness,
    ComparableRequest,
    Difference,
    RequestReader,
    difference,
    output_limit,
)
from rook_tui.text.strings import one_line, plural

# No SDK tries again after a 400.
_NOT_RECORDED = ErrorStatus(400, "Rook is replaying a recording, which has no answer to this request.")
_WELL_BEFORE_THE_TIMEOUT = 0.9
_CHANGES_NO_ANSWER = re.compile(r"(?i)GET .*/models|.*(?:count_?tokens|input_tokens)$")
_EXCEPTION = re.compile(r"\b[A-Z]\w*(?:Error|Exception)\b")


@dataclass(eq=False)
class _Recorded:
    turn: int
    asked: ComparableRequest
    answer: ModelAnswer | None
    output_limit: int | None


class Player(StandIn):
    forwards = False
    timeout_seconds = math.inf
    """How long Rook waits for a turn."""

    def __init__(
        self, conversation: Conversation, instructions: list[Instructions], fresh: FreshValues, redactor: Redactor
    ) -> None:
        self.conversation, self.fresh, self._redactor = conversation, fresh, redactor
        self.outcome = ReplayOutcome()
        self._reader = RequestReader(redactor)
        self._turn: Callable[[], int] = lambda: 0
        self._lost_in: int | None = None
        """The turn, counted from 0, in which a request got no answer."""
        self._said: list[str] = []
        self._waiting: list[_Recorded] = []
        for exchange in conversation.exchanges:
            earlier = self._waiting[exchange.continues - 1].asked.messages if exchange.continues else []
            asked = ComparableRequest(instructions[exchange.instructions - 1], [*earlier, *exchange.messages])
            self._waiting.append(_Recorded(exchange.turn, asked, exchange.answer, exchange.output_limit))

    def enter(self, surroundings: Surroundings) -> None:
        self._redactor.enter(surroundings)
        self._turn = surroundings.turn

    def answer(self, request: ModelRequest) -> RawAnswer | ErrorStatus | Silence:
        if self.outcome.stale:
            self._lost_in = self._turn() if self._lost_in is None else self._lost_in
            return _NOT_RECORDED
        seen = self._reader.read(request)
        found = self._match(seen)
        if isinstance(found, _Recorded) and self._redactor.revision > 1:
            found = _changed_limit(found, request) or found
        if isinstance(found, _Recorded):
            return self._play(found, seen, request)
        self._depart(found)
        return _NOT_RECORDED

    def answer_other(self, request: ModelRequest) -> RawAnswer | None:
        if _CHANGES_NO_ANSWER.match(f"{request.method} {request.path}"):
            seen = self._reader.read(request)
            found = self._match(seen)
            answer = self._play(found, seen, request) if isinstance(found, _Recorded) else None
        else:
            given = self.answer(request)
            answer = encoded(request, given) if isinstance(given, ErrorStatus) else given
        return answer if isinstance(answer, RawAnswer) else None

    def _match(self, seen: ComparableRequest) -> _Recorded | Difference:
        """Requests that are made at once come in any order, so each is known by what it asks."""
        best: tuple[int, _Recorded, FreshValues] | None = None
        nearest: tuple[tuple[Closeness, bool], Difference] | None = None
        for recorded in self._waiting:
            trial = self.fresh.branch()
            if found := difference(recorded.asked, seen, trial):
                rank = (found.closeness, recorded.turn == self._turn() + 1)
                nearest = (rank, found) if nearest is None or rank > nearest[0] else nearest
                continue
            assumed = len(trial.accepted) - len(self.fresh.accepted)
            if best is None or assumed < best[0]:
                best = assumed, recorded, trial
            if not assumed:
                break
        if best:
            self.fresh = best[2]
            return best[1]
        if nearest:
            return nearest[1]
        latest = f", which ends with “{one_line(seen.messages[-1].text)}”" if seen.messages else ""
        return Difference(f"the agent made a request that was not recorded{latest}")

    def _play(self, recorded: _Recorded, seen: ComparableRequest, request: ModelRequest) -> RawAnswer | Silence:
        self._waiting.remove(recorded)
        if recorded.answer is None:
            return Silence()
        self.outcome.answered += 1
        for text in (*(message.text for message in recorded.asked.messages), *words_in(recorded.answer)):
            self.fresh.fix(text)
        answer = ModelAnswer.model_validate(
            self._redactor.restored(with_fresh_values(recorded.answer, self.fresh).brief())
        )
        self._reader.answered(seen, answer)
        self._said += words_in(answer)
        return as_sent(answer, request)

    def _depart(self, found: Difference) -> None:
        self.outcome.stale, self._lost_in = found.words, self._turn()
        old, new = found.recorded, found.seen
        if old and new and old.role == new.role == "tool" and old.tool == new.tool and _newly_raised(old, new):
            is_a_fault = LANGUAGE_FAULT.search(new.text) is not None
            self.outcome.tool_crash = ToolCrash(tool=new.tool, text=new.text[-2000:], is_a_fault=is_a_fault)

    async def user(self, scenario: Scenario, turns: list[Turn]) -> UserMessage | None:
        if self.outcome.stale:
            return None
        said = next((said for said in self.conversation.user or () if said.turn == len(turns) + 1), None)
        if said is None:
            self.outcome.stale = f"the simulated user has no recorded message for turn {len(turns) + 1}"
        elif changed := self.fresh.difference(said.after, self._redactor.replied(turns[-1].reply), may_mint=True):
            self.outcome.stale = f"the reply that the simulated user answered changed: {changed}"
        elif said.text is not None:
            return UserMessage(self._redactor.restored(self.fresh.put_into(said.text)), said.agrees, said.lacked)
        return None

    def add_to(self, record: Record) -> None:
        assert record.model is not None
        outcome = record.model.replay = self.outcome
        outcome.fresh, outcome.guessed = {**self.fresh.now}, {**self.fresh.guessed}
        record.profile_works |= outcome.answered > 0
        if self._lost_in is not None:
            self._end_at(record, self._lost_in)
        elif crash(record):
            outcome.new_crash = outcome.answered > 0 and not self.conversation.crashed
        elif lost := unanswered_turn(record):
            self._note_no_answer(lost)
        elif not outcome.stale:
            outcome.unasked = self._unasked()
        for number, turn in enumerate(record.all_turns, 1):
            turn.latency_ms += self.conversation.waited_ms.get(number, 0)
        outcome.last_turn = len(record.turns)

    def _note_no_answer(self, turn: Turn) -> None:
        """A dropped connection or an error in a stream is the code's doing. A timeout may be a busy machine's."""
        assert turn.failure is not None
        if not self.outcome.answered or self.outcome.stale:
            return
        is_in_time = turn.latency_ms < 1000 * self.timeout_seconds * _WELL_BEFORE_THE_TIMEOUT
        if turn.failure.kind == "outcome_unknown" and turn.failure.remedy is None and is_in_time:
            self.outcome.new_crash = not self.conversation.crashed
        else:
            self.outcome.unasked = f"the agent gave no answer ({turn.failure.message.rstrip('.')})"

    def _unasked(self) -> str:
        """A side request may be left out, as by a cache. A step of the agent's own work may not."""
        left = [recorded.asked for recorded in self._waiting if recorded.answer and recorded.asked.is_for_an_answer]
        if left and not self.outcome.answered:
            return "the agent asked the model tap nothing, where it had asked its model in the recording"
        steps = sum(bool(told.tools) or any(sent.role == "tool" for sent in messages) for told, messages in left)
        return f"the agent stopped with {plural(steps, 'recorded answer')} still to come" if steps else ""

    def _end_at(self, record: Record, lost_in: int) -> None:
        """What the agent made of Rook's refusal to answer is no evidence about the agent."""
        del record.turns[max(0, lost_in + 1 - len(record.prior_turns)) :]
        del record.prior_turns[lost_in + 1 :]
        record.failure = None
        for turn in record.all_turns[lost_in:]:
            turn.failure = Failure(kind="outcome_unknown", message="The recording has no answer from here on.")
            turn.reply = turn.raw = turn.stderr = ""
            turn.status_code = turn.exit_code = None
            turn.events = [
                event
                for event in turn.events
                if event.kind != "agent" or any(event.text.strip() in said for said in self._said)
            ]


def _changed_limit(recorded: _Recorded, request: ModelRequest) -> Difference | None:
    """Only where it bears on the answer: the new limit would cut it, or the old one did."""
    old, new = recorded.output_limit, output_limit(request)
    if old == new or recorded.answer is None or not request.api:
        return None
    used = output_tokens(request, recorded.answer)
    if (new is None or new >= used) and (old is None or old > used):
        return None
    change = f"the limit on output tokens changed from {old or 'none'} to {new or 'none'}"
    return Difference(f"{change}, and the recorded answer took {used}")


def _newly_raised(old: Message, new: Message) -> bool:
    """Whether a framework has handed the model an exception as this result, and had not in the recording."""
    if LANGUAGE_FAULT.search(new.text) and not LANGUAGE_FAULT.search(old.text):
        return True
    was, is_now = (
        message.failed or bool(RAISED.match(message.text.lstrip('"')) or _EXCEPTION.search(message.text))
        for message in (old, new)
    )
    return is_now and not was
