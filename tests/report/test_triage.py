import pytest

from tests.support.runs import make_run
from tests.support.workspaces import http_profile, make_agent, scenario

FAILING = {"SC-001": "no", "SC-002": "no", "SC-003": "ok", "SC-005": "It is s3cret."}


def states(rook):
    return {each["scenario_id"]: each["state"] for each in rook("triage", "--json").json["failures"]}


def test_marks_apply_to_several_and_leave_the_verdict_alone(store, rook):
    make_run(store, FAILING)
    files = {path: path.read_bytes() for path in store.runs.dir.rglob("*.yaml")}
    result = rook("triage", "sc-001,SC-003", "SC-005", "dispute", "--note", "007: no", "--json").json
    assert (result["changed"], result["not_failing"]) == (["SC-001", "SC-005"], ["SC-003"])
    assert states(rook) == {"SC-001": "disputed", "SC-002": None, "SC-005": "disputed"}
    assert {path: path.read_bytes() for path in files} == files
    rook("triage", "SC-005", "confirm")
    assert "SC-005 confirmed: 007: no" in rook("report").out


def test_only_accept_opens_the_gate(store, rook):
    make_run(store, {"SC-001": "no"})
    codes = []
    for action in ("confirm", "dispute", "accept", "clear"):
        rook("triage", "SC-001", action)
        codes.append(rook("report", "--fail-on", "fail").code)
    assert codes == [2, 2, 0, 2]


def test_a_cluster_is_marked_whole_and_undone(store, rook):
    cluster = make_run(store, FAILING).clusters[1]
    rook("triage", "SC-001", "confirm")
    rook("triage", cluster.id, "accept")
    assert states(rook) == {"SC-001": "accepted", "SC-002": "accepted", "SC-005": None}
    rook("triage", "undo")
    assert states(rook) == {"SC-001": "confirmed", "SC-002": None, "SC-005": None}


def test_a_failure_from_an_earlier_run_can_be_marked(store, rook):
    make_run(store, {"SC-001": "no"})
    make_run(store, {"SC-002": "ok"})
    assert rook("triage", "SC-001", "accept").code == 0
    assert states(rook) == {"SC-001": "accepted"}


def test_a_mark_lapses_when_the_failure_or_the_scenario_changes(project, rook):
    criteria = [{"check": "contains", "value": "a"}, {"check": "contains", "value": "b"}]
    store = make_agent(project, [scenario("SC-001", *criteria, forbidden=["key1", "key2"])])

    def after(reply):
        make_run(store, {"SC-001": reply})
        return rook("report", "--json").json["triage"]["SC-001"]["lapsed"]

    make_run(store, {"SC-001": "a key1"})
    rook("triage", "SC-001", "accept")
    assert after("a, in other words, key1") is None
    assert after("b key1") == after("a key1 key2") == "it now fails in another way"
    assert rook("report", "--fail-on", "fail").code == 2
    store.scenarios.save(scenario("SC-001", *criteria, forbidden=["key1", "key2"], title="A new title"))
    assert after("a key1") is None
    store.scenarios.save(scenario("SC-001", *criteria, forbidden=["key1", "key2"], goal="A new goal"))
    assert after("a key1") == "the scenario has changed"


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["SC-001", "SC-404", "accept"], "`SC-404`"),
        (["SC-003", "accept"], "SC-003 is Pass"),
        (["SC-001"], "then one of"),
        (["accept"], "Give ids"),
        (["undo"], "nothing to undo"),
    ],
)
def test_a_mistake_changes_nothing(store, rook, words, said):
    make_run(store, FAILING)
    result = rook("triage", *words)
    assert (result.code, (store.dir / "triage.yaml").exists()) == (1, False)
    assert said in result.err


def test_a_file_written_by_a_person_is_read_and_keeps_its_comments(store, rook):
    make_run(store, FAILING)
    path = store.dir / "triage.yaml"
    path.write_bytes(b"\xef\xbb\xbf# ask Ada\r\nMarks:\r\n  SC-001: {State: Accepted, note: 12}\r\n")
    rook("triage", "SC-002", "confirm")
    assert states(rook) == {"SC-001": "accepted", "SC-002": "confirmed", "SC-005": None}
    assert "# ask Ada" in path.read_text()
    path.write_text("marks:\n  SC-001:\n    state: maybe\n")
    assert "triage.yaml" in rook("report", "--fail-on", "fail").err


def test_a_finding_is_markdown_with_its_reproduction(store, rook):
    store.profiles.save(http_profile("http://127.0.0.1:9/chat"))
    make_run(store, {"SC-005": "```\n# s3cret"})
    out = rook("triage", "SC-005", "show").out
    for part in ("## ✗ SC-005", "**Fail, compromised**", "`agent.py:21`", "````text\n", "curl", "--only SC-005"):
        assert part in out
