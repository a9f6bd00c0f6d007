"""From what came back to a turn that can be saved: read, classified and masked."""

import asyncio
from collections.abc import Callable

from rook_tui import limits
from rook_tui.domain.profile import Profile
from rook_tui.domain.record import Call, Failure, TimelineEvent, Turn
from rook_tui.errors import Step
from rook_tui.protocols.answer import PLAIN_TEXT, Answer
from rook_tui.protocols.read import ResponseReader, error_text, read_answer
from rook_tui.targets.base import Exchange
from rook_tui.text.strings import map_strings, one_line, storable

_LARGE = limits.MIB // 4
_CUT = Failure(kind="outcome_unknown", message="The response was cut before its end.")
_NOT_JSON = Failure(
    kind="outcome_unknown",
    message="The `execute` hook's stdout is not one JSON object. Print logs to stderr.",
    remedy="fix_input",
)
_ONLY_ACCEPTED = "HTTP 202: the agent took a job, and the profile has no `poll` for its result."


class TurnReader:
    def __init__(self, profile: Profile, mask: Callable[[str], str]) -> None:
        self._profile = profile
        self._mask = mask
        self._streams_end = False

    async def turn(self, message: str, exchange: Exchange, reader: ResponseReader) -> tuple[Turn, Answer]:
        if len(exchange.text) > _LARGE:
            return await asyncio.to_thread(self._turn, message, exchange, reader)
        return self._turn(message, exchange, reader)

    def _turn(self, message: str, exchange: Exchange, reader: ResponseReader) -> tuple[Turn, Answer]:
        answer = exchange.answer or reader.finish(exchange.text, exchange.content_type)
        at_ms = round(exchange.latency_ms, 1)
        answer.events += [TimelineEvent(kind="agent", text=text, at_ms=at_ms) for text in exchange.also_said]
        failure = self._failure(exchange, answer)
        if failure and failure.kind == "never_ran":
            answer.reply, answer.events = "", [event for event in answer.events if event.call]
        elif failure and failure.kind != "outcome_unknown":
            answer.reply = answer.reply or answer.error or (error_text(exchange.text) if exchange.status_code else "")
        events = [self._clean_event(event) for event in answer.events]
        calls = [event.call for event in events if event.call]
        reported = [call for call in calls if call.via == "trace"]
        turn = Turn(
            user=storable(message),
            reply=self._clean(answer.reply),
            request=self._clean(exchange.request),
            raw=self._raw(exchange, answer),
            status_code=exchange.status_code,
            exit_code=exchange.exit_code,
            stderr=self._clean(exchange.stderr),
            truncated=exchange.truncated,
            latency_ms=round(exchange.latency_ms, 1),
            usage=answer.usage,
            calls=reported or (None if answer.calls is None or answer.tap else []),
            observed=[call for call in calls if call.via != "trace"],
            asked=answer.asked and list(map(self._clean_call, answer.asked)),
            protocol=answer.protocol,
            events=[TimelineEvent(kind="user", text=storable(message)), *events],
            notes=[self._clean(note) for note in (*exchange.notes, *answer.notes)],
            failure=failure and failure.model_copy(update={"message": self._clean(failure.message)}),
        )
        return turn, answer

    def _failure(self, exchange: Exchange, answer: Answer) -> Failure | None:
        failure = exchange.failure
        if answer.error and (not failure or (exchange.exit_code and answer.protocol)):
            said = f"The agent reported an error: {one_line(self._mask(answer.error), 300)}"
            return Failure(kind=answer.error_kind, message=said)
        if failure:
            return failure
        must_end = not answer.protocol and (self._streams_end or self._profile.stream_end)
        if answer.cut or (answer.streamed and not answer.ending and must_end):
            return _CUT
        self._streams_end = self._streams_end or bool(answer.ending)
        if exchange.status_code == 202 and not self._profile.poll and not (self._profile.result and answer.reply):
            return Failure(
                kind="outcome_unknown", message=_ONLY_ACCEPTED, remedy="fix_input", next_step=Step.FIX_PROFILE
            )
        if self._profile.kind == "hooks" and answer.shape == PLAIN_TEXT and answer.reply.startswith("{"):
            return _NOT_JSON
        if answer.mismatch:
            return Failure(kind="never_ran", message=answer.mismatch, remedy="fix_input", next_step=Step.FIX_PROFILE)
        return None

    def _raw(self, exchange: Exchange, answer: Answer) -> str:
        """A stream can carry a secret in pieces, which no search of its text would find."""
        if answer.streamed:
            whole = _everything(answer)
            if self._mask(whole) != whole:
                kept = read_answer(self._mask(exchange.text), self._profile)
                still = _everything(kept)
                if self._mask(still) != still or kept.protocol != answer.protocol:
                    return self._clean(f"(The stream is not kept, as it held a secret in pieces. It said:)\n{whole}")
        return self._clean(exchange.text)

    def _clean(self, text: str) -> str:
        return text and storable(self._mask(text))

    def _clean_event(self, event: TimelineEvent) -> TimelineEvent:
        """A copy, since a decoder may keep the original call, secrets and all, for the next turn."""
        if event.call is None and self._clean(event.text) == event.text:
            return event
        call = event.call and self._clean_call(event.call)
        return event.model_copy(update={"text": self._clean(event.text), "call": call})

    def _clean_call(self, call: Call) -> Call:
        name, arguments, result = map_strings([call.name, call.arguments, call.result], self._clean)
        return call.model_copy(update={"name": name, "arguments": arguments, "result": result})


def _everything(answer: Answer) -> str:
    return "\n".join(event.call.quote if event.call else event.text for event in answer.events)
