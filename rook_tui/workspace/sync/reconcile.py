"""Files that both sides changed. Whichever side gives way is kept: theirs in the ref's history, ours in a copy."""

from pathlib import Path, PurePosixPath

from rook_tui.errors import RookError, Step
from rook_tui.report.wording import id_list
from rook_tui.store.agents import AgentStore
from rook_tui.store.documents import set_keys
from rook_tui.store.files import shown, write_file
from rook_tui.store.runs import now
from rook_tui.store.sync.folder import ProjectFolder
from rook_tui.store.sync.git import Git
from rook_tui.store.triage import set_marks
from rook_tui.text.strings import plural
from rook_tui.workspace.sync.plan import Plan


async def reconcile(git: Git, folder: ProjectFolder, plan: Plan, keep: str | None) -> list[str]:
    """Settle `plan.both`, or change nothing and raise. Returns what was done, in words."""
    unsettled = [path for path in plan.conflicts if not keep or (keep == "both" and not _is_scenario(path))]
    if unsettled:
        raise await _divergence(git, folder, plan, unsettled)
    notes = []
    copies = folder.private / "ours" / now()[:19].replace(":", "")
    for path in plan.conflicts:
        mine = folder.dir / path
        if keep == "theirs" and mine.exists():
            write_file(copies / path, mine.read_bytes())
            notes.append(f"Took their {path}. Yours is at {shown(copies / path)}.")
        elif keep == "both" and mine.exists() and plan.both[path]:
            notes.append(f"Took their {path}. Yours is now {_renumber(mine, plan)}.")
        elif keep == "ours":
            notes.append(f"Kept your {path}. Theirs stays in commit {(plan.head or '')[:12]}.")
        if path not in plan.merges and (keep == "theirs" or (keep == "both" and plan.both[path])):
            plan.incoming[path] = plan.both[path]
    for path, merge in plan.merges.items():
        set_marks(
            AgentStore((folder.dir / path).parent), merge.incoming | (merge.contested if keep == "theirs" else {})
        )
    return notes


def _is_scenario(path: str) -> bool:
    return path.split("/")[2] == "scenarios"


def _renumber(mine: Path, plan: Plan) -> str:
    """Copy a scenario to an id that neither side has."""
    store = AgentStore(mine.parent.parent)
    upstream = (PurePosixPath(path).stem for path in plan.theirs if path.startswith(f"agents/{store.id}/scenarios/"))
    taken = {name.upper() for name in upstream}
    scenario_id = next(name for name in store.scenarios.fresh_ids(store.scenarios.load()) if name not in taken)
    copy = mine.with_name(f"{scenario_id}.yaml")
    write_file(copy, mine.read_bytes())
    set_keys(copy, {"id": scenario_id})
    return scenario_id


async def _divergence(git: Git, folder: ProjectFolder, plan: Plan, paths: list[str]) -> RookError:
    copies = folder.private / "theirs"
    present = {path: blob for path in paths if (blob := plan.both[path])}
    for path, content in zip(present, await git.contents(list(present.values())), strict=True):
        write_file(copies / path, content)
    named = [path + _detail(folder, plan, path) for path in paths]
    choices = "ours|theirs|both" if all(map(_is_scenario, paths)) else "ours|theirs"
    return RookError(
        f"You and upstream both changed {plural(len(paths), 'file')}: {id_list(named)}. Nothing was sent or replaced."
        f" Their versions are in {shown(copies)}/.",
        "reconcile",
        next_step=Step.CHOOSE_SIDE.on(choices),
        details={"conflicts": paths, "theirs": str(copies)},
    )


def _detail(folder: ProjectFolder, plan: Plan, path: str) -> str:
    if path in plan.merges:
        return f" (the marks of {id_list(list(plan.merges[path].contested))})"
    return " (they deleted it)" if not plan.both[path] else "" if (folder.dir / path).exists() else " (you deleted it)"
