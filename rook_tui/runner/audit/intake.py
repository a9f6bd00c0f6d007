"""An audit's input: reading it, taking one shard of it, and storing each conversation under an id of its own."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from rook_tui.domain.record import Record
from rook_tui.domain.recorded import RecordedConversation, Unreadable
from rook_tui.errors import RookError
from rook_tui.runner.audit.masking import ConversationMasker
from rook_tui.runner.audit.survey import Survey
from rook_tui.store.audits import AuditWriter, PackedConversation, compressed
from rook_tui.store.recorded_files import Source, conversations_in, read_conversations
from rook_tui.text.strings import fingerprint, one_line, plural

_NAMED_PROBLEMS = 1000


class Conversation(NamedTuple):
    packed: PackedConversation
    record: Record | None = None
    """Unpacked, if it is at hand."""


class _StoppedError(Exception):
    """Ends the reading from within. Traces yield no conversation until all of their spans are read."""


class Intake:
    def __init__(
        self,
        sources: Sequence[Source],
        values: Sequence[Any],
        masker: ConversationMasker,
        shard: tuple[int, int],
        is_stopped: Callable[[], bool],
    ) -> None:
        self._masker, self._shard, self._is_stopped = masker, shard, is_stopped
        in_files = read_conversations(sources, self._note_progress)
        self._items = chain(conversations_in(values), in_files) if values else in_files
        self._here = f"{Path.cwd()}/"
        self._named: list[str] = []
        self._repeats: Counter[str] = Counter()
        self.survey = Survey()
        self.unreadable = 0
        self.share: float | None = None
        """How much of the input has been read, if its size is known."""
        self.is_read = False

    def _note_progress(self, done: int, total: int | None) -> None:
        self.share = min(1, done / total) if total else None
        if self._is_stopped():
            raise _StoppedError

    def require_a_conversation(self) -> None:
        """Read up to the first one, so that an input with none leaves nothing behind."""
        try:
            for item in self._items:
                if isinstance(item, RecordedConversation):
                    self._items = chain([item], self._items)
                    return
                self._note(item)
        except _StoppedError:
            raise RookError("The audit was stopped before it had a conversation to judge.", "retry") from None
        more = f"\n… and {self.unreadable - 5:,} more." if self.unreadable > 5 else ""
        why = "\n".join(self._named[:5]) + more or "The input is empty."
        raise RookError(f"No conversation could be read.\n{why}", details={"problems": self.problems})

    def stored(self, writer: AuditWriter) -> Iterator[Conversation | None]:
        """One item for each of the input, so that a caller can stop at any. None if it is not this audit's to judge."""
        with suppress(_StoppedError):
            for number, item in enumerate(self._items, 1):
                if isinstance(item, Unreadable):
                    self._note(item)
                    yield None
                    continue
                self.survey.add(item)
                yield self._store(number, item, writer) if self._is_mine(item.id) else None
            self.is_read = True

    def _is_mine(self, conversation_id: str) -> bool:
        """By a hash of the id, so that all with one id are in one shard, which tells them apart."""
        index, count = self._shard
        if count == 1:
            return True
        return int(fingerprint(conversation_id.partition("~")[0]), 16) % count == index - 1

    def _store(self, number: int, item: RecordedConversation, writer: AuditWriter) -> Conversation | None:
        record = item.record
        record.scenario_id = ""  # The id is masked and stored apart.
        try:
            data = self._masker.masked_json(record)
        except (RecursionError, ValueError):
            self._note(Unreadable(item.origin, "it holds a value that is nested too deeply to be stored"))
            return None
        record.scenario_id = name = self._distinct(self._masker.text(item.id), writer)
        digest = hashlib.sha256(b"\0".join((name.encode(), record.prompt.encode(), data))).hexdigest()[:16]
        origin = self._masker.text(item.origin.removeprefix(self._here))
        packed = PackedConversation(number, name, origin, digest, record.prompt, compressed(data))
        writer.add(packed)
        return Conversation(packed, record)

    def _distinct(self, given: str, writer: AuditWriter) -> str:
        """The second conversation with the id `a` is `a~2`."""
        name = given
        while writer.has(name):
            self._repeats[given] += 1
            name = f"{given}~{self._repeats[given] + 1}"
        return name

    def _note(self, unreadable: Unreadable) -> None:
        self.unreadable += 1
        if len(self._named) < _NAMED_PROBLEMS:
            cause = unreadable.cause.rstrip(".")
            self._named.append(one_line(self._masker.text(f"{unreadable.origin}: {cause}."), 600))

    @property
    def problems(self) -> list[str]:
        rest = self.unreadable - len(self._named)
        return [*self._named, f"{plural(rest, 'more line')} could not be read."] if rest else list(self._named)

    @property
    def notes(self) -> list[str]:
        if not self._repeats:
            return []
        first = one_line(next(iter(self._repeats)), 60)
        ids = plural(len(self._repeats), "id is", "ids are")
        return [f"{ids} used by more than one conversation. The second `{first}` is called `{first}~2`, and so on."]
