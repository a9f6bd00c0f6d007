"""The files that discovery may read. Links, ignored files, `.env` files and keys are never among them."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from posixpath import basename, dirname, join, normpath
from typing import TYPE_CHECKING, Any

from rook_tui.limits import MIB, SOURCE_BYTES

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


def _in_any_case(endings: str) -> tuple[str, ...]:
    """Windows and spreadsheets save `Orders.CSV` and `Policy.Md`."""
    return tuple(spelled for ending in endings.split() for spelled in (ending, ending.upper(), ending.title()))


PYTHON = (".py",)
SCRIPT = (".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts")
CODE = PYTHON + SCRIPT
_QUICK_DATA = _in_any_case(".json .jsonl .ndjson .csv .tsv")
DATA = _QUICK_DATA + _in_any_case(".yaml .yml .toml .sql")
PROSE = _in_any_case(".md .markdown .mdx .txt .rst .prompt .j2 .jinja .jinja2")
SHEETS = _in_any_case(".xlsx .xls .ods .parquet")
DOCUMENTS = _in_any_case(".pdf .docx .doc .odt .rtf")
GARBLED = "\ufffd"
"""What a text has in place of bytes that are not UTF-8."""
PROJECT_MARKS = ("pyproject.toml", "package.json", "requirements.txt", "setup.py", ".mcp.json")

_READ = CODE + DATA + PROSE
_QUICK_DATA_BYTES = 16 * MIB
_GENERATED = (".min.js", ".bundle.js", ".d.ts", "-lock.json", "-lock.yaml", "_pb2.py")
_FOREIGN = frozenset({"node_modules", "__pycache__", "site-packages", "venv", "dist", "bower_components"})
_HIDDEN_BUT_READ = frozenset({".claude", ".claude-plugin", ".mcp.json"})
_KEYS = re.compile(
    r"\.env(\.|$)|^env\.(json|ya?ml|txt|toml)$|^settings\.local\.json$"
    r"|(^|[-_.])(secrets?|credentials?|service[-_]?account|(api|private)[-_]?keys?|keys|tokens?)"
    r"([-_.].*)?\.((nd)?json|ya?ml|txt|toml|[ct]sv)$",
    re.IGNORECASE,
)
_TEST = re.compile(
    r"(^|/)(tests?|(integration|unit|e2e)[-_]tests?|__tests__|__mocks__|e2e|conftest\.py|test_[^/]*\.py)(/|$)|(_test|\.test|\.spec)\.\w+$"
)

_Ignores = tuple[tuple[str, "GitIgnoreSpec"], ...]


@dataclass
class Tree:
    """Names are POSIX paths relative to `root`, the workspace."""

    root: Path
    top: str
    """The project's folder: imports are resolved within it."""
    focus: str
    """The folder or file in which agents are looked for."""
    endings: tuple[str, ...] = _READ
    stamps: dict[str, tuple[int, int]] = field(default_factory=dict)
    skipped: list[str] = field(default_factory=list)
    """Why each file that should have been read was not."""
    unread: dict[str, str] = field(default_factory=dict)
    """Why each data file or document cannot be read. Most are no part of an agent, and are never mentioned."""
    _texts: dict[str, str] = field(default_factory=dict)

    def __contains__(self, name: str) -> bool:
        return name in self.stamps

    @cached_property
    def code(self) -> list[str]:
        return [name for name in self.stamps if name.endswith(CODE)]

    @cached_property
    def by_basename(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for name in self.stamps:
            index.setdefault(basename(name), []).append(name)
        return index

    @property
    def signature(self) -> str:
        """Changes when any file is added, removed or written."""
        listed = (self.focus, self.stamps, sorted(self.unread))
        return sha256(repr(listed).encode("utf-8", "backslashreplace")).hexdigest()[:16]

    def skip(self, place: str, cause: str) -> None:
        """Tell the user, once, of a file or a line that was not read."""
        if (note := f"{place}: {cause}") not in self.skipped:
            self.skipped.append(note)

    def in_focus(self, name: str) -> bool:
        return within(name, self.focus) and not self.is_test(name)

    def is_test(self, name: str) -> bool:
        return name != self.focus and bool(_TEST.search(name.removeprefix(self.focus + "/")))

    def text(self, name: str) -> str:
        if name not in self._texts:
            self._texts[name] = self._read(name) if name in self.stamps else ""
        return self._texts[name]

    def skip_garbled(self, name: str) -> None:
        """Name a file that matters to an agent if some of its bytes are in another encoding."""
        text = self.text(name)
        if (at := text.find(GARBLED)) >= 0:
            line = text.count("\n", 0, at) + 1
            self.skip(f"{name}:{line}", "text that is not UTF-8, here and perhaps below. Save the file as UTF-8")

    def locate(self, name: str, line: int, words: str) -> str:
        """`name:line` of the first place, from `line` on, that holds the start of `words`."""
        text, start = self.text(name), 0
        for _ in range(line - 1):
            start = text.find("\n", start) + 1
        parts = re.findall(r"\w+", words[:200])
        for count in (8, 4, 2) if parts else ():
            gap = r"(?:\\n|\W){1,40}?"
            if found := re.compile(gap.join(parts[:count]) + r"(?!\w)").search(text, start):
                line += text.count("\n", start, found.start())
                break
        return f"{name}:{line}"

    def folders_above(self, name: str) -> Iterator[str]:
        """From the file's own folder up to the project's."""
        folder = dirname(name)
        while folder != self.top and folder:
            yield folder
            folder = dirname(folder)
        yield self.top

    def nearest(self, ending: str, start: str) -> str | None:
        """The file whose path ends so, and lies closest to `start`."""
        ending = re.sub(r"^(\.{0,2}/)+", "", normpath(ending))
        named = [name for name in self.by_basename.get(basename(ending), ()) if f"/{name}".endswith(f"/{ending}")]
        for folder in self.folders_above(start):
            if near := [name for name in named if within(name, folder)]:
                return min(near, key=len)
        return None

    def _read(self, name: str) -> str:
        try:
            data = (self.root / name).read_bytes()
        except OSError as error:
            self.skip(name, str(error.strerror))
            return ""
        encoding = "utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
        return data.decode(encoding, "replace").replace("\r\n", "\n").replace("\r", "\n")


def place_of(source: str) -> tuple[str, int]:
    """The file and the line of a `file:line`. With no line, it is the first."""
    found = re.fullmatch(r"(.*):(\d{1,9})", source)
    return (found[1], int(found[2])) if found else (source, 1)


def file_of(source: str) -> str:
    return place_of(source)[0]


def within(name: str, folder: str) -> bool:
    return not folder or name == folder or name.startswith(folder + "/")


def scan(root: Path, path: Path, also: tuple[str, ...] = ()) -> Tree:
    """List the project that holds `path`, without opening any file but `.gitignore`. `also`: more file endings."""
    folder = path if path.is_dir() else path.parent
    above = [outer for outer in (folder, *folder.parents) if outer.is_relative_to(root)]
    top = next((outer for outer in above if any((outer / mark).exists() for mark in (*PROJECT_MARKS, ".git"))), folder)
    tree = Tree(root, _name(top, root), _name(path, root), _READ + also)
    ignores: _Ignores = ()
    for outer in reversed([parent for parent in top.parents if parent.is_relative_to(root)]):
        ignores = _with_ignores(tree, _name(outer, root), ignores)
    pending = [(tree.top, () if _ignored(tree.top + "/", ignores) else ignores)]
    while pending:
        pending += _list(tree, *pending.pop())
    tree.stamps = dict(sorted(tree.stamps.items()))
    return tree


def _name(path: Path, root: Path) -> str:
    name = os.path.relpath(path, root)
    return "" if name == "." else name


def _list(tree: Tree, folder: str, ignores: _Ignores) -> list[tuple[str, _Ignores]]:
    """Note a folder's files, and return its folders."""
    try:
        with os.scandir(tree.root / folder) as listing:
            entries = {entry.name: entry for entry in listing}
    except OSError as error:
        tree.skip(folder or ".", str(error.strerror))
        return []
    if "pyvenv.cfg" in entries and folder != tree.top:
        return []
    if ".gitignore" in entries:
        ignores = _with_ignores(tree, folder, ignores)
    folders = []
    wanted = tree.endings + SHEETS + DOCUMENTS
    for base, entry in entries.items():
        name = f"{folder}/{base}" if folder else base
        asked_for = within(tree.focus, name)
        hidden = base[0] == "." and base not in _HIDDEN_BUT_READ
        if entry.is_dir(follow_symlinks=False):
            if asked_for or not (hidden or base in _FOREIGN or _ignored(name + "/", ignores)):
                folders.append((name, () if asked_for and _ignored(name + "/", ignores) else ignores))
        elif not hidden and _readable(entry, wanted) and (asked_for or not _ignored(name, ignores)):
            _note(tree, name, entry)
    return folders


def _readable(entry: os.DirEntry[str], endings: tuple[str, ...]) -> bool:
    name = entry.name
    wanted = name.endswith(endings) and not name.endswith(_GENERATED)
    may_hold_keys = not name.endswith(CODE) and _KEYS.search(name)
    return wanted and entry.is_file(follow_symlinks=False) and not may_hold_keys


def _note(tree: Tree, name: str, entry: os.DirEntry[str]) -> None:
    with suppress(OSError):
        status = entry.stat(follow_symlinks=False)
        limit = _QUICK_DATA_BYTES if name.endswith(_QUICK_DATA) else SOURCE_BYTES
        too_large = f"larger than the limit of {limit // MIB} MiB"
        if not name.endswith(tree.endings):
            tree.unread[name] = (
                f"Rook does not read this format. Save it as {'CSV' if name.endswith(SHEETS) else 'Markdown'}"
            )
        elif status.st_size <= limit:
            tree.stamps[name] = (status.st_size, status.st_ctime_ns)
        elif name.endswith(CODE):
            tree.skip(name, too_large)
        else:
            tree.unread[name] = f"{too_large}. Keep a smaller sample beside it"


def _with_ignores(tree: Tree, folder: str, ignores: _Ignores) -> _Ignores:
    path = tree.root / folder / ".gitignore"
    if path.is_symlink() or not path.is_file():
        return ignores
    from pathspec import GitIgnoreSpec

    patterns: list[Any] = []
    with suppress(OSError):
        for line in path.read_text("utf-8-sig", "replace").splitlines():
            with suppress(ValueError, re.error):  # git, too, passes over a pattern that it cannot read
                patterns += GitIgnoreSpec.from_lines([line], backend="simple").patterns
    return ((join(folder, ""), GitIgnoreSpec(patterns, backend="simple")), *ignores)


def _ignored(name: str, ignores: _Ignores) -> bool:
    """The innermost `.gitignore` with an opinion decides."""
    for prefix, spec in ignores:
        inner = name[len(prefix) :]
        # This test is far quicker than the full check.
        if any(pattern.regex and pattern.regex.search(inner) for pattern in spec.patterns):
            return bool(spec.check_file(inner).include)
    return False
