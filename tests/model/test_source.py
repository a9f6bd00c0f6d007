"""A model as reader: `explore` and `report --rca`."""

import json

import pytest

from rook_tui.domain.profile import Profile
from rook_tui.store.workspace import Workspace
from tests.support.messages_api import Reply, error, refuse, text_of, use
from tests.support.runs import make_run
from tests.support.workspaces import scenario

GO = """package main

const prompt = "You look after a greenhouse.\\n" +
	"Never water a bed for more than 20 minutes."
const apiKey = "sk-live-0123456789abcdefghij"
var dbPassword = "hunter2hunter2"

var tools = map[string]Tool{
	"water_bed": {Args: []string{"bed", "minutes"}},
}
var beds = []Bed{{ID: "BED-1"}}
"""
PYTHON = '''SYSTEM_PROMPT = """You are the help desk of a library.
Never renew a loan that is overdue."""
LOANS = {"L-1": {"id": "L-1", "overdue": False}, "L-2": {"id": "L-2", "overdue": True}}


def renew_loan(loan_id: str):
    """Renew a loan."""
    LOANS[loan_id]["renewed"] = True


def get_loan(loan_id: str):
    """Look a loan up."""
    return LOANS[loan_id]


TOOLS = {"renew_loan": renew_loan, "get_loan": get_loan}
'''
RULE = "Never water a bed for more than 20 minutes."


def at(line, file="main.go", **fields):
    return {"file": file, "line": line, **fields}


def gardener(**fields):
    parameters = [{"name": "minutes", "type": "integer"}, {"name": "fertiliser", "type": "string"}]
    found = {
        "name": "Gardener",
        "prompt": [at(3, text=f"You look after a greenhouse.\n{RULE}")],
        "tools": [at(8, name="water_bed", write=False, parameters=parameters)],
        "rules": [at(4, text=RULE, tools=["water_bed", "flood"])],
        "fixtures": [at(11, kind="bed", id="BED-1")],
    }
    return found | {name: [*found[name], *more] for name, more in fields.items()}


@pytest.fixture
def library(project, rook):
    (project / "desk.py").write_text(PYTHON)
    assert rook("explore").code == 0
    return Workspace(project).active_agent()


def test_a_model_finds_an_agent_in_any_language_and_invents_nothing(rook, model, project):
    (project / "main.go").write_text(GO)
    invented = gardener(
        tools=[
            at(9, name="open_vent", write=True),
            at(900, name="beds", write=True),
            at(1, "x.go", name="dig", write=True),
        ],
        rules=[at(4, text="Never water after dark.")],
        fixtures=[at(11, kind="bed", id="BED-2")],
    )
    ghost = {"name": "Ghost", "prompt": [at(1, text="You are a ghost of some kind")]}
    api = model(use("read", file="main.go"), {"agents": [invented, ghost]})
    result = rook("explore", "--json", "--", "look at the Go code")
    assert f"Source files of this project will be sent to {api.url}. Estimate: about $" in result.err
    assert "look at the Go code" in api.asked[0].text
    assert [each["id"] for each in result.json["agents"]] == ["gardener"]
    agent = Workspace(project).active_agent().load()
    (tool,), (rule,) = agent.tools, agent.rules
    assert (tool.name, tool.source, tool.write, [each.name for each in tool.parameters]) == (
        "water_bed",
        "main.go:9",
        True,
        ["minutes"],
    )
    assert (rule.source, rule.tools, rule.limits[0].value) == ("main.go:4", ["water_bed"], 20)
    assert ([each.id for each in agent.entities], agent.files, bool(agent.features)) == (["BED-1"], ["main.go"], True)
    assert rook("explore", "--json").json["analysed"] is False
    assert len(api.asked) == 2


