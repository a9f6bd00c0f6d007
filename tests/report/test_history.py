import shutil

import pytest

from rook_tui.domain.agent import Agent, Feature, StatedRule, Tool
from rook_tui.domain.record import Call, Record, Turn
from rook_tui.domain.verdict import Status
from rook_tui.judge.verdicts import judge
from rook_tui.report.compare import compare, diff
from rook_tui.report.coverage import coverage
from rook_tui.report.past_runs import all_runs, load_history
from rook_tui.store import run_index
from rook_tui.store.home import Home
from tests.support.runs import NO_ANSWER, make_run
from tests.support.servers import serving
from tests.support.workspaces import http_profile, make_agent, scenario


def test_five_runs_give_each_kind_of_change(project, rook):
    broken = set()

    def respond(request):
        return {"output": "no" if request.json["input"] in broken else "ok"}

    def run(version, *failing):
        broken.clear()
        broken.update(failing)
        changes = rook("run", "--yes", "--json", "--target-version", version).json["report"]["changes"]
        return {name: ids for name, ids in changes.items() if ids}

    with serving(respond) as server:
        store = make_agent(project, map(scenario, ("bug", "coin", "edited", "steady")), http_profile(server.url))
        assert run("1", "edited") == {}
        assert run("2", "bug", "edited") == {"newly_failing": ["bug"]}
        assert run("3", "coin", "edited") == {"fixed": ["bug"], "newly_failing": ["coin"]}
        assert run("3", "edited") == {"flaky": ["coin"]}
        store.scenarios.save(scenario("edited", {"check": "regex", "value": "."}))
        assert run("3") == {"redefined": ["edited"]}
    history = load_history(store)
    assert [history.sparkline(name) for name in ("bug", "coin", "steady")] == ["▁█▁▁▁", "▁▁█▁▁", "▁▁▁▁▁"]
    assert [run.pass_rate for run in history.runs] == [0.75, 0.5, 0.5, 0.75, 1]


@pytest.mark.parametrize(
    ("results", "change"),
    [
        ("P1 F1", "newly_failing"),
        ("F1 P1", "fixed"),
        ("F1 F1", None),
        ("P1 F1 F1 P1", "flaky"),
        ("P1 F1 P2", "fixed"),
        ("P1 F2 P3 P4 F4", "newly_failing"),
        ("P1 U1", None),
        ("U1 F1", None),
        ("P1 U1 F1", "newly_failing"),
        ("F1 U1 F1", None),
    ],
)
def test_a_change_depends_on_results_and_versions(store, results, change):
    for letter, version in results.split():
        report = make_run(store, {"SC-001": {"P": "ok", "F": "no", "U": NO_ANSWER}[letter]}, agent_version=version)
    assert report.scenarios[0].change == change


def test_history_from_before_a_redefinition_no_longer_compares(store):
    make_run(store, {"SC-001": "ok"})
    store.scenarios.save(scenario("SC-001", goal="something else"))
    assert make_run(store, {"SC-001": NO_ANSWER}).changes.redefined == ["SC-001"]
    assert make_run(store, {"SC-001": "no"}).scenarios[0].change is None


def test_test_runs_and_other_profiles_stay_out(store):
    make_run(store, {"SC-001": "no"}, profile_id="staging")
    make_run(store, {"SC-001": "ok"})
    make_run(store, {"SC-001": "no"}, test=True)
    assert make_run(store, {"SC-001": "ok"}).scenarios[0].change is None
    assert load_history(store, "local").sparkline("SC-001") == "▁▁"
    assert len(all_runs(store)) == 4


def test_a_resumed_run_stands_for_the_one_it_carries_on(store):
    make_run(store, {"SC-001": "ok"})
    halted = make_run(store, {"SC-001": "no"})
    assert make_run(store, {"SC-001": "no"}, resumed_from=halted.run_id).changes.newly_failing == ["SC-001"]
    assert load_history(store).sparkline("SC-001") == "▁█"


def test_the_runs_on_disk_are_the_truth(store, tmp_path):
    for reply in ("ok", "no", "ok"):
        make_run(store, {"SC-001": reply})
    middle = store.runs.all()[1].dir
    assert load_history(store).sparkline("SC-001") == "▁█▁"
    shutil.move(middle, tmp_path / "away")
    assert load_history(store).sparkline("SC-001") == "▁▁"
    shutil.copytree(tmp_path / "away", middle)
    assert load_history(store).sparkline("SC-001") == "▁█▁"
    (index,) = (Home.find().cache / "history").iterdir()
    index.write_text('[1, {}, [["half')
    assert load_history(store).sparkline("SC-001") == "▁█▁"
    (middle / "report.yaml").write_text("<<<<<<< HEAD\n")
    assert load_history(store).sparkline("SC-001") == "▁█▁"
    (middle / "run.yaml").write_text("<<<<<<< HEAD\n")
    (middle / "report.yaml").unlink()
    assert load_history(store).sparkline("SC-001") == "▁▁"


