from tests.playing.desks import make_desk
from tests.support.workspaces import scenario, statuses, suite


def test_a_split_run_is_judged_later(agent, rook):
    server = agent(suite(2))
    first = rook("run", "--yes", "--json", "--phases", "prepare,open,execute")
    assert (first.code, list(server.store.runs.find().verdicts())) == (0, [])
    run_id = first.json["run_id"]
    assert "close" in rook("run", "--yes", "--json", "--run", run_id, "--phases", "collect,judge").json["error"]
    later = rook("run", "--yes", "--json", "--run", run_id, "--phases", "close,collect,judge").json
    assert (later["run_id"], later["report"]["totals"]["passed"], len(server.requests)) == (run_id, 2, 2)


def test_judging_again_applies_edited_criteria_and_needs_no_grant_or_agent(agent, rook):
    server = agent(suite(2))
    rook("run", "--yes")
    stricter = {"check": "contains", "value": "absent"}
    server.store.scenarios.save(scenario("SC-001", stricter))
    server.store.scenarios.save(scenario("SC-002", stricter, goal="something else"))
    again = rook("run", "--json", "--run", "last", "--phases", "judge")
    assert (again.code, statuses(again.json)) == (2, {"SC-001": "Fail", "SC-002": "Pass"})
    assert len(server.requests) == 2


def test_an_edited_script_does_not_apply_to_the_record_of_the_old_one(rook, project):
    store = make_desk(project, [scenario(model=[{"say": "ok"}])])
    rook("run", "--yes")
    store.scenarios.save(scenario("SC-001", {"check": "contains", "value": "new"}, model=[{"say": "new"}]))
    assert statuses(rook("run", "--json", "--run", "last", "--phases", "judge").json) == {"SC-001": "Pass"}
