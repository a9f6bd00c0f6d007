"""The files under `watch:`, before and after."""

import difflib
import hashlib
import operator
import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

from rook_tui.domain.record import FileChange
from rook_tui.errors import RookError
from rook_tui.limits import MIB, RESPONSE_BYTES
from rook_tui.store.files import decode
from rook_tui.text.compare import locate

FILES = 50_000
TEXT_BYTES = MIB
"""A larger file is compared, but has no diff."""
ALL_TEXT_BYTES = 64 * MIB
DIFF_LINES = 5_000
_COMPRESSED = (
    b"PK",
    b"\x1f\x8b",
    b"BZh",
    b"\xfd7z",
    b"7z\xbc",
    b"\x28\xb5\x2f\xfd",
    b"%PDF",
    b"\x89PNG",
    b"\xff\xd8",
    b"PAR1",
)
_NOT_THE_AGENTS = frozenset({".git", ".testmuai", "__pycache__"})


@dataclass(frozen=True)
class Watched:
    base: Path
    """What the paths in the record are relative to."""
    pattern: str
    """A file, a folder or a glob."""

    @property
    def path(self) -> Path:
        return self.base / Path(self.pattern).expanduser()

    @property
    def exists(self) -> bool:
        """Whether the folder that it watches is there. A file or a glob need not match anything yet."""
        fixed = takewhile(lambda part: not any(mark in part for mark in "*?["), self.path.parts)
        path = Path(*fixed)
        return path.exists() or (path == self.path and bool(path.suffix) and path.parent.is_dir())

    @property
    def shown(self) -> str:
        return os.path.relpath(self.path, self.base)


@dataclass(frozen=True)
class Seen:
    path: Path
    stamp: tuple[int, int, int]
    digest: str
    text: str | None


@dataclass
class Snapshot:
    files: dict[str, Seen] = field(default_factory=dict)
    room: int = ALL_TEXT_BYTES
    unlisted: set[Watched] = field(default_factory=set)
    """The entries that hold a folder which could not be listed, so that a change there would not show."""


def snapshot(watched: Sequence[Watched], earlier: Snapshot | None = None) -> Snapshot:
    """Blocks. A file that has not been touched since `earlier` is not read again."""
    taken = Snapshot()
    for entry in watched:
        for path in _paths(entry, taken):
            name = Path(os.path.relpath(path, entry.base)).as_posix()
            if seen := _look(path, earlier.files.get(name) if earlier else None, taken):
                taken.files[name] = seen
            if len(taken.files) > FILES:
                raise RookError(f"`watch:` covers more than the limit of {FILES:,} files. Name smaller folders.")
    return taken


def _paths(watched: Watched, taken: Snapshot) -> Iterator[Path]:
    def note_refusal(error: OSError) -> None:
        if isinstance(error, PermissionError):
            taken.unlisted.add(watched)

    top = watched.path
    globbed = any(mark in watched.pattern for mark in "*?[") and not top.exists()
    fixed = next(part for part in top.parents if part.exists()) if globbed else top
    for found in fixed.glob(str(top.relative_to(fixed))) if globbed else [top]:
        if not found.is_dir():
            yield found
        for folder, folders, names in os.walk(found, onerror=note_refusal):
            folders[:] = [name for name in folders if name not in _NOT_THE_AGENTS]
            links = [name for name in folders if Path(folder, name).is_symlink()]
            yield from (Path(folder, name) for name in (*names, *links))


