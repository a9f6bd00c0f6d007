"""Several runs, as a rule the shards of one suite, as one."""

from collections.abc import Sequence

from rook_tui.domain.run import Run
from rook_tui.domain.verdict import Status, Verdict
from rook_tui.errors import RookError
from rook_tui.report.audits import sum_up
from rook_tui.report.results import Results
from rook_tui.report.summary import summarise
from rook_tui.report.wording import id_list
from rook_tui.store.agents import AgentStore
from rook_tui.store.audits import AuditStore
from rook_tui.store.runs import RunStore


def merge(parts: Sequence[Results], agent: AgentStore | None = None, *, rows: bool = True) -> Results:
    """A later run's verdict stands. Between shards, which are one run in parts, the weightier one does."""
    parts = sorted(parts, key=lambda part: part.run.id)
    run = _merged_run([part.run for part in parts])
    if audits := [store for part in parts for store in part.stores if isinstance(store, AuditStore)]:
        return sum_up(agent, run, audits, rows=rows)
    verdicts: dict[str, Verdict] = {}
    origins: dict[str, RunStore] = {}
    changes = {}
    for part in parts:
        for row in part.report.scenarios:
            held = verdicts.get(row.scenario_id)
            if held and part.run.shard and _weight(held.status) > _weight(row.status):
                continue
            verdict = part.verdict(row.scenario_id)
            if verdict is None:
                raise RookError(f"Run {part.run.id} lacks the verdict of {row.scenario_id}. Copy its whole folder.")
            verdicts[row.scenario_id], origins[row.scenario_id] = verdict, part.store_of(row.scenario_id)
            changes[row.scenario_id] = row.change
    run.left_out = [entry for entry in run.left_out if entry.scenario_id not in verdicts]
    report = summarise(
        run, verdicts.values(), lambda row: changes[row.scenario_id], parts[-1].stores[-1].rules.load().rules
    )
    report.changed_writes = list(
        {change.scenario_id: change for part in parts for change in part.report.changed_writes}.values()
    )
    report.changes.behaviour = [change.scenario_id for change in report.changed_writes]
    report.changes.new_and_failing = [
        name for part in parts for name in part.report.changes.new_and_failing if verdicts[name].status is Status.FAIL
    ]
    report.in_flight = [name for part in parts for name in part.report.in_flight]
    report.coverage_gaps = parts[-1].report.coverage_gaps
    return Results(run, report, [store for part in parts for store in part.stores], origins=origins)


def _weight(status: Status) -> int:
    return (Status.UNVERIFIED, Status.PASS, Status.FAIL).index(status)


def _merged_run(runs: Sequence[Run]) -> Run:
    if len({run.kind for run in runs}) > 1:
        raise RookError("An audit and a run cannot be merged. Name only audits, or only runs.")
    for noun, names in (("agents", {run.agent_id for run in runs}), ("profiles", {run.profile_id for run in runs})):
        if len(names) > 1:
            raise RookError(f"These runs are of different {noun} ({id_list(sorted(names))}). Name the runs of one.")
    notes = [note for run in runs for note in run.notes]
    if len({run.agent_version for run in runs}) > 1:
        notes.append("These runs tested different versions of the agent.")
    ends = [run.finished_at or "" for run in runs]
    merged = {
        "id": "+".join(run.id for run in runs),
        "shard": None,
        "started_at": runs[0].started_at,
        "finished_at": max(ends) if all(ends) else None,
        "halted": next((run.halted for run in runs if run.halted), None),
        "model_trouble": next((run.model_trouble for run in runs if run.model_trouble), None),
        "recordings": "replay" if any(run.recordings == "replay" for run in runs) else runs[-1].recordings,
        "unrecorded": _unrecorded(runs),
        "notes": list(dict.fromkeys(notes)),
        "problems": [*_missing(runs), *dict.fromkeys(problem for run in runs for problem in run.problems)],
        "planned": list(dict.fromkeys(scenario_id for run in runs for scenario_id in run.planned)),
        "left_out": list({entry.scenario_id: entry for run in runs for entry in run.left_out}.values()),
    }
    return runs[-1].model_copy(update=merged)


def _unrecorded(runs: Sequence[Run]) -> list[str]:
    """As the latest run of each scenario found it."""
    latest = {scenario_id: run for run in runs for scenario_id in run.planned}
    return [scenario_id for scenario_id, run in latest.items() if scenario_id in run.unrecorded]


def _missing(runs: Sequence[Run]) -> list[str]:
    unjudged = [f"Run {run.id} is not judged yet." for run in runs if "judge" not in run.phases]
    shards = {run.shard for run in runs if run.shard}
    counts = {int(count) for shard in shards if (count := shard.partition("/")[2]).isdigit()}
    if len(counts) > 1:
        raise RookError(f"These shards split the suite in different ways ({id_list(sorted(shards))}). Name one set.")
    absent = [name for count in counts for at in range(count) if (name := f"{at + 1}/{count}") not in shards]
    return unjudged + ([f"Shards are missing: {id_list(absent)}. Add their runs."] if absent else [])
