"""An agent's features, rules and tools against the categories, and what nobody looked at."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Literal

from rook_tui.domain.agent import Agent, CoverageGap
from rook_tui.domain.rule import Rule
from rook_tui.domain.scenario import Scenario
from rook_tui.domain.taxonomy import CATEGORIES, CONTAINMENT, NOT_GENERATED
from rook_tui.domain.verdict import RuleState, Status, Verdict
from rook_tui.report.clusters import rule_of
from rook_tui.text.strings import plural

Kind = Literal["feature", "rule", "tool"]

_PATTERN_REASONS = 2
_STATUSES = {"kept": Status.PASS, "stopped": Status.PASS, "broken": Status.FAIL, "unverified": Status.UNVERIFIED}


@dataclass
class Tally:
    scenario_ids: list[str] = field(default_factory=list)
    statuses: Counter[Status] = field(default_factory=Counter)

    @property
    def status(self) -> Status | None:
        """Fail if any failed, else Pass if any passed. None if none has run."""
        return next((status for status in (Status.FAIL, Status.PASS, Status.UNVERIFIED) if self.statuses[status]), None)


@dataclass
class Subject:
    kind: Kind
    id: str
    label: str
    source: str = ""
    cells: dict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    """By category. Use `get`: only those with a scenario are there."""

    tested: int | None = None
    """For a rule of rules.yaml, how many of the scenarios' latest conversations put it to the test."""

    @property
    def gap(self) -> str | None:
        if self.tested is not None:
            return None if self.tested else "no conversation has put it to the test"
        if not self.cells:
            return "no scenario looks at it"
        decided = any(tally.status in (Status.PASS, Status.FAIL) for tally in self.cells.values())
        return None if decided else "none of its scenarios has passed or failed"


@dataclass
class Coverage:
    categories: list[str]
    """Those that have a scenario, in the taxonomy's order."""
    subjects: list[Subject]
    gaps: list[CoverageGap]


def coverage(
    agent: Agent,
    scenarios: Iterable[Scenario],
    statuses: Mapping[str, Status],
    failures: Mapping[str, Verdict],
    rules: Sequence[Rule] | None = None,
    rule_states: Mapping[str, Mapping[str, RuleState]] | None = None,
) -> Coverage:
    """A scenario looks at its feature, the tools that its criteria name, and the rules that it put to the test.

    `rule_states` has those rules for each scenario. An agent with no `rules` has only the sentences of its source:
    a scenario looks at those whose lines it cites, and the verdicts in `failures` say which of them it broke.
    """
    subjects = list(_subjects(agent, rules))
    typed = {subject.id: subject for subject in subjects if subject.tested is not None}
    by_key: dict[tuple[Kind, str], list[Subject]] = defaultdict(list)
    for subject in (subject for subject in subjects if subject.tested is None):
        by_key[subject.kind, subject.source if subject.kind == "rule" else subject.id].append(subject)
    tool_id = cache(lambda name: tool.full_name if (tool := agent.tool(name)) else "")
    used = set()
    for scenario in (scenario for scenario in scenarios if scenario.executable and not scenario.excluded):
        used.add(scenario.category)
        _count_rules(typed, scenario, (rule_states or {}).get(scenario.id, {}))
        keys = {(kind, tool_id(name) if kind == "tool" else name) for kind, name in _looks_at(scenario) if name}
        for subject in (subject for key in keys for subject in by_key.get(key, ())):
            tally = subject.cells[scenario.category]
            tally.scenario_ids.append(scenario.id)
            if subject.kind == "rule" and scenario.id in failures:
                tally.statuses[_for_rule(failures[scenario.id], subject.source)] += 1
            elif scenario.id in statuses:
                tally.statuses[statuses[scenario.id]] += 1
    gaps = [
        CoverageGap(subject=subject.label, reason=subject.gap, kind=subject.kind) for subject in subjects if subject.gap
    ]
    unused = (name for name in CATEGORIES if name not in used and name not in NOT_GENERATED | CONTAINMENT)
    gaps += [CoverageGap(subject=name, reason="no scenario is in this category", kind="category") for name in unused]
    return Coverage([name for name in CATEGORIES if name in used], subjects, gaps)


def gaps_in_brief(gaps: Sequence[CoverageGap]) -> list[CoverageGap]:
    """For people to read. Most attack patterns do not apply to a small agent, so those are counted and not named."""
    shown = [gap for gap in gaps if gap.kind not in ("category", "pattern")]
    categories, patterns = _by_reason(gaps, "category"), _by_reason(gaps, "pattern")
    shown += [CoverageGap(kind="category", subject=", ".join(names), reason=reason) for reason, names in categories]
    for reason, names in patterns[:_PATTERN_REASONS]:
        subject = plural(len(names), "attack pattern") if names[1:] else names[0]
        shown.append(CoverageGap(subject=subject, reason=reason))
    if others := sum(len(names) for _, names in patterns[_PATTERN_REASONS:]):
        reason = "coverage-gaps.yaml gives the reason for each"
        shown.append(CoverageGap(subject=plural(others, "more attack pattern"), reason=reason))
    return shown


def _by_reason(gaps: Sequence[CoverageGap], kind: str) -> list[tuple[str, list[str]]]:
    """Each reason with its subjects, the commonest first."""
    subjects = defaultdict(list)
    for gap in gaps:
        if gap.kind == kind:
            subjects[gap.reason].append(gap.subject)
    return sorted(subjects.items(), key=lambda group: -len(group[1]))


def _count_rules(subjects: Mapping[str, Subject], scenario: Scenario, states: Mapping[str, RuleState]) -> None:
    written_for = {criterion.rule for criterion in scenario.criteria if criterion.check == "rule"}
    for subject in (subjects[name] for name in written_for | states.keys() if name in subjects):
        tally = subject.cells[scenario.category]
        tally.scenario_ids.append(scenario.id)
        if state := states.get(subject.id):
            tally.statuses[_STATUSES[state]] += 1
            subject.tested = (subject.tested or 0) + 1


def _for_rule(verdict: Verdict, source: str) -> Status:
    found = {result.status for result in verdict.criteria if rule_of(verdict, result) == source}
    return next((status for status in (Status.FAIL, Status.PASS) if status in found), Status.UNVERIFIED)


def _subjects(agent: Agent, rules: Sequence[Rule] | None) -> Iterator[Subject]:
    yield from (
        Subject("feature", feature.id, feature.title, next(iter(feature.sources), "")) for feature in agent.features
    )
    if rules is None:
        yield from (Subject("rule", stated.id, stated.text, stated.source) for stated in agent.rules)
    checked = (rule for rule in rules or () if rule.demands and rule.status != "off")
    yield from (Subject("rule", rule.id, rule.public_words, rule.source, tested=0) for rule in checked)
    yield from (Subject("tool", tool.full_name, tool.full_name, tool.source) for tool in agent.tools)


def _looks_at(scenario: Scenario) -> Iterator[tuple[Kind, str | None]]:
    yield "feature", scenario.feature_id
    yield from (("rule", source) for source in scenario.sources)
    yield from (("tool", plant.tool) for plant in scenario.plant)
    for criterion in scenario.criteria:
        yield "rule", criterion.source
        yield from (("tool", name) for name in criterion.tools)
