"""What is typed after the slash: a command, a sentence or a curl."""

import shlex
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from rook_tui.commands.catalog import CATALOG, COMMANDS
from rook_tui.commands.spec import Completion
from rook_tui.domain.taxonomy import CATEGORIES, CLASSES, class_of
from rook_tui.errors import RookError
from rook_tui.store.samples import samples
from rook_tui.tui.state.app_state import AppState


class Request(NamedTuple):
    """A sentence that says what to do in the user's own words."""

    sentence: str


def read_line(line: str) -> list[str] | Request:
    """The words of a command. Several words that are no command, and hold no flag, are a sentence."""
    if line.startswith("ask "):
        return Request(line.removeprefix("ask "))
    plain = line.split()
    try:
        words = [_with_home(word) for word in shlex.split(line)]
        CATALOG.parse(words)
    except (ValueError, RookError) as error:
        commanding = any(word.startswith("-") for word in plain) or (len(plain) <= 2 and CATALOG.members(plain[0]))
        if len(plain) > 1 and not (commanding or _takes_a_file(" ".join(plain[:2]))):
            return Request(line)
        raise error if isinstance(error, RookError) else RookError("A quotation mark is not closed.") from None
    return words


def _takes_a_file(name: str) -> bool:
    """More words than such a command takes are a file's name with a space in it, and no sentence."""
    return name in COMMANDS and any(param.required and param.complete == "path" for param in COMMANDS[name].params)


def _with_home(word: str) -> str:
    """No shell has read the line, so `~/` is still to be expanded."""
    return str(Path.home()) + word[1:] if word.startswith("~/") else word


def values(state: AppState, cwd: Path, kind: Completion, typed: str) -> Iterable[tuple[str, str]]:
    """What an argument of this kind may be, each with a word about it."""
    entries = state.entries.values()
    known: dict[str, Callable[[], Iterable[tuple[str, str]]]] = {
        "path": lambda: _paths(cwd, typed),
        "agent": lambda: ((card.store.id, card.agent.description) for card in state.cards or []),
        "scenario": lambda: ((entry.id, entry.label) for entry in entries if not entry.problem),
        "profile": lambda: ((name, "") for name in (state.store.profiles.ids() if state.card else [])),
        "run": lambda: ((run.id, state.past.name_of(run.id)) for run in reversed(state.past.runs)),
        "rule": lambda: ((rule.id, rule.words) for rule in (state.rules.book.with_built_in if state.rules else [])),
        "class": lambda: ((name, "") for name in CLASSES),
        "category": lambda: ((name, class_of(name)) for name in CATEGORIES),
        "tag": lambda: sorted({(tag, "") for entry in entries if entry.scenario for tag in entry.scenario.tags}),
        "sample": lambda: ((name, "") for name in samples()),
        "command": lambda: ((name, command.summary) for name, command in COMMANDS.items()),
    }
    return known[kind]() if kind in known else ()


def _paths(cwd: Path, typed: str) -> list[tuple[str, str]]:
    folder, slash, start = typed.rpartition("/")
    try:
        found = sorted((cwd / _with_home(folder + slash)).iterdir())
    except (OSError, ValueError):
        return []
    shown = (path for path in found if path.name.startswith(start) and (start or path.name[0] != "."))
    return [(folder + slash + path.name + ("/" if path.is_dir() else ""), "") for path in shown]
