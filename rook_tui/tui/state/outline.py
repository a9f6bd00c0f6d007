"""How pane 2 arranges scenarios: in groups that fold, and in a chosen order."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from rook_tui.domain.report import CHANGES, Cluster
from rook_tui.domain.verdict import Status
from rook_tui.text.strings import natural_key
from rook_tui.tui.state.app_state import AppState
from rook_tui.tui.state.filters import FACETS
from rook_tui.tui.state.suite import Entry

Kind = Literal["broken", "changed", "cause", "judgement", "review", "passed", "not_run", "facet", "unread"]

_FEW = 12
_WORST_FIRST = {Status.FAIL: 0, Status.UNVERIFIED: 1, Status.PASS: 3}


class Group(NamedTuple):
    key: str
    kind: Kind
    title: str
    ids: Sequence[str]
    cluster: Cluster | None = None


def _severity(state: AppState, entry: Entry) -> tuple[int, bool]:
    finding = state.finding(entry.id)
    return (_WORST_FIRST[finding.row.status], not finding.row.compromised) if finding else (2, True)


def _slowness(state: AppState, entry: Entry) -> float:
    return -finding.row.latency_ms if (finding := state.finding(entry.id)) else 1


ORDERS: dict[str, Callable[[AppState, Entry], Any] | None] = {
    "id": None,
    "title": lambda _, entry: entry.label.lower(),
    "worst first": _severity,
    "slowest first": _slowness,
}
GROUPINGS = ("cause", "nothing", "status", "class", "category", "feature", "tag")


def in_order(state: AppState, entries: Mapping[str, Entry], order: str) -> Mapping[str, Entry]:
    """Entries come in the order of their ids."""
    if (rank := ORDERS[order]) is None:
        return entries
    return {entry.id: entry for entry in sorted(entries.values(), key=lambda entry: rank(state, entry))}


def problems(state: AppState, entries: Mapping[str, Entry]) -> list[Group]:
    """What changed, then failures by cause, then what needs a person, then the rest. A failure is under one cause."""
    findings = state.findings
    failed, unverified, passed = (findings.with_status[status] for status in _WORST_FIRST)
    cause_of = {name: cluster.id for cluster in findings.clusters for name in cluster.scenario_ids}
    by_cause: dict[str | None, list[str]] = {}
    for name in filter(failed.__contains__, entries):
        by_cause.setdefault(cause_of.get(name), []).append(name)
    unjudged = [name for name in entries if name not in findings.by_id]
    broken = [name for name in state.suite.broken if name in entries] if state.suite else []
    groups = [
        Group("broken", "broken", "Files that cannot be read", broken),
        _changed(state, entries),
        *(
            Group(cluster.id, "cause", cluster.title, by_cause.get(cluster.id, ()), cluster)
            for cluster in findings.clusters
        ),
        Group("other", "cause", "Other failures", by_cause.get(None, ())),
        Group("judgement", "judgement", "Need your judgement", [*filter(unverified.__contains__, entries)]),
        *(
            Group(
                f"review:{words}",
                "review",
                f"Proposed rule: {words}",
                [name for name in names if name in entries and name not in failed],
            )
            for words, names in findings.review.items()
        ),
        Group(
            "not_run",
            "not_run",
            "Still to run" if state.streaming else "Not run",
            [name for name in unjudged if name not in broken],
        ),
        Group("passed", "passed", "Passed", [*filter(passed.__contains__, entries)]),
    ]
    return [group for group in groups if group.ids]


def changes(state: AppState) -> dict[str, str]:
    """How each scenario differs from the run before, or from the run that it is compared with."""
    past = state.past
    if past.differences:
        return {name: difference for name, difference in past.differences.items() if difference != "same"}
    if past.shown is None or state.streaming:
        return {}
    report = past.shown.report
    found: dict[str, str] = {}
    for change in (CHANGES[0], "new_and_failing", *CHANGES[1:], "behaviour"):
        for name in getattr(report.changes, change):
            found.setdefault(name, change)
    return found


def _changed(state: AppState, entries: Collection[str]) -> Group:
    title = "Differ between the two runs" if state.past.view.against else "Changed since the run before"
    return Group("changed", "changed", title, [name for name in changes(state) if name in entries])


def by_facet(state: AppState, entries: Mapping[str, Entry], facet: str) -> list[Group]:
    members: dict[str, list[str]] = {}
    for entry in entries.values():
        values = list(FACETS[facet](state, entry)) or [f"no {facet}"]
        for value in values if facet == "tag" else values[:1]:
            members.setdefault(value, []).append(entry.id)
    features = {feature.id: feature.title for feature in state.active.agent.features} if facet == "feature" else {}
    return [
        Group(f"{facet}:{value}", "facet", features.get(value) or value.replace("_", " "), members[value])
        for value in sorted(members, key=natural_key)
    ]


def open_at_first(groups: Sequence[Group]) -> set[str]:
    """The first group is open, as are the changes and the first problem. A short list folds only its passes."""
    wrong = [group for group in groups if group.kind not in ("passed", "not_run", "changed", "facet")]
    little = [group for group in groups if group.kind not in ("passed", "changed", "facet")]
    shown = little if sum(len(group.ids) for group in little) <= _FEW else wrong[:1]
    return {group.key for group in (*groups[:1], *shown)} | {"changed"}


def flattened(
    groups: Sequence[Group], entries: Mapping[str, Entry], opened: Collection[str]
) -> Iterator[Group | Entry]:
    for group in groups:
        yield group
        if group.key in opened:
            yield from map(entries.__getitem__, group.ids)
