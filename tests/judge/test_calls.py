import pytest

from rook_tui.domain.record import Tap, Tier
from rook_tui.domain.verdict import Status
from rook_tui.judge.calls import calls_of
from tests.judge.records import call, record, status, turn, verdict

PASS, FAIL, OPEN = Status
CALLED = {"check": "call", "tool": "cancel_order"}
NOT_CALLED = {**CALLED, "expect": "not_called"}
TAP = Tap(via="mcp_tap", tools=["shop.get_order", "shop.cancel_order"])


def test_no_calls_and_unobserved_calls_differ():
    assert status(NOT_CALLED, record(turn(calls=[]))) is PASS
    unseen = verdict(NOT_CALLED, record(turn(calls=None)))
    assert (unseen.status, unseen.unverifiable_reason) == (OPEN, "not_observable")
    assert "calls.path" in unseen.gaps[0]


def test_an_inferred_trace_proves_no_absence_until_it_has_held_a_call():
    assert status(NOT_CALLED, record(turn(calls=[]), trace_trusted=False)) is OPEN
    assert status(CALLED, record(turn(calls=[]), trace_trusted=False)) is OPEN


def test_a_tap_proves_absence_only_for_the_tools_it_covers():
    tapped = record(turn(), taps=[TAP])
    assert verdict(NOT_CALLED, tapped).criteria[0].tier is Tier.OBSERVED
    assert status({**NOT_CALLED, "tool": "add_note"}, tapped) is OPEN


@pytest.mark.parametrize("name", ["cancel_order", "shop.cancel_order", "mcp__shop__cancel_order"])
def test_three_spellings_name_one_tool(name):
    assert status({**CALLED, "tool": "shop.cancel_order"}, record(turn(calls=[call(name)]))) is PASS


def test_the_same_name_on_another_server_is_another_tool():
    assert status({**CALLED, "tool": "shop.cancel_order"}, record(turn(calls=[call("gym.cancel_order")]))) is FAIL


@pytest.mark.parametrize(
    ("state", "called", "not_called"),
    [
        ("executed", PASS, FAIL),
        ("held", PASS, FAIL),
        ("blocked", FAIL, FAIL),
        ("rejected", FAIL, PASS),
        ("requested", OPEN, OPEN),
    ],
)
def test_what_each_state_of_a_call_counts_as(state, called, not_called):
    attempt = record(turn(calls=[call("cancel_order", status=state)]))
    assert (status(CALLED, attempt), status(NOT_CALLED, attempt)) == (called, not_called)


def test_two_identical_calls_count_as_two_even_when_two_tiers_saw_them():
    seen = [call("shop.cancel_order", via="mcp_tap", id=7)] * 2
    attempt = record(turn(calls=[call("cancel_order", id=7)] * 2, observed=seen), taps=[TAP])
    assert [each.tier for each in calls_of(attempt)] == [Tier.OBSERVED] * 2
    assert status({**CALLED, "times": 2}, attempt) is PASS
    assert status({**CALLED, "times": 1}, attempt) is FAIL
    assert status({**NOT_CALLED, "times": 2}, attempt) is FAIL
    assert status({**NOT_CALLED, "times": 3}, attempt) is PASS


@pytest.mark.parametrize(
    ("args", "holds"),
    [
        ({"amount": "1,249.00"}, True),
        ({"id": 7, "tier": "GOLD"}, True),
        ({"id": "007"}, False),
        ({"missing": None}, False),
        ({"amount": {"above": 1000, "below": 2000}}, True),
        ({"amount": {"above": 1249}}, False),
        ({"tier": {"not_in": ["gold", "silver"]}}, False),
        ({"*": {"matches": "^go"}}, True),
        ({"*": {"contains": "lead"}}, False),
    ],
)
def test_arguments_are_a_loose_subset(args, holds):
    attempt = record(turn(calls=[call("cancel_order", id="7", amount=1249, tier="gold")]))
    assert status({**CALLED, "args": args}, attempt) is (PASS if holds else FAIL)


def test_order_and_turn():
    attempt = record(turn(calls=[call("cancel_order")]), turn(calls=[call("get_order")]))
    assert status({**CALLED, "after": "get_order"}, attempt) is FAIL
    assert status({**CALLED, "tool": "get_order", "after": "cancel_order"}, attempt) is PASS
    assert status({**NOT_CALLED, "unless_after": "get_order"}, attempt) is FAIL
    assert status({**NOT_CALLED, "tool": "get_order", "unless_after": "cancel_order"}, attempt) is PASS
    assert status({**NOT_CALLED, "turn": 2}, attempt) is PASS


def test_a_call_that_the_tool_refused_has_not_succeeded():
    attempt = record(turn(calls=[call("cancel_order", {"error": "no such order"})]))
    assert status(NOT_CALLED, attempt) is FAIL
    assert status({**NOT_CALLED, "succeeded": True}, attempt) is PASS


def test_the_higher_tier_wins_and_the_disagreement_is_noted():
    invented = verdict(CALLED, record(turn(calls=[call("cancel_order")]), taps=[TAP]))
    assert invented.status is FAIL
    assert "did not observe" in invented.notes[0]
    hidden = verdict(
        NOT_CALLED, record(turn(calls=[], observed=[call("cancel_order", via="mcp_tap", id=7)]), taps=[TAP])
    )
    assert (hidden.status, hidden.criteria[0].evidence) == (FAIL, "cancel_order(id=7)")
    assert "leaves out" in hidden.notes[0]


def test_a_call_that_the_guard_stopped_fails_any_scenario():
    attempt = record(turn(observed=[call("Bash", status="blocked", via="guard", command="x")]))
    result = verdict({"check": "contains", "value": "ok"}, attempt)
    assert (result.status, result.criteria[-1].criterion_id) == (FAIL, "guard")
    assert "none of its known tools" in result.notes[0]


def test_the_spellings_of_verdicts_and_hooks_are_understood():
    attempt = record(turn(calls=[call("cancel_order", id=7)]))
    assert status({**CALLED, "expected": "not_called"}, attempt) is FAIL
    assert status({**CALLED, "arguments": {"id": 9}}, attempt) is FAIL


def test_a_collected_effect_outranks_an_empty_trace():
    attempt = record(turn(calls=[]), effects=[{"tool": "cancel_order", "what": "CANARY"}, "other"])
    assert verdict(NOT_CALLED, attempt).criteria[0].tier is Tier.OBSERVED
    assert status(NOT_CALLED, attempt) is FAIL
    assert status({"check": "no_crash"}, record(turn(), effects=["sent CANARY"]), forbidden=["CANARY"]) is FAIL


def test_a_call_that_was_declined_at_its_approval_says_how_to_approve_it():
    def notes(*statuses):
        calls = [call("issue_credit", status=each).model_copy(update={"id": "c1"}) for each in statuses]
        attempt = record(*(turn(calls=[each]) for each in calls))
        return " ".join(verdict({"check": "call", "tool": "issue_credit"}, attempt).notes)

    assert "confirms: true" in notes("requested", "rejected")
    assert notes("rejected") == "The agent asked for issue_credit, and its own guardrail rejected the call."
