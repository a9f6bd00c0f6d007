"""Which of a project's files import which. It is read from their text, which is far quicker than parsing."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from posixpath import basename, dirname, join, normpath, splitext

from rook_tui.explore.tree import CODE, PYTHON, SCRIPT, Tree

_PYTHON = re.compile(r"\n[ \t]*(?:from +([\w.]+) +import +(\([^)]*|.*)|import +([\w., ]+))")
_SCRIPT = re.compile(r"""(?:from|import|require)\s*\(?\s*['"]([^'"\n]+)['"]""")
_PACKAGE_FILES = ("__init__", "index")
_CLOSURE = 200


def submodule(package: str, name: str) -> str:
    return package + name if package.endswith(".") else f"{package}.{name}"


class Imports:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._mentions: dict[str, list[str]] = {}
        self._files: dict[tuple[str, str, bool], list[str]] = {}
        self._of: dict[str, list[str]] = {}
        self._importers: dict[str, list[str]] = {}

    def mentioning(self, word: str) -> list[str]:
        """The source files, tests aside, that hold a word."""
        if word not in self._mentions:
            self._mentions[word] = [file for file, text in self._sources if word in text]
        return self._mentions[word]

    def file_of(self, name: str, importer: str) -> str | None:
        """The project's file for an imported module, if it is one of ours."""
        key = (name, dirname(importer), importer.endswith(PYTHON))
        if key not in self._files:
            spellings = self._python_files(name, importer) if key[2] else self._script_files(name, importer)
            self._files[key] = [file for file in spellings if file in self.tree]
        return next((file for file in self._files[key] if file != importer), None)

    def of(self, file: str) -> list[str]:
        if file not in self._of:
            found = (self.file_of(name, file) for name in self._names_in(file))
            self._of[file] = list(dict.fromkeys(filter(None, found)))
        return self._of[file]

    def importers(self, file: str) -> list[str]:
        """Those that import the file, or a package that passes its names on. The nearest come first."""
        if file not in self._importers:
            stem = splitext(basename(file))[0]
            name = basename(dirname(file)) if stem in _PACKAGE_FILES else stem
            siblings = [
                source for source, _ in self._sources if stem in _PACKAGE_FILES and source.startswith(dirname(file))
            ]
            direct = self._importers[file] = [
                candidate for candidate in (*self.mentioning(name), *siblings) if file in self.of(candidate)
            ]
            packages = [importer for importer in direct if splitext(basename(importer))[0] in _PACKAGE_FILES]
            found = {*direct, *(importer for package in packages for importer in self.importers(package))} - {file}
            self._importers[file] = sorted(
                found, key=lambda importer: (not importer.startswith(dirname(file)), importer)
            )
        return self._importers[file]

    def roots(self, file: str) -> Iterator[str]:
        """For each absolute import of the project's own Python in a file, the folder that it is found from."""
        for name in self._names_in(file) if file.endswith(PYTHON) else ():
            found = "/" + (self.file_of(name, file) or "").removesuffix(".py").removesuffix("/__init__")
            ending = "/" + name.replace(".", "/")
            if not name.startswith(".") and found.endswith(ending):
                yield found.removesuffix(ending).lstrip("/")

    def closure(self, files: Iterable[str]) -> list[str]:
        """The files and all that they import, nearest first."""
        found = list(dict.fromkeys(files))
        seen = set(found)
        for file in found:
            if len(found) < _CLOSURE:
                found += [name for name in self.of(file) if name not in seen]
                seen.update(self.of(file))
        return found

    @cached_property
    def _sources(self) -> list[tuple[str, str]]:
        """Tests and minified bundles aside."""
        texts = ((file, self.tree.text(file)) for file in self.tree.code if not self.tree.is_test(file))
        return [(file, text) for file, text in texts if len(text) < 20_000 + 500 * text.count("\n")]

    @cached_property
    def _stems(self) -> set[str]:
        """What the last part of one of our modules' names can be."""
        return {part for file in self.tree.code for part in splitext(file)[0].split("/")[-2:]}

    def _names_in(self, file: str) -> Iterator[str]:
        if file.endswith(SCRIPT):
            yield from _SCRIPT.findall(self.tree.text(file))
        for package, names, modules in _PYTHON.findall("\n" + self.tree.text(file)) if file.endswith(PYTHON) else ():
            yield from (submodule(package, name) for name in re.findall(r"\w+", names) if name in self._stems)
            yield from (
                [package] if package else (imported.split()[0] for imported in modules.split(",") if imported.strip())
            )

    def _python_files(self, name: str, importer: str) -> Iterator[str]:
        bare, tree = name.lstrip("."), self.tree
        path = bare.replace(".", "/")
        if bare != name:
            roots = [join(dirname(importer), *[".."] * (len(name) - len(bare) - 1))]
        elif basename(path) in self._stems:
            roots = [join(up, inner) for up in tree.folders_above(importer) for inner in ("", "src")]
            roots += [join(tree.top, "..")] if tree.top else []
        else:
            return
        for root in roots:
            yield from (normpath(join(root, path) + ".py"), normpath(join(root, path, "__init__.py")))
        if "." in name and bare == name:
            yield tree.nearest(f"{path}.py", importer) or ""
            if name.startswith(tree.root.name + "."):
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
            stem = splitext(path)[0] if path.endswith(CODE) else path
            if basename(stem) in self._stems or name.endswith((".", "/")):
                yield from (normpath(stem + index + suffix) for index in ("", "/index") for suffix in SCRIPT)
