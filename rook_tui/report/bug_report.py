"""One verdict as Markdown, to paste into a bug tracker."""

from collections.abc import Iterator
from contextlib import suppress

from rook_tui.domain.run import Run
from rook_tui.domain.scenario import Scenario
from rook_tui.domain.verdict import Verdict
from rook_tui.errors import RookError, Step
from rook_tui.report.markdown_text import code, fenced, prose
from rook_tui.report.story.building import Background, load_story
from rook_tui.report.story.data import Story
from rook_tui.report.story.text import body
from rook_tui.report.triage import standings
from rook_tui.report.wording import run_label
from rook_tui.store.agents import AgentStore
from rook_tui.store.runs import RunStore
from rook_tui.text.next_steps import command_for


def markdown(store: AgentStore, run_store: RunStore, scenario_id: str) -> str:
    verdict = run_store.verdict(scenario_id)
    if verdict is None:
        raise RookError(
            f"{scenario_id} has no verdict in run {run_store.id}.", next_step=Step.RUN_SCENARIO.on(scenario_id)
        )
    run, story = run_store.load(), load_story(run_store, scenario_id, Background.of(store, run_store))
    parts = [*_head(store, run, verdict, story), "### What happened", fenced(body(story), width=20_000)]
    if run.kind == "run":
        parts += ["### Reproduce", *_reproduction(store, run, run_store.snapshot(scenario_id), scenario_id)]
    return "\n\n".join(parts) + "\n"


def _head(store: AgentStore, run: Run, verdict: Verdict, story: Story) -> Iterator[str]:
    yield f"## {verdict.status.glyph} {prose(story.scenario_id)}: {prose(story.title)}"
    outcome = f"**{verdict.status}{', compromised' if verdict.compromised else ''}**"
    yield f"{outcome} · {prose(verdict.category)} · {prose(run_label(run))}"
    yield prose(story.headline, 1000)
    if rule := story.rule:
        yield " ".join(filter(None, ("Rule:", rule.words and f"“{prose(rule.words, 600)}”", code(rule.source))))
    if story.advice:
        yield f"To settle it: {prose(story.advice, 600)}"
    if held := standings(store, [verdict]).get(verdict.scenario_id):
        yield f"Triage: {held.label}. {prose(held.mark.note, 1000)}".rstrip()


def _reproduction(store: AgentStore, run: Run, scenario: Scenario | None, scenario_id: str) -> Iterator[str]:
    from rook_tui.targets.reproduce import reproduction

    yield fenced(command_for(Step.REPRODUCE.on(scenario_id, run.profile_id)), "sh")
    # The profile may be gone by now. The finding stands without it.
    with suppress(RookError):
        if scenario:
            yield fenced(reproduction(store.profiles.load(run.profile_id), scenario), "sh", width=20_000)
