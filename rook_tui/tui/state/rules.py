"""The agent's rules, and how they fared in the results on screen."""

from dataclasses import dataclass, field

from rook_tui.domain.report import Enforcement
from rook_tui.domain.rule import Rulebook
from rook_tui.domain.verdict import RuleState
from rook_tui.errors import RookError
from rook_tui.report.enforcement import enforcement_of
from rook_tui.store.agents import AgentStore
from rook_tui.tui.state.past import Findings
from rook_tui.tui.state.suite import Card
from rook_tui.tui.steps import explained

Outcomes = dict[RuleState, list[str]]
"""For one rule, the scenarios in which it was broken, kept, and so on."""


@dataclass(eq=False)
class Rules:
    book: Rulebook = field(default_factory=Rulebook)
    problem: str | None = None
    """Why the file cannot be read."""
    changed_since_run: bool = False
    """The last run was judged by other rules."""


def load_rules(card: Card) -> Rules:
    try:
        book = card.store.rules.load(None if card.problem else card.agent)
    except RookError as error:
        return Rules(problem=explained(error))
    return Rules(book, changed_since_run=_differs_from_last_run(card.store, book))


def _differs_from_last_run(store: AgentStore, book: Rulebook) -> bool:
    runs = store.runs.all()
    if not runs:
        return False
    try:
        used = runs[-1].rules.load()
    except RookError:
        return False
    before, now = ({rule.id: (rule.status, rule.reading) for rule in one.with_built_in} for one in (used, book))
    return before != now


def enforcement(findings: Findings) -> dict[str, Enforcement]:
    return enforcement_of(finding.row for finding in findings.by_id.values())


def outcomes(findings: Findings) -> dict[str, Outcomes]:
    found: dict[str, Outcomes] = {}
    for name, finding in findings.by_id.items():
        for rule_id, state in finding.row.rules.items():
            found.setdefault(rule_id, {}).setdefault(state, []).append(name)
    return found
