"""A project's modules, parsed only when something leads to them."""

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from rook_tui.explore.code.imports import Imports
from rook_tui.explore.code.nodes import Module, Scope
from rook_tui.explore.code.search import Search
from rook_tui.explore.tree import PYTHON, SCRIPT, Tree

if TYPE_CHECKING:
    from rook_tui.explore.code.frames import Frame, Value

_USERS = 60


class Program:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.imports = Imports(tree)
        self.search = Search()
        self.frames: dict[Scope, Frame] = {}
        self.callers: dict[Scope, list[tuple[Value, Value]]] = {}
        self.data_files: dict[tuple[str, bool], Value] = {}
        self._modules: dict[str, Module] = {}

    def module(self, file: str) -> Module:
        if file not in self._modules:
            self._modules[file] = self._parse(file)
        return self._modules[file]

    def candidates(self, words: Iterable[str], *patterns: str) -> Iterator[Module]:
        """The modules in focus that hold one of the words and match every pattern."""
        for file in sorted({file for word in words for file in self.imports.mentioning(word)}):
            if self.tree.in_focus(file) and all(re.search(each, self.tree.text(file)) for each in patterns):
                yield self.module(file)

    def users(self, file: str, word: str, *, and_imported: bool = False) -> list[Module]:
        """The file's module, and those that import it and hold the word. With `and_imported`, those near it too."""
        others = self.imports.importers(file)
        if and_imported:
            others = self.imports.closure([file, *others])
        whole, text = re.compile(rf"{re.escape(word)}\b"), self.tree.text
        holding = [each for each in others if each != file and whole.search(text(each))]
        return [self.module(each) for each in (file, *holding[:_USERS])]

    def _parse(self, file: str) -> Module:
        try:
            if file.endswith(PYTHON):
                from rook_tui.explore.code.python import read_python

                return read_python(file, self.tree.text(file))
            if file.endswith(SCRIPT):
                from rook_tui.explore.code.javascript import read_javascript

                return read_javascript(file, self.tree.text(file))
        except SyntaxError as error:
            self.tree.skipped.append(f"{file}:{error.lineno or 1}: {error.msg}")
        except (RecursionError, MemoryError, ValueError):
            self.tree.skipped.append(f"{file}: too deeply nested, or not text")
        return Module(file)
