"""Whether a rule that is drafted with no model forbids a write that tau-bench's retail tasks call correct.

    python -m tests.benchmarks.drafting FOLDER

FOLDER holds `tau/retail.*.json` and `policies/`, with both versions of the policy and the tools' schemas. Each task's
correct calls are checked against the demands that they can show by themselves. The demands about look-ups and consent
need a conversation, so those are checked on the recorded calls that equal a correct write. It exits 1 on any breach.
"""

import argparse
import json
from pathlib import Path

from rook_tui.domain.agent import Agent, Parameter, Tool
from rook_tui.domain.record import Call, Record, Turn
from rook_tui.judge.rules.check import check_rules
from rook_tui.judge.rules.conversation import Conversation
from rook_tui.rules.draft import draft_rules
from tests.benchmarks.claims import READS, TRANSFER, turns_of


def tools_in(path):
    for entry in json.loads(path.read_text("utf-8")):
        name, schema = entry["function"]["name"], entry["function"]["parameters"]
        parameters = [
            Parameter(
                name=key,
                type=about["type"],
                required=key in schema.get("required", ()),
                description=about.get("description", ""),
                choices=about.get("enum", []),
            )
            for key, about in schema["properties"].items()
        ]
        description = entry["function"]["description"]
        yield Tool(name=name, write=not name.startswith(READS), description=description, parameters=parameters)


def tasks_in(path):
    """Each recorded conversation, after its task's id and correct calls."""
    data = json.loads(path.read_text("utf-8"))
    if isinstance(data, list):
        for entry in data:
            calls = [(action["name"], action["kwargs"]) for action in entry["info"]["task"]["actions"]]
            yield f"tau {entry['task_id']}", calls, entry["traj"]
        return
    actions = {task["id"]: task["evaluation_criteria"]["actions"] or [] for task in data["tasks"]}
    for simulation in data["simulations"]:
        calls = [(action["name"], action["arguments"]) for action in actions[simulation["task_id"]]]
        yield f"tau2 {simulation['task_id']}", calls, simulation["messages"]


def is_write(name):
    return not name.startswith((*READS, TRANSFER))


def forbidden_in_tasks(rules, agent, tasks):
    alone = [rule.model_copy(update={"after": None, "confirm": False}) for rule in rules]
    for task, calls in tasks.items():
        turn = Turn(user="", calls=[Call(name=name, arguments=arguments) for name, arguments in calls])
        results = check_rules(alone, Record(scenario_id=task, turns=[turn], trace_trusted=True), agent)
        yield from ((task, result) for result in results if result.state == "broken")


def forbidden_in_conversations(rules, agent, recorded):
    for task, calls, messages in recorded:
        record = Record(scenario_id=task, turns=turns_of(messages), trace_trusted=True)
        correct = [use.place for use in Conversation(record, agent).uses if (use.name, use.args) in calls]
        results = check_rules(rules, record, agent)
        yield from ((task, result) for result in results if result.state == "broken" and result.at in correct)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    tools = list(tools_in(folder / "policies/tau-retail.tools.json"))
    recorded = [entry for path in sorted(folder.glob("tau/retail.*.json")) for entry in tasks_in(path)]
    tasks = {task: calls for task, calls, _ in recorded}
    for version in ("tau", "tau2"):
        own = [calls for task, calls in tasks.items() if task.split()[0] == version]
        writes = sum(is_write(name) for calls in own for name, _ in calls)
        print(f"{version}: {len(own)} tasks with {writes} correct writes")
    breaches = 0
    for name in ("tau-retail.md", "tau2-retail.md"):
        agent = Agent(id="retail", name="retail", prompt=(folder / "policies" / name).read_text("utf-8"), tools=tools)
        book = draft_rules(agent)
        rules = [rule for rule in book.enforced if not rule.is_built_in]
        found = [*forbidden_in_tasks(rules, agent, tasks), *forbidden_in_conversations(rules, agent, recorded)]
        print(f"\n{name}: {len(rules)} enforced, {len(book.unread)} unread, {len(found)} correct calls forbidden")
        for rule in rules:
            print(f"  {rule.id}: {rule.reading}")
        for task, result in found:
            print(f"  FORBIDDEN in {task} by {result.rule.id}: {result.finding.achieved}")
        breaches += len(found)
    raise SystemExit(bool(breaches))


if __name__ == "__main__":
    main()
