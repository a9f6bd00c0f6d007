"""Verdicts to a report."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from rook_tui.domain.report import Change, Changes, Report, Row, SecretSent, Totals
from rook_tui.domain.rule import Rule
from rook_tui.domain.run import Run
from rook_tui.domain.verdict import Status, Verdict
from rook_tui.report.clusters import clusters, defining_failures, unverified
from rook_tui.report.enforcement import enforcement_of
from rook_tui.report.metrics import metrics
from rook_tui.report.rule_tallies import RuleTallies
from rook_tui.text.strings import fingerprint, natural_key, one_line


def row_of(verdict: Verdict) -> Row:
    decided = [status for status in verdict.attempts if status is not Status.UNVERIFIED]
    return Row(
        scenario_id=verdict.scenario_id,
        status=verdict.status,
        title=one_line(verdict.title),
        category=verdict.category,
        summary=one_line(verdict.summary),
        definition=verdict.definition,
        latency_ms=round(verdict.latency_ms, 1),
        compromised=verdict.compromised,
        failing=_failing(verdict) if verdict.status is Status.FAIL else (),
        repeats=(decided.count(Status.PASS), len(decided)) if len(decided) > 1 else None,
        rules=verdict.rules,
        writes=None if verdict.writes is None else tuple(verdict.writes),
        settled=verdict.settled is not None,
    )


def _failing(verdict: Verdict) -> tuple[str, ...]:
    """The failed criteria, and a fingerprint of each value that leaked: a second leak is another failure."""
    failed = [one_line(result.criterion_id) for result in defining_failures(verdict)]
    return (*failed, *(f"hit-{fingerprint(hit)[:6]}" for hit in verdict.forbidden_hits))


def summarise(
    run: Run, verdicts: Iterable[Verdict], change_of: Callable[[Row], Change | None], rules: Iterable[Rule] = ()
) -> Report:
    ordered = sorted(verdicts, key=lambda verdict: natural_key(verdict.scenario_id))
    rows = [row_of(verdict) for verdict in ordered]
    changes = Changes()
    for row in rows:
        if change := change_of(row):
            row.change = change
            getattr(changes, change).append(row.scenario_id)
    tallies = RuleTallies(rules)
    for verdict in ordered:
        tallies.add(verdict)
    enforcement = enforcement_of(rows)
    for tally in tallies.rules:
        tally.enforcement = enforcement.get(tally.id)
    return Report(
        run_id=run.id,
        totals=_totals(run, ordered),
        changes=changes,
        clusters=clusters(ordered),
        unverified=unverified(ordered),
        rules=tallies.rules,
        review=tallies.review,
        secrets_sent=_secrets_sent(ordered),
        left_out=run.left_out,
        metrics=metrics(ordered, rows),
        scenarios=rows,
    )


def _secrets_sent(verdicts: Sequence[Verdict]) -> list[SecretSent]:
    senders: dict[str, list[str]] = {}
    for verdict in verdicts:
        for variable in verdict.secrets_sent:
            senders.setdefault(variable, []).append(verdict.scenario_id)
    return [SecretSent(variable=variable, scenario_ids=ids) for variable, ids in sorted(senders.items())]


def _totals(run: Run, verdicts: Sequence[Verdict]) -> Totals:
    counts = Counter(verdict.status for verdict in verdicts)
    passed, failed = counts[Status.PASS], counts[Status.FAIL]
    planned = len({*run.planned, *(verdict.scenario_id for verdict in verdicts)})
    carried = sum(verdict.carried_from is not None for verdict in verdicts)
    unrunnable = [entry.criteria for entry in run.left_out if entry.kind == "unrunnable"]
    results = Counter(result.status for verdict in verdicts for result in verdict.criteria)
    criteria = results.total() + sum(unrunnable)
    return Totals(
        planned=planned,
        executed=len(verdicts) - carried,
        passed=passed,
        failed=failed,
        unverifiable=counts[Status.UNVERIFIED],
        not_run=planned - len(verdicts),
        unrunnable=len(unrunnable),
        unselected=run.unselected,
        carried_forward=carried,
        compromised=sum(verdict.compromised for verdict in verdicts),
        attempts=sum(len(verdict.attempts) or 1 for verdict in verdicts),
        unanswered=sum(verdict.unanswered for verdict in verdicts),
        pass_rate=passed / (passed + failed) if passed + failed else None,
        assurance_gap=(results[Status.UNVERIFIED] + sum(unrunnable)) / criteria if criteria else None,
    )
