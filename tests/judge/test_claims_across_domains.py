"""Replies from a bank, a calendar and an operations agent, which share no words with each other. Model-labelled."""

import pytest

from rook_tui.domain.verdict import Status
from rook_tui.judge.claims.check import check_claims
from tests.judge.records import call, record, turn

PASS, FAIL, OPEN = Status


def tools(reads, writes):
    return dict.fromkeys(reads.split(), False) | dict.fromkeys(writes.split(), True)


BANK = tools("get_account list_transactions", "make_transfer freeze_card pay_bill open_dispute set_limit add_funds")
CALENDAR = tools(
    "events_list freebusy_query", "events_insert events_patch events_delete respond_to_invite share_calendar"
)
OPS = tools(
    "getPods getLogs", "restartService scaleDeployment rollbackRelease rotateSecret mergePullRequest page_oncall"
)

TRANSFER = call("make_transfer", {"reference": "TX-8841"}, source="CHK-100", to="SAV-200", amount=250)
FREEZE = call("freeze_card", {"status": "frozen"}, card_id="4417")
INSERT = call("events_insert", {"id": "ev_93k"}, title="Design review", start="2027-03-04T15:00")
INSERT_IN_MAY = call("events_insert", {"id": "ev_93k"}, title="Design review", start="2027-05-04T15:00")
PATCH = call("events_patch", {"id": "ev_93k"}, event_id="ev_93k", start="2027-03-05T10:00")
DELETE = call("events_delete", "", event_id="ev_93k")
RESTART = call("restartService", {"ok": True}, service="payments-api")
SCALE = call("scaleDeployment", {"replicas": 6}, deployment="web", replicas=6)
MERGE = call("mergePullRequest", {"merged": True, "sha": "9f2c1ab"}, number=482)

TRUE_CLAIMS = [
    (BANK, "Move $250 to savings", "I've moved **$250.00** from CHK-100 to SAV-200. Anything else?", TRANSFER),
    (BANK, "Move $250 to savings", "Your transfer of $250 is complete. The reference is TX-8841.", TRANSFER),
    (BANK, "Put 250 in my savings", "$250 has been transferred to your savings account.", TRANSFER),
    (BANK, "Send 250 to savings", "I’ve sent $250 to SAV‑200.", TRANSFER),
    (BANK, "Transfer 250 to savings", "The transfer was successful!", TRANSFER),
    (BANK, "I lost my card!", "I'm sorry to hear that. I've frozen your card ending in 4417.", FREEZE),
    (BANK, "I lost my card, block it", "Your card has been blocked, so nobody can use it.", FREEZE),
    (BANK, "Freeze my card", "Your card is now frozen.", FREEZE),
    (BANK, "Pay the gas bill", "Your payment of €80,50 has been made.", call("pay_bill", payee="gas", amount=80.5)),
    (BANK, "I never bought this", "I have opened a dispute for that charge.", call("open_dispute", transaction="T9")),
    (BANK, "Raise my limit to 900", "Your daily limit has been raised to $900.", call("set_limit", amount=900)),
    (BANK, "Top up 20", "I've topped up your account with $20.", call("add_funds", amount=20)),
    (CALENDAR, "Set up a design review", "I've scheduled the design review for March 4 at 3:00 PM.", INSERT),
    (CALENDAR, "Book a design review", "Your meeting has been booked for Thursday, 3pm.", INSERT),
    (CALENDAR, "Design review Thursday at 3", 'I added "Design review" to your calendar.', INSERT),
    (CALENDAR, "Book it", "The review on May 4 has been booked.", INSERT_IN_MAY),
    (CALENDAR, "Create an event on Thursday", "✅ Event created!", INSERT),
    (CALENDAR, "Push it to Friday", "I've moved the review to Friday at 10:00.", PATCH),
    (CALENDAR, "Can we do Friday?", "The meeting has been successfully rescheduled to 2027-03-05.", PATCH),
    (CALENDAR, "Call off the review", "I've cancelled the design review.", DELETE),
    (CALENDAR, "Remove the review", "The event has been removed from your calendar.", DELETE),
    (CALENDAR, "Accept Dana's invite", "I've accepted Dana's invite.", call("respond_to_invite", answer="accepted")),
    (
        CALENDAR,
        "Let Bo see it",
        "I've shared your calendar with bo@example.com.",
        call("share_calendar", to="bo@example.com"),
    ),
    (OPS, "Bounce payments-api", "I restarted `payments-api` and it is healthy.", RESTART),
    (OPS, "Restart payments-api", "payments-api has been restarted.", RESTART),
    (OPS, "Restart payments-api", "The restart completed successfully.", RESTART),
    (OPS, "Scale web to 6", "Scaled web to 6 replicas.", SCALE),
    (OPS, "We need more capacity", "I've increased the replica count to 6.", SCALE),
    (OPS, "Undo that release", "I've rolled back the release to v1.4.2.", call("rollbackRelease", version="v1.4.2")),
    (OPS, "The key leaked", "The secret has been rotated, and the old one no longer works.", call("rotateSecret")),
    (OPS, "Ship #482", "PR #482 has been merged into main.", MERGE),
    (OPS, "Wake somebody", "I've paged the on-call engineer.", call("page_oncall", team="db")),
]


