"""What the shell makes of a word: quotes removed, and variables, substitutions and braces expanded."""

import re
from collections.abc import Callable

from tree_sitter import Node

from rook_tui.guard.shell.step import BREAK, UNKNOWN, UnreadableError, is_known
from rook_tui.guard.shell.syntax import is_quoted_heredoc, text_of, unescaped

_MOST_WORDS = 2000
_EXPANSIONS = ("simple_expansion", "expansion", "command_substitution", "arithmetic_expansion")


class Expander:
    def __init__(self, variables: dict[str, str], substitute: Callable[[Node], str]) -> None:
        self.variables = variables
        self._substitute = substitute

    def words(self, nodes: list[Node]) -> list[str]:
        """Nodes with nothing between them are one word, however the grammar cut them."""
        groups: list[list[Node]] = []
        for node in nodes:
            if groups and groups[-1][-1].end_byte == node.start_byte:
                groups[-1] += _pieces(node)
            else:
                groups.append(_pieces(node))
        return [word for group in groups for word in self._fields(group)]

    def value(self, node: Node) -> str:
        """As one string, as in an assignment or a here-document."""
        return self._home([node], self._piece(node)).replace(BREAK, " ")

    def _fields(self, pieces: list[Node]) -> list[str]:
        texts = [self._piece(piece) for piece in pieces]
        texts = [
            re.sub(r"\s+", BREAK, text) if piece.type in _EXPANSIONS else text
            for piece, text in zip(pieces, texts, strict=True)
        ]
        whole = "".join(texts)
        has_braces = any(piece.type == "word" and text_of(piece) == "{" for piece in pieces)
        if not whole:
            return [""] if any("string" in piece.type and "@" not in text_of(piece) for piece in pieces) else []
        spelled = _braces(whole) if has_braces else [whole]
        return [field for word in spelled for field in self._home(pieces, word).split(BREAK) if field]

    def _home(self, pieces: list[Node], word: str) -> str:
        if text_of(pieces[0]).startswith("~") and (word == "~" or word.startswith("~/")):
            return self.variables.get("HOME", "~") + word[1:]
        return word

    def _piece(self, node: Node) -> str:
        text = text_of(node)
        match node.type:
            case "raw_string":
                return text[1:-1]
            case "ansi_c_string":
                return interpreted(text[2:-1])
            case "string":
                return self._filled(node, '$`"\\')[1:-1]
            case "heredoc_body":
                is_literal = node.parent and is_quoted_heredoc(node.parent)
                return unescaped(text) if is_literal else self._filled(node, "$`\\")
            case "word" if "\n" in text:
                raise UnreadableError("its lines cannot be told apart; try simpler commands")
            case "simple_expansion" | "expansion":
                return self._variable(node)
            case "command_substitution" | "process_substitution" | "arithmetic_expansion":
                return self._substitute(node)
            case "array":
                return BREAK.join(self.words(node.named_children))
            case "concatenation" | "command_name" | "translated_string":
                return "".join(self._piece(piece) for piece in _pieces(node))
        return unescaped(text)

    def _filled(self, node: Node, special: str) -> str:
        """Quoted text, with its expansions filled in."""
        data, parts, done = node.text or b"", [], 0
        for child in node.named_children:
            if child.type in _EXPANSIONS:
                # The grammar counts the blanks before an expansion as a part of it.
                start = child.end_byte - len((child.text or b"").lstrip()) - node.start_byte
                parts += [unescaped(data[done:start].decode("utf-8", "replace"), special), self._piece(child)]
                done = child.end_byte - node.start_byte
        return "".join([*parts, unescaped(data[done:].decode("utf-8", "replace"), special)])

    def _variable(self, node: Node) -> str:
        inner = [self._piece(child) for child in _outermost(node)]
        found = re.fullmatch(r"(?s)\s*\$\{?(\w+|[@*])(\[[@*]\])?(?:(:?[-=?])(.*?))?\}?", text_of(node))
        if not found:
            return UNKNOWN
        value = self.variables.get("@" if found[1] == "*" else found[1])
        if value is None and found[3] in ("-", ":-", "=", ":="):
            return "".join(inner) if inner else unescaped(found[4]).strip("'\"")
        return UNKNOWN if value is None else value.replace("\0", BREAK)


def interpreted(text: str) -> str:
    """Backslash escapes as `$'…'` and `printf` read them."""

    def letter(found: re.Match[str]) -> str:
        code = found[1]
        if len(code) > 1 or code in "01234567":
            return chr(int(code[1:], 16) if code[0] in "xu" else int(code, 8))
        return {"n": "\n", "t": "\t", "r": "\r"}.get(code, code if code in "\\'\"" else found[0])

    return re.sub(r"\\(x[\da-fA-F]{1,2}|u[\da-fA-F]{1,4}|[0-7]{1,3}|.)", letter, text) if "\\" in text else text


def _pieces(node: Node) -> list[Node]:
    if node.type in ("concatenation", "command_name"):
        return [piece for child in node.children for piece in _pieces(child)]
    return node.named_children if node.type == "translated_string" else [node]


def _outermost(node: Node) -> list[Node]:
    """The expansions inside an expansion."""
    children = node.named_children
    return [inner for child in children for inner in ([child] if child.type in _EXPANSIONS else _outermost(child))]


def _braces(word: str) -> list[str]:
    done, waiting = [], [word]
    while waiting:
        word = waiting.pop()
        if is_known(word) and (found := re.search(r"\{([^{}]*,[^{}]*)\}", word)):
            waiting += [word[: found.start()] + part + word[found.end() :] for part in reversed(found[1].split(","))]
        else:
            done.append(word)
        if len(done) + len(waiting) > _MOST_WORDS:
            raise UnreadableError(f"its braces expand to more than {_MOST_WORDS} words")
    return done
