"""The parts of conversations that are spread over lines and files wait in a temporary database until all is read."""

import hashlib
import marshal
import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count, groupby
from typing import Any, NamedTuple

from rook_tui import limits
from rook_tui.domain.recorded import RecordedConversation, Unreadable
from rook_tui.protocols.json_values import as_data
from rook_tui.protocols.recorded import claude_code
from rook_tui.protocols.recorded.conversations import Exchange
from rook_tui.protocols.recorded.history import History
from rook_tui.protocols.recorded.operations import FRAGMENT, Trace, read_trace
from rook_tui.protocols.recorded.spans import Span, nanoseconds
from rook_tui.protocols.recorded.transcript import TOO_DEEP, Entry, Gap, Request, Result, Transcript, Words
from rook_tui.text.json_data import Json
from rook_tui.text.strings import storable

LOST_LINE = "part of its file could not be read"
_TOO_LARGE = f"its spans or lines take more than {limits.TRACED_BYTES // limits.MIB} MiB, which is the limit"
_SCHEMA = """
    PRAGMA journal_mode = OFF;
    PRAGMA page_size = 16384;
    CREATE TABLE content (data BLOB);
    CREATE TABLE parts (
        number INTEGER PRIMARY KEY, is_line, trace, session, is_log, start, file, origin, size, content
    );
    CREATE TABLE exchanges (number INTEGER PRIMARY KEY, whole, repeats, response, continues, content);
"""
_TRACES = """
    CREATE INDEX by_trace ON parts (is_line, trace, is_log DESC, start);
    CREATE TABLE traces AS SELECT is_line, trace, max(session) AS session, min(number) AS first, sum(size) AS size,
        coalesce(min(nullif(start, 0)), 0) AS start FROM parts GROUP BY is_line, trace;
"""
_IN_ORDER = """
    SELECT min(first) OVER conversation AS place, is_line, trace, session, start, sum(size) OVER conversation
    FROM traces WINDOW conversation AS (PARTITION BY is_line, session, iif(session = '', trace, ''))
    ORDER BY place, start, first
"""
_PARTS = "SELECT number, file, content FROM parts WHERE is_line = ? AND trace = ? ORDER BY is_log DESC, start, number"
_LAST_EXCHANGES = """
    CREATE INDEX by_response ON exchanges (response);
    CREATE INDEX by_repeats ON exchanges (repeats);
    CREATE TABLE last AS SELECT number FROM (
        SELECT number, whole, response, row_number() OVER (PARTITION BY whole ORDER BY number) AS copy FROM exchanges
    ) AS this WHERE copy > (SELECT count(*) FROM exchanges WHERE repeats = this.whole)
        AND response NOT IN (SELECT continues FROM exchanges WHERE continues != '') ORDER BY number;
"""


class _TraceRow(NamedTuple):
    place: int
    """The number of its conversation's first part."""
    is_line: bool
    trace: str
    session: str
    start: int
    size: int


@dataclass(slots=True)
class _Loss:
    """A line that could not be read. Spans are exported as they end, so none in it ended after the next line's."""

    after: int
    """The first part of the last line that was read before it."""
    next_line: int | None = None
    until: int | None = None
    """When the last span of the next line ended."""


