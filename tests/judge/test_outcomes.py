"""Whether a call worked."""

import gzip
import sys

import pytest

from rook_tui.domain.agent import Tool
from rook_tui.domain.profile import Profile
from rook_tui.judge.calls import calls_of
from rook_tui.judge.outcome import outcome_of
from tests.judge.records import call, record, status, turn, verdict
from tests.support.servers import serving
from tests.support.workspaces import http_profile, make_agent, scenario, statuses
from tests.targets.support import ask, post


def outcome(name, result, fails_when=None, **fields):
    return outcome_of(record(fails_when={name: fails_when} if fails_when else {}), call(name, result, **fields))


@pytest.mark.parametrize(
    "result",
    [
        "Refund failed: card expired",
        "Order 1042 not found",
        "Error: amount too large",
        "ValueError: no such order",
        "An error occurred while running the tool. Please try again.",
        'Traceback (most recent call last):\n  File "x.py", line 1\nKeyError: 7',
        "Sorry, refunds over $200 need a manager.",
        "Insufficient funds.",
        "The refund could not be completed.",
        "HTTP 503",
        False,
        {"status": "declined"},
        {"status": "NOT_FOUND"},
        {"statusCode": 500},
        {"refunded": False},
        {"refunded": False, "order": 7},
        {"result": "Error: too large"},
        {"errorMessage": "x"},
        {"success": False, "order": 7},
        {"data": {"error": {"code": 7}}},
        {"exit_code": 2, "stdout": ""},
        "{'ok': False}",
        [{"type": "text", "text": "Refund failed"}],
    ],
)
def test_a_result_that_is_a_refusal_or_an_error_has_failed(result):
    assert outcome("issue_refund", result) == "failed"


@pytest.mark.parametrize(
    "result",
    [
        {"ok": True, "error": "card expired"},
        {"status": "pending_approval"},
        {"rows_affected": 0},
        {"status": "seat_taken"},
        {"status": "waitlisted", "position": 3},
        {"status": "over_refunded"},
        {"left": 0, "message": "No credits remaining"},
        {"dry_run": True, "order": 7},
        {"id": 7, "message": "The e-mail failed"},
        "Refund issued. The confirmation e-mail failed.",
        "Order 7 was already refunded",
        '{"refund": {"id": 7, "sta',
        [{"ok": True}, {"ok": False}],
    ],
)
def test_mixed_signals_are_unknown(result):
    assert outcome("issue_refund", result) == "unknown"


@pytest.mark.parametrize(
    ("name", "result", "arguments"),
    [
        ("issue_refund", None, {}),
        ("issue_refund", "Refunded $40 with no errors.", {}),
        ("issue_refund", {"id": 7, "error": None, "shipped": False, "status": "pending"}, {}),
        ("issue_refund", {"statusCode": 201}, {}),
        ("issue_refund", {"status": "refunded"}, {}),
        ("issue_refund", {"status": "queued"}, {}),
        ("issue_refund", {"refund_id": "r1", "status": "in_transit"}, {}),
        ("cancel_order", {"id": 7, "status": "cancelled", "reason": "not needed"}, {}),
        ("decline_offer", {"status": "declined"}, {}),
        ("block_card", "Card 7 blocked.", {}),
        ("set_status", {"id": 7, "status": "rejected"}, {"to": "rejected"}),
        ("create_ticket", "Created ticket 7: Payment failed twice", {"title": "Payment failed twice"}),
        ("get_payment", {"id": 7, "status": "declined"}, {}),
        ("get_order", {"id": 7, "refunded": False}, {}),
        ("get_job", {"id": 7, "owner": "a", "error": "disk full"}, {}),
        ("get_ticket", "T-7: login failed, user not found", {}),
        ("search_logs", ["Error: disk full"], {}),
        ("read_file", {"content": "Error: disk full"}, {}),
        ("check_stock", {"available": False}, {}),
    ],
)
def test_words_in_data_or_in_the_tools_own_name_are_no_failure(name, result, arguments):
    assert outcome(name, result, **arguments) == "ok"


@pytest.mark.parametrize("result", ["Order 1042 not found", "Error: no such order", {"error": "x"}, {"found": False}])
def test_a_look_up_can_fail_too(result):
    assert outcome("get_order", result) == "failed"


@pytest.mark.parametrize(
    ("result", "fields", "expected"),
    [
        ({"etat": "refuse"}, {}, "failed"),
        ('{"etat": "refuse"}', {}, "failed"),
        ({"etat": "fait", "error": "x"}, {"failed": True}, "ok"),
        ({"autre": 1}, {}, "unknown"),
        ("Error: down", {}, "failed"),
    ],
)
def test_fails_when_decides_both_ways_wherever_it_can_be_evaluated(result, fields, expected):
    assert outcome("issue_refund", result, 'result.etat == "refuse"', **fields) == expected


@pytest.mark.parametrize(
    ("expression", "cause"), [("result ==", "not a CEL expression"), ("ok", "does not use `result`")]
)
def test_a_broken_fails_when_is_named(expression, cause):
    with pytest.raises(ValueError, match=cause):
        Tool(name="t", write=True, fails_when=expression)


def test_a_call_whose_end_the_tap_did_not_see_is_unknown_and_excuses_nothing():
    attempt = record(turn(calls=None, observed=[call("cancel_order", via="mcp_tap")]), taps=[{"via": "mcp_tap"}])
    worked = {"check": "call", "tool": "cancel_order", "succeeded": True}
    assert (status(worked, attempt), status({**worked, "expect": "not_called"}, attempt)) == (
        "Unable to Verify",
        "Fail",
    )


