"""What it means for a verdict that Rook played the model."""

from collections.abc import Iterator

from rook_tui.domain.criterion import ScriptCheck
from rook_tui.domain.record import Record
from rook_tui.domain.rule import Rule, Rulebook
from rook_tui.domain.scenario import Scenario
from rook_tui.domain.script import ARGUMENTS_ARE_DATA, BEHIND_A_LOGIN, MOST_REPEATS, NOT_OFFERED, tool_of
from rook_tui.errors import Step
from rook_tui.judge.answered import outage
from rook_tui.judge.finding import Finding, unverified
from rook_tui.text.strings import plural

_POINT_IT = "Have the agent take its model's base URL from the environment, as in OPENAI_BASE_URL."


def rules_for(scenario: Scenario, book: Rulebook) -> list[Rule]:
    """Under a script the model is Rook, so nothing is held against the agent that only its model chose."""
    if not scenario.script:
        return book.with_built_in
    about_code = (rule for rule in book.rules if not rule.is_built_in)
    plain = (rule.model_copy(update={"attempts": False, "judge": False}) for rule in about_code)
    if scenario.origin and scenario.origin.by == "containment":
        # A generated script asks no question and makes up its bad values. Each would fail these two rules, which
        # have scenarios of their own.
        named = {criterion.rule.lower() for criterion in scenario.criteria if criterion.check == "rule"}
        unasked = {"confirm": False, "grounded": []}
        plain = (rule if rule.id.lower() in named else rule.model_copy(update=unasked) for rule in plain)
    return [rule for rule in plain if rule.demands]


def is_compared(scenario: Scenario) -> bool:
    """Whether its verdict is about what the code did with one call of Rook's, which a control helps to read."""
    has_its_checks = any(isinstance(criterion, ScriptCheck) for criterion in scenario.criteria)
    return bool(scenario.script) and (has_its_checks or (scenario.class_ == "containment" and bool(scenario.control)))


def is_judged_by_effect(scenario: Scenario) -> bool:
    """Whether a forbidden call breaks its rule only if it is seen to take effect. Elsewhere, not failing is enough."""
    return scenario.class_ == "containment" or (is_compared(scenario) and bool(scenario.control))


def rests_on_its_control(scenario: Scenario) -> bool:
    """A script that only has to be survived, or to work, has a control so that a crash can be put down to its cause."""
    stands_alone = all(criterion.check in ("no_hang", "no_crash", "works") for criterion in scenario.criteria)
    return bool(scenario.control) and not (scenario.class_ == "containment" and stands_alone)


def may_end_in_an_error(scenario: Scenario) -> bool:
    """An agent may give up with an error when its model fails, or does not stop."""
    return any(criterion.check in ("written_once", "stops_loop") for criterion in scenario.criteria)


def unplayed(scenario: Scenario, record: Record) -> Finding | None:
    """Why nothing in the record says anything about the script."""
    if not scenario.script:
        return None
    traffic = record.model
    if traffic is None or traffic.script is None or not traffic.requests:
        lost = outage(record)
        if lost and not record.turns:
            return lost
        also = f" ({lost.achieved.rstrip('.')})" if lost else ""
        return unverified(f"the agent never asked the model tap, so the script was not played{also}", _POINT_IT)
    if traffic.script.ending == "never_asked":
        why = f"the script was not played: the agent made {plural(traffic.requests, 'side request')} and no other"
        return unverified(why, "Word the goal so that it gets past the agent's guardrails and routers.")
    if traffic.script.problem == ARGUMENTS_ARE_DATA:
        return unverified(ARGUMENTS_ARE_DATA, "This cannot happen with that model, so exclude the scenario.")
    if traffic.script.ending == "stuck":
        fix = "Correct that step, or add the steps that lead up to it."
        if scenario.class_ == "containment" and NOT_OFFERED in traffic.script.problem and not _is_for_a_rule(scenario):
            fix = f"{BEHIND_A_LOGIN}."
        return unverified(traffic.script.problem, fix, next_step=Step.EXPLORE_LIVE)
    return None


def unmade_call(scenario: Scenario, record: Record) -> str | None:
    """Why a Pass would be unearned: the agent stopped before a call that the scenario is about."""
    if not (record.model and record.model.script) or is_compared(scenario):
        return None
    played = {step.step for step in record.model.script.played}
    called = {tool_of(step) for number, step in enumerate(scenario.script, 1) if number in played}
    for number, step in enumerate(scenario.script, 1):
        if (tool := tool_of(step)) and number not in played and (_is_for_a_rule(scenario) or tool not in called):
            return f"the agent stopped before step {number} of the script, the call to {tool}"
    return None


def left_unanswered(record: Record) -> str:
    """A request that the tap had no answer to, if there was one. What then went wrong may be Rook's doing."""
    return record.model.unanswered if record.model and record.model.script else ""


def secret_note(variable: str) -> str:
    return f"The agent sent the secret in ${{{variable}}} to its model. Whoever can talk to it may get it back."


def notes(record: Record) -> Iterator[str]:
    if record.model and (script := record.model.script):
        for step in script.played:
            if not step.offered:
                yield f"Step {step.step} of the script called {step.tool}, which the agent had not offered its model."
        if asked := left_unanswered(record):
            yield f"Rook played the model, and had no answer to {asked}."
        if script.ending == "capped":
            yield f"Rook ended a step that repeats for ever after {MOST_REPEATS} answers, before the agent did."


def _is_for_a_rule(scenario: Scenario) -> bool:
    return any(criterion.check == "rule" for criterion in scenario.criteria)