class Spool:
    def __init__(self) -> None:
        # With no name, SQLite keeps it in a file that only this process can open, and deletes that itself.
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.executescript(_SCHEMA)
        self._numbers = count(1)
        self._losses: dict[int, list[_Loss]] = {}
        self._line: tuple[int, int | None] | None = None
        self._line_began = self._latest = 0

    def close(self) -> None:
        self._database.close()

    def add_spans(self, spans: Iterable[Span], file: int, line: int | None, origin: str) -> None:
        is_new_line = self._line != (file, line)
        loss = self._losses[file][-1] if file in self._losses else None
        for span in spans:
            number = next(self._numbers)
            if is_new_line:
                self._line, self._line_began, is_new_line = (file, line), number, False
            if loss and loss.after and loss.next_line in (None, line):
                loss.next_line, loss.until = line, max(loss.until or 0, span.end or 2**63)
            # A log record that belongs to no trace can be joined only with its neighbours.
            trace = span.trace or (f"file {file}" if span.is_log else f"span {number}")
            self._add(number, False, trace, span.session, span.is_log, span.start, file, origin, tuple(span))

    def add_line(self, line: Json, file: int, origin: str) -> None:
        """A line of Claude Code's. Its file's order holds, even where the times in it step back."""
        time = nanoseconds(line.get("timestamp"))
        self._latest = max(self._latest, time) if self._line == (file, None) else time
        self._line, self._line_began, session = (file, None), 0, claude_code.session_of(line)
        self._add(next(self._numbers), True, session, session, False, self._latest, file, origin, line)

    def _add(self, *row: Any) -> None:
        data = marshal.dumps(row[-1])
        fields = (storable(field) if isinstance(field, str) else field for field in row[:-1])
        self._database.execute("INSERT INTO parts VALUES (?,?,?,?,?,?,?,?,?,?)", (*fields, len(data), self._keep(data)))

    def _keep(self, data: bytes) -> int | None:
        return self._database.execute("INSERT INTO content VALUES (?)", (data,)).lastrowid

    def _kept(self, content: int) -> bytes:
        data: bytes = self._database.execute("SELECT data FROM content WHERE rowid = ?", (content,)).fetchone()[0]
        return data

    def lose(self, file: int, line: int | None) -> None:
        """Something in this file could not be read. With no line, it may have belonged to anything in the file."""
        loss = _Loss(self._line_began if self._line and self._line[0] == file else 1) if line else _Loss(0)
        losses = self._losses.setdefault(file, [])
        if len(losses) > 100:
            losses[:] = [_Loss(0)]
        elif not losses or losses[-1].until is not None or not loss.after:
            losses.append(loss)

    def add_exchange(self, exchange: Exchange) -> None:
        answered = [at for at, entry in enumerate(exchange.sent) if _is_agents(entry)]
        repeats = _digest(exchange.sent[: answered[-1] + 1]) if answered else None
        entries = [*exchange.sent, *exchange.got]
        is_whole = any(map(_is_agents, exchange.got)) and not any(isinstance(entry, Gap) for entry in entries)
        ids = map(storable, (exchange.response_id, exchange.continues))
        row = (_digest(entries) if is_whole else None, repeats, *ids, self._keep(pickle.dumps(exchange)))
        self._database.execute("INSERT INTO exchanges VALUES (NULL,?,?,?,?,?)", row)

    def conversations(self) -> Iterator[RecordedConversation | Unreadable]:
        """In the order in which each first appeared, and then those that were logged one request at a time."""
        self._database.executescript(_TRACES)
        others, any_read, origin = 0, False, ""
        for place, group in groupby(map(_TraceRow._make, self._database.execute(_IN_ORDER)), lambda row: row.place):
            rows = list(group)
            origin = self._database.execute("SELECT origin FROM parts WHERE number = ?", (place,)).fetchone()[0]
            try:
                read = self._conversation(rows, origin)
            except RecursionError:
                read = Unreadable(origin, TOO_DEEP)
            others, any_read = others + (read is None), any_read or read is not None
            if isinstance(read, Exchange):
                self.add_exchange(read)
            elif read:
                yield read
        if others and not any_read:
            yield Unreadable(origin, "none of its traces holds a call to a model or to a tool")
        self._database.executescript(_LAST_EXCHANGES)
        for (content,) in self._database.execute(
            "SELECT content FROM last JOIN exchanges USING (number) ORDER BY number"
        ):
            yield self._with_earlier(pickle.loads(self._kept(content))).conversation()

    def _conversation(self, rows: list[_TraceRow], origin: str) -> RecordedConversation | Unreadable | Exchange | None:
        """None for the traces of something other than an agent."""
        name, gaps = rows[0].session or rows[0].trace, dict[str, None]()
        if rows[0].size > limits.TRACED_BYTES:
            return Unreadable(origin, _TOO_LARGE)
        if rows[0].is_line:
            transcript = claude_code.read_session(name, origin, self._parts(rows[0], rows[0].start, gaps))
            transcript.entries += map(Gap, gaps)
            return transcript.conversation()
        history, trace, has_operations = History(), Trace(), False
        for row in rows:
            trace = read_trace(map(Span._make, self._parts(row, rows[0].start, gaps)))
            history.add_trace(trace.operations)
            has_operations = has_operations or bool(trace.operations)
            gaps = trace.gaps | gaps if trace.is_fragment else gaps | trace.gaps
        if not has_operations:
            return Unreadable(origin, f"{FRAGMENT}, and it holds no call") if FRAGMENT in gaps else None
        name = origin if name.startswith(("span ", "file ")) else name
        tools, only = tuple(history.tools.values()), trace.operations[0] if len(trace.operations) == 1 else None
        if only and only.sent and only.got and not (gaps or rows[0].session):
            return Exchange(name, origin, only.sent, only.got, tools)
        return Transcript(name, origin, [*map(Gap, gaps), *history.entries()], tools).conversation()

    def _parts(self, row: _TraceRow, began: int, gaps: dict[str, None]) -> Iterator[Any]:
        for number, file, content in self._database.execute(_PARTS, (row.is_line, row.trace)):
            for loss in self._losses.get(file, ()):
                if row.is_line or (number >= loss.after and (loss.until is None or began <= loss.until)):
                    gaps[LOST_LINE] = None
            yield marshal.loads(self._kept(content))

    def _with_earlier(self, last: Exchange) -> Transcript:
        chain, seen = [last], {last.response_id}
        gaps: list[Entry] = []
        while wanted := chain[-1].continues:
            row = self._database.execute(
                "SELECT content FROM exchanges WHERE response = ?", (storable(wanted),)
            ).fetchone()
            if row is None or wanted in seen:
                gaps.append(Gap("it is a fragment: it continues a response that is not in the log"))
                break
            seen.add(wanted)
            chain.append(pickle.loads(self._kept(row[0])))
        entries = [entry for exchange in reversed(chain) for entry in (*exchange.sent, *exchange.got)]
        return Transcript(last.id, last.origin, [*gaps, *entries], last.tools)


def _is_agents(entry: Entry) -> bool:
    return isinstance(entry, Request) or (isinstance(entry, Words) and entry.role == "agent")


def _digest(entries: list[Entry]) -> bytes:
    """The same for a response as for its copy in a later request, which may leave out thinking or change the prompt."""
    digest = hashlib.blake2b(digest_size=16)
    for entry in entries:
        if isinstance(entry, Request):
            digest.update(ascii((entry.id, entry.name, as_data(entry.arguments))).encode())
        elif isinstance(entry, Result):
            digest.update(ascii((entry.id, entry.value)).encode())
        elif isinstance(entry, Words) and entry.role in ("user", "agent"):
            digest.update(f"\0{entry.role}\0{entry.text.strip()}".encode(errors="backslashreplace"))
    return digest.digest()
