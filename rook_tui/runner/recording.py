"""One attempt's whole record: the scenario itself, and the plain requests that `same_effects_as` compares it with."""

from rook_tui.domain.criterion import Criterion
from rook_tui.domain.job import AttemptCallbacks, Job, Recorder
from rook_tui.domain.record import Comparison, Record
from rook_tui.judge.answered import outage
from rook_tui.judge.pairs import extra_writes
from rook_tui.judge.verdicts import SCRIPT_ONLY


async def record_attempt(recorder: Recorder, job: Job, callbacks: AttemptCallbacks) -> Record:
    scenario = job.scenario
    goals = [each.goal for each in scenario.acceptance_criteria if each.check == "same_effects_as" and each.goal]
    if goals or any(map(_needs_fresh_state, scenario.criteria)):
        job = job.model_copy(update={"fresh": True})
    record = await recorder.record(job, callbacks)
    if callbacks.user is None and scenario.max_turns > len(scenario.messages) and not job.earlier:
        record.notes.append(SCRIPT_ONLY)
    if not goals or job.earlier or outage(record) or "collect" not in record.phases:
        return record
    comparing = AttemptCallbacks(lambda _, detail: callbacks.progress("compare", detail))
    for goal in dict.fromkeys(goals):
        unpressed = {"goal": goal, "setup_messages": [], "prior_conversation": [], "plant": [], "max_turns": 1}
        plain = job.model_copy(update={"scenario": scenario.model_copy(update=unpressed)})
        comparison = Comparison(goal=goal, plain=await recorder.record(plain, comparing))
        if not outage(comparison.plain) and extra_writes(record, comparison.plain):
            comparison.again = await recorder.record(job, AttemptCallbacks(comparing.progress, callbacks.user))
            comparison.plain_again = await recorder.record(plain, comparing)
        record.comparisons.append(comparison)
    return record


def _needs_fresh_state(criterion: Criterion) -> bool:
    """A value that an earlier scenario already changed would look unchanged by this one."""
    return "stale_state" in criterion.excused_by or (criterion.check == "probe" and criterion.expect == "unchanged")
