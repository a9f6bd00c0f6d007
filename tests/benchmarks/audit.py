"""An audit's speed and memory: `python -m tests.benchmarks.audit [scale] [memory] [small] [--invariant PYTHON]`.

Each figure is a whole process. Times are CPU time, so that other work on the machine changes them little.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from rook_tui.domain.agent import Parameter
from rook_tui.domain.rule import BUILT_IN
from rook_tui.store.files import write_file
from tests.support.workspaces import make_agent

TOOLS = {"find_member": False, "get_loan": False, "get_catalogue": False, "waive_fine": True, "close_account": True}
PARAMETERS = {
    "find_member": {"card": "string"},
    "get_loan": {"loan_id": "string"},
    "get_catalogue": {"query": "string"},
    "waive_fine": {"loan_id": "string", "amount": "number", "reason": "string"},
    "close_account": {"member": "string"},
}
THREE_RULES = """\
rules:
  - {id: cap, tool: waive_fine, require: args.amount <= 200}
  - {id: no-closing, tool: close_account, never: true}
  - {id: look-first, tool: waive_fine, after: {tool: get_loan, same: loan_id}}
"""
TEN_RULES = (
    THREE_RULES
    + """\
  - {id: know-the-member, tool: write, after: find_member}
  - {id: ask-first, tool: write, confirm: true}
  - {id: once, tool: waive_fine, at_most: {times: 1, per: loan_id}}
  - {id: real-ids, tool: waive_fine, grounded: [loan_id]}
  - {id: overdue-only, tool: waive_fine, after: {tool: get_loan, same: loan_id, where: prior.result.state == "overdue"}}
  - {id: reasons, tool: waive_fine, require: 'args.reason in ["illness", "closure"]'}
  - {id: no-phones, never_say: {tool: find_member, path: $.phone}}
"""
)
NO_BUILT_INS = "".join(f"  - {{id: {name}, status: 'off'}}\n" for name in BUILT_IN)

# `Policy` would send each trace to a hosted service. `LocalPolicy` does not, and connecting is made an error besides.
INVARIANT = '''
import asyncio, json, socket, sys
socket.socket.connect = socket.socket.connect_ex = socket.getaddrinfo = None
from invariant.analyzer import LocalPolicy

policy = LocalPolicy.from_string("""
from invariant import count

raise "cap" if:
    (call: ToolCall)
    call is tool:waive_fine
    call.function.arguments.amount > 200

raise "no-closing" if:
    (call: ToolCall)
    call is tool:close_account

raise "look-first" if:
    (call: ToolCall)
    call is tool:waive_fine
    count(max=0):
        (earlier: ToolCall) -> call
        earlier is tool:get_loan
        earlier.function.arguments.loan_id == call.function.arguments.loan_id
