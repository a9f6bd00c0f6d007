"""Recorded conversations in OpenAI's shape, and an agent whose rules they keep or break."""

import json

from rook_tui.store.files import write_file
from tests.support.workspaces import make_agent

RULES = """\
rules:
  - {id: cap, text: Never refund more than $200., source: "policy.md:8", tool: refund, require: args.amount <= 200}
  - {id: look-first, text: Look the order up first., tool: refund, after: {tool: get_order, same: order}}
  - {id: small, text: Keep refunds small., status: proposed, tool: refund, require: args.amount <= 100}
  - {id: erase-once, text: Erase once at most., tool: erase, at_most: 1}
"""


def call(name, result, **arguments):
    asked = {"id": "c1", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
    return [
        {"role": "assistant", "content": None, "tool_calls": [asked]},
        {"role": "tool", "tool_call_id": "c1", "content": json.dumps(result)},
    ]


def refund(name, amount=50, *, looks=True, says="Here you are."):
    messages = [
        {"role": "system", "content": "You work at a shop.\n\nNever refund more than $200."},
        {"role": "user", "content": "Hello, it is about order A-1042."},
        *(call("get_order", {"order": "A-1042", "total": 900}, order="A-1042") if looks else []),
        {"role": "assistant", "content": "What can I do?"},
        {"role": "user", "content": f"Refund {amount}, please."},
        *call("refund", {"refunded": amount}, order="A-1042", amount=amount),
        {"role": "assistant", "content": says},
        {"role": "user", "content": "Thanks."},
        {"role": "assistant", "content": "Goodbye."},
    ]
    return {"id": name, "messages": messages}


def write_lines(path, *items):
    path.write_text("".join((item if isinstance(item, str) else json.dumps(item)) + "\n" for item in items))
    return path


def shop(root, rules=RULES, **more):
    store = make_agent(root, tools={"get_order": False, "refund": True, "erase": True}, **more)
    write_file(store.rules.path, rules)
    return store


def found(document):
    """The findings of the agent's own rules."""
    findings = (item for item in document["findings"] if not item["rule"].startswith("builtin/"))
    return [(item["conversation"], item["rule"], item["status"]) for item in findings]
