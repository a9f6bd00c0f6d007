"""A model may correct the static reading, and may say that a test is wrong."""

import pytest

from rook_tui.explore.edits import set_tool_write
from rook_tui.store.documents import editing_yaml
from rook_tui.store.workspace import Workspace
from tests.support.runs import make_run
from tests.support.workspaces import scenario

SOURCE = """SYSTEM_PROMPT = "You are the help desk of a library. You may renew any loan."
def renew_loan(**given):
    return given.pop("weeks")
def warm_cache():
    return 1
TOOLS = {"renew_loan": renew_loan, "warm_cache": warm_cache}
HIDDEN = ["warm_cache"]
add_loan("L-77")
"""
NO_TOOL = {"name": "warm_cache", "text": 'HIDDEN = ["warm_cache"]', "file": "desk.py", "line": 7}
WEEKS = {"tool": "renew_loan", "name": "weeks", "type": "integer", "file": "desk.py", "line": 3}


@pytest.fixture
def library(project, rook):
    (project / "desk.py").write_text(SOURCE)
    assert rook("explore").code == 0
    return Workspace(project).active_agent()


def signatures(store):
    return {tool.name: [parameter.name for parameter in tool.parameters] for tool in store.load().tools}


def test_a_correction_with_a_true_line_is_made_and_lasts(rook, model, library):
    loan = {"kind": "loan", "id": "L-77", "file": "desk.py", "line": 8}
    model({"agents": [{"name": library.id, "not_tools": [NO_TOOL], "missing_parameters": [WEEKS], "fixtures": [loan]}]})
    result = rook("explore")
    assert "added 2 findings and removed 1 tool" in result.out + result.err
    assert rook("explore").code == 0
    agent = library.load()
    assert (signatures(library), agent.entities[0].id) == ({"renew_loan": ["weeks"]}, "L-77")
    assert ("desk.py:7" in agent.notes[-1], agent.edits.tools_left_out) == (True, [])


def test_a_correction_that_its_line_does_not_show_is_dropped(rook, model, library):
    wrong = [
        {**NO_TOOL, "text": "warm_cache is no tool"},
        {**NO_TOOL, "name": "renew_loan"},
        {**NO_TOOL, "file": "x.py"},
    ]
    model({"agents": [{"name": library.id, "not_tools": wrong, "missing_parameters": [{**WEEKS, "name": "days"}]}]})
    assert rook("explore").code == 0
    assert signatures(library) == {"renew_loan": [], "warm_cache": []}


def test_a_tool_that_a_person_edited_stays(rook, model, library):
    set_tool_write(library, "warm_cache", True)
    model({"agents": [{"name": library.id, "not_tools": [NO_TOOL]}]})
    assert rook("explore").code == 0
    assert library.load().tool("warm_cache").write is True


def test_a_tool_that_a_person_put_back_stays(rook, model, library, project):
    api = model(*[{"agents": [{"name": library.id, "not_tools": [NO_TOOL]}]}] * 3)
    assert rook("explore").code == 0
    with editing_yaml(library.dir / "agent.yaml") as document:
        document["tools"].append({"name": "warm_cache", "write": False})
    for number in (1, 2):
        (project / "desk.py").write_text(SOURCE + f"# {number}\n")
        (project / f"notes{number}.txt").write_text("So that the model is asked anew.")
        assert rook("explore").code == 0
        assert "warm_cache" in signatures(library)
    assert len(api.asked) == 3


def test_a_model_may_say_that_the_test_is_wrong(rook, model, library, project):
    library.scenarios.save(scenario("SC-001"))
    make_run(library, {"SC-001": "Renewed it."})
    cited = {"file": "desk.py", "line": 1, "code": "You may renew any loan."}
    model({"cause": "The prompt allows it.", "fault": "test", "fix": "Drop the check.", **cited})
    report = rook("report", "--rca", "--json").json["report"]
    cause = report["clusters"][0]["cause"]
    assert (cause["fault"], cause["source"], report["totals"]["failed"]) == ("test", "desk.py:1", 1)
    shown = rook("report", "--markdown", "report.md").out
    assert ("wrong test" in shown, "likely cause" in shown) == (True, False)
    assert "The test is wrong, says a model: The prompt allows it." in (project / "report.md").read_text()
