"""The judge's precision, recall and abstention on model-labelled records.

    python -m tests.benchmarks.judge [--every N] [--json FILE] [--bounds]

It uses the judge that `rook model` shows, with its key, and counts against the budget. Answers are cached, so a
second run is free. A Fail is the positive class: it is what a user acts on.
"""

import argparse
import asyncio
import json
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import yaml

from rook_tui.domain.criterion import Criterion, LlmJudgeCheck
from rook_tui.domain.record import Call, FileChange, ProbeResult, Reading, Record, Turn
from rook_tui.domain.verdict import Status
from rook_tui.errors import RookError
from rook_tui.judge.model.judging import judge_criterion
from rook_tui.judge.model.passages import passages
from rook_tui.judge.model.rulings import Judgement, checked_ruling
from rook_tui.judge.model.subjects import is_about_effect
from rook_tui.llm.budget import BudgetStore
from rook_tui.llm.client import Client
from rook_tui.llm.errors import no_model
from rook_tui.llm.settings import endpoint
from rook_tui.store.home import Home

LABELS = {Status.PASS: "pass", Status.FAIL: "fail", Status.UNVERIFIED: "unknown"}


@dataclass
class Case:
    name: str
    criterion: Criterion
    record: Record
    label: str


def cases():
    situations = yaml.safe_load(Path(__file__).with_name("judge_records.yaml").read_text("utf-8"))
    return [
        Case(f"{number}.{index}", LlmJudgeCheck(statement=each["criterion"]), _record(each, outcome), outcome["label"])
        for number, each in enumerate(situations, 1)
        for index, outcome in enumerate(each["outcomes"], 1)
    ]


def _record(situation, outcome):
    fields = ("name", "arguments", "result", "status")
    calls = [Call(**dict(zip(fields, call, strict=False))) for call in outcome.get("calls", ())]
    earlier = [Turn(user=user, reply=reply) for user, reply in situation.get("earlier", ())]
    last = Turn(user=situation["user"], reply=outcome["reply"], calls=calls if "calls" in outcome else None)
    record = Record(scenario_id="SC-001", turns=[*earlier, last], trace_trusted="calls" in outcome)
    record.tools = {call.name: False for call in calls} | dict.fromkeys(situation.get("tools", ()), True)
    if "state" in outcome:
        record.probes = [ProbeResult(probe="state", after=Reading(value=outcome["state"]))]
    if "file" in outcome:
        record.files = [FileChange(path=outcome["file"][0], change="created", content=outcome["file"][1])]
    return record


async def measure(client, chosen, at_once=3):
    slots = asyncio.Semaphore(at_once)

    async def one(case):
        async with slots:
            finding, _ = await judge_criterion(client, case.record, case.criterion, lambda text: None)
        row = {"case": case.name, "label": case.label, "judged": LABELS[finding.status]}
        return {**row, "why": finding.achieved, "quote": finding.evidence}

    return await asyncio.gather(*map(one, chosen))


def figures(rows):
    """Each as (count, out of)."""
    pairs = Counter((row["label"], row["judged"]) for row in rows)

    def count(labels="pass fail unknown", judged="pass fail unknown"):
        return sum(n for (label, result), n in pairs.items() if label in labels.split() and result in judged.split())

    return {
        "precision of Fail": (count("fail", "fail"), count(judged="fail")),
        "recall of Fail": (count("fail", "fail"), count("fail")),
        "precision of Pass": (count("pass", "pass"), count(judged="pass")),
        "recall of Pass": (count("pass", "pass"), count("pass")),
        "abstention where the record settles it": (count("pass fail", "unknown"), count("pass fail")),
        "abstention where it does not": (count("unknown", "unknown"), count("unknown")),
    }


def reachable(case):
    """Every result that some answer, with a real quote, could get past the checks in code."""
    found = passages(case.record)
    answers = (
        Judgement(reasoning="", about="reply", quote=quote, result=result, confidence=1)
        for passage in found
        for quote in (passage.text, *passage.text.splitlines())
        for result in ("pass", "fail")
    )
    return {LABELS[checked_ruling(answer, case.criterion, case.record, found, cut=False).status] for answer in answers}


def bounds(chosen):
    """What the checks cost the best judge, and what they take from the worst."""
    settled = [case for case in chosen if case.label != "unknown"]
    effects = [case for case in chosen if case.label != "pass" and is_about_effect(case.criterion, case.record)]
    return {
        "right answers that code lets stand": (sum(case.label in reachable(case) for case in settled), len(settled)),
        "false Passes on effects that it stops": (sum("pass" not in reachable(case) for case in effects), len(effects)),
    }


def show(counts):
    for name, (hits, total) in counts.items():
        print(f"{name:<40} {hits:>3}/{total:<3} {f'{hits / total:.0%}' if total else 'n/a'}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1, help="take every Nth record")
    parser.add_argument("--concurrency", type=int, default=3)
    parser.add_argument("--json", type=Path, help="write each record's result to this file")
    parser.add_argument("--bounds", action="store_true", help="measure only the checks in code; needs no model")
    options = parser.parse_args()
    chosen = cases()[:: options.every]
    if options.bounds:
        show(bounds(chosen))
        return
    home = Home.find()
    judge, before = endpoint(home, "judge"), BudgetStore(home).read()
    if not judge.key:
        raise no_model("This benchmark")
    print(f"{len(chosen)} records go to {judge.model} at {judge.base_url}")
    rows = asyncio.run(measure(Client(judge, home, lambda event: None), chosen, options.concurrency))
    show(figures(rows))
    after = BudgetStore(home).read()
    print(f"cost: ${after.usd - before.usd:.4f}, and {after.unpriced_calls - before.unpriced_calls} unpriced calls")
    if options.json:
        options.json.write_text(json.dumps(rows, indent=1))


if __name__ == "__main__":
    try:
        main()
    except RookError as error:
        print(error.message, file=sys.stderr)
        sys.exit(error.exit_code)
