import stat

import pytest

from rook_tui.domain.agent import Agent, Feature
from rook_tui.errors import RookError
from rook_tui.store.files import write_file
from rook_tui.store.home import Home
from rook_tui.store.workspace import Workspace
from tests.support.workspaces import make_agent


def test_the_nearest_workspace_is_found(project):
    deep = project / "a" / "b"
    deep.mkdir(parents=True)
    assert Workspace.find(deep).root == deep
    make_agent(project)
    assert Workspace.find(deep).root == project


def test_each_way_to_lack_an_agent_has_its_remedy(project):
    def remedy():
        with pytest.raises(RookError) as caught:
            workspace.active_agent()
        return caught.value.remedy

    workspace = Workspace(project)
    assert remedy() == "explore_agents"
    for name in "ab":
        workspace.agent(name).save(Agent(id=name, name=name))
    assert remedy() == "pick_agent"
    workspace.use_agent("c")
    assert remedy() == "agent_missing"
    (workspace.dir / "settings.json").write_text('{"format": 2}')
    assert remedy() == "update"


def test_saving_an_agent_again_keeps_what_a_person_added(project):
    store = make_agent(project)
    path = store.dir / "agent.yaml"
    path.write_text("# ours\n" + path.read_text() + "owner: qa\n")
    store.save(Agent(id="helper", name="Helper", prompt="no", features=[Feature(id="F-001", title="t")]))
    assert path.read_text().startswith("# ours\n")
    assert "owner: qa" in path.read_text()
    assert (store.load().name, store.load().prompt, store.load().features[0].id) == ("Helper", "no", "F-001")


def test_a_failed_write_says_why_and_leaves_nothing(project):
    (project / "taken").mkdir()
    with pytest.raises(RookError, match="Cannot write taken"):
        write_file(project / "taken", "x")
    assert [path.name for path in project.iterdir()] == ["taken"]


def test_only_the_user_can_read_their_tables():
    home = Home.find()
    with home.edit("grants") as grants:
        grants["a"] = 1
    assert home.read("grants") == {"a": 1}
    assert stat.S_IMODE((home.config / "grants.json").stat().st_mode) == 0o600
