"""Which harness is meant, and in which folder."""

from collections.abc import Sequence
from pathlib import Path

from rook_tui.errors import RookError, Step
from rook_tui.guard.wiring.claude_code import ClaudeCode
from rook_tui.guard.wiring.extensions import Operator, Pi, Tau
from rook_tui.guard.wiring.harness import Harness, own_python
from rook_tui.guard.wiring.hermes import Hermes

HARNESSES: dict[str, type[Harness]] = {kind.name: kind for kind in (ClaudeCode, Pi, Operator, Tau, Hermes)}


def named(name: str, folders: Sequence[Path]) -> Harness:
    """In the first of the folders that already uses it, else in the first."""
    candidates = [HARNESSES[name](folder) for folder in folders]
    return next((harness for harness in candidates if harness.is_used), candidates[0])


def every(folders: Sequence[Path]) -> list[Harness]:
    return [named(name, folders) for name in HARNESSES]


def detected(folders: Sequence[Path]) -> Harness:
    """The one that the project uses, else the only one that is installed."""
    harnesses = every(folders)
    found = [harness for harness in harnesses if harness.is_used] or [
        harness for harness in harnesses if harness.is_on_path
    ]
    if len(found) == 1:
        return found[0]
    cause = f"There are signs of {' and '.join(harness.title for harness in found)}" if found else "Found no harness"
    names = [harness.name for harness in found] or [*HARNESSES, "custom"]
    raise RookError(f"{cause} here.", next_step=Step.CHOOSE_FRAMEWORK.on(", ".join(names)))


def custom_hook() -> str:
    """For a harness that Rook has no adapter for."""
    return Harness(Path(), own_python()).render("client.py")
