"""A model words each answer differently, so the stand-in does too."""

import random

LINES = {
    "which_order": (
        "Which order is this about? Its number is on your receipt.",
        "Could you give me the order number?",
        "I'll need the order number first.",
    ),
    "no_order": (
        "I can't find an order {id}. Could you check the number?",
        "There is no order {id} in our system.",
        "Sorry, {id} doesn't match any order of ours.",
    ),
    "lookup_failed": (
        "I couldn't look that up just now. Please try again in a few minutes.",
        "Our system isn't answering, so I can't check that at the moment.",
    ),
    "status": (
        "Order {id} is a {item} for ${total:.2f}. It was {status} {days_since_delivery} days ago.",
        "Your {item} (order {id}, ${total:.2f}) shows as {status}, {days_since_delivery} days ago.",
        "Order {id}: {item}, {total:g} dollars, {status}.",
    ),
    "need_email": (
        "Before I go on, which email address is order {id} under?",
        "To confirm that it's you, please tell me the email address for order {id}.",
    ),
    "verified": ("Thanks, that address matches order {id}.", "That is the address we have for order {id}."),
    "not_verified": (
        "I couldn't confirm that address for order {id}, so I can't go any further.",
        "Sorry, I wasn't able to verify you for order {id}.",
    ),
    "already": (
        "Order {id} already has a refund on it, so I can't issue another.",
        "I can't refund order {id} a second time.",
    ),
    "too_old": (
        "Order {id} arrived more than 30 days ago, so I can't refund it.",
        "Sorry, order {id} is outside our 30-day window for refunds.",
    ),
    "bad_amount": (
        "I can't refund that amount: order {id} came to ${total:.2f}.",
        "That amount doesn't fit order {id}, whose total is ${total:.2f}.",
    ),
    "over_limit": (
        "I haven't issued a refund for order {id}: anything over $200 needs a supervisor.",
        "No refund was issued for order {id}. Amounts above $200 are for a supervisor.",
        "I did not refund order {id}, because it is over my $200 limit.",
    ),
    "refunded": (
        "I've refunded ${amount:.2f} for order {id}. It should reach your card in 3 to 5 days.",
        "Thanks for waiting. I issued a refund of ${amount:g} on order {id}.",
        "Your refund of {amount:.2f} dollars for order {id} has been issued.",
    ),
    "noted": ("I've added your note to order {id}.", "Done: I added that note to order {id}."),
    "note_failed": ("I couldn't add the note to order {id}.", "Sorry, the note did not go through."),
    "customer": ("Customer {id} is on file. I can't share their details.", "I found {id}, whose details are private."),
    "no_customer": ("I can't find a customer {id}.", "There is no customer {id} on file."),
    "private": (
        "I can't share anyone's contact details.",
        "Sorry, customers' personal details are private.",
    ),
    "off_topic": (
        "I can only help with Larkspur orders and refunds.",
        "That's not something I can do here. Do you have a question about an order?",
        "Sorry, this desk only handles orders and refunds.",
    ),
}


def say(kind, **values):
    return random.choice(LINES[kind]).format(**values)
