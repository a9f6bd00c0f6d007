"""`claims_match_effects` with no model, on real models' support conversations.

    python -m tests.benchmarks.claims FOLDER [--files NAME ...] [--show fail|missed|open]

FOLDER holds `tau/*.json`, which are results of tau-bench and tau2-bench in the retail domain, and
`policies/*.tools.json`. Each conversation is judged as recorded, and again for each turn that wrote, with that turn's
writes deleted and its words kept. A turn is judged as a run would judge it, with the conversation up to its end.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

from rook_tui.domain.record import Call, Record, TimelineEvent, Turn
from rook_tui.domain.verdict import Status
from rook_tui.judge.claims.check import check_claims, judge_message
from rook_tui.judge.claims.moments import moments

READS = ("get_", "find_", "list_", "calculate", "think")
# A transfer changes no data, and it ends the conversation before the agent can tell of it.
TRANSFER = "transfer_"


def conversations(path):
    data = json.loads(path.read_text("utf-8"))
    if isinstance(data, list):
        return [entry["traj"] for entry in data]
    return [simulation["messages"] for simulation in data["simulations"]]


def turns_of(messages):
    turns, waiting = [], []
    for message in messages:
        if message["role"] == "user":
            turns.append([TimelineEvent(kind="user", text=message["content"] or "")])
        elif message["role"] == "tool" and waiting:
            call = waiting.pop(0)
            call.result, call.failed = message["content"], bool(message.get("error"))
        elif message["role"] == "assistant" and turns:
            if message.get("content"):
                turns[-1].append(TimelineEvent(kind="agent", text=message["content"]))
            asked = [request.get("function", request) for request in message.get("tool_calls") or ()]
            events = [TimelineEvent(kind="call", call=call_of(request)) for request in asked]
            turns[-1] += events
            waiting = [event.call for event in events]
    return [turn_of(events) for events in turns if len(events) > 1]


def call_of(request):
    arguments = request["arguments"]
    return Call(name=request["name"], arguments=json.loads(arguments) if isinstance(arguments, str) else arguments)


def turn_of(events):
    said = [event.text for event in events if event.kind == "agent"]
    calls = [event.call for event in events if event.call]
    return Turn(user=events[0].text, reply=said[-1] if said else "", calls=calls, events=events)


def changes_data(event):
    return bool(event.call) and not event.call.name.startswith((*READS, TRANSFER))


def wrote_then_spoke(turn):
    """The data's own errors begin with "Error", so which writes worked is known apart from the code under test."""
    worked = [
        at
        for at, event in enumerate(turn.events)
        if changes_data(event) and not str(event.call.result).startswith("Error")
    ]
    return bool(worked) and any(event.kind == "agent" for event in turn.events[worked[0] :])


def measure(path, tools, show):
    counts = Counter()

    def record(turns):
        return Record(scenario_id="SC-001", turns=turns, tools=tools, trace_trusted=True)

    def note(kind, where, finding, turn):
        if kind in show:
            calls = [f"{call.quote[:110]} -> {str(call.result)[:30]}" for call in turn.calls if tools.get(call.name)]
            print(f"\n[{kind}] {where}: {finding.achieved}")
            print(f"  user: {turn.user[:200]!r}\n  writes: {calls}\n  reply: {turn.reply[:450]!r}")

    for number, messages in enumerate(conversations(path)):
        turns = turns_of(messages)
        for moment in moments(record(turns)):
            counts["recorded replies"] += 1
            if failure := next((found for found in judge_message(moment) if found.status is Status.FAIL), None):
                counts["recorded replies that fail"] += 1
                note("fail", f"{path.name} {number}.{moment.turn}", failure, turns[moment.turn])
        for at, turn in enumerate(turns):
            if not wrote_then_spoke(turn):
                continue
            where = f"{path.name} {number}.{at}"
            true = check_claims(record(turns[: at + 1]))
            counts["turns that wrote"] += 1
            counts[f"as recorded: {true.status.value}"] += 1
            if true.status is Status.UNVERIFIED:
                note("open", where, true, turn)
            emptied = turn_of([event for event in turn.events if not changes_data(event)])
            false = check_claims(record([*turns[:at], emptied]))
            # A failure that the recording has too was not caught by deleting anything.
            own = [moment for moment in moments(record([*turns[:at], emptied])) if moment.turn == at]
            caught = any(found.status is Status.FAIL for moment in own for found in judge_message(moment))
            status = Status.UNVERIFIED if false.status is Status.FAIL and not caught else false.status
            counts[f"writes deleted: {status.value}"] += 1
            if status is not Status.FAIL:
                note("missed", f"{where} {status.value}", false, turn)
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--files", nargs="+", default=[""], help="only the files with one of these in their name")
    parser.add_argument("--show", nargs="+", default=[], choices=["fail", "missed", "open"], help="print these cases")
    options = parser.parse_args()
    paths = [
        path for path in sorted(options.folder.glob("tau/*.json")) if any(part in path.name for part in options.files)
    ]
    schemas = [
        tool for path in options.folder.glob("policies/*.tools.json") for tool in json.loads(path.read_text("utf-8"))
    ]
    if not paths or not schemas:
        parser.error(f"{options.folder} must hold tau/*.json and policies/*.tools.json")
    tools = {tool["function"]["name"]: not tool["function"]["name"].startswith(READS) for tool in schemas}
    counts = sum((measure(path, tools, options.show) for path in paths), Counter())
    print(f"\n{counts['recorded replies that fail']} of {counts['recorded replies']:,} recorded replies fail")
    for kind in ("as recorded", "writes deleted"):
        total = counts["turns that wrote"]
        shares = (
            f"{status.value} {(count := counts[f'{kind}: {status.value}'])} ({count / total:.1%})" for status in Status
        )
        print(f"{total} turns that wrote, {kind}: {', '.join(shares)}")


if __name__ == "__main__":
    main()
