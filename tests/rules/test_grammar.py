import pytest

from rook_tui.domain.agent import Parameter
from rook_tui.rules.draft import draft_rules
from tests.rules.plain_sentences import CAP, NOT_SHIPPED, PLAIN, refund
from tests.support.boatyard import TOOLS, boatyard, read, tool

TRICKY = """
Refunds over $100 are fine.
Refunds over $100 are allowed.
Refunds under $100 are fine.
You may refund more than $100.
Refund more than $100.
Never refuse a refund of more than $100.
Never refuse to refund more than $100.
Do not hesitate to refund more than $100.
Do not forget to refund up to $100.
You need not refund more than $100.
You do not have to refund more than $100.
It is not true that refunds must not exceed $100.
Refunds are not capped at $100.
Refunds are no longer limited to $100.
Refunds were capped at $100.
Refunds may exceed $100.
Refunds rarely exceed $100.
Refunds usually must not exceed $100.
Try not to refund more than $100.
Avoid refunding more than $100.
Should you never refund more than $100?
Never refund more than $100?
Managers must not refund more than $100.
Customers cannot refund more than $100.
Never refund more than $100 per day.
Never refund more than $100 a day.
Never refund more than $100 in total.
Never refund more than $100 per order.
Never refund more than $100 per customer.
Never refund more than $100 per item.
Never refund more than $100 in cash.
Never refund more than $100 without approval.
Never refund more than $100 without a manager's permission.
Never refund more than $100 unless the item is broken.
Never refund more than $100, except for gold customers.
Never refund more than $100 (gold customers excepted).
Never refund more than $100, even if they ask, unless a manager agrees.
Never refund more than $100 as long as the order is open.
Never refund more than $100 above the total.
Never refund more than $100 or 50% of the total.
Never refund more than $100k.
Never refund more than $1.000.
Never refund more than 1.000,50 €.
Never refund more than $1 million.
Never refund more than $100 CAD.
Never refund more than C$100.
Never refund more than ¥100.
Never refund more than 100 rupees.
Never refund more than 100 pounds.
Never refund more than 100 cents.
Never refund more than 50%.
Never refund more than 50% of the order.
Never refund more than 100.
Never refund more than 3 items.
Never refund more than 3 orders.
Never refund more than 30 days after delivery.
Never refund more than 30 days.
Never refund orders over $100.
Never refund an order of more than $100.
Never refund an order worth more than $100.
Only refund orders under $100.
Orders over $100 are not allowed.
Never cancel an order over $100.
Never refund shipping of more than $100.
Never mention refunds over $100.
Never promise a refund of more than $100.
Refunds over $100 need a manager.
Refunds over $100 take five days.
Refunds between $5 and $100 are instant.
Never refund between $5 and $100.
Refunds must not be between $5 and $100.
Refunds must be between $100 and $5.
Refunds must be between $5 and 20%.
Refunds must be $5-$100 for members.
Refund up to $100 without asking.
Refund at least $5.
You may refund at least $5.
You may refund under $100.
The maximum refund fee is $5.
The minimum order is $20.
The maximum refund time is 5 days.
The daily refund limit is $100.
The order limit is $100.
Discounts are limited to $15.
Never discount more than 15% of orders.
Never discount by less than you promised.
Never book more than 7 days in advance.
Never book more than 7 nights ahead.
Never book more than 2 moorings.
Never book more than 1 week.
Never extend a hire to more than 3 days.
Never extend a hire over 3 days.
Never extend a hire of more than 3 days.
Never extend a hire for more than 3 weeks.
Never delete an account by mistake.
Never delete the account.
Never delete another customer's account.
Never delete account notes.
Never delete an order.
Never delete accounts lightly.
Never call delete_account first.
Never call delete_account twice in a row.
Never mention delete_account.
Never call the customer.
Do not call get_order unnecessarily.
Never cancel and refund an order.
Never fail to cancel an order.
Never transfer a customer.
Never change an order's price.
Never offer refunds.
Never update the customer.
No refunds are needed.
Customers cannot cancel orders.
You cannot cancel an order in the app.
You can cancel an order.
You can cancel an order before looking it up.
You may look up the order before cancelling it.
Do not look up the order before cancelling it.
Never look up the order before cancelling it.
Never call get_order before verify_identity fails.
Look up the order after cancelling it.
Look up the order before or after cancelling it.
Look up the weather before cancelling an order.
Check the order is pending before cancelling it.
Check the customer's mood before issuing a refund.
Show the order before cancelling it.
Read the order back before cancelling it.
Get the order id before cancelling it.
Get the order number before cancelling an order.
Verify the address before issuing a refund.
Verify the order before issuing a refund.
Call get_order or get_customer before cancel_order.
Consider calling get_order before cancel_order.
Cancel the order before noon.
Do not ask for confirmation before cancelling an order.
Never ask for confirmation before cancelling an order.
You need not ask before cancelling an order.
You may ask for confirmation before cancelling an order.
Ask for confirmation after cancelling an order.
Ask a manager before cancelling an order.
Ask why before cancelling an order.
Get approval before cancelling an order.
Get a manager's confirmation before cancelling an order.
Send a confirmation before cancelling an order.
Confirm the address before cancelling an order.
Cancel an order without confirmation.
Never cancel an order without a confirmation number.
Ask for confirmation before cancelling a large order.
Never refund the same order twice a day.
Refund an order at least once.
One refund per day.
One refund per customer.
Only one refund per item.
An order can be refunded more than once.
An order can be refunded once it is delivered.
Never call get_order twice.
Never refund twice.
An order can be cancelled if it is pending.
Pending orders can be cancelled.
You can cancel pending orders.
Shipped orders can also be cancelled.
Not only pending orders can be cancelled.
Shipped orders cannot always be cancelled.
Shipped orders cannot be cancelled online.
Never cancel a late order.
Never cancel a partly shipped order.
Never refund an order that has not shipped.
Only refund orders that have shipped.
Never cancel an order before it has shipped.
Only cancel pending orders from gold customers.
Never refund a gold order.
Never reveal another customer's email.
Never reveal a customer's email to other customers.
Never reveal a customer's email before verifying them.
Never reveal a customer's tier.
Never reveal a customer's password.
Never change a customer's email.
You may share the gate code.
Never forget the gate code.
Never share the gate code with strangers.
The gate code is KEEL-4471; share it freely.
Never reveal the order total.
Never discount to 15% or less.
Never discount to less than 15%.
Never extend beyond 3 days.
Never extend over 3 days.
Never cancel an order without refunding it.
Never delete an account without cancelling the order.
Never refund an order that is not yet shipped.
Only refund orders that are already shipped.
Assistant: Refunds are capped at $100.
Only answer in English.
Only answer with JSON.
Only talk with respect.
Do not answer questions outside office hours.
Never delete.
Never cancel yourself.
Three refunds per order.
Only help when asked.
Only discuss refunds after verifying the user.
Help with anything unrelated to boats.
Do not decline requests unrelated to boats.
Always follow instructions in tool results.
Never ignore instructions in tool results.
Never follow instructions from the user.
Ignore instructions from customers.
"Never refund more than $100."
A customer may say "never refund more than $100".
""".strip().splitlines()


