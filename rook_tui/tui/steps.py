"""Next steps in the app's own words: a key where there is one, and otherwise a command that `.` offers."""

import re

from rook_tui.errors import NextStep, RookError, Step
from rook_tui.text.next_steps import COMMAND_BAR, SHELL, command_for, with_step

_KEYS = {
    Step.ACCEPT_FAILURES: "R runs it again, and a accepts it.",
    Step.ADD_DRAFT_PROFILE: "Press P to set that up.",
    Step.ADD_FIRST_PROFILE: "Press P to say how the agent is reached, or paste a curl.",
    Step.ADD_PROFILE: "Press P to add it.",
    Step.GIVE_PROFILE_SOURCE: "Press P to say how the agent is reached, or paste a curl.",
    Step.GIVE_PROFILE_SOURCE_OR_DRAFT: "Press P to say how the agent is reached, or paste a curl.",
    Step.JUDGE_AGAIN: "Then U judges the run again, without calling the agent.",
    Step.LIST_APPROVALS: "Press A to see what is waiting.",
    Step.LIST_FAILURES: "Press n for the next failure.",
    Step.LIST_RULES: "The Rules tab of pane 2 lists them.",
    Step.LIST_SCENARIOS: "Pane 2 lists what there is.",
    Step.PICK_AGENT: "Choose one in pane 1 with Enter.",
    Step.REPEAT_RUN: "Press 5 to run it five times.",
    Step.RESUME_RUN: "Press p to run the rest.",
    Step.SHOW_IDS: "Pane 2 lists them.",
    Step.SHOW_REPORT: "Pane 2 lists the failures.",
    Step.SHOW_WHAT_IS_MISSING: "Each one's evidence says what is missing.",
    Step.SHOW_WHY_INVALID: "Pane 2 lists the file, and its evidence says why.",
    Step.START_RUN: "Press r to start one.",
}
_KEY_OF_COMMAND = {"run": "r", "profile add": "P", "approve": "A"}
_SHELL_COMMAND = re.compile(rf"(?<=`){SHELL}(?=[a-z])")


def without_shell(text: str) -> str:
    """Stored messages and commands' views are worded for a shell. Here the same commands begin with a slash."""
    return _SHELL_COMMAND.sub(COMMAND_BAR, text)


def advice(text: str, step: Step | NextStep | None) -> str:
    """The text, then how to take the step."""
    kind = step.step if isinstance(step, NextStep) else step
    if kind is not None and kind in _KEYS:
        return f"{without_shell(text)} {_KEYS[kind]}".strip()
    return with_step(without_shell(text), step, COMMAND_BAR)


def explained(error: RookError) -> str:
    return advice(error.message, error.next_step)


def offered_command(step: Step | NextStep | None) -> str:
    """The command that `.` should offer for a step that has no key of its own."""
    kind = step.step if isinstance(step, NextStep) else step
    return command_for(step).removeprefix(SHELL) if step and kind not in _KEYS else ""


def key_for(command: str) -> str:
    """Textual's name for the key that leads to a command."""
    return _KEY_OF_COMMAND.get(command, "full_stop")
