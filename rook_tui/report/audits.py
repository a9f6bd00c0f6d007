"""An audit summed up in one pass over its verdicts, of which there may be too many to hold."""

import heapq
from array import array
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import suppress
from operator import itemgetter
from typing import Any

from rook_tui.domain.audit import AuditFinding, AuditSummary, AuditTotals, FindingStatus, RuleFindings
from rook_tui.domain.report import Cluster, Report, Row, Totals
from rook_tui.domain.run import Run
from rook_tui.domain.verdict import CriterionResult, Status, Verdict
from rook_tui.errors import RookError
from rook_tui.report.clusters import clusters, leading_failure, unverified
from rook_tui.report.metrics import metrics_of
from rook_tui.report.results import Results
from rook_tui.report.rule_tallies import RuleTallies
from rook_tui.report.summary import row_of
from rook_tui.store.agents import AgentStore
from rook_tui.store.audits import AuditStore
from rook_tui.store.files import read_json, write_json
from rook_tui.store.run_index import RunSummary
from rook_tui.store.runs import RunStore
from rook_tui.store.triage import load_marks

_TOTALS = "totals.json"
_EXAMPLES = 8


def sum_up(store: AgentStore | None, run: Run, audits: Sequence[AuditStore], *, rows: bool = True) -> Results:
    """One audit, or the shards of one. Without `rows`, only ids are kept, and the rows of triaged failures."""
    marked = {mark.definition for mark in load_marks(store).values()} if store and not rows else set()
    tally = _Tally(RuleTallies(audits[-1].rules.load().rules), None if rows else marked)
    origins: dict[str, RunStore] = {}
    verdicts = audits[0].verdicts() if len(audits) == 1 else _merged(audits, origins)
    open_groups = unverified(map(tally.add, verdicts))
    stored = audits[0].count() if len(audits) == 1 else len(origins)
    report = Report(run_id=run.id, totals=tally.totals(stored), clusters=tally.clusters(), unverified=open_groups)
    report.metrics, report.scenarios = tally.metrics(), tally.rows
    report.rules, report.review = tally.rules.rules, tally.rules.review
    summary = AuditSummary(
        groups=sorted(tally.groups.values(), key=lambda group: -len(group.conversations)),
        failed=tally.failed,
        findings=tally.findings,
    )
    return Results(run, report, list(audits), origins=origins, audit=summary)


def _merged(audits: Sequence[AuditStore], origins: dict[str, RunStore]) -> Iterator[Verdict]:
    """Shards come out in the order of their common input. Where audits overlap, the later one's verdict stands."""

    def numbered(audit: AuditStore) -> Iterator[tuple[int, Verdict, AuditStore]]:
        return ((number, verdict, audit) for number, verdict in audit.numbered_verdicts())

    digests: dict[str, str] = {}
    for audit in audits:
        for conversation in audit.conversations():
            if digests.setdefault(conversation.id, conversation.digest) != conversation.digest:
                raise RookError(
                    f"These audits hold different conversations under the id `{conversation.id[:80]}`. "
                    "Audit their files together."
                )
            origins[conversation.id] = audit
    for _, verdict, audit in heapq.merge(*map(numbered, audits), key=itemgetter(0)):
        if origins.get(verdict.scenario_id) is audit:
            yield verdict


def _findings(verdict: Verdict) -> Iterator[tuple[FindingStatus, CriterionResult]]:
    for result in verdict.criteria:
        if result.status is not Status.PASS:
            yield "Fail" if result.status is Status.FAIL else "Unable to Verify", result
    for result in verdict.review:
        yield "Review", result


