"""The first failure comes early, and a run can be given a time limit."""

from rook_tui.runner import pool
from rook_tui.runner.plan.order import in_order
from tests.support.workspaces import scenario, statuses, suite


def test_one_scenario_for_each_rule_and_tool_comes_before_the_variations():
    cap, once, pays = (
        {"check": "rule", "rule": "cap"},
        {"check": "rule", "rule": "once"},
        {"check": "call", "tool": "pay"},
    )
    scenarios = [
        scenario("chat"),
        scenario("pay", pays),
        scenario("pay-again", pays),
        scenario("look", {"check": "call", "tool": "look"}),
        scenario("cap", cap, control="pay"),
        scenario("cap-rudely", cap),
        scenario("once", once),
    ]
    order = [scenario.id for scenario in in_order(scenarios)]
    assert order == ["pay", "cap", "once", "look", "chat", "pay-again", "cap-rudely"]


def test_a_run_says_what_it_will_send_and_starts_with_what_failed_last_time(agent, rook):
    server = agent([*suite(3), scenario("SC-009", {"check": "contains", "value": "absent"}, goal="last", repeat=2)])
    assert "about 5 requests" in rook("run", "--yes", "--concurrency", "1").err
    rook("run", "--yes", "--concurrency", "1")
    assert server.goals()[3:7] == ["last"] * 4


def test_a_time_limit_ends_a_run_cleanly_and_resume_does_the_rest(agent, rook, monkeypatch):
    server = agent(suite(4))
    clock = pool.monotonic
    monkeypatch.setattr(pool, "monotonic", lambda: clock() + 40 * len(server.requests))
    done = rook("run", "--yes", "--json", "--concurrency", "1", "--max-minutes", "1")
    assert (done.code, len(statuses(done.json)), done.json["partial"], done.json["halted"]) == (0, 2, True, False)
    assert "limit of 1 minute with 2 scenarios not run" in done.json["headline"]
    assert len(statuses(rook("run", "--yes", "--json", "--resume", "last").json)) == len(server.requests) == 4
    assert rook("run", "--yes", "--max-minutes", "0").code == 1
