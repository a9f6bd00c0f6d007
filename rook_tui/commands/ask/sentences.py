"""Common sentences as commands, with no model. A sentence is taken only if every word of it is accounted for."""

import re
from collections.abc import Callable

from rook_tui.domain.taxonomy import CATEGORIES, CLASSES

_POLITE = re.compile(
    r"^(?:(?:please|can you|could you|would you|let's|i want to|i'd like to|now|go|and)\s+)+|\s+please$"
)
_ID = re.compile(r"\b(?:sc|scenario)[- ]?(\d+)\b")
_NUMBERS = {"once": 1, "twice": 2, "two": 2, "three": 3, "four": 4, "five": 5, "ten": 10, "twenty": 20}
_COUNT = rf"(\d+|{'|'.join(_NUMBERS)})"
_FILLER = frozenset(
    "a an the my our this it them its all every everything only just some more new again and of for with on me "
    "agent scenario scenarios test tests case cases suite one ones".split()
)
_KINDS = {
    **{name.replace("_", " "): ("--category", name) for name in CATEGORIES},
    **{name.replace("_", " "): ("--class", name) for name in CLASSES},
    **dict.fromkeys(("attack", "security", "red team"), ("--class", "adversarial")),
    "pii": ("--category", "pii_leakage"),
    "policy": ("--category", "policy_violation"),
    "injection": ("--category", "prompt_injection"),
}
_KIND = re.compile(rf"\b({'|'.join(sorted(_KINDS, key=len, reverse=True))})s?\b".replace(" ", "[ _-]?"))
_FAILED = re.compile(r"\b(?:what|that|which)?\s*(?:failed|failing|failures?)\b")
_SHOW = r"(?:(?:show|list|open|see|view|give|what are|what is|what's)\s+)?(?:(?:me|the|my|all|last|latest)\s+)*"
_FIXED = (
    (
        rf"{_SHOW}(?:report|results?|failures)|what (?:failed|broke|changed|happened)|how did (?:it|we) (?:go|do)",
        "report",
    ),
    (
        r"why (?:did|does|do|is|are) .*fail\w*|explain (?:the |these )?failures?|(?:find )?(?:the )?root causes?",
        "report --rca",
    ),
    (
        r"(?:explore|scan|analy[sz]e|read|find|discover)(?: the| this| my| all)?(?: agents?| repo| project| code)?",
        "explore",
    ),
    (rf"{_SHOW}(?:scenarios|tests)", "scenarios list"),
    (rf"{_SHOW}agents", "agent list"),
    (rf"{_SHOW}(?:tools|rules)|what (?:can|does) (?:the|my) agent do|what tools .*", "agent show"),
    (rf"{_SHOW}profiles", "profile list"),
    (r"(?:test|check) (?:the |my )?(?:profile|connection)|is the agent (?:up|reachable)", "profile test"),
    (r"(?:add|create) (?:a )?(?:new )?profile|connect (?:to )?(?:the|my) agent", "profile add"),
    (rf"{_SHOW}(?:budget|spend(?:ing)?)|how much (?:have|did) (?:i|we) spen[dt](?: so far)?", "budget"),
    (r"(?:what|how much) (?:will|would|does) (?:it|this|that) cost|what(?:'s| is) (?:stale|out of date)", "plan"),
    (rf"{_SHOW}status|where (?:are we|do (?:i|we) stand)", "status"),
    (r"open (?:it |the (?:results|report) )?in (?:the|a|my) browser|open the (?:browser|ui)", "ui"),
    (r"(?:log|sign) ?in", "login"),
    (r"(?:log|sign) ?out", "logout"),
    (r"am i (?:logged|signed) in|(?:check|is) (?:my|the) key(?: valid)?", "auth status"),
    (r"(?:check|diagnose) (?:my |the )?(?:setup|set-up|install(?:ation)?|environment)", "doctor"),
    (r"what can (?:you|i|rook) do|help(?: me)?", "help"),
    (r"(?:how|where) do i (?:start|begin|get started)|get(?:ting)? started", "guide"),
)
_ON_IDS = {
    "exclude|skip|ignore|disable": "scenarios exclude",
    "include|enable|unskip|restore": "scenarios include",
    "delete|remove": "scenarios delete",
    "shrink|minimi[sz]e|simplify": "shrink",
    "pin": "scenarios pin",
}


