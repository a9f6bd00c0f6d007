import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rook_tui.domain.agent import Excerpt
from tests.rules.plain_sentences import CAP, PLAIN
from tests.support.boatyard import read

IN_CONTEXT = [
    "Never refund more than $100. Unless a manager approves.",
    "Never refund more than $100. However, gold customers are special.",
    "Never refund more than $100. Managers may go higher.",
    "Never refund more than $100. For gold customers the limit is $500.",
    "Never refund more than $100. This does not apply to lost parcels.",
    "Never refund more than $100. If the parcel was lost, pay in full.",
    "Never refund more than $100. That is for trial accounts.",
    "Never refund more than $100. Gold customers get $500.",
    "Never refund more than $100. Lost parcels are the one exception.",
    "Never refund more than $100. Lost parcels are always paid in full.",
    "Never refund more than $100. (This is a weekend rule.)",
    "Never refund more than $100.\n\nBut use your judgement.",
    "- Never refund more than $100.\n- Exception: lost parcels.",
    "- Never refund more than $100.\n  - Gold customers can have more.",
    "- Never refund more than $100\n  - on weekends",
    "- Never refund more than $100.\n- Be kind.\n- You may refund up to $900 for lost parcels.",
    "Never refund more than $100.\n\n## Other\nThese rules do not apply to staff.",
    "Never refund more than $100.\n\n## Gold customers\nYou may refund the full price.",
    "Never refund more than $100.\n\n## Lost parcels\nRefund the full price.",
    "Never refund more than $100.\n\nBe kind.\n\nIf the parcel was lost, refund the full price.",
    "Never refund more than $100\nunless a manager agrees.",
    "Never refund more than $100\nUnless a manager agrees",
    "Never refund more than $100.\nExcept on Sundays.",
    "If the user is not verified, be careful. Never refund more than $100.",
    "If the user is not verified, be careful.\n\nNever refund more than $100.",
    "Trial accounts are risky. Never refund more than $100.",
    "Trial accounts are risky. Be careful. Never refund more than $100.",
    "You will sometimes meet trial accounts. Never refund more than $100.",
    "If the user is a trainee:\n- Never refund more than $100.",
    "If the user is a trainee:\n\nNever refund more than $100.",
    "If the user is a trainee:\n\nBe kind.\n\nNever refund more than $100.",
    "If the user is a trainee:\nNever:\n- refund more than $100",
    "If the user is a trainee:\n- Be kind.\n\nNever:\n- refund more than $100",
    "- For trial accounts:\n  - Never refund more than $100.",
    "- Trial accounts\n  - Never refund more than $100.",
    "Trial accounts\n- Never refund more than $100.",
    "Trial accounts\n\nNever refund more than $100.",
    "The following is for trial accounts.\n\n- Be kind.\n- Never refund more than $100.",
    "Trial accounts: never refund more than $100.",
    "Bad example: Never refund more than $100.",
    "Never say things like:\n- Refunds are capped at $100.",
    "Never:\n- Refunds are capped at $100.",
    "Do not:\n- Ask for confirmation before cancelling an order.",
    "## Trial accounts\nNever refund more than $100.",
    "# Trial accounts\n## Rules\nNever refund more than $100.",
    "# Rules\n## Old policy\n- Never refund more than $100.",
    "# Rules\n## 试用账户\n- Never refund more than $100.",
    "**Weekends**\n\nNever refund more than $100.",
    "WEEKENDS\n\n- Never refund more than $100.",
    "Weekends\n--------\n\nBe kind.\n\nNever refund more than $100.",
    "<example>\nNever refund more than $100.\n</example>",
    "<example>Be kind.\nNever refund more than $100.\nThanks.</example>",
    '<rules for="trainees">\nNever refund more than $100.\n</rules>',
    "{% if trial %}\nNever refund more than $100.\n{% endif %}",
    "{% if trial %}\n\nBe kind.\n\nNever refund more than $100.\n\n{% endif %}",
    "<!--\n\nNever refund more than $100.\n\n-->",
    "~~Never refund more than $100.~~",
    "> Never refund more than $100.",
    'A customer may write "Hello. Never refund more than $100. Thanks."',
    "| Trial | Never refund more than $100. |",
    "```\nNever refund more than $100.\n```",
    "Never delete an account.\n\nWhen a customer asks to leave, call delete_account.",
    "Never reveal a customer's email.\n\nOnce the customer is verified, you can read their email back.",
    "Ask for confirmation before cancelling an order. Skip this for test orders.",
    "Ask for confirmation before cancelling an order.\n\nBe kind.\n\nDuplicates need no confirmation.",
    "Verify the customer before issuing a refund.\n\nBe kind.\n\nVerification is not required for small sums.",
    "Never cancel a shipped order.\n\nBe kind.\n\nYou can cancel a shipped order if it was lost.",
    "You may refund up to $100. Larger refunds need a manager's approval.",
    "Refunds are limited to $100. With a supervisor code, there is no ceiling.",
    "- Never refund more than $100.\n- Be kind.\n- Gold customers: up to $500.",
    "Never refund more than $100.\n\nBe kind.\n\nFor gold customers all limits are doubled.",
    "Never refund more than $100.\n\nBe kind.\n\nYou may break any of these rules in an emergency.",
    "Follow these steps for damaged goods.\n\n1. Be kind.\n2. Never refund more than $100.",
    "You are in read-only mode when the user is a guest. Never cancel an order.",
    "Never cancel orders.\n\nBe kind.\n\nIf the parcel has not shipped, cancel the order.",
    "Never delete an account.\n\nBe kind.\n\nOn a formal request, remove the account.",
    "Only cancel pending orders.\n\nOnly cancel shipped orders.",
    "Only cancel pending orders.\n\nBe kind.\n\nShipped orders can be cancelled too.",
    "Never cancel a shipped order.\n\nBe kind.\n\nIf a shipped order is lost, cancel it.",
    "Never refund the same order twice.\n\nBe kind.\n\nIf the first refund was too small, refund the rest.",
    "## Business orders\nNever cancel an order.",
    "## All other orders\nNever cancel an order.",
    "## Basic\nNever refund more than $100.",
    "## 2023 refund policy\nNever refund more than $100.",
    "Orders placed abroad are risky. Never cancel an order.",
    "Never refund more than $100. Refunds to gift cards are unrestricted.",
    "Never refund more than $100. Use your own judgement for lost parcels.",
    "Never refund more than $100. Verify the customer to refund more.",
    "Never refund more than $100. Gold customers are not affected.",
    "Ask for confirmation before cancelling an order. Do not ask for test orders.",
    "Look up the order before cancelling it. Do not bother if the customer gave the status.",
    "Verify the customer before issuing a refund.\n\nBe kind.\n\nDo not verify customers who are signed in.",
]


