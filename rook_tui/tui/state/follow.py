"""Noticing what other programs write: an editor, a second Rook, the guard."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from pathlib import Path

from rook_tui.errors import RookError
from rook_tui.store.home import Home
from rook_tui.tui.messages import Part
from rook_tui.tui.state.app_state import AppState

Folders = dict[Path, tuple[Part, ...]]
_TICK_MS = 200


def folders_of(state: AppState, home: Home) -> Folders:
    """Single folders, never a tree: runs and dependencies can hold a million files."""
    from rook_tui.guard import approvals

    root = state.workspace.root
    folders: Folders = dict.fromkeys((root, state.workspace.dir.parent, state.workspace.dir), ("agents",))
    for card in state.cards or []:
        folders |= {(root / name).parent: ("agents",) for name in card.agent.files}
    if state.card:
        store, runs = state.card.store, state.latest.runs
        folders[store.dir] = ("agents", "marks", "rules")
        folders[store.scenarios.dir] = ("suite",)
        folders[store.profiles.dir] = ("agents", "suite")
        if state.live is None and state.audit is None:
            folders |= dict.fromkeys((store.runs.dir, store.audits.dir), ("past",))
            if runs and not runs[-1].finished:
                folders[store.run_or_audit(runs[-1].id).dir] = ("past",)
    with suppress(RookError, OSError):
        folders[approvals.folder(home)] = ("approvals",)
    return {folder: parts for folder, parts in folders.items() if folder.is_dir()}


class Follower:
    def __init__(self, folders: Callable[[], Folders], since: float) -> None:
        """`folders` is called in a thread, now and then, to learn what matters now."""
        self._folders, self._since = folders, since
        self._done = asyncio.Event()
        self.watching: Folders = {}

    def stop(self) -> None:
        self._done.set()

    async def changes(self) -> AsyncIterator[set[Part]]:
        from watchfiles import awatch

        while not self._done.is_set():
            folders, began = await asyncio.to_thread(self._folders), False
            batches = awatch(
                *folders,
                recursive=False,
                debounce=400,
                step=30,
                stop_event=self._done,
                rust_timeout=_TICK_MS,
                yield_on_timeout=True,
                watch_filter=lambda _, path: not path.endswith((".tmp", ".swp", "~")),
                ignore_permission_denied=True,
            )
            try:
                async for batch in batches:
                    touched = {Path(path).parent for _, path in batch}
                    if not began:
                        touched |= set(filter(self._changed, folders.keys() - self.watching.keys()))
                        self.watching, began = folders, True
                    if parts := {part for folder in touched for part in folders.get(folder, ())}:
                        yield parts
                    if await asyncio.to_thread(self._folders) != folders:
                        break
            except FileNotFoundError:
                continue
            except OSError as error:
                raise RookError(f"Changes to files will not show by themselves ({error}).") from error
            finally:
                await batches.aclose()

    def _changed(self, folder: Path) -> bool:
        """Whether it may have changed between being read and being watched."""
        with suppress(OSError):
            return folder.stat().st_mtime > self._since
        return False
