"""tree-sitter's Bash grammar, and what has to be done for it to read a line as Bash does.

The grammar's lexer takes some backslashes for blanks, joins a line that starts with one to the line before, and merges
neighbouring backquotes. So escapes are hidden as private characters and backquotes become `$(…)` before the real parse.
"""

import re
from collections.abc import Iterator
from functools import cache
from importlib import machinery

from tree_sitter import Language, Node, Parser

_ESCAPES = 0xF0000
_LITERAL = ("comment", "raw_string", "ansi_c_string", "heredoc_start")


def parse(script: str) -> Node:
    return _parser().parse(_mended(script.encode("utf-8", "replace")) + b"\n").root_node


def text_of(node: Node) -> str:
    return (node.text or b"").decode("utf-8", "replace")


def unescaped(text: str, special: str | None = None) -> str:
    """Bring escaped characters back. Given `special`, the others keep their backslash, as between double quotes."""
    if text.isascii():
        return text
    letters = ((char, chr(ord(char) & 0x7F)) for char in text)
    return "".join(
        char if ord(char) & ~0x7F != _ESCAPES else plain if special is None or plain in special else "\\" + plain
        for char, plain in letters
    )


def is_quoted_heredoc(redirect: Node) -> bool:
    return any(child.type == "heredoc_start" and set(text_of(child)) & set("'\"\\") for child in redirect.children)


@cache
def _parser() -> Parser:
    # The package's own __init__ imports importlib.resources for its highlight queries: a third of a guard call.
    package = machinery.PathFinder.find_spec("tree_sitter_bash")
    folders = package.submodule_search_locations if package else None
    spec = machinery.PathFinder.find_spec("tree_sitter_bash._binding", folders) if folders else None
    if spec and spec.loader and (binding := spec.loader.create_module(spec)):
        spec.loader.exec_module(binding)
        return Parser(Language(binding.language()))
    from tree_sitter_bash import language

    return Parser(Language(language()))


def _mended(data: bytes) -> bytes:
    if b"\\" not in data and b"`" not in data:
        return data
    # Escaped blanks and line ends mislead the first parse too. These stand-ins keep every offset.
    plain = re.sub(rb"(?m)\\\\|\\[ \t]|^\\(?=[\w./])", lambda found: b"_" * len(found[0]), data)
    literals = list(_literals(_parser().parse(plain + b"\n").root_node))
    pattern = re.compile(rb"\\([\0-\x7f])|`((?:\\.|[^`\\])*)`", re.DOTALL)
    parts, done, at = [], 0, 0
    while found := pattern.search(data, at):
        while literals and literals[0][1] <= found.start():
            del literals[0]
        if literals and literals[0][0] <= found.start():
            at = literals[0][1]
            continue
        parts += [data[done : found.start()], _replacement(found)]
        done = at = found.end()
    return b"".join([*parts, data[done:]])


def _replacement(found: re.Match[bytes]) -> bytes:
    if found[1] is not None:
        return b"" if found[1] == b"\n" else chr(_ESCAPES + found[1][0]).encode()
    inner = _mended(re.sub(rb"\\([`$\\])", rb"\1", found[2])).strip()
    return b"$( " + inner + (b"\n)" if b"#" in inner or b"\n" in inner else b" )") if inner else b""


def _literals(node: Node) -> Iterator[tuple[int, int]]:
    """The stretches in which a backslash and a backquote mean nothing."""
    for child in node.children:
        if child.type in _LITERAL or (child.type == "heredoc_body" and is_quoted_heredoc(node)):
            yield child.start_byte, child.end_byte
        else:
            yield from _literals(child)
