"""A model judge's rulings: kept with a recording, and given again for a record that shows the same."""

from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Protocol

from rook_tui.domain.criterion import Criterion
from rook_tui.domain.record import Record
from rook_tui.domain.recording import RecordedAttempt, Ruling
from rook_tui.domain.rule import Rule
from rook_tui.judge.finding import Finding
from rook_tui.judge.model.passages import passages
from rook_tui.judge.replayed import stale_finding
from rook_tui.runner.model.roles import RunAssistant
from rook_tui.runner.replay.fresh import FreshValues
from rook_tui.runner.replay.redaction import Redactor
from rook_tui.text.strings import one_line

Ruled = tuple[Finding, float | None]


class RecordedAttempts(Protocol):
    def attempt_of(self, record: Record) -> tuple[RecordedAttempt, Redactor, FreshValues] | None: ...


def _in_words(question: Criterion | Rule) -> str:
    if isinstance(question, Rule):
        terms = [f"tool: {', '.join(question.tool)}" if question.tool else "", question.when or ""]
        return "; ".join(filter(None, [f"rule: {question.text}", *terms]))
    return question.check if question.check == "claims_match_effects" else question.statement


def _shown(record: Record, redactor: Redactor) -> list[str]:
    return [redactor.asked(f"{passage.kind}: {passage.text}") for passage in passages(record)]


def keep_ruling(
    attempt: RecordedAttempt, redactor: Redactor, record: Record, question: Criterion | Rule, ruled: Ruled
) -> None:
    finding, confidence = ruled
    attempt.judged = _shown(record, redactor)
    fields = {**finding._asdict(), "question": _in_words(question), "confidence": confidence}
    for name in ("question", "achieved", "evidence", "cause", "deed"):
        fields[name] = redactor.data(fields[name])
    ruling = Ruling.model_validate(fields)
    attempt.rulings = [*(kept for kept in attempt.rulings if kept.question != ruling.question), ruling]


@dataclass
class RecordedJudge(RunAssistant):
    """It calls no model."""

    source: RecordedAttempts = field(kw_only=True)

    async def ruling(self, scenario_id: str, record: Record, question: Criterion | Rule, run_id: str) -> Ruled | None:
        found = self.source.attempt_of(record)
        if found is None or (judged := found[0].judged) is None:
            return None
        attempt, redactor, fresh = found
        asked = redactor.text(_in_words(question))
        ruling = next((ruling for ruling in attempt.rulings if ruling.question == asked), None)
        if ruling is None:
            return stale_finding(scenario_id, f"it has no ruling of the judge's on “{one_line(asked)}”"), None
        for old, new in zip_longest(judged, _shown(record, redactor), fillvalue=""):
            if changed := fresh.difference(old, new, may_mint=True):
                return stale_finding(scenario_id, f"what the judge ruled on changed: {changed}"), None
        finding = Finding(**{name: value for name, value in ruling if name in Finding._fields})
        achieved, evidence = redactor.restored(fresh.put_into([finding.achieved, finding.evidence]))
        return finding._replace(achieved=achieved, evidence=evidence), ruling.confidence
