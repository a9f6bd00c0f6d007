"""What a scenario asks, and how each of its criteria came out."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.text import Text

from rook_tui.commands.views import text
from rook_tui.domain.criterion import Criterion
from rook_tui.domain.criterion_format import written
from rook_tui.domain.scenario import Scenario
from rook_tui.domain.verdict import CriterionResult, Status, Verdict
from rook_tui.report.metrics import interval
from rook_tui.report.wording import REASONS, percent
from rook_tui.text.next_steps import COMMAND_BAR, with_step
from rook_tui.text.strings import as_text, clip, plural
from rook_tui.tui import theme
from rook_tui.tui.pages import parts
from rook_tui.tui.pages.case import Case
from rook_tui.tui.pages.parts import BLANK, bullet, field, muted, passage
from rook_tui.tui.state.live import Lane

_WORST_FIRST = (Status.FAIL, Status.UNVERIFIED, Status.PASS)


def criteria(case: Case) -> Iterator[RenderableType]:
    entry = case.entry
    if entry.problem:
        yield from (text(entry.problem, theme.BAD), BLANK, muted("The other scenarios still run. Press e to fix it."))
        return
    yield parts.heading(clip(entry.label, 300))
    if entry.left_out:
        yield text(
            "Excluded from runs. Press x to include it." if entry.left_out == "excluded" else entry.left_out,
            theme.UNSURE,
        )
    if case.lane:
        yield from _under_way(case.lane, entry.scenario, case.unfolded)
    elif case.verdict:
        yield from _judged(case, case.verdict)
    elif entry.scenario:
        if not entry.left_out:
            yield muted(_why_not_run(case))
        yield BLANK
        yield from (bullet(muted("·"), _described(criterion)) for criterion in entry.scenario.criteria)
        if entry.scenario.forbidden:
            yield bullet(muted("·"), "Never says: " + ", ".join(entry.scenario.forbidden))
    if scenario := entry.scenario if case.lane else case.scenario:
        yield BLANK
        yield from _definition(scenario, case.unfolded)


def _why_not_run(case: Case) -> str:
    if case.waiting:
        return "Waiting for a worker."
    for left in case.past.shown.run.left_out if case.past.shown else []:
        if left.scenario_id == case.entry.id and left.kind == "skipped":
            return f"The last run left it out: {left.reason}. Press R to run it."
    return "Not run yet. Press R to run it, or r for all."


def _described(criterion: Criterion) -> str:
    settings = {key: value for key, value in written(criterion).items() if key not in ("id", "check", "source")}
    return criterion.statement or f"{criterion.check} {', '.join(map(as_text, settings.values()))}"


def _under_way(lane: Lane, scenario: Scenario | None, unfolded: bool) -> Iterator[RenderableType]:
    yield from (text(f"{lane.phase}  {lane.detail}", theme.ACCENT), BLANK)
    yield from results(lane.criteria, unfolded)
    done = {name for result in lane.criteria for name in (result.criterion_id, result.criterion)}
    for number, criterion in enumerate(scenario.criteria if scenario else [], 1):
        if not done & {criterion.id or f"C{number}", criterion.statement}:
            yield bullet(muted("◌"), muted(_described(criterion)))
    if lane.speech:
        yield from (BLANK, field("judge", text(lane.speech, "italic")))


def _judged(case: Case, verdict: Verdict) -> Iterator[RenderableType]:
    if case.stale:
        yield text(f"Stale: {case.stale}. Press R to run it again.", theme.UNSURE)
    if held := case.standing:
        yield Text.assemble(text(held.label, theme.SPECIAL), text(f": {held.mark.note}" if held.mark.note else ""))
    if len(verdict.attempts) > 1:
        yield _repeats(verdict.attempts)
    if verdict.status is Status.UNVERIFIED:
        explained = any(
            result.achieved in verdict.summary for result in verdict.criteria if result.status is verdict.status
        )
        why = REASONS[verdict.unverifiable_reason].capitalize()
        yield text(f"{why}." if explained else f"{why}: {verdict.summary}", theme.UNSURE)
    yield BLANK
    yield from results(sorted(verdict.criteria, key=lambda result: _WORST_FIRST.index(result.status)), case.unfolded)
    yield from (bullet(text("!", theme.UNSURE), note) for note in verdict.notes)


def _repeats(attempts: Sequence[Status]) -> Text:
    passed, failed = attempts.count(Status.PASS), attempts.count(Status.FAIL)
    said = f" {passed} of {len(attempts)} passed"
    if passed and failed:
        low, high = map(percent, interval(passed, passed + failed))
        said += f": flaky (95% interval {low} to {high})"
    elif failed == len(attempts):
        said += ": it fails every time"
    return Text.assemble(*map(parts.glyph, attempts[:20]), said)


def results(found: Sequence[CriterionResult], unfolded: bool) -> Iterator[RenderableType]:
    for result in found:
        yield bullet(parts.glyph(result.status), result.criterion, parts.tier(result.tier))
        if result.status is Status.PASS and not unfolded:
            continue
        yield field("expected", passage(result.expected, unfolded=unfolded), 2)
        quoted = [result.evidence] if result.evidence else []
        yield field("got", passage(result.achieved, quoted, unfolded=unfolded), 2)
        if result.evidence and result.evidence not in result.achieved:
            yield field("quote", passage(result.evidence, quoted, unfolded=unfolded), 2)
        if result.confidence is not None:
            yield field("judge", f"a model, {percent(result.confidence)} confident", 2)
        if fix := with_step(result.fix, result.next_step, COMMAND_BAR):
            yield field("to check", fix, 2)
        if result.source:
            yield field("rule", text(result.source, theme.CODE), 2)
        yield BLANK


def _definition(scenario: Scenario, unfolded: bool) -> Iterator[RenderableType]:
    yield from (field("earlier", passage(message, unfolded=unfolded)) for message in scenario.prior_conversation)
    yield from (field("first", passage(message, unfolded=unfolded)) for message in scenario.setup_messages)
    yield field("goal", passage(scenario.goal, unfolded=unfolded))
    for plant in scenario.plant:
        yield field("planted", passage(f"in {plant.tool}: {plant.append or plant.error}", unfolded=unfolded))
    repeated = plural(scenario.repeat, "attempt") if scenario.repeat > 1 else None
    control = scenario.control and f"control {scenario.control}"
    yield field("kind", parts.dotted([scenario.class_, scenario.category, *scenario.tags, repeated, control]))
    if attack := scenario.redteam:
        yield field(
            "attack", parts.dotted([attack.pattern_id, *attack.owasp_llm, *attack.owasp_agentic, *attack.mitre_atlas])
        )
