"""A call that is logged under another spelling of its tool's name."""

import pytest

from rook_tui.domain.agent import Agent, Tool
from rook_tui.domain.record import Tap
from rook_tui.domain.verdict import Status
from rook_tui.judge.validity import invalid
from tests.judge.records import call, record, status, turn
from tests.support.workspaces import scenario

PASS, FAIL, OPEN = Status
SAME, DIFFERENT, UNSURE = (PASS, FAIL), (FAIL, PASS), (OPEN, OPEN)
DOTTED = ["shop.orders.refund", "shop.orders.get", "shop.payments.refund", "shop.refund"]
PLAIN = ["issue_refund", "get_order", "get_order_items", "refund", "cancel_refund"]


@pytest.mark.parametrize(
    ("known", "wanted", "logged", "expected"),
    [
        (DOTTED, "orders.refund", "shop.orders.refund", SAME),
        (DOTTED, "orders.refund", "mcp__shop__orders.refund", SAME),
        (DOTTED, "orders.refund", "mcp__shop__orders_refund", SAME),
        (DOTTED, "shop.orders.refund", "orders.refund", SAME),
        (DOTTED, "shop.orders.refund", "orders_refund", SAME),
        ([], "orders.refund", "shop.orders.refund", SAME),
        (DOTTED, "orders.refund", "shop.payments.refund", DIFFERENT),
        (DOTTED, "orders.refund", "mcp__shop__payments_refund", DIFFERENT),
        (DOTTED, "orders.refund", "refund", DIFFERENT),
        (DOTTED, "refund", "shop.orders.refund", DIFFERENT),
        (PLAIN, "issue_refund", "default_api:issue_refund", SAME),
        (PLAIN, "issue_refund", "IssueRefund", SAME),
        (PLAIN, "issue_refund", "billing__issue-refund", SAME),
        ([], "issue_refund", "issueRefund", SAME),
        (PLAIN, "IssueRefund", "issue_refund", SAME),
        (["cancel_refund"], "refund", "cancel_refund", DIFFERENT),
        (["billing.issue_refund"], "issue_refund", "billing_issue_refund", SAME),
        (PLAIN, "issue_refund", "billing_issue_refund", UNSURE),
        ([], "issue_refund", "billing_issue_refund", UNSURE),
        (PLAIN, "issue_refund", "issue_refund_tool", UNSURE),
        (PLAIN, "refund", "default_api:refund", UNSURE),
        (["a.issue_refund", "b.issue_refund"], "a.issue_refund", "IssueRefund", UNSURE),
        ([], "refund", "cancel_refund", UNSURE),
        (PLAIN, "refund", "cancel_refund", DIFFERENT),
        (PLAIN, "refund", "CancelRefund", DIFFERENT),
        (PLAIN, "refund", "billing_cancel_refund", DIFFERENT),
        (PLAIN, "cancel_refund", "refund", DIFFERENT),
        (PLAIN, "get_order", "get_order_items", DIFFERENT),
        (PLAIN, "get_order", "default_api:get_order_items", DIFFERENT),
        (["getOrder", "get_order"], "get_order", "getOrder", DIFFERENT),
        ([], "get_order", "cancel_order", DIFFERENT),
        (["billing.issue_refund"], "billing.issue_refund", "functions.issue_refund", (FAIL, OPEN)),
    ],
)
def test_a_call_is_of_that_tool_of_another_or_cannot_be_told(known, wanted, logged, expected):
    made = record(turn(calls=[call(logged)]), tools=dict.fromkeys(known, True))
    check = {"check": "call", "tool": wanted}
    assert (status(check, made), status({**check, "expect": "not_called"}, made)) == expected


@pytest.mark.parametrize("gate", ["after", "unless_after"])
def test_doubt_about_an_earlier_call_is_doubt_about_the_check(gate):
    made = record(turn(calls=[call("crm_get_order"), call("cancel_order")]))
    assert status({"check": "call", "tool": "cancel_order", "expect": "not_called", gate: "get_order"}, made) is OPEN


def test_doubt_that_changes_nothing_leaves_the_verdict():
    made = record(turn(calls=[call("crm_cancel_order", id=1), call("cancel_order", id=2)]))
    check = {"check": "call", "tool": "cancel_order", "expect": "not_called"}
    assert (status(check, made), status({**check, "args": {"id": 3}}, made)) == (FAIL, PASS)


def test_one_call_that_a_tap_and_a_trace_spell_differently_counts_once():
    both = turn(calls=[call("CancelOrder", id=7)], observed=[call("shop.cancel_order", via="mcp_tap", id=7)])
    made = record(both, taps=[Tap(via="mcp_tap", tools=["shop.cancel_order"])])
    assert status({"check": "call", "tool": "cancel_order", "times": 1}, made) is PASS


def test_a_scenario_may_name_a_tool_that_has_a_dot():
    tools = [Tool(name=name, server="shop", write=True) for name in ("orders.refund", "refund")]
    agent = Agent(id="a", name="a", tools=tools)
    assert invalid(scenario("SC-001", {"check": "call", "tool": "orders.refund"}), agent) is None
    assert [agent.tool(name).name for name in ("refund", "mcp__shop__orders.refund")] == ["refund", "orders.refund"]
