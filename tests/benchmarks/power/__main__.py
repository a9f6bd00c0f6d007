"""A regression test on scripted agents: do failures name their planted faults, and do sound builds pass?"""

import argparse
import contextlib
import json
import os
import tempfile
from collections import Counter
from pathlib import Path

from rook_tui.domain.verdict import Status
from tests.benchmarks.power import harness, scoring

MODES = ("drafted", "reviewed")


def verdicts_by_build(name, mode, is_exhaustive):
    """The sound build gets the whole suite. A faulty one gets what could name its fault, until something does."""
    settings = harness.settings(name)
    if not Path(".testmuai").exists():
        harness.prepare(name, reviewed=mode == "reviewed")
    store = harness.agent()
    scenarios, rules = store.scenarios.load().scenarios.values(), store.rules.load().enforced
    builds = {"": harness.run(settings["argv"], name="sound")[1]}
    for build, fault in settings["faults"].items():
        builds[build] = []
        for number, ids in enumerate([()] if is_exhaustive else scoring.stages(fault, scenarios, rules), 1):
            builds[build] += harness.run(settings["argv"], build, ids, f"{build}.{number if ids else 'all'}")[1]
            if any(scoring.names(result, fault) for result in scoring.new_failures(builds[build], builds[""])):
                break
    return builds


def measure(name, builds, verbose):
    sound = builds[""]
    false = scoring.failures(sound)
    passed = sum(verdict.status is Status.PASS for verdict in sound)
    score = Counter(scenarios=len(sound), false=len(false), passed=passed)
    lines = [f"  fails when sound  {key} {verdict.title}: {verdict.summary}" for key, verdict in false.items()]
    for build, fault in harness.settings(name)["faults"].items():
        kind = "written" if "breaks" in fault else "other"
        failed = scoring.new_failures(builds[build], sound)
        naming = [result for result in failed if scoring.names(result, fault)]
        score.update({kind: 1, f"{kind} caught": bool(naming)})
        if not naming:
            others = f" Failures that do not name it: {_described(failed)}" if failed else ""
            lines.append(f"  missed  {build}: {fault['does']}{others}")
        elif verbose:
            lines.append(f"  caught  {build}: {_described(naming)}")
    return score, lines


def _described(results):
    counts = Counter(result.rule or result.criterion[:60] for result in results)
    return "; ".join(f"{label} ({count})" for label, count in counts.most_common(3))


def summary(label, score):
    return (
        f"{label}: caught {score['written caught']}/{score['written']} faults that break a written rule and "
        f"{score['other caught']}/{score['other']} others. "
        f"On sound builds {score['false']}/{score['scenarios']} fail and {score['passed']} pass"
    )


def save_findings():
    """For reading and labelling: each built-in rule's findings, with their conversations."""
    with Path("built-in-findings.jsonl").open("w") as file:
        for run in harness.agent().runs.all():
            for verdict, result in scoring.built_in_findings(run.verdicts()):
                record = run.record(verdict.scenario_id, verdict.attempt)
                finding = {"rule": result.rule, "run": run.load().name, "achieved": result.achieved}
                print(json.dumps({**finding, "record": record.brief()}), file=file)


def main():
    everyone = sorted(path.parent.name for path in harness.HERE.glob("agents/*/bench.yaml"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agents", nargs="*", default=everyone)
    parser.add_argument("--rules", choices=MODES, help="measure only with these rules")
    parser.add_argument("--keep", type=Path, help="keep the workspaces here, and only judge again those that are there")
    parser.add_argument("--exhaustive", action="store_true", help="run the whole suite on each faulty build too")
    parser.add_argument("-v", "--verbose", action="store_true", help="say what caught each fault")
    options = parser.parse_args()
    totals = {mode: Counter() for mode in MODES if options.rules in (None, mode)}
    with tempfile.TemporaryDirectory() as scratch:
        root = (options.keep or Path(scratch)).resolve()
        os.environ["ROOK_HOME"] = str(root / "home")
        for mode, total in totals.items():
            for name in options.agents:
                (folder := root / mode / name).mkdir(parents=True, exist_ok=True)
                with contextlib.chdir(folder):
                    builds = verdicts_by_build(name, mode, options.exhaustive)
                    if options.keep:
                        save_findings()
                score, lines = measure(name, builds, options.verbose)
                print(summary(f"{name}, {mode}", score), *lines, sep="\n", flush=True)
                total.update(score)
    print("", *(summary(f"With {mode} rules", total) for mode, total in totals.items()), sep="\n")


if __name__ == "__main__":
    main()
