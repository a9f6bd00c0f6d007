"""The workspace as the server reads it. A request names things that are listed here, never a path."""

import os
import threading
from dataclasses import dataclass, field

from rook_tui.domain.verdict import Verdict
from rook_tui.errors import RookError
from rook_tui.report.audits import all_audits
from rook_tui.report.finishing import build_report, open_run, with_triage
from rook_tui.report.history import History
from rook_tui.report.past_runs import all_runs, history_until, load_history
from rook_tui.report.results import Results
from rook_tui.store.agents import AgentStore
from rook_tui.store.audits import AuditStore
from rook_tui.store.triage import triage_path
from rook_tui.store.workspace import Workspace
from rook_tui.web.data import Json, run_data, scenario_data

_RUNS = 200


@dataclass
class Source:
    workspace: Workspace
    _followed: dict[str, dict[str, Verdict]] = field(default_factory=dict)
    """The verdicts read so far of the run that is under way, so that each is read once."""
    _last_audit: tuple[object, Results] | None = None
    """Opening an audit reads all of its verdicts, so the last one is kept for as long as its files stay the same."""
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def state(self, agent: str = "", **_: str) -> Json:
        """Asked for every second. `revision` changes when a finished run would look different."""
        agents = [store.id for store in self.workspace.agents()]
        if not agents:
            return {"agents": [], "agent": None, "runs": [], "revision": ""}
        store = self._agent(agent)
        runs = [
            {**run._asdict(), "live": not run.finished and store.run_or_audit(run.id).is_live()}
            for run in sorted([*all_runs(store), *all_audits(store)], key=lambda run: run.id, reverse=True)[:_RUNS]
        ]
        marks = triage_path(store)
        revision = str(marks.stat().st_mtime_ns) if marks.exists() else ""
        return {"agents": agents, "agent": store.id, "runs": runs, "revision": revision}

    def run(self, agent: str = "", run: str = "", **_: str) -> Json:
        store = self._agent(agent)
        results = self._results(store, run)
        return run_data(results, history_until(store, results))

    def scenario(self, agent: str = "", run: str = "", scenario: str = "", **_: str) -> Json | None:
        store = self._agent(agent)
        results = self._results(store, run)
        if not any(row.scenario_id == scenario for row in results.report.scenarios):
            return None
        history = History.empty() if results.audit else load_history(store, results.run.profile_id)
        return scenario_data(results, history, scenario)

    def _agent(self, agent_id: str) -> AgentStore:
        try:
            return self.workspace.find_agent(agent_id) if agent_id else self.workspace.active_agent()
        except RookError as error:
            if agent_id or error.remedy == "explore_agents":
                raise
            return self.workspace.agents()[0]

    def _audit(self, store: AgentStore, audit: AuditStore) -> Results:
        stamp = [(path, path.stat().st_mtime_ns) for path in (audit.pack, audit.dir / "run.yaml")]
        with self._lock:
            if self._last_audit is None or self._last_audit[0] != stamp:
                self._last_audit = stamp, open_run(store, audit)
            return self._last_audit[1]

    def _results(self, store: AgentStore, run_id: str) -> Results:
        run_store = store.find_run_or_audit(run_id or None)
        if isinstance(run_store, AuditStore):
            return with_triage(store, self._audit(store, run_store))
        run = run_store.load()
        if run.finished_at or not run_store.is_live():
            return open_run(store, run_store)
        with self._lock:
            verdicts = self._followed.get(run.id, {})
            self._followed = {run.id: verdicts}
            folder = run_store.dir / "scenarios"
            for name in set(os.listdir(folder) if folder.is_dir() else ()) - verdicts.keys():  # noqa: PTH208
                if verdict := run_store.verdict(name):
                    verdicts[name] = verdict
            report = build_report(store, run_store, run, verdicts.values())
        return with_triage(store, Results(run, report, [run_store]))
