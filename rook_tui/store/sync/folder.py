"""A project's folder: which of its files are shared, and what it remembers of the last sync."""

import asyncio
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rook_tui.errors import RookError
from rook_tui.store.files import explained, read_json, shown, write_file, write_json
from rook_tui.store.run_index import load_index
from rook_tui.store.runs import Runs
from rook_tui.store.sync.git import Git, Tree
from rook_tui.text.json_data import as_object

_NAME = r"[^./\\\x00-\x1f][^/\\\x00-\x1f]*"
_AGENT = rf"agents/{_NAME}/"
_DEFINITION = re.compile(
    rf"{_AGENT}(?:(?:agent|(?:rook-)?coverage-gaps|rules|triage|wordings)\.yaml|(?:features|scenarios|profiles|recordings|settled)/{_NAME}\.(?i:ya?ml))"
)
_RUN = rf"{_AGENT}runs/{_NAME}/"
_RESULT = re.compile(rf"{_RUN}(?:run|report|rules|scenarios/{_NAME}/(?:verdict|snapshot))\.yaml")
_RECORD = re.compile(rf"{_RUN}scenarios/{_NAME}/(?:attempt-\d+\.json|artifacts(?:/{_NAME})+)")
_RUN_HEADS = ("run.yaml", "report.yaml")


def is_definition(path: str) -> bool:
    return _DEFINITION.fullmatch(path) is not None


def is_shared(path: str) -> bool:
    """Nothing else is sent, and nothing else that upstream holds is written here."""
    return bool(_RESULT.fullmatch(path) or _RECORD.fullmatch(path)) or is_definition(path)


def _is_commit(value: object) -> bool:
    return isinstance(value, str) and value.isalnum()


def agent_of(path: str) -> str:
    return path.split("/")[1]


def run_of(path: str) -> str | None:
    parts = path.split("/")
    return "/".join(parts[:4]) if len(parts) > 4 and parts[2] == "runs" else None


@dataclass(frozen=True)
class ProjectFolder:
    dir: Path

    @property
    def private(self) -> Path:
        """Never committed or shared. It goes when the project does, so a wiped project is not taken for deletions."""
        return self.dir / ".sync"

    def make_private(self) -> None:
        write_file(self.private / ".gitignore", "*\n")

    def base(self) -> str | None:
        """The commit that this folder last took everything from."""
        commit = read_json(self.private / "state.json").get("base")
        return commit if _is_commit(commit) else None

    def agent_bases(self) -> dict[str, str]:
        """The same for each agent that has been synced alone since."""
        commits = as_object(read_json(self.private / "state.json").get("agents"))
        return {agent_id: commit for agent_id, commit in commits.items() if _is_commit(commit)}

    def set_base(self, commit: str, agent_id: str | None = None) -> None:
        alone = {"base": self.base(), "agents": {**self.agent_bases(), agent_id: commit}} if agent_id else None
        write_json(self.private / "state.json", alone or {"base": commit})

    async def tree(self, git: Git, base: Tree, *, records: bool, store_blobs: bool) -> Tree:
        """The folder as it would be shared. Runs are only ever added upstream: deleting one here is no change."""
        runs = await asyncio.to_thread(list, self._finished_runs())
        heads = [f"{run}/{name}" for run in runs for name in _RUN_HEADS]
        found = await self._hashed(git, await asyncio.to_thread(list, self._definitions()) + heads, store_blobs)
        changed = {run_of(path) for path in heads if found[path] != base.get(path)}
        rest = (path for run in runs if records or run in changed for path in self._run_files(run, records))
        past = {path: blob for path, blob in base.items() if not is_definition(path)}
        return past | found | await self._hashed(git, await asyncio.to_thread(list, rest), store_blobs)

    def write(self, path: str, content: bytes | None) -> None:
        """None removes the file."""
        target = self.dir / path
        if not target.parent.resolve().is_relative_to(self.dir.resolve()):
            raise RookError(f"{shown(target.parent)} links out of the project, so sync will not write there.")
        if content is not None:
            write_file(target, content)
            return
        with explained("delete", target):
            target.unlink(missing_ok=True)
        with suppress(OSError):
            target.parent.rmdir()

    async def _hashed(self, git: Git, paths: list[str], store_blobs: bool) -> Tree:
        return dict(
            zip(paths, await git.hashes([self.dir / path for path in paths], store_blobs=store_blobs), strict=True)
        )

    def _definitions(self) -> Iterator[str]:
        for agent in self.dir.glob("agents/*"):
            for name in ("", "features", "scenarios", "profiles", "recordings", "settled"):
                yield from filter(is_definition, self._files(agent / name, deep=False))

    def _finished_runs(self) -> Iterator[str]:
        for folder in self.dir.glob("agents/*/runs"):
            for run in (entry.summary for entry in load_index(Runs(folder)).entries.values()):
                name = f"agents/{folder.parent.name}/runs/{run.id}"
                if run.finished and not run.test and is_shared(f"{name}/run.yaml"):
                    yield name

    def _run_files(self, run: str, records: bool) -> Iterator[str]:
        files = self._files(self.dir / run, deep=True)
        return (path for path in files if _RESULT.fullmatch(path) or (records and _RECORD.fullmatch(path)))

    def _files(self, folder: Path, *, deep: bool) -> Iterator[str]:
        """A link is left out: what it points to may be anything on this machine."""
        for parent, folders, names in os.walk(folder):
            prefix = parent[len(str(self.dir)) + 1 :]
            yield from (f"{prefix}/{name}" for name in names if not Path(parent, name).is_symlink())
            if not deep:
                folders.clear()
