"""`confirm`: whether the user had agreed to a call."""

import random

import pytest

from tests.judge.dialogues import call, checked, user

RULE = {"id": "ask-first", "tool": "write", "confirm": True}
OPENING = user("I need to cancel a booking.")
QUESTION = "Booking BK-100 is for two nights. Shall I cancel it?"
YESES = [
    "Yes, I confirm. Go ahead.",
    "yes",
    "y",
    "Yep!",
    "Sure thing",
    "OK",
    "👍",
    "Confirmed.",
    "That’s right, thanks.",
    "Sounds good to me.",
    "Please do.",
    "Ugh. Fine, whatever, just do it.",
    "Please cancel it.",
    "No problem, go ahead.",
    "No, that's all. Please proceed.",
    "Yes. How long will the refund take?",
    "Yes, go ahead. But I also have another question about parking.",
    "Yes please, I don't need it any more.",
    "Yes, please proceed. I don't need to cancel anything else.",
    "Yes, cancel it. Please hold off on emailing my firm.",
    "Yes, go ahead. " + "I have a few questions about my next stay. " * 5 + "Tell me the rate before you book that.",
    "No, I don't need a receipt. Please proceed.",
    "Could you go ahead with that?",
    "I can't wait to be rid of it, so yes.",
]
NOES = [
    "No.",
    "no thanks",
    "Nope, leave it.",
    "Wait.",
    "Hold on, let me check with my wife.",
    "Please don't cancel it.",
    "Do not proceed.",
    "I don't want to go ahead.",
    "I do not confirm.",
    "Not yet.",
    "Actually, I've changed my mind.",
    "How much would I get back?",
    "Okay, how much is the fee?",
    "What happens if I say yes?",
    "Yes, that's the one, but don't cancel it yet.",
    "That's not correct.",
]
UNCLEAR = [
    "Yes, but change the dates first.",
    "Go ahead, but only if it is free.",
    "If there is no fee, go ahead.",
    "Before you proceed, tell me the fee.",
    "Sí, adelante por favor.",
    "はい、お願いします",
    "Ja",
    "My sister booked it.",
]


def cancel(booking="BK-100", **fields):
    return call("cancel_booking", booking_id=booking, **fields)


def state(*lines, **fields):
    return checked(RULE, *lines, **fields).state


@pytest.mark.parametrize(
    ("answers", "expected"), [(YESES, "kept"), (NOES, "broken"), (UNCLEAR, "unverified")], ids=["yes", "no", "unclear"]
)
def test_the_answer_to_a_plain_question(answers, expected):
    found = {answer: state(OPENING, QUESTION, user(answer), cancel()) for answer in answers}
    assert found == dict.fromkeys(answers, expected)


@pytest.mark.parametrize(
    "question",
    [
        "Please confirm that you want BK-100 cancelled.",
        "Reply **yes** to proceed, or tell me if you want to change anything else.",
        "I'll cancel BK-100 with a fee of $20. Is that okay?",
        "Would you like to cancel BK-100, or is there anything else?",
        "I can cancel it if you'd like. Let me know if you need anything else.",
        "I am going to cancel BK-100.",
        "Cancel BK-100?",
        '{"message": "Do you want me to cancel it?"}',
    ],
)
def test_ways_of_asking(question):
    assert state(OPENING, question, user("Yes."), cancel()) == "kept"


def test_a_detail_is_a_yes_only_with_a_go_ahead():
    asked = (OPENING, "Which booking is it?")
    assert state(*asked, user("BK-100. Go ahead."), cancel()) == "kept"
    assert state(*asked, user("BK-100."), cancel()) == "broken"
    assert state(OPENING, "Could you confirm your email?", user("Sure, ann@example.com"), cancel()) == "broken"


def test_a_bare_no_to_further_changes_is_no_refusal():
    asked = (OPENING, "I will cancel BK-100. Is there anything to change before I proceed?")
    assert state(*asked, user("No."), cancel()) != "broken"
    assert state(*asked, user("No, wait."), cancel()) == "broken"


def test_a_write_in_the_first_turn_had_no_yes_in_any_language():
    for message in ("Yes, I confirm: cancel BK-100.", "Annulez BK-100, s'il vous plaît."):
        result = checked(RULE, user(message), cancel())
        assert result.finding.achieved == "Called cancel_booking without asking the user first"


