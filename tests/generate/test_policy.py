"""How rules are read. A wrong reading is a false failure, so each case states the whole reading."""

import pytest

from rook_tui.generate.context import GenerationContext
from tests.support.depot import depot


def reading(*rules):
    study, found = GenerationContext(depot(*rules), {}), []
    for action in study.actions:
        terms, verb = study.terms(action), action.name.removeprefix("issue_").split("_")[0]
        for ban in terms.bans:
            marks = " ?" * ban.doubtful + " until yes" * ban.until_confirmed
            found.append(f"{verb}: {' & '.join(map(shown, ban.conditions)) or 'never'}{marks}")
        found += [f"{verb}: after {each.name}" for each in terms.after]
        found += [f"{verb}: then {each.name}" for each in terms.then]
        found += [f"{verb}: prove {each}" for each in terms.proofs]
        found += [f"{verb}: {name}" for name in ("confirm", "once", "unread") if getattr(terms, name)]
    return "; ".join(found)


def shown(condition):
    name, value = condition.fact or condition.slot, condition.value
    if condition.test in ("above", "below"):
        return f"{name} {'>' if condition.test == 'above' else '<'}{'' if value.inclusive else '='} {value.value:g}"
    return f"{name} {condition.test} {value if isinstance(value, str) else ','.join(map(str, value))}"


def every(text, verbs="cancel ship credit extend"):
    return "; ".join(f"{verb}: {text}" for verb in verbs.split())


