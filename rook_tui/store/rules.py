"""rules.yaml, beside an agent's agent.yaml and in each run that was judged by it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rook_tui import limits
from rook_tui.domain.agent import Agent
from rook_tui.domain.base import keyword
from rook_tui.domain.rule import Rule, Rulebook, RuleStatus, Sentence
from rook_tui.domain.rule_flaws import flaws
from rook_tui.errors import RookError
from rook_tui.store.documents import FORMAT, editing_yaml, parse_model, spelled, write_yaml
from rook_tui.store.files import about_file, read_text, shown
from rook_tui.store.yaml_reader import Dialect, line_of, parse_yaml
from rook_tui.store.yaml_slips import ExactKeys

DIALECT = Dialect(
    text=frozenset({"id", "text", "source", "when", "require", "where", "values", "never_say", "drafted"}),
    exact=ExactKeys(
        sent=frozenset({"text"}),
        compared=frozenset({"values"}),
        sought=frozenset({"values"}),
        lists=frozenset({"values"}),
        conditions=frozenset({"when", "require", "where"}),
    ),
)


def parse_rules(text: str, name: str, agent: Agent | None = None, warnings: list[str] | None = None) -> Rulebook:
    """With `agent`, a rule that cannot apply to it is an error with its line, and a doubt is added to `warnings`."""
    if parse_yaml(text, name) is None:
        return Rulebook()
    book = parse_model(Rulebook, text, name, DIALECT)
    for flaw in flaws(book, agent) if agent else ():
        message = f"{name}:{line_of(text, flaw.location)}: {flaw.message}"
        if flaw.is_certain:
            with about_file(name):
                raise RookError(message)
        if warnings is not None:
            warnings.append(message)
    return book


@dataclass(frozen=True)
class RuleStore:
    path: Path

    @property
    def exists(self) -> bool:
        return self.path.is_file()

    def load(self, agent: Agent | None = None, warnings: list[str] | None = None) -> Rulebook:
        """With no file there are only the built-in rules."""
        if not self.exists:
            if (other := self.path.with_suffix(".yml")).is_file():
                raise RookError(f"{shown(other)} is not read. Rename it to {self.path.name}.")
            return Rulebook()
        return parse_rules(read_text(self.path, 8 * limits.DEFINITION_BYTES), shown(self.path), agent, warnings)

    def save(self, book: Rulebook) -> None:
        """Write the whole file. To change one that a person may have edited, use `change`."""
        write_yaml(self.path, {"format": FORMAT, **book.written()})

    def change(self, rules: Mapping[str, Rule | None] | None = None, unread: Iterable[Sentence] | None = None) -> None:
        """Replace, add or (with None) remove rules by their ids, around the file's comments and its other rules."""
        with editing_yaml(self.path) as document:
            document.setdefault("format", FORMAT)
            entries = _entries(document)
            for rule_id, rule in (rules or {}).items():
                at = _position(entries, rule_id)
                if rule is None:
                    if at is not None:
                        del entries[at]
                elif at is None:
                    entries.append(rule.written())
                else:
                    _rewrite(entries[at], rule.written())
            if unread is not None:
                document.pop(spelled(document, "unread"), None)
                if sentences := [sentence.brief() for sentence in unread]:
                    document["unread"] = sentences

    def set_status(self, rule_ids: Iterable[str], status: RuleStatus) -> None:
        """A built-in rule gets an entry if it has none."""
        from ruamel.yaml.scalarstring import DoubleQuotedScalarString

        # Programs that read YAML 1.1 would take a bare `off` for false.
        written = DoubleQuotedScalarString(status) if status == "off" else status
        with editing_yaml(self.path) as document:
            document.setdefault("format", FORMAT)
            entries = _entries(document)
            for rule_id in rule_ids:
                if (at := _position(entries, rule_id)) is None:
                    entries.append({"id": rule_id, "status": written})
                else:
                    entries[at][spelled(entries[at], "status")] = written

    def line_of(self, rule_id: str) -> int | None:
        ids = [rule.id for rule in self.load().rules]
        return line_of(read_text(self.path), ("rules", ids.index(rule_id))) if rule_id in ids else None


def _entries(document: Any) -> Any:
    key = spelled(document, "rules")
    if not isinstance(document.get(key), list) or not document[key]:
        document[key] = [document[key]] if document.get(key) else []
    return document[key]


def _position(entries: Any, rule_id: str) -> int | None:
    ids = [str(entry.get(spelled(entry, "id"))).strip().lower() for entry in entries]
    return ids.index(rule_id.lower()) if rule_id.lower() in ids else None


def _rewrite(entry: Any, keys: dict[str, Any]) -> None:
    for written in [written for written in entry if keyword(str(written)) not in keys]:
        del entry[written]
    for key, value in keys.items():
        if entry.get(spelled(entry, key)) != value:
            entry[spelled(entry, key)] = value
