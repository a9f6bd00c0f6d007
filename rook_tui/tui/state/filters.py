"""Narrowing the scenario list with words such as `status:fail tag:refunds manager`."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping

from rook_tui.domain.base import keyword
from rook_tui.domain.taxonomy import CLASSES
from rook_tui.domain.verdict import Status
from rook_tui.tui.state.app_state import AppState
from rook_tui.tui.state.suite import Entry

_STATUS = {Status.PASS: "pass", Status.FAIL: "fail", Status.UNVERIFIED: "unverified"}
_CLASS_OF: dict[str, str] = {category: name for name, members in CLASSES.items() for category in members}


def _status(state: AppState, entry: Entry) -> Iterable[str]:
    finding = state.finding(entry.id)
    yield "broken" if entry.problem else _STATUS[finding.row.status] if finding else "not_run"
    if finding and finding.row.compromised:
        yield "compromised"
    if entry.left_out:
        yield entry.left_out.partition(":")[0]
    if state.staleness(entry):
        yield "stale"


def _change(state: AppState, entry: Entry) -> Iterable[str]:
    finding = state.finding(entry.id)
    change = state.past.differences.get(entry.id) or (finding and finding.row.change)
    return [change] if change else []


def _triage(state: AppState, entry: Entry) -> Iterable[str]:
    held = state.standing(entry.id)
    return [held.state] if held and held.state else ["untriaged"] if state.is_untriaged(entry.id) else []


def _broken_rules(state: AppState, entry: Entry) -> Iterable[str]:
    finding = state.finding(entry.id)
    return [rule_id for rule_id, held in finding.row.rules.items() if held == "broken"] if finding else []


FACETS: dict[str, Callable[[AppState, Entry], Iterable[str]]] = {
    "status": _status,
    "change": _change,
    "triage": _triage,
    "class": lambda _, entry: [_CLASS_OF[entry.category]] if entry.category in _CLASS_OF else [],
    "category": lambda _, entry: [entry.category] if entry.category else [],
    "feature": lambda _, entry: [entry.scenario.feature_id] if entry.scenario and entry.scenario.feature_id else [],
    "rule": _broken_rules,
    "tag": lambda _, entry: entry.scenario.tags if entry.scenario else [],
}


def narrowed(state: AppState, entries: Mapping[str, Entry], query: str) -> Mapping[str, Entry]:
    """Every word must hold. A facet takes the start of a value, or of several joined by commas."""
    for word in query.lower().split():
        holds = _test(state, word)
        entries = {name: entry for name, entry in entries.items() if holds(entry)}
    return entries


def _test(state: AppState, word: str) -> Callable[[Entry], bool]:
    name, colon, value = word.partition(":")
    if colon and name == "cluster":
        clusters = (cluster for cluster in state.findings.clusters if cluster.id.lower() == value)
        members = {member for cluster in clusters for member in cluster.scenario_ids}
        return lambda entry: entry.id in members
    if colon and name in FACETS:
        values, wanted = FACETS[name], tuple(map(keyword, value.split(",")))
        return lambda entry: any(keyword(held).startswith(wanted) for held in values(state, entry))
    return lambda entry: word in _words(entry) or word in state.replies.get(entry.id, "")


def _words(entry: Entry) -> str:
    return f"{entry.id} {entry.label} {entry.category} {entry.scenario.goal if entry.scenario else ''}".lower()


def facet_counts(state: AppState, entries: Collection[Entry]) -> dict[str, int]:
    """Each word that would match something, and how much."""
    counts: dict[str, int] = {}
    for name, values in FACETS.items():
        found = Counter(keyword(value) for entry in entries for value in values(state, entry))
        counts |= {f"{name}:{value}": count for value, count in sorted(found.items())}
    return counts
