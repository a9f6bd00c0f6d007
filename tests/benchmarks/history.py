"""What past runs cost: `python -m tests.benchmarks.history`. Figures are CPU time, the best of three."""

import os
import tempfile
import time
from pathlib import Path

from rook_tui.domain.record import Record, Turn
from rook_tui.judge.verdicts import judge
from rook_tui.report.finishing import finish, open_run
from rook_tui.report.past_runs import load_history
from rook_tui.store.reports import write_report
from rook_tui.store.runs import RunStore
from tests.support.runs import begin_run
from tests.support.workspaces import make_agent, scenario


def seconds(work, tries=3):
    taken = []
    for _ in range(tries):
        start = time.process_time()
        work()
        taken.append(time.process_time() - start)
    return min(taken)


def verdict(number):
    each = scenario(f"SC-{number:05}")
    turn = Turn(user=each.goal, reply="ok" if number % 20 else "no", latency_ms=5)
    return judge(each, [Record(scenario_id=each.id, turns=[turn])])


def measure(root, scenarios, runs):
    store = make_agent(root)
    verdicts = [verdict(number) for number in range(scenarios)]
    planned = [each.scenario_id for each in verdicts]
    run_store, run = begin_run(store, planned, finished_at="2026-01-01T00:00:00")
    alone = seconds(lambda: finish(store, run_store, run, verdicts))
    write_report(root / "report.yaml", finish(store, run_store, run, verdicts))
    for number in range(runs):
        past = RunStore(store.runs.dir / f"20250101-000000-{number:07}")
        past.dir.mkdir()
        os.link(run_store.dir / "run.yaml", past.dir / "run.yaml")
        os.link(root / "report.yaml", past.dir / "report.yaml")
    rebuild = seconds(lambda: load_history(store), tries=1)
    after = seconds(lambda: finish(store, run_store, run, verdicts))
    load_history(store)
    opened = seconds(lambda: [history.sparkline(each) for history in [load_history(store)] for each in planned])
    figures = (alone, after, opened, seconds(lambda: open_run(store, run_store)), rebuild)
    print(f"| {scenarios:,} × {runs:,} | " + " | ".join(f"{each:.2f} s" for each in figures) + " |", flush=True)


def main():
    print("| Scenarios × past runs | Sum up, no past | Sum up, with them | All sparklines | Open a run | Rebuild |")
    print("|---|--:|--:|--:|--:|--:|")
    for scenarios, runs in ((100, 1000), (1000, 1000), (10_000, 200)):
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["ROOK_HOME"] = f"{scratch}/home"
            measure(Path(scratch), scenarios, runs)


if __name__ == "__main__":
    main()
