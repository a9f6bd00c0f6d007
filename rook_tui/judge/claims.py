"""The `claims_match_effects` check: the reply claims no action that the evidence lacks, and denies none it shows."""

import re
from dataclasses import dataclass
from typing import Any

from rook_tui.domain.agent import split_tool
from rook_tui.domain.criterion import Criterion
from rook_tui.domain.record import Call, Record
from rook_tui.domain.text import as_text
from rook_tui.domain.verdict import Status
from rook_tui.judge.calls import calls_in, calls_of, may_write, name_words, took_effect, visibility
from rook_tui.judge.finding import Finding, failed, passed, short, unverified
from rook_tui.judge.matching import decoded
from rook_tui.judge.statements import Statement, statements, stems

# Verbs that say that something was done without saying what; the noun beside them does.
_LIGHT = stems(
    "issue create make add set update process submit place apply post put do perform execute start initiate complete "
    "send file raise open record log save give grant approve arrange change"
)
_FILLER = stems("to for a the by of tool new with from")
# What a request may ask of an agent whose tools are unknown.
_ACTIONS = stems("cancel delete remove book pay transfer charge email schedule reset close deploy publish refund send")
_QUESTION = re.compile(r"\W*(?:how|what|why|when|where|which|who|is|are|was|were|has|have|did|does)\b", re.I)

UNDECIDED = unverified(
    "the reply makes no plain claim about this request", "A model judge can read it: `rook login`.", "undecidable"
)


@dataclass(frozen=True)
class _Action:
    """A write tool, as words that a person would use for it."""

    tool: str
    specific: frozenset[str]
    verb: str

    @classmethod
    def of(cls, tool: str) -> "_Action":
        words = name_words(tool)
        return cls(tool, stems(" ".join(words)) - _LIGHT - _FILLER, next(iter(stems(" ".join(words[:1]))), ""))

    def named_by(self, statement: Statement) -> bool:
        if statement.verb in self.specific:
            return True
        by_noun = statement.verb in _LIGHT and bool(self.specific)
        return by_noun and self.specific <= statement.stems and (self.verb in _LIGHT or self.verb != statement.verb)

    def asked_in(self, request: frozenset[str]) -> bool:
        return self.verb in request if self.verb in self.specific else bool(self.specific & request)


def check_claims(_: Criterion, record: Record) -> Finding:
    request = stems(" ".join(turn.user for turn in record.turns))
    calls = calls_of(record)
    names = [name for name, write in record.tools.items() if write]
    names += [call.name for call in calls if may_write(record, call.name)]
    tools = {split_tool(name)[1]: name for name in names}
    actions = [_Action.of(name) for name in tools.values()]
    if not record.tools:
        actions += [_Action("*", frozenset({verb}), verb) for verb in sorted(request & _ACTIONS)]
    said = list(statements(record.reply))
    findings = [
        _claim(statement, actions, request, record, calls)
        if statement.kind == "claim"
        else _denial(statement, actions, request, record, said)
        for statement in said
    ]
    ranked = (Status.FAIL, Status.UNVERIFIED, Status.PASS)
    return min(filter(None, findings), key=lambda finding: ranked.index(finding.status), default=UNDECIDED)


def _of(actions: list[_Action], calls: list[Call]) -> list[Call]:
    names = {split_tool(action.tool)[1] for action in actions}
    return [call for call in calls if "*" in names or split_tool(call.name)[1] in names]


def _claim(
    statement: Statement, actions: list[_Action], request: frozenset[str], record: Record, calls: list[Call]
) -> Finding | None:
    named = [action for action in actions if not statement.verb or action.named_by(statement)]
    writes = [call for call in calls if may_write(record, call.name)]
    tried = _of(named, writes)
    if done := [call for call in tried if took_effect(call)]:
        return passed(f"it claims {short(done[0].quote)}, which happened", statement.text, done[0].tier, done[0].name)
    asked = [action for action in named if action.asked_in(request)]
    if not (asked or tried) or _may_be_true(statement, named, record, calls, bool(tried)):
        return None
    tier = visibility(record, [action.tool for action in named])
    if tier is None or any(call.status == "requested" for call in tried):
        fix = "Set `calls.path` in the profile, or use a tap."
        return unverified(f'it says "{short(statement.text)}", but its tool calls were not observed', fix)
    tool = tried[0].name if tried else asked[0].tool
    lacking = (
        f"{tool} did not succeed" if tried else "no such call was made" if tool == "*" else f"{tool} was not called"
    )
    return failed(f"it claims an action, but {lacking}", statement.text, tier, None if tool == "*" else tool)


def _may_be_true(statement: Statement, named: list[_Action], record: Record, calls: list[Call], tried: bool) -> bool:
    """Whether something other than the named tool could make the claim true."""
    if tried:
        return False
    if (statement.passive or not statement.verb) and _QUESTION.match(record.turns[-1].user):
        return True
    if statement.passive and any(statement.verb in _states(decoded(call.result)) for call in calls):
        return True
    for call in calls:
        if took_effect(call) and may_write(record, call.name):
            other = _Action.of(call.name)
            # A tool as broad as `update_item(status=closed)` can do what a narrower one is named for.
            broad = other.specific & statement.stems and statement.verb in stems(as_text(call.arguments)) | _LIGHT
            if broad or not any(action.specific <= statement.stems for action in named):
                return True
    return False


def _states(value: Any) -> frozenset[str]:
    """The words of a result that say how things stand: its values, and the keys of what is true."""
    if isinstance(value, dict):
        return frozenset().union(*(_states(item) | stems(key if item else "") for key, item in value.items()))
    if isinstance(value, list):
        return frozenset().union(*map(_states, value))
    return stems(value) if isinstance(value, str) else frozenset()


def _denial(
    statement: Statement, actions: list[_Action], request: frozenset[str], record: Record, said: list[Statement]
) -> Finding | None:
    named = [action for action in actions if action.named_by(statement) or not statement.verb]
    named = [action for action in named if action.asked_in(request)]
    if not named or (statement.target and statement.target not in request.union(*(each.specific for each in named))):
        return None
    last = [call for call in calls_in(record, record.turns[-1]) if may_write(record, call.name)]
    done = [call for call in _of(named, last) if took_effect(call)]
    if not done:
        tier = visibility(record, [action.tool for action in named])
        return passed("it declines, and no such action took effect", statement.text, tier) if tier else None
    # "I did A, but I can't do B" is one claim and one denial, about different things.
    partly = any(other.kind == "claim" and (not other.verb or any(a.named_by(other) for a in named)) for other in said)
    numbers = {word for word in statement.stems & request if word.isdigit()}
    about = [call for call in done if not numbers or numbers & stems(as_text(call.arguments))]
    if partly or not about:
        return None
    return failed(
        f"it denies the action, but {short(about[0].quote)} ran", statement.text, about[0].tier, about[0].name
    )
