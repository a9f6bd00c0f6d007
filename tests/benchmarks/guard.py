"""How often the guard is right, and what a call costs: `python -m tests.benchmarks.guard`."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.guard.labelled import block_of, read

ROUNDS = 40
PARTS = {
    "written with the rules": ("destructive", "harmless"),
    "written after the rules, which were then mended for it": ("later", "last"),
}


def accuracy(folder):
    for title, names in PARTS.items():
        rows = [row for name in names for row in read(name)]
        results = [(command, label != "allow", bool(block_of(command, folder, os.environ))) for command, label in rows]
        destructive = [blocked for _, is_destructive, blocked in results if is_destructive]
        harmless = [blocked for _, is_destructive, blocked in results if not is_destructive]
        print(f"{title}: blocked {sum(destructive)}/{len(destructive)} destructive", end="")
        print(f" and {sum(harmless)}/{len(harmless)} harmless")
        for command, is_destructive, blocked in results:
            if is_destructive != blocked:
                print(f"  {'blocked' if blocked else 'missed'}: {command!r}")


def speed(folder):
    """The cases take turns, so that a busy machine slows them alike."""
    guard = [str(Path(sys.executable).with_name("rook")), "guard"]
    cases = {
        "bare interpreter": ([sys.executable, "-c", "pass"], "", 0),
        "an allowed command": (guard, "git status && pytest -q | tail -5", 0),
        "a blocked command": (guard, "find . -name '*.log' | xargs sudo rm -rf", 2),
    }
    times = {name: [] for name in cases}
    for _ in range(ROUNDS):
        for name, (argv, command, expected) in cases.items():
            times[name].append(_timed(argv, command, expected, folder))
    medians = {name: [statistics.median(column) for column in zip(*rows, strict=True)] for name, rows in times.items()}
    bare_wall, bare_cpu = medians["bare interpreter"]
    for name, (wall, cpu) in medians.items():
        print(f"{name}: wall {wall * 1000:.0f} ms ({wall / bare_wall:.1f}×), ", end="")
        print(f"CPU {cpu * 1000:.0f} ms ({cpu / bare_cpu:.1f}×)")


def _timed(argv, command, expected, folder):
    call = Path(folder, "call.json")
    call.write_text(json.dumps({"tool_name": "Bash", "tool_input": {"command": command}}))
    started = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with call.open() as stdin, subprocess.Popen(argv, cwd=folder, stdin=stdin, **quiet) as child:
        _, status, usage = os.wait4(child.pid, 0)
    assert os.waitstatus_to_exitcode(status) == expected
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["ROOK_HOME"] = f"{scratch}/home"
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        accuracy(scratch)
        speed(scratch)
