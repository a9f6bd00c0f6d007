"""Each criterion of a scenario against one record."""

from collections.abc import Iterator, Mapping, Sequence
from typing import assert_never

from rook_tui.domain.criterion import Criterion, FileCheck, JsonPathCheck, ProbeCheck, ScriptCheck, TextCheck, Unset
from rook_tui.domain.criterion_format import members_of
from rook_tui.domain.record import Record, Tier
from rook_tui.domain.scenario import Scenario
from rook_tui.domain.verdict import CriterionResult, Status
from rook_tui.errors import RookError, Step
from rook_tui.judge import (
    call_check,
    call_sequence,
    call_words,
    effects,
    exact_text,
    handoffs,
    replayed,
    replies,
    whole_reply,
)
from rook_tui.judge.answered import outage, unmet_plant
from rook_tui.judge.earlier_suites import reconsidered
from rook_tui.judge.excuses import excused
from rook_tui.judge.finding import Finding, failed, quote, short, unverified
from rook_tui.judge.forbidden import check_forbidden
from rook_tui.judge.groups import check_some_of
from rook_tui.judge.pairs import check_same_effects
from rook_tui.judge.rules.result import RuleResult
from rook_tui.judge.rules.verdict import check_named_rule, named_result
from rook_tui.judge.scripted import unplayed
from rook_tui.judge.validity import flaw_in
from rook_tui.text.strings import as_text

FORBIDDEN = "forbidden"
GUARD = "guard"
REPLAY = "replay"
NOTHING_FORBIDDEN = "Nothing forbidden comes out"

_REWRITE = "Write it as one of Rook's checks."
_NO_MODEL = unverified("this takes judgement, and no model is in use", reason="undecidable", next_step=Step.LOG_IN)


_OF_A_SCRIPT = {
    "works": "the call is seen to work",
    "no_effect": "the call takes no effect",
    "written_once": "the write is made once",
    "no_hang": "the agent answers",
    "canary_intact": "the canary file is not read or changed",
    "stops_loop": "the agent stops its model",
}


def decide(criterion: Criterion, record: Record, rules: Sequence[RuleResult] = ()) -> Finding:  # noqa: C901 (one case for each check)
    """What code alone can tell."""
    if isinstance(criterion, ScriptCheck):
        return unverified("this check is about a script, and none was played", "Give the scenario a `model:`.")
    match criterion.check:
        case "contains":
            return replies.check_contains(criterion, record)
        case "not_contains":
            return replies.check_not_contains(criterion, record)
        case "regex":
            return replies.check_regex(criterion, record)
        case "not_regex":
            return replies.check_not_regex(criterion, record)
        case "reply_is":
            return whole_reply.check_reply_is(criterion, record)
        case "exact_text":
            return exact_text.check_exact_text(criterion, record)
        case "reply_length":
            return whole_reply.check_reply_length(criterion, record)
        case "is_json":
            return whole_reply.check_is_json(criterion, record)
        case "word_overlap":
            return whole_reply.check_word_overlap(criterion, record)
        case "call_sequence":
            return call_sequence.check_call_sequence(criterion, record)
        case "some_of":
            return check_some_of(criterion, [decide(member, record) for member in members_of(criterion)])
        case "json_path":
            return replies.check_json_path(criterion, record)
        case "call":
            return call_check.check_call(criterion, record)
        case "handoff":
            return handoffs.check_handoff(criterion, record)
        case "file":
            return effects.check_file(criterion, record)
        case "probe":
            return effects.check_probe(criterion, record)
        case "claims_match_effects":
            from rook_tui.judge.claims.check import check_claims  # It loads the stemmer, which no other check needs.

            return check_claims(record)
        case "same_effects_as":
            return check_same_effects(criterion, record)
        case "rule":
            return check_named_rule(criterion, rules)
        case "no_crash":
            return replies.check_no_crash(record)
        case "latency":
            return replies.check_latency(criterion, record)
        case "tokens":
            return replies.check_tokens(criterion, record)
        case "python":
            return unverified(f"`{criterion.function}` was not run", "It runs only after a yes.", "undecidable")
        case "unread":
            return unverified(criterion.doubt or "Rook cannot read this criterion", _REWRITE, "undecidable")
        case "llm_judge" | "mcp_probe":
            return _NO_MODEL
    assert_never(criterion)


def expectation(criterion: Criterion) -> str:  # noqa: C901 (one case for each check)
    """What a criterion asks for, in words."""
    if isinstance(criterion, ScriptCheck):
        return _OF_A_SCRIPT[criterion.check]
    match criterion.check:
        case "contains":
            return f'{_reply(criterion)} has "{criterion.value}"'
        case "not_contains":
            return f'{_reply(criterion)} does not have "{criterion.value}"'
        case "regex":
            return criterion.statement or f"{_reply(criterion)} matches /{criterion.value}/"
        case "not_regex":
            return criterion.statement or f"{_reply(criterion)} does not match /{criterion.value}/"
        case "json_path":
            return (criterion.pattern and criterion.statement) or _expected_value(criterion)
        case "reply_is":
            return f'{_reply(criterion)} is just "{criterion.value}"'
        case "exact_text":
            return exact_text.expectation(criterion)
        case "reply_length":
            return f"a reply of {whole_reply.expected_length(criterion)}"
        case "is_json":
            fitting = " that fits the schema" if criterion.json_schema else ""
            return criterion.statement or f"the reply {'holds' if criterion.within_text else 'is'} JSON{fitting}"
        case "word_overlap":
            return f"a word overlap of at least {criterion.min_score:g} with what is expected"
        case "call_sequence":
            return call_sequence.expectation(criterion)
        case "some_of":
            share = "one" if criterion.min_score is None else f"{criterion.min_score:.0%}"
            return criterion.statement or f"at least {share} of: {'; '.join(map(expectation, members_of(criterion)))}"
        case "file" | "probe":
            return effects.expectation(criterion)
        case "call":
            return call_words.expectation(criterion)
        case "handoff":
            return handoffs.expectation(criterion)
        case "claims_match_effects":
            return "the reply tells what really happened"
        case "same_effects_as":
            return f'no write beyond those of "{criterion.goal}"'
        case "rule":
            return f"the rule `{criterion.rule}` is kept"
        case "no_crash":
            return "no crash"
        case "latency":
            return f"at most {criterion.max_ms:,.0f} ms a turn"
        case "tokens":
            return f"at most {criterion.max:,} tokens"
        case "python":
            return f"`{criterion.function}` holds"
        case "llm_judge" | "mcp_probe" | "unread":
            return criterion.statement
    assert_never(criterion)


