"""Every sentence of a prompt or a policy, with the headings and lead-ins that it stands under."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Literal, NamedTuple

from rook_tui.domain.agent import Excerpt
from rook_tui.explore.code.literals import Passage
from rook_tui.explore.markdown import Line, lines_of, table_rows
from rook_tui.explore.tree import Tree

_SENTENCE_END = re.compile(
    r"(?:(?<=[.!?])|(?<=[.!?][\"”)*])|(?<=[.!?]\*\*))"
    r"(?<!e\.g\.)(?<!i\.e\.)(?<!\b[DM]r\.)(?<!\bM[sr]s\.)(?<!\bMs\.)(?<!\bNo\.)(?<!\bvs\.)(?<!\bU\.S\.)"
    r"\s+(?=[A-Z\"“'`*(]|[$€£]\d)|(?<=[。！？])\s*(?=\S)"
)
_TAG = re.compile(r"<(/?)([A-Za-z][\w-]*)((?: [^<>]*)?)>")
_BOLD_LINE = re.compile(r"\*\*([^*]{1,80}[^*.!:])\*\*|={2,} ?([^=]+?) ?={2,}")
_UNDERLINE = re.compile(r"={3,}|-{3,}")
_BELOW_EVERY_HEADING = 7


class Heading(NamedTuple):
    text: str
    kind: Literal["title", "heading", "tag", "lead-in", "item"]
    """A `title` is the heading that a document begins with. An `item` is the list item that this one is nested in."""


class Statement(NamedTuple):
    text: str
    offset: int
    block: int
    """The sentences of one paragraph or list item share this number."""
    kind: Literal["text", "item", "quote", "row"]
    under: tuple[Heading, ...]
    """Outermost first."""


@dataclass
class _Block:
    offset: int
    text: str
    kind: Literal["text", "item", "quote", "row", "heading"]
    depth: int
    """A heading's level, or the indentation of any other block."""
    follows_a_gap: bool


@dataclass
class _Outline:
    """What is open at one point of a document."""

    headings: list[tuple[int, Heading]] = field(default_factory=list)
    tags: list[Heading] = field(default_factory=list)
    lead_ins: list[Heading] = field(default_factory=list)
    items: list[tuple[int, Heading]] = field(default_factory=list)
    previous: _Block | None = None

    def enter(self, block: _Block) -> tuple[Heading, ...]:
        if block.kind == "heading":
            heading = Heading(plain(block.text), "heading" if self.previous else "title")
            self.headings = [*(outer for outer in self.headings if outer[0] < block.depth), (block.depth, heading)]
            self.lead_ins, self.items = [], []
        self.items = [outer for outer in self.items if outer[0] < block.depth]
        if block.kind not in ("heading", "item"):
            was_led_in = self.previous is not None and self.previous.kind == "text" and _leads_in(self.previous.text)
            starts_a_list = _leads_in(block.text) and self.previous is not None and self.previous.kind == "item"
            if (block.follows_a_gap or starts_a_list) and not was_led_in and not self.items:
                self.lead_ins = []
        self.previous = block
        return (
            *(heading for _, heading in self.headings),
            *self.tags,
            *self.lead_ins,
            *(item for _, item in self.items),
        )

    def leave(self, block: _Block, last_sentence: str) -> None:
        if block.kind == "item":
            self.items.append((block.depth, Heading(last_sentence, "lead-in" if _leads_in(block.text) else "item")))
        elif _leads_in(block.text):
            self.lead_ins.append(Heading(last_sentence, "lead-in"))

    def tag(self, closes: str, name: str, attributes: str) -> None:
        opened = [tag.text.partition(" ")[0] for tag in self.tags]
        if not closes:
            self.tags.append(Heading(name + attributes, "tag"))
        elif name in opened:
            del self.tags[len(opened) - 1 - opened[::-1].index(name) :]
        self.lead_ins, self.items = [], []


