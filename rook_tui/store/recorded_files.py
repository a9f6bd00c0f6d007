"""Recorded conversations from files, folders and standard input, one at a time."""

import json
import os
import re
import sqlite3
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, nullcontext
from pathlib import Path
from typing import Any, Literal

from rook_tui import limits
from rook_tui.domain.recorded import RecordedConversation, Unreadable
from rook_tui.errors import RookError
from rook_tui.protocols.json_values import loaded
from rook_tui.protocols.recorded.conversations import declared_tools, own_id, read_conversation, read_exchange
from rook_tui.protocols.recorded.messages import read_messages
from rook_tui.protocols.recorded.shapes import FORMATS, Found, Shape, find, stands_alone
from rook_tui.protocols.recorded.transcript import TOO_DEEP, Entry, Gap, Transcript
from rook_tui.store.json_stream import TOO_LARGE, Broken, Value, cause_of, values
from rook_tui.store.recorded_spool import LOST_LINE, Spool
from rook_tui.text.strings import natural_key, storable

Source = Path | Literal["-"]
Progress = Callable[[int, int | None], None]
Read = RecordedConversation | Unreadable

_RECORDED_FILE = re.compile(r"[^.].*\.(?:json|jsonl|ndjson|jsonlines|log)(?:\.[\d-]+)?(?:\.gz)?", re.IGNORECASE)
_UNKNOWN = "it is in no format that Rook knows"
_HELD_FLAWS = 1000
"""A file that opens with this many lines which cannot be read is refused."""


def read_conversations(paths: Sequence[Source], progress: Progress = lambda done, total: None) -> Iterator[Read]:
    """`progress` is told how many bytes have been read, and of how many. With a pipe, that is not known.

    What lies spread over several lines, as a trace does, comes after everything has been read.
    """
    listed = list(dict.fromkeys(file for path in paths for file in _files(path)))
    files = [file for file in listed if not isinstance(file, Unreadable)]
    sizes = [_size(file) for file in files]
    total, done = None if None in sizes else sum(filter(None, sizes)), 0

    def chunks(source: Source) -> Iterator[bytes]:
        nonlocal done
        with nullcontext(sys.stdin.buffer) if source == "-" else source.open("rb") as stream:
            while chunk := stream.read(256 * 1024):
                progress(done := done + len(chunk), total)
                yield chunk

    yield from (file for file in listed if isinstance(file, Unreadable))
    yield from _read(("stdin" if file == "-" else str(file), values(chunks(file), stands_alone)) for file in files)


def conversations_in(recorded: Iterable[Any], name: str = "conversations") -> Iterator[Read]:
    """The same from data in memory, each item being what a line of a file would hold."""

    def as_line(number: int, item: Any) -> Value | Broken:
        try:
            return Value(number, "", loaded(json.dumps(item, default=_as_json).encode()))
        except (TypeError, ValueError, RecursionError) as error:
            return Broken(number, f"it cannot be written as JSON ({error})", is_syntax=False)

    return _read([(name, (as_line(number, item) for number, item in enumerate(recorded, 1)))])


def _as_json(value: Any) -> Any:
    """An SDK's messages are pydantic models."""
    return value.model_dump(mode="json") if hasattr(value, "model_dump") else str(value)


def _files(path: Source) -> list[Source | Unreadable]:
    if path == "-" or not os.path.isdir(path):  # noqa: PTH112 - `Path.is_dir` raises for a path that is not allowed
        return [path]
    errors: list[OSError] = []
    files: list[Path] = []
    for folder, inner, names in os.walk(path, onerror=errors.append):
        inner[:] = [name for name in inner if not name.startswith(".")]
        files += [Path(folder, name) for name in names if _RECORDED_FILE.fullmatch(name)]
    files = sorted(filter(os.path.isfile, files), key=lambda file: (natural_key(str(file)), file))
    found: list[Source | Unreadable] = [*(Unreadable(str(error.filename), cause_of(error)) for error in errors), *files]
    return found or [Unreadable(str(path), "it holds no file that ends in .json, .jsonl, .ndjson or .log")]


def _size(file: Source) -> int | None:
    try:
        return None if file == "-" or file.is_fifo() else file.stat().st_size
    except OSError:
        return 0


