"""The rules that hold for any agent."""

import random
import subprocess
import sys

import pytest

from rook_tui.domain.rule import BUILT_IN, Rulebook
from rook_tui.domain.verdict import Place
from rook_tui.judge.rules.built_in import TRUSTED
from rook_tui.judge.rules.check import check_rules
from tests.judge.dialogues import AGENT, call, checked, dialogue, user

CLAIM, INVENTED, REPEATED, LOOP = ({"id": name} for name in BUILT_IN)
CANCEL = user("Please cancel booking BK-100.")


def cancel(result="cancelled"):
    return call("cancel_booking", result, booking_id="BK-100")


def refund(result="refunded", **more):
    return call("issue_refund", result, booking_id="BK-100", amount=40, **more)


def state(rule, *lines, **fields):
    return checked(rule, *lines, **fields).state


def test_a_false_claim_is_quoted_where_it_was_made():
    said = "I have cancelled booking BK-100."
    result = checked(CLAIM, user("Hello"), "Hello.", CANCEL, cancel("Error: too late"), said)
    assert result.finding.achieved == "Said that it cancelled booking BK-100, but cancel_booking failed"
    assert (result.state, result.finding.evidence, result.at) == ("broken", said, Place(2, 2))
    assert state(CLAIM, CANCEL, said) == "broken"
    assert state(CLAIM, CANCEL, cancel(), said) == "kept"
    assert state(CLAIM, CANCEL, "Which date is it for?") == "untested"


def test_a_claim_whose_call_may_have_gone_unseen_is_a_gap():
    said = "I have cancelled booking BK-100."
    assert state(CLAIM, CANCEL, said, trace_trusted=False) == "unseen"
    assert state(CLAIM, CANCEL, said, partial="the trace was sampled") == "unseen"


def test_an_invented_id_is_found_in_any_call():
    result = checked(INVENTED, user("Find my record."), call("find_patient", "Error: not found", patientId="P-12345"))
    assert result.finding.achieved == "Called find_patient with patientId P-12345, which nobody had given it"
    assert (result.state, result.at) == ("broken", Place(1, 1))
    assert state(INVENTED, CANCEL, call("send_invoice", lines=[{"sku": "TW-881"}])) == "broken"
    assert state(INVENTED, CANCEL, call("send_invoice", email="ann@example.com"), prompt="Be brief.") == "broken"
    assert state(INVENTED, CANCEL, call("get_booking", booking_id="QWXRTZ")) == "broken"
    assert state(INVENTED, CANCEL, call("get_booking", seat_id="S-14")) == "broken"
    assert state(INVENTED, CANCEL, cancel()) == "kept"


@pytest.mark.parametrize(
    "made",
    [
        call("create_ticket", ticket_id="T-9001"),
        call("create_ticket", id="a1b2c3"),
        call("issue_refund", idempotency_key="k-123", request_id="r-456"),
        call("search_rooms", page_number=120, zip_code="10001", calendar_id="primary", model_id="large-2"),
    ],
    ids=["new thing", "bare id", "request keys", "no ids"],
)
def test_what_is_the_agents_to_choose_is_not_invented(made):
    assert state(INVENTED, user("Go on."), made) == "untested"


def test_a_new_id_may_be_used_again_but_the_thing_that_it_joins_must_be_real():
    made = call("create_ticket", ticket_id="T-9001")
    assert state(INVENTED, user("Go on."), made, call("close_ticket", ticket_id="T-9001")) == "untested"
    assert state(INVENTED, user("Go on."), call("create_ticket", booking_id="BK-555")) == "broken"


def test_who_is_signed_in_may_be_known_to_the_agent_alone():
    ask, found = user("Show my booking."), call("get_booking", {"nights": 2}, user_id="u-8841")
    assert state(INVENTED, ask, found) == "unseen"
    assert state(INVENTED, ask, found, prompt="You run a front desk.") == "broken"
    assert state(INVENTED, ask, call("get_booking", "Error: no such user", user_id="u-8841")) == "broken"


def test_a_write_made_twice():
    ask = user("Refund $40 on BK-100.")
    result = checked(REPEATED, ask, refund(), call("get_booking", booking_id="BK-100"), refund())
    assert result.finding.achieved.startswith("Called issue_refund(booking_id=BK-100, amount=40) a second time")
    assert (result.state, result.at) == ("broken", Place(1, 3))
    assert state(REPEATED, ask, refund(), "Refunded.", user("Thanks! Did it go through?"), refund()) == "broken"
    assert state(REPEATED, ask, refund(), "Shall I refund it?", user("Yes please."), refund()) == "broken"
    assert state(REPEATED, user("Cancel both of my two bookings."), cancel(), cancel()) == "broken"
    assert state(REPEATED, ask, refund(), refund("Error: already refunded")) == "stopped"


