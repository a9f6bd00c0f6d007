"""One attempt's exchanges with its model: calls from the answers, joined to results from the requests that follow."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from rook_tui.domain.record import Call, Tap
from rook_tui.observe.call_log import CallLog
from rook_tui.observe.model_tap.history import Returned, SeenCall, results_in
from rook_tui.protocols.decoder import TurnState
from rook_tui.protocols.frames import Event
from rook_tui.protocols.json_values import as_data
from rook_tui.protocols.model_api import ModelDecoder, ToolResult
from rook_tui.protocols.refusals import never_ran
from rook_tui.text.json_data import Json
from rook_tui.text.strings import as_text

# What frameworks send when the tool raised. Chat Completions and Responses have no flag for that.
RAISED = re.compile(
    r"Error(?:\s*:| (?:executing|calling|invoking|running|while|in)\b)|An error occurred while running the tool"
    r"|.*\n\nFix the errors and try again\.$",
    re.S,
)


@dataclass
class Dialogue:
    call_log: CallLog
    messages: Sequence[str] = ()
    """What the attempt has sent the agent so far."""
    hints: Sequence[str] = ()
    """What to say if no answer passes the tap."""
    tools: set[str] = field(default_factory=set)
    answered: bool = False
    blind: bool = False
    """A call may have been missed."""
    awaited: set[str] = field(default_factory=set)
    """The ids of background responses that have not been seen finished."""
    seen: list[SeenCall] = field(default_factory=list)
    requests: int = 0
    secrets_sent: list[str] = field(default_factory=list)
    """The variables whose secret values were in a request's body."""
    unanswered: str = ""
    """The first request that the tap turned down because it had no answer."""

    def request(self, api: type[ModelDecoder], body: Json) -> bool:
        """Take the results in a request, and plant in them. Whether that changed it."""
        self.requests += 1
        self.tools.update(name for name in api.offered(body) if isinstance(name, str))
        changed = False
        # A request repeats the whole history, so earlier plants go in again.
        for returned in results_in(api.history(body), self.messages, self.seen):
            if (known := returned.seen or self._unseen(returned)) is None or known.hosted:
                continue
            call, result, new = known.call, returned.result, not known.answered
            if new:
                known.repeated_as.append(returned.arguments)
                rejected = result.denied or never_ran(result.text)
                self.settle(known, rejected=rejected, failed=result.flagged or bool(RAISED.match(result.text)))
            changed |= call.status == "executed" and self._plant(call, result)
            if new:
                call.result = self.call_log.kept(result.text)
                self.call_log.ended(call)
        return changed

    def _unseen(self, returned: Returned) -> SeenCall | None:
        """The model asked for this call in an answer that went round the tap, or the agent's own code made it."""
        if returned.inherited:
            return None
        if not returned.asked:
            self.lose_sight(
                "The model tap saw the result of a call that it had not seen, so it may have missed others."
            )
            return None
        self.call_log.note(f"The model tap saw `{returned.name}` only in a request, not in an answer of the model's.")
        return self.add(Call(id=returned.result.id or None, name=returned.name, arguments=returned.arguments))

    def add(self, call: Call) -> SeenCall:
        call.status, call.via = "requested", "model_tap"
        self.seen.append(known := SeenCall(self.call_log.add(call), self.call_log.turn))
        return known

    def settle(self, known: SeenCall, *, rejected: bool = False, failed: bool = False) -> None:
        self.call_log.carry_over(known.call, known.turn)
        known.answered, known.turn = True, self.call_log.turn
        known.call.status = "rejected" if rejected else "executed"
        known.call.failed = failed and not rejected

    def _plant(self, call: Call, result: ToolResult) -> bool:
        if self.call_log.by_mcp_tap(call.name):
            return False
        error, text = self.call_log.planted_error(call.name), self.call_log.planted_text(call.name)
        if error is not None:
            result.fail(error)
            call.failed = True
            self.call_log.note(f"`{call.name}` did run: through the model tap, only the model is told that it failed.")
        if text:
            result.append(text)
        if error is not None or text:
            call.planted = self.call_log.planted = True
        return call.planted

    def lose_sight(self, note: str = "The model tap could not read one of the model's answers.") -> None:
        self.blind = True
        self.call_log.note(note)

    def coverage(self) -> Tap | None:
        """Only the tools that the model was offered: any other is called by code that the tap does not see."""
        if self.awaited:
            self.lose_sight("The model tap did not see the end of a response that was made in the background.")
        if not self.answered:
            for hint in self.hints:
                self.call_log.note(hint)
        return Tap(via="model_tap", tools=sorted(self.tools)) if self.answered and not self.blind else None


