"""Valid YAML that does not say what its author typed: a value cut at `#` or at a comma, or read with its quotes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import yaml

from rook_tui.domain.base import keyword

UNQUOTED = "!unquoted"
"""The tag of a value that has neither quotes nor a tag of its own."""

_LINE_END = re.compile("\r\n|[\r\n\x85\u2028\u2029]")
# A comment that is meant as one has a space after its `#`, or stands well apart from the value.
_CUT_AT_HASH = re.compile(r" #[^\s#]|\s+#\d| # \d{3}")
_CURLY_QUOTED = re.compile(r"[“”„«][^“”„«»]+[“”»\"]|[‘’‚].+[‘’']", re.DOTALL)
_SEPARATOR = re.compile(r"(?<!\d)[,;]|[,;](?!\d)")
_THOUSANDS = re.compile(r"\D{0,4}\d{1,3},\d{3}(?:\.\d+)?")
# Rook's own files wrap a long value at a later column than this.
_SHORT_LINE = 100

Slip = tuple[Any, str]
"""A place in the text, and what is wrong there."""


@dataclass(frozen=True)
class ExactKeys:
    """The keys whose text matters to the letter. What is said of a key holds for everything below it."""

    sent: frozenset[str] = frozenset()
    """Text that is sent or shown."""
    compared: frozenset[str] = frozenset()
    """Values that something is compared with."""
    sought: frozenset[str] = frozenset()
    """Of those, text that is searched for, which the line break at the end of a block is no part of."""
    lists: frozenset[str] = frozenset()
    """Of those, lists, which may be written as their only item."""
    labels: frozenset[str] = frozenset()
    """Names and titles, after which `#word` is a comment."""
    conditions: frozenset[str] = frozenset()
    """Expressions, which may well begin with `!`."""


class Proofreader:
    """Finds the slips in a document's nodes, and takes the last line break off a block that is compared."""

    def __init__(self, text: str, exact: ExactKeys) -> None:
        self.lines = _LINE_END.split(text)
        self.exact = exact
        self.seen: set[yaml.Node] = set()

    def slips(self, node: Any, key: str = "", *, compared: bool = False) -> Iterator[Slip]:
        if node in self.seen:
            return
        self.seen.add(node)
        if isinstance(node, yaml.MappingNode):
            yield from self._in_mapping(node, compared)
        elif isinstance(node, yaml.SequenceNode):
            yield from self._in_sequence(node, key, compared)
        elif key in self.exact.conditions:
            if self.lines[node.start_mark.line][node.start_mark.column :].startswith("!"):
                yield node.start_mark, "YAML takes the first `!` for a tag, and drops it. Put the whole value in quotes"
        elif compared or key in self.exact.sent:
            yield from self._in_scalar(node, key, compared)

    def _in_mapping(self, node: Any, compared: bool) -> Iterator[Slip]:
        for name, item in node.value:
            if not isinstance(name, yaml.ScalarNode):
                continue
            key = keyword(name.value)
            is_plain = isinstance(item, yaml.ScalarNode) and not item.style
            if node.flow_style and is_plain and not item.value and self._after(name).lstrip()[:1] != ":":
                fix = "Put a value that holds a comma in quotes, and a space after each colon"
                yield name.start_mark, f"`{name.value}` is read as a key with no value. {fix}"
            if key in self.exact.lists and not compared and _is_several(item):
                fix = "Write several as a list, as in [one, two], and one in quotes"
                yield (
                    item.start_mark,
                    f"`{name.value}` is read as the single value `{' '.join(item.value.split())}`. {fix}",
                )
            yield from self.slips(item, key, compared=compared or key in self.exact.compared)
            if compared and is_plain and not item.value:
                yield (
                    name.start_mark,
                    f"`{name.value}` has no value. Give it one, indent what belongs to it, or write null",
                )

    def _in_sequence(self, node: Any, key: str, compared: bool) -> Iterator[Slip]:
        plain = [item for item in node.value if isinstance(item, yaml.ScalarNode) and not item.style]
        for one, other in pairwise(plain) if node.flow_style and key in self.exact.lists else ():
            number = f"{one.value},{other.value}"
            if _THOUSANDS.fullmatch(number) and self._after(one).startswith(f",{other.value}"):
                yield one.start_mark, f"`{number}` is read as two values. Put it in quotes, or a space after the comma"
        for item in plain if compared or key in self.exact.sent else ():
            first, *rest = self.lines[item.start_mark.line : item.end_mark.line + 1] or [""]
            if rest and len(first) < _SHORT_LINE and re.match(r"\s*- ", rest[0]):
                yield item.start_mark, "the item on the next line is read as part of this one. Indent both alike"
        for item in node.value:
            yield from self.slips(item, key, compared=compared)

    def _in_scalar(self, node: Any, key: str, compared: bool) -> Iterator[Slip]:
        if compared and (node.style == ">" or (node.style == "|" and key in self.exact.sought)):
            node.value = node.value.removesuffix("\n")
        if node.style:
            return
        if node.tag[:1] == "!" and node.tag != UNQUOTED:
            yield node.start_mark, f"YAML takes `{node.tag}` for a tag, and drops it. Put the whole value in quotes"
        rest = self._after(node)
        is_whole = key in self.exact.labels or re.fullmatch(r"-?[\d.]+|true|false", node.value)
        if _CUT_AT_HASH.match(rest) and (not is_whole or re.match(r"\s+#\d", rest)):
            fix = "Put the whole value in quotes; or, if it is a comment, put two spaces before `#` and one after"
            yield node.end_mark, f"YAML takes `{rest.strip()}` for a comment, and drops it. {fix}"
        if compared and _CURLY_QUOTED.fullmatch(node.value):
            yield (
                node.start_mark,
                f"the curly quotes of {node.value} are read as part of the value. Use straight quotes",
            )

    def _after(self, node: Any) -> str:
        """The rest of the line on which a node ends."""
        line: int = node.end_mark.line
        return self.lines[line][node.end_mark.column :] if line < len(self.lines) else ""


def _is_several(node: Any) -> bool:
    if not isinstance(node, yaml.ScalarNode) or node.style in ("'", '"'):
        return False
    lines = node.end_mark.line - node.start_mark.line
    return bool(_SEPARATOR.search(node.value) or "\n" in node.value.strip() or (not node.style and lines))
