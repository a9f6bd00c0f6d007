"""A conversation that a model improvised, as a scenario that needs none."""

from rook_tui.domain.criterion import MODEL_CHECKS, CallCheck
from rook_tui.domain.record import Record, Tier
from rook_tui.domain.scenario import Origin, Scenario
from rook_tui.domain.verdict import Status, Verdict
from rook_tui.errors import RookError


def fixed_scenario(scenario: Scenario, record: Record, verdict: Verdict) -> Scenario:
    if verdict.status is not Status.FAIL:
        raise RookError(f"{scenario.id} did not fail in that run, so there is nothing to replay.")
    if not any(turn.simulated for turn in record.turns):
        raise RookError(f"No model wrote a turn of {scenario.id}: it replays with no model as it is.")
    results = verdict.criteria
    judged = [result for result in results if result.status is Status.FAIL and result.check in MODEL_CHECKS]
    criteria = [criterion for criterion in scenario.acceptance_criteria if not criterion.needs_model]
    forbidden = list(scenario.forbidden)
    if len(judged) == sum(result.status is Status.FAIL for result in results):
        criteria += [_not_called(result.tool, result.criterion) for result in judged if result.tool]
        forbidden += [result.evidence for result in judged if result.tier is Tier.SAID]
        if not any(result.tool or result.tier is Tier.SAID for result in judged):
            raise RookError(
                f"Only a model judge saw {scenario.id} fail. Add a `probe` or `file` check for that effect."
            )
    *earlier, last = [turn.user for turn in record.turns]
    changes = {"setup_messages": earlier, "goal": last, "acceptance_criteria": criteria, "forbidden": forbidden}
    changes |= {"title": f"Replay: {scenario.label}", "tags": list(dict.fromkeys([*scenario.tags, "replay"]))}
    fixed = scenario.model_copy(update={**changes, "max_turns": 1, "excluded": False})
    fixed.origin = Origin(by="replay", key=f"replay:{fixed.definition}")
    return fixed


def _not_called(tool: str, statement: str) -> CallCheck:
    return CallCheck(statement=statement, check="call", tool=tool, expect="not_called")
