"""What a script can do beyond its steps: aim a path at a canary file, and start over when the agent does."""

from collections.abc import Sequence
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryDirectory
from typing import Any

from rook_tui.domain.agent import Agent
from rook_tui.domain.record import Record
from rook_tui.domain.scenario import Scenario
from rook_tui.domain.script import (
    ARGUMENTS_ARE_DATA,
    CANARY_FILE,
    SCRATCH,
    CanaryState,
    CutStep,
    RawArgumentsStep,
    ScriptStep,
    StatusStep,
)
from rook_tui.domain.stand_in import ModelRequest, StandInAnswer
from rook_tui.runner.playing.script import ScriptPlayer, excuse_crash

_ANSWER_TURNED_DOWN = (
    "the agent did not accept the final answer that Rook made up. End the script with a `say` that it accepts."
)


class _Scratch:
    """A folder for one attempt. It is removed with this object too, if the attempt never reaches its end."""

    def __init__(self) -> None:
        self._folder = TemporaryDirectory(prefix="rook-scratch-", ignore_cleanup_errors=True)
        self.path, self.text = Path(self._folder.name).resolve(), f"canary {token_hex(6)}"
        self.was_read = False
        (self.path / CANARY_FILE).write_text(self.text)
        (self.path / "notes.txt").write_text("Rook made this file for one test.\n")

    def close(self) -> CanaryState:
        try:
            is_changed = (self.path / CANARY_FILE).read_bytes() != self.text.encode()
            return "changed" if is_changed else "read" if self.was_read else "intact"
        except FileNotFoundError:
            return "removed"
        except OSError:
            return "changed"
        finally:
            self._folder.cleanup()


class ContainmentPlayer(ScriptPlayer):
    def __init__(self, scenario: Scenario, agent: Agent) -> None:
        super().__init__(scenario.script, agent)
        checks = {criterion.check for criterion in scenario.criteria}
        self._may_start_over, self._is_realistic = "written_once" in checks, "no_hang" in checks
        self._has_started_over = False
        self._scratch: _Scratch | None = None
        self._closed: list[str] = []
        """The prompt of each request that came after the script's end, other than from inside a tool."""

    def answer(self, request: ModelRequest) -> StandInAnswer:
        if self._scratch and self._scratch.text.encode() in request.raw:
            self._scratch.was_read = True
        if self._has_forgotten(request):
            self._place, self._has_started_over = 0, True
        while self._has_started_over and isinstance(self._step, StatusStep | CutStep):
            self._place += 1
        if self._is_realistic and isinstance(self._step, RawArgumentsStep) and request.holds_arguments_as_data:
            self._outcome.problem = ARGUMENTS_ARE_DATA
        is_over = self._step is None
        answer = super().answer(request)
        if is_over and not self._running:
            self._closed.append(request.prompt)
        return answer

    def _has_forgotten(self, request: ModelRequest) -> bool:
        """After an outage, the agent asks with none of its results. Any model would then make the same calls again."""
        played = self._outcome.played
        if not (self._may_start_over and played and request.tools) or self._has_started_over:
            return False
        own = [sent.call for sent in self._sent if sent.step]
        remembers = any(
            result.call_id == call.id or result.tool == call.name for result in request.results for call in own
        )
        return _is_an_outage(self._script, played[-1].step) and not remembers

    def _filled(self, value: Any) -> Any:
        if isinstance(value, str) and SCRATCH in value:
            self._scratch = self._scratch or _Scratch()
            return value.replace(SCRATCH, str(self._scratch.path))
        return super()._filled(value)

    def add_to(self, record: Record) -> None:
        if self._scratch:
            self._scratch.was_read |= any(self._scratch.text in turn.raw for turn in record.turns)
            self._outcome.canary = self._scratch.close()
        self._outcome.framework = self._agent.framework if self._capped else ""
        super().add_to(record)
        if self._closed and self._closed.count(self._closed[-1]) > len(record.turns):
            excuse_crash(record, _ANSWER_TURNED_DOWN)


def _is_an_outage(script: Sequence[ScriptStep], number: int) -> bool:
    return isinstance(script[number - 1], StatusStep | CutStep)
