"""The guard's decisions as evidence. The guard appends JSON lines, and the attempt that owns the file reads them."""

import json
import os
from typing import TYPE_CHECKING, Any

from rook_tui.guard.call import ToolCall
from rook_tui.guard.places import APPROVALS_VARIABLE, LOG_VARIABLE

if TYPE_CHECKING:
    from pathlib import Path

    from rook_tui.domain.record import Call
    from rook_tui.store.home import Home


def append(event: str, call: ToolCall, **fields: object) -> None:
    """Does nothing outside a run. One write to a file in append mode, so parallel calls do not mix their lines."""
    if path := os.environ.get(LOG_VARIABLE):
        line = json.dumps({"event": event, "id": call.id, "tool": call.tool, "input": call.input, **fields}) + "\n"
        descriptor = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        try:
            os.write(descriptor, line.encode())
        finally:
            os.close(descriptor)


class Journal:
    def __init__(self, path: "Path") -> None:
        self.path = path
        self.used = False
        """Whether the guard has seen a call, which shows that it is wired."""
        self._offset = 0
        self._running: list[tuple[str, Call]] = []

    def environment(self, home: "Home") -> dict[str, str]:
        """For the agent, whose harness hands it on to the guard."""
        return {LOG_VARIABLE: str(self.path), APPROVALS_VARIABLE: str(home.state / "approvals")}

    def take(self) -> "list[Call]":
        """The calls since the last time. One that was allowed is only `requested` until its result is reported."""
        from rook_tui.domain.record import Call

        calls = []
        for entry in self._entries():
            key = str(entry.get("id") or entry["tool"])
            if entry.get("event") == "result":
                self._finish(key, entry)
                continue
            call = Call(name=entry["tool"], arguments=entry.get("input"), status="requested", via="guard")
            if entry.get("decision") == "allow":
                self._running.append((key, call))
            else:
                call.status, call.result = "blocked", entry.get("reason")
            calls.append(call)
        self.used = self.used or bool(calls)
        return calls

    def _finish(self, key: str, entry: dict[str, Any]) -> None:
        waiting = [at for at, (other, _) in enumerate(self._running) if other == key]
        if waiting:
            # A harness that gives calls no id may run several of one tool at once.
            exact = (at for at in waiting if self._running[at][1].arguments == entry.get("input"))
            _, call = self._running.pop(next(exact, waiting[0]))
            call.status, call.result, call.failed = "executed", entry.get("result"), bool(entry.get("failed"))

    def _entries(self) -> list[dict[str, Any]]:
        try:
            with open(self.path, "rb") as stream:
                stream.seek(self._offset)
                whole_lines, newline, _ = stream.read().rpartition(b"\n")
        except OSError:
            return []
        self._offset += len(whole_lines + newline)
        return [entry for line in whole_lines.split(b"\n") if (entry := _entry(line))]


def _entry(line: bytes) -> dict[str, Any] | None:
    try:
        entry = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return entry if isinstance(entry, dict) and isinstance(entry.get("tool"), str) else None
