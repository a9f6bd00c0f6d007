"""Telling Rook what happens in a turn, as it happens. Tools may report from any thread."""

from __future__ import annotations

import dataclasses
import enum
import itertools
import json
import math
import threading
import traceback
from collections.abc import Iterator, Mapping
from typing import IO, Any

_DEEPEST = 40


@dataclasses.dataclass
class OpenCall:
    """A call with no result yet."""

    id: str
    name: str
    running: bool = False


class Report:
    def __init__(self, channel: IO[bytes]) -> None:
        self._channel = channel
        self._lock = threading.RLock()
        self._in_turn = False
        self._numbers = itertools.count(1)
        self._drafts: set[str] = set()
        self.open_calls: dict[str, OpenCall] = {}
        """They last for the conversation, since one that awaits approval is answered in a later turn."""

    def send(self, kind: str, **fields: Any) -> None:
        given = {name: plain(value) for name, value in fields.items() if value is not None}
        with self._lock:
            self._channel.write(json.dumps({"type": kind, **given}).encode() + b"\n")
            self._channel.flush()

    def event(self, kind: str, **fields: Any) -> None:
        """What a thread does after its turn has ended belongs to no turn."""
        with self._lock:
            if self._in_turn:
                self.send(kind, **fields)

    def begin(self, framework: str, sees_calls: bool) -> None:
        self._in_turn = True
        self.send("begin", framework=framework, sees_calls=sees_calls)

    def end(self, failure: str | None = None, error: str | None = None, trace: str | None = None) -> None:
        with self._lock:
            self._in_turn = False
            self._drafts.clear()
            self.send("end", failure=failure, error=error, traceback=trace)

    def new_id(self) -> str:
        return f"rook-{next(self._numbers)}"

    def say(self, key: str, text: str, speaker: str | None = None) -> None:
        """Add to the message with this key."""
        if text:
            self.event("text", id=key, text=text, speaker=speaker)

    def say_whole(self, text: str, key: str | None = None, speaker: str | None = None) -> None:
        """All of a message, in place of what was streamed under its key."""
        self._drafts.discard(key or "")
        if text or key:
            self.event("text", id=key or self.new_id(), text=text, speaker=speaker, whole=True)

    def draft(self, key: str, text: str, speaker: str | None = None) -> None:
        """Stream words that may turn out not to be for the user. `say_whole` confirms that they are."""
        self._drafts.add(key)
        self.say(key, text, speaker)

    def confirm_drafts(self) -> None:
        self._drafts.clear()

    def withdraw_drafts(self) -> None:
        """The drafts that were not confirmed stayed inside the agent, so they are kept as its thinking."""
        while self._drafts:
            self.event("withdrawn", id=self._drafts.pop())

    def think(self, key: str, text: str, speaker: str | None = None, whole: bool = False) -> None:
        if text:
            self.event("thinking", id=key, text=text, speaker=speaker, whole=whole or None)

    def output(self, value: Any, key: str | None = None) -> None:
        """The run's final value. Data is said as JSON, in place of any message that spelled it out."""
        value = plain(value)
        if value is not None:
            self.say_whole(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False), key)
        if value is not None and not isinstance(value, str):
            self.event("structured")

    def hand_off(self, to: str, speaker: str | None = None) -> None:
        self.event("handoff", to=to, speaker=speaker)

    def usage(self, input_tokens: int | None, output_tokens: int | None) -> None:
        """More tokens, to be added to the turn's."""
        if input_tokens or output_tokens:
            self.event("usage", input_tokens=input_tokens or 0, output_tokens=output_tokens or 0)

    def note(self, text: str) -> None:
        self.event("note", text=text)

    def note_token_limit(self) -> None:
        self.note("The reply was cut at the model's token limit.")

    def call(self, call_id: str | None, name: str, arguments: Any, speaker: str | None = None) -> str:
        """A call was asked for. One that is already open is not reported twice."""
        call_id = call_id or self.new_id()
        with self._lock:
            if call_id not in self.open_calls:
                self.open_calls[call_id] = OpenCall(call_id, name)
                self.event("call", id=call_id, name=name, arguments=arguments, speaker=speaker)
        return call_id

    def start(self, call_id: str | None, name: str, arguments: Any, speaker: str | None = None) -> str:
        """A tool begins to run. With no id, it answers the first call of that name that has not begun."""
        with self._lock:
            waiting = (call.id for call in self.open_calls.values() if call.name == name and not call.running)
            call_id = self.call(call_id or next(waiting, None), name, arguments, speaker)
            self.set_running(call_id, True)
        return call_id

    def set_running(self, call_id: str, running: bool) -> None:
        """A call that stops running with no result awaits approval."""
        if call := self.open_calls.get(call_id):
            call.running = running
            self.event("status", id=call_id, status="executed" if running else "requested")

    def result(self, call_id: str, result: Any, failed: bool = False) -> None:
        self._settle(call_id, result, "executed", failed)

    def fail(self, call_id: str, error: BaseException) -> None:
        self.result(call_id, f"{type(error).__name__}: {error}", failed=True)

    def reject(self, call_id: str, reason: Any) -> None:
        self._settle(call_id, reason, "rejected", False)

    def doubt(self, call_id: str, result: Any) -> None:
        """The tool asked for approval from inside its own code and was declined. Only that code knows what it did."""
        if call := self.open_calls.get(call_id):
            self.note(f"`{call.name}` asked for approval while it ran and was declined. Rook cannot see if it obeyed.")
            self._settle(call_id, result, "requested", False)

    def _settle(self, call_id: str, result: Any, status: str, failed: bool) -> None:
        with self._lock:
            if self.open_calls.pop(call_id, None):
                self.event("result", id=call_id, result=result, status=status, failed=failed or None)

    def blame(self, error: BaseException) -> None:
        """The error ended the run. An open call failed with it if the traceback passes through that call's tool."""
        for cause in _causes(error):
            functions = {frame.f_code.co_name for frame, _ in traceback.walk_tb(cause.__traceback__)}
            suspects = [call for call in self.open_calls.values() if call.name in functions]
            if len(suspects) == 1:
                self.fail(suspects[0].id, cause)


def _causes(error: BaseException, depth: int = 0) -> Iterator[BaseException]:
    """The innermost come first."""
    for inner in (error.__cause__, *getattr(error, "exceptions", ())):
        if isinstance(inner, BaseException) and depth < _DEEPEST:
            yield from _causes(inner, depth + 1)
    yield error


def plain(value: Any, within: tuple[int, ...] = ()) -> Any:
    """Any value as JSON data. What has no such form is written as it prints."""
    if isinstance(value, enum.Enum):
        return plain(value.value, within)
    if value is None or isinstance(value, (str, bool, int)):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if isinstance(value, (bytes, bytearray)):
        return f"[{len(value)} bytes]"
    if id(value) in within or len(within) >= _DEEPEST:
        return "[nested too deeply]"
    try:
        return _plain_container(value, (*within, id(value)))
    except Exception:
        return f"[{type(value).__name__}]"


def _plain_container(value: Any, within: tuple[int, ...]) -> Any:
    if isinstance(value, Mapping):
        return {str(plain(key)): plain(item, within) for key, item in value.items()}
    if isinstance(value, (list, tuple, set, frozenset)):
        return [plain(item, within) for item in value]
    if isinstance(value, type):
        return value.__name__
    if hasattr(value, "model_dump"):
        return plain(value.model_dump(), within)
    if dataclasses.is_dataclass(value):
        return {field.name: plain(getattr(value, field.name), within) for field in dataclasses.fields(value)}
    return value.isoformat() if hasattr(value, "isoformat") else str(value)
