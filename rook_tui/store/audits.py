"""An agent's audits. Each is a folder like a run's, with all its conversations and verdicts in one SQLite file."""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from rook_tui.domain.record import Record
from rook_tui.domain.scenario import Scenario
from rook_tui.domain.verdict import Verdict
from rook_tui.errors import RookError
from rook_tui.store.files import explained, shown, write_file
from rook_tui.store.runs import DamagedError, RunStore, new_run_id
from rook_tui.text.strings import fingerprint, map_strings, storable

PACK = "conversations.sqlite"
_PAGE = 200
"""Rows are read this many at a time, so that a reader neither holds them all nor keeps the writer waiting."""
_SHARED: dict[str, Any] = dict.fromkeys(("prompt", "tools", "fails_when"), True)
_SHARED_AND_CALLS: dict[str, Any] = {**_SHARED, "turns": {"__all__": {"calls"}}}
_TABLES = """
CREATE TABLE IF NOT EXISTS prompts (number INTEGER PRIMARY KEY, digest TEXT UNIQUE NOT NULL, text TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS conversations (
    number INTEGER PRIMARY KEY, id TEXT UNIQUE NOT NULL, origin TEXT NOT NULL, digest TEXT NOT NULL,
    prompt INTEGER REFERENCES prompts, record BLOB NOT NULL
);
CREATE TABLE IF NOT EXISTS verdicts (number INTEGER PRIMARY KEY REFERENCES conversations, verdict BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS agent (number INTEGER PRIMARY KEY, tools TEXT NOT NULL, fails_when TEXT NOT NULL);
"""
_CONVERSATIONS = """
SELECT conversations.number, id, origin, conversations.digest, coalesce(text, ''), record
FROM conversations LEFT JOIN prompts ON prompt = prompts.number
"""


class PackedConversation(NamedTuple):
    """A conversation as it is stored, and as it is sent to a cluster."""

    number: int
    """Its position in the audit's input, which is the same in every shard."""
    id: str
    origin: str
    digest: str
    """A fingerprint of its id and of what was said and called."""
    prompt: str
    data: bytes
    """The rest of its record, as compressed JSON."""

    def record(self) -> Record:
        # Python's own parser, because pydantic's stops at a depth that a tool's result can reach.
        record = Record.model_validate(json.loads(zlib.decompress(self.data)))
        record.scenario_id, record.prompt = self.id, self.prompt
        for turn in record.turns:
            if "calls" not in turn.model_fields_set:
                turn.calls = [event.call for event in turn.events if event.call]
        return record


def record_json(record: Record) -> bytes:
    """Without what is stored once for all conversations, and with each call only in its turn's events."""
    if all(turn.calls == [event.call for event in turn.events if event.call] for turn in record.turns):
        return record.__pydantic_serializer__.to_json(record, exclude=_SHARED_AND_CALLS, exclude_none=True)
    return record.__pydantic_serializer__.to_json(record, exclude=_SHARED)


def compressed(data: bytes) -> bytes:
    return zlib.compress(data, 1)


def packed_verdict(verdict: Verdict) -> bytes:
    try:
        return compressed(verdict.__pydantic_serializer__.to_json(verdict, exclude_defaults=True, by_alias=True))
    except ValueError:
        # JSON inside a string can decode to half of a surrogate pair, which a finding may quote.
        return compressed(json.dumps(map_strings(verdict.model_dump(exclude_defaults=True), storable)).encode())


def unpacked_verdict(data: bytes) -> Verdict:
    return Verdict.model_validate_json(zlib.decompress(data))


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise RookError(f"Cannot use {shown(path)}: {error}. Check the file and the free space.") from error
    except (sqlite3.DatabaseError, zlib.error, ValidationError, json.JSONDecodeError) as error:
        raise DamagedError(f"{shown(path)} is damaged. Audit its conversations again.") from error