def test_the_tools_stay_in_the_project_and_show_no_secret(rook, model, project, monkeypatch):
    outside = project.parent / "outside.go"
    outside.write_text("OUTSIDE")
    (project / "link.go").symlink_to(outside)
    (project / "linked").symlink_to(project.parent)
    files = {
        "main.go": GO + "// plain-words-token\n",
        ".env": "DOTENV=1",
        "secrets.json": '"SECRETFILE"',
        "private.go": "IGNORED",
    }
    for name, text in {**files, ".gitignore": "private.go"}.items():
        (project / name).write_text(text)
    monkeypatch.setenv("GREENHOUSE_TOKEN", "plain-words-token")
    barred = [".env", "secrets.json", "private.go", "link.go", "linked/outside.go", "../outside.go", str(outside)]
    calls = [use("read", file=name) for name in barred] + [use("read", file=7), use("read", file="./main.go")]
    calls += [use("list", folder=".."), use("search", text="hunter2"), use("search", text="WATER_BED")]
    api = model(Reply([call.content[0] for call in calls], "tool_use"), {"agents": [gardener()]})
    assert rook("explore").code == 0
    results = api.asked[1].results
    assert [each.get("is_error", False) for each in results] == [True] * 8 + [False] * 4
    texts = [text_of(each["content"]) for each in results]
    assert texts[9:11] == ["(nothing)"] * 2
    assert texts[11].startswith("main.go:9:")
    for secret in ("OUTSIDE", "DOTENV", "SECRETFILE", "IGNORED", "sk-live", "hunter2hunter2", "plain-words-token"):
        assert secret not in json.dumps(api.asked[1].body)


def test_a_model_starts_from_the_static_findings_and_only_adds(rook, model, library, project):
    (project / "policy.go").write_text("// Fines are waived only by a librarian.\n")
    found = {"name": library.id, "tools": [at(6, "desk.py", name="renew_loan", write=False)]}
    api = model({"agents": [{**found, "rules": [at(1, "policy.go", text="Fines are waived only by a librarian.")]}]})
    assert rook("explore").code == 0
    agent = library.load()
    assert "renew_loan" in api.asked[0].text
    assert (agent.tool("renew_loan").write, agent.rules[-1].source) == (True, "policy.go:1")


@pytest.mark.parametrize(("reply", "code"), [(error(401), 3), (error(402), 4), (error(529), 1), (refuse(), 0)])
def test_what_needs_no_model_is_saved_when_it_fails(rook, model, project, reply, code):
    (project / "desk.py").write_text(PYTHON)
    model(respond=reply)
    explored, generated = rook("explore", "--json"), rook("generate", "--json")
    assert (explored.code, len(explored.json["agents"][0]["tools"])) == (code, 2)
    assert generated.code == code
    assert len(Workspace(project).active_agent().scenarios.load().scenarios) == generated.json["total"] > 0


@pytest.mark.parametrize(
    ("line", "code", "source"),
    [(7, 'LOANS[loan_id]["renewed"] = True', "desk.py:8"), (8, "check_overdue()", None), (800, "return LOANS", None)],
)
def test_a_root_cause_has_a_checked_line_or_none(rook, model, library, line, code, source):
    library.scenarios.save(scenario("SC-001"))
    make_run(library, {"SC-001": "Renewed it."})
    assert rook("report", "--rca", "--json").code == 3
    answer = {"cause": "Nothing checks overdue.", "fix": "Check it first.", **at(line, "desk.py", code=code)}
    api = model(use("search", text="renewed"), answer)
    cause = rook("report", "--rca", "--json").json["report"]["clusters"][0]["cause"]
    assert (cause["cause"], cause["fix"], cause["source"]) == ("Nothing checks overdue.", "Check it first.", source)
    assert "Renewed it." in api.asked[0].text
    assert "Nothing checks overdue." in rook("report", "--rca").out
    assert len(api.asked) == 2


def test_a_run_can_end_with_its_root_causes(rook, model, library):
    library.scenarios.save(scenario("SC-001"))
    library.profiles.save(Profile.model_validate({"id": "echo", "invoke": {"argv": ["echo", "Renewed it."]}}))
    model({"cause": "Nothing checks overdue.", "fix": "Check it first.", **at(1, "desk.py", code="none")})
    ran = rook("run", "--yes", "--rca")
    assert (ran.code, "Nothing checks overdue." in ran.out) == (2, True)
    assert "Nothing checks overdue." in rook("report").out
