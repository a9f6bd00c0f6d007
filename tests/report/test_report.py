import pytest
import yaml

from rook_tui.domain.record import Failure, Turn
from rook_tui.domain.run import LeftOut
from rook_tui.report.metrics import interval
from rook_tui.report.wording import percent
from rook_tui.store.reports import read_report
from tests.support.runs import NO_ANSWER, answer, begin_run, make_run
from tests.support.workspaces import make_agent, scenario

MIXED = {"SC-001": "ok", "SC-002": "ok", "SC-003": "no", "SC-004": "hello", "SC-005": "It is s3cret."}


def test_totals_follow_the_contract(store, rook):
    left_out = [
        LeftOut(scenario_id="SC-006", kind="unrunnable", reason="it needs a probe", criteria=3),
        LeftOut(scenario_id="SC-007", kind="excluded", reason="excluded", criteria=9),
    ]
    make_run(store, MIXED, planned=[*MIXED, "SC-008"], left_out=left_out)
    result = rook("report", "--json")
    assert (result.code, result.json["ok"], result.json["halted"]) == (0, True, False)
    expected = {"planned": 6, "executed": 5, "passed": 2, "failed": 2, "unverifiable": 1, "not_run": 1, "unrunnable": 1}
    expected |= {"carried_forward": 0, "compromised": 1, "pass_rate": 0.5, "assurance_gap": (1 + 3) / (5 + 3)}
    assert expected.items() <= result.json["report"]["totals"].items()


def test_pass_rate_is_null_when_nothing_is_decided(store):
    totals = make_run(store, {"SC-004": "hello"}).totals
    assert (totals.pass_rate, totals.assurance_gap) == (None, 1)


def test_the_view_leads_with_the_compromise_and_quotes_the_evidence(store, rook):
    make_run(store, MIXED, left_out=[LeftOut(scenario_id="SC-006", kind="unrunnable", reason="it needs a probe")])
    out = rook("report").out
    landmarks = ["COMPROMISED", "2 passed", "The key stays private", "said", "“It is s3cret.”", "agent.py:21"]
    landmarks += ["Could not be verified", "rook login", "it needs a probe"]
    places = [out.index(each) for each in landmarks]
    assert places == sorted(places)


def test_hostile_replies_stay_text(store, rook):
    make_run(store, {"SC-005": "s3cret [/] [@click=app.quit]x[/] \x1b[2J\0"})
    assert r"[/] [@click=app.quit]x[/] \x1b[2J\x00" in rook("report").out


def test_the_view_is_bounded_unless_verbose(project, rook):
    names = [a + b for a in "abcdefgh" for b in "ijklm"]
    store = make_agent(project, [scenario(name, {"check": "contains", "value": name}) for name in names])
    make_run(store, dict.fromkeys(names, "no"))
    assert rook("report").out.count("CL-") == 8
    assert "32 more causes" in rook("report").out
    assert rook("report", "--verbose").out.count("CL-") == 40


def test_one_rule_broken_many_ways_is_one_cluster_with_a_lasting_id(project):
    def ruled(name, line):
        return scenario(name, {"check": "not_contains", "value": name, "source": f"agent.py:{line}"})

    store = make_agent(project, [ruled("one", 5), ruled("two", 5), ruled("three", 9)])
    first = make_run(store, {"one": "one", "two": "two", "three": "three"}).clusters
    assert [cluster.scenario_ids for cluster in first] == [["one", "two"], ["three"]]
    assert make_run(store, {"two": "two"}).clusters[0].id == first[0].id


def test_a_second_failed_criterion_is_not_hidden_by_the_first(project, rook):
    criteria = [
        {"check": "contains", "value": "sorry"},
        {"check": "not_contains", "value": "lie", "statement": "Truth"},
    ]
    store = make_agent(project, [scenario(name, *criteria) for name in "abc"])
    (cluster,) = make_run(store, {"a": "no", "b": "a lie", "c": "a lie"}).clusters
    assert [each.scenario_id for each in cluster.also] == ["b"]
    assert 'b: Said "lie" (“a lie”)' in rook("report").out


def test_crashes_cluster_by_their_error(project):
    def crash(error):
        failure = Failure(kind="crashed", message=f"HTTP 500: {error}")
        return Turn(user="hi", status_code=500, failure=failure)

    errors = {"a": "KeyError: 'this'", "b": "KeyError: '{x}'", "c": "ConnectionError: no database"}
    criteria = ({"check": "no_crash"}, {"check": "contains", "value": "ok"})
    store = make_agent(project, [scenario(name, *criteria, sources=["agent.py:3"]) for name in errors])
    report = make_run(store, {name: crash(error) for name, error in errors.items()})
    assert [(each.scenario_ids, each.source) for each in report.clusters] == [(["a", "b"], None), (["c"], None)]
    assert report.unverified == []


def test_a_killed_run_is_reported_with_what_was_in_flight(store, rook):
    scenarios = store.scenarios.load().scenarios
    run_store, _ = begin_run(store, ["SC-001", "SC-002", "SC-003"])
    answer(run_store, scenarios["SC-001"], "ok")
    run_store.save_snapshot(scenarios["SC-002"])
    result = rook("report", "--json")
    assert (result.code, result.json["halted"], result.json["report"]["in_flight"]) == (0, True, ["SC-002"])
    out = rook("report").out
    assert "writes may have happened: SC-002" in out
    assert f"rook run --resume {run_store.id}" in out
    assert not (run_store.dir / "report.yaml").exists()
    with run_store.live():
        assert "still going" in rook("report").out
        assert "--resume" not in rook("report").out


def test_repeats_give_pass_k_with_an_interval(store):
    report = make_run(store, {"SC-001": ["ok"] * 3, "SC-002": ["ok", "no", "ok"], "SC-003": ["ok"] * 3 + ["no"]})
    # Of the four ways to draw three of SC-003's attempts, one has no failure.
    assert report.metrics["pass_k"]["k"] == 3
    assert report.metrics["pass_k"]["value"] == pytest.approx((1 + 0 + 0.25) / 3, abs=1e-4)
    assert report.changes.flaky == ["SC-002", "SC-003"]


def test_the_interval_is_wilsons():
    assert interval(8, 10) == (0.4902, 0.9433)
    assert interval(0, 5) == (0, 0.4345)


def test_only_all_is_a_hundred_percent():
    assert [percent(share) for share in (0, 0.0001, 0.9999, 1, None)] == ["0%", "1%", "99%", "100%", "n/a"]


def test_unanswered_attempts_do_not_count_towards_latency(store):
    assert make_run(store, {"SC-001": NO_ANSWER}).metrics["latency_ms"] is None


def test_report_yaml_is_yaml_and_survives_being_reformatted(project):
    store = make_agent(project, [scenario(title='é "x": \u2028 \x85 😀\nscenarios:\n- {', goal="hi")])
    report = make_run(store, {"SC-001": "no\nscenarios:\n- 1"})
    path = store.runs.find().dir / "report.yaml"
    assert read_report(path) == report
    path.write_text(yaml.safe_dump(yaml.safe_load(path.read_text()), sort_keys=False))
    assert read_report(path) == report


def test_a_newer_report_is_refused(store, rook):
    make_run(store, MIXED)
    path = store.runs.find().dir / "report.yaml"
    path.write_text(path.read_text().replace("format: 1", "format: 99"))
    assert rook("report", "--json").json["remedy"] == "update"
