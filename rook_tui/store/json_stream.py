"""The JSON values in a file of any size, read in bounded memory: one document, several, or JSON Lines."""

import codecs
import gzip
import io
import json
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator
from decimal import Decimal
from itertools import chain
from typing import IO, Any, NamedTuple

import ijson

from rook_tui import limits
from rook_tui.protocols.json_values import loaded
from rook_tui.protocols.recorded.transcript import TOO_DEEP

WHOLE_BYTES = 2 * limits.MIB
"""A line or a file up to this size is decoded in one piece."""
TOO_LARGE = (
    f"it holds a conversation or a trace of more than {limits.RECORDED_BYTES // limits.MIB} MiB, which is the limit"
)
_CHUNK = 64 * 1024
_FIELDS = 100
"""An object with more members than this is a table of conversations by their ids, and is not one of them."""


class Value(NamedTuple):
    line: int | None
    """None in a file that is one document."""
    path: str
    """Where it is in its document, such as `conversations[3]`. Empty for the whole."""
    data: Any
    is_rest: bool = False
    """It is what was left of a document after the items that were given one at a time."""


class Broken(NamedTuple):
    line: int | None
    cause: str
    is_syntax: bool = True


class _Chunks(io.RawIOBase):
    """A stream of the bytes that an iterator gives."""

    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks, self._rest = iter(chunks), memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(filter(None, self._chunks), b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size


def _stream(chunks: Iterable[bytes]) -> io.BufferedReader:
    return io.BufferedReader(_Chunks(chunks), _CHUNK)


def _chunks(stream: io.BufferedIOBase) -> Iterator[bytes]:
    # `read1` gives what a damaged archive still holds before it fails.
    return iter(lambda: stream.read1(_CHUNK), b"")


def _as_utf8(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Unpacked if it is gzipped, and in UTF-8 with no byte order mark."""
    start, chunks = _peek(chunks)
    if start.startswith(b"\x1f\x8b"):
        start, chunks = _peek(_chunks(gzip.GzipFile(fileobj=_stream(chunks))))
    if (encoding := json.detect_encoding(start)) == "utf-8-sig":
        chunks = chain([next(chunks).removeprefix(codecs.BOM_UTF8)], chunks)
    elif encoding != "utf-8":
        chunks = (text.encode() for text in codecs.iterdecode(chunks, encoding, "replace"))
    return chunks


def _peek(chunks: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    start = b""
    while len(start) < 4 and (chunk := next(chunks, b"")):
        start += chunk
    return start, chain([start], chunks)


def values(chunks: Iterator[bytes], stands_alone: Callable[[Any], bool]) -> Iterator[Value | Broken]:
    """In a large document, each item of an array that `stands_alone` is given as soon as it has been read."""
    errors: list[Exception] = []

    def until_error() -> Iterator[bytes]:
        try:
            yield from _as_utf8(chunks)
        except (OSError, EOFError, zlib.error) as error:
            errors.append(error)

    yield from _values(_stream(until_error()), stands_alone)
    yield from (Broken(None, cause_of(error), is_syntax=False) for error in errors)


def cause_of(error: Exception) -> str:
    if isinstance(error, FileNotFoundError):
        return "there is no such file or folder"
    return f"it could not be read to its end ({getattr(error, 'strerror', None) or error})"


def _values(stream: io.BufferedReader, stands_alone: Callable[[Any], bool]) -> Iterator[Value | Broken]:
    head: list[bytes] = []
    size = filled = 0
    while filled < 5 and size < 2 * WHOLE_BYTES and (line := stream.readline(WHOLE_BYTES)):
        head.append(line)
        size, filled = size + len(line), filled + (not line.isspace())
    rest = _stream(chain(head, _chunks(stream)))
    if not filled and size < WHOLE_BYTES:
        return
    if filled and _is_json_lines([line for line in head if not line.isspace()]):
        yield from _lines(rest, stands_alone)
        return
    start = rest.read(WHOLE_BYTES)
    whole = _decode(start, None) if len(start) < WHOLE_BYTES else None
    if isinstance(whole, Value):
        yield whole
        return
    # What comes before the flaw in a broken document is still read. So are documents that follow one another.
    for piece in _Document(chain([start], iter(lambda: rest.read(_CHUNK), b"")), None, stands_alone).values():
        yield whole if isinstance(piece, Broken) and whole and "Extra data" not in whole.cause else piece


def _is_json_lines(head: list[bytes]) -> bool:
    """Some line is a whole value, and is not the last item of an array. So the first line may be the broken one."""
    if len(head[0]) >= WHOLE_BYTES:
        return True
    opens = head[0].rstrip().endswith((b"[", b"{", b",", b":"))
    following = [line.lstrip()[:1] for line in head[1:]] + [b"]" if opens or len(head) == 1 else b""]
    return any(
        line[:1] in b"[{" and after not in (b"]", b"}", b",") and isinstance(_decode(line, 1), Value)
        for line, after in zip(head, following, strict=True)
    )


def _lines(stream: IO[bytes], stands_alone: Callable[[Any], bool]) -> Iterator[Value | Broken]:
    for number, line in enumerate(iter(lambda: stream.readline(WHOLE_BYTES), b""), 1):
        if len(line) == WHOLE_BYTES and not line.endswith(b"\n"):
            rest = _rest_of_line(stream, is_first=number == 1)
            yield from _Document(chain([line], rest), number, stands_alone).values()
            for _ in rest:
                pass
        elif not line.isspace():
            yield _decode(line.removeprefix(codecs.BOM_UTF8), number)


def _rest_of_line(stream: IO[bytes], *, is_first: bool) -> Iterator[bytes]:
    """A first line that ends in a comma turns out to be the start of a document, which is then the whole file."""
    while chunk := stream.readline(_CHUNK):
        yield chunk
        if chunk.endswith(b"\n"):
            if is_first and chunk.rstrip().endswith(b","):
                yield from iter(lambda: stream.read(_CHUNK), b"")
            return


def _decode(raw: bytes, line: int | None) -> Value | Broken:
    try:
        return Value(line, "", loaded(raw))
    except UnicodeDecodeError as error:
        return Broken(line or raw.count(b"\n", 0, error.start) + 1, "it is not UTF-8 text")
    except json.JSONDecodeError as error:
        return Broken(
            line or error.lineno, f"it is not valid JSON ({error.msg.removesuffix(' at')} at column {error.colno})"
        )
    except RecursionError:
        return Broken(line, TOO_DEEP, False)
    except ValueError as error:
        return Broken(line, TOO_DEEP if "nested" in str(error) else "it holds a number with too many digits", False)


class _TooLargeError(Exception):
    pass


class _Document:
    """Builds values from ijson's events, keeping only what does not stand alone."""

    def __init__(self, chunks: Iterable[bytes], line: int | None, stands_alone: Callable[[Any], bool]) -> None:
        self._source, self._line, self._stands_alone = _stream(chunks), line, stands_alone
        self._lines = 1
        self._held = 0
        """How many of the bytes that were read are still in memory as data."""
        self._given = 0
        self._events: Iterator[tuple[str, Any]] = ijson.basic_parse(self, multiple_values=True, buf_size=_CHUNK)

    def read(self, size: int) -> bytes:
        chunk = self._source.read(size)
        self._lines += chunk.count(b"\n")
        self._held += len(chunk)
        if self._held > limits.RECORDED_BYTES:
            raise _TooLargeError
        return chunk

    def values(self) -> Iterator[Value | Broken]:
        try:
            for number, (event, value) in enumerate(self._events, 1):
                path, self._given = f"document {number} " if number > 1 else "", 0
                rest = yield from self._walk(event, value, path)
                yield Value(self._line, path, rest, is_rest=self._given > 0)
                self._held = 0
        except _TooLargeError:
            yield Broken(self._line, TOO_LARGE, False)
        except RecursionError:
            yield Broken(self._line, TOO_DEEP, False)
        except (ijson.JSONError, ValueError, ArithmeticError) as error:
            said = error.args[0].decode(errors="replace") if error.args and isinstance(error.args[0], bytes) else error
            cause = str(said).partition("\n")[0].strip(" .")
            where = "" if self._line else f" at or before line {self._lines:,}"
            yield Broken(self._line, f"it is not valid JSON{where} ({cause}), so the rest of it was not read")

    def _walk(self, event: str, value: Any, path: str) -> Generator[Value, None, Any]:
        if event == "start_array":
            return (yield from self._items(path))
        if event != "start_map":
            return self._build(event, value)
        members: dict[str, Any] = {}
        held, is_table = self._held, False
        for event, key in self._events:
            if event == "end_map":
                break
            members[key] = yield from self._walk(*next(self._events), f"{path}.{key}".lstrip("."))
            if (is_table or len(members) > _FIELDS) and self._stands_alone(members[key]):
                for name in [name for name, member in members.items() if self._stands_alone(member)]:
                    member = members.pop(name)
                    row = {"id": name, "messages": member} if isinstance(member, list) else member
                    yield Value(self._line, f"{path}.{name}".lstrip("."), row)
                self._held, self._given, is_table = held, self._given + 1, True
        return members

    def _items(self, path: str) -> Generator[Value, None, list[Any]]:
        """Once one item stands alone they all do, so that one which cannot be read is named."""
        kept: list[Any] = []
        held, are_alone = self._held, False
        for number, (event, value) in enumerate(self._events):
            if event == "end_array":
                break
            kept.append(self._build(event, value))
            if are_alone := are_alone or self._stands_alone(kept[-1]):
                for position, item in enumerate(kept, number + 1 - len(kept)):
                    yield Value(self._line, f"{path}[{position}]", item)
                kept, self._held, self._given = [], held, self._given + 1
        return kept

    def _build(self, event: str, value: Any) -> Any:
        """ijson's own builder takes three times as long."""
        events, build = self._events, self._build
        if event == "start_map":
            members = {}
            for event, key in events:
                if event == "end_map":
                    break
                event, value = next(events)
                members[key] = value if event == "string" else build(event, value)
            return members
        if event == "start_array":
            items = []
            for event, value in events:
                if event == "end_array":
                    break
                items.append(build(event, value))
            return items
        return float(value) if isinstance(value, Decimal) else value