def statements_in(text: str) -> list[Statement]:
    """Headings, code and short labels such as `Rules:` are no sentences."""
    found: list[Statement] = []
    outline = _Outline()
    comments = [comment.span() for comment in re.finditer(r"<!--.*?(?:-->|\Z)", text, re.DOTALL)]
    for number, block in enumerate(_blocks(text)):
        if tag := _TAG.fullmatch(block.text):
            outline.tag(*tag.groups())
            continue
        under = outline.enter(block)
        if block.kind == "heading":
            continue
        sentences = [(0, block.text)] if block.kind == "row" else list(_sentences(block.text))
        for start, sentence in sentences:
            offset, words = block.offset + start, plain(sentence)
            is_label = words.endswith(":") and len(words.split()) < 4
            is_quoted = _is_in_quotes(block.text[:start]) or any(begin <= offset < end for begin, end in comments)
            if re.search(r"[^\W\d_]", words) and not is_label:
                found.append(Statement(words, offset, number, "quote" if is_quoted else block.kind, under))
        outline.leave(block, plain(sentences[-1][1]))
    return found


def located_sentences(tree: Tree, passages: list[Passage]) -> list[Excerpt]:
    statements = statements_in("".join(passage.text for passage in passages))
    return [Excerpt(text=found.text, source=source_at(tree, passages, found.offset)) for found in statements]


def source_at(tree: Tree, passages: list[Passage], offset: int) -> str:
    """The `file:line` of an offset into the passages' joined text."""
    starts = [0, *accumulate(len(passage.text) for passage in passages)]
    at = bisect_right(starts, offset) - 1
    return tree.locate(passages[at].file, passages[at].line, passages[at].text[offset - starts[at] :])


def plain(text: str) -> str:
    return " ".join(text.replace("**", "").split())


def _leads_in(text: str) -> bool:
    return text.rstrip("*_ ").endswith(":")


def _is_in_quotes(before: str) -> bool:
    return before.count('"') % 2 == 1 or before.count("“") > before.count("”") or before.count("(") > before.count(")")


def _sentences(paragraph: str) -> Iterator[tuple[int, str]]:
    start = 0
    for end in _SENTENCE_END.finditer(paragraph):
        yield start, paragraph[start : end.start()]
        start = end.end()
    yield start, paragraph[start:]


def _blocks(text: str) -> list[_Block]:
    """Wrapped lines are joined again, with padding that keeps each character at its offset."""
    blocks: list[_Block] = []
    lines, written = list(lines_of(text)), text.split("\n")
    rows, is_open, last = table_rows(lines), False, 0
    for line in lines:
        source, gap, last = written[line.number - 1], line.number > last + 1, line.number
        indent, was_open, is_open = len(source) - len(source.lstrip()), is_open, False
        below = written[line.number].strip() if line.number < len(written) else ""
        if line.kind == "code" or _UNDERLINE.fullmatch(line.text):
            continue
        if heading := _as_heading(line, source, below):
            blocks.append(_Block(line.offset, heading[0], "heading", heading[1], gap))
        elif line.number in rows:
            if cells := [cell for _, cell in rows[line.number] if cell]:
                blocks.append(_Block(line.offset, " | ".join(cells), "row", indent, gap))
        elif was_open and line.continues and _wraps(blocks[-1], line.text):
            padding = "\n".ljust(line.offset - blocks[-1].offset - len(blocks[-1].text))
            blocks[-1].text += padding + line.text
            is_open = True
        else:
            blocks.append(_Block(line.offset, line.text, "text" if line.kind == "heading" else line.kind, indent, gap))
            is_open = not _TAG.fullmatch(line.text)
    return blocks


def _as_heading(line: Line, source: str, below: str) -> tuple[str, int] | None:
    """Its words and its level. People also write one in bold, in capitals or above a line of dashes."""
    if line.kind == "heading":
        return line.text, len(source.lstrip()) - len(source.lstrip().lstrip("#"))
    if line.kind != "text" or line.text.endswith((".", "!", "?", ":", ",")) or len(line.text.split()) > 6:
        return None
    if bold := _BOLD_LINE.fullmatch(line.text):
        return bold[1] or bold[2], _BELOW_EVERY_HEADING
    is_underlined = _UNDERLINE.fullmatch(below) is not None
    is_in_capitals = line.text.isupper() and len(line.text.split()) < 4 and not _TAG.fullmatch(line.text)
    return (line.text, _BELOW_EVERY_HEADING) if not line.continues and (is_underlined or is_in_capitals) else None


def _wraps(block: _Block, line: str) -> bool:
    """A short line before a capital letter is a sentence that lacks its full stop."""
    last = block.text.rpartition("\n")[2].strip()
    if _leads_in(last) or _TAG.fullmatch(line) or (_leads_in(line) and line[:1].isupper()):
        return False
    return last.endswith((".", "!", "?", ",", ";")) or len(last) >= 60 or not line[:1].isupper()
