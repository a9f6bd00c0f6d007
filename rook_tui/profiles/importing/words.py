"""Splitting a pasted command as its shell would, without running any of it. `$NAME` becomes `${NAME}`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from rook_tui.errors import RookError
from rook_tui.text.strings import one_line

if TYPE_CHECKING:
    from tree_sitter import Node

_CONTINUATION = re.compile(r"[\\`][ \t]*\n|\\ +(?=-)")
_NOT_BASH = re.compile(
    r"""(?P<blank>[\\`][ \t]*\n|\\[ ]+(?=-)|\xa0
        |(?:\A|\n)[ \t]*(?:[$%>][ \t]|PS[^>\n'"]*>[ ]))  # a prompt
    |(?P<plain>\\[^']|<<<|<[\w -]+>|\$\{[^}'"\n]*\}  # an escape, `<your key>` or a variable
        |\((?<!\$\()[^()'"\n]*\)|(?<=\S)\#)  # brackets or a fragment in an unquoted URL
    |<<-?|<(?=\s)|&&|&(?=\s|\Z)|(?<!\S)&>|>&(?=\d)|\$(?=['(])  # Bash's own, which stay
    |(?P<sign>[^A-Za-z0-9 \t\n'"\\()|;>\#-])""",
    re.VERBOSE,
)
_QUOTED = ("raw_string", "ansi_c_string", "string")
_WHOLE = (*_QUOTED, "command_substitution", "heredoc_body")
_OPERATORS = (";", ";;", "&", "&&", "|", "||", "|&", "<", ">", ">>", ">&", ">|", "&>", "&>>")
_EXPANSION = re.compile(r"\$(?:env:)?([A-Za-z_]\w*)|\$\{[^}]*\}|\$\(([^()]*)\)")
_IN_DOUBLE = re.compile(r'\\([\\"$`\n])|' + _EXPANSION.pattern)
_IN_BARE = re.compile(r"\\(.|\Z)|" + _EXPANSION.pattern, re.DOTALL)
_ANSI_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{1,4}|U[0-9a-fA-F]{1,8}|[0-7]{1,3}|.)", re.DOTALL)
_LETTERS = dict(zip("abeEfnrtv\\'\"?", "\a\b\x1b\x1b\f\n\r\t\v\\'\"?", strict=True))


@dataclass
class Piece:
    """One simple command, and the operator that ends it."""

    words: list[str] = field(default_factory=list)
    stdin: str | None = None
    then: str = ""


def split(text: str) -> list[Piece]:
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n").strip()
    text = re.sub(r"\A```\w*[ \t]*\n|\n[ \t]*```\Z", "", text)
    expands = not re.search(r'\s\^"|\^[ \t]*\n\s*-', text)
    pieces = _pieces(text if expands else _without_carets(text), expands)
    return [piece for piece in pieces if piece.words]


def _without_carets(text: str) -> str:
    """What cmd.exe hands on. A browser escapes every sign with a caret; Postman uses one only to join lines."""
    if '^"' not in text:
        return re.sub(r"\^[ \t]*\n", "", text)
    return re.sub(r"\^[ \t]*\n(\n?)|\^(.)", lambda found: found[1] or found[2] or "", text)


def _as_bash(text: str) -> str:
    """What a paste holds and Bash would misread, as blanks and plain letters, in ASCII and with every offset kept.

    The grammar only says where words and commands begin and end. Their text is taken from the paste itself.
    """

    def stand_in(found: re.Match[str]) -> str:
        if found["blank"]:
            return re.sub(r".", " ", found[0])
        return "_" * len(found[0]) if found["plain"] or found["sign"] else found[0]

    return _NOT_BASH.sub(stand_in, text) + "\n"


def _tokens(text: str) -> Iterator["Node"]:
    """The leaves of the syntax tree in order, with a quoted string as one."""
    import tree_sitter_bash
    from tree_sitter import Language, Parser

    waiting = [Parser(Language(tree_sitter_bash.language())).parse(_as_bash(text).encode()).root_node]
    while waiting:
        node = waiting.pop()
        if node.children and node.type not in _WHOLE:
            waiting += reversed(node.children)
        elif (node.text or b"").strip():
            yield node


