"""A piece of YAML that is being edited: what is wrong with it, and saving it over what may have changed meanwhile."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from rook_tui import limits
from rook_tui.domain.base import keyword
from rook_tui.domain.profile import Profile
from rook_tui.domain.rule import Rulebook
from rook_tui.errors import RookError
from rook_tui.store.agents import AgentStore
from rook_tui.store.documents import explain, location_of
from rook_tui.store.files import decode, explained, locked, shown, write_file
from rook_tui.store.rules import parse_rules
from rook_tui.store.yaml_reader import Dialect, line_of, parse_yaml

T = TypeVar("T")
Values = dict[str, str]
"""What each field of a form holds. A ticked box holds `TICKED`, and an empty one nothing."""
Location = tuple[str | int, ...]
TICKED = "yes"


class Problem(NamedTuple):
    message: str
    line: int = 1
    field: str = ""
    """The field of the form that it is about, if there is one."""
    blocks: bool = True
    """Otherwise it is a warning, and the text can be saved."""


class Checked(NamedTuple, Generic[T]):
    value: T | None
    """What the text means, if it can be read."""
    problems: tuple[Problem, ...] = ()

    @property
    def blocker(self) -> Problem | None:
        return next((problem for problem in self.problems if problem.blocks), None)


class ConflictError(RookError):
    """Something else changed what is being edited, so saving would undo that change."""


def problem_in(message: str, name: str = "", *, blocks: bool = True) -> Problem:
    """The store's messages about a file begin with its name and the line."""
    found = re.match(rf"{re.escape(name)}:(\d+): ", message)
    return Problem(message[found.end() :], int(found[1]), "", blocks) if found else Problem(message, 1, "", blocks)


def at_field(problem: Problem, text: str, fields: Mapping[Location, str]) -> Problem:
    """The problem with the field whose part of the text it lies in. `fields` must name every part that the text has."""
    starts = [(line_of(text, location), len(location), field) for location, field in fields.items()]
    before = [start for start in starts if start[0] <= problem.line]
    return problem._replace(field=max(before)[2]) if before else problem


def mapping_in(text: str, dialect: Dialect) -> dict[str, Any]:
    """The keys that a form is filled from, in Rook's own spelling."""
    data = parse_yaml(text, "", dialect) or {}
    if not isinstance(data, dict):
        raise RookError(":1: expected `key: value` lines.")
    return keyed(data)


def keyed(mapping: Mapping[Any, Any]) -> dict[str, Any]:
    return {keyword(str(key)): value for key, value in mapping.items()}


def listed(value: Any) -> list[Any]:
    """A list may be written as its only item."""
    return [] if value is None else value if isinstance(value, list) else [value]


def names_in(typed: str) -> list[str]:
    return list(dict.fromkeys(name for part in typed.split(",") if (name := part.strip())))


def as_lines(items: list[Any]) -> str:
    """One item a line. A line break inside an item is shown as a sign, which `lines_in` turns back."""
    return "\n".join(str(item).replace("\n", "↵") for item in items)


def lines_in(typed: str) -> list[str]:
    return [line.replace("↵", "\n") for line in typed.split("\n") if line.strip()]


class Document(ABC, Generic[T]):
    """Its methods read files and may be slow, so a front end calls them in a thread."""

    key: str
    """Names it among the drafts."""
    title: str
    start: str
    """The text that the editor begins with."""
    base: str
    """What was stored when the editing began. Nothing, for a new one."""

    @abstractmethod
    def stored(self) -> str:
        """What is stored now."""

    @abstractmethod
    def check(self, text: str) -> Checked[T]: ...

    @abstractmethod
    def write(self, text: str, value: T) -> str:
        """Store text that has passed `check`, and return its id."""

    def save(self, text: str, *, overwrite: bool = False) -> str:
        checked = self.check(text)
        if problem := checked.blocker:
            raise RookError(f"Line {problem.line}: {problem.message}")
        if not overwrite and self.stored() != self.base:
            raise ConflictError("It was changed elsewhere since you began.")
        assert checked.value is not None
        name = self.write(text, checked.value)
        self.start = self.base = self.stored()
        return name

    def reload(self) -> None:
        """Begin again from what is stored now."""
        if self.base:
            self.base = self.stored()
            self.start = self.base or self.start


class FormDocument(Document[T]):
    """One that a form can stand for."""

    @abstractmethod
    def values(self, text: str) -> Values:
        """Raises RookError if the text is not YAML that a form could be filled from."""

    @abstractmethod
    def with_values(self, text: str, changed: Values) -> str:
        """The text with these fields changed, and the rest of it as it is."""


def text_of(path: Path, limit: int = limits.DEFINITION_BYTES) -> str:
    """A file that is not UTF-8 must open too, so that it can be fixed."""
    if not path.is_file():
        return ""
    with explained("read", path):
        if path.stat().st_size > limit:
            raise RookError(f"{shown(path)} is larger than the limit of {limit // limits.MIB} MiB. Shorten it.")
        data = path.read_bytes()
    return decode(data, shown(path), errors="replace")


class WholeFile(Document[T]):
    """A file that is saved exactly as it was typed. `parse` may add warnings to the list that it is given."""

    def __init__(self, path: Path, title: str, parse: Callable[[str, list[str]], T], limit: int) -> None:
        self.path, self.title, self._parse, self._limit = path, title, parse, limit
        self.key = str(path)
        self.start = self.base = self.stored()

    def stored(self) -> str:
        return text_of(self.path, self._limit)

    def check(self, text: str) -> Checked[T]:
        warnings: list[str] = []
        try:
            value = self._parse(text, warnings)
        except RookError as error:
            return Checked(None, (problem_in(error.message),))
        return Checked(value, tuple(problem_in(warning, blocks=False) for warning in warnings))

    def write(self, text: str, value: T) -> str:
        with locked(self.path.parent):
            write_file(self.path, text)
        return self.path.stem


def profile_file(store: AgentStore, profile_id: str) -> WholeFile[Profile]:
    path = store.profiles.path(profile_id)

    def parse(text: str, warnings: list[str]) -> Profile:
        profile = store.profiles.parse(path.stem, text, "")
        if misfit := profile.misfit():
            warnings.append(f":{line_of(text, location_of(misfit))}: {explain(misfit)} It is read only as a note.")
        return profile

    return WholeFile(path, f"Profile {path.stem}", parse, limits.DEFINITION_BYTES)


def rules_file(store: AgentStore) -> WholeFile[Rulebook]:
    agent = store.load()

    def parse(text: str, warnings: list[str]) -> Rulebook:
        return parse_rules(text, "", agent, warnings)

    return WholeFile(store.rules.path, "rules.yaml", parse, 8 * limits.DEFINITION_BYTES)
