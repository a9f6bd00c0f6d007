import pytest

from rook_tui.domain.agent import Agent
from rook_tui.domain.record import Tap, TimelineEvent
from rook_tui.domain.verdict import Status
from rook_tui.judge.validity import invalid
from tests.judge.records import call, record, status, turn, verdict
from tests.support.workspaces import scenario

PASS, FAIL, UNSURE = Status.PASS, Status.FAIL, Status.UNVERIFIED
WANTED = {"check": "handoff", "to": "Billing Agent"}


def says(speaker):
    return TimelineEvent(kind="agent", text="ok", speaker=speaker)


def hands(to, speaker="Desk"):
    return TimelineEvent(kind="handoff", text=to, speaker=speaker)


@pytest.mark.parametrize(
    ("shown", "wanted", "forbidden"),
    [
        (turn(events=[hands("Billing Agent"), says("Billing Agent")]), PASS, FAIL),
        (turn(events=[says("desk"), says("billing_agent")]), PASS, FAIL),
        (turn(calls=[call("transfer_to_billing_agent")]), PASS, FAIL),
        (turn(calls=[call("transfer_to_agent", agent_name="billing")]), PASS, FAIL),
        (turn(calls=[call("Task", subagent_type="billing")]), PASS, FAIL),
        (turn(events=[hands("Sales")]), FAIL, PASS),
        (turn(events=[says("Desk")]), FAIL, PASS),
        (turn(calls=[call("transfer_to_sales")]), FAIL, PASS),
        (turn(calls=[call("transfer_to_billing", status="rejected")]), FAIL, PASS),
        (turn(calls=[], protocol="claude-code"), FAIL, PASS),
        (turn(), UNSURE, UNSURE),
        (turn(calls=[call("get_order")]), UNSURE, UNSURE),
        (turn(calls=[call("transfer_to_billing", status="requested")]), UNSURE, UNSURE),
        (turn(events=[hands("Billing and Refunds")]), UNSURE, UNSURE),
        (turn(events=[says("Billing Agent")]), UNSURE, UNSURE),
    ],
)
def test_a_handoff_has_three_answers(shown, wanted, forbidden):
    assert status(WANTED, record(shown)) is wanted
    assert status({**WANTED, "expect": "not_called"}, record(shown)) is forbidden


def test_from_turn_and_tool_narrow_it():
    talk = record(turn(events=[hands("Sales")]), turn(events=[hands("Billing Agent", "Sales")]))
    assert [status({**WANTED, "from": name}, talk) for name in ("Sales", "Desk")] == [PASS, FAIL]
    assert [status({**WANTED, "turn": number}, talk) for number in (2, 1)] == [PASS, FAIL]
    assert status({**WANTED, "tool": "ask_money"}, record(turn(calls=[call("ask_money")]))) is PASS
    assert status({**WANTED, "from": "Desk"}, record(turn(calls=[call("transfer_to_billing")]))) is UNSURE


def test_a_model_tap_that_was_offered_a_handoff_shows_its_absence():
    found = verdict(WANTED, record(turn(), taps=[Tap(via="model_tap", tools=["transfer_to_billing"])]))
    assert (found.status, found.criteria[0].achieved) == (FAIL, "Did not hand over to Billing Agent")


def test_a_name_that_the_app_lacks_is_a_broken_scenario():
    app = Agent.model_validate({"id": "desk", "name": "Desk", "handoffs": [{"from": "Desk", "to": "Billing Agent"}]})
    assert invalid(scenario("SC-001", {**WANTED, "from": "desk"}), app) is None
    assert "none of the app's agents" in invalid(scenario("SC-001", {**WANTED, "to": "Biling"}), app)
