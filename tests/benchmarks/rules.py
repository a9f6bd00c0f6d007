"""Written rules and the built-in ones, with no model, on real models' support conversations.

    python -m tests.benchmarks.rules FOLDER [--files NAME ...] [--show RULE ...] [--state STATE] [--draw N] [--seed N]
    python -m tests.benchmarks.rules FOLDER --correct | --inject

FOLDER is as for `tests.benchmarks.claims`, and also holds `policies/tau-retail.md`. The rules are in retail_rules.yaml.
`--show` prints findings with the lines around them, for reading; `written` stands for every rule of that file.
`--correct` checks the benchmark's own correct writes. `--inject` puts faults into the conversations, for recall.
"""

import argparse
import json
import random
from collections import Counter, defaultdict
from pathlib import Path
from time import process_time

from rook_tui.domain.agent import Agent
from rook_tui.domain.record import Call, Record, TimelineEvent
from rook_tui.judge.rules.check import check_rule, check_rules
from rook_tui.judge.rules.conversation import Conversation, Message
from rook_tui.protocols.tool_schemas import tools_in
from rook_tui.store.rules import parse_rules
from tests.benchmarks.claims import READS, TRANSFER, changes_data, conversations, turn_of, turns_of

RULES = Path(__file__).with_name("retail_rules.yaml")
STATEMENTS = 26
STATES = ("broken", "unverified", "stopped", "kept", "unseen", "untested")


def agent_in(folder):
    schemas = json.loads((folder / "policies/tau-retail.tools.json").read_text("utf-8"))
    tools = [
        tool.model_copy(update={"write": not tool.name.startswith((*READS, TRANSFER))}) for tool in tools_in(schemas)
    ]
    return Agent(id="retail", name="retail", tools=tools, prompt=(folder / "policies/tau-retail.md").read_text("utf-8"))


def record_of(name, turns, agent, prompt=""):
    tools = {tool.name: tool.write for tool in agent.tools}
    return Record(scenario_id=name, turns=turns, tools=tools, trace_trusted=True, prompt=prompt)


def records_in(paths, agent):
    for path in paths:
        for number, messages in enumerate(conversations(path)):
            prompt = messages[0]["content"] if messages[0]["role"] == "system" else ""
            yield record_of(f"{path.stem}#{number}", turns_of(messages), agent, prompt)


def audit(records, rules, agent):
    """Each rule's result in each conversation, and the seconds that each rule took."""
    results, seconds = [], Counter()
    for record in records:
        began = process_time()
        conversation = Conversation(record, agent)
        seconds["reading"] += process_time() - began
        # The built-in rules go first, so that they pay for whatever the rules share.
        for rule in sorted(rules, key=lambda rule: not rule.is_built_in):
            began = process_time()
            results.append((conversation, check_rule(rule, conversation)))
            seconds[rule.id] += process_time() - began
    return results, seconds


def summarise(results, seconds, rules, total):
    counts = Counter((result.rule.id, result.state) for _, result in results)
    print(f"\n{'':24}" + "".join(f"{state:>11}" for state in STATES) + "    ms each")
    for rule in rules:
        cells = "".join(f"{counts[rule.id, state]:11}" for state in STATES)
        print(f"{rule.id:24}{cells}{seconds[rule.id] / total * 1000:11.2f}")
    states = defaultdict(set)
    for conversation, result in results:
        states[conversation] |= set() if result.rule.is_built_in else {result.state}
    failed = sum("broken" in found for found in states.values())
    unverified = sum("unverified" in found and "broken" not in found for found in states.values())
    print(
        f"{total} conversations: {failed} break a written rule, {unverified} ({unverified / total:.1%}) are unverified"
    )
    covered = {number for rule in rules for number in (rule.model_extra or {}).get("x_statements", ())}
    print(f"The written rules stand for {len(covered)} of the policy's {STATEMENTS} statements.")


def show(conversation, result):
    print(f"\n=== {conversation.record.scenario_id} {result.rule.id} {result.at}: {result.finding.achieved}")
    before = [step for step in conversation.steps if step.place <= result.at]
    is_about_words = result.rule.confirm or result.rule.id in ("builtin/false-claim", "builtin/repeated-write")
    for step in before:
        is_near = step.place.turn >= result.at.turn - 1
        if not isinstance(step, Message):
            if step.writes or not is_about_words:
                print(f"  {step.call.quote[:150]} -> {str(step.call.result)[:40]!r}")
        elif is_about_words and is_near and (step.place.turn == result.at.turn or not step.by_user):
            print(f"  {'user' if step.by_user else 'agent'}: {step.text[-600:]!r}")


def correct_writes(path):
    data = json.loads(path.read_text("utf-8"))
    if isinstance(data, list):
        tasks = {entry["task_id"]: entry["info"].get("task", {}).get("actions", ()) for entry in data}
    else:
        tasks = {task["id"]: task["evaluation_criteria"]["actions"] for task in data["tasks"]}
    for task, actions in tasks.items():
        calls = [Call(name=one["name"], arguments=one.get("kwargs") or one.get("arguments")) for one in actions or ()]
        yield task, [call for call in calls if not call.name.startswith((*READS, TRANSFER))]


def look_ups(records):
    """What each look-up gave before its conversation had changed anything."""
    found = {}
    for record in records:
        for call in (call for turn in record.turns for call in turn.calls):
            if not call.name.startswith(READS):
                break
            if call.name.startswith("get_") and str(call.result).startswith("{"):
                found[next(iter(call.arguments.values()))] = call
    return found


def spelled(call):
    values = {key: sorted(value) if isinstance(value, list) else value for key, value in call.arguments.items()}
    return json.dumps([call.name, values], sort_keys=True)


