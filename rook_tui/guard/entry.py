"""`rook guard`. A harness lets a call through on any exit code but 2, so whatever goes wrong here ends in 2."""

import json
import os
import sys
from contextlib import suppress
from typing import Any, NoReturn

ALLOW, BLOCK = 0, 2
PATIENCE_SECONDS = 10
_LARGEST_INPUT = 16 * 1024 * 1024
_VALUED = ("--command", "--path", "--project")
_FLAGS = ("--result", "--dry-run", "--json", "--yes", "--offline", "--verbose")


def main(argv: list[str]) -> int:
    """A child does the work, so that even a crash or an endless loop in the parser's C code ends in a block."""
    try:
        if (child := os.fork()) == 0:
            _work(argv)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    except BaseException as error:
        return _deliver(_undecided(type(error).__name__))
    if code in (ALLOW, BLOCK):
        return code
    return _deliver(_undecided(f"it crashed, or had no answer after {PATIENCE_SECONDS} s"))


def _work(argv: list[str]) -> NoReturn:
    code = BLOCK
    try:
        import signal

        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(PATIENCE_SECONDS)
        answer = _answer(_options(argv))
        code = ALLOW if answer is None else _deliver(answer)
    except BaseException as error:
        _deliver(_undecided(str(error) if isinstance(error, ValueError) else f"{type(error).__name__}: {error}"))
    finally:
        os._exit(code)


def _undecided(cause: str) -> dict[str, Any]:
    return {"decision": "block", "category": "unreadable", "reason": f"The guard could not decide: {cause}."}


def _deliver(answer: dict[str, Any]) -> int:
    with suppress(OSError):
        os.write(1, json.dumps(answer).encode() + b"\n")
    if answer["decision"] == "allow":
        return ALLOW
    with suppress(OSError):
        os.write(2, f"Blocked by Rook's guard. {answer['reason']}\n".encode("utf-8", "backslashreplace"))
    return BLOCK


def _answer(options: dict[str, str]) -> dict[str, Any] | None:
    from rook_tui.guard import gate, journal

    if "--command" in options or "--path" in options:
        payload = gate.payload_for(options.get("--command"), options.get("--path"))
    else:
        payload = _from_stdin()
    call = gate.call_of(payload)
    if "--result" in options:
        failed = bool(payload.get("is_error")) or "error" in payload
        journal.append("result", call, result=payload.get("tool_response", payload.get("error")), failed=failed)
        return None
    return gate.decide(call, options.get("--project") or call.cwd, dry_run="--dry-run" in options)


def _options(argv: list[str]) -> dict[str, str]:
    options: dict[str, str] = {}
    words = iter(argv)
    for word in words:
        name, equals, given = word.partition("=")
        value = "" if name in _FLAGS else given if equals else next(words, None)
        if name not in (*_VALUED, *_FLAGS) or value is None or name in options:
            raise ValueError(f"`{name}` is unknown, repeated or lacks its value. See `rook help guard`")
        options[name] = value
    return options


def _from_stdin() -> Any:
    if sys.stdin is None or sys.stdin.isatty():
        raise ValueError("it takes a call as JSON on stdin, or `--command` or `--path`")
    data = sys.stdin.buffer.read(_LARGEST_INPUT + 1)
    if len(data) > _LARGEST_INPUT:
        raise ValueError("the call is larger than the limit of 16 MiB")
    try:
        return json.loads(data)
    except ValueError as error:
        raise ValueError(f"stdin is not one JSON document ({error})") from error
