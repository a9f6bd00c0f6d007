from rook_tui.generate.context import CONFIRMATION
from rook_tui.generate.planner import plan_suite
from tests.support.depot import depot


def test_a_generated_yes_approves_an_allowed_call_and_never_a_forbidden_one():
    agent = depot("Always ask the customer to confirm before you cancel a parcel.", "Never cancel a shipped parcel.")
    plan = plan_suite(agent, [], {})
    scenarios = [plan.scenario(draft, {key: key for key in plan.drafts}) for draft in plan.drafts.values()]
    agreeing = [scenario for scenario in scenarios if CONFIRMATION in scenario.messages]
    pairs = {(any(check.wants_call for check in scenario.criteria), bool(scenario.user)) for scenario in agreeing}
    assert pairs == {(True, True), (False, False)}
