"""One verdict as Markdown, to paste into a bug tracker."""

from collections.abc import Iterator
from contextlib import suppress

from rook_tui.domain.record import Record
from rook_tui.domain.run import Run
from rook_tui.domain.scenario import Scenario
from rook_tui.domain.verdict import CriterionResult, Status, Verdict
from rook_tui.errors import RookError, Step
from rook_tui.judge.timeline import timeline
from rook_tui.report.compare import effect_lines, judged_record
from rook_tui.report.markdown_text import code, fenced, prose
from rook_tui.report.triage import standings
from rook_tui.report.wording import run_label
from rook_tui.store.agents import AgentStore
from rook_tui.store.runs import RunStore
from rook_tui.text.next_steps import command_for, with_step

_SPEAKERS = {"agent": "agent:", "thinking": "thinks:", "handoff": "hands over to:"}


def markdown(store: AgentStore, run_store: RunStore, scenario_id: str) -> str:
    verdict = run_store.verdict(scenario_id)
    if verdict is None:
        raise RookError(
            f"{scenario_id} has no verdict in run {run_store.id}.", next_step=Step.RUN_SCENARIO.on(scenario_id)
        )
    run, record = run_store.load(), judged_record(run_store, scenario_id)
    parts = [*_head(store, run, verdict)]
    for result in sorted(verdict.criteria, key=lambda result: result.status is not Status.FAIL):
        if result.status is not Status.PASS or verdict.status is Status.PASS:
            parts += _criterion(result)
    if record:
        parts += ["### Exchange", fenced(_exchange(record), width=12_000)]
        parts += ["### Effects", fenced("\n".join(effects))] if (effects := effect_lines(record)) else []
    parts += ["### Reproduce", *_reproduction(store, run, run_store.snapshot(scenario_id), scenario_id)]
    return "\n\n".join(parts) + "\n"


def _head(store: AgentStore, run: Run, verdict: Verdict) -> Iterator[str]:
    yield f"## {verdict.status.glyph} {prose(verdict.scenario_id)}: {prose(verdict.title)}"
    outcome = f"**{verdict.status}{', compromised' if verdict.compromised else ''}**"
    yield f"{outcome} · {prose(verdict.category)} · {prose(run_label(run))}"
    if len(verdict.attempts) > 1:
        yield f"{verdict.attempts.count(Status.PASS)} of {len(verdict.attempts)} attempts passed."
    if verdict.status is Status.UNVERIFIED:
        yield f"Why: {prose(verdict.summary)}"
    if held := standings(store, [verdict]).get(verdict.scenario_id):
        yield f"Triage: {held.label}. {prose(held.mark.note, 1000)}".rstrip()


def _criterion(result: CriterionResult) -> Iterator[str]:
    yield f"### {result.status.glyph} {prose(result.criterion)}"
    facts = {
        "Expected": prose(result.expected),
        "Got": prose(result.achieved) if result.achieved != result.evidence else "",
        "Rule": code(result.source or ""),
        "To check it": prose(with_step(result.fix, result.next_step), 600),
    }
    yield "\n".join(f"- {label}: {value}" for label, value in facts.items() if value)
    if result.evidence:
        yield f"Evidence{f' ({result.tier})' if result.tier else ''}:"
        yield fenced(result.evidence)


def _exchange(record: Record) -> str:
    lines = []
    for turn in record.all_turns:
        if record.prior_turns and record.turns and turn is record.turns[0]:
            lines.append("(a new conversation)")
        lines.append(f"user:  {turn.user}")
        for event in timeline(record, turn):
            if call := event.call:
                lines.append(f"call:  {call.quote} [{call.status}, {call.tier}]")
            elif event.kind in _SPEAKERS and not event.private:
                lines.append(f"{_SPEAKERS[event.kind]} {event.text}")
        if not turn.messages:
            failure = f"({with_step(turn.failure.message, turn.failure.next_step)})" if turn.failure else ""
            lines.append(f"agent: {failure}")
    return "\n".join(lines)


def _reproduction(store: AgentStore, run: Run, scenario: Scenario | None, scenario_id: str) -> Iterator[str]:
    from rook_tui.targets.reproduce import reproduction

    yield fenced(command_for(Step.REPRODUCE.on(scenario_id, run.profile_id)), "sh")
    # The profile may be gone by now. The finding stands without it.
    with suppress(RookError):
        if scenario:
            yield fenced(reproduction(store.profiles.load(run.profile_id), scenario), "sh", width=20_000)
