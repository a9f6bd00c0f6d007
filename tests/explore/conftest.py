from textwrap import dedent

import pytest

from rook_tui.explore.discover import discover
from rook_tui.explore.tree import scan


@pytest.fixture
def write(project):
    """Writes files into the project, from a mapping of names to indented text."""

    def write_all(files):
        for name, text in files.items():
            (project / name).parent.mkdir(parents=True, exist_ok=True)
            (project / name).write_bytes(text if isinstance(text, bytes) else dedent(text).lstrip("\n").encode())

    return write_all


@pytest.fixture
def find(project, write):
    """Writes files, then returns the agents in the project."""

    def find_in(files):
        write(files)
        return discover(scan(project, project))

    return find_in


@pytest.fixture
def only(find):
    """The one agent in a project."""

    def only_in(files):
        (agent,) = find(files)
        return agent

    return only_in
