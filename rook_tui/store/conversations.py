"""Every conversation that is stored for an agent, whether a run had it or an audit read it."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, tee
from typing import NamedTuple

from rook_tui.domain.record import Record
from rook_tui.errors import RookError
from rook_tui.store.agents import AgentStore
from rook_tui.store.audits import AuditStore
from rook_tui.store.runs import RunStore
from rook_tui.text.strings import natural_key


class StoredConversation(NamedTuple):
    run: RunStore
    """The run or the audit that holds it."""
    id: str
    """The scenario's id, or the recorded conversation's."""
    record: Record


def stored_conversations(store: AgentStore, limit: int | None = None) -> Iterator[StoredConversation]:
    """Newest first, one at a time. One that was audited twice, or carried into a resumed run, comes once.

    A file that cannot be read is passed over: its run says why when it is opened.
    """
    seen: set[str] = set()
    found = (
        conversation
        for run in reversed(store.runs_and_audits())
        for conversation in (_of_audit(run, seen) if isinstance(run, AuditStore) else _of_run(run, seen))
    )
    return islice(found, limit)


def _of_audit(audit: AuditStore, seen: set[str]) -> Iterator[StoredConversation]:
    with suppress(RookError):
        new, again = tee(packed for packed in audit.conversations(backwards=True) if packed.digest not in seen)
        for packed, record in zip(new, audit.unpacked(again), strict=True):
            seen.add(packed.digest)
            yield StoredConversation(audit, packed.id, record)


def _of_run(run: RunStore, seen: set[str]) -> Iterator[StoredConversation]:
    for scenario_id in sorted((path.name for path in run.dir.glob("scenarios/*")), key=natural_key):
        with suppress(RookError):
            for record in run.records(scenario_id):
                key = f"{scenario_id} {record.attempt} {record.started_at or run.id}"
                if record.turns and key not in seen:
                    seen.add(key)
                    yield StoredConversation(run, scenario_id, record)
