"""Writing and removing the skill that teaches a coding agent to drive Rook."""

from contextlib import suppress
from pathlib import Path

from rook_tui.domain.questions import Question
from rook_tui.errors import RookError
from rook_tui.session import Session
from rook_tui.store.files import explained, read_text, shown, write_file
from rook_tui.store.skills import SKILL_FILES, is_unedited, stamped


def skill_files(session: Session, harness: str | None) -> list[Path]:
    """With no name, those of every harness that reads skills."""
    if harness and harness not in SKILL_FILES:
        raise RookError(f"Rook writes its skill for {' and '.join(SKILL_FILES)}, and not for {harness}.")
    return [session.workspace.root / file for name, file in SKILL_FILES.items() if harness in (None, name)]


async def write_skill(session: Session, files: list[Path]) -> list[Path]:
    """Returns the files that changed."""
    skill = stamped(read_text(Path(__file__).with_suffix(".md")))
    outdated = [path for path in files if not path.exists() or read_text(path).replace("\r\n", "\n") != skill]
    await _ask_about_edits(session, outdated, "Replace")
    for path in outdated:
        write_file(path, skill)
    return outdated


async def remove_skill(session: Session, files: list[Path]) -> list[Path]:
    """Returns the files that were there."""
    found = [path for path in files if path.exists()]
    await _ask_about_edits(session, found, "Delete")
    for path in found:
        with explained("delete", path):
            path.unlink(missing_ok=True)  # One harness's folder may be a link to the other's.
        with suppress(OSError):
            for folder in path.parents[:3]:
                folder.rmdir()
    return found


async def _ask_about_edits(session: Session, files: list[Path], verb: str) -> None:
    for path in files:
        if path.exists() and not is_unedited(read_text(path)):
            detail = "Somebody wrote or edited it, and their text would be lost."
            await session.require(Question("confirm", f"{verb} {shown(path)}?", (detail,)))
