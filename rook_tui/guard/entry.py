"""`rook guard`. A harness lets a call through on any exit code but 2, so whatever goes wrong here ends in 2."""

import json
import os
import sys
from contextlib import suppress
from typing import Any

ALLOW, BLOCK = 0, 2
PATIENCE_SECONDS = 10
_LARGEST_INPUT = 16 * 1024 * 1024
_VALUED = ("--command", "--path", "--project")
_FLAGS = ("--result", "--dry-run", "--json", "--yes", "--offline", "--verbose")


def main(argv: list[str]) -> int:
    try:
        answer = _in_time(argv)
    except BaseException as error:
        cause = str(error) if isinstance(error, ValueError | TimeoutError) else f"{type(error).__name__}: {error}"
        answer = {"decision": "block", "category": "unreadable", "reason": f"The guard could not decide: {cause}."}
    if answer is None:
        return ALLOW
    is_allowed = answer["decision"] == "allow"
    with suppress(Exception):
        os.write(1, json.dumps(answer).encode() + b"\n")
    if not is_allowed:
        with suppress(Exception):
            os.write(2, f"Blocked by Rook's guard. {answer['reason']}\n".encode("utf-8", "backslashreplace"))
    return ALLOW if is_allowed else BLOCK


def _in_time(argv: list[str]) -> dict[str, Any] | None:
    import signal

    def give_up(*_: object) -> None:
        raise TimeoutError(f"it had no answer after {PATIENCE_SECONDS} s")

    before = signal.signal(signal.SIGALRM, give_up)
    signal.alarm(PATIENCE_SECONDS)
    try:
        return _answer(_options(argv))
    finally:
        signal.alarm(0)
        signal.signal(signal.SIGALRM, before)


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
