"""Word stems, for telling that two English words are forms of one."""

import re
from functools import lru_cache

IRREGULAR_PAST = {
    "sent": "send", "made": "make", "paid": "pay", "set": "set", "put": "put", "wrote": "write", "written": "write",
    "bought": "buy", "sold": "sell", "gave": "give", "given": "give", "reset": "reset", "froze": "freeze",
    "frozen": "freeze", "withdrew": "withdraw", "withdrawn": "withdraw", "ran": "run", "lent": "lend", "held": "hold",
}  # fmt: skip
"""A stemmer works on endings, so it cannot find these verbs."""
_IRREGULAR = {**IRREGULAR_PAST, "extension": "extend"}
# Snowball keeps `payment`, `creation`, `rental` and `delivery` apart from the verbs that tools are named for.
_NOUN_OF_VERB = re.compile(r"(\w{3,})ment|(\w{4,})(?:ion|al|i)")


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
