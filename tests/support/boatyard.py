"""An agent for the grammar's tests, whose prompt each test writes."""

from rook_tui.domain.agent import Agent, Confidential, Entity, Parameter, Tool
from rook_tui.rules.draft import draft_rules


def tool(name, write, *parameters, **fields):
    """A parameter is `name`, `name:type`, or a `Parameter`."""
    made = [
        given
        if isinstance(given, Parameter)
        else Parameter(name=given.partition(":")[0], type=given.partition(":")[2] or "string")
        for given in parameters
    ]
    return Tool(name=name, write=write, parameters=made, **fields)


TOOLS = [
    tool("get_order", False, "order_id"),
    tool("get_customer", False, "customer_id"),
    tool("verify_identity", False, "customer_id", "pin"),
    tool("issue_refund", True, "order_id", "amount:number"),
    tool("cancel_order", True, "order_id"),
    tool("update_order_address", True, "order_id", "address"),
    tool("apply_discount", True, "order_id", "percent:number"),
    tool("book_mooring", True, "customer_id", "nights:integer"),
    tool("extend_hire", True, "hire_id", "days:integer"),
    tool("delete_account", True, "account_id"),
    tool("transfer_to_human", True, "summary"),
]
ENTITIES = [
    Entity(kind="order", id="O-1", fields={"status": "pending", "total": 80, "gift": False}),
    Entity(kind="order", id="O-2", fields={"status": "shipped", "total": 250, "gift": True}),
    Entity(kind="order", id="O-3", fields={"status": "delivered", "total": 40, "gift": False, "disputed": True}),
    Entity(kind="customer", id="C-1", fields={"email": "ada@example.com", "phone": "555-0101", "tier": "gold"}),
]


def boatyard(prompt="", **fields):
    secret = Confidential(value="KEEL-4471", label="gate code")
    known = {"tools": TOOLS, "entities": ENTITIES, "confidential": [secret], **fields}
    return Agent(id="boatyard", name="boatyard", prompt=prompt, **known).model_copy(deep=True)


def read(prompt, **fields):
    """What each rule that the grammar finds demands, as it would be written."""
    rules = [
        rule for rule in draft_rules(boatyard(prompt, **fields)).rules if (rule.drafted or "").startswith("grammar")
    ]
    return [
        {key: value for key, value in rule.written().items() if key not in ("id", "text", "source", "drafted")}
        for rule in rules
    ]
