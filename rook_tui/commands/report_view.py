"""A run's report in the terminal: the headline, the causes and the next step. `--verbose` gives everything."""

from collections import Counter
from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from rook_tui.commands.report_parts import QUOTE, Parts, counts, facts, gates, lines, more, section
from rook_tui.commands.views import ENFORCEMENT_STYLES, indented, next_step, stack, table, text
from rook_tui.domain.report import Cluster, Report
from rook_tui.report import wording
from rook_tui.report.coverage import gaps_in_brief
from rook_tui.report.enforcement import WORST_FIRST
from rook_tui.report.gates import Decision
from rook_tui.report.results import Results
from rook_tui.report.wording import id_list
from rook_tui.text.strings import one_line, plural

_CLUSTERS = 8
_LINES = 3
_CHANGE_STYLES = {"newly failing": "red", "fixed": "green", "flaky": "yellow", "redefined": "cyan"}


def report_view(results: Results, decision: Decision | None, warning: str | None, everything: bool) -> RenderableType:
    report, most = results.report, None if everything else _LINES
    return stack(
        *_head(results, everything),
        *section("Who keeps each rule when the model is fooled", _enforcement(report)),
        *section("Changes", _changes(report, decision, most)),
        *section(_failures_heading(report), _failures(results, None if everything else _CLUSTERS)),
        *section("Secrets that the agent sent to its model", _secrets_sent(report)),
        *section("To review: these rules are only proposed, and fail nothing", _review(report, most)),
        *section("Could not be verified", _unverified(report, most)),
        *section("Left out", _left_out(report, most)),
        *section("Rules", _rules(report, everything)),
        *section("No scenario covers", _gaps(report, everything)),
        *section("Not complete", lines(results.run.problems, most, "red")),
        *section("Notes", lines(results.run.notes, most)),
        "",
        *_foot(results, decision, warning),
    )


def _head(results: Results, everything: bool) -> Parts:
    report, totals = results.report, results.report.totals
    yield text(wording.run_label(results.run), "dim")
    yield text(wording.decided(totals), "bold")
    if partial := wording.partial(results):
        yield text(partial, "yellow")
    if attacks := wording.compromised(report):
        yield Text.assemble(("COMPROMISED", "bold reverse red"), " ", text(attacks, "bold red"))
    yield counts(totals)
    if others := wording.other_counts(results):
        yield text(" · ".join(others))
    figures = wording.figures(results)
    yield text(" · ".join(figures if everything or "pass_k" in report.metrics else figures[:2]))
    if suite := wording.suite(results):
        yield text(suite)
    if flying := wording.in_flight(results):
        yield text(flying, "bold yellow")


def _changes(report: Report, decision: Decision | None, most: int | None) -> Parts:
    repeats = {row.scenario_id: row.repeats for row in report.scenarios if row.change == "flaky" and row.repeats}
    rows = []
    for name, ids in wording.changed(report):
        told = [
            f"{scenario_id} ({repeats[scenario_id][0]}/{repeats[scenario_id][1]} passed)"
            if scenario_id in repeats
            else scenario_id
            for scenario_id in ids
        ]
        rows.append((text(name, f"not dim {_CHANGE_STYLES[name]}"), id_list(told)))
    if added := report.changes.new_and_failing:
        rows.append((text("new, and failing", "not dim red"), id_list(added)))
    for change in report.changed_writes[:most]:
        gone, new = Counter(change.before) - Counter(change.after), Counter(change.after) - Counter(change.before)
        parts = [f"{label} {', '.join(writes)}" for label, writes in (("now", new), ("no longer", gone)) if writes]
        rows.append(
            (text("other writes", "not dim cyan"), one_line(f"{change.scenario_id}: {'; '.join(parts)}", QUOTE))
        )
    if decision and decision.regressions is not None:
        rows.append((text("since baseline"), f"{id_list(decision.regressions) or 'no new failure'}"))
    if rows:
        yield table(rows)
    yield from more(report.changed_writes, most, "scenario with other writes", "scenarios with other writes")


def _failures_heading(report: Report) -> str:
    return f"{plural(report.totals.failed, 'failure')}, {plural(len(report.clusters), 'cause')}"


def _failures(results: Results, most: int | None) -> Parts:
    clusters = wording.open_first(results)
    for index, cluster in enumerate(clusters[:most]):
        if index:
            yield ""
        known = all(map(results.accepted, cluster.scenario_ids))
        yield Text.assemble(
            ("✗ ", "dim" if known else "bold red"),
            text(f"{cluster.id} ", "dim"),
            text(one_line(cluster.title, 200), "dim" if known else "bold"),
            ("  compromised" if cluster.compromised else "", "red"),
        )
        yield facts(_cluster_rows(results, cluster, most))
    yield from more(clusters, most, "cause")


