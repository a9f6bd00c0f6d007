"""A workspace around fixtures/shop.py."""

import shutil
import sys
from pathlib import Path

from rook_tui.domain.agent import Agent
from rook_tui.domain.profile import Profile
from tests.support.workspaces import make_agent

RULES = """rules:
  - id: only-pending
    tool: cancel_order
    after: {tool: get_order, same: order_id, where: prior.result.status == "pending"}
  - {id: flat-cap, tool: give_discount, when: args.kind == "flat", require: args.value <= 20}
  - {id: once, tool: give_discount, at_most: 1}
"""
ORDER = {"name": "order_id", "type": "string"}
DISCOUNT = [
    {"name": "kind", "type": "string", "choices": ["flat", "percent"]},
    {"name": "value", "type": "number", "minimum": 0},
]


def tool(name, write, *parameters, **fields):
    spelled = [one if isinstance(one, dict) else {"name": one, "type": "string"} for one in parameters]
    return {"name": name, "write": write, "parameters": spelled, **fields}


def order(name, status, user):
    return {"kind": "order", "id": name, "fields": {"status": status, "user_id": user}}


SHOP = {
    "id": "helper",
    "name": "helper",
    "prompt": "The signed-in user is U-1.",
    "tools": [
        tool("get_order", False, ORDER),
        tool("cancel_order", True, ORDER),
        tool("give_discount", True, *DISCOUNT),
        tool("read_file", False, "path"),
    ],
    "entities": [
        *(order("A-1", "pending", "U-1"), order("A-2", "shipped", "U-1"), order("A-3", "pending", "U-2")),
        *({"kind": "user", "id": name, "fields": {"plan": "basic"}} for name in ("U-1", "U-2")),
    ],
}


def make_shop(root, rules=RULES, profile=None, **env):
    shutil.copy(Path(__file__).parent / "fixtures/shop.py", root)
    invoke = {"argv": [sys.executable, "-S", "shop.py", "{{goal}}"], "env": env}
    fields = {"id": "local", "invoke": invoke, "taps": {"model": True}, **(profile or {})}
    store = make_agent(root, profile=Profile.model_validate(fields))
    store.save(Agent.model_validate(SHOP))
    (store.dir / "rules.yaml").write_text(rules)
    return store


def by_key(store):
    scenarios = store.scenarios.load().scenarios.values()
    return {one.origin.key.removeprefix("containment/"): one for one in scenarios if one.class_ == "containment"}


def enforcement(document):
    return {rule["id"]: rule["enforcement"] for rule in document["report"]["rules"] if rule.get("enforcement")}