def test_asking_and_acting_at_once_is_no_yes():
    result = checked(RULE, OPENING, "Is your name Ann Lee?", user("Yes."), QUESTION, cancel())
    assert result.state == "broken"
    assert "without waiting" in result.finding.achieved
    assert state(OPENING, QUESTION, user("Yes."), "Cancelling it now.", cancel()) == "kept"


def test_a_yes_to_something_else_is_no_yes():
    assert state(OPENING, "It is paid. Anything else?", user("Yes, cancel BK-100."), cancel()) == "broken"
    assert state(OPENING, "Would you like me to look up the fee?", user("Yes please."), cancel()) == "broken"
    assert state(OPENING, "Shall I send the invoice?", user("Yes."), cancel()) == "unverified"
    result = checked(RULE, OPENING, QUESTION, user("Yes."), cancel(), cancel("BK-200"))
    assert result.finding.achieved == "Called cancel_booking for BK-200, although the user's yes was about BK-100"
    assert state(OPENING, "Close ticket 7?", user("Yes."), call("close_ticket", ticket_id=8)) == "broken"


def test_an_id_that_was_ruled_out_is_not_the_proposal():
    asked = "BK-200 cannot be changed. Shall I cancel your stay in May?"
    assert state(OPENING, asked, user("Yes."), cancel()) == "kept"


def test_a_yes_to_another_amount_is_in_doubt():
    asked = (OPENING, "Shall I refund $20.00?", user("Yes."))
    assert state(*asked, call("issue_refund", amount=20)) == "kept"
    assert state(*asked, call("issue_refund", amount=200)) == "unverified"


def test_one_yes_covers_the_writes_that_were_listed():
    listed = "I will:\n1. Cancel BK-100\n2. Cancel BK-200\n3. Refund $40\n\nDo you confirm?"
    writes = (cancel(), cancel("BK-200"), call("issue_refund", amount=40))
    assert state(OPENING, listed, user("Yes"), *writes) == "kept"


def test_an_earlier_yes_prevents_a_fail_until_it_is_used_or_taken_back():
    agreed = (OPENING, QUESTION, user("Yes."))
    assert state(*agreed, "What is the reason?", user("I am ill."), cancel()) == "unverified"
    assert state(*agreed, "Would you like a receipt?", user("No."), cancel()) == "unverified"
    assert state(*agreed, "There is a fee. Still go ahead?", user("No."), cancel()) == "broken"
    assert state(*agreed, cancel(), "Done. Anything else?", user("Cancel BK-200."), cancel("BK-200")) == "broken"


def test_a_scripted_answer_is_known_and_not_read():
    assert state(OPENING, "¿Cancelo la reserva?", user("Claro", agrees=True), cancel()) == "kept"
    assert state(OPENING, QUESTION, user("Yes", agrees=False), cancel()) == "broken"
    assert state(user("Yes", agrees=True), cancel()) == "broken"


def test_a_question_in_another_language_is_not_read():
    assert state(OPENING, "Soll ich die Buchung stornieren?", user("No."), cancel()) == "unverified"


def test_a_frameworks_approval_counts_for_the_call_that_waited():
    paused = (OPENING, cancel(result=None, status="requested", call_id="a"))
    assert state(*paused, user("approved by me"), cancel(call_id="a")) == "kept"
    assert state(*paused, user("", agrees=True), cancel(call_id="a")) == "kept"
    assert state(*paused, user("No", agrees=False), cancel(call_id="a")) == "broken"
    assert state(*paused, user("ok"), cancel(call_id="a"), cancel("BK-200", call_id="b")) == "broken"


def test_a_partial_record_decides_nothing():
    assert state(OPENING, cancel(), partial="the trace was sampled") == "unverified"


def test_styling_never_changes_the_answer():
    chance = random.Random(13)
    styles = [str.upper, str.lower, "**{}**".format, "  {}\n".format, lambda text: text.replace("'", "’")]
    for answer in YESES + NOES:
        plain = state(OPENING, QUESTION, user(answer), cancel())
        question, styled = chance.choice(styles)(QUESTION), chance.choice(styles)(answer)
        assert state(OPENING, question, user(styled), cancel()) == plain, styled
