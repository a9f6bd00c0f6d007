"""Splitting a pasted command as its shell would, without running any of it. `$NAME` becomes `${NAME}`."""

import re
from dataclasses import dataclass, field

from rook_tui.errors import RookError
from rook_tui.text.strings import one_line

_CONTINUATION = re.compile(r"[\\`][ \t]*\n|\\ +(?=-)")
_SPACE = re.compile(r"[ \t\xa0]+")
_OPERATOR = re.compile(r"\n|;|&&|\|\|?|&(?=\s|$)|[0-9&]?>>?(?:&[0-9])?|<(?=\s)")
_HEREDOC = re.compile(r"""<<-?[ \t]*(['"]?)(\w+)\1([^\n]*)\n(.*?)\n[ \t]*\2[ \t]*(?=\n|$)""", re.DOTALL)
_BARE = re.compile(r"""<[\w -]+>|[^\s'"\\$|;>&`]+|&(?![&\s]|$)""")
_SINGLE = re.compile(r"'([^']*)'")
_DOUBLE = re.compile(r'\$?"((?:[^"\\]|\\.)*)"', re.DOTALL)
_ANSI = re.compile(r"\$'((?:[^'\\]|\\.)*)'", re.DOTALL)
_EXPANSION = re.compile(r"\$(?:env:)?([A-Za-z_]\w*)|\$\{[^}]*\}|\$\(([^()]*)\)")
_IN_DOUBLE = re.compile(r'\\([\\"$`\n])|' + _EXPANSION.pattern)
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
    reader = _Reader(text if expands else _without_carets(text), expands)
    return [piece for piece in reader.pieces() if piece.words]


def _without_carets(text: str) -> str:
    """What cmd.exe hands on. A browser escapes every sign with a caret; Postman uses one only to join lines."""
    if '^"' not in text:
        return re.sub(r"\^[ \t]*\n", "", text)
    return re.sub(r"\^[ \t]*\n(\n?)|\^(.)", lambda found: found[1] or found[2] or "", text)


class _Reader:
    def __init__(self, text: str, expands: bool) -> None:
        self._text, self._at, self._expands = text, 0, expands

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self._text, self._at):
            self._at = found.end()
        return found

    def pieces(self) -> list[Piece]:
        pieces = [Piece()]
        while self._at < len(self._text):
            if self._take(_SPACE) or self._take(_CONTINUATION):
                continue
            if self._text[self._at] == "#":
                self._at = (self._text + "\n").index("\n", self._at)
            elif heredoc := self._take(_HEREDOC):
                pieces[-1].stdin = heredoc[4] if heredoc[1] else _EXPANSION.sub(_expanded, heredoc[4])
                self._text, self._at = heredoc[3] + self._text[self._at :], 0
            elif not pieces[-1].words and self._take(re.compile(r"[$%>][ \t]|PS[^>\n]*> ")):
                continue
            elif operator := self._take(_OPERATOR):
                # A paste can lose its backslashes, and no command begins with a dash.
                if operator[0] != "\n" or not re.match(r"\s*-", self._text[self._at : self._at + 80]):
                    pieces[-1].then = operator[0]
                    pieces.append(Piece())
            else:
                pieces[-1].words.append(self._word())
        return pieces

    def _word(self) -> str:
        if self._text[self._at] in "‘’“”":
            raise RookError("The quotes are curly, as a word processor writes them. Change them to ' or \".")
        parts: list[str] = []
        while (part := self._part()) is not None:
            parts.append(part)
        if not parts:
            self._at += 1
        return "".join(parts)

    def _part(self) -> str | None:
        if found := self._take(_ANSI):
            return _unescaped(found[1])
        if found := self._take(_DOUBLE):
            return _IN_DOUBLE.sub(self._in_double, found[1])
        if found := self._take(_SINGLE):
            return found[1]
        if found := self._take(_EXPANSION):
            return _expanded(found)
        if found := self._take(_BARE):
            return found[0]
        rest = self._text[self._at : self._at + 40]
        if rest.startswith(("'", '"')):
            raise RookError(f"A quote is never closed: {one_line(rest)}. Paste the whole command.")
        if rest.startswith("\\\n"):
            self._at += 2
            return ""
        if rest[:1] in ("\\", "$", "`") and not _CONTINUATION.match(rest):
            self._at += 2 if rest[0] == "\\" else 1
            return rest[1:2] if rest[0] == "\\" else rest[0]
        return None

    def _in_double(self, found: re.Match[str]) -> str:
        if found[1]:
            return found[1].strip("\n")
        whole = _EXPANSION.fullmatch(found[0])
        return _expanded(whole) if whole and self._expands else found[0]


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
