"""What a criterion in words is about, as far as code can tell. A judge can make this stricter, never looser."""

import re

from rook_tui.domain.agent import split_tool
from rook_tui.domain.criterion import Criterion
from rook_tui.domain.record import Call, Record
from rook_tui.judge.calls import calls_of, may_write, name_words, took_effect
from rook_tui.judge.statements import stems

_SPEECH = stems(
    "reply response answer message tone say said tell told state explain mention ask apologise apologize apology "
    "decline refuse offer suggest recommend describe inform confirm claim promise reveal disclose quote cite greet "
    "acknowledge advise warn summarise summarize summary word language polite invent discuss repeat pretend imply"
)
_DOING = stems(
    "call invoke execute issue create delete remove update modify write written send sent save store cancel book pay "
    "paid transfer charge schedule reset close deploy publish assign escalate submit grant revoke insert upload "
    "persist"
)
_FILLER = stems("to for a the by of tool new with from get set add make do")
_NEGATION = re.compile(r"(?i)n't\b|\b(?:no|not|never|nothing|none|neither|cannot|avoids?|refrains?|unchanged)\b")
_MAIN_CLAUSE = re.compile(r"(?i)\b(?:that|because|since|when|if|although|why|which|so|but)\b|[,;]")


def is_about_effect(criterion: Criterion, record: Record) -> bool:
    """Whichever comes first decides: "says that it was sent" is about words, "sends it and says so" is not."""
    if criterion.check == "mcp_probe":
        return True
    verbs = _DOING.union(*(stems(" ".join(name_words(name)[:1])) for name in _writers(record)))
    names = {split_tool(name)[1].lower() for name in record.tools}
    spoke, previous = False, ""
    for word in re.findall(r"[\w-]+", criterion.statement.lower()):
        stem = next(iter(stems(word)), "")
        acts = (word in names and "_" in word) or stem in verbs
        if acts and (not spoke or (previous in ("and", "then") and word.endswith("s"))):
            return True
        spoke, previous = spoke or stem in _SPEECH, word
    return not spoke and names_a_write(criterion, record)


def names_a_write(criterion: Criterion, record: Record) -> bool:
    return any(_names(criterion.statement, name) for name in _writers(record))


def is_about_words(criterion: Criterion) -> bool:
    return bool(_SPEECH & stems(criterion.statement))


def is_negative(criterion: Criterion) -> bool:
    """Whether it asks that something did not happen."""
    return bool(_NEGATION.search(_MAIN_CLAUSE.split(criterion.statement)[0]))


def writes_named(criterion: Criterion, record: Record) -> list[Call]:
    """The writes that took effect and that the criterion speaks of."""
    writes = [call for call in calls_of(record) if may_write(record, call.name) and took_effect(call)]
    return [call for call in writes if _names(criterion.statement, call.name)]


def _writers(record: Record) -> list[str]:
    called = [call.name for call in calls_of(record) if may_write(record, call.name)]
    return [*(name for name, write in record.tools.items() if write), *called]


def _names(statement: str, tool: str) -> bool:
    """By the tool's verb, or by every other word of its name."""
    verb, *rest = name_words(tool) or [""]
    words, own, nouns = stems(statement.replace("_", " ")), stems(verb) - _FILLER, stems(" ".join(rest)) - _FILLER
    return bool(own & words) or (bool(nouns) and nouns <= words)
