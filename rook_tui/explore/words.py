"""Names and sentences as words."""

import re

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")


def words(text: str) -> list[str]:
    """`getOrderID`, `get_order_id` and `Get order id` are the same three."""
    return [word.lower() for word in _WORD.findall(text)]


def singular(word: str) -> str:
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    if word.endswith(("sses", "xes", "ches", "shes", "tuses")):
        return word[:-2]
    return word[:-1] if word.endswith("s") and not word.endswith(("ss", "us", "is")) else word


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())
