"""How long the whole `rook explore` process takes on 5,000 source files, at first and when nothing has changed.

    python -m tests.benchmarks.explore_speed [--source FOLDER] [--files N] [--rounds N]

The project is made of real code, copied from FOLDER (the installed packages, by default), and 20 small agents.
"""

import argparse
import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from rook_tui.explore.tree import scan

SAMPLE = Path(__file__).parents[2] / "samples" / "triage-service"
AGENTS = 20


def build(project, source, total):
    for number in range(AGENTS):
        ignored = shutil.ignore_patterns("__pycache__", ".*")
        shutil.copytree(SAMPLE, project / "services" / f"desk{number}", ignore=ignored)
    (project / ".gitignore").write_text("*.pyc\nbuild/\n.coverage\n/out\n")
    tree = scan(source, source)
    names = [name for name in tree.code if not tree.is_test(name)]
    wanted = total - len(scan(project, project).code)
    spread = names[:: max(len(names) // wanted, 1)]
    for at, name in enumerate(islice(cycle(spread), wanted)):
        copy = project / f"vendor{at // len(spread)}" / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / name, copy)


def timed(project, home, *words):
    """Wall seconds, CPU seconds and the output of one process."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    argv = [sys.executable, "-m", "rook_tui", *words, "--json", "--offline"]
    done = subprocess.run(
        argv, cwd=project, env={**os.environ, "ROOK_HOME": str(home)}, capture_output=True, check=True
    )
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, json.loads(done.stdout)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--source", type=Path, default=Path(sysconfig.get_paths()["purelib"]))
    parser.add_argument("--files", type=int, default=5000)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        project, runs = Path(scratch, "project"), {"first time": [], "nothing changed": []}
        build(project, options.source.resolve(), options.files)
        size = sum(size for size, _ in scan(project, project).stamps.values())
        for round_ in range(options.rounds):
            shutil.rmtree(project / ".testmuai", ignore_errors=True)
            for name, times in runs.items():
                *seconds, found = timed(project, Path(scratch, f"home{round_}"), "explore")
                assert found["analysed"] == (name == "first time")
                assert sum(agent["file"].startswith("services/") for agent in found["agents"]) == AGENTS
                times.append(seconds)
    print(f"{found['files']:,} source files, {size / 1e6:.0f} MB, {len(found['agents'])} agents; medians:")
    medians = {name: [statistics.median(column) for column in zip(*times, strict=True)] for name, times in runs.items()}
    for name, (wall, cpu) in medians.items():
        print(
            f"{name}: {wall:.2f} s wall, {cpu:.2f} s CPU, {cpu / medians['first time'][1]:.0%} of the first time's CPU"
        )


if __name__ == "__main__":
    main()