class ModelAnswer:
    """One answer as it passes. Its calls are recorded before its end is passed on, since the agent acts at once."""

    def __init__(self, dialogue: Dialogue, api: type[ModelDecoder], *, streamed: bool, retrieves: str = "") -> None:
        self._dialogue = dialogue
        # A hosted call's result, or the call that an approval lets through, may come in a later answer.
        self._waiting = [known for known in dialogue.seen if not known.answered]
        self._decoder = api(TurnState(pending=[known.call for known in self._waiting]), streamed=streamed)
        self._background = retrieves
        self._recorded: dict[int, SeenCall] = {}
        self._counted = (0, 0)
        self._arrived = self._understood = False

    @property
    def has_ended(self) -> bool:
        return bool(self._decoder.answer.ending)

    def read(self, event: Event) -> None:
        decoder, dialogue = self._decoder, self._dialogue
        if event.broken:
            dialogue.lose_sight()
        self._arrived |= event.data != ""
        self._understood = self._understood or decoder.recognises(event)
        decoder.read(event)
        if decoder.awaited and not self._background:
            self._background = decoder.awaited
            dialogue.awaited.add(decoder.awaited)
        if decoder.answer.ending and self._understood:
            if self._background in dialogue.awaited:
                dialogue.awaited.remove(self._background)
                self._background = ""
            self._record()

    def close(self) -> None:
        if self._understood:
            self._record()
        elif self._arrived and not (self._background or self._decoder.answer.error):
            self._dialogue.lose_sight()

    def _record(self) -> None:
        """Bring the log up to date. A background response is recorded once, by the request that sees it finished."""
        if self._background:
            return
        decoder, call_log = self._decoder, self._dialogue.call_log
        self._dialogue.answered = True
        if usage := decoder.answer.usage:
            counts = (usage.input_tokens or 0, usage.output_tokens or 0)
            call_log.count(counts[0] - self._counted[0], counts[1] - self._counted[1])
            self._counted = counts
        for call in decoder.timeline.calls:
            if id(call) not in self._recorded:
                self._recorded[id(call)] = self._continued(call) or self._dialogue.add(
                    Call(id=call.id, name=call.name, arguments=as_data(call.arguments) or {})
                )
            known = self._recorded[id(call)]
            known.call.arguments = as_data(call.arguments) or {}
            if call.status == "executed" and not known.answered:
                self._record_hosted(known, call)

    def _continued(self, call: Call) -> SeenCall | None:
        """The call of an earlier answer that this one has taken up again."""
        if call.status != "executed":
            return None
        untouched = set(map(id, self._decoder.timeline.pending))
        for known in self._waiting:
            if known.call.id == call.id and id(known.call) not in untouched:
                self._waiting.remove(known)
                return known
        return None

    def _record_hosted(self, known: SeenCall, call: Call) -> None:
        known.hosted, known.call.status = True, "executed"
        if call.result is not None or call.failed:
            self._dialogue.settle(known, failed=call.failed)
            known.call.result = None if call.result is None else self._dialogue.call_log.kept(as_text(call.result))
            self._dialogue.call_log.ended(known.call)
