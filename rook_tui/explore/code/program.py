"""A project's modules, parsed only when something leads to them."""

import re
from collections.abc import Iterable, Iterator
from posixpath import basename, dirname, join, normpath, splitext
from typing import TYPE_CHECKING

from rook_tui.explore.code.nodes import Import, Module, Scope
from rook_tui.explore.code.search import Search
from rook_tui.explore.tree import PYTHON, SCRIPT, Tree, within

if TYPE_CHECKING:
    from rook_tui.explore.code.frames import Frame, Value

_CLOSURE = 300


class Program:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.search = Search()
        self.frames: dict[Scope, Frame] = {}
        self.callers: dict[Scope, list[tuple[Value, Value]]] = {}
        self.data_files: dict[tuple[str, bool], Value] = {}
        self._modules: dict[str, Module] = {}
        self._mentions: dict[str, list[str]] = {}
        self._matches: dict[tuple[re.Pattern[str], str], list[str]] = {}
        self._imported: dict[tuple[str, str], str | None] = {}

    def module(self, file: str) -> Module:
        if file not in self._modules:
            self._modules[file] = self._parse(file)
        return self._modules[file]

    def mentioning(self, word: str) -> list[str]:
        """The source files, tests aside, that hold a word."""
        if word not in self._mentions:
            tree = self.tree
            self._mentions[word] = [file for file in tree.code if word in tree.text(file) and not tree.is_test(file)]
        return self._mentions[word]

    def candidates(self, words: Iterable[str], *patterns: str) -> Iterator[Module]:
        """The modules in focus that hold one of the words and match every pattern."""
        for file in sorted({file for word in words for file in self.mentioning(word)}):
            if self.tree.in_focus(file) and all(re.search(each, self.tree.text(file)) for each in patterns):
                yield self.module(file)

    def matching(self, pattern: re.Pattern[str], folder: str) -> list[str]:
        """The source files in a folder, tests aside, that match."""
        if (pattern, folder) not in self._matches:
            files = (file for file in self.mentioning("") if within(file, folder))
            self._matches[pattern, folder] = [file for file in files if pattern.search(self.tree.text(file))]
        return self._matches[pattern, folder]

    def users(self, file: str, word: str) -> list[Module]:
        """The file's module, and others that hold the word and may import it."""
        stem, folder = splitext(basename(file))[0], basename(dirname(file))
        hints = "|".join(re.escape(hint) for hint in (stem, folder) if hint)
        imports = re.compile(rf"(?:from|import|require)\b[^\n]*\b(?:{hints})\b|from \. import|from ['\"][./]+['\"]")
        whole, text = re.compile(rf"{re.escape(word)}\b"), self.tree.text
        others = [other for other in self.mentioning(word) if other != file and whole.search(text(other))]
        others = [other for other in others if imports.search(text(other))]
        others.sort(key=lambda other: not other.startswith(dirname(file)))
        return [self.module(each) for each in (file, *others[:25])]

    def file_of(self, name: str, importer: str) -> str | None:
        """The project's file for an imported module, if it is one of ours."""
        if (name, importer) not in self._imported:
            found = self._python_files if importer.endswith(PYTHON) else self._script_files
            files = (file for file in found(name, importer) if file in self.tree and file != importer)
            self._imported[name, importer] = next(files, None)
        return self._imported[name, importer]

    def imports(self, file: str) -> list[str]:
        found = (self.file_of(name, file) for each in self.module(file).imports for name in _module_names(each, file))
        return list(dict.fromkeys(name for name in found if name))

    def closure(self, files: Iterable[str]) -> list[str]:
        """The files and all that they import, nearest first."""
        seen = list(dict.fromkeys(files))
        for file in seen:
            if len(seen) < _CLOSURE and file.endswith(PYTHON + SCRIPT):
                seen += [name for name in self.imports(file) if name not in seen]
        return seen

    def _python_files(self, name: str, importer: str) -> Iterator[str]:
        bare = name.lstrip(".")
        path = bare.replace(".", "/")
        if bare != name:
            roots = [normpath(join(dirname(importer), *[".."] * (len(name) - len(bare) - 1)))]
        else:
            roots = [join(up, inner) for up in self.tree.folders_above(importer) for inner in ("", "src")]
            roots += [normpath(join(self.tree.top, ".."))] if self.tree.top else []
        for root in roots:
            yield from (normpath(join(root, path) + ending) for ending in (".py", "/__init__.py"))
        for ending in (f"{path}.py", f"{path}/__init__.py") if "." in bare and bare == name else ():
            yield self.tree.nearest(ending, importer) or ""
        if bare == name and not self.tree.top and name.startswith(self.tree.root.name + "."):
            yield from self._python_files(name.partition(".")[2], importer)

    def _script_files(self, name: str, importer: str) -> Iterator[str]:
        if name.startswith("."):
            paths = [join(dirname(importer), name)]
        elif "/" in name:
            inner = re.sub(r"^([@~]/|[@#$])", "", name)
            paths = [join(up, src, inner) for up in self.tree.folders_above(importer) for src in ("", "src")]
        else:
            return
        for path in map(normpath, paths):
            yield path
            stem = re.sub(r"\.[cm]?jsx?$", "", path)
            yield from (normpath(stem + index + suffix) for index in ("", "/index") for suffix in SCRIPT)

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


def submodule(package: str, name: str) -> str:
    return package + name if package.endswith(".") else f"{package}.{name}"


def _module_names(node: Import, importer: str) -> list[str]:
    if node.path and importer.endswith(PYTHON):
        return [submodule(node.module, node.path[0]), node.module]
    return [node.module]
