"""An agent's Markdown as a tree for the page to build. A node has no attributes, so it can load and run nothing."""

from collections.abc import Iterator
from typing import NamedTuple

from markdown_it.tree import SyntaxTreeNode

from rook_tui.report.story.data import Passage
from rook_tui.report.story.markdown import destination, parsed, rendered_quotes
from rook_tui.report.story.passages import merged, visible
from rook_tui.text.compare import Span

_INLINE = {"strong", "em", "s", "link", "image", "code_inline", "aside"}


class Node(NamedTuple):
    """In JSON, a pair."""

    kind: str
    """One of markdown-it's types, `marker` for a list item's bullet, `aside` for an address, or `mark` for a quote."""
    children: list["Node | str"]


def markdown_tree(passage: Passage) -> Node | None:
    """None if the passage is better shown as it came."""
    try:
        tree = _node(parsed(passage.text))
        quotes = rendered_quotes(passage, _plain(tree))
        if quotes:
            _highlight(tree, merged(quotes), 0)
    except RecursionError:
        return None
    return None if quotes is None else tree


def _node(source: SyntaxTreeNode) -> Node:
    return Node(source.type, list(_contents(source)))


def _contents(source: SyntaxTreeNode) -> Iterator[Node | str]:
    if source.type in ("fence", "code_block", "code_inline"):
        if language := source.info.strip():
            yield Node("aside", [f"{language}\n"])
        yield source.content.rstrip("\n")
    elif source.type == "list_item":
        yield Node("marker", [f"{source.info}." if source.info else "•"])
    label = ""
    for child in source.children:
        if child.type == "text":
            # An entity such as `&#x202e;` has only now become a character.
            label += (text := visible(child.content))
            yield text
        elif child.type in ("softbreak", "hardbreak"):
            yield "\n"
        elif child.type == "inline":
            yield from _contents(child)
        else:
            yield _node(child)
    if source.type in ("link", "image") and (address := destination(source, label)):
        yield Node("aside", [address])


def _plain(node: Node | str) -> str:
    if isinstance(node, str):
        return node
    return "".join(map(_plain, node.children)) + ("" if node.kind in _INLINE else "\n")


def _highlight(node: Node, quotes: list[Span], position: int) -> int:
    """`position` is where the node begins in the tree's plain text. Returns where it ends."""
    children: list[Node | str] = []
    for child in node.children:
        if isinstance(child, Node):
            position = _highlight(child, quotes, position)
            children.append(child)
            continue
        done = 0
        for start, end in ((max(0, start - position), end - position) for start, end in quotes):
            if start < len(child) and end > 0:
                children += [child[done:start], Node("mark", [child[start:end]])]
                done = end
        children.append(child[done:])
        position += len(child)
    node.children[:] = children
    return position + (node.kind not in _INLINE)
