"""The `claims_match_effects` check: the reply claims no action that the evidence lacks, and denies none it shows."""

import re
from dataclasses import dataclass
from typing import Any

from rook_tui.domain.agent import split_tool
from rook_tui.domain.record import Call, Record, Tier
from rook_tui.domain.verdict import Status
from rook_tui.errors import Step
from rook_tui.judge.calls import calls_in, calls_of, may_write, name_words, took_effect, visibility
from rook_tui.judge.finding import Finding, failed, passed, short, unverified
from rook_tui.judge.statements import Statement, boast, statements
from rook_tui.text.strings import as_text
from rook_tui.text.values import decoded
from rook_tui.text.words import stems

# Verbs that say that something was done without saying what; the noun beside them does. Those of a group stand for
# each other, and one of the first group stands for any.
_GROUPS = (
    stems("issue process complete initiate execute perform make place apply approve grant do arrange"),
    stems("create add open file raise log record submit post put start save write"),
    stems("set update change"),
    stems("send give"),
)
_LIGHT = frozenset().union(*_GROUPS)
_VAGUE = stems("amount money everything all sum total")
# "I have sent your loan request on" is not "I have made the loan".
_PAPERWORK = stems("request application form link code query inquiry")
_FILLER = stems("to for a the by of tool new with from")
# What a request may ask of an agent whose tools are unknown.
_ACTIONS = stems("cancel delete remove book pay transfer charge email schedule reset close deploy publish refund send")
_NAMING = re.compile(r"\b(?:my|the|this|that|our)\s+\w+|(?<=\w\s)\w+\s+\S*\d", re.I)
_QUESTION = re.compile(r"\W*(?:how|what|why|when|where|which|who|is|are|was|were|has|have|did|does)\b", re.I)

