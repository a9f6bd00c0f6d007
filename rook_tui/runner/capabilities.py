"""What Rook has seen each target do. It is kept with the user, since a file's own claim proves nothing."""

from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from rook_tui.domain.profile import Capabilities, Profile
from rook_tui.domain.record import Record
from rook_tui.errors import RookError
from rook_tui.runner.symptoms import symptom_of
from rook_tui.session import Session
from rook_tui.store.agents import AgentStore
from rook_tui.store.files import read_json, write_file, write_json
from rook_tui.text.strings import fingerprint

GREETING = "Hello. What can you help me with?"
"""A goal that asks for no action."""

_SHOW_NOTHING_NEW = {"timeout_seconds", "probes", "entities", "watch", "rate", "concurrency", "user"}


def _path(session: Session, store: AgentStore, profile: Profile) -> Path:
    shape = profile.model_dump(mode="json", exclude=_SHOW_NOTHING_NEW, exclude_defaults=True)
    return session.home.state / "capabilities" / f"{fingerprint([str(store.dir), shape])}.json"


def seen(session: Session, store: AgentStore, profile: Profile) -> Capabilities:
    if session.capabilities is not None:
        return session.capabilities
    with suppress(RookError, ValidationError):
        return Capabilities.model_validate(read_json(_path(session, store, profile)))
    return Capabilities()


def greeting_worked(session: Session, store: AgentStore, profile: Profile) -> bool:
    return _path(session, store, profile).with_suffix(".greeted").exists()


def _learn_greeting(session: Session, store: AgentStore, profile: Profile, record: Record) -> None:
    greeting = record.turns[:1]
    if greeting and greeting[0].user == GREETING and not symptom_of(record.model_copy(update={"turns": greeting})):
        with suppress(RookError):
            write_file(_path(session, store, profile).with_suffix(".greeted"), "")


def learn(session: Session, store: AgentStore, profile: Profile, known: Capabilities, record: Record) -> None:
    """Add what the record shows to `known`, and keep it."""
    before = vars(known).copy()
    for turn in record.all_turns:
        if turn.failure or not (turn.reply.strip() or turn.calls or turn.observed):
            continue
        known.works = True
        known.calls = bool(known.calls) or turn.calls is not None or bool(record.taps)
        known.call_seen = known.call_seen or bool(turn.calls)
        known.usage = bool(known.usage) or turn.usage is not None
        known.turns = bool(known.turns) or turn.conversation_id is not None
    if session.capabilities is not None:
        return
    _learn_greeting(session, store, profile, record)
    if vars(known) != before:
        with suppress(RookError):  # Forgetting costs one more test call at most.
            write_json(_path(session, store, profile), known.data())
