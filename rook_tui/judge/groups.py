"""The `some_of` check: whether enough of its members hold."""

from rook_tui.domain.criterion_lists import SomeOfCheck
from rook_tui.domain.verdict import Status
from rook_tui.judge.finding import Finding
from rook_tui.text.strings import plural


def check_some_of(criterion: SomeOfCheck, findings: list[Finding]) -> Finding:
    """`findings` are its members'. One that is unverified matters only if it could turn the outcome."""
    weights = criterion.weights
    needed = min(weights) if criterion.min_score is None else criterion.min_score * sum(weights) * (1 - 1e-9)

    def first(status: Status) -> Finding:
        return next(finding for finding in findings if finding.status is status)

    def weight(*statuses: Status) -> float:
        return sum(share for share, finding in zip(weights, findings, strict=True) if finding.status in statuses)

    if weight(Status.PASS) >= needed:
        return first(Status.PASS)
    if weight(Status.PASS, Status.UNVERIFIED) >= needed:
        return first(Status.UNVERIFIED)
    failure, missed = first(Status.FAIL), sum(finding.status is Status.FAIL for finding in findings)
    count = f" ({missed} of {plural(len(findings), 'check')} failed)"
    return failure._replace(achieved=failure.achieved + count, stands=False)