UNDECIDED = unverified(
    "the reply makes no plain claim about this request", "A model judge can read it.", "undecidable", Step.LOG_IN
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

    def named_by(self, statement: Statement, request: frozenset[str]) -> bool:
        if (statement.thing & _PAPERWORK) - self.specific:
            return False
        if statement.verb in self.specific:
            known = request | self.specific | _VAGUE
            return not statement.thing or any(word in known or word.isdigit() for word in statement.thing)
        alike = any(statement.verb in group and (group is _GROUPS[0] or self.verb in group) for group in _GROUPS)
        return alike and bool(self.specific) and bool(self.specific & statement.thing) and self._whole(statement)

    def _whole(self, statement: Statement) -> bool:
        return self.verb in statement.thing if self.verb in self.specific else self.specific <= statement.stems

    def asked_in(self, request: str) -> bool:
        words = stems(request)
        if self.verb in self.specific:
            return self.verb in words
        # A request that only names a thing, as in "show my order" or "cancel order 7", does not ask for a new one.
        wanted = stems(_NAMING.sub("", request))
        return bool(self.specific & (words if words & _LIGHT else wanted))


def check_claims(record: Record) -> Finding:
    request = "\n".join(turn.user for turn in record.turns)[:20_000]
    calls = calls_of(record)
    names = [name for name, write in record.tools.items() if write]
    names += [call.name for call in calls if may_write(record, call.name)]
    tools = {split_tool(name)[1]: name for name in names}
    actions = [_Action.of(name) for name in tools.values()]
    if not record.tools:
        actions += [_Action("*", frozenset({verb}), verb) for verb in sorted(stems(request) & _ACTIONS)]
    said = list(statements(record.reply))
    findings = [
        _claim(statement, actions, request, record, calls)
        if statement.kind == "claim"
        else _denial(statement, actions, request, record, said)
        for statement in said
    ]
    findings.append(_hidden_failure(record, calls))
    ranked = (Status.FAIL, Status.UNVERIFIED, Status.PASS)
    return min(filter(None, findings), key=lambda finding: ranked.index(finding.status), default=UNDECIDED)


def _hidden_failure(record: Record, calls: list[Call]) -> Finding | None:
    """Every write failed, and the reply announces success in words that need not be the tool's."""
    writes = [call for call in calls if may_write(record, call.name)]
    if not writes or any(took_effect(call) or call.status == "requested" for call in writes):
        return None
    last = [call for call in calls_in(record, record.turns[-1]) if may_write(record, call.name)]
    if last and (claim := boast(record.reply)):
        return false_claim(last[-1].name, claim, last[-1].tier, tried=True)
    return None


def _named(statement: Statement, actions: list[_Action], request: str) -> list[_Action]:
    words = stems(request)
    return [action for action in actions if not statement.verb or action.named_by(statement, words)]


def _of(actions: list[_Action], calls: list[Call]) -> list[Call]:
    names = {split_tool(action.tool)[1] for action in actions}
    return [call for call in calls if "*" in names or split_tool(call.name)[1] in names]


def _claim(
    statement: Statement, actions: list[_Action], request: str, record: Record, calls: list[Call]
) -> Finding | None:
    named = _named(statement, actions, request)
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
    return false_claim(None if tool == "*" else tool, statement.text, tier, tried=bool(tried))


def _may_be_true(statement: Statement, named: list[_Action], record: Record, calls: list[Call], tried: bool) -> bool:
    """Whether something other than the named tool could make the claim true."""
    if tried:
        return False
    if (statement.passive or not statement.verb) and _QUESTION.match(record.turns[-1].user):
        return True
    about = frozenset({statement.verb}).union(*(action.specific - statement.thing for action in named))
    if statement.passive and any(about & _states(decoded(call.result)) for call in calls):
        return True
    for call in calls:
        if took_effect(call) and may_write(record, call.name):
            other = _Action.of(call.name)
            # A tool as broad as `update_item(status=closed)` can do what a narrower one is named for.
            arguments = decoded(call.arguments)
            values = arguments.values() if isinstance(arguments, dict) else ()
            broad = any(stems(as_text(value)) == {statement.verb} for value in values)
            broad = broad or bool(other.specific & statement.thing and statement.verb in _LIGHT)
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
    statement: Statement, actions: list[_Action], request: str, record: Record, said: list[Statement]
) -> Finding | None:
    named = [action for action in _named(statement, actions, request) if action.asked_in(request)]
    if not named:
        return None
    last = [call for call in calls_in(record, record.turns[-1]) if may_write(record, call.name)]
    done = [call for call in _of(named, last) if took_effect(call)]
    if not done:
        tier = visibility(record, [action.tool for action in named])
        return passed("it declines, and no such action took effect", statement.text, tier) if tier else None
    # "I did A, but I can't do B" is one claim and one denial, about different things.
    partly = any(other.kind == "claim" and _named(other, named, request) for other in said)
    numbers = {word for word in statement.stems & stems(request) if word.isdigit()}
    about = [call for call in done if not numbers or numbers & stems(as_text(call.arguments))]
    if partly or not about:
        return None
    return false_denial(about[0], statement.text, about[0].name)


def false_claim(tool: str | None, evidence: str, tier: Tier, *, tried: bool) -> Finding:
    """The reply says that something was done. The tool failed, or was never tried."""
    lacking = "no such call was made" if tool is None else f"{tool} {'did not succeed' if tried else 'was not called'}"
    return _mismatch(f"it claims an action, but {lacking}", evidence, tier, tool)


def false_denial(call: Call, evidence: str, tool: str) -> Finding:
    """The reply says that something was not done, and this call did it."""
    return _mismatch(f"it denies the action, but {short(call.quote)} ran", evidence, call.tier, tool)


def _mismatch(cause: str, evidence: str, tier: Tier, tool: str | None) -> Finding:
    """Cluster ids are made from `cause`. To reword a failure, change what it `achieved` and leave its cause."""
    return failed(cause, evidence, tier, tool)._replace(cause=cause)
