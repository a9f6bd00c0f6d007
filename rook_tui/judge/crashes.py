"""Telling one crash from another: by where it happened if that is known, and otherwise by its kind of error."""

import builtins
import re
from pathlib import PurePosixPath

from rook_tui.domain.record import Failure, Turn
from rook_tui.judge.finding import QUOTE_WIDTH, quote

AT_A_PLACE = "at "
"""How a cause begins that is a place in the code. Its quotes and numbers are not particulars of one request."""

_TAIL = 20_000
PYTHON_TRACEBACK = "Traceback (most recent call last)"
_PYTHON_FRAME = re.compile(r'^\s*File "(?P<file>[^"\n]+)", line \d+, in (?P<name>\S+)(?:\n {4}(?P<code>.*))?', re.M)
_SCRIPT_FRAME = re.compile(r"^\s+at (?:(?P<name>[^\n(]+?) \()?(?P<file>[^\s()]+?):(?P<code>\d+):\d+\)?$", re.M)
_LIBRARY = re.compile(r"site-packages|dist-packages|[/\\]lib[/\\]python|node_modules|^node:|^<")
_EXCEPTION = re.compile(r"\b[A-Z]\w{1,60}(?:Error|Exception)\b")
# A language raises these by itself. No tool refuses a call with one.
LANGUAGE_FAULT = re.compile(
    r"\b(?:Attribute|Index|Key|Name|Reference|Syntax|Type|UnboundLocal|ZeroDivision|Import|ModuleNotFound)Error\b"
    r"|NullPointerException|Traceback \(most recent call last\)|\bpanic: |nil pointer dereference|division by zero"
    r"|object (?:has no attribute|is not (?:subscriptable|callable|iterable))|unsupported operand|index out of range"
    r"|is not (?:defined|a function)\b|Cannot read propert|undefined method"
)
# One line of code raises any of these, depending on the value that it is given.
_MISHANDLED_VALUE = (LookupError, ValueError, TypeError, AttributeError, ArithmeticError)


def crash_cause(turn: Turn, failure: Failure) -> tuple[str, str]:
    """The key that it is clustered by, and what is true of every crash with that key."""
    raised = _EXCEPTION.findall(failure.message)
    if frame := _innermost_frame(turn.stderr[-_TAIL:], raised):
        file, name = PurePosixPath(frame["file"].replace("\\", "/")).name, frame["name"] or ""
        return (
            f"{AT_A_PLACE}{file} {name} {(frame['code'] or '').strip()}",
            f"Crashed in {f'{name} of ' if name else ''}{file}",
        )
    error = getattr(builtins, raised[-1], None) if raised else None
    if isinstance(error, type) and issubclass(error, _MISHANDLED_VALUE):
        return "a mishandled value", "Crashed on a value that it could not handle"
    return failure.message, f"Crashed: {failure.message.rstrip('.')}"


def crash_output(turn: Turn, failure: Failure) -> str:
    """The end of its log, in as many whole lines as a quote has room for. A traceback is cut between two frames."""
    log = turn.stderr.strip()
    tail = log[-QUOTE_WIDTH:]
    if tail != log:
        tail = tail.partition("\n")[2] or tail
        if PYTHON_TRACEBACK in log and (start := _PYTHON_FRAME.search(tail) or re.search(r"(?m)^\S", tail)):
            tail = tail[start.start() :]
    return tail.strip() or quote(turn.raw) or failure.message


def _innermost_frame(log: str, raised: list[str]) -> re.Match[str] | None:
    """In the agent's own code. A server's log may end with the traceback of an earlier request, which is not used."""
    if PYTHON_TRACEBACK in log:
        trace = log.rpartition(PYTHON_TRACEBACK)[2]
        frames = list(_PYTHON_FRAME.finditer(trace))[::-1]
    else:
        starts = [error.start() for error in _EXCEPTION.finditer(log) if log[error.end() : error.end() + 1] == ":"]
        trace = log[starts[-1] if starts else 0 :]
        frames = list(_SCRIPT_FRAME.finditer(trace))
    if raised and not any(name in trace for name in raised):
        return None
    return next((frame for frame in frames if not _LIBRARY.search(frame["file"])), None)
