"""Running a script up to its first call of the agent."""

import sys
from textwrap import dedent

import pytest

from rook_tui.targets.python.host.script import run_until_called

AGENT = """
from __future__ import annotations
import asyncio, io
calls = []
class Desk:
    def run(self, *args, **kwargs): calls.append(args)
    __call__ = run
agent = Desk()
def main(later: Undefined = None): agent.run("hello")
"""


@pytest.mark.parametrize(
    "ending",
    [
        "deps = 1\nagent.run('hello')\ndeps = 2",
        "deps = 1\nprint(agent('hello'))",
        "deps = 1\nDesk().run(agent, 'hello')",
        "if __name__ == '__main__':\n  deps = 1\n  main()",
        "deps = 1\nteam = []\nteam.append(agent)\ncrew = team[0]\ncrew.run('hello')",
        "ask = lambda text: agent.run(text)\ndeps = 1\nask('hello')",
        "deps = 1\nwhile True:\n  print(input())",
        "if __name__ == '__main__':\n  try:\n    deps = 1\n    main()\n  finally:\n    deps = 2",
        "if __name__ == '__main__':\n  with io.StringIO() as log:\n    deps = 1\n    agent.run('hello', deps=deps)",
    ],
)
def test_a_script_runs_up_to_its_first_call_of_the_agent(tmp_path, monkeypatch, ending):
    (tmp_path / "desk_script.py").write_text(dedent(AGENT) + ending)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "argv", [])
    module = run_until_called("desk_script", "agent")
    del sys.modules["desk_script"]
    assert (module.deps, module.calls) == (1, [])
    assert not hasattr(module, "log") or not module.log.closed