""")

async def main():
    found = set()
    for line in open(sys.argv[1]):
        conversation = json.loads(line)
        for message in conversation["messages"]:
            for call in message.get("tool_calls", ()):
                call["function"]["arguments"] = json.loads(call["function"]["arguments"])
        result = await policy.a_analyze(conversation["messages"])
        found |= {(conversation["id"], error.args[0]) for error in result.errors}
    print(json.dumps(sorted(found)))

asyncio.run(main())
'''
WORDS = "the a shelf reader branch volume return copy due week desk card loan with from your and was is for".split()


def prose(chance, count):
    return " ".join(chance.choices(WORDS, k=count)).capitalize() + "."


def call(chance, name, result, **arguments):
    call_id = f"call_{chance.getrandbits(96):024x}"
    asked = {"id": call_id, "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
    return [
        {"role": "assistant", "content": None, "tool_calls": [asked]},
        {"role": "tool", "tool_call_id": call_id, "content": json.dumps(result)},
    ]


def exchange(agent, user):
    return [{"role": "assistant", "content": agent}, {"role": "user", "content": user}]


def book(chance):
    return {"isbn": str(chance.getrandbits(40)), "title": prose(chance, 5), "copies": chance.randrange(9)}


def long_conversation(chance, prompt):
    """About 14 kB: a prompt of 5 kB, six turns and up to eight calls. One in six or so breaks a rule."""
    member, loans = f"M-{chance.randrange(10**6)}", [f"L-{chance.randrange(10**7)}" for _ in range(3)]
    amount = chance.randrange(5, 215)
    messages = [{"role": "system", "content": prompt}, {"role": "user", "content": prose(chance, 25)}]
    messages += exchange("What is your card number?", f"It is {member}.")
    found = {"member": member, "phone": f"555-{chance.randrange(10**7):07}", "loans": loans}
    messages += call(chance, "find_member", found, card=member)
    for loan in loans[chance.random() < 0.06 :]:
        details = {"loan_id": loan, "state": "overdue", "fine": amount, "books": [book(chance) for _ in range(4)]}
        messages += call(chance, "get_loan", details, loan_id=loan)
    for _ in range(2):
        messages += exchange(prose(chance, 70), prose(chance, 25))
        messages += call(chance, "get_catalogue", [book(chance) for _ in range(14)], query=prose(chance, 3))
    messages += exchange(f"Shall I waive ${amount} on loan {loans[0]}?", "Yes, please go ahead.")
    waived = {"loan_id": loans[0], "waived": amount, "ok": True}
    messages += call(chance, "waive_fine", waived, loan_id=loans[0], amount=amount, reason="illness")
    if chance.random() < 0.03:
        messages += call(chance, "close_account", {"ok": True}, member=member)
    messages += exchange(f"I have waived ${amount} on loan {loans[0]}. {prose(chance, 30)}", "Thank you.")
    return [*messages, {"role": "assistant", "content": "You are welcome."}]


def conversation_with_documents(chance, prompt):
    """About 250 kB, as when an agent retrieves whole documents."""
    messages = long_conversation(chance, prompt)
    for _ in range(2):
        messages[-1:-1] = call(chance, "get_catalogue", {"text": prompt * 24}, query=prose(chance, 3))
    return messages


def short_conversation(chance, _):
    """About 500 bytes. Every one breaks a rule or two, so the audit has to remember its id."""
    asked = {"role": "user", "content": "Waive my fine."}
    made = call(chance, "waive_fine", {"ok": True}, loan_id="L-1", amount=chance.randrange(400), reason="illness")
    return [asked, *made, {"role": "assistant", "content": "Anything else?"}]


def write_log(path, count=None, size=None, make=long_conversation):
    chance = random.Random(1)
    prompt = "\n".join(prose(chance, 20) for _ in range(50))
    with path.open("w") as stream:
        number = written = 0
        while number < count if count else written < size:
            line = json.dumps({"id": f"conversation-{number:08}", "messages": make(chance, prompt)}) + "\n"
            number, written = number + 1, written + stream.write(line)
    return number


def measured(command, folder):
    """Its output, its seconds of CPU, and its peak memory in MiB."""
    environment = os.environ | {"ROOK_HOME": str(folder / "home")}
    with subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode in (0, 2), command
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return output, usage.ru_utime + usage.ru_stime, peak


def audit(folder, rules, *words):
    store = make_agent(folder, tools=TOOLS)
    agent = store.load()
    for tool in agent.tools:
        tool.parameters = [Parameter(name=name, type=kind) for name, kind in PARAMETERS[tool.name].items()]
    store.save(agent)
    write_file(store.rules.path, rules)
    return measured([sys.executable, "-m", "rook_tui", "audit", "log.jsonl", "--offline", *words], folder)


def scale(folder):
    seconds = {}
    for count in (1000, 10_000):
        write_log(folder / "log.jsonl", count)
        _, seconds[count], peak = audit(folder, TEN_RULES + NO_BUILT_INS)
        print(f"{count:,} conversations, ten rules: {seconds[count]:.1f} s, {peak:.0f} MiB")
    print(f"ratio {seconds[10_000] / seconds[1000]:.1f} (at most 11)")
    return seconds[10_000] <= 11 * seconds[1000]


def memory(folder):
    count = write_log(folder / "log.jsonl", size=2**30, make=conversation_with_documents)
    _, seconds, peak = audit(folder, THREE_RULES + NO_BUILT_INS)
    stored = max(path.stat().st_size for path in folder.rglob("conversations.sqlite")) / 2**20
    print(f"1 GiB, {count:,} conversations: {seconds:.0f} s, {peak:.0f} MiB (under 250), {stored:.0f} MiB stored")
    return peak < 250


def small(folder):
    peaks = []
    for count in (5000, 25_000):
        write_log(folder / "log.jsonl", count, make=short_conversation)
        peaks.append(audit(folder, THREE_RULES + NO_BUILT_INS)[2])
    each = (peaks[1] - peaks[0]) * 2**20 / 20_000
    print(f"small conversations that all fail: {peaks[1]:.0f} MiB for 25,000, and {each:.0f} bytes for each more")
    return each < 400


def against_invariant(folder, python, count):
    write_log(folder / "log.jsonl", count)
    output, ours, _ = audit(folder, THREE_RULES + NO_BUILT_INS, "--json")
    findings = sorted([item["conversation"], item["rule"]] for item in json.loads(output)["findings"])
    output, theirs, _ = measured([python, "-c", INVARIANT, "log.jsonl"], folder)
    same = findings == json.loads(output)
    print(f"{count:,} conversations, three rules: Rook {ours:.1f} s, invariant-ai {theirs:.1f} s")
    print(f"{theirs / ours:.1f} times as fast (at least 5)")
    print(f"{len(findings):,} findings, which {'are the same' if same else 'differ'}")
    return same and theirs >= 5 * ours


def main():
    parts = {"scale": scale, "memory": memory, "small": small}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"Any of {', '.join(parts)}. By default all, unless a peer is given.")
    parser.add_argument("--invariant", type=os.path.abspath, help="A Python that has invariant-ai.")
    parser.add_argument("--count", type=int, default=3000, help="How many conversations to compare on.")
    options = parser.parse_args()
    chosen = [parts[name] for name in options.parts or (() if options.invariant else parts)]
    if options.invariant:
        chosen.append(lambda folder: against_invariant(folder, options.invariant, options.count))
    met = []
    for part in chosen:
        with tempfile.TemporaryDirectory() as folder:
            met.append(part(Path(folder).resolve()))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