@dataclass(frozen=True)
class AuditStore(RunStore):
    """A conversation stands where a run has a scenario, and it has one attempt."""

    @property
    def pack(self) -> Path:
        return self.dir / PACK

    def _query(self, query: str, *values: object) -> list[Any]:
        address = f"{self.pack.absolute().as_uri()}?mode=rw"
        with _explained(self.pack), closing(sqlite3.connect(address, uri=True, timeout=30)) as database:
            return database.execute(query, values).fetchall()

    def _pages(self, select: str, table: str, *, backwards: bool = False) -> Iterator[Any]:
        query = f"{select} WHERE {table}.number {'<' if backwards else '>'} ? "
        query += f"ORDER BY {table}.number {'DESC' if backwards else 'ASC'} LIMIT {_PAGE}"
        last = 2**62 if backwards else -1
        while rows := self._query(query, last):
            yield from rows
            last = rows[-1][0]

    def count(self) -> int:
        """How many conversations it holds. Only an audit that was cut short has judged fewer."""
        return int(self._query("SELECT count(*) FROM conversations")[0][0])

    def conversations(self, *, backwards: bool = False) -> Iterator[PackedConversation]:
        """In the order that they were read."""
        return map(PackedConversation._make, self._pages(_CONVERSATIONS, "conversations", backwards=backwards))

    def conversation(self, conversation_id: str) -> PackedConversation | None:
        rows = self._query(f"{_CONVERSATIONS} WHERE id = ?", storable(conversation_id))
        return PackedConversation(*rows[0]) if rows else None

    def unpacked(self, conversations: Iterable[PackedConversation]) -> Iterator[Record]:
        """Their records, with the agent's tools as they were when the audit was last judged."""
        rows = self._query("SELECT tools, fails_when FROM agent")
        tools, fails_when = map(json.loads, rows[0] if rows else ("{}", "{}"))
        for conversation in conversations:
            with _explained(self.pack):
                record = conversation.record()
            record.tools, record.fails_when = tools, fails_when
            yield record

    def snapshot(self, scenario_id: str) -> Scenario | None:
        """The conversation as a scenario that cannot be run: its user's messages, and no criteria."""
        record, verdict = self.record(scenario_id), self.verdict(scenario_id)
        if record is None:
            return None
        *earlier, last = [turn.user for turn in record.turns] or [""]
        fields = {"id": scenario_id, "title": verdict.title if verdict else "", "setup_messages": earlier, "goal": last}
        return Scenario.model_validate({**fields, "executable": False, "skip_reason": "It was recorded elsewhere."})

    def has_record(self, scenario_id: str, attempt: int = 1) -> bool:
        return attempt == 1 and self.conversation(scenario_id) is not None

    def record(self, scenario_id: str, attempt: int = 1) -> Record | None:
        conversation = self.conversation(scenario_id) if attempt == 1 else None
        return next(self.unpacked([conversation])) if conversation else None

    def verdict(self, scenario_id: str) -> Verdict | None:
        query = "SELECT verdict FROM verdicts JOIN conversations USING (number) WHERE id = ?"
        with _explained(self.pack):
            rows = self._query(query, storable(scenario_id))
            return unpacked_verdict(rows[0][0]) if rows else None

    def numbered_verdicts(self) -> Iterator[tuple[int, Verdict]]:
        with _explained(self.pack):
            for number, data in self._pages("SELECT * FROM verdicts", "verdicts"):
                yield number, unpacked_verdict(data)

    def verdicts(self, damaged: list[DamagedError] | None = None) -> Iterator[Verdict]:
        """In the order that their conversations were read."""
        return (verdict for _, verdict in self.numbered_verdicts())

    def save_verdict(self, verdict: Verdict) -> None:
        if conversation := self.conversation(verdict.scenario_id):
            with self.writing() as writer:
                writer.set_verdicts([(conversation.number, packed_verdict(verdict))])
                writer.commit()

    @contextmanager
    def writing(self) -> Iterator["AuditWriter"]:
        with explained("write", self.dir):
            self.dir.mkdir(parents=True, exist_ok=True)
        with (
            _explained(self.pack),
            closing(sqlite3.connect(self.pack, timeout=30, check_same_thread=False)) as database,
        ):
            # The journal is what survives a killed process. Like Rook's other files, this one never waits for the disk.
            database.executescript(f"PRAGMA synchronous = OFF; PRAGMA page_size = 8192; {_TABLES}")
            yield AuditWriter(database)


class AuditWriter:
    """What is added lasts from the next `commit`. It may be used from any thread, but from one at a time."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._prompt_number = lru_cache(maxsize=16)(self._add_prompt)

    def _add_prompt(self, text: str) -> int:
        digest = fingerprint(text)
        self._database.execute("INSERT OR IGNORE INTO prompts (digest, text) VALUES (?, ?)", (digest, text))
        return int(self._database.execute("SELECT number FROM prompts WHERE digest = ?", (digest,)).fetchone()[0])

    def has(self, conversation_id: str) -> bool:
        return bool(self._database.execute("SELECT 1 FROM conversations WHERE id = ?", (conversation_id,)).fetchone())

    def add(self, conversation: PackedConversation) -> None:
        number, conversation_id, origin, digest, prompt, data = conversation
        values = (number, conversation_id, origin, digest, self._prompt_number(prompt) if prompt else None, data)
        self._database.execute("INSERT INTO conversations VALUES (?, ?, ?, ?, ?, ?)", values)

    def set_verdicts(self, verdicts: Iterable[tuple[int, bytes]]) -> None:
        """Each is a conversation's number, and its `packed_verdict`."""
        self._database.executemany("INSERT OR REPLACE INTO verdicts VALUES (?, ?)", verdicts)

    def start_judging(self, tools: dict[str, bool], fails_when: dict[str, str]) -> None:
        """Drop any earlier verdicts, so that those of two sets of rules are never mixed."""
        self._database.execute("DELETE FROM verdicts")
        self._database.execute("REPLACE INTO agent VALUES (1, ?, ?)", (json.dumps(tools), json.dumps(fails_when)))
        self.commit()

    def commit(self) -> None:
        self._database.commit()


@dataclass(frozen=True)
class Audits:
    dir: Path

    def new(self) -> AuditStore:
        """Recorded conversations are real users' data, so git is told to ignore the whole folder."""
        if not self.dir.is_dir():
            write_file(self.dir / ".gitignore", "*\n")
        return AuditStore(self.dir / new_run_id())

    def all(self) -> list[AuditStore]:
        """Oldest first."""
        return [AuditStore(path.parent) for path in sorted(self.dir.glob("*/run.yaml"))]


def store_at(folder: Path) -> RunStore:
    """The run or the audit that a folder holds."""
    return AuditStore(folder) if (folder / PACK).is_file() else RunStore(folder)
