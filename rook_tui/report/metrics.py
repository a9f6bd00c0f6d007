"""Latency, tokens, and how far a pass rate can be trusted."""

from collections import Counter
from collections.abc import Sequence
from math import ceil, comb, sqrt
from typing import Any

from rook_tui.domain.report import Row
from rook_tui.domain.verdict import Status, Verdict

_Z = 1.959964


def interval(passed: float, decided: int) -> tuple[float, float]:
    """Wilson's 95% interval, which stays honest for few trials and for rates of 0 and 1."""
    rate = passed / decided
    spread = _Z * sqrt(rate * (1 - rate) / decided + _Z**2 / (4 * decided**2))
    centre, scale = rate + _Z**2 / (2 * decided), 1 + _Z**2 / decided
    return round(max(0.0, (centre - spread) / scale), 4), round(min(1.0, (centre + spread) / scale), 4)


def metrics(verdicts: Sequence[Verdict], rows: Sequence[Row]) -> dict[str, Any]:
    latencies = [verdict.latency_ms for verdict in verdicts if verdict.latency_ms and not verdict.unanswered]
    tokens = [verdict.usage.total_tokens for verdict in verdicts if verdict.usage]
    repeats = [row.repeats for row in rows if row.repeats]
    return metrics_of(latencies, tokens, Counter(row.status for row in rows), repeats)


def metrics_of(
    latencies: Sequence[float],
    tokens: Sequence[int],
    statuses: Counter[Status],
    repeats: Sequence[tuple[int, int]] = (),
) -> dict[str, Any]:
    passed, decided = statuses[Status.PASS], statuses[Status.PASS] + statuses[Status.FAIL]
    return {
        "latency_ms": _percentiles(sorted(latencies)) if latencies else None,
        "tokens": {"total": sum(tokens), "mean": round(sum(tokens) / len(tokens), 1)} if tokens else None,
        "pass_rate_interval": list(interval(passed, decided)) if decided else None,
        "pass_k": _pass_k(repeats),
    }


def _percentiles(ordered: Sequence[float]) -> dict[str, float]:
    ranks = {"p50": 0.5, "p95": 0.95, "max": 1.0}
    return {name: round(ordered[ceil(share * len(ordered)) - 1], 1) for name, share in ranks.items()}


def _pass_k(repeats: Sequence[tuple[int, int]]) -> dict[str, Any] | None:
    """The chance that k attempts at a scenario all pass, for the largest k that every repeated scenario reached."""
    if not repeats:
        return None
    k = min(decided for _, decided in repeats)
    expected = sum(comb(passed, k) / comb(decided, k) for passed, decided in repeats)
    return {
        "k": k,
        "value": round(expected / len(repeats), 4),
        "interval": list(interval(expected, len(repeats))),
        "scenarios": len(repeats),
    }
