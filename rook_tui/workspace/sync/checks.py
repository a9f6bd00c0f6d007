"""What would break a teammate's workspace, found before it is sent."""

from collections.abc import Iterable, Iterator

from rook_tui.errors import RookError
from rook_tui.report.wording import id_list
from rook_tui.store.agents import AgentStore
from rook_tui.store.files import shown
from rook_tui.store.scenarios import read_scenario
from rook_tui.store.workspace import Workspace
from rook_tui.text.strings import plural


def check_sendable(workspace: Workspace, outgoing: Iterable[str]) -> None:
    problems = [problem for store in workspace.agents() for problem in _unknown_features(store)]
    for path in (path for path in outgoing if path.split("/")[2] == "scenarios"):
        try:
            read_scenario(workspace.project_dir / path)
        except RookError as error:
            problems.append(error.message)
    if problems:
        message = f"Nothing was sent: {plural(len(problems), 'scenario')} must be mended first."
        raise RookError("\n  ".join([message, *problems]), details={"problems": problems})


def _unknown_features(store: AgentStore) -> Iterator[str]:
    known, suite = [feature.id for feature in store.load().features], store.scenarios.load()
    fix = f"Set `feature_id` to one of {id_list(known)}, or remove it." if known else "Remove `feature_id`."
    for scenario in suite.scenarios.values():
        if scenario.feature_id and scenario.feature_id not in known:
            where = shown(suite.paths[scenario.id])
            yield f"{scenario.id} ({where}) names the feature {scenario.feature_id}, which {store.id} lacks. {fix}"