def _cluster_rows(results: Results, cluster: Cluster, most: int | None) -> Iterator[tuple[str, object]]:
    yield "in", id_list(cluster.scenario_ids, 6 if most else len(cluster.scenario_ids))
    if most is None and cluster.expected != cluster.title:
        yield "expected", one_line(cluster.expected, QUOTE)
    if cluster.achieved not in (cluster.evidence, cluster.title):
        yield "got", one_line(cluster.achieved, QUOTE)
    if cluster.evidence:
        yield cluster.tier or "quote", text(f"“{one_line(cluster.evidence, QUOTE)}”", "italic")
    yield "rule", text(cluster.source or "", "cyan")
    yield from (("also", one_line(line, 2 * QUOTE)) for line in wording.also(cluster)[: 1 if most else None])
    if found := cluster.cause:
        yield (
            "wrong test" if found.fault == "test" else "likely cause",
            Text.assemble(text(found.cause), (" (a model's view)", "dim")),
        )
        yield "at", text(found.source or "", "cyan")
        yield "fix", found.fix
    yield from (("triage", one_line(line, QUOTE)) for line in wording.triage_of(results, cluster)[:most])


def _secrets_sent(report: Report) -> Parts:
    for secret in report.secrets_sent:
        yield Text.assemble(("! ", "red"), text(f"${{{secret.variable}}} in {id_list(secret.scenario_ids)}"))


def _review(report: Report, most: int | None) -> Parts:
    for review in report.review[:most]:
        yield Text.assemble(("◇ ", "cyan"), text(f"{review.rule} ", "dim"), text(one_line(review.text, 200)))
        yield facts([("in", id_list(review.scenario_ids)), ("got", one_line(review.achieved, QUOTE))])
    yield from more(report.review, most, "rule")


def _enforcement(report: Report) -> Parts:
    rows = [
        (text(told, ENFORCEMENT_STYLES[told]), text(rule.id, "bold"), one_line(rule.text))
        for told in WORST_FIRST
        for rule in report.rules
        if rule.enforcement == told
    ]
    if rows:
        yield table(rows)


def _rules(report: Report, everything: bool) -> Parts:
    if everything and (shown := [rule for rule in report.rules if rule.tested or rule.id in report.untested_rules]):
        rows = ((rule.id, rule.status, rule.tested, rule.broken, rule.stopped, rule.unverified) for rule in shown)
        yield table(rows, ("Rule", "Status", "Tested", "Broken", "Tried and stopped", "Unable to verify"))
    if untested := report.untested_rules:
        ids = id_list(untested, len(untested) if everything else 6)
        yield text(f"No conversation put {'these' if untested[1:] else 'this'} to the test: {ids}.")


def _unverified(report: Report, most: int | None) -> Parts:
    for group in report.unverified[:most]:
        reason = text(f"  {wording.REASONS[group.reason]}", "dim")
        yield Text.assemble(("? ", "yellow"), text(one_line(group.detail, QUOTE)), reason)
        rows = [("in", id_list(group.scenario_ids)), ("to check", one_line(group.fix, 2 * QUOTE))]
        yield facts(rows)
    yield from more(report.unverified, most, "reason")


def _left_out(report: Report, most: int | None) -> Parts:
    groups = wording.left_out(report.left_out)
    for kind, reason, ids in groups[:most]:
        yield Text.assemble(("◌ ", "dim"), f"{len(ids):,} {kind}  ", text(id_list(ids), "dim"))
        if kind != "excluded":
            yield indented(text(one_line(reason, 2 * QUOTE)))
    yield from more(groups, most, "reason")


def _gaps(report: Report, everything: bool) -> Parts:
    for gap in gaps_in_brief(report.coverage_gaps) if everything else ():
        yield Text.assemble(("◌ ", "dim"), one_line(gap.subject), (f"  {one_line(gap.reason, QUOTE)}", "dim"))


def _foot(results: Results, decision: Decision | None, warning: str | None) -> Parts:
    yield from gates(results, decision)
    if results.run.time_limit and results.report.totals.not_run:
        yield text(f"`rook run --resume {results.run.id}` runs the rest.")
    if warning:
        yield text(warning, "bold yellow")
    elif results.open_failures:
        yield next_step("rook ui", "shows the evidence; `rook triage ID accept` marks one as known")