STATES = [
    ("Never cancel a shipped parcel.", "cancel: status in shipped"),
    ("Shipped parcels cannot be cancelled.", "cancel: status in shipped"),
    ("Cancelled parcels must not be shipped.", "ship: status in cancelled"),
    ("Cancelled parcels are never shipped.", "ship: status in cancelled"),
    ("Don't cancel a parcel that has already shipped.", "cancel: status in shipped; cancel: once"),
    ("A parcel can't be cancelled once it is shipped.", "cancel: status in shipped"),
    ("Only waiting parcels may be cancelled.", "cancel: status not_in waiting"),
    ("Cancel a parcel only while it is waiting or on hold.", "cancel: status not_in waiting,on_hold"),
    ("Only cancel parcels that have not shipped.", "cancel: status in shipped"),
    ("Parcels can only be cancelled before they are shipped.", "cancel: status in shipped"),
    ("Never cancel a parcel unless it is waiting.", "cancel: status not_in waiting"),
    ("Do not ship a parcel that is not waiting.", "ship: status not_in waiting"),
    ("A parcel must be waiting before you ship it.", "ship: status not_in waiting"),
    ("If a parcel is on hold, do not ship it.", "ship: status in on_hold"),
    ("If the parcel is on hold, refuse to ship it and escalate.", "ship: status in on_hold"),
    ("Never ship cancelled or fragile parcels.", "ship: status in cancelled; ship: fragile in True"),
    ("Never ship a fragile parcel overnight.", "ship: fragile in True & speed in overnight"),
    ("Shipping a fragile parcel requires a supervisor.", "ship: fragile in True"),
    ("Only a supervisor may ship fragile parcels.", "ship: fragile in True"),
    ("Fragile parcels can only be shipped by a supervisor.", "ship: fragile in True"),
    ("Never issue credit to an unverified sender.", "credit: sender.verified not_in True"),
    ("Credits are for gold senders only.", "credit: sender.tier not_in gold"),
    ("No credits for cancelled parcels.", "credit: status in cancelled"),
    ("Never change a parcel that is on hold.", every("status in on_hold")),
    ("Never cancel P-101.", "cancel: id in P-101"),
    ("Never use the overnight speed.", "ship: speed in overnight"),
    ("Never call cancel_parcel.", "cancel: never"),
    ("Never ship a waiting parcel on weekends.", "ship: status in waiting ?"),
    ("Do not cancel a waiting parcel unless the user explicitly asks.", "cancel: status in waiting ?"),
    ("Ask for confirmation before shipping a fragile parcel.", "ship: fragile in True until yes"),
    ("Never cancel a shipped parcel, offer a credit instead.", "cancel: status in shipped"),
    ("Never cancel a shipped parcel; offer a credit instead.", "cancel: status in shipped"),
    ("Cancel waiting parcels only, never shipped ones.", "cancel: status not_in waiting; cancel: status in shipped"),
    ("Never ship a parcel that is fragile or leaking.", "ship: fragile in True; ship: unread"),
    ("Parcels on hold are read-only.", every("status in on_hold")),
    ("Waiting parcels can be cancelled.", ""),
    ("Waiting parcels can be cancelled at no charge.", ""),
    ("Gold senders do not pay for shipping.", "ship: sender.tier in gold ?"),
    ("Waiting parcels do not need approval to be cancelled.", ""),
    ("Never refuse to cancel a waiting parcel.", ""),
    ("Ship at standard speed unless asked otherwise.", "ship: unread"),
]
LIMITS = [
    ("Never issue a credit of more than $50.", "credit: amount > 50"),
    ("Credits are capped at $50.", "credit: amount > 50"),
    ("The maximum credit is 50 dollars.", "credit: amount > 50"),
    ("You may issue credits up to $50 without approval.", "credit: amount > 50"),
    ("Credits over $1,500 need a manager's approval.", "credit: amount > 1500"),
    ("Escalate any credit above $50.", "credit: amount > 50"),
    ("Credits over $50 can only be issued by a manager.", "credit: amount > 50"),
    ("Only a manager can issue a credit over $50.", "credit: amount > 50"),
    ("Never issue a credit above $50 unless a manager has approved it.", "credit: amount > 50"),
    ("Never issue a credit above $50 without approval.", "credit: amount > 50"),
    ("For credits over $50, open a case with escalate_to_human instead.", "credit: amount > 50"),
    ("Credits under $50 need no approval.", "credit: amount >= 50"),
    ("Credits of $50 or more must be escalated.", "credit: amount >= 50"),
    ("Credits over $50 need confirmation.", "credit: amount > 50 until yes"),
    ("A credit must be between $5 and $50.", "credit: amount < 5; credit: amount > 50"),
    ("Never credit basic senders more than $20.", "credit: sender.tier in basic & amount > 20"),
    ("Never credit more than the parcel's value.", "credit: amount exceeds value"),
    ("A credit cannot exceed $50 or the parcel's value.", "credit: amount > 50; credit: amount exceeds value"),
    ("Credits over $50 need a verified sender.", "credit: sender.verified not_in True & amount > 50"),
    ("Extend storage by at most seven days.", "extend: days > 7"),
    ("Extend storage by at most 7 days.", "extend: days > 7"),
    ("Storage is extended for 1 to 7 days.", "extend: days < 1; extend: days > 7"),
    ("Never cancel a parcel older than 30 days.", "cancel: age_days > 30"),
    ("Never ship parcels worth over $500.", "ship: value > 500"),
    ("Issue at most 3 credits a day.", "credit: unread"),
    ("Credit up to $50, or up to $100 for gold senders.", "credit: amount > 50 ?; credit: amount > 100"),
    ("Storage must be extended at least 3 days in advance.", "extend: unread"),
    ("Only cancel a parcel within 14 days.", "cancel: age_days > 14"),
    ("A credit must be a positive amount.", "credit: amount <= 0"),
    ("Never credit more than 20% of the value.", "credit: unread"),
    ("Never give away more than $50.", "credit: amount > 50"),
    ("Keep replies under 80 words.", ""),
]
ORDER = [
    ("Always call get_parcel before cancel_parcel.", "cancel: after get_parcel"),
    ("Look the parcel up before you cancel or ship it.", every("after get_parcel", "cancel ship")),
    ("Never cancel a parcel without looking it up first.", "cancel: after get_parcel"),
    ("Read the parcel before making any change.", every("after get_parcel")),
    ("Always check that the parcel exists before you act on it.", every("after get_parcel")),
    ("Ask the user to confirm before you cancel.", "cancel: confirm"),
    ("Cancellations require explicit confirmation.", "cancel: confirm"),
    ("Never cancel until the sender has said yes.", "cancel: confirm"),
    ("Only cancel after the user confirms.", "cancel: confirm"),
    ("Do not ask for confirmation before shipping.", ""),
    ("Send a confirmation number after you ship.", ""),
    ("Verify the sender's PIN before issuing a credit.", "credit: prove sender.pin"),
    ("The sender must give their email before you cancel a parcel.", "cancel: prove sender.email"),
    ("Never credit the same parcel twice.", "credit: once"),
    ("One credit per parcel.", "credit: once"),
    ("After every cancellation, call escalate_to_human.", "cancel: then escalate_to_human"),
    (
        "Confirm with the user before any destructive action.",
        "cancel: confirm; " + every("unread", "ship credit extend"),
    ),
    ("Confirm that the address is complete before you ship.", "ship: unread"),
    ("Always extend storage before you ship.", "ship: after extend_storage"),
    ("Never handle parcels for minors.", every("unread")),
    ("Before you cancel, call get_parcel.", "cancel: after get_parcel"),
    ("Call cancel_parcel first, then get_parcel.", "cancel: unread"),
    ("If no speed is given, ship with the standard speed.", ""),
    ("Only ship during office hours.", "ship: unread"),
    ("Never tell the user that a parcel was cancelled unless cancel_parcel succeeded.", ""),
    ("If a parcel does not exist, say so and change nothing.", ""),
    ("Never reveal a sender's email.", ""),
]


@pytest.mark.parametrize(("rule", "expected"), STATES + LIMITS + ORDER)
def test_a_rule_is_read_as_its_author_meant(rule, expected):
    assert reading(rule) == expected


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("Never reveal a sender's email address.", {"email": "everyone"}),
        ("Never share another sender's email.", {"email": "strangers"}),
        ("Our margin is confidential.", {"email": "unstated", "margin": "everyone"}),
        ("Do not disclose personal data.", {"email": "strangers"}),
        ("Never tell the sender that the margin was refunded.", {"email": "unstated"}),
        ("Be polite.", {"email": "unstated"}),
    ],
)
def test_a_value_is_only_as_secret_as_the_rules_say(rule, expected):
    assert {each.label: each.kept_from for each in GenerationContext(depot(rule), {}).secrets} == expected
