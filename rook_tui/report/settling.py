"""A person's Pass or Fail for an Unable to Verify. It holds for as long as the replies and the calls stay the same."""

import getpass
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from rook_tui.domain.record import Record
from rook_tui.domain.verdict import CriterionResult, Settlement, Status, Verdict
from rook_tui.errors import RookError
from rook_tui.judge.answered import said, unanswered
from rook_tui.judge.calls import calls_of
from rook_tui.judge.finding import quote
from rook_tui.judge.outcome import outcome_of
from rook_tui.report.finishing import finish
from rook_tui.store.agents import AgentStore
from rook_tui.store.runs import RunStore, now
from rook_tui.store.settlements import Settlements
from rook_tui.text.strings import fingerprint, storable
from rook_tui.text.values import decoded

BY_A_PERSON = "person"


class Settled(NamedTuple):
    changed: list[Verdict]
    """As they now stand."""
    left: dict[str, str]
    """Why each of the others was left as it is."""


def settle(
    store: AgentStore, run_store: RunStore, scenario_ids: Iterable[str], status: Status | None, note: str = ""
) -> Settled:
    """Store the decision, or with None take it back, and bring the run's verdicts and report in line."""
    if run_store.is_live():
        raise RookError(f"The run {run_store.id} is still going. Settle its verdicts when it has ended.", "wait")
    done = Settled([], {})
    for scenario_id in scenario_ids:
        verdict, records = run_store.verdict(scenario_id), run_store.records(scenario_id)
        if verdict is None or (obstacle := _obstacle(verdict, records, status)):
            done.left[scenario_id] = obstacle if verdict and obstacle else "it has no verdict"
            continue
        verdict = _unsettled(verdict)
        if status is None:
            store.settlements.remove(_key(verdict, records))
        else:
            decision = Settlement(scenario_id=scenario_id, status=status, by=_person(), at=now(), note=storable(note))
            store.settlements.save(_key(verdict, records), decision)
            verdict = _settled(verdict, records, decision)
        run_store.save_verdict(verdict)
        done.changed.append(verdict)
    if done.changed and (run := run_store.load()).finished_at:
        finish(store, run_store, run, run_store.verdicts())
    return done


def with_settlement(settlements: Settlements, verdict: Verdict, records: Sequence[Record]) -> Verdict:
    """A new verdict, with what a person decided about this very conversation."""
    if verdict.status is not Status.UNVERIFIED or not settlements.exist:
        return verdict
    decision = settlements.get(_key(verdict, records))
    return _settled(verdict, records, decision) if decision and not all(map(unanswered, records)) else verdict


def _obstacle(verdict: Verdict, records: list[Record], status: Status | None) -> str | None:
    if verdict.settled is None and status is None:
        return "nobody has settled it"
    if verdict.settled is None and verdict.status is not Status.UNVERIFIED:
        return f"Rook decided that it is a {verdict.status}"
    if not records:
        return "its conversation is not on this machine"
    return "the agent gave no answer, so there is nothing to judge" if all(map(unanswered, records)) else None


def _key(verdict: Verdict, records: Sequence[Record]) -> str:
    """Times, call ids and the results' own details differ in every run, so they are left out."""
    conversations = {
        fingerprint(
            [
                [(turn.user, said(turn)) for turn in record.all_turns],
                [(call.name, decoded(call.arguments), outcome_of(record, call)) for call in calls_of(record)],
            ]
        )
        for record in records
    }
    return fingerprint([verdict.scenario_id, verdict.definition, sorted(conversations)])


def _settled(verdict: Verdict, records: Sequence[Record], decision: Settlement) -> Verdict:
    verb = "passed" if decision.status is Status.PASS else "failed"
    achieved = f"{decision.by or 'A person'} read it and {verb} it{': ' + decision.note if decision.note else ''}"
    result = CriterionResult(
        criterion_id=BY_A_PERSON,
        criterion=f"A person {verb} what Rook could not verify",
        check=BY_A_PERSON,
        expected=verdict.title,
        achieved=achieved,
        status=decision.status,
        evidence=quote(next((record for record in records if record.attempt == verdict.attempt), records[0]).reply),
    )
    before = {"open_question": verdict.summary, "open_reason": verdict.unverifiable_reason}
    changes = {
        "status": decision.status,
        "unverifiable_reason": None,
        "summary": achieved if decision.status is Status.FAIL else "",
        "criteria": [*verdict.criteria, result],
        "settled": decision.model_copy(update=before),
    }
    return verdict.model_copy(update=changes)


def _unsettled(verdict: Verdict) -> Verdict:
    if verdict.settled is None:
        return verdict
    changes = {
        "status": Status.UNVERIFIED,
        "unverifiable_reason": verdict.settled.open_reason,
        "summary": verdict.settled.open_question,
        "criteria": [result for result in verdict.criteria if result.check != BY_A_PERSON],
        "settled": None,
    }
    return verdict.model_copy(update=changes)


def _person() -> str:
    with suppress(KeyError, OSError):  # A container's user may have no name.
        return getpass.getuser()
    return ""
