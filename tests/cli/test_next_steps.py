"""The table that puts a typed step into words."""

import re

import pytest

from rook_tui.commands.catalog import COMMANDS
from rook_tui.commands.spec import SHARED
from rook_tui.errors import Step
from rook_tui.text.next_steps import COMMAND_BAR, command_for, with_step

GROUPS = {name.split()[0] for name in COMMANDS}
FLAGS = {param.flag for command in COMMANDS.values() for param in (*command.params, *SHARED) if param.flag}
FLAG = re.compile(r"(?<![\w-])--[a-z][a-z-]*")


@pytest.mark.parametrize("step", Step)
def test_a_step_names_only_commands_and_flags_that_exist(step):
    sentence = with_step("", step.on("explore", "explore"))
    assert sentence.endswith(".")
    assert set(re.findall(r"`rook (\w+)", sentence)) <= GROUPS
    assert set(FLAG.findall(sentence)) <= FLAGS


def test_a_step_is_worded_for_a_shell_or_for_the_command_bar():
    step = Step.APPROVE_SERVER.on("my notes")
    assert with_step("It was not started.", step, COMMAND_BAR).endswith(
        "started. Approve it with `/mcp approve my notes`."
    )
    assert command_for(step) == "rook mcp approve 'my notes'"
    assert command_for(Step.ANSWER_YES) == ""
