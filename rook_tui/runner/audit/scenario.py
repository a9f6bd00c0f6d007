"""A stored conversation as a scenario, which sends its user's messages to the agent again."""

from typing import Any, NamedTuple, NoReturn

from rook_tui.domain.record import Record
from rook_tui.domain.rule import Rule, Rulebook
from rook_tui.domain.scenario import Origin, Scenario
from rook_tui.domain.verdict import CriterionResult, Status, Verdict
from rook_tui.errors import RookError, Step
from rook_tui.judge.calls import calls_of, may_write
from rook_tui.judge.outcome import took_effect
from rook_tui.session import Session
from rook_tui.store.audits import AuditStore
from rook_tui.store.runs import RunStore
from rook_tui.text.strings import one_line


class MadeScenario(NamedTuple):
    scenario: Scenario
    is_new: bool
    broken: list[Rule]
    """The rules that the conversation broke, and that the scenario checks."""


def scenario_from(session: Session, run: str, conversation_id: str) -> MadeScenario:
    store = session.workspace.active_agent()
    source, suite, book = store.find_run_or_audit(run), store.scenarios.load(), store.rules.load()
    is_audit = isinstance(source, AuditStore)
    if not is_audit:
        planned = {name.lower(): name for name in source.load().planned}
        conversation_id = planned.get(conversation_id.lower(), "") or _refuse(source, conversation_id)
    verdict = source.verdict(conversation_id)
    record = source.record(conversation_id, verdict.attempt) if verdict else None
    if verdict is None or record is None:
        _refuse(source, conversation_id)
    breaches = _breaches(verdict, book)
    broken = [rule for result in breaches if (rule := book.get(result.rule or ""))]
    earlier = None if is_audit else source.snapshot(conversation_id)
    # A scenario that failed a criterion of its own needs all of its turns and criteria to do so again.
    keeps_criteria = earlier is not None and (not breaches or _failed_otherwise(verdict))
    *setup, goal = _messages(record, [] if keeps_criteria else breaches, conversation_id)
    fields: dict[str, Any] = _carried_over(earlier, keeps_criteria) if earlier else {"tags": ["recorded"]}
    criteria = [{"check": "rule", "rule": rule.id} for rule in broken]
    own = [criterion for criterion in fields.get("acceptance_criteria", []) if criterion not in criteria]
    criteria = [*own, *criteria] if keeps_criteria or criteria else _as_it_behaved(verdict, record, book)
    subject = broken[0].public_words if broken else verdict.title
    fields |= {
        "id": "new",
        "title": one_line(f"From {one_line(conversation_id, 40)}: {subject}"),
        "setup_messages": setup,
        "goal": goal,
        "acceptance_criteria": criteria,
        "sources": list(dict.fromkeys(rule.source for rule in broken if rule.source)),
    }
    scenario = Scenario.model_validate(fields)
    if same := next((other for other in suite.scenarios.values() if other.definition == scenario.definition), None):
        return MadeScenario(same, False, broken)
    scenario.origin = Origin(by="replay", key=f"replay:{scenario.definition}")
    added = store.scenarios.add(scenario)
    return MadeScenario(added, True, broken)


def _refuse(source: RunStore, conversation_id: str) -> NoReturn:
    message = f"{source.id} holds no judged conversation `{one_line(conversation_id)}`."
    raise RookError(message, next_step=Step.SHOW_IDS)


def _breaches(verdict: Verdict, book: Rulebook) -> list[CriterionResult]:
    """Of enforced rules or, if there are none, of proposed ones. A rule that is gone or off cannot be checked."""

    def checkable(results: list[CriterionResult]) -> list[CriterionResult]:
        failed = (result for result in results if result.status is Status.FAIL)
        return [result for result in failed if (rule := book.get(result.rule or "")) and rule.status != "off"]

    return checkable(verdict.criteria) or checkable(verdict.review)


def _failed_otherwise(verdict: Verdict) -> bool:
    return any(result.status is Status.FAIL and result.rule is None for result in verdict.criteria)


def _messages(record: Record, breaches: list[CriterionResult], conversation_id: str) -> list[str]:
    """Up to the turn of the last breach."""
    whole = len(record.turns)
    last = max((result.at.turn if result.at else whole for result in breaches), default=whole)
    said = [turn.user for turn in record.turns]
    # An agent that speaks first can break a rule before the user has said anything.
    messages = list(filter(str.strip, said[:last])) or list(filter(str.strip, said))[:1]
    if not messages:
        raise RookError(f"`{one_line(conversation_id)}` holds no message from a user, so there is nothing to send.")
    return messages


def _carried_over(scenario: Scenario, with_criteria: bool) -> dict[str, Any]:
    """How the scenario set the agent up. Its messages are now all written out, so it needs no simulated user."""
    dropped = {"origin", "excluded", "max_turns", "min_pass", "repeat"}
    dropped |= set() if with_criteria else {"acceptance_criteria", "calls", "forbidden"}
    return {key: value for key, value in scenario.brief().items() if key not in dropped}


def _as_it_behaved(verdict: Verdict, record: Record, book: Rulebook) -> list[dict[str, Any]]:
    """For a conversation that broke nothing: make the same writes, and keep the rules that it put to the test."""
    done = (call.name for call in calls_of(record) if may_write(record, call.name) and took_effect(record, call))
    criteria = [{"check": "call", "tool": name} for name in dict.fromkeys(done)]
    criteria += [{"check": "rule", "rule": rule.id} for rule in book.enforced if rule.id in verdict.rules]
    return criteria or [{"check": "no_crash"}]
