import pytest

from tests.support.workspaces import make_agent


def test_projects_keep_their_agents_apart(project, rook):
    make_agent(project)
    assert rook("project", "create", "Check Out", "--json").json["project"] == "check-out"
    assert rook("status", "--json").json["agents"] == []
    make_agent(project, agent_id="cashier")
    assert rook("project", "--json").json["projects"] == [
        {"id": "check-out", "active": True, "agents": ["cashier"]},
        {"id": "default", "active": False, "agents": ["helper"]},
    ]
    rook("project", "use", "default")
    assert [agent["id"] for agent in rook("status", "--json").json["agents"]] == ["helper"]


@pytest.mark.parametrize(
    ("words", "remedy"),
    [(["create", "default"], "pick_project"), (["create", ".."], "fix_input"), (["use", "../x"], "create_project")],
)
def test_a_wrong_name_changes_nothing(project, rook, words, remedy):
    result = rook("project", *words, "--json")
    assert (result.code, result.json["remedy"], list(project.iterdir())) == (1, remedy, [])