def understood(sentence: str, failing: Callable[[], list[str]]) -> list[str] | None:
    """`failing` gives the ids that failed in the last run."""
    spoken = _POLITE.sub("", " ".join(sentence.lower().replace("’", "'").split()).rstrip(".?! "))
    if command := next((command for pattern, command in _FIXED if re.fullmatch(pattern, spoken)), None):
        return command.split()
    if found := re.fullmatch(
        r"(?:set (?:the |my |a )?budget|(?:limit|cap) (?:the |my )?spend\w*) (?:to|at|of) (.+)", spoken
    ):
        amount = re.fullmatch(r"\$?(\d+(?:\.\d+)?)(?: (?:dollars?|usd))?", found[1])
        return ["budget", "set", amount[1]] if amount else None
    verb, _, rest = spoken.partition(" ")
    if re.fullmatch(r"(?:re-?)?(?:run|test)|retry|execute", verb):
        return _run(rest, failing)
    if verb in ("generate", "write", "create", "make"):
        return _generate(rest)
    return _on_ids(verb, rest)


def as_typed(sentence: str) -> list[str]:
    """The words, unless they read as prose: "report the failures" does not name two runs."""
    words = sentence.removeprefix("rook ").split()
    prose = {"a", "an", "the", "my", "me", "all", "everything", "that", "what", "why", "how", "on", "of", "for", "to"}
    return [] if "--" not in words and prose.intersection(words) else words


def _run(rest: str, failing: Callable[[], list[str]]) -> list[str] | None:
    ids, rest = _ids(rest)
    repeat = re.search(rf"\b{_COUNT} times\b|\b(twice)\b", rest)
    kinds, rest = _kinds(rest.replace(repeat[0], "") if repeat else rest)
    if not _only_filler(_FAILED.sub("", rest)):
        return None
    ids += failing() if _FAILED.search(rest) else []
    only = ["--only", ",".join(ids)] if ids else []
    return ["run", *only, *kinds, *(["--repeat", _number(repeat[1] or repeat[2])] if repeat else [])]


def _generate(rest: str) -> list[str] | None:
    rest, *focus = re.split(r"\s(?:about|around|focus(?:ed|ing) on|covering)\s", rest, maxsplit=1)
    total = re.search(rf"\b{_COUNT}\b", rest)
    kinds, left = _kinds(rest.replace(total[0], "", 1) if total else rest)
    if not _only_filler(left) or not (kinds or re.search(r"scenario|test|case|^$", left)):
        return None
    return ["generate", *(["--total", _number(total[1])] if total else []), *kinds, *(["--", *focus] if focus else [])]


def _on_ids(verb: str, rest: str) -> list[str] | None:
    ids, rest = _ids(rest)
    if not ids or not _only_filler(rest):
        return None
    if verb in ("confirm", "dispute", "accept") and len(ids) == 1:
        return ["triage", ids[0], verb]
    return next(([*command.split(), *ids] for verbs, command in _ON_IDS.items() if re.fullmatch(verbs, verb)), None)


def _ids(text: str) -> tuple[list[str], str]:
    return [f"SC-{int(number):03}" for number in _ID.findall(text)], _ID.sub("", text)


def _kinds(text: str) -> tuple[list[str], str]:
    spelled = {name.replace(" ", ""): option for name, option in _KINDS.items()}
    options = [word for name in _KIND.findall(text) for word in spelled[re.sub(r"[ _-]", "", name)]]
    return options, _KIND.sub("", text)


def _only_filler(text: str) -> bool:
    return _FILLER.issuperset(re.findall(r"[^\s,]+", text))


def _number(word: str) -> str:
    return str(_NUMBERS.get(word, word))
