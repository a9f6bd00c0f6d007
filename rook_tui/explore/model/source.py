"""A project's source as a model may see it: only files that discovery may read, with credentials hidden."""

import asyncio
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate, islice
from pathlib import Path
from posixpath import normpath
from typing import Any, Self

from rook_tui.errors import RookError
from rook_tui.explore.credentials import HIDDEN, without_credentials
from rook_tui.explore.tree import Tree, scan, within
from rook_tui.llm.loop import Tool
from rook_tui.text.strings import clip

_LANGUAGES = (
    "go rs java kt kts scala groovy clj cs fs vb rb php swift m mm c h cc cpp hpp ex exs erl hs ml lua dart r jl pl "
    "zig nim cr sh bash ps1 vue svelte astro ipynb xml html tmpl tpl hbs mustache liquid prompty baml proto graphql"
)
_ENDINGS = tuple(f".{ending}" for ending in _LANGUAGES.split())
_PASSWORD = re.compile(
    r"""(?i)((?:passw(?:or)?d|secret|api_?key|token)\w*["']?\s*(?::=|=>|[:=])\s*(["']))(?!\$|[A-Z_]+\2)[^\s"']{6,}(?=\2)"""
)
_KEY_BLOCK = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]*-----|\Z)")
_NEARBY_LINES = 5
_PAGE_LINES = 300
_LISTED = 300
_MATCHES = 60


@dataclass
class Source:
    tree: Tree
    secrets: list[str] = field(default_factory=list)
    """Values that are known to be secret, wherever they occur."""
    _lines: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def of(cls, root: Path, path: Path, secrets: list[str]) -> Self:
        return cls(scan(root, path, _ENDINGS), secrets)

    def lines(self, name: str) -> list[str]:
        """No line moves when something is hidden."""
        if name not in self._lines:
            text = _KEY_BLOCK.sub(lambda key: HIDDEN + "\n" * key[0].count("\n"), self.tree.text(name))
            for secret in self.secrets:
                text = text.replace(secret, HIDDEN + "\n" * secret.count("\n"))
            lines = text.removesuffix("\n").split("\n") if text else []
            self._lines[name] = [_PASSWORD.sub(rf"\1{HIDDEN}", without_credentials(line)) for line in lines]
        return self._lines[name]

    def cite(self, file: str, line: int, text: str) -> str | None:
        """`file:line` of the words of `text`, if they begin at or near that line. Punctuation may differ."""
        name, wanted = normpath(file), _words(text)
        lines = self.lines(name)
        if not wanted or not 1 <= line <= len(lines):
            return None
        first = max(1, line - _NEARBY_LINES)
        worded = [f" {words}" if (words := _words(written)) else "" for written in lines[first - 1 : line + 400]]
        starts = list(accumulate(map(len, worded), initial=0))
        found = re.finditer(rf"(?= {re.escape(wanted)}(?: |$))", "".join(worded))
        numbers = [first + bisect_right(starts, match.start()) - 1 for match in found]
        nearest = min(numbers, key=lambda number: abs(number - line), default=None)
        return f"{name}:{nearest}" if nearest and nearest - line <= _NEARBY_LINES else None

    def listing(self, folder: str = "") -> str:
        folder = normpath(folder or ".").strip("/")
        names = [name for name in self.tree.stamps if within(name, "" if folder == "." else folder)]
        names.sort(key=lambda name: (not self.tree.in_focus(name), name.count("/")))
        more = [f"… and {len(names) - _LISTED:,} more: list a folder."] if len(names) > _LISTED else []
        return "\n".join([*sorted(names[:_LISTED]), *more])

    def page(self, file: str, first: int = 1, count: int = _PAGE_LINES) -> str:
        name = normpath(file)
        if name not in self.tree:
            raise RookError("That is not among the files that may be read. `list` shows them.")
        lines, first = self.lines(name), max(1, first)
        shown = [f"{at}: {clip(line, 600)}" for at, line in enumerate(lines[first - 1 : first - 1 + count], first)]
        return "\n".join([f"{name}, {len(lines):,} lines", *shown])

    def search(self, text: str, folder: str = "") -> str:
        matches = list(islice(self._matches(text.lower(), normpath(folder or ".")), _MATCHES + 1))
        more = ["… and more: narrow the search."] if len(matches) > _MATCHES else []
        return "\n".join([*matches[:_MATCHES], *more])

    def _matches(self, text: str, folder: str) -> Iterator[str]:
        for name in self.tree.stamps:
            if within(name, "" if folder == "." else folder) and text in self.tree.text(name).lower():
                # The hidden text is what is searched, so that no secret can be guessed a letter at a time.
                numbered = enumerate(self.lines(name), 1)
                yield from (f"{name}:{at}: {clip(line.strip(), 200)}" for at, line in numbered if text in line.lower())

    def tools(self) -> list[Tool]:
        text, number = {"type": "string"}, {"type": "integer"}
        return [
            _tool("list", "Lists the files, in a folder or in all.", {"folder": text}, [], self.listing),
            _tool("search", "Finds plain text, in any case.", {"text": text, "folder": text}, ["text"], self.search),
            _tool("read", "Reads 300 numbered lines of a file.", {"file": text, "first": number}, ["file"], self.page),
        ]


def _tool(name: str, description: str, parameters: dict[str, Any], required: list[str], do: Callable[..., str]) -> Tool:
    async def run(arguments: dict[str, Any]) -> str:
        given = {key: value for key, value in arguments.items() if key in parameters and value is not None}
        for key, value in given.items():
            if not isinstance(value, int if parameters[key]["type"] == "integer" else str):
                raise RookError(f"`{key}` must be of type {parameters[key]['type']}.")
        if not set(required) <= given.keys():
            raise RookError(f"The arguments must include: {', '.join(required)}.")
        return await asyncio.to_thread(do, **given)

    return Tool(name, description, parameters, required, run)


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", re.sub(r"\\[nrt]", " ", text)))
