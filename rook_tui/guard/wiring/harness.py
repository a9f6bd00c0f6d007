"""What the harnesses share: files that Rook owns, and a way to put a call through them."""

import json
import os
import shlex
import shutil
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, NamedTuple

from rook_tui.errors import RookError
from rook_tui.store.files import explained, shown, write_file

_SIGNATURE = b"Written by `rook init`"
_ASK = (
    "import json, runpy, sys; call = json.load(sys.stdin); "
    "reason = runpy.run_path(sys.argv[1])['ask'](call['tool_name'], call['tool_input']); "
    "print(reason or '', file=sys.stderr); sys.exit(2 if reason else 0)"
)


def own_python() -> str:
    """The same name whether Rook was started as `python`, `python3` or by its script."""
    plain = Path(sys.executable).with_name("python")
    return str(plain) if plain.exists() and plain.samefile(sys.executable) else sys.executable


class Probe(NamedTuple):
    """A command that takes a call on stdin through the installed adapter. It exits 0 for allowed, 2 for blocked."""

    argv: list[str]
    tool: str


@dataclass(frozen=True)
class Harness:
    folder: Path
    python: str = field(default_factory=own_python)

    name: ClassVar[str]
    title: ClassVar[str]
    program: ClassVar[str]
    markers: ClassVar[tuple[str, ...]]
    """What a project that uses it has at its top."""
    note: ClassVar[str] = ""
    """What the user has to know for the wiring to take effect."""

    def files(self) -> dict[Path, str]:
        raise NotImplementedError

    def probe(self) -> Probe:
        return Probe([sys.executable, "-I", "-c", _ASK, str(next(iter(self.files())))], "terminal")

    def register(self, *, wanted: bool) -> list[Path]:
        """Add Rook to the harness's own settings, or take it out. Returns the files that changed."""
        return []

    def unregistered(self) -> str | None:
        """Why the harness's settings keep the adapter from running."""
        return None

    @property
    def is_used(self) -> bool:
        return any((self.folder / marker).exists() for marker in self.markers)

    @property
    def is_on_path(self) -> bool:
        return shutil.which(self.program) is not None

    @property
    def is_wired(self) -> bool:
        """In whole or in part."""
        return any(path.exists() for path in self.files())

    def install(self) -> list[Path]:
        stale = {path: text for path, text in self.files().items() if _content(path) != text.encode()}
        for path in stale:
            if _is_foreign(path):
                raise RookError(f"{shown(path)} was not written by Rook, so it was left as it is. Move it away first.")
        registered = self.register(wanted=True)
        for path, text in stale.items():
            write_file(path, text)
        return [*stale, *registered]

    def remove(self) -> list[Path]:
        changed = self.register(wanted=False)
        for path in self.files():
            if path.exists() and not _is_foreign(path):
                with explained("remove", path):
                    for cached in path.parent.glob(f"__pycache__/{path.stem}.*.pyc"):
                        cached.unlink()
                    path.unlink()
                changed.append(path)
                for folder in (path.parent / "__pycache__", *path.parents[:2]):
                    with suppress(OSError):
                        if folder != self.folder:
                            folder.rmdir()
        return changed

    def fault(self) -> str | None:
        """Why the wiring is not as `install` leaves it."""
        for path, text in self.files().items():
            if _content(path) != text.encode():
                state = "was edited, or written by another copy of Rook" if path.exists() else "is missing"
                return f"{shown(path)} {state}"
        return self.unregistered()

    def render(self, *templates: str, project: str = "None") -> str:
        text = "".join((Path(__file__).parent / "templates" / f"{name}.tmpl").read_text("utf-8") for name in templates)
        text = text.replace("@PROJECT@", project).replace("@PYTHON_SH@", shlex.quote(self.python))
        return text.replace("@PYTHON@", json.dumps(self.python, ensure_ascii=False))


def _content(path: Path) -> bytes | None:
    with explained("read", path):
        return path.read_bytes() if os.path.lexists(path) else None


def _is_foreign(path: Path) -> bool:
    return bool((content := _content(path)) and _SIGNATURE not in content)
