"""For each rule, how many conversations put it to the test, and how many broke it."""

from collections.abc import Iterable

from rook_tui.domain.report import Review, RuleTally
from rook_tui.domain.rule import Rule
from rook_tui.domain.verdict import Verdict
from rook_tui.report.clusters import LONGEST_QUOTE
from rook_tui.text.strings import clip


class RuleTallies:
    """Verdicts are added one at a time, so that none has to be kept."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self._tallies = {
            rule.id: RuleTally(id=rule.id, text=rule.public_words, source=rule.source, status=rule.status)
            for rule in rules
            if rule.status != "off" and (rule.is_built_in or rule.demands)
        }
        self._reviews: dict[str, Review] = {}

    def add(self, verdict: Verdict) -> None:
        for rule_id, state in verdict.rules.items():
            if tally := self._tallies.get(rule_id):
                tally.count(state)
        for breach in verdict.review:
            if breach.criterion_id not in self._reviews:
                self._reviews[breach.criterion_id] = Review(
                    rule=breach.criterion_id,
                    text=breach.criterion,
                    source=breach.source,
                    achieved=clip(breach.achieved, LONGEST_QUOTE),
                    evidence=clip(breach.evidence, LONGEST_QUOTE),
                )
            self._reviews[breach.criterion_id].scenario_ids.append(verdict.scenario_id)

    @property
    def rules(self) -> list[RuleTally]:
        return list(self._tallies.values())

    @property
    def review(self) -> list[Review]:
        """The most often broken first."""
        return sorted(self._reviews.values(), key=lambda review: -len(review.scenario_ids))
