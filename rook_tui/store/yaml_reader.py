"""YAML as its author meant it, within bounds.

PyYAML parses; this builds the data from its events. That bounds nesting and aliases before they cost anything, and
drops YAML 1.1's guesses: `no`, `007`, `1:30` and dates stay text.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import yaml

from rook_tui import limits
from rook_tui.errors import RookError

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_WORDS: dict[str, object] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_TOO_DEEP = f"nested deeper than the limit of {limits.NESTING}"
_HARD_TO_SEE = {
    "\t": "Replace the tab with spaces.",
    "\xa0": "Replace the no-break space, as pasted from a web page, with a plain one.",
    "{{": "Put a value that holds {{ in quotes.",
    "```": "Delete the Markdown fence.",
}
_USUAL_FIX = "Check the indentation, and put text that holds `: ` or starts with a sign in quotes."
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,99})(\.[0-9]+(?:e[-+][0-9]+)?)?")


@dataclass(frozen=True)
class Dialect:
    """`text` keys hold text even when it looks like a number or `true`, except anywhere below a `data` key."""

    text: frozenset[str] = frozenset()
    data: frozenset[str] = frozenset()


PLAIN = Dialect()


class _InvalidError(Exception):
    pass


class _Builder:
    def __init__(self, text: str, dialect: Dialect) -> None:
        self.parser = _Loader(text)
        self.dialect = dialect
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.nodes = 0
        self.aliased = 0
        self.event: Any = None

    def next(self) -> Any:
        self.event = self.parser.get_event()
        return self.event

    def document(self) -> Any:
        self.next()
        if isinstance(self.next(), yaml.StreamEndEvent):
            return None
        data = self.node(self.next(), 0, as_text=False, inside_data=False)
        self.next()
        if not isinstance(self.next(), yaml.StreamEndEvent) and self.node(self.next(), 0, False, False) is not None:
            raise _InvalidError("a second document starts here; put each in a file of its own")
        return data

    def node(self, event: Any, depth: int, as_text: bool, inside_data: bool) -> Any:
        start = self.nodes
        self.nodes += 1
        value: Any
        if isinstance(event, yaml.ScalarEvent):
            value = _scalar(event, as_text)
        elif isinstance(event, yaml.AliasEvent):
            return self.alias(event.anchor or "")
        elif depth >= limits.NESTING:
            raise _InvalidError(_TOO_DEEP)
        elif isinstance(event, yaml.MappingStartEvent):
            value = self.mapping(depth + 1, inside_data)
        else:
            value = []
            while not isinstance(item := self.next(), yaml.SequenceEndEvent):
                value.append(self.node(item, depth + 1, as_text, inside_data))
        if event.anchor:
            self.anchors[event.anchor] = (value, self.nodes - start)
        return value

    def alias(self, anchor: str) -> Any:
        if anchor not in self.anchors:
            raise _InvalidError(f"`*{anchor}` names no earlier anchor; quote it if it is text")
        value, size = self.anchors[anchor]
        self.nodes += size
        self.aliased += size
        if self.aliased > limits.ALIASED_NODES:
            raise _InvalidError(f"aliases expand past the limit of {limits.ALIASED_NODES:,} values")
        return value

    def mapping(self, depth: int, inside_data: bool) -> dict[str, Any]:
        found: dict[str, Any] = {}
        bases: list[Any] = []
        while not isinstance(event := self.next(), yaml.MappingEndEvent):
            if not isinstance(event, yaml.ScalarEvent):
                raise _InvalidError('a key must be text; put a value that starts with {{ in quotes, as in "{{goal}}"')
            key = event.value
            if key == "<<" and event.implicit[0]:
                merged = self.node(self.next(), depth, False, inside_data)
                bases += merged if isinstance(merged, list) else [merged]
                continue
            if key in found:
                raise _InvalidError(f"the key `{key}` is given twice; keep one")
            word = key.lower()
            as_text = not inside_data and word in self.dialect.text
            found[key] = self.node(self.next(), depth, as_text, inside_data or word in self.dialect.data)
        for base in bases:
            if not isinstance(base, dict):
                raise _InvalidError("`<<` merges only mappings")
            found = {**base, **found}
        return found


def _scalar(event: Any, as_text: bool) -> object:
    value: str = event.value
    if not event.implicit[0] or (as_text and _WORDS.get(value, value) is not None):
        return value
    if value in _WORDS:
        return _WORDS[value]
    if number := _NUMBER.fullmatch(value):
        return float(value) if number[1] else int(value)
    return value


def parse_yaml(text: str, name: str, dialect: Dialect = PLAIN) -> Any:
    """The data in `text`. An error starts with `name` and the line."""
    builder = _Builder(text, dialect)
    try:
        return builder.document()
    except _InvalidError as error:
        raise RookError(f"{name}:{builder.event.start_mark.line + 1}: {error}.") from error
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        if "nesting depth" in str(error.problem):  # The scanner reads ahead, and can meet its own bound first.
            raise RookError(f"{name}:{line}: {_TOO_DEEP}.") from error
        near = "\n".join(text.split("\n")[max(line - 2, 0) : line])
        hint = next((fix for mark, fix in _HARD_TO_SEE.items() if mark in near), _USUAL_FIX)
        raise RookError(f"{name}:{line}: not valid YAML ({error.problem}). {hint}") from error
    except yaml.reader.ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position) + 1
        raise RookError(f"{name}:{line}: holds a control character. Write it as an escape in double quotes.") from error


def line_of(text: str, location: Sequence[str | int]) -> int:
    """The line of the deepest part of `location` that the document has."""
    node = yaml.compose(text, _Loader)
    mark = node.start_mark if node else None
    for step in location:
        if isinstance(node, yaml.SequenceNode) and isinstance(step, int) and step < len(node.value):
            node = node.value[step]
            mark = node.start_mark
        elif isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                if str(key.value).lower().replace("-", "_") == step:
                    node, mark = value, key.start_mark
                    break
    return mark.line + 1 if mark else 1
