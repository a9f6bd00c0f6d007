"""Markdown as people write it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import accumulate, chain, repeat
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from rook_tui.errors import RookError
from rook_tui.store.yaml_reader import parse_yaml

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_FRONT = re.compile(r"\s*---[ \t]*\n(.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_OTHER_MARKER = re.compile(r"\A(?:•|\d+[.)])(?=\s)")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_UNDERLINE = re.compile(r":?-+:?")

Kind = Literal["heading", "code", "item", "quote", "text"]


class Line(NamedTuple):
    number: int
    offset: int
    """Where `text` begins in the whole document."""
    text: str
    """Without its indentation and the marks of its block, such as `#`, `-` and `>`."""
    kind: Kind
    """Only the first line of a list item is an `item`; the lines that it wraps onto are `text`."""
    continues: bool
    """Whether it is in the same paragraph as the line before."""


def lines_of(text: str) -> Iterator[Line]:
    """The lines that hold something, each with the kind of block that it is in."""
    written = text.split("\n")
    starts = [0, *accumulate(len(line) + 1 for line in written)]
    # A prompt is indented as the code around it is. Its lists may use `•`, or start at any number below a sentence.
    plain = [_OTHER_MARKER.sub("-", line.strip().replace("\r", " ").replace("\0", " ")) for line in written]
    for index, content, kind, continues in _contents(plain, 0, fences=True) if text.strip() else ():
        if content := content.strip():
            column = max(written[index].rfind(content), 0)
            yield Line(index + 1, starts[index] + column, content, kind, continues)


def table_rows(lines: list[Line]) -> dict[int, list[tuple[str, str]]]:
    """The cells of each line of a table, by its number, each after its column's heading. A header's lines have none.

    A table in a prompt often has no header, which a Markdown parser would demand.
    """
    rows: dict[int, list[tuple[str, str]]] = {}
    headings: list[str] = []
    for before, line in zip([None, *lines], lines, strict=False):
        follows = before is not None and before.number == line.number - 1
        headings = headings if follows and "|" in line.text else []
        cells = _cells(line.text)
        if "|" in line.text and all(map(_UNDERLINE.fullmatch, cells)):
            rows[line.number] = []
            if before and follows and not headings and "|" in before.text:
                headings, rows[before.number] = _cells(before.text), []
        elif headings or line.text.startswith("|"):
            rows[line.number] = list(zip(chain(headings, repeat("")), cells, strict=False))
    return rows


def _cells(row: str) -> list[str]:
    return [cell.strip().replace("\\|", "|") for cell in _CELL_BORDER.split(row.strip(" |"))]


def _contents(lines: list[str], first: int, *, fences: bool) -> Iterator[tuple[int, str, Kind, bool]]:
    opened: list[str] = []
    for token in _parser(fences).parse("\n".join(lines) + "\n"):
        start, end = token.map or (0, 0)
        if token.type == "fence":
            code = token.content.split("\n")[:-1]
            if len(code) == end - start - 1:  # It is never closed, and must not hide all the rules below it.
                yield from _contents(lines[start + 1 : end], first + start + 1, fences=False)
            else:
                yield from ((first + start + at, line, "code", False) for at, line in enumerate(code, 1))
        elif token.type == "inline":
            for at, line in enumerate(token.content.split("\n")):
                yield first + start + at, line, _kind(opened, at), at > 0
        elif token.nesting > 0:
            opened.append(token.tag)
        elif token.nesting < 0:
            opened.pop()


def _kind(opened: list[str], line_in_block: int) -> Kind:
    """`opened` holds the HTML tags of the blocks around a line, outermost first."""
    if opened[-1] != "p":
        return "heading"
    if "li" in opened and line_in_block == 0:
        return "item"
    return "quote" if "blockquote" in opened else "text"


@cache
def _parser(fences: bool) -> "MarkdownIt":
    """Blocks only. HTML blocks and underlined headings are off: prompts put rules inside tags and above a `---`."""
    from markdown_it import MarkdownIt

    parser = MarkdownIt("zero", {"maxNesting": 100}).enable(["blockquote", "heading", "hr", "list"]).disable("inline")
    return parser.enable("fence") if fences else parser


def front_matter(text: str) -> tuple[dict[str, Any], str, int]:
    """The settings, the body, and the body's first line. Each key is read alone, so one that is not YAML is text."""
    found = _FRONT.match(text)
    if found is None:
        return {}, text, 1
    settings: dict[str, Any] = {}
    for block in re.split(r"(?m)^(?=[A-Za-z][\w-]*[ \t]*:)", found[1]):
        key, colon, rest = block.partition(":")
        if colon and not key.startswith("#"):
            value: Any = " ".join(rest.split())
            with suppress(RookError):
                value = parse_yaml(f"value: {rest}", "front matter")["value"]
            settings.setdefault(_spelling(key.strip()), value)
    return settings, text[found.end() :], found[0].count("\n") + 1


def _spelling(key: str) -> str:
    plain = re.sub(r"[-_]", "", key).lower()
    return {"mcpservers": "mcpServers", "disallowedtools": "disallowedTools", "allowedtools": "tools"}.get(plain, plain)
