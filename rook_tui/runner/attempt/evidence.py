"""What the taps and the guard saw during one attempt, put on its record."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rook_tui.domain.job import AttemptCallbacks, Setup
from rook_tui.domain.record import Failure, Record, Tap, TimelineEvent, Turn
from rook_tui.domain.scenario import Scenario
from rook_tui.domain.script import ModelTraffic
from rook_tui.domain.stand_in import StandIn
from rook_tui.observe.call_log import CallLog
from rook_tui.observe.handover import VARIABLE
from rook_tui.runner.attempt.instance import Instance, ProcessTaps, idle_call_log
from rook_tui.text.strings import one_line


class EvidenceCollector:
    def __init__(
        self, instance: Instance, scenario: Scenario, callbacks: AttemptCallbacks, stand_in: StandIn | None
    ) -> None:
        self.instance, self.callbacks, self._stand_in = instance, callbacks, stand_in
        self.call_log = CallLog(instance.setup.agent, scenario.plant, instance.setup.hold_writes, self._show)
        self.taps: ProcessTaps | None = instance.taps
        self.timed_calls: list[TimelineEvent] = []
        """The calls that `add_calls` has put on turns, with when each was seen."""
        self._messages: list[str] = []
        self._is_scripted, self._earlier_requests = bool(scenario.script), 0
        self._label = ""
        self._show_live: Callable[[TimelineEvent], None] | None = None

    @contextmanager
    def attached(self) -> Iterator[None]:
        self._attach(self.call_log)
        try:
            yield
        finally:
            self._attach(None)

    def _attach(self, call_log: CallLog | None) -> None:
        if self.instance.otel:
            self.instance.otel.clear()
        if self.instance.model:
            self.instance.model.attach(call_log, self._messages, self._stand_in)
        if self.taps and self.taps.mcp:
            self.taps.mcp.attach(call_log or idle_call_log(self.instance.setup))

    def begin_turn(self, label: str, message: str, show_live: Callable[[TimelineEvent], None] | None) -> None:
        self._read_journal()
        self.call_log.begin_turn()
        self._label, self._show_live = label, show_live
        self._messages.append(message)
        self._earlier_requests = self._model_requests
        self.callbacks.progress("execute", label)

    @property
    def _model_requests(self) -> int:
        model = self.instance.model
        return model.dialogue.requests if model and model.dialogue else 0

    def turn_was_taken(self) -> bool:
        """Whether this turn has made a call that may write, or has used up a step of the script."""
        if self._is_scripted and self._model_requests > self._earlier_requests:
            return True
        self._read_journal()
        reads = {tool.full_name for tool in self.instance.setup.agent.tools if tool.write is False}
        return any(call.name not in reads for call in self.call_log.calls.get(self.call_log.turn, ()))

    def end_turn(self, turn: Turn) -> None:
        if not turn.failure or turn.failure.kind != "outcome_unknown":
            return
        # The agent may carry on with this message, and what it then does must not land on the next record.
        profile = self.instance.setup.profile
        watched = profile.probes or profile.watch or (self.taps and (self.taps.mcp or self.taps.journal.used))
        self.instance.unsettled = bool(watched or self.instance.model or self.instance.otel)
        if self.instance.model and self.taps is None:
            self.instance.model.abandoned += self._messages

    def add_calls(self, turns: list[Turn], first: int = 0) -> None:
        self._read_journal()
        for number, turn in enumerate(turns, first):
            copies = {id(call): call.model_copy() for call in self.call_log.calls.get(number, ())}
            turn.observed = [*(call for call in turn.observed if call.via == "framework"), *copies.values()]
            self.timed_calls += [
                event.model_copy(update={"call": copy})
                for key, copy in copies.items()
                if (event := self.call_log.events.get(key))
            ]
            turn.usage = self.call_log.usage.get(number) or turn.usage

    async def add_to(self, record: Record) -> None:
        taps, model, otel = self.taps, self.instance.model, self.instance.otel
        if taps is None and model is None and otel is None:
            return
        if otel and any(not turn.failure or turn.failure.kind != "never_ran" for turn in record.all_turns):
            profile = self.instance.setup.profile
            await otel.settle(has_exited=profile.kind == "command" and not (profile.serve or otel.is_shared))
            record.taps += filter(None, [otel.add_to(self.call_log)])
        if taps and taps.mcp:
            await taps.mcp.settle()
            if problem := taps.mcp.problem:
                record.failure = record.failure or Failure(kind="outcome_unknown", message=problem)
        self.add_calls(record.all_turns)
        record.taps += self._coverage()
        record.planted |= self.call_log.planted
        record.notes += self.call_log.notes
        if model and (dialogue := model.dialogue):
            record.model = ModelTraffic(
                requests=dialogue.requests, secrets_sent=dialogue.secrets_sent, unanswered=dialogue.unanswered
            )
            if self._stand_in:
                self._stand_in.add_to(record)

    def _coverage(self) -> Iterator[Tap]:
        setup, taps, model = self.instance.setup, self.taps, self.instance.model
        if taps and taps.mcp:
            if tap := taps.mcp.coverage(setup.agent):
                yield tap
            else:
                held = ", and no write was held" if setup.hold_writes else ""
                self.call_log.note(f"The agent did not use the MCP configuration in `{VARIABLE}`{held}.")
            self.call_log.notes += _out_of_reach(setup)
        if model and model.dialogue:
            if tap := model.dialogue.coverage():
                yield tap
            elif not (model.dialogue.blind or model.bystander):
                self.call_log.note(f"No answer from a model passed the model tap ({', '.join(model.environment)}).")
        if taps and taps.journal.used:
            yield Tap(via="guard")

    def _read_journal(self) -> None:
        if self.taps and (calls := self.taps.journal.take()):
            self.call_log.calls[self.call_log.turn] += calls

    def _show(self, event: TimelineEvent) -> None:
        if self._show_live:
            self._show_live(event)
        if event.call and event.ended_ms is None:
            quote = one_line(self.instance.target.mask(event.call.quote), 100)
            self.callbacks.progress("execute", f"{self._label}  → {quote}")


def _out_of_reach(setup: Setup) -> Iterator[str]:
    approved = {server.name for server in setup.servers}
    for server in setup.agent.servers:
        if server.name not in approved:
            yield f"The agent ran without `{server.name}`, an MCP server that is not approved."
    if setup.hold_writes and (own := [tool.name for tool in setup.agent.write_tools if tool.server is None]):
        yield f"Only MCP calls are held. Any call of {', '.join(own)} was real."
