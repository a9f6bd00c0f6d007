"""A cluster, a whole run, and what to do when there is nothing yet."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.text import Text

from rook_tui.commands.views import text
from rook_tui.domain.report import Cluster
from rook_tui.domain.verdict import Status
from rook_tui.report import wording
from rook_tui.store.agents import AgentStore
from rook_tui.text.strings import one_line, plural
from rook_tui.tui import theme
from rook_tui.tui.pages import parts
from rook_tui.tui.pages.parts import BLANK, bullet, field, muted, passage
from rook_tui.tui.state.past import run_store

_MOST = 50


def cluster(found: Cluster, labels: Sequence[str], unfolded: bool) -> Iterator[RenderableType]:
    yield Text.assemble(parts.heading(found.title), parts.tier(found.tier))
    yield from (
        muted(f"{plural(len(found.scenario_ids), 'failure')} with one cause. Enter lists them; Space marks them."),
        BLANK,
    )
    yield field("expected", passage(found.expected, unfolded=unfolded))
    yield field("got", passage(found.achieved, [found.evidence], unfolded=unfolded))
    if found.evidence and found.evidence not in found.achieved:
        yield field("quote", passage(found.evidence, [found.evidence], unfolded=unfolded))
    if found.source:
        yield field("rule", text(found.source, theme.CODE))
    yield from (field("also", passage(line, unfolded=unfolded)) for line in wording.also(found)[:_MOST])
    if cause := found.cause:
        yield from (
            field(label, value)
            for label, value in (("cause", cause.cause), ("at", cause.source), ("fix", cause.fix))
            if value
        )
    yield BLANK
    for name, label in zip(found.scenario_ids, labels, strict=False):
        yield bullet(Text.assemble(parts.glyph(Status.FAIL), muted(f" {name}")), one_line(label))
    if len(found.scenario_ids) > len(labels):
        yield muted(f"and {len(found.scenario_ids) - len(labels):,} more")


def run(store: AgentStore, run_id: str) -> Iterator[RenderableType]:
    from rook_tui.report.finishing import open_run
    from rook_tui.report.past_runs import history_until, with_suite

    results = open_run(store, run_store(store, run_id))
    report, totals = results.report, results.report.totals
    yield text(wording.decided(totals), "bold")
    yield from map(text, wording.scope(with_suite(results, history_until(store, results))))
    if attacks := wording.compromised(report):
        yield text(attacks, f"bold {theme.BAD}")
    yield parts.dotted(
        [
            parts.counts(totals.passed, totals.failed, totals.unverifiable),
            *map(text, wording.figures(report)),
            *wording.other_counts(results),
        ]
    )
    yield from (parts.dotted([parts.when(results.run.started_at), f"profile {results.run.profile_id}", run_id]), BLANK)
    warnings = [results.halt_reason, wording.in_flight(results), *results.run.problems]
    yield from (bullet(text("!", theme.UNSURE), line) for line in [*warnings, *results.run.notes] if line)
    yield from (bullet(parts.change(name), wording.id_list(ids)) for name, ids in wording.changed(report))
    for found in report.clusters[:_MOST]:
        yield bullet(parts.glyph(Status.FAIL), found.title, muted(f"  {wording.id_list(found.scenario_ids)}"))
    for group in report.unverified[:_MOST]:
        yield bullet(
            parts.glyph(Status.UNVERIFIED),
            f"{group.detail.rstrip('.')}. {group.fix}",
            muted(f"  {wording.id_list(group.scenario_ids)}"),
        )
    for kind, reason, ids in wording.left_out(report.left_out)[:_MOST]:
        yield bullet(muted("–"), f"{kind}: {reason}", muted(f"  {wording.id_list(ids)}"))


def nothing() -> Iterator[RenderableType]:
    yield BLANK


def welcome(agents: bool, chosen: bool, profile: bool) -> Iterator[RenderableType]:
    yield Text.assemble(
        ("Rook", f"bold {theme.ACCENT}"),
        " reads your agent's code, writes scenarios, calls the agent for real and grades what happened.",
        " It needs no model key.",
    )
    yield BLANK
    steps = [
        (
            chosen,
            "/agent use" if agents else "/explore",
            "choose an agent" if agents else "find the agent in this folder",
        ),
        (False, "/generate", "write scenarios for it"),
        (profile, "P", "say how to reach it, or just paste a curl"),
        (False, "r", "run the scenarios"),
    ]
    for done, what, why in steps:
        yield parts.Hanging(
            Text.assemble(parts.glyph(Status.PASS) if done else muted("·"), (f" {what:<11}", f"bold {theme.ACCENT}")),
            text(why),
        )
    yield BLANK
    yield Text.assemble("Or type ", ("/demo", f"bold {theme.ACCENT}"), " to watch it test a sample.")