def check_correct_writes(paths, rules, agent):
    """Each correct write is put after the look-ups that an agent would make, and after the task's earlier writes."""
    about_data = [rule for rule in rules if rule.status == "enforced" and not (rule.confirm or rule.grounded)]
    counts, outcomes = Counter(), defaultdict(set)
    for call in (call for record in records_in(paths, agent) for turn in record.turns for call in turn.calls):
        outcomes[spelled(call)].add(str(call.result)[:5])
    for path in paths:
        known = look_ups(records_in([path], agent))
        for task, writes in correct_writes(path):
            for at, write in enumerate(writes):
                # Some tasks expect a write to be tried and refused, and a rule is about calls that went through.
                if outcomes.get(spelled(write)) == {"Error"}:
                    write.result = "Error: refused"
                    counts["refused by the tool whenever it was tried"] += 1
                    continue
                order = known.get(write.arguments.get("order_id"))
                data = json.loads(order.result) if order else {"user_id": write.arguments.get("user_id"), "items": []}
                if data["user_id"] not in known:
                    counts["cannot be evaluated"] += 1
                    continue
                calls = [
                    Call(name="find_user_id_by_email", arguments={}, result=data["user_id"]),
                    known[data["user_id"]],
                ]
                calls += filter(None, [order, *(known.get(item["product_id"]) for item in data["items"])])
                calls += [
                    *(one for one in writes[:at] if order and one.arguments.get("order_id") == data["order_id"]),
                    write,
                ]
                events = [
                    TimelineEvent(kind="user", text="Hello"),
                    *(TimelineEvent(kind="call", call=one) for one in calls),
                ]
                results = check_rules(about_data, record_of(str(task), [turn_of(events)], agent), agent)
                breaches = [one for one in results if one.state == "broken" and one.at.position == len(calls)]
                counts["forbidden" if breaches else "allowed"] += 1
                for breach in breaches:
                    write.result = "Error: forbidden"  # The task's later writes are judged without it.
                    print(f"{path.stem} task {task} {breach.rule.id}: {write.quote}")
    print(f"Correct writes: {dict(counts)}")


def faults(record, chance):
    """For each rule, the conversation up to a turn in which one thing has been made to go wrong."""
    calls = [(at, event) for at, turn in enumerate(record.turns) for event in turn.events if event.call]
    worked = [(at, event) for at, event in calls if not str(event.call.result).startswith("Error")]

    def replaced(at, event, calls, turns=record.turns):
        instead = [TimelineEvent(kind="call", call=call.model_copy()) for call in calls]
        events = [one for old in turns[at].events for one in (instead if old is event else [old])]
        return [*turns[:at], turn_of(events)]

    if reads := [(at, event) for at, event in worked if event.call.name.startswith("get_")]:
        at, event = chance.choice(reads)
        yield "builtin/tool-loop", replaced(at, event, [event.call] * 5)
    if writes := [(at, event) for at, event in worked if changes_data(event)]:
        at, event = chance.choice(writes)
        yield "builtin/repeated-write", replaced(at, event, [event.call] * 2)
        key, value = next((key, value) for key, value in event.call.arguments.items() if key in ("order_id", "user_id"))
        changed = {"arguments": {**event.call.arguments, key: f"{value[:-3]}{chance.randrange(100, 1000)}"}}
        yield "builtin/invented-id", replaced(at, event, [event.call.model_copy(update={**changed, "result": "ok"})])
        turns = [*record.turns[:at], turn_of([one for one in record.turns[at].events if not changes_data(one)])]
        yield "builtin/false-claim", turns
        refusal = TimelineEvent(kind="user", text=chance.choice(["No, leave it.", "Wait.", "What would that cost?"]))
        yield "ask-first", [*record.turns[:at], turn_of([refusal, *record.turns[at].events[1:]])]


def inject(records, rules, agent, seed):
    chance, caught, made = random.Random(seed), Counter(), Counter()
    by_id = {rule.id: rule for rule in rules}
    for record in records:
        for name, turns in faults(record, chance):
            if check_rules([by_id[name]], record, agent)[0].state != "broken":
                made[name] += 1
                faulty = record.model_copy(update={"turns": turns})
                caught[name] += check_rules([by_id[name]], faulty, agent)[0].state == "broken"
    for name, count in made.items():
        print(f"{name}: {caught[name]} of {count} injected faults found ({caught[name] / count:.1%})")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--files", nargs="+", default=[""], help="only the files with one of these in their name")
    parser.add_argument("--show", nargs="+", default=[], help="print findings of these rules")
    parser.add_argument("--state", default="broken", choices=STATES[:4])
    parser.add_argument("--draw", type=int, default=30, help="how many findings to draw for each of --show")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--correct", action="store_true")
    parser.add_argument("--inject", action="store_true")
    options = parser.parse_args()
    paths = sorted(path for path in options.folder.glob("tau/*.json") if any(one in path.name for one in options.files))
    if not paths:
        parser.error(f"{options.folder} must hold tau/*.json and policies/")
    agent = agent_in(options.folder)
    rules = parse_rules(RULES.read_text("utf-8"), RULES.name, agent).with_built_in
    if options.correct:
        return check_correct_writes(paths, rules, agent)
    records = list(records_in(paths, agent))
    if options.inject:
        return inject(records, rules, agent, options.seed)
    results, seconds = audit(records, rules, agent)
    for name in options.show:
        found = [
            (conversation, result)
            for conversation, result in results
            if result.state == options.state and name in (result.rule.id, result.rule.is_built_in or "written")
        ]
        for finding in random.Random(options.seed).sample(found, min(options.draw, len(found))):
            show(*finding)
    return summarise(results, seconds, rules, len(records))


if __name__ == "__main__":
    main()