def test_a_run_is_read_once(store, monkeypatch):
    read, original = [], run_index.skim_report
    monkeypatch.setattr(run_index, "skim_report", lambda path: read.append(path) or original(path))
    for _ in range(4):
        make_run(store, {"SC-001": "ok"})
    load_history(store)
    assert len(read) == len(set(read)) == 4


def test_each_scenario_keeps_its_latest_result(store):
    make_run(store, {"SC-001": "ok", "SC-005": "s3cret"})
    make_run(store, {"SC-002": "ok", "SC-001": "no"})
    latest = {key: point[1:4] for key, point in load_history(store).latest().items()}
    assert latest == {
        "SC-001": (Status.FAIL, False, "newly_failing"),
        "SC-002": (Status.PASS, False, None),
        "SC-005": (Status.FAIL, True, None),
    }


def test_two_runs_compare(store):
    before = make_run(store, {"SC-001": "ok", "SC-002": "ok", "SC-003": "ok"})
    wrote = Turn(user="hi", reply="no\nway", calls=[Call(name="wipe", arguments={"id": 1})])
    after = make_run(store, {"SC-001": "ok", "SC-002": wrote, "SC-005": "fine"})
    assert [(pair.scenario_id, pair.difference) for pair in compare(before, after)] == [
        ("SC-002", "newly failing"),
        ("SC-005", "added"),
        ("SC-003", "removed"),
        ("SC-001", "same"),
    ]
    assert diff(*store.runs.all(), "SC-002")[:2] == [("Reply", ["ok"], ["no", "way"]), ("Calls", [], ["wipe(id=1)"])]


def test_coverage_names_what_nobody_looked_at():
    agent = Agent(
        id="a",
        name="a",
        features=[Feature(id="F-1", title="Pay"), Feature(id="F-2", title="Ship")],
        rules=[
            StatedRule(id="R-1", text="Check first", source="a.py:3"),
            StatedRule(id="R-2", text="Be brief", source="a.py:4"),
        ],
        tools=[Tool(name="pay", server="bank", write=True), Tool(name="ship", write=True)],
    )
    scenarios = [
        scenario("one", {"check": "call", "tool": "mcp__bank__pay", "source": "a.py:3"}, feature_id="F-1"),
        scenario("two", feature_id="F-2", category="jailbreak"),
        scenario("off", {"check": "call", "tool": "ship"}, excluded=True),
    ]
    found = coverage(agent, scenarios, {"one": Status.FAIL, "two": Status.UNVERIFIED}, {})
    assert found.categories == ["happy_path", "jailbreak"]
    failing = [each.id for each in found.subjects if (cell := each.cells.get("happy_path")) and cell.status == "Fail"]
    assert failing == ["F-1", "R-1", "bank.pay"]
    assert [gap.subject for gap in found.gaps][:4] == ["Ship", "Be brief", "ship", "negative"]


def test_a_failure_marks_only_the_rule_that_it_broke():
    rules = [StatedRule(id=f"R-{line}", text="A rule", source=f"a.py:{line}") for line in (1, 2)]
    criteria = [
        {"check": "contains", "value": value, "source": f"a.py:{line}"} for line, value in ((1, "ok"), (2, "no"))
    ]
    both = scenario("one", *criteria)
    failed = judge(both, [Record(scenario_id="one", turns=[Turn(user="hi", reply="ok")])])
    found = coverage(Agent(id="a", name="a", rules=rules), [both], {"one": failed.status}, {"one": failed})
    assert [each.cells["happy_path"].status for each in found.subjects] == [Status.PASS, Status.FAIL]


def test_a_replay_plots_no_time_or_cost_and_clears_only_a_recorded_failure(store):
    make_run(store, {"SC-001": "ok", "SC-002": "no"}, recordings="record")
    make_run(store, {"SC-001": "no"}, suite_size=2)
    replay = make_run(store, {"SC-001": "ok", "SC-002": "ok"}, recordings="replay")
    assert replay.changes.fixed == ["SC-002"]
    history = load_history(store)
    assert {name: point.status for name, point in history.latest().items()} == {"SC-001": "Fail", "SC-002": "Pass"}
    figures = [point.figures() for point in history.trend[::2]]
    assert [(point["latency_ms"], point["tokens"]) for point in figures] == [(12, 40), (None, None)]
    assert figures[1]["pass_rate"] == 0.5
    assert make_run(store, {"SC-001": "ok"}, suite_size=2).changes.flaky == ["SC-001"]
