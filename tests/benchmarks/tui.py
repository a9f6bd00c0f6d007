"""The app with 10,000 scenarios and 200 past runs, in a real terminal: its first paint, and keys while lanes stream.

python -m tests.benchmarks.tui [--scenarios N] [--runs N] [--keep FOLDER]
"""

import argparse
import fcntl
import os
import pty
import re
import select
import shutil
import statistics
import struct
import subprocess
import sys
import tempfile
import termios
import time
from contextlib import contextmanager
from pathlib import Path

from rook_tui.domain.report import Report, Row, Totals
from rook_tui.domain.run import Run
from rook_tui.domain.verdict import Status
from rook_tui.report.past_runs import all_runs
from rook_tui.store.reports import write_report
from rook_tui.store.runs import RunStore
from rook_tui.store.workspace import Workspace
from tests.support.servers import serving
from tests.support.workspaces import make_agent, scenario
from tests.tui.library import RENEWS
from tests.tui.streaming import Streamer, streaming_profile

BARE = """
from textual.app import App
from textual.widgets import Static
class Bare(App):
    def compose(self):
        yield Static("Problems")
Bare().run()
"""
ROOK = [sys.executable, "-m", "rook_tui", "--yes"]
_ESCAPES = re.compile(r"\x1b\[[0-9;?<>]*[a-zA-Z]")


def build(root, scenarios, runs):
    made = [scenario(f"SC-{number:05}", title=f"Scenario number {number}") for number in range(1, scenarios + 1)]
    store = make_agent(root, made)
    rows = [Row(scenario_id=each.id, status=Status.PASS, title=each.title, definition=each.definition) for each in made]
    for number in range(runs):
        run_store = RunStore(store.runs.dir / f"20260101-{number:06}-0000000")
        at = "2026-01-01T00:00:00+00:00"
        failed = {"status": Status.FAIL}
        results = [
            row.model_copy(update=failed) if (index + number) % 37 == 0 else row for index, row in enumerate(rows)
        ]
        failures = sum(row.status is Status.FAIL for row in results)
        totals = Totals(planned=scenarios, passed=scenarios - failures, failed=failures)
        write_report(
            run_store.dir / "report.yaml",
            Report(run_id=run_store.id, totals=totals, scenarios=results),
        )
        run_store.save(Run(id=run_store.id, agent_id=store.id, profile_id="local", started_at=at, finished_at=at))
    all_runs(store)  # Each run adds itself to the history's index as it ends.


class PacedStreamer(Streamer):
    """Each reply is a call and 120 words, at 40 words a second."""

    def answer_to(self, name):
        return " ".join(f"word{number}" for number in range(120)), RENEWS[1]

    def before_piece(self, name, number):
        time.sleep(0.025)


class Terminal:
    def __init__(self, descriptor, pid):
        self.descriptor, self.pid, self.seen = descriptor, pid, b""

    def cpu_time(self):
        """Of the app's process, which tells more than the clock does on a busy machine. Only Linux gives it."""
        return time.clock_gettime(~self.pid << 3 | 2) if sys.platform == "linux" else 0

    def send(self, keys):
        self.read(0)
        self.seen = b""
        os.write(self.descriptor, keys.encode())
        return time.perf_counter()

    def read(self, seconds):
        while select.select([self.descriptor], [], [], seconds)[0]:
            self.seen, seconds = self.seen[-200_000:] + os.read(self.descriptor, 1 << 16), 0

    def wait_for(self, pattern, patience=600):
        deadline = time.perf_counter() + patience
        while True:
            now = time.perf_counter()
            if re.search(pattern, _ESCAPES.sub("", self.seen.decode(errors="replace"))):
                return now
            assert now < deadline, f"The screen never showed {pattern!r}."
            self.read(1)


@contextmanager
def terminal(argv, root):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 48, 160, 0, 0))
    env = {**os.environ, "TERM": "xterm-256color", "COLORTERM": "truecolor"}
    process = subprocess.Popen(argv, cwd=root, env=env, stdin=theirs, stdout=theirs, stderr=theirs)
    os.close(theirs)
    screen = Terminal(ours, process.pid)
    try:
        yield screen
    finally:
        process.kill()
        process.wait()
        os.close(ours)


def first_paint(argv, root):
    began = time.perf_counter()
    with terminal(argv, root) as screen:
        return screen.wait_for("Problems") - began


def keys_during_a_run(root, scenarios, presses):
    began = time.perf_counter()
    with terminal(ROOK, root) as screen:
        print(f"list and results on screen after {screen.wait_for(f'{scenarios:,} scenarios') - began:.1f} s")
        screen.send("]g")
        screen.wait_for(f" 1 of {scenarios:,} ")
        screen.send("r")
        screen.wait_for(r"word\d+▌")
        idle_from, used = time.perf_counter(), screen.cpu_time()
        while time.perf_counter() < idle_from + 5:
            screen.read(0.1)
        print(f"streaming with no key pressed takes {(screen.cpu_time() - used) / 5:.0%} of a core")
        waits = []
        for row in range(2, presses + 2):
            used, sent = screen.cpu_time(), screen.send("j")
            waits.append((screen.wait_for(f"▌. SC-{row:05} ") - sent, screen.cpu_time() - used))
            time.sleep(0.1)
        screen.send("")
        screen.wait_for(r"word\d+▌", 30)  # It was still streaming.
    return zip(*waits, strict=True)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--scenarios", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--presses", type=int, default=100)
    parser.add_argument("--starts", type=int, default=5)
    parser.add_argument("--keep", type=Path, help="build the workspace here once, and use it again")
    options = parser.parse_args()
    sys.setswitchinterval(0.0005)  # The agent is served from this process, and must not hold up the stopwatch.
    with tempfile.TemporaryDirectory() as scratch, serving(PacedStreamer().respond) as server:
        root = (options.keep or Path(scratch)).resolve()
        os.environ["ROOK_HOME"] = str(root / "home")
        if not Workspace(root).agents():
            root.mkdir(parents=True, exist_ok=True)
            build(root, options.scenarios, options.runs)
        Workspace(root).active_agent().profiles.save(streaming_profile(server.url))
        for unfinished in Workspace(root).active_agent().runs.all()[options.runs :]:
            shutil.rmtree(unfinished.dir)
        pairs = [
            (first_paint([sys.executable, "-c", BARE], root), first_paint(ROOK, root)) for _ in range(options.starts)
        ]
        bare, rook = (statistics.median(times) for times in zip(*pairs, strict=True))
        print(f"first paint {rook:.2f} s, a bare Textual app {bare:.2f} s: {rook / bare:.1f}x (target 3x)")
        measured = keys_during_a_run(root, options.scenarios, options.presses)
        for name, seconds in zip(("by the clock", "in the app's CPU time"), measured, strict=True):
            waits = sorted(each * 1000 for each in seconds)
            median, high = statistics.median(waits), waits[int(len(waits) * 0.95) - 1]
            print(f"a key in a run, {name}: median {median:.0f} ms, p95 {high:.0f} ms (target 50), max {waits[-1]:.0f}")
        print(f"load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")


if __name__ == "__main__":
    main()
