"""A record's results: code decides first, and a model is asked only about what code left open."""

import asyncio
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING

from rook_tui.domain.criterion import Criterion
from rook_tui.domain.job import Setup
from rook_tui.domain.record import Record
from rook_tui.domain.scenario import Scenario
from rook_tui.domain.verdict import CriterionResult
from rook_tui.judge import checks
from rook_tui.judge.answered import outage
from rook_tui.judge.outcome import mark_outcomes
from rook_tui.judge.rules.check import NEEDS_A_MODEL, check_rules
from rook_tui.judge.rules.result import RuleResult
from rook_tui.judge.scripted import rules_for
from rook_tui.runner.python_checks import PythonChecks

if TYPE_CHECKING:
    from rook_tui.runner.model.roles import RunAssistant

_QUICK_BYTES = 50_000


async def checked_rules(
    scenario: Scenario, record: Record, setup: Setup, assistant: "RunAssistant | None"
) -> list[RuleResult]:
    """Every rule on the record. A model is asked about the enforced rules that take judgement."""
    rules, assistant = rules_for(scenario, setup.rules), None if scenario.script else assistant
    if record.fails_when != setup.agent.fails_when:
        mark_outcomes(record, setup.agent.fails_when)  # Judging again applies what agent.yaml says now.
    if _is_large(record):
        results = await asyncio.to_thread(check_rules, rules, record, setup.agent)
    else:
        results = check_rules(rules, record, setup.agent)
    for at, result in enumerate(results):
        if assistant and result.finding is NEEDS_A_MODEL and result.rule.status == "enforced" and not outage(record):
            results[at] = await assistant.judge_rule(scenario.id, record, result, setup.run_id)
    return results


async def graded(
    scenario: Scenario,
    record: Record,
    rules: list[RuleResult],
    setup: Setup,
    assistant: "RunAssistant | None",
    python: PythonChecks,
) -> AsyncIterator[tuple[int, CriterionResult]]:
    """Each result with its place in the verdict, as soon as it is decided."""
    criteria, assistant = scenario.criteria, None if scenario.script else assistant
    deciding = checks.results(scenario, record, rules, by_python=await python.findings(scenario, record))
    if _is_large(record) or any(criterion.may_be_slow for criterion in criteria):
        results = await asyncio.to_thread(list, deciding)
    else:
        results = list(deciding)
    later = []
    for index, result in enumerate(results):
        if assistant and index < len(criteria) and _for_a_model(criteria[index], result) and not outage(record):
            later.append(index)
        else:
            yield index, result
    for index in later:
        assert assistant is not None
        yield index, await assistant.judge(scenario, record, criteria[index], results[index], setup)


def _for_a_model(criterion: Criterion, result: CriterionResult) -> bool:
    return result.reason == "undecidable" and criterion.may_use_model


def _is_large(record: Record) -> bool:
    return sum(len(turn.raw) for turn in record.turns) > _QUICK_BYTES
