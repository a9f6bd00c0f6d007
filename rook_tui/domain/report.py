"""A run summed up."""

from typing import Any

from pydantic import Field

from rook_tui.domain.agent import CoverageGap
from rook_tui.domain.base import Model


class Totals(Model):
    planned: int = 0
    executed: int = 0
    passed: int = 0
    failed: int = 0
    unverifiable: int = 0
    not_run: int = 0
    unrunnable: int = 0
    carried_forward: int = 0
    compromised: int = 0
    pass_rate: float | None = None
    """From 0 to 1."""
    assurance_gap: float | None = None
    """From 0 to 1."""


class Row(Model):
    scenario_id: str
    status: str


class Changes(Model):
    newly_failing: list[str] = Field(default_factory=list)
    fixed: list[str] = Field(default_factory=list)
    flaky: list[str] = Field(default_factory=list)
    redefined: list[str] = Field(default_factory=list)


class Cluster(Model):
    """Failures with one cause."""

    id: str
    title: str
    scenario_ids: list[str]


class Report(Model):
    run_id: str
    totals: Totals
    scenarios: list[Row] = Field(default_factory=list)
    changes: Changes = Field(default_factory=Changes)
    clusters: list[Cluster] = Field(default_factory=list)
    coverage_gaps: list[CoverageGap] = Field(default_factory=list)
    metrics: dict[str, Any] = Field(default_factory=dict)
