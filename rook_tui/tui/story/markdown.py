"""An agent's Markdown as styled text. HTML stays text, and a link shows where it leads."""

from markdown_it.tree import SyntaxTreeNode
from rich.text import Text

from rook_tui.report.story.markdown import destination, parsed
from rook_tui.report.story.passages import visible
from rook_tui.tui import theme

_STYLES = {"strong": "bold", "em": "italic", "s": "strike", "link": "underline"}
_WIDEST_COLUMN = 30


def rendered(source: str) -> Text:
    return Text("\n").join(_blocks(parsed(source), spaced=True))


def _blocks(parent: SyntaxTreeNode, *, spaced: bool) -> list[Text]:
    lines: list[Text] = []
    for node in parent.children:
        if spaced and lines and not (node.previous_sibling and node.previous_sibling.type == "heading"):
            lines.append(Text())
        lines += _block(node)
    return lines


def _block(node: SyntaxTreeNode) -> list[Text]:
    match node.type:
        case "bullet_list" | "ordered_list":
            return [line for item in node.children for line in _item(item)]
        case "blockquote":
            return [Text.assemble(("│ ", theme.MUTED), line) for line in _blocks(node, spaced=False)]
        case "fence" | "code_block":
            label = [Text.assemble((node.info.strip(), theme.MUTED))] if node.info.strip() else []
            return [*label, *(Text.assemble("  ", (line, theme.CODE)) for line in node.content.rstrip().split("\n"))]
        case "hr":
            return [Text.assemble(("───", theme.MUTED))]
        case "table":
            return _table(node)
    text = _inline(node)
    if node.type == "heading":
        text.stylize("bold underline")
    return list(text.split(allow_blank=True))


def _item(item: SyntaxTreeNode) -> list[Text]:
    marker = f"{item.info}. " if item.info else "• "
    first, *rest = _blocks(item, spaced=False) or [Text()]
    return [Text.assemble((marker, theme.MUTED), first), *(Text.assemble(" " * len(marker), line) for line in rest)]


def _table(table: SyntaxTreeNode) -> list[Text]:
    rows = [[_inline(cell) for cell in row.children] for part in table.children for row in part.children]
    for column in zip(*rows, strict=False):
        width = min(max(cell.cell_len for cell in column), _WIDEST_COLUMN)
        column[0].stylize("bold")
        for cell in column:
            cell.pad_right(max(0, width - cell.cell_len))
    return [Text.assemble((" │ ", theme.MUTED)).join(row) for row in rows]


def _inline(node: SyntaxTreeNode) -> Text:
    if node.type in ("softbreak", "hardbreak"):
        return Text("\n")
    if node.type in ("text", "code_inline"):
        # An entity such as `&#x202e;` has only now become a character.
        return Text.assemble((visible(node.content), theme.CODE if node.type == "code_inline" else ""))
    text = Text.assemble(*map(_inline, node.children))
    if style := _STYLES.get(node.type):
        text.stylize(style)
    text.append(destination(node, text.plain), theme.MUTED)
    return text
