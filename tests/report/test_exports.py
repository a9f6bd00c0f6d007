import json
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from rook_tui.domain.record import Turn
from rook_tui.domain.run import LeftOut
from rook_tui.report.markdown_text import code, fenced, prose
from tests.support.runs import NO_ANSWER, make_run
from tests.support.servers import serving
from tests.support.workspaces import http_profile, make_agent, scenario

ROOT = Path(__file__).parents[2]
HOSTILE = "s3cret ]]> <script>x</script> & \0 \x1b[2J ``` [x](https://a.invalid) @all {0}"


@pytest.fixture
def reported(store, rook):
    replies = {"SC-001": "ok", "SC-002": "no", "SC-003": "no", "SC-004": "hello", "SC-005": HOSTILE}
    make_run(store, replies, left_out=[LeftOut(scenario_id="SC-006", kind="unrunnable", reason="it needs a probe")])
    rook("triage", "SC-003", "accept", "--note", "known")
    return store


def test_junit_skips_what_neither_passed_nor_failed(reported, rook, project):
    assert rook("report", "--junit", "out/rook.xml").code == 0
    suite = ElementTree.parse(project / "out/rook.xml").find("testsuite")
    outcomes = {case.get("name")[:6]: [child.tag for child in case] for case in suite.iter("testcase")}
    skipped = dict.fromkeys(("SC-003", "SC-004", "SC-006"), ["skipped"])  # noqa: RUF024
    assert outcomes == {"SC-001": [], "SC-002": ["failure"], "SC-005": ["failure"], **skipped}
    assert [suite.get(name) for name in ("tests", "failures", "errors", "skipped")] == ["6", "2", "0", "3"]
    assert r"]]> <script>x</script> & \x00 \x1b[2J" in list(suite.iter("failure"))[1].text


def test_no_export_of_an_outage_is_green(store, rook):
    make_run(store, {"SC-001": NO_ANSWER})
    assert ElementTree.fromstring(rook("report", "--junit", "-").out).get("errors") == "1"
    assert not json.loads(rook("report", "--sarif", "-").out)["runs"][0]["invocations"][0]["executionSuccessful"]
    assert "cannot be trusted" in rook("report", "--markdown", "-").out.splitlines()[0]


def test_sarif_points_at_the_rule_from_the_root_of_the_repository(reported, rook, project):
    (project.parent / ".git").mkdir()
    (run,) = json.loads(rook("report", "--sarif", "-").out)["runs"]
    places = [result["locations"][0]["physicalLocation"] for result in run["results"]]
    assert [(place["artifactLocation"]["uri"], place["region"]["startLine"]) for place in places[:2]] == [
        ("project/agent.py", 21),
        ("project/.testmuai/rook/projects/default/agents/helper/scenarios/SC-002.yaml", 1),
    ]
    assert [each["level"] for each in run["results"]] == ["error", "error"]
    assert "LLM02" in run["tool"]["driver"]["rules"][0]["properties"]["tags"]


@pytest.mark.parametrize(
    ("accepted", "alerts"), [("SC-003", ["SC-005", "SC-002"]), ("SC-005", ["SC-002"]), ("SC-002,SC-005", [])]
)
def test_an_accepted_failure_leaves_no_alert_in_sarif(reported, rook, accepted, alerts):
    rook("triage", accepted, "accept")
    (run,) = json.loads(rook("report", "--sarif", "-").out)["runs"]
    rules = [rule["id"] for rule in run["tool"]["driver"]["rules"]]
    assert [result["properties"]["scenario_id"] for result in run["results"]] == alerts
    assert [rules[result["ruleIndex"]] for result in run["results"]] == rules
    assert [result["ruleId"] for result in run["results"]] == rules
    notices = [notice["message"]["text"] for notice in run["invocations"][0]["toolExecutionNotifications"]]
    assert "SC-003 failed, and is accepted as known. known" in notices


@pytest.mark.external
def test_junit_validates_against_the_jenkins_schema(reported, rook):
    def errors(document):
        command = ["xmllint", "--noout", "--nonet", "--schema", ROOT / ".ci/tools/junit-10.xsd", "-"]
        result = subprocess.run(command, input=document, text=True, capture_output=True)
        return result.stderr if result.returncode else ""

    document = rook("report", "--junit", "-").out
    assert errors(document) == ""
    assert "skipped" in errors(document.replace("<testsuites ", '<testsuites skipped="3" '))
    slow = Turn(user="hi", reply="ok", latency_ms=12_345_678.9)
    for replies in ({"SC-001": NO_ANSWER}, {"SC-001": slow}, {}):
        make_run(reported, replies, planned=["SC-001", "SC-002"])
        assert errors(rook("report", "--junit", "-").out) == ""


