"""Models to YAML files and back."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from rook_tui.domain.base import BadKeyError, Model, keyword
from rook_tui.errors import RookError, Step
from rook_tui.store.files import about_file, locked, read_text, shown, write_file
from rook_tui.store.yaml_reader import PLAIN, Dialect, line_of, parse_yaml
from rook_tui.store.yaml_writer import dump_yaml
from rook_tui.text.next_steps import with_step

M = TypeVar("M", bound=Model)

FORMAT = 1
"""The version of the files that this release writes. Adding a field does not change it."""


def write_yaml(path: Path, data: object) -> None:
    write_file(path, dump_yaml(data))


def check_format(data: dict[str, Any], name: str) -> None:
    version = data.get("format", FORMAT)
    if isinstance(version, int) and version > FORMAT:
        message = f"{name} is in format {version}, and this Rook reads up to {FORMAT}."
        # A suite and a run keep the problems of their files as plain text, so the step is put into words here.
        raise RookError(with_step(message, Step.UPDATE), "update")


def parse_model(model: type[M], text: str, name: str, dialect: Dialect = PLAIN, default_id: str | None = None) -> M:
    """Validate a document. An error names the file, the line and the cause."""
    data = parse_mapping(model, text, name, dialect)
    if default_id and not any(value and keyword(key) in ("id", "local_id") for key, value in data.items()):
        data["id"] = default_id
    with validating(text, name):
        return model.model_validate(data)


def parse_mapping(
    model: type[Model], text: str, name: str, dialect: Dialect = PLAIN, slips: list[str] | None = None
) -> dict[str, Any]:
    """The keys of a document that should hold one `model`, not yet validated."""
    with about_file(name):
        data = parse_yaml(text, name, dialect, slips)
        if not isinstance(data, dict):
            found = "is empty" if data is None else "holds a list" if isinstance(data, list) else "holds only text"
            raise RookError(f"{name}:1: expected one {model.__name__.lower()} as `key: value` lines, but it {found}.")
        check_format(data, name)
    return data


@contextmanager
def validating(text: str, name: str) -> Iterator[None]:
    """Turn a ValidationError about this document into a message with its line."""
    with about_file(name):
        try:
            yield
        except ValidationError as error:
            raise RookError(f"{name}:{line_of(text, location_of(error))}: {explain(error)}") from error


def location_of(error: ValidationError) -> tuple[str | int, ...]:
    first = error.errors()[0]
    cause = first.get("ctx", {}).get("error")
    return (*first["loc"], cause.key) if isinstance(cause, BadKeyError) else first["loc"]


def explain(error: ValidationError, *, editable: bool = True) -> str:
    """The first cause, in a sentence. `editable` says that a person could add what is missing."""
    first = error.errors()[0]
    steps = [step for step in first["loc"] if isinstance(step, str)]
    # For a field that takes several types, pydantic adds the name of the class that it tried, as in `user.User`.
    field = ".".join(step for before, step in pairwise(["", *steps]) if step != before.capitalize())
    if first["type"] == "missing":
        return f"`{field}` is missing. Add it." if editable else f"`{field}` is missing."
    if first["type"] == "value_error":
        return f"{field + ': ' if field else ''}{first['msg'].removeprefix('Value error, ')}."
    given = f" is `{first['input']}`" if isinstance(first["input"], str | int | float) else ""
    if first["type"] == "model_type":
        return f"`{field}`{given}: it should be a mapping of keys to values."
    return f"`{field}`{given}: {first['msg'].replace('Input should', 'it should')}."


def read_model(model: type[M], path: Path) -> M:
    return parse_model(model, read_text(path), shown(path))


class RoundTrip:
    """A mapping that is written back with its comments, its order and its unknown keys."""

    def __init__(self, text: str, name: str) -> None:
        from ruamel.yaml import YAML
        from ruamel.yaml.error import YAMLError

        self._editor = editor = YAML()
        editor.preserve_quotes = True
        editor.width = 4096
        if dash := re.search(r"^\w+:\s*\n( +)- ", text, re.MULTILINE):
            editor.indent(sequence=len(dash[1]) + 2, offset=len(dash[1]))
        if re.search(r": null\b", text):  # Otherwise each would be written back as a key with nothing after it.
            editor.Representer = _spelling_null()
        try:
            self.data: Any = editor.load(text) or {}
        except YAMLError as error:
            raise RookError(f"{name}: not valid YAML, so it was left as it is. Fix it first.") from error

    def text(self) -> str:
        stream = io.StringIO()
        self._editor.dump(self.data, stream)
        return stream.getvalue()


@cache
def _spelling_null() -> Any:
    from ruamel.yaml.representer import RoundTripRepresenter

    class Representer(RoundTripRepresenter):
        pass

    Representer.add_representer(type(None), lambda self, _: self.represent_scalar("tag:yaml.org,2002:null", "null"))
    return Representer


def spelled(mapping: Any, key: str) -> Any:
    """The key as the file has it."""
    return next((written for written in mapping if keyword(str(written)) == key), key)


@contextmanager
def editing_yaml(path: Path) -> Iterator[Any]:
    """Change a file's mapping in place, keeping its comments, its order and its unknown keys."""
    with locked(path.parent):
        document = RoundTrip(read_text(path) if path.exists() else "", shown(path))
        yield document.data
        write_file(path, document.text())


def set_keys(path: Path, changes: dict[str, Any]) -> None:
    """Set top-level keys under the spelling that the file already uses."""
    with editing_yaml(path) as data:
        for key, value in changes.items():
            is_local = key == "id" and spelled(data, key) not in data and "local_id" in data
            data["local_id" if is_local else spelled(data, key)] = value


def yaml_files(folder: Path) -> list[Path]:
    """The YAML files in a folder, less editors' hidden drafts."""
    if not folder.is_dir():
        return []
    return sorted(
        (path for path in folder.iterdir() if path.suffix.lower() in (".yaml", ".yml") and path.name[0] != "."),
        key=lambda path: path.name,
    )