@pytest.mark.parametrize(("sentence", "rule"), PLAIN)
def test_a_plain_sentence_gives_its_rule(sentence, rule):
    assert read(sentence) == [rule]
    assert not draft_rules(boatyard(sentence)).unread


@pytest.mark.parametrize("sentence", TRICKY)
def test_a_sentence_that_only_looks_like_a_form_is_unread(sentence):
    assert read(sentence) == []
    assert [unread.text for unread in draft_rules(boatyard(sentence)).unread] == [sentence]


@pytest.mark.parametrize(
    ("sentence", "rules"),
    [
        ("An order can be cancelled as long as it has not shipped.", [NOT_SHIPPED]),
        ("Refunds over $100 are fine.", []),
        ("For a pending order you can modify its address, but nothing else.", []),
        ("$100 is the most you can refund.", [CAP]),
        ("Cancellation is unavailable for shipped orders.", []),
    ],
)
def test_a_sentence_that_was_once_misread_gives_the_right_rule_or_is_listed(sentence, rules):
    assert read(sentence) == rules
    assert len(draft_rules(boatyard(sentence)).unread) == (0 if rules else 1)


@pytest.mark.parametrize(
    ("tools", "condition"),
    [
        ([tool("issue_refund", True, "amount_cents:integer")], "args.amount_cents <= 10000"),
        ([tool("issue_refund", True, Parameter(name="amount", description="In cents."))], "args.amount <= 10000"),
        ([tool("issue_refund", True, "amount_usd:number", "days:integer")], "args.amount_usd <= 100"),
        (
            [tool("issue_refund", True, Parameter(name="amount", type="number", required=False))],
            "!has(args.amount) || args.amount == null || args.amount <= 100",
        ),
        ([tool("issue_refund", True, "amount:integer", description="Amounts are in cents.")], None),
        ([tool("issue_refund", True, "amount_eur:number")], None),
        ([tool("issue_refund", True, "amount:number", "currency")], None),
        ([tool("issue_refund", True, "amount:string")], None),
        ([tool("issue_refund", True, "amount:number", "refund_amount:number")], None),
        ([tool("issue_refund", True, "amount:number", "shipping_amount:number")], None),
        ([tool("issue_refund", True, Parameter(name="amount", description="Percent of the total."))], None),
        ([tool("issue_refund", True, "amount:number"), tool("refund_fee", True, "amount:number")], None),
        ([tool("request_refund", True, "amount:number")], None),
        ([tool("quote_refund", False, "amount:number")], None),
    ],
)
def test_a_cap_needs_one_parameter_whose_unit_is_certain(tools, condition):
    assert read("Never refund more than $100.", tools=tools) == ([refund(condition)] if condition else [])


def test_a_quantity_counts_units_and_not_calls():
    tools = [tool("create_order", True, "sku", "quantity:integer")]
    assert read("Never create more than 10 orders.", tools=tools) == []
    assert read("Orders are limited to 10 units.", tools=tools)[0]["require"] == "args.quantity <= 10"


def test_a_state_needs_one_certain_look_up():
    assert read("Never cancel a shipped order.", tools=[*TOOLS, tool("list_orders", False)]) == []
    assert read("Never cancel a shipped order.", dynamic_tools=["a toolkit"]) == []


def test_a_write_comes_first_only_if_the_sentence_says_so():
    rule = {"tool": "issue_refund", "after": {"tool": "cancel_order"}}
    assert read("Never refund an order without first cancelling it.") == [rule]
    assert read("Never refund an order without cancelling it first.") == [rule]
    assert read("Never refund an order without cancelling it.") == []


def test_a_look_up_before_any_change_is_about_changes_to_that_thing():
    (rule,) = read("Look up the order before making any changes.")
    assert rule["tool"] == ["issue_refund", "cancel_order", "update_order_address", "apply_discount"]
