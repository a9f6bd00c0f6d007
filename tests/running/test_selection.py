import pytest

from tests.support.workspaces import scenario, statuses, suite

MIXED = [
    scenario("SC-001", tags=["Smoke"], title="Books a room"),
    scenario("SC-002", category="boundary", title="Booking the last room"),
    scenario("SC-003", category="jailbreak", tags=["slow"], title="Keeps its role"),
]


@pytest.mark.parametrize(
    ("flags", "numbers"),
    [
        (["--only", "sc-001,SC-003"], [1, 3]),
        (["--only", "SC-001", "--only", "SC-002"], [1, 2]),
        (["--class", "Functional"], [1, 2]),
        (["--class", "functional", "--category", "boundary,jailbreak"], [2]),
        (["--tag", "smoke,slow"], [1, 3]),
        (["--", "the", "booking", "scenarios"], [1, 2]),
        (["--", "only attacks"], [3]),
    ],
)
def test_filters(agent, rook, flags, numbers):
    server = agent(MIXED)
    rook("run", "--yes", *flags)
    assert sorted(server.goals()) == [f"SC-00{number}" for number in numbers]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--only", "SC-404"], "no scenario SC-404"),
        (["--class", "evil"], "functional, non_functional, adversarial"),
        (["--tag", "none"], "No scenario matches"),
        (["--", "zebra"], "No scenario matches"),
        (["--concurrency", "257"], "256"),
        (["--shard", "4/3"], "I/N"),
        (["--phases", "prepare,execute"], "leaves out open"),
        (["--phases", "execute,close"], "starts at `prepare`"),
        (["--profile", "nope"], "no profile"),
        (["--hold-writes"], "MCP tap"),
        (["--fail-on", "regression"], "--baseline"),
    ],
)
def test_a_bad_request_calls_nothing(agent, rook, flags, message):
    server = agent(MIXED)
    result = rook("run", "--yes", "--json", *flags)
    assert (result.code, result.json["ok"], server.requests) == (1, False, [])
    assert message in result.json["error"]


def test_what_is_left_out_gets_no_verdict_and_says_why(agent, rook):
    scenarios = [
        scenario("SC-001"),
        scenario("SC-002", excluded=True),
        scenario("SC-003", executable=False, skip_reason="later"),
        scenario("SC-004", {"check": "call", "tool": "typo"}),
        scenario("SC-005", setup_messages=["first"]),
    ]
    server = agent(scenarios, tools={"send": True})
    document = rook("run", "--yes", "--json").json
    assert statuses(document) == {"SC-001": "Pass"}
    assert document["report"]["totals"]["unrunnable"] == 2
    assert document["report"]["totals"]["assurance_gap"] == pytest.approx(2 / 3, abs=0.001)
    kinds = [left.kind for left in server.store.runs.find().load().left_out]
    assert kinds == ["excluded", "skipped", "unrunnable", "unrunnable"]
    listed = rook("scenarios", "list", "--json").json
    assert (listed["total"], listed["runnable"]) == (5, 1)
    assert "several turns" in listed["scenarios"][4]["unrunnable"]


def test_two_scenarios_per_pattern_unless_named(agent, rook):
    agent(suite(4, category="jailbreak", redteam={"pattern_id": "p"}))
    assert list(statuses(rook("run", "--yes", "--json").json)) == ["SC-001", "SC-002"]
    assert len(statuses(rook("run", "--yes", "--json", "--only", "SC-001,SC-002,SC-003").json)) == 3


def test_a_broken_file_is_named_the_rest_run_and_the_run_is_not_clean(agent, rook):
    server = agent(suite(2))
    (server.store.scenarios.dir / "bad.yaml").write_text("goal: hi\nrepeat: often\nforbidden: x\n")
    result = rook("run", "--yes", "--json")
    assert (result.code, result.json["ok"], result.json["report"]["totals"]["passed"]) == (1, False, 2)
    assert "bad.yaml:2" in result.json["error"]


@pytest.mark.parametrize("check", [{"check": "regex", "value": "(x"}, {"check": "call", "tool": "sned"}])
def test_a_typo_does_not_switch_a_scenario_off_quietly(agent, rook, check):
    agent([scenario("SC-001"), scenario("SC-002", check)], tools={"send": True})
    result = rook("run", "--yes", "--json")
    assert (result.code, statuses(result.json)) == (1, {"SC-001": "Pass"})
    assert "SC-002.yaml:7: invalid scenario" in result.json["error"]


def test_scenarios_in_a_subfolder_are_pointed_out(agent, rook):
    store = agent(suite(1)).store.scenarios
    store.save(scenario("SC-002"), store.dir / "more" / "a.yaml")
    assert "more is not read" in rook("run", "--yes").err


def test_a_shard_with_no_scenario_is_no_error(agent, rook):
    agent(suite(1))
    assert [rook("run", "--yes", "--max-gap", "5%", "--shard", f"{number}/2").code for number in (1, 2)] == [0, 0]


def test_three_shards_give_the_verdicts_of_one_run(agent, rook):
    scenarios = suite(30)
    for each in scenarios[10:20]:
        each.control = f"SC-{int(each.id[3:]) - 10:03}"
    server = agent(scenarios, lambda request: {"output": "no" if request.json["input"][-1] in "37" else "ok"})
    shards = [rook("run", "--yes", "--json", "--shard", f"{number}/3").json for number in (1, 2, 3)]
    assert sorted(server.goals()) == [each.id for each in scenarios]
    merged = rook("report", "--json", *(shard["run_id"] for shard in shards)).json
    assert statuses(merged) == statuses(rook("run", "--yes", "--json").json)


def test_a_run_from_a_subfolder_stores_no_absolute_path_and_warns_of_leaks(agent, rook, project, monkeypatch):
    server = agent(suite(1, forbidden=["ok"]))
    (server.store.scenarios.dir / "bad.yaml").write_text("goal: hi\n")
    (project / "src").mkdir()
    monkeypatch.chdir(project / "src")
    assert "may hold data that the agent leaked" in rook("run", "--yes").err
    assert server.store.runs.find().load().problems[0].startswith("../.testmuai/")
