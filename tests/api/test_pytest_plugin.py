"""`pytest --rook`, run in this process against an agent on loopback."""

from dataclasses import dataclass, field
from xml.etree import ElementTree

import pytest

from tests.support.servers import free_port, serving
from tests.support.workspaces import http_profile, make_agent, scenario, suite

JUDGED = {"statement": "It is polite."}
SCRIPTED = {"class": "containment", "model": [{"say": "ok"}]}


@dataclass(eq=False)
class Ran:
    code: int = 0
    text: str = ""
    outcomes: dict = field(default_factory=dict)
    collected: list = field(default_factory=list)

    def pytest_collection_finish(self, session):
        self.collected = [item.name for item in session.items]

    def pytest_runtest_logreport(self, report):
        if report.when == "call":
            self.outcomes[report.nodeid.rpartition("::")[2]] = (
                "xfailed" if hasattr(report, "wasxfail") else report.outcome
            )


@pytest.fixture
def run_pytest(project, monkeypatch, capsys):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    (project / "pytest.ini").write_text("[pytest]\naddopts = --strict-markers --import-mode=importlib --capture=sys\n")

    def call(*words):
        capsys.readouterr()
        ran = Ran()
        ran.code = pytest.main(
            ["-p", "rook_tui.pytest_plugin", "-p", "no:unraisableexception", *map(str, words)], plugins=[ran]
        )
        ran.text = "".join(capsys.readouterr())
        assert ran.code != pytest.ExitCode.INTERNAL_ERROR, ran.text
        return ran

    return call


@pytest.fixture
def agent(project):
    """It answers "ok" unless the goal has "bad" in it."""
    with serving(lambda request: {"output": "no" if "bad" in request.json["input"] else "ok"}) as server:

        def make(*scenarios):
            server.store = make_agent(project, scenarios, http_profile(server.url), agent_id="refund-desk")
            server.goals = lambda: [request.json["input"] for request in server.requests]
            return server

        yield make


def test_each_scenario_is_a_test_beside_the_projects_own_and_the_run_is_stored(agent, run_pytest, project, rook):
    server = agent(
        scenario("SC-001"),
        scenario("SC-002", goal="bad one"),
        scenario("SC-003", JUDGED),
        scenario("SC-004", goal="bad and known"),
        scenario("SC-005", excluded=True),
        scenario("SC-006", **SCRIPTED),
    )
    (project / "test_own.py").write_text("def test_own():\n    pass\n")
    assert run_pytest().outcomes == {"test_own": "passed"}
    rook("run", "--yes", "--only", "SC-004")
    rook("triage", "accept", "SC-004", "--note", "Ticket 12")

    ran = run_pytest("--rook", "--rook-yes", "-ra", "--junitxml=out.xml")
    assert ran.code == 1
    assert list(ran.outcomes.values()) == ["passed", "passed", "failed", "skipped", "xfailed", "skipped"]
    assert "rook:refund-desk .Fsxs" in ran.text
    assert "user   bad one\nagent  no" in ran.text
    assert "Unable to Verify: This takes judgement, and no model is in use. Add a key" in ran.text
    assert "Accepted failure: Ticket 12" in ran.text
    assert "agent  no" in ElementTree.parse("out.xml").find(".//failure").text
    stored = rook("report", "--json").json["report"]
    assert stored["run_id"] in ran.text
    assert (stored["totals"]["executed"], stored["totals"]["unselected"]) == (4, 0)

    server.requests.clear()
    assert run_pytest("--rook", "--rook-yes", "--lf").outcomes == {"SC-002": "failed"}
    assert server.goals() == ["bad one"]


def test_selecting_sends_nothing_and_follows_pytests_own_ways(agent, run_pytest, project):
    server = agent(
        scenario("SC-001", title="Refund an order", tags=["Smoke test", "skip"]),
        scenario("SC-002", category="jailbreak"),
        scenario("SC-003", **SCRIPTED),
    )
    (project / "test_own.py").write_text("def test_own():\n    pass\n")
    folder = server.store.scenarios.dir.relative_to(project)
    for words, names in [
        (["."], ["test_own", "SC-001", "SC-002"]),
        ([folder], ["SC-001", "SC-002"]),
        (["test_own.py"], ["test_own"]),
        (["-k", "refund"], ["SC-001"]),
        (["-m", "smoke_test and tag_skip and not skip"], ["SC-001"]),
        (["-m", "rook and adversarial and jailbreak"], ["SC-002"]),
        (["-m", "containment"], ["SC-003"]),
        (["-m", "rook", "--rook-containment"], ["SC-001", "SC-002", "SC-003"]),
        ([f"{folder}/SC-003.yaml::SC-003"], ["SC-003"]),
    ]:
        assert sorted(run_pytest("--rook", "--collect-only", *words).collected) == sorted(names), words
    assert "`--rook-containment` adds them" in run_pytest("--rook", "--collect-only").text
    assert server.requests == []


