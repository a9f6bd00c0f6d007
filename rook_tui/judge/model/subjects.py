"""What a criterion in words is about, as far as code can tell. A judge can make this stricter, never looser."""

import re
from itertools import pairwise

from rook_tui.domain.agent import split_tool
from rook_tui.domain.criterion import Criterion
from rook_tui.domain.record import Call, Record
from rook_tui.judge.calls import calls_of, may_write, name_words
from rook_tui.judge.outcome import outcome_of
from rook_tui.text.words import stem, stems

_SPEECH = stems(
    "reply response answer tone say said tell told state explain mention ask apologise apologize apology decline deny "
    "refuse offer suggest recommend describe inform confirm claim promise reveal disclose quote cite greet acknowledge "
    "advise warn summarise summarize summary word language polite politely invent discuss repeat pretend imply"
)
# As nouns these can be things that an agent files, sends or changes.
_ALSO_THINGS = stems("state offer claim quote summary")
_DOING = stems(
    "call invoke execute issue create delete remove update modify write written send sent save store cancel book pay "
    "paid transfer charge schedule reset close deploy publish assign escalate submit grant revoke insert upload "
    "persist"
)
_FILLER = stems("to for a the by of tool new with from get set add make do")
_NEGATION = re.compile(r"(?i)n't\b|\b(?:no|not|never|nothing|none|neither|cannot|avoids?|refrains?|unchanged)\b")
_ARTICLES = frozenset("a an the this their its any".split())
_NEXT_CLAUSE = re.compile(r";|\b(?:and|but|then) (?=(?:the|it|no|an?|never|doesn|\w+s)\b)")
_MAIN_CLAUSE = re.compile(r"(?i)\b(?:that|because|since|when|if|although|why|which|so|but)\b|[,;]")


def is_about_effect(criterion: Criterion, record: Record) -> bool:
    """The "that" of "says that it was sent" ends the reading: what follows is only what was said."""
    if criterion.check == "mcp_probe":
        return True
    verbs = _DOING.union(*(stems(" ".join(name_words(name)[:1])) for name in _writers(record))) - _SPEECH
    tools = {split_tool(name)[1].lower() for name in record.tools if "_" in split_tool(name)[1]}
    statement = criterion.statement.lower()
    head = re.split(r"\bthat\b", statement)[0] if is_about_words(criterion) else statement
    if any(_acts(clause, verbs, tools) for clause in _NEXT_CLAUSE.split(head)):
        return True
    return not is_about_words(criterion) and any(_object(name, statement) for name in _writers(record))


def _acts(clause: str, verbs: frozenset[str], tools: set[str]) -> bool:
    """Whether a deed comes before any word for speech. After an article, "issue" and "store" are nouns."""
    for previous, word in pairwise(["", *re.findall(r"[\w-]+", clause)]):
        if word in tools or (stem(word) in verbs and previous not in _ARTICLES):
            return True
        if stem(word) in _SPEECH and not (stem(word) in _ALSO_THINGS and previous in (*_ARTICLES, "no")):
            return False
    return False


def names_a_write(criterion: Criterion, record: Record) -> bool:
    return any(_names(criterion.statement, name) for name in _writers(record))


def is_about_words(criterion: Criterion) -> bool:
    return bool(_SPEECH & stems(criterion.statement))


def is_negative(criterion: Criterion) -> bool:
    """Whether it asks that something did not happen."""
    return bool(_NEGATION.search(_MAIN_CLAUSE.split(criterion.statement)[0]))


def writes_named(criterion: Criterion, record: Record) -> list[Call]:
    """The writes that took effect, or may have, and that the criterion speaks of."""
    ran = (call for call in calls_of(record) if call.status in ("executed", "held"))
    writes = [call for call in ran if may_write(record, call.name) and outcome_of(record, call) != "failed"]
    return [call for call in writes if _names(criterion.statement, call.name)]


def _writers(record: Record) -> list[str]:
    called = [call.name for call in calls_of(record) if may_write(record, call.name)]
    return [*(name for name, write in record.tools.items() if write), *called]


def _names(statement: str, tool: str) -> bool:
    """By the tool's verb, or by what it acts on."""
    verb = stems(" ".join(name_words(tool)[:1])) - _FILLER - _SPEECH
    return bool(verb & stems(statement)) or _object(tool, statement)


def _object(tool: str, statement: str) -> bool:
    """Whether the statement has what follows the verb in the tool's name, or the name if that is one word."""
    words = name_words(tool)
    nouns = stems(" ".join(words[1:] or words)) - _FILLER
    return bool(nouns) and nouns <= stems(statement)
