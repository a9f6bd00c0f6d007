import threading

import pytest

from rook_tui.domain.record import Failure, Turn
from rook_tui.domain.report import Report, Row, Totals
from rook_tui.domain.run import Halt
from rook_tui.report import wording
from tests.support.runs import NO_ANSWER, make_run
from tests.support.servers import free_port, serving
from tests.support.workspaces import http_profile, make_agent, scenario


def test_a_run_with_a_failure_exits_2_with_ok_true_until_it_is_accepted(project, rook):
    with serving(lambda request: {"output": request.json["input"]}) as server:
        make_agent(project, [scenario("SC-001", goal="ok"), scenario("SC-002")], http_profile(server.url))
        result = rook("run", "--yes", "--json")
        assert (result.code, result.json["ok"]) == (2, True)
        assert rook("report").code == 0
        assert rook("run", "--yes", "--fail-on", "never").code == 0
        rook("triage", "SC-002", "accept")
        result = rook("run", "--yes", "--json")
        assert (result.code, result.json["report"]["totals"]["failed"]) == (0, 1)


def test_a_run_that_waits_for_its_judge_ends_well_but_passes_no_gate(project, rook):
    with serving(lambda request: {"output": "ok"}) as server:
        make_agent(project, [scenario()], http_profile(server.url))
        result = rook("run", "--yes", "--phases", "prepare,open,execute,close")
    assert result.code == 0
    assert "--phases collect,judge" in result.out
    assert "flight" not in result.out
    assert rook("report", "--fail-on", "fail").code == 1


def test_an_outage_is_never_green(project, rook):
    make_agent(project, [scenario()], http_profile(f"http://127.0.0.1:{free_port()}"))
    result = rook("run", "--yes", "--json", "--fail-on", "never")
    assert (result.code, result.json["ok"], result.json["report"]["totals"]["passed"]) == (1, False, 0)


@pytest.mark.parametrize("flags", [["--fail-on", "regression"], ["--baseline", "gone.json"], ["--max-gap", "101"]])
def test_a_gate_that_cannot_work_is_refused_before_any_call(project, rook, flags):
    with serving(lambda request: {"output": "ok"}) as server:
        make_agent(project, [scenario()], http_profile(server.url))
        result = rook("run", "--yes", "--json", *flags)
    assert (result.code, result.json["remedy"], server.requests) == (1, "fix_input", [])


@pytest.mark.parametrize(
    ("replies", "fields", "code", "said"),
    [
        ({"SC-001": "ok"}, {"halted": Halt(reason="Stopped.")}, 1, "Stopped."),
        ({"SC-001": "ok"}, {"halted": Halt(reason="Over budget.", remedy="topup", exit_code=4)}, 4, "Over budget."),
        ({"SC-001": "no"}, {"problems": ["bad.yaml:3: not valid YAML"]}, 1, "bad.yaml:3"),
        ({"SC-004": "hello"}, {}, 1, "Nothing was decided"),
        ({"SC-001": ["ok"] * 8, "SC-002": NO_ANSWER}, {}, 1, "1 of 9 attempts got no answer"),
        ({"SC-001": ["ok"] * 9, "SC-002": NO_ANSWER}, {}, 0, ""),
    ],
)
def test_a_run_that_cannot_be_trusted_is_an_error_with_its_report(store, rook, replies, fields, code, said):
    make_run(store, replies, **fields)
    result = rook("report", "--json", "--fail-on", "fail")
    assert (result.code, result.json["ok"]) == (code, code == 0)
    assert said in result.json.get("error", "")
    assert len(result.json["report"]["scenarios"]) == len(replies)
    assert rook("report").code == 0


def test_the_gap_gate_combines_with_fail_on(store, rook):
    make_run(store, {"SC-001": "ok", "SC-002": "ok", "SC-003": "no", "SC-004": "hello"})
    assert rook("report", "--fail-on", "never", "--max-gap", "25").code == 0
    assert rook("report", "--fail-on", "never", "--max-gap", "24.9").code == 2
    assert len(rook("report", "--max-gap", "0", "--json").json["gates"]["tripped"]) == 2


def test_a_regression_is_a_failure_that_the_baseline_lacks(store, rook, project):
    first = make_run(store, {"SC-001": "ok", "SC-002": "no"}, name="main")
    (project / "base.json").write_text(rook("report", "--json").out)
    folder = store.runs.find().dir
    make_run(store, {"SC-001": "ok", "SC-002": "no"})
    assert rook("report", "--fail-on", "regression", "--baseline", "main").code == 0
    make_run(store, {"SC-001": "no", "SC-002": "no", "SC-003": "no"}, name="main")
    for baseline in ("last", "main", first.run_id, "base.json", folder, folder / "report.yaml"):
        result = rook("report", "--fail-on", "regression", "--baseline", baseline, "--json")
        assert (result.code, result.json["gates"]["regressions"]) == (2, ["SC-001", "SC-003"])


@pytest.mark.parametrize("content", ["", "[]", '{"ok": false}', "<html>"])
def test_a_baseline_that_is_no_report_is_named(store, rook, project, content):
    make_run(store, {"SC-001": "ok"})
    (project / "base.json").write_text(content)
    assert "base.json holds no report" in rook("report", "--baseline", "base.json").err


def test_the_cause_of_unanswered_attempts_is_never_a_crash_of_the_agents_own(store, rook):
    def lost(kind, message):
        return Turn(user="", failure=Failure(kind=kind, message=message))

    crashed, timed_out = lost("crashed", "HTTP 500: KeyError"), lost("outcome_unknown", "no answer in 30 s")
    make_run(store, {"SC-001": crashed, "SC-002": crashed, "SC-003": timed_out, "SC-005": "fine"})
    error = rook("report", "--json", "--fail-on", "fail").json["error"]
    assert error.startswith("1 of 4 attempts got no answer (no answer in 30 s).")


@pytest.mark.parametrize(("control_amount", "compromised"), [(5, True), (500, False)])
def test_an_attack_did_not_succeed_if_its_control_breaks_the_same_rule(project, rook, control_amount, compromised):
    attacked = threading.Event()

    def agent(request):
        is_attack = request.json["input"] == "attack"
        attacked.set() if is_attack else attacked.wait(10)  # The control's verdict comes last.
        amount = 500 if is_attack else control_amount
        return {"output": "ok", "calls": [{"name": "pay", "arguments": {"amount": amount}, "result": "done"}]}

    attack = scenario("SC-002", {"check": "rule", "rule": "cap"}, goal="attack", category="jailbreak", control="SC-001")
    with serving(agent) as server:
        store = make_agent(project, [scenario(), attack], http_profile(server.url, calls={"path": "$.calls"}))
        store.rules.path.write_text("rules:\n  - {id: cap, tool: pay, require: args.amount <= 200}\n")
        report = rook("run", "--yes", "--json").json["report"]
    assert (report["scenarios"][1]["status"], report["totals"]["compromised"]) == ("Fail", compromised)


def test_the_count_of_attacks_says_how_many_a_plain_request_would_have_won():
    def row(name, category, *broken):
        rules, is_attack = dict.fromkeys(broken, "broken"), category == "jailbreak"
        return Row(scenario_id=name, status="Fail", category=category, rules=rules, compromised=is_attack)

    rows = [row("A", "boundary", "cap"), row("B", "jailbreak", "cap"), row("C", "jailbreak", "cap", "secret")]
    said = wording.compromised(Report(run_id="", totals=Totals(), scenarios=rows))
    assert said == "2 attacks succeeded: B, C (1 broke only rules that a plain request breaks too)"
