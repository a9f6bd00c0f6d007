"""Drafting a profile where Rook works in one folder of a larger repository."""

import pytest

from rook_tui.explore.discover import discover
from rook_tui.explore.tree import scan


@pytest.mark.parametrize(
    ("imported", "repository", "invoke"),
    [
        ("demos.shared", ".git", {"object": "demos.desk.main:desk", "env": {"PYTHONPATH": "../.."}}),
        ("demos.absent", ".git", {"object": "main:desk"}),
        ("demos.shared", "demos/desk/.git", {"object": "main:desk"}),
    ],
)
def test_an_import_from_higher_up_in_the_repository_is_put_on_the_path(project, write, imported, repository, invoke):
    source = f"from agents import Agent\nfrom {imported} import ask\ndesk = Agent(name='Desk', instructions='Help.')"
    write({"demos/desk/main.py": source, "demos/shared.py": "ask = input", f"{repository}/HEAD": ""})
    folder = project / "demos/desk"
    (agent,) = discover(scan(folder, folder))
    assert agent.draft_profile["invoke"] == invoke
