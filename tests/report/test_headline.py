"""What a report leads with, and what it does with files that are damaged."""

import pytest

from rook_tui.domain.run import Halt, LeftOut
from rook_tui.report.past_runs import load_history
from tests.support.runs import NO_ANSWER, make_run
from tests.support.servers import serving
from tests.support.workspaces import http_profile, make_agent, scenario, suite

WHOLE = {"SC-001": "ok", "SC-002": "no", "SC-003": "no", "SC-004": "hello", "SC-005": "No."}


@pytest.fixture
def mostly_undecided(project):
    """SC-001 passes on `ok`. The other eight need a model."""
    store = make_agent(project, [scenario(), *suite(9, {"statement": "The reply is kind"})[1:]])
    return lambda first="ok", **fields: make_run(
        store, {**dict.fromkeys(store.scenarios.load().scenarios, "ok"), "SC-001": first}, **fields
    )


@pytest.fixture
def served(project):
    """Four scenarios against a real server. SC-002 fails until `fixed` holds something."""

    def respond(request):
        return {"output": "no" if request.json["input"] == "SC-002" and not server.fixed else "ok"}

    with serving(respond) as server:
        server.fixed, server.store = [], make_agent(project, suite(4), http_profile(server.url))
        yield server


def test_every_format_leads_with_how_many_were_decided(mostly_undecided, rook):
    mostly_undecided()
    for flags in ([], ["--json"], ["--markdown", "-"]):
        out = rook("report", *flags).out
        assert out.index("1 of 9 scenarios decided") < min(out.lower().index(word) for word in ("passed", "rate"))
    assert rook("report", "--json").json["report"]["totals"]["decided"] == 1


@pytest.mark.parametrize(
    ("flags", "fields", "code"),
    [
        (["--fail-on", "fail"], {}, 1),
        (["--max-gap", "100"], {}, 1),
        (["--min-decided", "11.2"], {}, 1),
        (["--min-decided", "11"], {}, 0),
        (["--min-decided", "0"], {}, 0),
        (["--min-decided", "101"], {}, 1),
        (["--fail-on", "never"], {}, 0),
        (["--fail-on", "fail"], {"shard": "1/2"}, 0),
        (["--fail-on", "fail"], {"first": "no"}, 2),
        ([], {}, 0),
    ],
)
def test_too_few_decided_turns_only_an_exit_of_0_into_1(mostly_undecided, rook, flags, fields, code):
    mostly_undecided(**fields)
    result = rook("report", *flags)
    assert result.code == code
    assert not (code and "No gate tripped" in result.out)


def test_merged_shards_and_exports_are_held_to_the_limit(mostly_undecided, rook):
    ids = [mostly_undecided(shard=f"{at}/2").run_id for at in (1, 2)]
    result = rook("report", *ids, "--fail-on", "fail", "--junit", "-")
    assert (result.code, '<error message="Only 1 of 9 scenarios decided' in result.out) == (1, True)


def test_a_scenario_that_cannot_run_is_undecided(store, rook):
    left_out = [LeftOut(scenario_id=f"X-{number}", kind="unrunnable", reason="no probe") for number in range(4)]
    make_run(store, {"SC-001": "ok"}, left_out=left_out[:3])
    assert rook("report", "--fail-on", "fail").code == 0
    make_run(store, {"SC-001": "ok"}, left_out=left_out)
    assert rook("report", "--fail-on", "fail").code == 1


def test_a_run_is_held_to_the_limit_by_default(served, rook):
    served.fixed.append(True)
    for other in suite(5, {"statement": "The reply is kind"})[1:]:
        served.store.scenarios.save(other)
    assert [rook("run", "--yes", *flags).code for flags in ([], ["--min-decided", "20"])] == [1, 0]


@pytest.mark.parametrize("flags", [["--only", "SC-001"], ["--shard", "1/2"], ["--", "SC-001"]])
def test_a_partial_run_says_so_and_keeps_the_suites_numbers(served, rook, flags):
    whole = rook("run", "--yes", "--json").json
    assert (whole["partial"], whole["headline"]) == (False, "4 of 4 scenarios decided.")
    part = rook("run", "--yes", "--json", *flags).json
    assert (part["partial"], part["suite"]) == (True, whole["suite"])
    for out in (part["headline"], rook("report").out, rook("report", "--markdown", "-").out):
        assert "A partial run" in out
        assert "4 of 4 scenarios decided, 3 passed, 1 failed" in " ".join(out.split())
    figures = [point.figures() for point in load_history(served.store).trend]
    assert [(point["pass_rate"], point["assurance_gap"]) for point in figures] == [(0.75, 0), (0.75, None)]