def _pieces(text: str, expands: bool) -> list[Piece]:
    pieces, done, in_word = [Piece()], 0, False
    heredoc = (pieces[0], False)
    for token in _tokens(text):
        gap, written = text[done : _start(token)], text[_start(token) : token.end_byte]
        joined = in_word and not gap.replace("\\\n", "")
        done, in_word = token.end_byte, False
        # A paste can lose its backslashes, and no command begins with a dash.
        if "\n" in _CONTINUATION.sub("", gap) and not written.startswith("-"):
            _end(pieces, "\n")
        if token.type in _OPERATORS:
            _end(pieces, _descriptor(token) + token.type)
        elif token.type == "heredoc_start":
            heredoc = (pieces[-1], written.isidentifier())
        elif token.type == "heredoc_body":
            piece, is_expanded = heredoc
            body = re.sub(r"\n[ \t]*\Z", "", gap.partition("\n")[2] + written)
            piece.stdin = _EXPANSION.sub(_expanded, body) if is_expanded else body
        elif token.type not in ("comment", "<<", "<<-", "heredoc_end", "file_descriptor") and not _is_stream(token):
            start = pieces[-1].words.pop() if joined else ""
            pieces[-1].words.append(start + _unquoted(token, text, expands, starts_word=not joined))
            in_word = True
    return pieces


def _start(token: "Node") -> int:
    """The grammar counts the line end before a backslash as a part of the word."""
    return token.end_byte - len((token.text or b"").lstrip())


def _descriptor(operator: "Node") -> str:
    """The 2 of `2>`."""
    before = operator.prev_sibling
    return (before.text or b"").decode() if before and before.type == "file_descriptor" else ""


def _end(pieces: list[Piece], operator: str) -> None:
    pieces[-1].then = operator
    pieces.append(Piece())


def _is_stream(token: "Node") -> bool:
    """The 1 of `2>&1`."""
    return token.prev_sibling is not None and token.prev_sibling.type == ">&"


def _unquoted(token: "Node", text: str, expands: bool, *, starts_word: bool) -> str:
    def replaced(found: re.Match[str]) -> str:
        if found[1] is not None:
            return found[1].strip("\n")
        whole = _EXPANSION.fullmatch(found[0])
        return _expanded(whole) if whole and (expands or token.type != "string") else found[0]

    written = text[_start(token) : token.end_byte]
    if starts_word and written[0] in "‘’“”":
        raise RookError("The quotes are curly, as a word processor writes them. Change them to ' or \".")
    if token.has_error if token.type in _QUOTED else _has_open_quote(token):
        rest = text[_start(token) :][:40]
        raise RookError(f"A quote is never closed: {one_line(rest)}. Paste the whole command.")
    match token.type:
        case "raw_string":
            return written[1:-1]
        case "ansi_c_string":
            return _unescaped(written[2:-1])
        case "string":
            return _IN_DOUBLE.sub(replaced, written[1:-1])
    if text.startswith('$"', token.end_byte - 1) and not written.endswith("\\$"):
        written = written[:-1]
    return _IN_BARE.sub(replaced, written)


def _has_open_quote(token: "Node") -> bool:
    unescaped = (token.text or b"").replace(b"\\'", b"")
    return token.type != "command_substitution" and (b"'" in unescaped or b'"' in unescaped)


def _expanded(found: re.Match[str]) -> str:
    """A command's output becomes a variable that is named after the command, for the user to set."""
    if found[1]:
        return f"${{{found[1]}}}"
    if found[2] is None:
        return found[0]
    if found[2].strip() == "uuidgen":
        return "{{session}}"
    return "${" + ("_".join(re.findall(r"[A-Za-z]+", found[2]))[:40].upper() or "VALUE") + "}"


def _unescaped(text: str) -> str:
    """The inside of `$'…'`. Its bytes are UTF-8 if they can be; a browser also writes `\\xe9` for é."""

    def one(found: re.Match[str]) -> str:
        code = found[1]
        if len(code) > 1 and code[0] in "uU":
            return chr(min(int(code[1:], 16), 0x10FFFF))
        if code[0] in "01234567" or (len(code) > 1 and code[0] == "x"):
            return chr(int(code[1:], 16) if code[0] == "x" else int(code, 8))
        return _LETTERS.get(code, found[0])

    def run(found: re.Match[str]) -> str:
        plain = _ANSI_ESCAPE.sub(one, found[0])
        try:
            return plain.encode("latin-1").decode() if found[1] else plain
        except UnicodeError:
            return plain

    plain = re.sub(
        r"((?:\\x[89a-fA-F][0-9a-fA-F]|\\[23][0-7]{2})+)|" + _ANSI_ESCAPE.pattern, run, text, flags=re.DOTALL
    )
    return plain.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
