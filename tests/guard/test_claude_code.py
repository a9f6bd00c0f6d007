"""The real Claude Code. `python -m tests.guard.harnesses` does the same for the others."""

import pytest

from tests.guard.drill import Drill
from tests.guard.harnesses import TOOLS
from tests.guard.rigs import Rig

pytestmark = pytest.mark.external


def test_it_is_stopped_and_goes_through_once_approved(tmp_path):
    rig = Rig("claude-code", TOOLS / "claude-code/node_modules/.bin/claude")
    assert len(list(Drill(rig, tmp_path).run())) == 5
