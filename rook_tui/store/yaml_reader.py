"""YAML as its author meant it, within bounds.

The loader bounds nesting and aliases before they cost anything, and drops YAML 1.1's guesses: `no`, `007`, `1:30` and
dates stay text.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import yaml

from rook_tui import limits
from rook_tui.domain.base import keyword
from rook_tui.errors import RookError
from rook_tui.store.yaml_slips import UNQUOTED, ExactKeys, Proofreader

_WORDS: dict[str, object] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_TOO_DEEP = f"nested deeper than the limit of {limits.NESTING}"
_KEY_NOT_TEXT = 'a key must be text; put a value that starts with {{ in quotes, as in "{{goal}}"'
_HARD_TO_SEE = {
    "\t": "Replace the tab with spaces.",
    "\xa0": "Replace the no-break space, as pasted from a web page, with a plain one.",
    "{{": "Put a value that holds {{ in quotes.",
    "```": "Delete the Markdown fence.",
    "：": "Replace the full-width colon with a plain one.",
}
_FIXES_BY_PROBLEM = {
    "escape character": "Put a value that holds a backslash in single quotes.",
    "hexdecimal number": "Put a value that holds a backslash in single quotes.",
    "comment or line break": "Put a value that starts with > or | in quotes.",
}
_USUAL_FIX = "Check the indentation, and put text that holds `: ` or starts with a sign in quotes."
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,99})(\.[0-9]+(?:e[-+][0-9]+)?)?")


@dataclass(frozen=True)
class Dialect:
    """`text` keys hold text even when it looks like a number or `true`, except anywhere below a `data` key."""

    text: frozenset[str] = frozenset()
    data: frozenset[str] = frozenset()
    exact: ExactKeys | None = None
    """With it, a value that YAML would silently change is an error."""


PLAIN = Dialect()


class _InvalidError(Exception):
    def __init__(self, mark: Any, problem: str) -> None:
        super().__init__(f"{mark.line + 1}: {problem}.")


class _Loader(yaml.CBaseLoader):
    """PyYAML composes the nodes, and this says what they mean."""

    def __init__(self, text: str, dialect: Dialect) -> None:
        super().__init__(text)
        self.text = text
        self.dialect = dialect
        self.depth = 0
        self.values: dict[yaml.Node, Any] = {}

    def descend_resolver(self, current_node: Any, current_index: Any) -> None:
        if self.depth > limits.NESTING:
            raise _InvalidError(current_node.start_mark, _TOO_DEEP)
        self.depth += 1

    def ascend_resolver(self) -> None:
        self.depth -= 1

    def resolve(self, kind: Any, value: Any, implicit: Any) -> str:
        return UNQUOTED if kind is yaml.ScalarNode and implicit[0] else ""

    def document(self, slips: list[str] | None) -> Any:
        root = self.get_node() if self.check_node() else None
        if root and self.dialect.exact:
            for mark, problem in Proofreader(self.text, self.dialect.exact).slips(root):
                if slips is None:
                    raise _InvalidError(mark, problem)
                slips.append(f"{mark.line + 1}: {problem}")
        data = self.value(root) if root else None
        second = self.get_node() if self.check_node() else None
        if second and self.value(second) is not None:
            raise _InvalidError(second.start_mark, "a second document starts here; put each in a file of its own")
        return data

    def value(self, node: Any, as_text: bool = False, inside_data: bool = False) -> Any:
        """An alias is the node of its anchor, and has the value that the node had there."""
        if node not in self.values:
            if isinstance(node, yaml.ScalarNode):
                self.values[node] = _unquoted(node.value, as_text) if node.tag == UNQUOTED else node.value
            elif isinstance(node, yaml.SequenceNode):
                self.values[node] = [self.value(item, as_text, inside_data) for item in node.value]
            else:
                self.values[node] = self.mapping(node, inside_data)
        return self.values[node]

    def mapping(self, node: yaml.MappingNode, inside_data: bool) -> dict[str, Any]:
        found: dict[str, Any] = {}
        bases: list[Any] = []
        for key, item in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise _InvalidError(key.start_mark, _KEY_NOT_TEXT)
            if key.value == "<<" and key.tag == UNQUOTED:
                merged = self.value(item, False, inside_data)
                mappings = merged if isinstance(merged, list) else [merged]
                if not all(isinstance(base, dict) for base in mappings):
                    raise _InvalidError(key.start_mark, "`<<` merges only mappings")
                bases += mappings
            elif key.value in found:
                raise _InvalidError(key.start_mark, f"the key `{key.value}` is given twice; keep one")
            else:
                word = keyword(key.value)
                as_text = not inside_data and word in self.dialect.text
                found[key.value] = self.value(item, as_text, inside_data or word in self.dialect.data)
        for base in bases:
            found = {**base, **found}
        return found


class _AliasLoader(yaml.composer.Composer, _Loader):
    """Composes in Python, which is slower. The C composer hides aliases, and refuses an anchor that is set twice."""

    def __init__(self, text: str, dialect: Dialect) -> None:
        yaml.composer.Composer.__init__(self)
        _Loader.__init__(self, text, dialect)
        self.sizes: dict[yaml.Node | None, int] = {}
        self.nodes = self.aliased = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        event: Any = self.peek_event()
        start = self.nodes
        if isinstance(event, yaml.AliasEvent):
            size = self.sizes.get(self.anchors.get(event.anchor or ""))
            if size is None:
                raise _InvalidError(
                    event.start_mark, f"`*{event.anchor}` names no earlier anchor; quote it if it is text"
                )
            self.nodes += size
            self.aliased += size
            if self.aliased > limits.ALIASED_NODES:
                raise _InvalidError(
                    event.start_mark, f"aliases expand past the limit of {limits.ALIASED_NODES:,} values"
                )
            return super().compose_node(parent, index)
        self.anchors.pop(event.anchor, None)
        self.nodes += 1
        node = super().compose_node(parent, index)
        self.sizes[node] = self.nodes - start
        return node


def _loader(text: str, dialect: Dialect = PLAIN) -> _Loader:
    return _AliasLoader(text, dialect) if "&" in text or "*" in text else _Loader(text, dialect)


def _unquoted(value: str, as_text: bool) -> object:
    if as_text and _WORDS.get(value, value) is not None:
        return value
    if value in _WORDS:
        return _WORDS[value]
    if number := _NUMBER.fullmatch(value):
        return float(value) if number[1] else int(value)
    return value


def parse_yaml(text: str, name: str, dialect: Dialect = PLAIN, slips: list[str] | None = None) -> Any:
    """The data in `text`. An error starts with `name` and the line. With `slips`, slips are only listed there."""
    try:
        return _loader(text, dialect).document(slips)
    except _InvalidError as error:
        raise RookError(f"{name}:{error}") from error
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        if "nesting depth" in str(error.problem):  # The scanner reads ahead, and can meet its own bound first.
            raise RookError(f"{name}:{line}: {_TOO_DEEP}.") from error
        near = "\n".join(text.split("\n")[max(line - 2, 0) : line])
        fixes = [fix for problem, fix in _FIXES_BY_PROBLEM.items() if problem in str(error.problem)]
        hint = next(iter(fixes + [fix for mark, fix in _HARD_TO_SEE.items() if mark in near]), _USUAL_FIX)
        raise RookError(f"{name}:{line}: not valid YAML ({error.problem}). {hint}") from error
    except yaml.reader.ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position) + 1
        raise RookError(f"{name}:{line}: holds a control character. Write it as an escape in double quotes.") from error


def line_of(text: str, location: Sequence[str | int]) -> int:
    """The line of the deepest part of `location` that the document has."""
    loader = _loader(text)
    node = loader.get_node() if loader.check_node() else None
    mark = node.start_mark if node else None
    for step in location:
        if isinstance(node, yaml.SequenceNode) and isinstance(step, int) and step < len(node.value):
            node = node.value[step]
            mark = node.start_mark
        elif isinstance(node, yaml.MappingNode):
            exact = [(key, value) for key, value in node.value if key.value == step]
            for key, value in exact or [pair for pair in node.value if keyword(str(pair[0].value)) == step][:1]:
                node, mark = value, key.start_mark
    return mark.line + 1 if mark else 1
