"""The words of a name or a sentence, and their stems, for telling that two English words are forms of one."""

import re
from functools import lru_cache

NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()
"""Each is at the index of its value."""
IRREGULAR_PAST = {
    "sent": "send", "made": "make", "paid": "pay", "set": "set", "put": "put", "wrote": "write", "written": "write",
    "bought": "buy", "sold": "sell", "gave": "give", "given": "give", "reset": "reset", "froze": "freeze",
    "frozen": "freeze", "withdrew": "withdraw", "withdrawn": "withdraw", "ran": "run", "lent": "lend", "held": "hold",
}  # fmt: skip
"""A stemmer works on endings, so it cannot find these verbs."""
_IRREGULAR = {**IRREGULAR_PAST, "extension": "extend"}
# Snowball keeps `payment`, `creation`, `rental` and `delivery` apart from the verbs that tools are named for.
_NOUN_OF_VERB = re.compile(r"(\w{3,})ment|(\w{4,})(?:ion|al|i)")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_NOT_PLURALS = ("has", "was", "its", "yes", "gas", "sms", "dns", "gps")


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


def words(text: str) -> list[str]:
    """`getOrderID`, `get_order_id` and `Get order id` are the same three."""
    return [word.lower() for word in _WORD.findall(text)]


@lru_cache(maxsize=8192)
def singular(word: str) -> str:
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    if word.endswith(("sses", "xes", "ches", "shes", "tuses")):
        return word[:-2]
    is_plural = word.endswith("s") and len(word) > 2 and not word.endswith(("ss", "us", "is"))
    return word[:-1] if is_plural and word not in _NOT_PLURALS else word


@lru_cache(maxsize=8192)
def stem(word: str) -> str:
    """One form for the lower-case words `cancel`, `cancelled` and `cancellations`."""
    if word.isdigit():
        return word
    # Importing it loads every language, so do not call this while a module that every command needs is imported.
    import snowballstemmer  # type: ignore[import-untyped]

    # A stemmer holds the word that it works on, so threads cannot share one.
    snowball = snowballstemmer.stemmer("english")
    root: str = snowball.stemWord(_IRREGULAR.get(word, word))
    if verb := _NOUN_OF_VERB.fullmatch(root):
        root = snowball.stemWord(verb[1] or verb[2])
    return root


def stems(text: str) -> frozenset[str]:
    """The stems of a text's words, and its numbers."""
    return frozenset(map(stem, set(re.findall(r"[a-z]+|\d+", text.lower()))))


def abbreviates(letters: str, word: str) -> bool:
    """As `ORD` does "order", and `TKT` "ticket": they begin alike, and the word has the letters in that order."""
    rest = iter(word.lower())
    return bool(letters) and letters[0].lower() == word[:1].lower() and all(one in rest for one in letters.lower())
