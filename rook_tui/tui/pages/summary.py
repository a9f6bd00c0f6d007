"""A group of scenarios, a whole run, and what to do when there is nothing yet."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.text import Text

from rook_tui.commands.views import text
from rook_tui.domain.report import Cluster
from rook_tui.domain.verdict import Status
from rook_tui.report import wording
from rook_tui.store.agents import AgentStore
from rook_tui.text.strings import one_line, plural
from rook_tui.tui import parts, theme
from rook_tui.tui.parts import BLANK, bullet, field, muted, passage
from rook_tui.tui.state.outline import Group
from rook_tui.tui.state.past import Finding, Past
from rook_tui.tui.state.suite import Entry
from rook_tui.tui.steps import without_shell

_MOST = 50
_ABOUT = {
    "broken": "These files are skipped, and the other scenarios still run. Choose one, and press e to fix it.",
    "changed": "These came out otherwise than before. Press = to see the two runs side by side.",
    "judgement": "Rook could not verify these. Read each, then press a if the agent was right or c if it was not.",
    "review": "These broke a rule that is only proposed, so they did not fail for it. Confirm it in the Rules tab.",
    "not_run": "These have no result yet. Press R to run them.",
    "unread": "No rule stands for these sentences of the agent's prompt or policy, so they are not checked.",
}


def group(shown: Group, members: Sequence[tuple[Entry, Finding | None]], unfolded: bool) -> Iterator[RenderableType]:
    yield parts.heading(without_shell(shown.title))
    if shown.cluster:
        yield muted(f"{plural(len(shown.ids), 'failure')} with one cause. c, d or a triages them all.")
        yield from (BLANK, *_cause(shown.cluster, unfolded))
    elif shown.kind in _ABOUT:
        yield muted(_ABOUT[shown.kind])
    yield BLANK
    for entry, finding in members:
        sign = parts.glyph(finding.row.status) if finding else muted("·")
        yield bullet(Text.assemble(sign, muted(f" {one_line(entry.id, 24)}")), one_line(entry.label))
    if len(shown.ids) > len(members):
        yield muted(f"and {len(shown.ids) - len(members):,} more")


def _cause(found: Cluster, unfolded: bool) -> Iterator[RenderableType]:
    if found.expected:
        yield field("expected", passage(found.expected, unfolded=unfolded))
    yield field("found", passage(found.achieved, [found.evidence], unfolded=unfolded))
    if found.evidence and found.evidence not in found.achieved:
        yield field("quote", passage(found.evidence, [found.evidence], unfolded=unfolded))
    if found.source:
        yield field("rule", text(found.source, theme.CODE))
    yield from (field("also", passage(line, unfolded=unfolded)) for line in wording.also(found)[:_MOST])
    if cause := found.cause:
        facts = (
            ("bad test" if cause.fault == "test" else "cause", cause.cause),
            ("at", cause.source),
            ("fix", cause.fix),
        )
        yield from (field(label, value) for label, value in facts if value)


def problem(said: str) -> Iterator[RenderableType]:
    yield text(said, theme.BAD)


def run(store: AgentStore, run_id: str, latest: Past) -> Iterator[RenderableType]:
    from rook_tui.report.finishing import open_run
    from rook_tui.report.past_runs import history_until, with_suite

    last = latest.shown
    results = last if last and last.run.id == run_id else open_run(store, store.run_or_audit(run_id))
    report, totals = results.report, results.report.totals
    yield text(wording.decided(totals), "bold")
    if results.run.kind == "run":
        yield from map(text, wording.scope(with_suite(results, history_until(store, results))))
    if attacks := wording.compromised(report):
        yield text(attacks, f"bold {theme.BAD}")
    yield parts.dotted(
        [
            parts.counts(totals.passed, totals.failed, totals.unverifiable),
            *map(text, wording.figures(results)),
            *wording.other_counts(results),
        ]
    )
    yield from (parts.dotted([parts.when(results.run.started_at), f"profile {results.run.profile_id}", run_id]), BLANK)
    warnings = [results.halt_reason, wording.in_flight(results), *results.run.problems]
    yield from (
        bullet(text("!", theme.UNSURE), without_shell(line)) for line in [*warnings, *results.run.notes] if line
    )
    yield from (bullet(parts.change(name), wording.id_list(ids)) for name, ids in wording.changed(report))
    for found in report.clusters[:_MOST]:
        yield bullet(
            parts.glyph(Status.FAIL), without_shell(found.title), muted(f"  {wording.id_list(found.scenario_ids)}")
        )
    for unverified in report.unverified[:_MOST]:
        yield bullet(
            parts.glyph(Status.UNVERIFIED),
            without_shell(f"{unverified.detail.rstrip('.')}. {unverified.fix}"),
            muted(f"  {wording.id_list(unverified.scenario_ids)}"),
        )
    for kind, reason, ids in wording.left_out(report.left_out)[:_MOST]:
        yield bullet(muted("–"), without_shell(f"{kind}: {reason}"), muted(f"  {wording.id_list(ids)}"))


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
        (chosen, "choose an agent in pane 1" if agents else "find the agent in this folder"),
        (False, "write scenarios for it"),
        (profile, "learn how to reach it (or press P, or just paste a curl)"),
        (False, "run the scenarios"),
    ]
    yield Text.assemble(
        "Press ", ("r", f"bold {theme.ACCENT}"), " to do what is left. It asks before it calls the agent."
    )
    for done, step in steps:
        yield bullet(Text.assemble("  ", parts.glyph(Status.PASS) if done else muted("·")), step)
    yield BLANK
    yield Text.assemble("Or type ", ("/demo", f"bold {theme.ACCENT}"), " to watch it test a sample.")
