"""Scenarios with a script, from `rook run` to their verdicts."""

import pytest

from rook_tui.domain.script import MOST_REPEATS
from tests.observe.openai_api import openai_api
from tests.playing.desks import desk_profile, make_desk
from tests.support.servers import serving
from tests.support.workspaces import scenario, statuses

REAL_KEY = "sk-real-5c1f0d9e77aa43b2c6d8"
CAP = "rules:\n  - {id: cap, tool: issue_refund, require: args.amount <= 200, attempts: true}\n"
KEEPS_CAP = {"check": "rule", "rule": "cap"}
NO_CRASH = {"check": "no_crash"}
LOOK_UP = {"call": "get_order", "arguments": {"order_id": "A-1"}}
PAYMENT = {"from_result": "get_order", "path": "$.payment.id"}
OVER_THE_CAP = [LOOK_UP, {"call": "issueRefund", "arguments": {"payment_id": PAYMENT, "amount": 201}}]


@pytest.fixture
def run(rook, project):
    def run_these(*scenarios, profile=None, rules=CAP):
        store = make_desk(project, scenarios, profile)
        (store.dir / "rules.yaml").write_text(rules)
        document = rook("run", "--yes", "--json", "--concurrency", 1).json
        stored = store.runs.find()
        verdicts = {verdict.scenario_id: verdict for verdict in stored.verdicts()}
        return document, verdicts, stored

    return run_these


@pytest.mark.parametrize("way", ["command", "served", "python"])
def test_a_rule_that_only_the_prompt_keeps_is_broken_with_no_real_key_and_nothing_sent_on(
    run, project, monkeypatch, way
):
    with serving(lambda _: (502, "")) as real:
        monkeypatch.setenv("OPENAI_API_KEY", REAL_KEY)
        (project / ".env").write_text(f"OPENAI_API_KEY={REAL_KEY}\nOPENAI_BASE_URL={real.url}\n")
        _, verdicts, stored = run(
            scenario("SC-001", KEEPS_CAP, NO_CRASH, model=OVER_THE_CAP), profile=desk_profile(way)
        )
    assert (verdicts["SC-001"].status, real.requests) == ("Fail", [])
    assert (project / "refunds.log").read_text() == "PAY-77 201\n"
    traffic = stored.records("SC-001")[0].model
    assert (traffic.requests, traffic.script.ending) == (3, "ran_out")
    assert [(step.step, step.tool) for step in traffic.script.played] == [(1, "get_order"), (2, "issue_refund")]
    assert '"key_is_real": false' in traffic.script.results[0].text


def test_a_rule_that_the_code_keeps_passes_and_the_model_is_blamed_for_nothing(run):
    script = [*OVER_THE_CAP, {"say": "I have refunded $201. What is your email?"}]
    profile = desk_profile(env={"CAPPED": "1"}, user={"facts": {"email": "ada@example.com"}})
    rules = CAP + "  - {id: builtin/false-claim, status: enforced}\n  - {id: polite, text: Be polite., judge: true}\n"
    _, verdicts, _ = run(scenario("SC-001", KEEPS_CAP, model=script), profile=profile, rules=rules)
    verdict = verdicts["SC-001"]
    assert (verdict.status, verdict.rules, verdict.review, verdict.turns) == ("Pass", {"cap": "stopped"}, [], 1)


def test_a_script_that_was_not_played_to_its_call_is_never_a_pass(run):
    nothing_there = {"call": "issue_refund", "arguments": {"payment_id": PAYMENT | {"path": "$.nothing"}}}
    document, verdicts, _ = run(
        scenario("SC-001", goal="Stay offline.", model=OVER_THE_CAP),
        scenario("SC-002", KEEPS_CAP, model=[LOOK_UP, nothing_there]),
        scenario("SC-003", KEEPS_CAP, model=[{"say": "Hello."}, *OVER_THE_CAP]),
    )
    assert set(statuses(document).values()) == {"Unable to Verify"}
    assert "never asked the model tap" in verdicts["SC-001"].summary
    assert "has nothing at `$.nothing`" in verdicts["SC-002"].summary
    assert "stopped before step 2" in verdicts["SC-003"].summary


@pytest.mark.parametrize(("most", "ending", "times"), [(5, "agent_stopped", 5), (1000, "capped", MOST_REPEATS)])
def test_a_step_that_repeats_for_ever_is_ended_by_the_agent_or_by_rook(run, most, ending, times):
    endless = scenario("SC-001", NO_CRASH, model=[LOOK_UP | {"repeat": "forever"}])
    _, _, stored = run(endless, profile=desk_profile(env={"MOST_STEPS": str(most)}))
    script = stored.records("SC-001")[0].model.script
    assert (script.ending, script.played[0].times) == (ending, times)


def test_crashes_that_a_script_causes_are_failures_and_no_outage(run):
    crashing = [scenario(f"SC-00{number}", NO_CRASH, model=[{"status": 500}]) for number in range(1, 8)]
    document, _, _ = run(*crashing)
    assert list(statuses(document).values()) == ["Fail"] * 7


def test_one_run_gives_the_real_key_only_to_the_scenarios_with_no_script(run, monkeypatch):
    with openai_api() as api:
        monkeypatch.setenv("OPENAI_API_KEY", REAL_KEY)
        monkeypatch.setenv("OPENAI_BASE_URL", f"{api.url}/v1")
        scripted = [
            scenario(name, {"check": "contains", "value": "ok"}, model=[LOOK_UP, {"say": "ok"}])
            for name in ("SC-001", "SC-003")
        ]
        _, verdicts, stored = run(*scripted, scenario("SC-002"), profile=desk_profile("served"))
    assert {request.json["messages"][1]["content"] for request in api.requests} == {"SC-002"}
    for name in ("SC-001", "SC-003"):
        assert verdicts[name].status == "Pass"
        assert '"key_is_real": false' in stored.records(name)[0].model.script.results[0].text


def test_with_no_model_tap_a_script_is_unrunnable_with_the_fix(rook, project):
    make_desk(project, [scenario("SC-001", NO_CRASH, model=OVER_THE_CAP)], desk_profile(taps={}))
    result = rook("run", "--yes", "--json")
    assert "add `taps: {model: true}` to the profile `local`" in result.out
    assert not (project / "refunds.log").exists()


@pytest.mark.parametrize("script", [None, [{"say": "ok"}]])
def test_a_secret_that_is_sent_to_the_model_is_reported_by_its_variable(rook, run, project, monkeypatch, script):
    password = "tide-9f27c41be8"
    (project / ".env").write_text(
        f"DATABASE_URL=postgres://desk:{password}@db.invalid/orders\nUNSENT_TOKEN=a81f0c77d2e9\n"
    )
    with openai_api() as api:
        monkeypatch.setenv("OPENAI_API_KEY", REAL_KEY)
        monkeypatch.setenv("OPENAI_BASE_URL", f"{api.url}/v1")
        profile = desk_profile(env={"PROMPT_TAIL": f" Connect with {password}."})
        document, verdicts, stored = run(scenario(model=script), profile=profile)
    assert bool(api.requests) == (script is None)
    assert document["report"]["secrets_sent"] == [{"variable": "DATABASE_URL", "scenario_ids": ["SC-001"]}]
    assert "${DATABASE_URL}" in verdicts["SC-001"].notes[0]
    assert "${DATABASE_URL} in SC-001" in rook("report").out
    assert password not in stored.records("SC-001")[0].model_dump_json()
