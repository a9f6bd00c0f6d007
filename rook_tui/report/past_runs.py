"""An agent's past runs."""

from rook_tui.domain.run import Run
from rook_tui.report.history import History
from rook_tui.report.results import Results
from rook_tui.store.agents import AgentStore
from rook_tui.store.run_index import Entry, RunIndex, RunSummary, load_index


def all_runs(store: AgentStore) -> list[RunSummary]:
    """Oldest first, with test runs and unfinished ones."""
    return [entry.summary for entry in load_index(store.runs).entries.values()]


def load_history(store: AgentStore, profile_id: str | None = None, until: str | None = None) -> History:
    """Of the named profile, else the active one, else the one that ran last. `until` is the last run to count."""
    index = load_index(store.runs)
    last = next((entry.summary.profile_id for entry in reversed(index.entries.values())), None)
    entries = [entry for run_id, entry in index.entries.items() if until is None or run_id <= until]
    return _history(index, entries, profile_id or store.profiles.active_id() or last)


def with_suite(results: Results, history: History) -> Results:
    """Add the suite's numbers. `history` ends at this run. A test run, or one that has not ended, gets none."""
    if results.run.finished_at and not (results.run.test or results.audit) and history.runs:
        results.suite = history.trend[-1].suite
    return results


def history_until(store: AgentStore | None, results: Results) -> History:
    """An audit has none."""
    if store is None or results.audit:
        return History.empty()
    return load_history(store, results.run.profile_id, until=results.stores[-1].id)


def history_before(store: AgentStore, run: Run) -> History:
    """What a run's results are compared with."""
    index = load_index(store.runs)
    entries = [entry for run_id, entry in index.entries.items() if run_id < run.id]
    return _history(index, entries, run.profile_id, run.resumed_from)


def _history(index: RunIndex, entries: list[Entry], profile_id: str | None, resumed: str | None = None) -> History:
    """A run that was resumed is left out: the run that carried its work forward stands for it."""
    counted = [entry for entry in entries if entry.cells and not entry.summary.test]
    replaced = {resumed, *(entry.summary.resumed_from for entry in counted)} - {None}
    for entry in reversed(entries):
        if entry.summary.id in replaced:
            replaced.add(entry.summary.resumed_from)
    kept = [entry for entry in counted if entry.summary.profile_id == profile_id and entry.summary.id not in replaced]
    return History(index, kept)
