"""Noticing what other programs write: an editor, a second Rook, the guard."""

import asyncio
import time
from contextlib import suppress
from pathlib import Path

from rook_tui.errors import RookError
from rook_tui.tui.state.app_state import AppState
from rook_tui.tui.state.loader import Loader, Part

Folders = dict[Path, tuple[Part, ...]]
_TICK_MS = 200


class Follower:
    """It watches single folders, never a tree: runs and dependencies can hold a million files."""

    def __init__(self, state: AppState, loader: Loader) -> None:
        self._state, self._loader = state, loader
        self._done = asyncio.Event()
        self._began = time.time()
        self.watching: Folders = {}

    def stop(self) -> None:
        self._done.set()

    async def follow(self) -> None:
        while not self._done.is_set():
            folders = await asyncio.to_thread(self._folders)
            try:
                await self._watch(folders)
            except FileNotFoundError:
                continue
            except OSError as error:
                raise RookError(f"Changes to files will not show by themselves ({error}).") from error

    async def _watch(self, folders: Folders) -> None:
        """Until other folders matter."""
        from watchfiles import awatch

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
        began = False
        try:
            async for changes in batches:
                touched = {Path(path).parent for _, path in changes}
                if not began:
                    touched |= {folder for folder in folders.keys() - self.watching.keys() if self._changed(folder)}
                    self.watching, began = folders, True
                if parts := {part for folder in touched for part in folders.get(folder, ())}:
                    self._loader.reload(*parts)
                if await asyncio.to_thread(self._folders) != folders:
                    return
        finally:
            await batches.aclose()

    def _changed(self, folder: Path) -> bool:
        """Whether it may have changed between being read and being watched."""
        with suppress(OSError):
            return folder.stat().st_mtime > self._began
        return False

    def _folders(self) -> Folders:
        from rook_tui.guard import approvals

        state = self._state
        root = state.workspace.root
        folders: Folders = {
            root: ("agents",),
            state.workspace.dir.parent: ("agents",),
            state.workspace.dir: ("agents",),
        }
        for each in state.cards or []:
            folders |= {(root / name).parent: ("agents",) for name in each.agent.files}
        if card := state.card:
            folders[card.store.dir] = ("agents", "marks")
            folders[card.store.scenarios.dir] = ("suite",)
            folders[card.store.profiles.dir] = ("agents", "suite")
            if state.live is None:
                folders[card.store.runs.dir] = ("past",)
            if state.past.runs and not state.past.runs[-1].finished:
                folders[card.store.runs.dir / state.past.runs[-1].id] = ("past",)
        with suppress(RookError, OSError):
            folders[approvals.folder(state.home)] = ("approvals",)
        return {folder: parts for folder, parts in folders.items() if folder.is_dir()}
