"""How many planted faults generated suites catch, and how often they fail a sound agent. See README.md."""

import argparse
import contextlib
import os
import tempfile
from collections import Counter
from pathlib import Path

from rook_tui.domain.verdict import Status
from tests.benchmarks.power import harness


def failures(verdicts):
    return {each.scenario_id: f"{each.title}: {each.summary}" for each in verdicts if each.status is Status.FAIL}


def measure(name, verbose):
    settings = harness.settings(name)
    score = Counter(faults=len(settings["faults"]))
    try:
        harness.prepare(name)
    except RuntimeError as error:
        print(f"{name}: no suite, so no fault is caught. {error}")
        return score
    _, verdicts = harness.run(settings["argv"])
    false = failures(verdicts)
    score.update(scenarios=len(verdicts), false=len(false), passed=sum(each.status is Status.PASS for each in verdicts))
    lines = [f"  fails when sound  {key} {text}" for key, text in false.items()]
    for fault, description in settings["faults"].items():
        found = [text for key, text in failures(harness.run(settings["argv"], fault)[1]).items() if key not in false]
        score["caught"] += bool(found)
        if not found:
            lines.append(f"  missed  {fault}: {description}")
        elif verbose:
            lines.append(f"  caught  {fault}, by {len(found)}: {found[0]}")
    print(summary(name, score), *lines, sep="\n", flush=True)
    return score


def summary(name, score):
    caught = f"{score['caught']}/{score['faults']} faults caught ({score['caught'] / score['faults']:.0%})"
    false = f"{score['false']}/{score['scenarios']} fail ({score['false'] / max(score['scenarios'], 1):.2%})"
    return f"{name}: {caught}; on sound builds {false} and {score['passed']} pass"


def main():
    everyone = sorted(path.parent.name for path in harness.HERE.glob("agents/*/bench.yaml"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agents", nargs="*", default=everyone)
    parser.add_argument("-v", "--verbose", action="store_true")
    options = parser.parse_args()
    totals = {}
    for name in options.agents:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["ROOK_HOME"] = str(Path(scratch, "home"))
            Path(scratch, name).mkdir()
            with contextlib.chdir(Path(scratch, name)):
                score = measure(name, options.verbose)
        for group in ("held out" if harness.settings(name).get("held_out") else "written with the generator", "all"):
            totals.setdefault(group, Counter()).update(score)
    print("", *(summary(group, totals[group]) for group in sorted(totals, reverse=True)), sep="\n")


if __name__ == "__main__":
    main()