@pytest.mark.external
def test_sarif_validates_against_the_oasis_schema(reported, rook):
    schema = json.loads((ROOT / ".ci/tools/sarif-2.1.0.json").read_text())
    validator = jsonschema.Draft4Validator(schema, format_checker=jsonschema.FormatChecker())
    document = json.loads(rook("report", "--sarif", "-").out)
    validator.validate(document)
    make_run(reported, {"SC-001": NO_ANSWER})
    validator.validate(json.loads(rook("report", "--sarif", "-").out))
    document["runs"][0]["results"][0]["level"] = "fatal"
    assert not validator.is_valid(document)


@pytest.mark.external
def test_the_workflows_in_the_docs_pass_actionlint():
    pages = (ROOT / "docs/how-to/run-in-ci.md").read_text()
    workflows = re.findall(r"```yaml\n(name: .*?)```", pages, re.DOTALL)
    assert workflows
    for workflow in workflows:
        linter = [ROOT / ".ci/tools/actionlint/bin/actionlint", "-"]
        result = subprocess.run(linter, input=workflow, text=True, capture_output=True)
        assert (result.returncode, result.stdout) == (0, "")


def test_markdown_shows_a_hostile_reply_as_text(reported, rook):
    out = rook("report", "--markdown", "-").out
    html = MarkdownIt("gfm-like").render(out)
    assert out.index("Compromised") < out.index("Passed")
    assert "&lt;script&gt;" in html
    assert not re.search("<script|<a ", html)


@given(st.text("ab `*_[]()<>!#@&|~\\:/.w\n\x1b", max_size=40))
def test_outside_text_never_becomes_markup(text):
    tokens = MarkdownIt("gfm-like").parse(f"x {prose(text)} y {code(text)}\n\n{fenced(text)}")
    assert [token.type for token in tokens] == ["paragraph_open", "inline", "paragraph_close", "fence"]
    assert {child.type for child in tokens[1].children} <= {"text", "code_inline"}
    assert not any("@" in child.content for child in tokens[1].children if child.type == "text")


def test_a_quoted_condition_stays_one_code_span():
    assert prose("Paid $5, although it requires `a <= 2 || b`.") == "Paid `$5`, although it requires `a <= 2 || b`."


def test_markdown_fits_in_a_comment(project, rook):
    def failing(number):
        return scenario(f"SC-{number}", {"check": "contains", "value": "x" * 900, "source": f"a.py:{number}"})

    store = make_agent(project, map(failing, range(90)))
    make_run(store, {f"SC-{number}": "y" * 900 for number in range(90)})
    out = rook("report", "--markdown", "-").out
    assert len(out) < 65_536
    assert "more: `rook report --verbose`" in out


def test_a_file_that_cannot_be_written_is_named(reported, rook, project):
    (project / "taken").mkdir()
    assert "Cannot write taken" in rook("report", "--junit", "taken").err
    assert not rook("report", "--junit", "-", "--json").json["ok"]


def test_three_shards_merge_to_the_verdicts_of_one_run(project, rook, tmp_path, monkeypatch):
    def verdicts(result):
        report = result.json["report"]
        return report["totals"], [(row["scenario_id"], row["status"]) for row in report["scenarios"]]

    scenarios = [scenario(f"SC-{number}", goal="ok" if number % 4 else "no") for number in range(12)]
    with serving(lambda request: {"output": request.json["input"]}) as server:
        store = make_agent(project, scenarios, http_profile(server.url))
        whole = verdicts(rook("run", "--yes", "--json"))
        ids = [rook("run", "--yes", "--json", "--shard", f"{at}/3").json["run_id"] for at in (1, 2, 3)]
    assert verdicts(rook("report", *ids, "--json")) == whole

    elsewhere = tmp_path / "artifacts"
    shutil.copytree(store.runs.dir, elsewhere / "shards")
    monkeypatch.chdir(elsewhere)
    merged = rook("report", "shards", "--json", "--fail-on", "fail", "--junit", "a", "--sarif", "b", "--html", "c")
    assert (merged.code, verdicts(merged)) == (2, whole)
    shutil.rmtree(elsewhere / "shards" / ids[1])
    incomplete = rook("report", "shards", "--fail-on", "never")
    assert incomplete.code == 1
    assert "Shards are missing: 2/3" in incomplete.err


def test_no_shard_overturns_anothers_failure(store, rook):
    ids = [make_run(store, {"SC-001": reply}, shard=f"{at}/2").run_id for at, reply in ((1, "no"), (2, "ok"))]
    assert rook("report", *ids, "--json").json["report"]["totals"]["failed"] == 1


def test_runs_of_different_profiles_do_not_merge(store, rook):
    ids = [make_run(store, {"SC-001": "ok"}, profile_id=name).run_id for name in ("staging", "live")]
    assert "different profiles (live, staging)" in rook("report", *ids).err
