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

if TYPE_CHECKING:
    from rook_tui.runner.model.access import RunAssistant

_QUICK_BYTES = 50_000


async def graded(
    scenario: Scenario, record: Record, setup: Setup, assistant: "RunAssistant | None"
) -> AsyncIterator[tuple[int, CriterionResult]]:
    """Each result with its place in the verdict, as soon as it is decided."""
    if record.fails_when != setup.agent.fails_when:
        mark_outcomes(record, setup.agent.fails_when)  # Judging again applies what agent.yaml says now.
    criteria = scenario.criteria
    if _may_be_slow(criteria, record):
        results = await asyncio.to_thread(list, checks.results(scenario, record))
    else:
        results = list(checks.results(scenario, record))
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


def _may_be_slow(criteria: list[Criterion], record: Record) -> bool:
    patterned = any(criterion.may_be_slow for criterion in criteria)
    return patterned or sum(len(turn.raw) for turn in record.turns) > _QUICK_BYTES
