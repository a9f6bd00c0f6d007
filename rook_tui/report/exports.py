"""A run's results as files for other programs."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

from rook_tui.report.gates import Decision, untrustworthy
from rook_tui.report.junit import junit
from rook_tui.report.markdown import markdown
from rook_tui.report.results import Results
from rook_tui.report.sarif import sarif
from rook_tui.report.story.building import Stories
from rook_tui.report.table import table
from rook_tui.store.agents import AgentStore
from rook_tui.store.workspace import Workspace
from rook_tui.text.next_steps import with_step


def render(
    kind: str, workspace: Workspace, store: AgentStore | None, results: Results, decision: Decision | None
) -> str:
    """`kind` is `junit`, `sarif`, `markdown` or `csv`."""
    if kind == "csv":
        return table(results)
    error = untrustworthy(results, decision)
    trouble = with_step(error.message, error.next_step) if error else None
    stories = Stories(store, results)
    if kind == "junit":
        return junit(results, trouble, stories)
    if kind == "markdown":
        return markdown(results, trouble, stories, decision.tripped if decision else ())
    return sarif(results, trouble, stories, _prefix(workspace.root), _scenario_files(workspace, store, results))


def _prefix(root: Path) -> str:
    repository = next((folder for folder in (root, *root.parents) if (folder / ".git").exists()), root)
    return "" if repository == root else f"{root.relative_to(repository).as_posix()}/"


def _scenario_files(workspace: Workspace, store: AgentStore | None, results: Results) -> Callable[[str], str]:
    scenarios = (store or workspace.agent(results.run.agent_id)).scenarios
    suite = cache(scenarios.load)

    def find(scenario_id: str) -> str:
        usual = scenarios.dir / f"{scenario_id}.yaml"
        path = usual if usual.exists() else suite().paths.get(scenario_id, usual)
        return path.relative_to(workspace.root).as_posix()

    return find
