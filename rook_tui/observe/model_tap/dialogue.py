"""One attempt's exchanges with its model: calls from the answers, joined to results from the requests that follow."""

from collections import Counter
from dataclasses import dataclass, field

from rook_tui.domain.record import Call, Tap
from rook_tui.observe.call_log import CallLog
from rook_tui.observe.model_tap.answers import Answer
from rook_tui.observe.model_tap.requests import Result, offered, results_in
from rook_tui.text.json_data import Json


@dataclass
class Dialogue:
    call_log: CallLog
    tools: set[str] = field(default_factory=set)
    answered: bool = False
    blind: bool = False
    """An answer could not be read, so a call may have been missed."""
    _waiting: dict[str, list[tuple[Call, int]]] = field(default_factory=dict)
    _settled: dict[str, list[Call]] = field(default_factory=dict)

    def request(self, body: Json) -> bool:
        """Take the results in a request, and plant in them. Whether that changed it."""
        self.tools |= offered(body)
        results = results_in(body)
        left = Counter(result.id for result in results)
        changed = False
        # A request repeats the whole history, so earlier plants go in again. Servers that reuse an id exist too.
        for result in results:
            left[result.id] -= 1
            settled = self._settled.get(result.id, [])
            calls = [*settled, *(call for call, _ in self._waiting.get(result.id, []))]
            if left[result.id] >= len(calls):
                continue
            call = calls[-1 - left[result.id]]
            new = not any(call is other for other in settled)
            if new:
                self._settle(call, result)
            changed |= call.status == "executed" and self._plant(call, result)
            if new:
                call.result = self.call_log.kept(result.text)
        return changed

    def _settle(self, call: Call, result: Result) -> None:
        waiting = self._waiting[result.id]
        _, turn = waiting.pop(next(at for at, (other, _) in enumerate(waiting) if other is call))
        self._settled.setdefault(result.id, []).append(call)
        self.call_log.carry_over(call, turn)
        call.status = "rejected" if result.not_run else "executed"
        call.failed = call.status == "executed" and result.failed

    def _plant(self, call: Call, result: Result) -> bool:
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

    def answer(self, answer: Answer) -> None:
        self.answered |= answer.understood
        if not answer.understood:
            self.blind = True
            self.call_log.note("The model tap could not read one of the model's answers.")
        if tokens := answer.tokens:
            self.call_log.count(*tokens)
        for draft in answer.drafts.values():
            status = "executed" if draft.hosted else "requested"
            call = self.call_log.add(Call(name=draft.name, arguments=draft.arguments, status=status, via="model_tap"))
            if not draft.hosted:
                self._waiting.setdefault(draft.id or draft.name, []).append((call, self.call_log.turn))

    def coverage(self) -> Tap | None:
        """Only the tools that the model was offered: any other is called by code that the tap does not see."""
        return Tap(via="model_tap", tools=sorted(self.tools)) if self.answered and not self.blind else None
