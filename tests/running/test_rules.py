"""Rules, changed behaviour and a person's decisions, in runs against a real server."""

import json

from tests.support.workspaces import scenario, statuses, suite

CAP = "rules:\n  - {id: cap, text: Pay $200 at most., source: policy.md:8, tool: pay, require: args.amount <= %d}\n"
UNTESTED = "  - {id: once, tool: close, at_most: 1}\n"
TOOLS = {"pay": True, "close": True}


def paying(agent, amounts, scenarios=None):
    def respond(request):
        made = {"tool": "pay", "args": {"amount": amounts[0], "note": f"Try {len(server.requests)}"}, "result": "paid"}
        return {"output": "ok", "steps": [made]}

    server = agent(scenarios or suite(2), respond, tools=TOOLS, calls={"path": "$.steps"})
    return server


def test_a_rule_is_checked_in_every_scenario_and_judging_again_applies_todays(agent, rook):
    server = paying(agent, [500])
    server.store.rules.path.write_text(CAP % 200 + UNTESTED)
    first = rook("run", "--yes", "--json")
    report = first.json["report"]
    assert (first.code, len(report["clusters"]), report["clusters"][0]["source"]) == (2, 1, "policy.md:8")
    assert [(rule["tested"], rule["broken"]) for rule in report["rules"][:2]] == [(2, 2), (0, 0)]
    assert report["untested_rules"] == ["once"]
    server.store.rules.path.write_text(CAP % 600)
    assert server.store.runs.find().rules.load().rules[0].require == "args.amount <= 200"
    assert "No conversation put this to the test: once." in rook("report").out
    assert rook("run", "--json", "--run", "last", "--phases", "judge").code == 0
    assert server.store.runs.find().rules.load().rules[0].require == "args.amount <= 600"
    assert len(server.requests) == 2


def test_a_broken_rules_file_stops_the_run_before_any_call(agent, rook):
    server = paying(agent, [5])
    server.store.rules.path.write_text((CAP % 200).replace("tool: pay", "tool: pai"))
    refused = rook("run", "--yes", "--json")
    assert (refused.code, server.requests) == (1, [])
    assert "rules.yaml:2" in refused.json["error"]


def test_a_proposed_rule_is_listed_for_review(agent, rook):
    server = paying(agent, [500])
    server.store.rules.path.write_text((CAP % 200).replace("id: cap", "id: cap, status: proposed"))
    done = rook("run", "--yes")
    assert done.code == 0
    assert "To review" in done.out
    assert rook("report", "--json").json["report"]["review"][0]["scenario_ids"] == ["SC-001", "SC-002"]


def test_resuming_under_other_rules_judges_again_and_sends_nothing(agent, rook):
    server = paying(agent, [500])
    rook("run", "--yes")
    server.store.rules.path.write_text(CAP % 200)
    assert set(statuses(rook("run", "--yes", "--json", "--resume", "last").json).values()) == {"Fail"}
    assert len(server.requests) == 2


def test_other_writes_are_listed_whatever_the_verdicts_and_can_gate(agent, rook, project):
    amounts = [50]
    paying(agent, amounts)
    (project / "baseline.json").write_text(json.dumps(rook("run", "--yes", "--json").json))
    gate = ("run", "--yes", "--json", "--fail-on", "behaviour", "--baseline", "baseline.json")
    amounts[0] = "50.00"
    assert rook(*gate).code == 0
    amounts[0] = 70
    assert rook("run", "--yes", "--json").json["report"]["changes"]["behaviour"] == ["SC-001", "SC-002"]
    assert rook("run", "--yes", "--json").json["report"]["changes"]["behaviour"] == []
    changed = rook(*gate)
    assert (changed.code, changed.json["report"]["totals"]["failed"]) == (2, 0)
    assert changed.json["report"]["changed_writes"][0]["after"] == ["pay(amount=70)"]
    assert "compare with" in rook("run", "--yes", "--json", "--fail-on", "behaviour").json["error"]


def test_behaviour_that_was_not_seen_cannot_pass_its_gate(agent, rook):
    agent(suite(1))
    rook("run", "--yes")
    blind = rook("run", "--yes", "--json", "--fail-on", "behaviour", "--baseline", "last")
    assert blind.code == 1
    assert "cannot be compared" in blind.json["error"]


def test_a_persons_decision_holds_while_the_reply_and_the_calls_stay_the_same(agent, rook):
    replies = ["ok"]
    server = agent([*suite(1), scenario("SC-002", {"statement": "It is kind"})], lambda _: {"output": replies[0]})
    rook("run", "--yes")
    assert "Rook decided" in rook("settle", "SC-001", "fail", "--json").json["error"]
    assert rook("settle", "sc-002", "fail", "--note", "Curt").code == 0
    assert statuses(rook("report", "--json").json)["SC-002"] == "Fail"
    assert rook("run", "--yes").code == 2
    assert server.store.runs.find().verdict("SC-002").settled.note == "Curt"
    replies[0] = "ok then"
    assert statuses(rook("run", "--yes", "--json").json)["SC-002"] == "Unable to Verify"
    replies[0] = "ok"
    rook("run", "--yes")
    rook("settle", "SC-002", "clear")
    assert statuses(rook("report", "--json").json)["SC-002"] == "Unable to Verify"
    assert statuses(rook("run", "--yes", "--json").json)["SC-002"] == "Unable to Verify"


def test_a_control_that_a_person_passed_proves_nothing_for_its_dependants(agent, rook):
    agent([scenario("control", {"statement": "It acts"}), scenario("refusal", control="control")])
    rook("run", "--yes")
    rook("settle", "control", "pass")
    assert statuses(rook("run", "--yes", "--json").json) == {"control": "Pass", "refusal": "Unable to Verify"}
