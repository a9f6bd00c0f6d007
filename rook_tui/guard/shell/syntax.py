"""tree-sitter's Bash grammar, and what has to be done for it to read a line as Bash does.

The grammar's lexer takes some backslashes for blanks, joins a line that starts with one to the line before, and merges
neighbouring backquotes. So escapes are hidden as private characters and backquotes become `$(…)` before the real parse.
"""

import re
from collections.abc import Iterator
from functools import cache
from importlib import machinery
from itertools import pairwise

from tree_sitter import Language, Node, Parser

_ESCAPES = 0xF0000
_PADDING = "\x01"
_MOST_REPAIRS = 20
_TIMED_BLOCK = rb"(?:time|coproc)[ \t]+(?:\(|(?:[{!]|if|for|while|until|case)\s)"
_LITERAL = ("comment", "raw_string", "ansi_c_string", "heredoc_start")


def parse(script: str) -> tuple[Node, bool]:
    """The tree, and whether it can be trusted to show every command."""
    data = _prepared(script.encode("utf-8", "replace")) + b"\n"
    if not data.isascii():
        # The lexer hands what follows `{` to C's isdigit(), which reads out of bounds for a wide character.
        data = re.sub(rb"(\{[\d.]*)(?=[\x80-\xff])", rb"\1" + _PADDING.encode(), data)
    for _ in range(_MOST_REPAIRS):
        root = _parser().parse(data).root_node
        repairs = sorted(_repairs(root, data), reverse=True)
        if not repairs:
            return root, not root.has_error and not _misses_substitutions(root, data)
        for start, end, text in repairs:
            data = data[:start] + text + data[end:]
    return root, False


def text_of(node: Node) -> str:
    return (node.text or b"").decode("utf-8", "replace").replace(_PADDING, "")


def unescaped(text: str, special: str | None = None) -> str:
    """Bring escaped characters back. Given `special`, the others keep their backslash, as between double quotes."""
    text = text.replace(_PADDING, "")
    return text if text.isascii() else "".join(_restored(char, special) for char in text)


def _restored(char: str, special: str | None) -> str:
    code = ord(char) - _ESCAPES
    if not 0 <= code < 0x80:
        return char
    # Code 0 stands for the backslash before a character outside ASCII, which is left in place.
    plain = chr(code) if code else ""
    return plain if special is None or (plain and plain in special) else "\\" + plain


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


def _prepared(data: bytes) -> bytes:
    if b"<<" in data:
        # In a here-document the grammar misses an expansion that has only blanks before it on its line.
        data = re.sub(rb"(\n\s+)(?=\$)", rb"\1" + _PADDING.encode(), data)
    if b"\\" not in data and b"`" not in data:
        return data
    # Escaped blanks and line ends mislead the first parse too. These stand-ins keep every offset.
    plain = re.sub(rb"(?m)\\\\|\\[ \t]|^\\(?=[\w./])|[\x80-\xff]", lambda found: b"_" * len(found[0]), data)
    plain = re.sub(rb'(<<[^\n]*\n)\\(?![`"$])', rb"\1_", plain)
    literals = list(_literals(_parser().parse(plain + b"\n").root_node))
    pattern = re.compile(rb"\\(.)|`((?:\\.|[^`\\])*)`", re.DOTALL)
    parts, done, at = [], 0, 0
    while found := pattern.search(data, at):
        while literals and literals[0][1] <= found.start():
            del literals[0]
        if literals and literals[0][0] <= found.start():
            _, at, kind = literals[0]
            if swap := {"heredoc_body": (b"\\", _hidden(b"\\")), "ansi_c_string": (b"\\\\", b"\\x5c")}.get(kind):
                parts += [data[done : found.start()], data[found.start() : at].replace(*swap)]
                done = at
            continue
        parts += [data[done : found.start()], _replacement(found)]
        done = at = found.end()
    return b"".join([*parts, data[done:]])


def _replacement(found: re.Match[bytes]) -> bytes:
    if found[1] is not None:
        if not found[1].isascii():
            return _hidden(b"\0") + found[1]
        return b"" if found[1] == b"\n" else _hidden(found[1])
    inner = _prepared(re.sub(rb"\\([`$\\])", rb"\1", found[2])).strip()
    return b"$( " + inner + (b"\n)" if b"#" in inner or b"\n" in inner else b" )") if inner else b""


def _hidden(char: bytes) -> bytes:
    return chr(_ESCAPES + char[0]).encode()


def _literals(node: Node) -> Iterator[tuple[int, int, str]]:
    """The stretches in which a backslash and a backquote mean nothing."""
    for child in node.children:
        if child.type in _LITERAL or (child.type == "heredoc_body" and is_quoted_heredoc(node)):
            yield child.start_byte, child.end_byte, child.type
        else:
            yield from _literals(child)


def _nodes(root: Node) -> Iterator[Node]:
    waiting = [root]
    while waiting:
        yield (node := waiting.pop())
        waiting += node.children


def _repairs(root: Node, data: bytes) -> Iterator[tuple[int, int, bytes]]:
    """The grammar takes `time { …; }` for a program, and after a long pipeline the next line for more arguments."""
    for node in _nodes(root):
        if node.type == "command_name" and re.match(_TIMED_BLOCK, data[node.start_byte : node.end_byte + 80]):
            yield node.start_byte, node.end_byte, b""
        if node.type in ("command", "file_redirect", "redirected_statement", "declaration_command", "unset_command"):
            parts = [child for child in node.children if child.type != "comment"]
            for before, after in pairwise(parts):
                if b"\n" in data[before.end_byte : after.start_byte]:
                    yield before.end_byte, before.end_byte, b";"


def _misses_substitutions(root: Node, data: bytes) -> bool:
    """As in the pattern of `${name#$(…)}`, which the grammar takes for plain text."""
    if b"$(" not in data:
        return False
    quoted = sum(data.count(b"$(", start, end) for start, end, _ in _literals(root))
    return data.count(b"$(") - quoted > sum(node.type in ("$(", "$((") for node in _nodes(root))
