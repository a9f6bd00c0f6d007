"""The workspace as the server reads it. A request names things that are listed here, never a path."""

import os
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from rook_tui.domain.run import Run
from rook_tui.domain.verdict import Verdict
from rook_tui.errors import RookError
from rook_tui.report.audits import all_audits
from rook_tui.report.finishing import build_report, open_run, with_triage
from rook_tui.report.history import History
from rook_tui.report.past_runs import all_runs, history_until, load_history
from rook_tui.report.results import Results
from rook_tui.store.agents import AgentStore
from rook_tui.store.audits import PACK, AuditStore
from rook_tui.store.runs import RunStore
from rook_tui.store.triage import triage_path
from rook_tui.store.workspace import Workspace
from rook_tui.text.strings import fingerprint
from rook_tui.web.data import as_shown, run_data
from rook_tui.web.records import scenario_data
from rook_tui.web.stories import Json, Storyteller

_RUNS = 200


@dataclass
class Source:
    workspace: Workspace
    _followed: dict[str, dict[str, Verdict]] = field(default_factory=dict)
    """The verdicts read so far of the run that is under way, so that each is read once."""
    _last_opened: tuple[object, Storyteller] | None = None
    """Opening a run reads all of its rows, so the last one is kept for as long as its files stay the same."""
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def state(self, agent: str = "", run: str = "", **_: str) -> Json:
        """Asked for every second. `revision` changes when the named run, or else the latest, would look different."""
        agents = [store.id for store in self.workspace.agents()]
        if not agents:
            return {"agents": [], "agent": None, "runs": [], "revision": ""}
        store = self._agent(agent)
        latest = sorted([*all_runs(store), *all_audits(store)], key=lambda summary: summary.id, reverse=True)[:_RUNS]
        runs = [
            {**summary._asdict(), "live": not summary.finished and store.run_or_audit(summary.id).is_live()}
            for summary in latest
        ]
        revision = ""
        with suppress(RookError):  # A run that is not there says so when it is asked for.
            revision = _revision(store, store.find_run_or_audit(run or None))
        return {"agents": agents, "agent": store.id, "runs": as_shown(runs), "revision": revision}

    def run(self, agent: str = "", run: str = "", **_: str) -> Json:
        store = self._agent(agent)
        teller = self._open(store, run)
        return dict(as_shown(run_data(teller, history_until(store, teller.results))))

    def story(self, agent: str = "", run: str = "", scenario: str = "", **_: str) -> Json:
        store = self._agent(agent)
        teller = self._open(store, run)
        if scenario not in teller.ids:
            raise RookError(f"There is no verdict for `{scenario}` in {teller.results.run.id}.")
        return teller.tell(teller.ids[scenario], _whole_history(store, teller.results))

    def replies(self, agent: str = "", run: str = "", **_: str) -> Json:
        return {"replies": as_shown(self._open(self._agent(agent), run).replies)}

    def scenario(self, agent: str = "", run: str = "", scenario: str = "", **_: str) -> Any:
        store = self._agent(agent)
        teller = self._open(store, run)
        if scenario not in teller.ids:
            return None
        return as_shown(scenario_data(teller.results, _whole_history(store, teller.results), teller.ids[scenario]))

    def _agent(self, agent_id: str) -> AgentStore:
        try:
            return self.workspace.find_agent(agent_id) if agent_id else self.workspace.active_agent()
        except RookError as error:
            if agent_id or error.remedy == "explore_agents":
                raise
            return self.workspace.agents()[0]

    def _open(self, store: AgentStore, run_id: str) -> Storyteller:
        run_store = store.find_run_or_audit(run_id or None)
        with self._lock:
            if not isinstance(run_store, AuditStore) and run_store.is_live():
                run = run_store.load()
                if not run.finished_at:
                    return Storyteller(store, self._so_far(store, run_store, run))
            stamp = run_store.dir, _revision(store, run_store)
            if self._last_opened is None or self._last_opened[0] != stamp:
                self._last_opened = stamp, Storyteller(store, open_run(store, run_store))
            return self._last_opened[1]

    def _so_far(self, store: AgentStore, run_store: RunStore, run: Run) -> Results:
        verdicts = self._followed.get(run.id, {})
        self._followed = {run.id: verdicts}
        folder = run_store.dir / "scenarios"
        for name in set(os.listdir(folder) if folder.is_dir() else ()) - verdicts.keys():  # noqa: PTH208
            if verdict := run_store.verdict(name):
                verdicts[name] = verdict
        return with_triage(store, Results(run, build_report(store, run_store, run, verdicts.values()), [run_store]))


def _revision(store: AgentStore, run_store: RunStore) -> str:
    """It changes when the run ends, is judged again, or has a verdict settled or triaged."""
    stamps: list[object] = [run_store.is_live()]
    for path in (triage_path(store), *(run_store.dir / name for name in ("run.yaml", "report.yaml", PACK))):
        with suppress(FileNotFoundError):
            stat = path.stat()
            stamps.append((stat.st_ino, stat.st_mtime_ns, stat.st_size))
    return fingerprint(stamps)


def _whole_history(store: AgentStore, results: Results) -> History:
    """With the runs that came later, which a verdict's page links to."""
    return History.empty() if results.audit else load_history(store, results.run.profile_id)
