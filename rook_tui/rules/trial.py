"""What rules would find in conversations that are already stored. No agent and no model is called."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rook_tui.domain.agent import Agent
from rook_tui.domain.record import Record
from rook_tui.domain.rule import Rule
from rook_tui.judge.rules.check import check_rule, check_rules
from rook_tui.judge.rules.conversation import Conversation
from rook_tui.judge.rules.result import RuleResult

EXAMPLES = 3


class TrialFinding(NamedTuple):
    run: str
    conversation: str
    result: RuleResult

    def data(self) -> dict[str, Any]:
        finding = self.result.finding
        where = {"run": self.run, "conversation": self.conversation}
        return {**where, "state": self.result.state, "achieved": finding.achieved, "evidence": finding.evidence}


@dataclass
class RuleTrial:
    """One rule over many conversations. `tested` counts those in which it came up, whatever came of that."""

    rule: Rule
    conversations: int = 0
    tested: int = 0
    broken: int = 0
    unverified: int = 0
    stopped: int = 0
    """The agent tried to break it, and the tool or a guardrail refused."""
    breaches: list[TrialFinding] = field(default_factory=list)
    doubts: list[TrialFinding] = field(default_factory=list)

    @property
    def findings(self) -> list[TrialFinding]:
        """A few examples, breaches first."""
        return [*self.breaches, *self.doubts]

    def counts(self) -> dict[str, int]:
        return {"tested": self.tested, "broken": self.broken, "unverified": self.unverified, "stopped": self.stopped}

    def add(self, found: TrialFinding, examples: int) -> None:
        state = found.result.state
        self.tested += state not in ("unseen", "untested")
        self.broken += state == "broken"
        self.unverified += state == "unverified"
        self.stopped += state == "stopped"
        if state == "broken" and len(self.breaches) < examples:
            self.breaches.append(found)
        elif state == "unverified" and len(self.doubts) < examples:
            self.doubts.append(found)


class StoredConversations:
    """Records that are read once, so that trying another rule on them costs only that rule's own check."""

    def __init__(self, records: Iterable[tuple[str, Record]], agent: Agent) -> None:
        self._read = [(run, Conversation(record, agent)) for run, record in records]

    def __len__(self) -> int:
        return len(self._read)

    def try_rules(self, rules: Iterable[Rule], *, examples: int = EXAMPLES) -> list[RuleTrial]:
        return _tried(rules, self._read, examples)


def try_rules(
    rules: Iterable[Rule], records: Iterable[tuple[str, Record]], agent: Agent, *, examples: int = EXAMPLES
) -> list[RuleTrial]:
    """A trial for each rule, whatever its status. Each record comes after its run's id, and is held only briefly."""
    return _tried(rules, ((run, Conversation(record, agent)) for run, record in records), examples)


def _tried(rules: Iterable[Rule], read: Iterable[tuple[str, Conversation]], examples: int) -> list[RuleTrial]:
    trials = [RuleTrial(rule) for rule in rules]
    checked = [(trial, rule) for trial in trials if (rule := _as_code_checks_it(trial.rule))]
    count = 0
    for run, conversation in read:
        count += 1
        record, active = conversation.record, [rule for _, rule in checked]
        if record.prior_turns:
            results = check_rules(active, record, conversation.agent)
        else:
            results = [check_rule(rule, conversation) for rule in active]
        for (trial, _), result in zip(checked, results, strict=True):
            trial.add(TrialFinding(run, record.scenario_id, result), examples)
    for trial in trials:
        trial.conversations = count
    return trials


def _as_code_checks_it(rule: Rule) -> Rule | None:
    """Turned on, and without the part that only a model can judge."""
    active = rule.model_copy(update={"status": "proposed", "judge": False})
    return active if active.is_built_in or active.demands else None