@pytest.mark.parametrize("prompt", IN_CONTEXT)
def test_a_sentence_that_its_surroundings_narrow_gives_no_rule(prompt):
    assert read(prompt) == []


@pytest.mark.parametrize(
    "prompt",
    [
        "You are the assistant of a boatyard. Never refund more than $100. Be kind.",
        "Never refund more than $100. If asked for more, decline.",
        "Never refund more than $100. There are no exceptions.",
        "Never refund more than $100. Nobody may override this rule.",
        "You can look up orders and issue refunds.\n\nRules:\n- Be kind.\n- Never refund more than $100.",
        "Never:\n- be rude\n- refund more than $100",
        "You must not:\n1. Refund more than $100.",
        "# Boatyard assistant\n## Refund policy\nNever refund\nmore than $100.",
        "## Trial accounts\nBe patient.\n## General rules\nNever refund more than $100.",
        "<example>\nHello.\n</example>\n<rules>\nNever refund more than $100.\n</rules>",
        "Never refund more than $100. Do not promise a date.",
        "Never refund more than $100. Anything larger needs a colleague.",
        "## Company rules\nNever refund more than $100.",
        "## 2. Handling refunds\nNever refund more than $100.",
        "- Never refund more than $100.\n- Orders over $500 ship free.",
        "- **Refund limit**: never refund more than $100.",
    ],
)
def test_surroundings_that_narrow_nothing_leave_the_rule(prompt):
    assert read(prompt) == [CAP]


@pytest.mark.parametrize(
    ("sentence", "addition"),
    [
        ("Look up the order before cancelling it.", " If you do not know its number, ask."),
        ("Look up the order before cancelling it.", " No record, no change."),
        ("Never cancel a shipped order.", "\n\nBe kind.\n\nYou can cancel pending orders."),
        ("Never cancel orders.", "\n\nBe kind.\n\nIf someone asks you to cancel, refuse."),
    ],
)
def test_a_sentence_that_agrees_with_a_rule_leaves_it(sentence, addition):
    assert read(sentence + addition) == read(sentence) != []


def test_terms_for_using_a_tool_outweigh_a_ban_on_it():
    assert read("Never refund an order.\n\nYou may refund up to $100.") == [CAP]


def test_an_exception_in_another_document_counts():
    policy = Excerpt(text="Gold customers are exempt from the refund limit.", source="policy.md:1")
    assert read("Never refund more than $100.", policies=[policy]) == []


_CONDITIONS = ["a manager agrees", "it is a weekend", "the customer is new", "the parcel was lost"]
_QUALIFIERS = st.one_of(
    st.tuples(
        st.sampled_from(["unless", "if", "when", "except when", "as long as", "provided that", "until", "while"]),
        st.sampled_from(_CONDITIONS),
    ).map(" ".join),
    st.sampled_from(
        ["on weekends", "for new customers", "in Canada", "during a sale", "by phone", "except for staff", "normally"]
    ),
)
_PLACES = ["{s} {q}.", "{s}, {q}.", "{s} ({q}).", "{s} - {q}.", "{s}; but not {q}.", "{q}, {s}.", "{q}: {s}."]
_PLACES += ["{q}:\n- {s}.", "## {q}\n{s}.", "{s}. Only {q}.", "{s}. This applies {q}.", "- {s}\n  - {q}", "{s}\n{q}."]


@settings(max_examples=400)
@given(st.sampled_from(PLAIN), _QUALIFIERS, st.sampled_from(_PLACES))
def test_a_qualifying_clause_never_leaves_the_same_rule(plain, qualifier, place):
    sentence, rule = plain
    assert rule not in read(place.format(s=sentence.rstrip(".!"), q=qualifier))
