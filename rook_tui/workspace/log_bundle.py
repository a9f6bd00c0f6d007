"""A bundle for a bug report: the doctor's findings, Rook's session transcripts and its crash logs."""

import asyncio
import io
import json
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from rook_tui.errors import RookError, Step
from rook_tui.session import Session
from rook_tui.store.files import explained, shown, write_file
from rook_tui.workspace.doctor.examine import examine
from rook_tui.workspace.masking import masker_for

LATEST = 20
"""How many sessions and crash logs go in without `--all-sessions`. Each headless command is a session."""


async def export_logs(session: Session, out: Path, *, all_sessions: bool) -> dict[str, int]:
    """Returns the size of each file in the bundle."""
    is_zip = out.suffix.lower() == ".zip"
    with explained("write", out):
        if out.exists() and (is_zip or not out.is_dir() or any(out.iterdir())):
            raise RookError(f"{shown(out)} is already there.", next_step=Step.CHOOSE_OUTPUT)
    diagnosis = await examine(session)
    files = {"doctor.json": json.dumps(diagnosis.document(), indent=2) + "\n"}
    files |= await asyncio.to_thread(_gathered, session, all_sessions)
    await asyncio.to_thread(_write_zip if is_zip else _write_folder, out, files)
    return {name: len(text.encode()) for name, text in files.items()}


def _gathered(session: Session, all_sessions: bool) -> dict[str, str]:
    logs, root = session.home.logs, session.workspace.root
    sessions = list(_read(logs, "sessions/*.jsonl"))
    crashes = list(_read(logs, "crash-*.log"))
    if not all_sessions:
        here = f'"workspace": {json.dumps(str(root))},'
        sessions = [(name, text) for name, text in sessions if here in text][-LATEST:]
        crashes = crashes[-LATEST:]
    packages = sorted({f"{package.name}=={package.version}\n" for package in metadata.distributions()}, key=str.lower)
    mask = masker_for(session.home, root)
    return {"packages.txt": "".join(packages), **{name: mask(text) for name, text in (*sessions, *crashes)}}


def _read(folder: Path, pattern: str) -> Iterator[tuple[str, str]]:
    for path in sorted(folder.glob(pattern)):
        with suppress(OSError):
            yield path.relative_to(folder).as_posix(), path.read_text("utf-8", "replace")


def _write_folder(out: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        write_file(out / name, text, mode=0o600)


def _write_zip(out: Path, files: dict[str, str]) -> None:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    write_file(out, packed.getvalue(), mode=0o600)
