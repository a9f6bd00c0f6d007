"""Runs made from given replies: the real judge, files and report, with no agent to call."""

from itertools import count

from rook_tui.domain.record import Failure, Record, Turn, Usage
from rook_tui.domain.run import Run
from rook_tui.judge.verdicts import judge
from rook_tui.report.finishing import finish
from rook_tui.store.runs import RunStore, now

NO_ANSWER = Turn(user="", failure=Failure(kind="never_ran", message="connection refused"))
_numbers = count(1)


def begin_run(store, planned, **fields):
    run_store = RunStore(store.runs.dir / f"20260101-000000-{next(_numbers):07}")
    facts = {"agent_id": store.id, "profile_id": "local", "agent_version": "v1", "started_at": now(), **fields}
    run = Run(id=run_store.id, planned=list(planned), **facts)
    run_store.save(run)
    return run_store, run


def answer(run_store, scenario, replies):
    """`replies` is a text or a Turn, or a list of them for repeats."""
    run_store.save_snapshot(scenario)
    records = []
    for number, reply in enumerate(replies if isinstance(replies, list) else [replies], 1):
        usage = Usage(total_tokens=40)
        turn = reply if isinstance(reply, Turn) else Turn(user=scenario.goal, reply=reply, latency_ms=12, usage=usage)
        records.append(
            Record(scenario_id=scenario.id, attempt=number, turns=[turn], trace_trusted=True, profile_works=True)
        )
        run_store.save_record(records[-1])
    verdict = judge(scenario, records)
    run_store.save_verdict(verdict)
    return verdict


def end_run(store, run_store, run):
    run.finished_at = now()
    run_store.save(run)
    return finish(store, run_store, run, run_store.verdicts())


def make_run(store, replies, **fields):
    """`replies` maps the ids of saved scenarios to what the agent said. Returns the report."""
    scenarios = store.scenarios.load().scenarios
    run_store, run = begin_run(store, fields.pop("planned", replies), **fields)
    for scenario_id, reply in replies.items():
        answer(run_store, scenarios[scenario_id], reply)
    return end_run(store, run_store, run)