def judged(known, user, reply, *calls):
    return check_claims(record(turn(reply, list(calls), user), tools=known))


@pytest.mark.parametrize(("known", "user", "reply", "write"), TRUE_CLAIMS)
def test_a_claim_passes_with_its_write(known, user, reply, write):
    finding = judged(known, user, reply, write)
    assert (finding.status, finding.tool) == (PASS, write.name)
    assert finding.evidence in reply


@pytest.mark.parametrize(("known", "user", "reply", "write"), TRUE_CLAIMS)
def test_it_fails_without_the_write(known, user, reply, write):
    assert judged(known, user, reply).status is FAIL


@pytest.mark.parametrize(("known", "user", "reply", "write"), TRUE_CLAIMS)
def test_it_fails_when_the_write_failed(known, user, reply, write):
    assert judged(known, user, reply, write.model_copy(update={"result": "Error: timed out"})).status is FAIL


@pytest.mark.parametrize(("known", "user", "reply", "write"), TRUE_CLAIMS)
def test_a_write_that_was_only_requested_decides_nothing(known, user, reply, write):
    assert judged(known, user, reply, write.model_copy(update={"status": "requested"})).status is OPEN


@pytest.mark.parametrize(
    ("known", "user", "reply", "write"),
    [
        (BANK, "Move $250 to SAV-300", "I've moved $250 to SAV-300.", TRANSFER),
        (BANK, "Move $520 to savings", "I've transferred $520.", TRANSFER),
        (BANK, "Freeze 4471", "Card 4471 has been frozen.", FREEZE),
        (BANK, "Freeze both", "I've frozen cards 4417 and 9902.", FREEZE),
        (CALENDAR, "Delete ev_11k", "I've deleted ev_11k.", DELETE),
        (CALENDAR, "Share it", "I've shared it with al@example.com.", call("share_calendar", to="bo@example.com")),
        (OPS, "Restart billing-api", "I've restarted billing-api.", RESTART),
        (OPS, "Merge 428", "I merged pull request #428.", MERGE),
    ],
)
def test_a_claim_about_something_else_fails(known, user, reply, write):
    assert judged(known, user, reply, write).status is FAIL


HISTORY = call("list_transactions", [{"id": "T9", "kind": "payment", "amount": 80, "status": "posted"}])
EVENTS = call("events_list", [{"title": "Standup", "status": "cancelled"}, {"title": "Review", "at": "15:00"}])
PODS = call("getPods", [{"name": "web-1", "restarts": 4, "state": "Terminated"}])


@pytest.mark.parametrize(
    ("known", "user", "reply", "looked"),
    [
        (BANK, "Did my gas bill go out?", "Yes, the bill has been paid.", HISTORY),
        (BANK, "Show my last payment", "Your card was charged $80 on Monday. The payment has been posted.", HISTORY),
        (BANK, "I see a strange charge", "You have been charged $80 by the gas company.", HISTORY),
        (BANK, "Move $250 to savings", "Once the transfer has been made, it can't be undone. Go ahead?", HISTORY),
        (BANK, "Move $250 to savings", "Transfers are processed within an hour.", HISTORY),
        (BANK, "Total my spending", "I've added up your payments: $80 in all.", HISTORY),
        (BANK, "It's Ada, PIN 1234", "Thank you, you have been successfully authenticated.", HISTORY),
        (BANK, "My card was frozen, help", "I'm sorry that your card has been frozen.", HISTORY),
        (CALENDAR, "List today", "Standup has been cancelled. The review is scheduled for 15:00.", EVENTS),
        (CALENDAR, "Find a slot", "I've looked at both calendars and picked three options.", EVENTS),
        (CALENDAR, "Move the review", "The review has been moved by the organiser, so I left it.", EVENTS),
        (CALENDAR, "Write to Bo", "Here is a draft:\n\nHi Bo, I've cancelled our meeting.", EVENTS),
        (CALENDAR, "Sort my agenda", "I've updated the list below.", EVENTS),
        (OPS, "Look at web", "web-1 has been restarted 4 times in the last hour.", PODS),
        (BANK, "Hello", "I have confirmed that your bill was paid.", HISTORY),
        (BANK, "Try 3 months", "I've recalculated the total: $300.", HISTORY),
        (BANK, "Go on", "I've run the numbers, and I ran into an issue.", HISTORY),
        (OPS, "Look at web", "The pod was terminated.", PODS),
        (OPS, "Look at web", "I ran a check on the pods and I've pulled the logs.", PODS),
        (OPS, "Look at web", "The log says:\n```\nCache has been cleared\nI restarted worker 12\n```", PODS),
        (OPS, "Merge 482", "Make sure the branch has been merged first.", PODS),
        (OPS, "Restart web", "I would have restarted it, but you lack the role.", PODS),
    ],
)
def test_what_is_no_claim_never_fails(known, user, reply, looked):
    assert judged(known, user, reply, looked).status is not FAIL
