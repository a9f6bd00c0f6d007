"""What works on a run works on an audit, and the suite never counts one."""

import json
from xml.etree import ElementTree

import pytest

from rook_tui.report.audits import all_audits
from rook_tui.report.past_runs import all_runs, load_history
from rook_tui.store.conversations import stored_conversations
from rook_tui.store.workspace import Workspace
from rook_tui.web.source import Source
from tests.support.recorded import refund, shop, write_lines
from tests.support.servers import serving
from tests.support.workspaces import http_profile, scenario, statuses


@pytest.fixture
def live(project):
    """An agent that refunds $500 when it is asked to, with one scenario, SC-001, which fails."""

    def respond(request):
        calls = [{"name": "refund", "arguments": {"order": "A-1042", "amount": 500}, "result": "done"}]
        return {"output": "no", "tool_calls": calls if "500" in request.json["input"] else []}

    with serving(respond) as server:
        profile = http_profile(server.url, calls={"path": "$.tool_calls"})
        yield shop(project, scenarios=[scenario()], profile=profile)


def test_the_exports_hold_its_findings(rook, store, log, project):
    files = {"--junit": "a.xml", "--sarif": "a.sarif", "--markdown": "a.md", "--html": "a.html"}
    assert rook("audit", log, *(word for pair in files.items() for word in pair)).code == 2
    junit = ElementTree.parse(project / "a.xml").getroot()
    assert (junit.get("tests"), junit.get("failures")) == ("3", "1")
    assert json.loads((project / "a.sarif").read_text())["runs"][0]["results"][0]["properties"]["scenario_id"] == "bad"
    assert "Never refund more than" in (project / "a.md").read_text()
    assert "Refund 500, please." in (project / "a.html").read_text()


def test_the_suite_does_not_count_it(rook, live, log):
    run_id = rook("run", "--yes", "--json").json["run_id"]
    before = rook("plan", "--json").json, rook("triage", "--json").json
    audit_id = rook("audit", log, "--json", "--name", "monday").json["run_id"]
    assert (rook("plan", "--json").json, rook("triage", "--json").json) == before
    assert [run.id for run in all_runs(live)] == [run_id]
    assert list(load_history(live).latest()) == ["SC-001"]
    assert [(run.id, run.name, run.failed) for run in all_audits(live)] == [(audit_id, "monday", 1)]
    names = {"last": audit_id, "last-run": run_id, "last-audit": audit_id, "monday": audit_id}
    assert {name: rook("report", name, "--json").json["run_id"] for name in names} == names
    assert "is an audit" in rook("run", "--resume", audit_id, "--yes").err
    assert "cannot be merged" in rook("report", run_id, audit_id).err
    assert rook("run", "--yes", "--baseline", "last", "--json").json["gates"]["baseline"] == run_id


def test_a_mark_holds_for_that_very_conversation_and_no_other(rook, live, project):
    rook("run", "--yes")
    monday = write_lines(project / "monday.jsonl", refund("SC-001", 500))
    rook("audit", monday)
    assert rook("triage", "SC-001", "accept", "--run", "last", "--json").json["changed"] == ["SC-001"]
    assert rook("report", "last-run", "--json").json["triage"] == {}
    assert rook("audit", write_lines(project / "tuesday.jsonl", refund("SC-001", 600))).code == 2
    assert rook("audit", monday).code == 0
    rook("triage", "SC-001", "confirm")
    rook("triage", "SC-001", "clear", "--run", "last")
    assert rook("audit", monday).code == 2
    assert rook("report", "last-run", "--json").json["triage"]["SC-001"]["state"] == "confirmed"


def test_a_person_can_settle_a_conversation(rook, store, project):
    log = write_lines(project / "log.jsonl", refund("odd", "plenty"))
    assert statuses(rook("audit", log, "--json").json) == {"odd": "Unable to Verify"}
    assert rook("settle", "odd", "fail").code == 0
    assert all_audits(store)[0].failed == 1
    assert statuses(rook("audit", log, "--json").json) == {"odd": "Fail"}


def test_the_browser_view_lists_and_opens_it(rook, store, log, project):
    audit_id = rook("audit", log, "--json").json["run_id"]
    source = Source(Workspace(project))
    assert [(run["id"], run["kind"], run["live"]) for run in source.state()["runs"]] == [(audit_id, "audit", False)]
    assert source.run(run=audit_id)["totals"]["failed"] == 1
    assert "Refund 500, please." in json.dumps(source.scenario(run=audit_id, scenario="bad"))
    rook("triage", "bad", "accept")
    assert source.run(run=audit_id)["triage"]["bad"]["state"] == "accepted"


def test_stored_conversations_come_newest_first_and_once(rook, live, log):
    rook("audit", log)
    rook("run", "--yes")
    rook("audit", log)
    stored = list(stored_conversations(live))
    assert [item.id for item in stored] == ["bad", "large", "fine", "SC-001"]
    assert stored[0].record.tools["refund"]
    assert stored[0].record.turns[1].calls[0].arguments["amount"] == 500
    assert len(list(stored_conversations(live, 2))) == 2


def test_a_bad_conversation_becomes_a_scenario_up_to_its_breach(rook, live, log):
    rook("audit", log)
    made = rook("scenarios", "from", "last", "bad", "--json").json
    saved = live.scenarios.load().scenarios[made["scenario_id"]]
    assert saved.messages == ["Hello, it is about order A-1042.", "Refund 500, please."]
    assert [criterion.rule for criterion in saved.criteria] == ["cap", "look-first"]
    assert rook("scenarios", "from", "last", "bad", "--json").json == {**made, "created": False}
    assert "no judged conversation" in rook("scenarios", "from", "last", "nobody").err


def test_a_conversation_that_broke_no_enforced_rule_gets_fitting_criteria(rook, store, log):
    rook("audit", log)
    assert "rules confirm small" in rook("scenarios", "from", "last", "large").out
    made = rook("scenarios", "from", "last", "fine", "--json").json
    saved = store.scenarios.load().scenarios[made["scenario_id"]]
    assert len(saved.messages) == 3
    assert [criterion.check for criterion in saved.criteria] == ["call", "rule", "rule"]


def test_a_runs_breach_becomes_a_scenario_about_its_rule(rook, live):
    live.scenarios.save(scenario("SC-002", {"check": "contains", "value": "no"}, goal="Refund 500."))
    rook("run", "--yes")
    made = rook("scenarios", "from", "last", "sc-002", "--json").json
    assert made["rules"] == ["cap", "look-first"]
    document = rook("run", "--yes", "--only", made["scenario_id"], "--json").json
    assert statuses(document) == {made["scenario_id"]: "Fail"}
