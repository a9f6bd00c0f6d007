"""What a sync would send and take: this folder and upstream, each against what they last had in common."""

import json
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TypeVar

from rook_tui.domain.triage import Mark
from rook_tui.errors import RookError
from rook_tui.store.documents import check_format
from rook_tui.store.files import decode
from rook_tui.store.sync.folder import ProjectFolder, agent_of, is_shared
from rook_tui.store.sync.git import Git, Tree
from rook_tui.store.sync.upstream import Upstream
from rook_tui.store.triage import parse_marks

T = TypeVar("T")

FORMAT_FILE = "rook.json"


@dataclass
class MarkMerge:
    """A triage.yaml that both sides changed. It merges mark by mark."""

    incoming: dict[str, Mark | None]
    contested: dict[str, Mark | None]
    """Their side of the marks that both changed."""


@dataclass
class Plan:
    head: str | None
    """Upstream's commit."""
    base: str | None
    theirs: Tree
    outgoing: dict[str, str | None]
    """The new blob of each path; None for a deletion."""
    incoming: dict[str, str | None]
    both: dict[str, str | None]
    """Their side of the paths that both changed, differently."""
    merges: dict[str, MarkMerge] = field(default_factory=dict)
    synced_alone: Collection[str] = ()
    """The agents that have a base of their own."""

    @property
    def conflicts(self) -> list[str]:
        return sorted(path for path in self.both if path not in self.merges or self.merges[path].contested)

    def state(self, agent_id: str | None = None) -> str:
        """Of one agent, or of the whole project."""
        ahead, behind, both = (
            any(agent_id in (None, agent_of(path)) for path in side)
            for side in (self.outgoing, self.incoming, self.both)
        )
        if self.base is None and agent_id not in self.synced_alone:
            return "unsynced"
        return "diverged" if both or (ahead and behind) else "ahead" if ahead else "behind" if behind else "clean"


def three_way(
    base: dict[str, T], ours: dict[str, T], theirs: dict[str, T]
) -> tuple[dict[str, T | None], dict[str, T | None], dict[str, T | None]]:
    """What only we changed, what only they changed, and their side of what both did."""
    outgoing, incoming, both = {}, {}, {}
    for key in ours | theirs:
        was, mine, other = base.get(key), ours.get(key), theirs.get(key)
        if mine == other:
            continue
        if other == was:
            outgoing[key] = mine
        elif mine == was:
            incoming[key] = other
        else:
            both[key] = other
    return outgoing, incoming, both


async def make_plan(
    upstream: Upstream,
    folder: ProjectFolder,
    head: str | None,
    *,
    agent_id: str | None = None,
    records: bool = False,
    store_blobs: bool = False,
) -> Plan:
    """For one agent, or for all. With `store_blobs`, the folder's files are stored in git, ready to be committed."""
    git, base = upstream.git, folder.base()

    async def leads_to_head(commit: str | None) -> bool:
        """If upstream was wiped, rewritten or swapped, what it lacks was not deleted by a teammate."""
        return bool(commit and head and await git.holds("merge-base", "--is-ancestor", commit, head))

    base = base if await leads_to_head(base) else None
    own_bases = {name: commit for name, commit in folder.agent_bases().items() if await leads_to_head(commit)}
    everything = await git.tree(head)
    await _check_format(git, everything.get(FORMAT_FILE), upstream.label)
    theirs = _shared(everything)
    common = theirs if base == head else _shared(await git.tree(base))
    for name, commit in own_bases.items():
        others = {path: blob for path, blob in common.items() if agent_of(path) != name}
        common = others | _of_agent(_shared(await git.tree(commit)), name)
    # An agent that is gone from here altogether was not deleted on purpose: `git clean` and a change of branch do that.
    present = tuple(f"agents/{path.parent.name}/" for path in folder.dir.glob("agents/*/agent.yaml"))
    common = {path: blob for path, blob in common.items() if path.startswith(present)}
    ours = await folder.tree(git, common, records=records, store_blobs=store_blobs)
    sides = three_way(_of_agent(common, agent_id), _of_agent(ours, agent_id), _of_agent(theirs, agent_id))
    plan = Plan(head, base, theirs, *sides, synced_alone=own_bases.keys())
    for path in (path for path in plan.both if path.endswith("/triage.yaml") and path.count("/") == 2):
        # One that cannot be read stays a conflict of whole files.
        with suppress(RookError):
            was, other = [await _marks(git, side.get(path)) for side in (common, theirs)]
            mine = parse_marks(decode((folder.dir / path).read_bytes(), path), path) if path in ours else {}
            plan.merges[path] = MarkMerge(*three_way(was, mine, other)[1:])
    return plan


def _of_agent(tree: Tree, agent_id: str | None) -> Tree:
    return {path: blob for path, blob in tree.items() if agent_id in (None, agent_of(path))}


def _shared(tree: Tree) -> Tree:
    return {path: blob for path, blob in tree.items() if is_shared(path)}


async def _marks(git: Git, blob: str | None) -> dict[str, Mark]:
    return parse_marks(decode((await git.contents([blob]))[0], "triage.yaml"), "triage.yaml") if blob else {}


async def _check_format(git: Git, blob: str | None, remote: str) -> None:
    with suppress(ValueError, AttributeError):
        if blob:
            check_format(json.loads((await git.contents([blob]))[0]), f"The project at `{remote}`")