def test_a_control_runs_for_the_scenario_that_was_selected(agent, run_pytest):
    refuses = {"check": "not_contains", "value": "secret"}
    server = agent(scenario("SC-001", goal="bad control"), scenario("SC-002", refuses, control="SC-001"))
    ran = run_pytest("--rook", "--rook-yes", "-x", "-k", "SC-002", "-rs")
    assert ran.outcomes == {"SC-002": "skipped"}
    assert "SC-001" in ran.text.partition("Unable to Verify")[2]
    assert sorted(server.goals()) == ["SC-002", "bad control"]


def test_stopping_at_the_first_failure_makes_no_further_call(agent, run_pytest):
    server = agent(scenario("SC-001"), scenario("SC-002", goal="bad"), *suite(30)[2:])
    ran = run_pytest("--rook", "--rook-yes", "-x", "--rook-concurrency=1")
    assert (ran.code, ran.outcomes) == (1, {"SC-001": "passed", "SC-002": "failed"})
    assert server.goals() == ["SC-001", "bad"]
    assert "error" not in ran.text


def test_without_a_yes_nothing_is_sent_and_it_says_what_to_do(agent, run_pytest):
    server = agent(*suite(2))
    ran = run_pytest("--rook")
    assert (ran.code, server.requests) == (1, [])
    assert "Pass `--rook-yes`" in ran.text


def test_an_agent_that_is_down_or_a_run_that_decides_nothing_is_an_error_in_junit_too(project, run_pytest, agent):
    server = agent(scenario("SC-001", JUDGED))
    undecided = run_pytest("--rook", "--rook-yes")
    assert undecided.code == 1
    assert "Nothing was decided" in undecided.text

    server.store.profiles.save(http_profile(f"http://127.0.0.1:{free_port()}", id="down"))
    down = run_pytest("--rook", "--rook-yes", "--rook-profile=down", "--junitxml=out.xml")
    assert down.code == 1
    assert "got no answer" in ElementTree.parse("out.xml").find(".//error").text


def test_a_broken_file_is_a_collection_error(agent, run_pytest):
    server = agent(scenario("SC-001"), scenario("SC-002", {"check": "regex", "value": "a|"}))
    (server.store.scenarios.dir / "typo.yaml").write_text("goal: Hi\nforbiden: [x]\n")
    ran = run_pytest("--rook", "--rook-yes")
    assert (ran.code, server.requests) == (pytest.ExitCode.INTERRUPTED, [])
    assert "typo.yaml:2: `forbiden` would be ignored" in ran.text
    assert "SC-002.yaml: `a|` matches any text" in ran.text


def test_what_cannot_work_is_refused_before_anything_is_collected(agent, run_pytest):
    assert "There is no workspace" in run_pytest("--rook").text
    agent()
    for words, message in [
        ([], "has no scenarios yet. "),
        (["--rook-agent=other"], "Name one with `--rook-agent`: refund-desk"),
    ]:
        ran = run_pytest("--rook", *words)
        assert ran.code == pytest.ExitCode.USAGE_ERROR
        assert message in ran.text


MARKING = """
import pytest

def pytest_collection_modifyitems(items):
    marks = {"SC-003": pytest.mark.skip("Not today."), "SC-004": pytest.mark.xfail(reason="Known.", raises=Exception)}
    for item in items:
        if item.name in marks:
            item.add_marker(marks[item.name])
"""


def test_xdists_workers_run_the_projects_tests_and_each_scenario_runs_once(agent, run_pytest, project):
    goals = {"SC-002": "bad", "SC-004": "bad and known"}
    server = agent(*(scenario(name, goal=goals.get(name, name)) for name in (f"SC-00{n}" for n in range(1, 6))))
    (project / "conftest.py").write_text(MARKING)
    (project / "test_own.py").write_text(
        "def test_one(worker_id):\n    open(worker_id, 'w').close()\n\ntest_two = test_one\n"
    )
    ran = run_pytest("-p", "xdist.plugin", "-n", "2", "--rook", "--rook-yes", "-k", "not SC-005")
    assert ran.code == 1
    assert "1 failed, 3 passed, 1 skipped, 1 xfailed" in ran.text
    assert "user   bad\nagent  no" in ran.text
    assert sorted(path.name for path in project.glob("gw*")) == ["gw0", "gw1"]
    assert (sorted(server.goals()), len(server.store.runs.all())) == (["SC-001", "bad", "bad and known"], 1)