def _look(path: Path, before: Seen | None, taken: Snapshot) -> Seen | None:
    try:
        status = path.lstat()
    except OSError:
        return None
    stamp = (status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    # Two writes within one tick of the file system's clock leave the same stamp, so small files are read anyway.
    if before and before.stamp == stamp and status.st_size > 64 * 1024:
        return before
    try:
        if stat.S_ISLNK(status.st_mode):
            return Seen(path, stamp, f"link to {path.readlink()} {_stamp_of_target(path)}", None)
        if not stat.S_ISREG(status.st_mode):
            return Seen(path, stamp, "special", None)
        with path.open("rb") as stream:
            if status.st_size > min(TEXT_BYTES, taken.room):
                return Seen(path, stamp, hashlib.file_digest(stream, "sha256").hexdigest(), None)
            data = stream.read(TEXT_BYTES)
    except OSError:
        return Seen(path, stamp, f"unreadable {stamp}", None)
    digest = hashlib.sha256(data).hexdigest()
    if before and before.digest == digest:
        return before
    taken.room -= len(data)
    return Seen(path, stamp, digest, _text(data))


def _stamp_of_target(link: Path) -> tuple[int, int] | None:
    """A write through a link shows in this. The file is never read, since a link may lead anywhere."""
    with suppress(OSError):
        if stat.S_ISREG((status := link.stat()).st_mode):
            return status.st_size, status.st_mtime_ns
    return None


def _text(data: bytes) -> str | None:
    try:
        text = decode(data, "")
    except RookError:
        text = data.decode("utf-8", "replace")
    return None if "\0" in text else text


def changes(before: Snapshot, after: Snapshot) -> list[FileChange]:
    found = []
    for name in sorted(before.files.keys() | after.files.keys()):
        old, new = before.files.get(name), after.files.get(name)
        if old and new and old.digest == new.digest:
            continue
        found.append(
            FileChange(
                path=name,
                change="modified" if old and new else "created" if new else "deleted",
                diff=_diff(name, old.text if old else "", new.text if new else ""),
                content=new.text if new else None,
            )
        )
    return found


def _diff(name: str, old: str | None, new: str | None) -> str:
    if old is None or new is None:
        return ""
    old_lines, new_lines = old.splitlines(), new.splitlines()
    # Matching lines takes quadratic time, so a long file is compared from its first difference, up to a bound.
    same = sum(1 for _ in takewhile(bool, map(operator.eq, old_lines, new_lines)))
    start = max(0, same - 3) if len(old_lines) > DIFF_LINES else 0
    window = slice(start, start + DIFF_LINES)
    lines = list(difflib.unified_diff(old_lines[window], new_lines[window], f"a/{name}", f"b/{name}", lineterm=""))
    if start:
        lines.append(f"[line numbers count from line {start + 1:,}]")
    if max(len(old_lines), len(new_lines)) > window.stop:
        lines.append(f"[cut at the limit of {DIFF_LINES:,} lines]")
    return "\n".join(lines)


def search_unread(found: Sequence[FileChange], after: Snapshot, values: Sequence[str]) -> None:
    """Blocks. Looks for the values in the changed files that the record has no text of, unless they are compressed."""
    for change in found if values else ():
        seen = after.files.get(change.path)
        if seen is None or change.content is not None:
            continue
        with suppress(OSError):
            if stat.S_ISREG((status := seen.path.lstat()).st_mode) and status.st_size <= RESPONSE_BYTES:
                data = seen.path.read_bytes()
                if not data.startswith(_COMPRESSED):
                    # Without its NULs, text in UTF-16 reads as it should.
                    text = data.replace(b"\0", b"").decode(errors="ignore")
                    spans = {value: locate(value, text) for value in values}
                    change.searched = {value: text[span[0] : span[1]] if span else "" for value, span in spans.items()}


def artifacts(found: Sequence[FileChange], after: Snapshot) -> Iterator[tuple[str, bytes]]:
    """The created and modified files, as far as they fit in the limit for one attempt."""
    room = RESPONSE_BYTES
    for change in found:
        seen = after.files.get(change.path)
        try:
            if seen and stat.S_ISREG((status := seen.path.lstat()).st_mode) and status.st_size <= room:
                room -= status.st_size
                yield change.path, seen.path.read_bytes()
        except OSError:
            continue
