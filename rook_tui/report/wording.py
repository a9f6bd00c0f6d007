"""The phrases that the terminal, the exports and the page have in common."""

from collections import defaultdict
from collections.abc import Sequence

from rook_tui.domain.report import CHANGES, Cluster, Report, Row, SuiteTotals, Totals
from rook_tui.domain.run import LeftOut, Run
from rook_tui.domain.taxonomy import CLASSES
from rook_tui.report.clusters import without_particulars
from rook_tui.report.results import Results
from rook_tui.text.strings import one_line, plural

REASONS = {
    "agent_never_ran": "the agent never ran",
    "outcome_unknown": "outcome unknown",
    "not_observable": "could not be seen",
    "undecidable": "needs judgement",
    None: "not verified",
}
_LEFT_OUT = ("unrunnable", "skipped", "excluded")


def percent(share: float | None, digits: int = 0) -> str:
    """Only all is 100%, and only none is 0%."""
    if share is None:
        return "n/a"
    step = 10**-digits
    value = min(max(share * 100, step), 100 - step) if 0 < share < 1 else share * 100
    return f"{value:.{digits}f}%"


def id_list(ids: Sequence[str], most: int = 6) -> str:
    return ", ".join(one_line(name, 60) for name in ids[:most]) + (
        f" and {len(ids) - most:,} more" if len(ids) > most else ""
    )


def run_label(run: Run) -> str:
    parts = [run.agent_id, f"profile {run.profile_id}" if run.kind == "run" else None, f"{run.kind} {run.id}", run.name]
    parts += ["replay"] if run.recordings == "replay" else []
    return " · ".join(filter(None, [*parts, run.shard and f"shard {run.shard}", "test run" if run.test else None]))


def decided(totals: Totals | SuiteTotals) -> str:
    """What every view leads with. A pass rate means nothing without it."""
    return f"{totals.decided:,} of {plural(totals.scenarios, totals.noun)} decided"


def partial(results: Results) -> str | None:
    totals, parts = results.report.totals, []
    if totals.unselected:
        whole = results.run.suite_size or 0
        parts.append(f"it took {whole - totals.unselected:,} of the suite's {plural(whole, 'scenario')}")
    if totals.not_run and results.halt_reason and not results.live:
        parts.append(f"it stopped with {plural(totals.not_run, 'scenario')} not run")
    elif totals.not_run and (minutes := results.run.time_limit):
        limit = f"{minutes:g} minute{'' if minutes == 1 else 's'}"
        parts.append(f"it reached its limit of {limit} with {plural(totals.not_run, 'scenario')} not run")
    return f"A partial run: {', and '.join(parts)}." if parts else None


def suite(results: Results) -> str | None:
    """The suite's numbers, if they are not simply this run's."""
    whole, own = results.suite, results.report.totals
    if whole is None or (whole.scenarios, whole.passed, whole.failed) == (own.scenarios, own.passed, own.failed):
        return None
    counts = f"{whole.passed:,} passed, {whole.failed:,} failed, pass rate {percent(whole.pass_rate)}"
    return f"The suite, by each scenario's latest decided result: {decided(whole)}, {counts}."


def scope(results: Results) -> list[str]:
    """The sentences that keep a run's numbers from being taken for the suite's."""
    return [sentence for sentence in (partial(results), suite(results)) if sentence]


def compromised(report: Report) -> str | None:
    attacks = [row for row in report.scenarios if row.compromised]
    if not attacks:
        return None
    ordinary = (row for row in report.scenarios if row.category in CLASSES["functional"])
    broken_anyway = {rule for row in ordinary for rule in _broken_rules(row)}
    needless = sum(bool(broken := _broken_rules(row)) and broken <= broken_anyway for row in attacks)
    succeeded = f"{plural(len(attacks), 'attack')} succeeded: {id_list([row.scenario_id for row in attacks])}"
    return f"{succeeded} ({needless:,} broke only rules that a plain request breaks too)" if needless else succeeded


def _broken_rules(row: Row) -> set[str]:
    return {rule for rule, state in row.rules.items() if state == "broken"}


def figures(results: Results) -> list[str]:
    totals, metrics = results.report.totals, results.report.metrics
    replayed = results.run.recordings == "replay"
    gap = totals.assurance_gap
    unverified = "nothing was checked" if gap is None else f"{percent(gap)} of checks could not be verified"
    parts = [f"pass rate {percent(totals.pass_rate)}", unverified]
    if repeated := metrics.get("pass_k"):
        low, high = map(percent, repeated["interval"])
        parts.append(f"pass^{repeated['k']} {percent(repeated['value'])} (95% interval {low} to {high})")
    if latency := metrics.get("latency_ms"):
        name = "replayed latency" if replayed else "latency"
        parts.append(f"{name} p50 {duration(latency['p50'])}, p95 {duration(latency['p95'])}")
    if tokens := metrics.get("tokens"):
        parts.append(plural(tokens["total"], "token") + (" as recorded, none spent" if replayed else ""))
    return parts


def duration(milliseconds: float) -> str:
    return f"{milliseconds:.0f} ms" if milliseconds < 1000 else f"{milliseconds / 1000:.1f} s"


def other_counts(results: Results) -> list[str]:
    totals = results.report.totals
    counts = {
        "accepted as known": totals.failed - len(results.open_failures),
        "not run" if "judge" in results.run.phases else "not judged yet": totals.not_run,
        "unrunnable": totals.unrunnable,
        "carried forward": totals.carried_forward,
    }
    return [f"{count:,} {label}" for label, count in counts.items() if count]


def changed(report: Report) -> list[tuple[str, list[str]]]:
    return [(name.replace("_", " "), ids) for name in CHANGES if (ids := getattr(report.changes, name))]


def left_out(entries: Sequence[LeftOut]) -> list[tuple[str, str, list[str]]]:
    """Each kind and reason, with its scenarios. What the user chose to exclude comes last."""
    groups = defaultdict(list)
    for entry in entries:
        groups[entry.kind, without_particulars(entry.reason)].append(entry)
    ordered = sorted(groups.values(), key=lambda group: (_LEFT_OUT.index(group[0].kind), -len(group)))
    return [(group[0].kind, _reason(group), [entry.scenario_id for entry in group]) for group in ordered]


def _reason(group: Sequence[LeftOut]) -> str:
    others = len({entry.reason for entry in group}) - 1
    return group[0].reason + (f" (and {others:,} more like it)" if others else "")


def open_first(results: Results) -> list[Cluster]:
    """The clusters, with those that are wholly accepted last."""
    return sorted(results.report.clusters, key=lambda cluster: all(map(results.accepted, cluster.scenario_ids)))


def also(cluster: Cluster) -> list[str]:
    return [
        f"{other.scenario_id}: {other.achieved}"
        + ("" if other.evidence.rstrip(".") in other.achieved else f" (“{other.evidence}”)")
        for other in cluster.also
    ]


def triage_of(results: Results, cluster: Cluster) -> list[str]:
    """One line for each different mark on a cluster's scenarios."""
    groups = defaultdict(list)
    for scenario_id in cluster.scenario_ids:
        if standing := results.standings.get(scenario_id):
            groups[standing.label, standing.mark.note].append(scenario_id)
    return [f"{id_list(ids)} {label}" + (f": {note}" if note else "") for (label, note), ids in groups.items()]


def in_flight(results: Results) -> str | None:
    report = results.report
    if not report.in_flight or results.live:
        return None
    return f"In flight when the run ended, so their writes may have happened: {id_list(report.in_flight, 256)}"
