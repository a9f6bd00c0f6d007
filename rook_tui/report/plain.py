"""A verdict as lines of plain text, for formats that have no structure for it."""

from rook_tui.domain.verdict import Status, Verdict
from rook_tui.text.strings import clip, printable

_QUOTE = 2000


def explanation(verdict: Verdict) -> str:
    """The criteria that gave it its status."""
    lines = []
    for result in (result for result in verdict.criteria if result.status is verdict.status):
        facts = {
            "expected": result.expected,
            "got": result.achieved,
            f"evidence ({result.tier})" if result.tier else "evidence": result.evidence,
            "rule": result.source,
            "to check it": result.fix,
        }
        lines.append(f"{result.status.glyph} {result.criterion}")
        lines += (f"  {label}: {clip(value, _QUOTE)}" for label, value in facts.items() if value)
    if len(verdict.attempts) > 1:
        lines.append(f"{verdict.attempts.count(Status.PASS)} of {len(verdict.attempts)} attempts passed.")
    return printable("\n".join(lines) or verdict.summary)
