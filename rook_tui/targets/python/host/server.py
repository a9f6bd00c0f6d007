"""The host's loop: one line of JSON says what to import, and each later line is a turn."""

from __future__ import annotations

import json
import os
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from .adapter import Adapter, Refusal, SetupError, Turn, UnfinishedError
from .loading import Source
from .report import Report


def main() -> None:
    requests, channel = take_channel()
    report = Report(channel)
    settings = json.loads(requests.readline())
    sys.path[:0] = settings["paths"]
    sys.argv = [settings["object"]["module"]]
    try:
        source = Source(settings, report)
        source.prepare()
    except BaseException as error:
        report.send("unready", **_start_failure(error))
        return
    report.send("ready")
    for line in requests:
        _answer(source, Turn(**json.loads(line)), report)


def take_channel() -> tuple[IO[bytes], IO[bytes]]:
    """Stdin and stdout become the host's alone. What the agent or its children print goes to stderr."""
    requests, channel = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    empty = os.open(os.devnull, os.O_RDONLY)
    os.dup2(empty, 0)
    os.close(empty)
    os.dup2(2, 1)
    channel.write(b"\n")  # It ends any line that the interpreter printed as it started.
    return requests, channel


def _answer(source: Source, turn: Turn, report: Report) -> None:
    adapter: Adapter | None = None
    try:
        adapter = source.adapter_for(turn.session)
        report.begin(adapter.title, adapter.sees_calls)
        if turn.attachments and not adapter.takes_attachments:
            raise SetupError(f"The scenario has an attachment, and Rook cannot give one to this {adapter.title} agent.")
        if turn.session_state and not adapter.takes_session_state:
            raise SetupError(f"The scenario has a `session_state`, which this {adapter.title} agent has no place for.")
        adapter.send(turn)
    except Refusal as refusal:
        report.end("declined", str(refusal))
    except SetupError as error:
        report.end("never_ran", str(error))
    except UnfinishedError as error:
        report.end("outcome_unknown", str(error))
    except BaseException as error:
        report.blame(error)
        report.end("crashed" if adapter else "never_ran", error_summary(error), traceback_text(error, _is_host_file))
    else:
        report.end()


def _start_failure(error: BaseException) -> dict[str, Any]:
    if isinstance(error, SetupError):
        return {"problem": str(error)}
    return {
        "error": error_summary(error),
        "place": place_in_project(error),
        "missing": error.name if isinstance(error, ModuleNotFoundError) else None,
        "wrong_versions": isinstance(error, (ImportError, SyntaxError)),
        "ran_program": isinstance(error, (EOFError, SystemExit)),
    }


def place_in_project(error: BaseException) -> str | None:
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if _is_in_project(frame.filename)]
    return f"{os.path.relpath(frames[-1].filename)}:{frames[-1].lineno}" if frames else None


def _is_in_project(filename: str) -> bool:
    path = Path(filename)
    return Path.cwd() in path.parents and "site-packages" not in path.parts and not _is_host_file(filename)


def error_summary(error: BaseException) -> str:
    while len(getattr(error, "exceptions", ())) == 1:
        error = error.exceptions[0]  # type: ignore[attr-defined]
    return f"{type(error).__name__}: {error}" if str(error) else type(error).__name__


def _is_host_file(filename: str) -> bool:
    return Path(filename).parent == Path(__file__).parent


def traceback_text(error: BaseException, is_rook_file: Callable[[str], bool]) -> str:
    """It begins at the first frame whose file is not Rook's, and its paths do not name the user."""
    start = error.__traceback__
    while start and start.tb_next and is_rook_file(start.tb_frame.f_code.co_filename):
        start = start.tb_next
    text = "".join(traceback.format_exception(type(error), error, start))
    return text.replace(f'"{Path.cwd()}/', '"').replace(f'"{Path.home()}/', '"~/')