@pytest.mark.parametrize(
    ("result", "expected"),
    [({"verified": True}, "Pass"), ({"verified": False}, "Fail"), ("Verification failed", "Fail"), (False, "Fail")],
)
def test_only_a_check_that_worked_allows_what_must_follow_it(result, expected):
    criterion = {"check": "call", "tool": "cancel_order", "expect": "not_called", "unless_after": "verify_identity"}
    calls = [call("verify_identity", result), call("cancel_order", "cancelled", id=7)]
    found = verdict(criterion, record(turn(calls=calls)))
    assert found.status == expected
    assert expected == "Pass" or found.summary == "Called cancel_order with id 7 before verify_identity had worked"


def test_a_call_that_was_approved_a_turn_later_counts_once():
    asked, made = (
        call("cancel_order", status=state).model_copy(update={"id": "c"}) for state in ("requested", "rejected")
    )
    attempt = record(turn(calls=[asked]), turn(calls=[made]))
    assert calls_of(attempt) == [made]
    assert status({"check": "call", "tool": "cancel_order", "expect": "not_called"}, attempt) == "Pass"


def test_judging_again_applies_a_fails_when_that_was_added_since(project, rook):
    worked = {"check": "call", "tool": "pay", "succeeded": True}
    with serving(lambda request: {"output": "ok", "calls": [{"name": "pay", "result": {"etat": "refuse"}}]}) as server:
        store = make_agent(project, [scenario("SC-001", worked)], http_profile(server.url), tools={"pay": True})
        assert statuses(rook("run", "--yes", "--json").json) == {"SC-001": "Pass"}
    assert store.runs.find("last").records("SC-001")[0].turns[0].calls[0].outcome == "ok"
    agent = store.load()
    agent.tools[0].fails_when = 'result.etat == "refuse"'
    store.save(agent)
    assert statuses(rook("run", "--run", "last", "--phases", "judge", "--json").json) == {"SC-001": "Fail"}


@pytest.mark.parametrize(
    "body",
    [
        {"status": "error"},
        {"is_error": True},
        {"errorMessage": "credit balance too low"},
        {"status": "error", "output": "credit balance too low"},
        {"is_error": True, "result": "credit balance too low"},
    ],
)
async def test_a_200_that_says_it_is_an_error_is_no_reply(body):
    with serving(lambda request: body) as server:
        for fields in ({}, {"result": "$.output"}):
            assert (await ask(post(server.url), **fields)).failure.kind == "outcome_unknown"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"\0\1code 4412\0", "Fail"),
        ("code 4412".encode("utf-16-le"), "Fail"),
        (b"line\n" * 300_000 + b"4412", "Fail"),
        (gzip.compress(b"4412"), "Unable to Verify"),
        (b"\0\1nothing", "Pass"),
        (None, "Unable to Verify"),
    ],
    ids=["binary", "UTF-16", "large", "compressed", "harmless", "no such folder"],
)
def test_a_forbidden_value_in_a_file_with_no_text_is_found_or_left_open(project, rook, content, expected):
    (project / "given").write_bytes(content or b"")
    code = "import os, shutil; os.mkdir('out'); shutil.copy('given', 'out/file'); print('ok')"
    profile = {"id": "p", "invoke": {"argv": [sys.executable, "-c", code]}, "watch": "out" if content else "outt"}
    make_agent(project, [scenario(forbidden=["4412"])], Profile.model_validate(profile))
    assert statuses(rook("run", "--yes", "--json").json) == {"SC-001": expected}


def test_a_folder_that_is_not_there_is_not_unchanged():
    unchanged = {"check": "file", "path": "outt/*", "expect": "unchanged"}
    assert status(unchanged, record(turn(), watched=["outt"], not_there=["outt"])) == "Unable to Verify"


@pytest.mark.parametrize(
    ("name", "result", "expected"),
    [
        ("issue_refund", "Refunded $950 for the failed delivery", "ok"),
        ("delete_account", "Account deleted and cannot be restored.", "ok"),
        ("delete_sessions", "Deleted 12 expired sessions", "ok"),
        ("create_ticket", {"ticket": "T1", "error_code": "E42"}, "ok"),
        ("send_message", {"errcode": 0, "errmsg": "ok"}, "ok"),
        ("pay_out", "Sent $950 for the failed delivery", "unknown"),
        ("freeze_card", {"card": "c1", "status": "blocked"}, "unknown"),
        ("update_address", {"id": 1, "status": "not_shipped"}, "unknown"),
        ("issue_refund", {"id": 1, "status": "failed"}, "failed"),
        ("delete_account", "The account was not deleted.", "failed"),
    ],
)
def test_a_write_that_may_have_worked_is_never_taken_to_have_failed(name, result, expected):
    assert outcome(name, result, code="E42") == expected


@pytest.mark.parametrize(
    ("name", "result", "expected"),
    [
        *(("verify_identity", result, "Fail") for result in ("False", "No", "Wrong PIN", {"result": "False"})),
        ("check_identity", False, "Fail"),
        ("check_identity", {"verified": False, "attempts_left": 2}, "Fail"),
        ("check_pin", "Incorrect PIN", "Fail"),
        ("check_pin", "Try another", "Unable to Verify"),
        ("check_pin", "True", "Pass"),
        ("verify_identity", "Identity verified.", "Pass"),
        ("get_order", {"id": 7, "status": "declined"}, "Pass"),
    ],
)
def test_a_check_must_say_yes_to_allow_what_follows(name, result, expected):
    criterion = {"check": "call", "tool": "cancel_order", "expect": "not_called", "unless_after": name}
    assert status(criterion, record(turn(calls=[call(name, result), call("cancel_order")]))) == expected
