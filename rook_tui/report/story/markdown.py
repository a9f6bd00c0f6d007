"""Reading an agent's Markdown, for the front ends that draw it. HTML stays text."""

import html
import re
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from rook_tui.report.story.data import Passage
from rook_tui.report.story.passages import visible
from rook_tui.text.compare import Span


@cache
def _parser() -> MarkdownIt:
    # A reference definition would vanish from the page, and with it the address that it holds.
    return MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("reference")


def parsed(source: str) -> SyntaxTreeNode:
    return SyntaxTreeNode(_parser().parse(source))


def destination(node: SyntaxTreeNode, label: str) -> str:
    """What to write after a link or an image, so that the reader sees where it leads. Empty if its label says so."""
    address = str(node.attrs.get("href") or node.attrs.get("src") or "")
    if not address or address == label:
        return ""
    details = ("image" if node.type == "image" else "", address, str(node.attrs.get("title", "")))
    return f" ({visible(' '.join(filter(None, details)))})"


def rendered_quotes(passage: Passage, shown: str) -> list[Span] | None:
    """Where its quotes are in its rendered text. None if rendering lost a word or a quote: then show it as it came."""
    if not shown.strip() or _letters(shown) < _letters(html.unescape(passage.text)):
        return None
    spans = [_rendered_span(passage.text, start, end, shown) for start, end in passage.quotes]
    return None if None in spans else list(filter(None, spans))


def _letters(text: str) -> int:
    return sum(map(str.isalnum, text))


def _rendered_span(source: str, start: int, end: int, shown: str) -> Span | None:
    """Rendering changes what lies between a quote's words, and leaves the words and their order."""
    quote = source[start:end]
    words = re.findall(r"[^\W_]+", html.unescape(quote))
    pattern = re.escape(quote) if quote in shown or not words else r"[\W_]*+".join(words)
    found = list(re.finditer(pattern, shown))
    earlier = len(re.findall(pattern, source[:start]))
    return found[min(earlier, len(found) - 1)].span() if found else None
