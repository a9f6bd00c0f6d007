"""Reading and writing whole files, with errors that a user can act on."""

import errno
import fcntl
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from rook_tui.errors import RookError
from rook_tui.limits import MIB

_FIXES = {
    errno.ENOSPC: "Free some space",
    errno.EDQUOT: "Free some space",
    errno.EROFS: "Work in a folder that is writable",
    errno.EACCES: "Check its permissions",
}


def shown(path: Path) -> str:
    """A path as short as it can be said from the current folder. A workspace's files are never named absolutely."""
    try:
        return os.path.relpath(path) if ".testmuai" in path.parts else str(path.relative_to(Path.cwd()))
    except (ValueError, OSError):
        return str(path)


def typed_path(cwd: Path, typed: str) -> Path:
    """A path as a shell would take it. `Path.expanduser` raises for `~name` where there is no such user."""
    return cwd / os.path.expanduser(typed)  # noqa: PTH111


@contextmanager
def explained(verb: str, path: Path) -> Iterator[None]:
    """Turn an OSError into a message that names the file and the fix."""
    try:
        yield
    except OSError as error:
        fix = _FIXES.get(error.errno or 0, "Check the path")
        raise RookError(f"Cannot {verb} {shown(path)}: {error.strerror or error}. {fix}, then try again.") from error


@contextmanager
def about_file(name: str) -> Iterator[None]:
    """An error that is raised within is a fault of this file."""
    try:
        yield
    except RookError as error:
        error.file = name
        raise


def write_file(path: Path, content: str | bytes, *, mode: int = 0o666) -> None:
    """Readers see the old file or the new one, never a part, even if this process is killed."""
    data = content.encode("utf-8", "backslashreplace") if isinstance(content, str) else content
    # A run writes three files a scenario, so this keeps to plain strings and descriptors.
    folder = os.path.dirname(path) or "."  # noqa: PTH120
    draft = f"{folder}/.{os.urandom(6).hex()}.tmp"
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
    with explained("write", path):
        try:
            descriptor = os.open(draft, flags, mode)
        except FileNotFoundError:
            os.makedirs(folder, exist_ok=True)  # noqa: PTH103
            descriptor = os.open(draft, flags, mode)
        try:
            try:
                while data:
                    data = data[os.write(descriptor, data) :]
            finally:
                os.close(descriptor)
            os.replace(draft, path)  # noqa: PTH105
        except BaseException:
            with suppress(OSError):
                Path(draft).unlink()
            raise


def read_text(path: Path, limit: int | None = None) -> str:
    name = shown(path)
    with about_file(name), explained("read", path), path.open("rb") as stream:
        if limit is not None and os.fstat(stream.fileno()).st_size > limit:
            raise RookError(f"{name}: larger than the limit of {limit // MIB} MiB. Split or shorten it.")
        return decode(stream.read(), name)


def decode(data: bytes, name: str, errors: str = "strict") -> str:
    try:
        return data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", errors)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise RookError(f"{name}:{line}: not UTF-8 text. Save it as UTF-8.") from error


def read_json(path: Path) -> dict[str, Any]:
    """The object in a file; an empty one if there is no file."""
    if not path.exists():
        return {}
    name = shown(path)
    with about_file(name):
        try:
            data = json.loads(read_text(path))
        except json.JSONDecodeError as error:
            raise RookError(f"{name}:{error.lineno}: not valid JSON ({error.msg}). Fix or delete it.") from error
        if not isinstance(data, dict):
            raise RookError(f"{name}: expected a JSON object. Fix or delete it.")
    return data


def write_json(path: Path, data: object, *, mode: int = 0o666) -> None:
    write_file(path, json.dumps(data, indent=2, ensure_ascii=False) + "\n", mode=mode)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other processes out of a short read-change-write in this folder. Leaves no file; not re-entrant."""
    with explained("write", folder):
        folder.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def is_locked(folder: Path) -> bool:
    with explained("read", folder):
        descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    finally:
        os.close(descriptor)
    return False


@contextmanager
def editing_json(path: Path, *, mode: int = 0o666) -> Iterator[dict[str, Any]]:
    with locked(path.parent):
        data = read_json(path)
        before = json.dumps(data)
        yield data
        if json.dumps(data) != before:
            write_json(path, data, mode=mode)


def content_version(root: Path, files: Iterable[str]) -> str:
    """A fingerprint of some files' names and contents."""
    digest = sha256()
    for name in sorted(files):
        digest.update(os.fsencode(name) + b"\0")
        with suppress(OSError):
            digest.update((root / name).read_bytes())
    return digest.hexdigest()[:16]