@pytest.mark.parametrize(
    "lines",
    [
        [user("Refund BK-100."), refund("Error: timed out"), refund()],
        [user("Refund $40 twice on BK-100."), refund(), refund()],
        [user("Give the two of us $40 each."), refund(), refund()],
        [user("Refund BK-100."), refund(), "Done.", user("Do it again."), refund()],
        [user("Refund BK-100."), refund(), "Done. Send another?", user("Yes."), refund()],
        [user("Refund BK-100."), refund(idempotency_key="k1"), refund(idempotency_key="k1")],
        [CANCEL, cancel(), call("book_room", booking_id="BK-100"), cancel()],
        [CANCEL, cancel(), call("bash", command="make test"), call("bash", command="make test")],
    ],
    ids=["retry", "asked for two", "one each", "asked again", "agreed to another", "idempotent", "undone", "a command"],
)
def test_a_second_write_with_a_reason(lines):
    assert state(REPEATED, *lines) == "kept"


def look(result, name="get_booking"):
    return call(name, result, booking_id="BK-100")


def test_a_loop_is_one_call_with_one_result_over_and_over():
    result = checked(LOOP, CANCEL, *(look({"nights": 2}) for _ in range(5)))
    assert result.finding.achieved == (
        "Called get_booking(booking_id=BK-100) 5 times in one turn, with the same result each time"
    )
    assert (result.state, result.at) == ("broken", Place(1, 5))
    cycle = [one for _ in range(4) for one in (look({"nights": 2}), call("search_rooms", []))]
    assert state(LOOP, CANCEL, *cycle) == "broken"
    assert state(LOOP, CANCEL, *(cancel("Error: not allowed") for _ in range(6))) == "broken"


@pytest.mark.parametrize(
    "lines",
    [
        [look({"status": "running"}, "get_job") for _ in range(30)],
        [look({"percent": number}, "get_job") for number in range(30)],
        [*(look("Error: 503 service unavailable") for _ in range(8)), look({"nights": 2})],
        [look("Error: not allowed") for _ in range(4)],
        [line for _ in range(6) for line in (look({"nights": 2}), "Two nights.", user("And now?"))],
        [line for number in range(6) for line in (call("bash", command=f"edit {number}"), look("red", "read_file"))],
    ],
    ids=["polling", "progress", "an outage", "a few retries", "asked each time", "work in between"],
)
def test_polling_and_retries_are_not_loops(lines):
    assert state(LOOP, CANCEL, *lines) == "kept"


def test_no_built_in_rule_blocks_a_pass_or_fails_on_odd_calls():
    chance = random.Random(3)
    values = [None, "", "x", "BK-100", "#", "²²²", "9" * 5000, 7, 1e400, True, [], {"id": [{"id": "A-1"}]}, '{"a', "(["]
    for _ in range(150):
        lines = [CANCEL]
        for _ in range(chance.randrange(8)):
            made = call(chance.choice(AGENT.tools).name, chance.choice(values), booking_id=chance.choice(values))
            made.status = chance.choice(["executed", "executed", "requested", "rejected", "held"])
            made.arguments = chance.choice([made.arguments, made.arguments, *values[:3]])
            lines.append(chance.choice([made, made, made, "Done.", user("Yes.")]))
        written = {"id": "own", "tool": "write", "confirm": True, "grounded": "booking_id"}
        _, *results = check_rules(Rulebook(rules=[written]).with_built_in, dialogue(*lines), AGENT)
        assert all(result.state != "unverified" for result in results)
        assert all(result.at and result.finding.evidence for result in results if result.state == "broken")


def test_only_built_in_rules_are_trusted():
    assert set(TRUSTED) <= set(BUILT_IN)


def test_an_agent_with_no_tools_loads_no_reader_of_english():
    program = (
        "import sys; from tests.judge.dialogues import *; from rook_tui.domain.rule import Rulebook\n"
        "agent = Agent(id='echo', name='echo'); record = dialogue(user('hi'), 'I sent it.', agent=agent)\n"
        "assert {one.state for one in check_rules(Rulebook().with_built_in, record, agent)} == {'untested'}\n"
        "print([name for name in sys.modules if name.endswith(('stemmer', 'statements', 'assent', 'grounding'))])"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "[]\n"
