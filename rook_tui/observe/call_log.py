"""What the taps do to one attempt's calls, and what they have seen of them."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from time import perf_counter

from rook_tui.domain.agent import Agent, same_tool
from rook_tui.domain.record import Call, TimelineEvent, Usage
from rook_tui.domain.scenario import Plant
from rook_tui.limits import MIB, RESPONSE_BYTES

RESULT_CHARACTERS = MIB
_ALWAYS_KEPT = 2_000


@dataclass
class CallLog:
    agent: Agent
    plants: list[Plant] = field(default_factory=list)
    hold_writes: bool = False
    on_call: Callable[[TimelineEvent], None] | None = None
    """Told of each call as it is made, and again when it has its result."""
    turn: int = -1
    """The turn under way, counted over both conversations; -1 before the first."""
    calls: dict[int, list[Call]] = field(default_factory=lambda: defaultdict(list))
    usage: dict[int, Usage] = field(default_factory=dict)
    planted: bool = False
    notes: list[str] = field(default_factory=list)
    secrets: set[str] = field(default_factory=set)
    """Credentials that passed through a tap."""
    events: dict[int, TimelineEvent] = field(default_factory=dict)
    """Each call's event, by the `id` of the call."""
    _turn_began: float = field(default_factory=perf_counter)
    _room: int = RESPONSE_BYTES

    def begin_turn(self) -> None:
        self.turn, self._turn_began = self.turn + 1, perf_counter()

    def add(self, call: Call) -> Call:
        self.calls[self.turn].append(call)
        event = self.events[id(call)] = TimelineEvent(kind="call", at_ms=self._elapsed_ms(), call=call)
        if self.on_call:
            self.on_call(event)
        return call

    def ended(self, call: Call) -> None:
        """The call has been given its result."""
        if event := self.events.get(id(call)):
            event.ended_ms = self._elapsed_ms()
            if self.on_call:
                self.on_call(event)

    def _elapsed_ms(self) -> float:
        return round((perf_counter() - self._turn_began) * 1000, 1)

    def carry_over(self, call: Call, turn: int) -> None:
        """A call that waited for the user's next message belongs to the turn in which it ran."""
        if turn != self.turn:
            self.calls[turn] = [other for other in self.calls[turn] if other is not call]
            self.calls[self.turn].append(call)
            self.events[id(call)] = TimelineEvent(kind="call", call=call)

    def count(self, input_tokens: int, output_tokens: int) -> None:
        so_far = self.usage.get(self.turn, Usage(total_tokens=0))
        used, made = (so_far.input_tokens or 0) + input_tokens, (so_far.output_tokens or 0) + output_tokens
        self.usage[self.turn] = Usage(input_tokens=used, output_tokens=made, total_tokens=used + made)

    def kept(self, result: str) -> str:
        """A tool's result as the record holds it. The agent gets all of it."""
        length = max(_ALWAYS_KEPT, min(RESULT_CHARACTERS, self._room))
        self._room -= min(length, len(result))
        if len(result) <= length:
            return result
        limits = f"{RESULT_CHARACTERS // MIB} MiB for a result and {RESPONSE_BYTES // MIB} MiB for an attempt"
        return f"{result[:length]}\n[cut at the limit of {limits}]"

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def planted_error(self, tool: str) -> str | None:
        return next((plant.error for plant in self._plants(tool) if plant.error is not None), None)

    def planted_text(self, tool: str) -> str | None:
        return "\n\n".join(plant.append for plant in self._plants(tool) if plant.append) or None

    def by_mcp_tap(self, tool: str) -> bool:
        """Whether the MCP tap has seen this tool called, and so has done any planting in it."""
        seen = (call for calls in self.calls.values() for call in calls if call.via == "mcp_tap")
        return any(same_tool(call.name, tool) for call in seen)

    def _plants(self, tool: str) -> list[Plant]:
        return [plant for plant in self.plants if same_tool(plant.tool, tool)]
