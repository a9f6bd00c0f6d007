"""Whole processes against one loopback echo server. See docs/figures.md."""

import argparse
import os
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import httpx

from rook_tui.store.workspace import Workspace
from tests.benchmarks.speed import contenders

# Started from this small process, a child's peak memory is its own and not a copy of the benchmark's.
METER = (
    "import resource, subprocess as s, sys, time; t = time.perf_counter();"
    "s.run(sys.argv[1:], stdin=s.DEVNULL, stdout=s.DEVNULL, stderr=s.DEVNULL, check=True);"
    "print(time.perf_counter() - t, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


@contextmanager
def echo(delay=0.0):
    with subprocess.Popen(
        [sys.executable, Path(__file__).with_name("echo.py"), str(delay)], stdout=subprocess.PIPE
    ) as server:
        try:
            yield server.stdout.readline().decode().strip()
        finally:
            server.kill()


def measure(command, folder):
    """Seconds and MiB."""
    env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    env |= {"ROOK_HOME": str(folder / "home"), "PROMPTFOO_CONFIG_DIR": str(folder / "home")}
    env |= {"PROMPTFOO_DISABLE_TELEMETRY": "1", "PROMPTFOO_DISABLE_UPDATE": "1"}
    seconds, peak = subprocess.check_output([sys.executable, "-c", METER, *command], cwd=folder, env=env).split()
    return float(seconds), int(peak) / (2**20 if sys.platform == "darwin" else 2**10)


def throughput(scratch, sizes, peers, rounds):
    print("| Scenarios | Tool | Wall | Peak memory | Against the bare loop |\n|---|---|---|---|---|")
    with echo() as url:
        for size in sizes:
            floor = None
            for name, prepare in {"bare httpx loop": contenders.bare_loop, "Rook": contenders.rook, **peers}.items():
                results = []
                for _ in range(1 if name in peers else rounds):
                    folder = Path(tempfile.mkdtemp(dir=scratch))
                    results.append(measure(prepare(folder, url, size), folder))
                    assert httpx.get(url).json()["calls"] == size, f"{name} did not make every call"
                    assert name != "Rook" or len(list(folder.rglob("verdict.yaml"))) == size
                seconds, peak = (statistics.median(column) for column in zip(*results, strict=True))
                floor = floor or seconds
                print(f"| {size:,} | {name} | {seconds:.2f} s | {peak:.0f} MiB | {seconds / floor:.2f}× |", flush=True)


def busy_workers(scratch):
    with echo(0.2) as url:
        for concurrency, size in ((3, 150), (32, 1600)):
            folder = Path(tempfile.mkdtemp(dir=scratch))
            seconds, _ = measure([*contenders.rook(folder, url, size), "--concurrency", str(concurrency)], folder)
            load = httpx.get(url).json()
            during, whole = (load["busy"] / concurrency / span for span in (load["window"], seconds))
            print(f"Concurrency {concurrency}: busy {during:.1%} from first call to last, {whole:.1%} of the process")


def start_up(scratch):
    commands = {"python -c pass": [sys.executable, "-c", "pass"]}
    commands |= {f"rook {word}": [contenders.ROOK, word] for word in ("--version", "help")}
    times = {name: [] for name in commands}
    for _ in range(21):
        for name, command in commands.items():
            times[name].append(measure(command, scratch)[0])
    floor = statistics.median(times["python -c pass"])
    for name, seconds in times.items():
        print(f"{name}: {statistics.median(seconds) * 1000:.0f} ms, {statistics.median(seconds) / floor:.1f}×")


def long_history(scratch):
    with echo() as url:
        new, old = (Path(tempfile.mkdtemp(dir=scratch)) for _ in range(2))
        for folder in (new, old):
            measure(command := contenders.rook(folder, url, 30), folder)
        last = Workspace(old).active_agent().runs.find()
        for number in range(1000):
            copy = shutil.copytree(last.dir, last.dir.with_name(f"20200101-000000-{number:07}"))
            for path in copy.glob("*.yaml"):
                path.write_text(path.read_text().replace(last.id, copy.name))
        first = measure(command, old)[0]
        pairs = [(measure(command, new)[0], measure(command, old)[0]) for _ in range(7)]
        without, after = (statistics.median(column) for column in zip(*pairs, strict=True))
        print(f"30 scenarios: {without:.2f} s, and {after:.2f} s after 1,000 runs ({after / without:.2f}×)")
        print(f"The first run after 1,000 arrive from elsewhere indexes them: {first:.2f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="*", default=[1000, 10_000])
    parser.add_argument("--rounds", type=int, default=3, help="for Rook and the bare loop; a peer runs once")
    parser.add_argument("--promptfoo", help="its executable")
    parser.add_argument("--inspect", help="its executable")
    parser.add_argument("--throughput-only", action="store_true")
    given = parser.parse_args()
    if given.promptfoo and not all(name.startswith("lo") for _, name in socket.if_nameindex()):
        parser.error("promptfoo sends an event even with telemetry off: use a network namespace that has only loopback")
    peers = {"promptfoo": partial(contenders.promptfoo, given.promptfoo)} if given.promptfoo else {}
    peers |= {"Inspect AI": partial(contenders.inspect_ai, given.inspect)} if given.inspect else {}
    began = time.monotonic()
    with tempfile.TemporaryDirectory() as scratch:
        throughput(Path(scratch), given.sizes, peers, given.rounds)
        for part in () if given.throughput_only else (busy_workers, start_up, long_history):
            part(Path(scratch))
    print(f"{os.cpu_count()} cores, Python {sys.version.split()[0]}, {time.monotonic() - began:.0f} s in all")


if __name__ == "__main__":
    main()