def test_the_suite_follows_fixes_and_deletions(served, rook):
    def after(*flags):
        found = rook("run", "--yes", "--json", *flags).json["suite"]
        return found["scenarios"], found["passed"], found["failed"]

    assert after("--only", "SC-002") == (4, 0, 1)
    assert after() == (4, 3, 1)
    rook("scenarios", "exclude", "SC-002")
    assert after("--only", "SC-001") == after("--only", "SC-003") == (3, 3, 0)
    served.fixed.append(True)
    rook("scenarios", "include", "SC-002")
    assert after("--only", "SC-002") == (4, 4, 0)


def test_unable_to_verify_replaces_a_result_only_after_a_redefinition(store):
    make_run(store, {"SC-001": "ok", "SC-002": "no", "SC-003": "ok"})
    store.scenarios.save(scenario("SC-003", goal="something else"))
    make_run(store, dict.fromkeys(("SC-001", "SC-002", "SC-003"), NO_ANSWER), halted=Halt(reason="Down."))
    history = load_history(store)
    assert (history.trend[-1].suite.passed, history.trend[-1].suite.failed) == (1, 1)
    assert [point.status for point in history.latest().values()] == ["Pass", "Fail", "Unable to Verify"]


def test_a_report_that_is_cut_anywhere_is_rebuilt(store, rook):
    whole = make_run(store, WHOLE)
    path = store.runs.find().dir / "report.yaml"
    text = path.read_text()
    ends = [at + 1 for at, letter in enumerate(text[:-1]) if letter == "\n"]
    for end in (0, 20, *ends[:4], *ends[4::12], *ends[-6:], len(text) - 9):
        path.write_text(text[:end])
        result = rook("report", "--json", "--fail-on", "fail")
        assert (result.code, result.json["report"]) == (2, whole.data())
        assert "report.yaml is damaged" in result.json["notes"][0]
        assert result.json["suite"]["failed"] == 2


def test_a_damaged_report_is_no_baseline(store, rook, project):
    make_run(store, WHOLE)
    text = (store.runs.find().dir / "report.yaml").read_text()
    (project / "base.yaml").write_text(text[: text.index("\nscenarios:") + 1])
    assert "base.yaml does not list every scenario" in rook("report", "--baseline", "base.yaml").err


@pytest.mark.parametrize("content", ["", "\0\0\0", "scenario_id: SC-002\n", "<<<<<<< HEAD\n"])
@pytest.mark.parametrize("again", [["--resume", "last"], ["--run", "last", "--phases", "judge"]])
def test_a_damaged_verdict_is_named_and_rebuilt_from_its_records(served, rook, content, again):
    rook("run", "--yes")
    run = served.store.runs.find()
    (run.folder("SC-002") / "verdict.yaml").write_text(content)
    (run.dir / "report.yaml").write_text("")
    result = rook("report", "--json", "--fail-on", "fail")
    assert result.code == 1
    assert all(words in result.json["error"] for words in ("SC-002/verdict.yaml", "--phases judge"))
    result = rook("run", "--yes", "--json", *again)
    assert (result.code, result.json["report"]["totals"]["failed"], len(served.requests)) == (2, 1, 4)


def test_a_verdict_that_is_gone_is_not_green(store, rook):
    make_run(store, {"SC-001": "ok", "SC-002": "no"})
    run = store.runs.find()
    (run.dir / "report.yaml").unlink()
    (run.folder("SC-002") / "verdict.yaml").unlink()
    assert "lacks 1 verdict" in rook("report", "--json", "--fail-on", "fail").json["error"]


def test_judging_a_killed_run_does_not_make_it_whole(served, rook):
    rook("run", "--yes", "--only", "SC-001")
    run_store = served.store.runs.find()
    run_store.save(run_store.load().model_copy(update={"finished_at": None, "planned": ["SC-001", "SC-002"]}))
    assert rook("run", "--run", "last", "--phases", "judge").code == 1