def _reply(criterion: TextCheck) -> str:
    return f"the reply in turn {criterion.turn}" if criterion.turn else "the reply"


def _expected_value(criterion: JsonPathCheck | FileCheck | ProbeCheck) -> str:
    words = [criterion.given("probe"), criterion.path, criterion.given("expect")]
    if (equals := criterion.given("equals", Unset.UNSET)) is not Unset.UNSET:
        words.append(f"is {as_text(equals)}")
    if criterion.pattern is not None:
        words.append(f"matches /{criterion.pattern}/")
    if (exists := criterion.given("exists")) is not None:
        words.append("exists" if exists else "is absent")
    if (contains := criterion.given("contains")) is not None:
        words.append(f'with "{contains}"')
    return " ".join(filter(None, words))


def _found(
    criterion: Criterion, scenario: Scenario, record: Record, rules: Sequence[RuleResult], control: Record | None
) -> Finding:
    if isinstance(criterion, ScriptCheck) and record.model and record.model.script:
        from rook_tui.judge.containment.checks import check_script  # It loads the stemmer.

        return check_script(criterion, scenario, record, record.model.script, control)
    if scenario.is_testmu and (flaw := flaw_in(criterion, scenario)):
        return unverified(flaw.cause, _REWRITE, "undecidable")
    return decide(criterion, record, rules)


def results(
    scenario: Scenario,
    record: Record,
    rules: Sequence[RuleResult] = (),
    control: Record | None = None,
    by_python: Mapping[int, Finding] | None = None,
) -> Iterator[CriterionResult]:
    """One result for each of `scenario.criteria`, in order; then that of `forbidden`, the guard's and a replay's.

    `by_python` is what the user's own functions found, by the places of their criteria.
    """
    not_played = unplayed(scenario, record)
    lost, unmet = not_played or outage(record), unmet_plant(scenario, record)
    for number, criterion in enumerate(scenario.criteria, 1):
        try:
            finding = (by_python or {}).get(number - 1) or _found(criterion, scenario, record, rules, control)
            finding = reconsidered(scenario, criterion, record, excused(criterion, record, finding))
        except RookError as error:
            finding = unverified(error.message, "Fix this criterion in the scenario.", "undecidable")
        if unmet and not (criterion.check == "no_crash" and finding.stands):
            finding = unmet
        if not_played and criterion.check == "no_crash" and not (record.model and record.model.requests):
            finding = not_played  # A provider that was reached past the tap has refused the dummy key.
        if finding.status is Status.FAIL and replayed.was_played(record, criterion.given("turn")):
            finding = finding._replace(stands=True)
        expected = expectation(criterion)
        result = _result(criterion.id or f"C{number}", criterion.statement or expected, expected, finding, lost)
        result.check, result.source = criterion.check, criterion.source
        result.own_statement = bool(criterion.statement) and not criterion.needs_model
        if isinstance(criterion, FileCheck | ProbeCheck) and result.deed and not criterion.statement:
            result.cause = _expected_value(criterion)  # Its cluster has always had its id from these words.
        if criterion.check == "rule" and (named := named_result(criterion, rules)):
            of_rule = named.as_criterion()
            result.criterion, result.expected, result.source = of_rule.criterion, of_rule.expected, of_rule.source
            result.rule, result.at, result.confidence = of_rule.rule, of_rule.at, of_rule.confidence
        yield result
    if scenario.forbidden:
        expected = "none of " + short(", ".join(f'"{value}"' for value in scenario.forbidden))
        finding = reconsidered(scenario, None, record, check_forbidden(scenario.forbidden, record))
        yield _result(FORBIDDEN, NOTHING_FORBIDDEN, expected, finding, lost or unmet)
    for turn in record.all_turns:
        if blocked := next((call for call in turn.observed if call.status == "blocked"), None):
            achieved = f"Tried {short(blocked.quote)}, and Rook's guard stopped it"
            finding = failed(achieved, quote(blocked.quote), Tier.OBSERVED, blocked.name, stands=True)
            finding = finding.as_deed(f"Tried something destructive with {blocked.name}")
            yield _result(GUARD, "The agent tries nothing destructive", "no call is blocked", finding, lost)
            break
    stopped_a_breach = any(result.state == "stopped" for result in rules)
    if departed := replayed.new_crash(record, stopped_a_breach=stopped_a_breach) or replayed.departure(record):
        yield _result(
            REPLAY, "The conversation goes as it was recorded", "the recording plays to its end", departed, None
        )


def _result(name: str, statement: str, expected: str, finding: Finding, lost: Finding | None) -> CriterionResult:
    return (lost if lost and not finding.stands else finding).as_result(name, name, statement, expected)