class _Tally:
    def __init__(self, rules: RuleTallies, only_rows_of: Container[str] | None) -> None:
        self.rules = rules
        self._only_rows_of = only_rows_of
        self.rows: list[Row] = []
        self.findings: list[AuditFinding] = []
        self.failed: list[str] = []
        self.groups: dict[tuple[str, str, str | None], RuleFindings] = {}
        self._statuses: Counter[Status] = Counter()
        self._criteria = self._unverified_criteria = 0
        self._tokens: list[int] = []
        self._latencies = array("d")
        self._filed: dict[str, list[str]] = defaultdict(list)
        """Each failure under one rule, as a run's clusters have it."""
        self._examples: dict[str, dict[tuple[str, ...], Verdict]] = defaultdict(dict)

    def add(self, verdict: Verdict) -> Verdict:
        name = verdict.scenario_id
        self._statuses[verdict.status] += 1
        self._criteria += len(verdict.criteria)
        self.rules.add(verdict)
        for status, result in _findings(verdict):
            self._add_finding(name, status, result)
        if verdict.status is Status.FAIL:
            self._file(verdict)
        if verdict.latency_ms:
            self._latencies.append(verdict.latency_ms)
        if verdict.usage:
            self._tokens.append(verdict.usage.total_tokens)
        if self._only_rows_of is None or verdict.definition in self._only_rows_of:
            self.rows.append(row_of(verdict))
        return verdict

    def _add_finding(self, name: str, status: FindingStatus, result: CriterionResult) -> None:
        key = (result.criterion_id, status, result.reason)
        if key not in self.groups:
            self.groups[key] = RuleFindings(status, result)
        self.groups[key].conversations.append(name)
        self._unverified_criteria += result.status is Status.UNVERIFIED
        if self._only_rows_of is None:
            evidence = result.evidence or result.achieved
            self.findings.append(AuditFinding(name, result.criterion_id, status, evidence, result.achieved))

    def _file(self, verdict: Verdict) -> None:
        rule_id = leading_failure(verdict).criterion_id
        self.failed.append(verdict.scenario_id)
        self._filed[rule_id].append(verdict.scenario_id)
        if len(examples := self._examples[rule_id]) < _EXAMPLES:
            broken = tuple(result.criterion_id for result in verdict.criteria if result.status is Status.FAIL)
            examples.setdefault(broken, verdict)

    def clusters(self) -> list[Cluster]:
        found = clusters(verdict for examples in self._examples.values() for verdict in examples.values())
        by_first = {names[0]: names for names in self._filed.values()}
        for cluster in found:
            cluster.scenario_ids = by_first[cluster.scenario_ids[0]]
        return sorted(found, key=lambda cluster: -len(cluster.scenario_ids))

    def totals(self, stored: int) -> Totals:
        judged, passed, failed = self._statuses.total(), self._statuses[Status.PASS], self._statuses[Status.FAIL]
        return AuditTotals(
            planned=max(stored, judged),
            executed=judged,
            passed=passed,
            failed=failed,
            unverifiable=self._statuses[Status.UNVERIFIED],
            not_run=max(0, stored - judged),
            attempts=judged,
            pass_rate=passed / (passed + failed) if passed + failed else None,
            assurance_gap=self._unverified_criteria / self._criteria if self._criteria else None,
        )

    def metrics(self) -> dict[str, Any]:
        return metrics_of(self._latencies, self._tokens, self._statuses)


def finish_audit(store: AgentStore | None, audit: AuditStore, run: Run, *, rows: bool = True) -> Results:
    """Its totals are saved, so that a list of audits need not read their verdicts."""
    results = sum_up(store, run, [audit], rows=rows)
    write_json(audit.dir / _TOTALS, results.report.totals.data())
    return results


def all_audits(store: AgentStore) -> list[RunSummary]:
    """Oldest first. They are no part of the suite's history."""
    return list(_summaries(store.audits.all()))


def _summaries(audits: Iterable[AuditStore]) -> Iterator[RunSummary]:
    for audit in audits:
        # One that cannot be read says why when it is opened. It must not hide the others.
        with suppress(RookError, ValueError):
            run = audit.load()
            totals = Totals.model_validate(read_json(audit.dir / _TOTALS) if run.finished_at else {})
            yield RunSummary(
                *(audit.id, run.name, run.profile_id, run.agent_version, run.started_at, False, None),
                halted=run.halted is not None,
                finished=run.finished_at is not None,
                scenarios=totals.scenarios,
                kind="audit",
                **totals.model_dump(include={"passed", "failed", "unverifiable", "pass_rate", "assurance_gap"}),
            )
