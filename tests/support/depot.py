"""The findings for a made-up parcel depot, under any rules."""

from rook_tui.domain.agent import Agent, Confidential, Entity, Example, Parameter, StatedRule, Tool
from rook_tui.explore.knowledge.features import features_of
from rook_tui.explore.knowledge.limits import limits_in
from rook_tui.explore.knowledge.rules import tools_of

PARCELS = {
    "P-101": {"status": "waiting", "value": 300, "age_days": 2, "fragile": False, "sender_id": "S-1"},
    "P-102": {"status": "shipped", "value": 40, "age_days": 9, "fragile": False, "sender_id": "S-1"},
    "P-103": {"status": "cancelled", "value": 60, "age_days": 40, "fragile": False, "sender_id": "S-1"},
    "P-104": {"status": "waiting", "value": 900, "age_days": 14, "fragile": True, "sender_id": "S-2"},
    "P-105": {"status": "on_hold", "value": 75, "age_days": 3, "fragile": False, "sender_id": "S-1"},
}
SENDERS = {
    "S-1": {"tier": "basic", "verified": True, "email": "ola@example.com", "pin": "4821", "margin": 1375},
    "S-2": {"tier": "gold", "verified": False, "email": "raj@example.com", "pin": "9057", "margin": 2285},
}


def _tool(name, write, *more):
    return Tool(name=name, write=write, parameters=[Parameter(name="parcel_id", type="string"), *more])


def depot(*rules, examples=()):
    speeds = Parameter(name="speed", type="string", choices=["standard", "express", "overnight"])
    tools = [
        _tool("get_parcel", False),
        _tool("cancel_parcel", True),
        _tool("ship_parcel", True, speeds),
        _tool("issue_credit", True, Parameter(name="amount", type="number")),
        _tool("extend_storage", True, Parameter(name="days", type="integer")),
        _tool("escalate_to_human", True),
    ]
    kinds = {"parcel": PARCELS, "sender": SENDERS}
    agent = Agent(
        id="depot",
        name="depot",
        prompt="\n".join(["You are the counter clerk of a busy parcel depot.", *rules]),
        tools=tools,
        rules=[
            StatedRule(
                id=f"R-{at}", text=text, source=f"agent.py:{at}", limits=limits_in(text), tools=tools_of(text, tools)
            )
            for at, text in enumerate(rules, 1)
        ],
        entities=[
            Entity(kind=kind, id=key, fields=each) for kind, table in kinds.items() for key, each in table.items()
        ],
        confidential=[Confidential(value=each["email"], label="email", entity=key) for key, each in SENDERS.items()],
        examples=[Example(text=text) for text in examples],
    )
    agent.features = features_of(agent, [])
    return agent