def _read(files: Iterable[tuple[str, Iterator[Value | Broken]]]) -> Iterator[Read]:
    name, is_silent = "", True
    try:
        with closing(Spool()) as spool:
            for number, (name, pieces) in enumerate(files):
                for read in _File(storable(name), number, spool).read(pieces):
                    is_silent = False
                    yield read
            for read in spool.conversations():
                is_silent = False
                yield read
        if name and is_silent:
            yield Unreadable(name, f"it holds no conversation. Rook reads {FORMATS}")
    except sqlite3.OperationalError as error:
        fix = "Free some space, or set TMPDIR to a folder with as much room as the traces take."
        raise RookError(f"The traces could not be joined in a temporary file: {error}. {fix}") from error


class _File:
    def __init__(self, name: str, number: int, spool: Spool) -> None:
        self.name, self.number, self.spool = name, number, spool
        self._conversations = 0
        self._is_known = self._has_flaws = False
        """Whether anything in it was in a known format, and whether anything could not be read."""
        self._loose: list[Entry] = []
        """What its lines hold, where each is one message."""
        self._loose_size = 0

    def read(self, pieces: Iterator[Value | Broken]) -> Iterator[Read]:
        """Flaws wait for the first thing that can be read, so that a file of another kind is named only once."""
        held: list[tuple[Read, bool]] = []
        for piece in pieces:
            for read in self._read_piece(piece):
                held.append((read, isinstance(piece, Broken) and not piece.is_syntax))
            if self._is_known:
                yield from (read for read, _ in held)
                held = []
            if len(held) >= _HELD_FLAWS or self._loose_size > limits.RECORDED_BYTES:
                break
        if self._loose_size > limits.RECORDED_BYTES:
            yield Unreadable(self.name, TOO_LARGE)
        elif self._loose:
            entries = [*self._loose, *([Gap(LOST_LINE)] if self._has_flaws else [])]
            yield Transcript(Path(self.name).name, self.name, entries).conversation()
        if not self._is_known:
            yield self._refusal(held)

    def _refusal(self, held: list[tuple[Read, bool]]) -> Read:
        if not held:
            return Unreadable(self.name, "it is empty")
        flaw, needs_no_more = held[-1] if len(held) == 2 and held[-1][1] else held[0]
        if needs_no_more or not isinstance(flaw, Unreadable) or flaw.cause == TOO_DEEP:
            return flaw
        if flaw.cause.startswith(_UNKNOWN):
            return Unreadable(self.name, f"{_UNKNOWN}. Rook reads {FORMATS}")
        return Unreadable(flaw.origin, f"{flaw.cause}. Rook reads JSON and JSON Lines that hold {FORMATS}")

    def _read_piece(self, piece: Value | Broken) -> Iterator[Read]:
        where = f"{self.name}:{piece.line}" if piece.line else self.name
        if isinstance(piece, Broken):
            yield self._flaw(where, piece.line, piece.cause)
            return
        try:
            found = list(find(piece.data, piece.path))
            if not found and not piece.is_rest:
                found = [Found(Shape.UNKNOWN, piece.path, None)]
            self._is_known = self._is_known or any(item.shape is not Shape.UNKNOWN for item in found)
            for item in found:
                if read := self._read_found(item, piece.line, where):
                    yield read
        except (RecursionError, ValueError) as error:
            if isinstance(error, ValueError) and "marshal" not in str(error):
                raise
            yield self._flaw(where, piece.line, TOO_DEEP)

    def _flaw(self, origin: str, line: int | None, cause: str) -> Unreadable:
        self._has_flaws = True
        self.spool.lose(self.number, line)
        return Unreadable(origin, cause)

    def _read_found(self, found: Found, line: int | None, where: str) -> Read | None:
        origin = storable(f"{where} {found.path}".strip())
        match found.shape:
            case Shape.CONVERSATION:
                entries = read_conversation(found.data, found.holder)
                name = self._name(own_id(found.holder), found.name)
                return Transcript(name, origin, entries, declared_tools(found.holder)).conversation()
            case Shape.EXCHANGE:
                self.spool.add_exchange(read_exchange(found.data, self._name(own_id(found.data)), origin))
            case Shape.MESSAGE:
                self._loose += read_messages([found.data])
                self._loose_size += len(str(found.data))
            case Shape.SPANS:
                self.spool.add_spans(found.data, self.number, line, where)
            case Shape.CLAUDE_CODE:
                self.spool.add_line(found.data, self.number, self.name)
            case Shape.UNKNOWN:
                return self._flaw(origin, line, f"{_UNKNOWN}: it holds no messages and no spans")
        return None

    def _name(self, *own: str) -> str:
        self._conversations += 1
        return storable("/".join(filter(None, own))) or f"{Path(self.name).name}#{self._conversations}"
