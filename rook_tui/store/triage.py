"""triage.yaml: each marked scenario's id, and its mark."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import Field

from rook_tui.domain.base import Authored
from rook_tui.domain.triage import Mark
from rook_tui.errors import RookError
from rook_tui.store.agents import AgentStore
from rook_tui.store.documents import FORMAT, editing_yaml, parse_model, spelled
from rook_tui.store.files import read_text, shown
from rook_tui.store.yaml_reader import Dialect, parse_yaml

_DIALECT = Dialect(text=frozenset({"note", "definition", "failing"}))


class Triage(Authored):
    marks: dict[str, Mark] = Field(default_factory=dict)


def triage_path(store: AgentStore) -> Path:
    return store.dir / "triage.yaml"


def load_marks(store: AgentStore) -> dict[str, Mark]:
    path = triage_path(store)
    return parse_marks(read_text(path), shown(path)) if path.exists() else {}


def parse_marks(text: str, name: str) -> dict[str, Mark]:
    try:
        return parse_model(Triage, text, name, _DIALECT).marks
    except RookError:
        if parse_yaml(text, name) is None:
            return {}
        raise


def set_marks(store: AgentStore, changes: Mapping[str, Mark | None]) -> dict[str, Mark | None]:
    """None removes a mark. Returns what each was before."""
    with editing_yaml(triage_path(store)) as document:
        before = load_marks(store)
        document.setdefault("format", FORMAT)
        key = spelled(document, "marks")
        marks: Any = document.get(key) or {}
        for scenario_id, mark in changes.items():
            if mark is None:
                marks.pop(scenario_id, None)
            else:
                marks[scenario_id] = mark.brief()
        document[key] = marks
    return {scenario_id: before.get(scenario_id) for scenario_id in changes}
