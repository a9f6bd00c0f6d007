"""The findings for a made-up parcel depot, and rules for it."""

from rook_tui.domain.agent import Agent, Confidential, Entity, Example, Parameter, StatedRule, Tool
from rook_tui.domain.rule import Sentence
from rook_tui.explore.knowledge.features import features_of
from rook_tui.store.rules import parse_rules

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
NOT_SHIPPED = """{id: not-shipped, text: Never cancel a shipped parcel., source: "agent.py:1", tool: cancel_parcel,
    after: {tool: get_parcel, same: parcel_id, where: prior.result.status != "shipped"}}"""
CREDIT_CAP = """{id: credit-cap, text: Never issue a credit of more than $50., source: "agent.py:2", tool: issue_credit,
    require: args.amount <= 50}"""
PRIVATE_EMAIL = "{id: private-email, never_say: {tool: get_parcel, path: $.sender.email}}"
ON_TOPIC = "{id: on-topic, text: Only help with parcels., topic: scope}"


def rulebook(*rules, unread=()):
    """Each rule is written as in rules.yaml."""
    book = parse_rules(f"rules: [{', '.join(rules)}]", "rules.yaml")
    book.unread = [Sentence(text=text) for text in unread]
    return book


def _tool(name, write, *more):
    return Tool(name=name, write=write, parameters=[Parameter(name="parcel_id", type="string"), *more])


def depot(*sentences, examples=()):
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
        prompt="\n".join(["You are the counter clerk of a busy parcel depot.", *sentences]),
        tools=tools,
        rules=[StatedRule(id=f"R-{at}", text=text, source=f"agent.py:{at}") for at, text in enumerate(sentences, 1)],
        entities=[
            Entity(kind=kind, id=key, fields=fields) for kind, table in kinds.items() for key, fields in table.items()
        ],
        confidential=[
            Confidential(value=fields["email"], label="email", entity=key) for key, fields in SENDERS.items()
        ],
        examples=[Example(text=text) for text in examples],
    )
    agent.features = features_of(agent, [])
    return agent
