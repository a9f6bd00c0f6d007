"""The words for each step that the layers below can suggest. They name no command or flag themselves."""

from rook_tui.errors import NextStep, RookError, Step

SHELL = "rook "
COMMAND_BAR = "/"

_SENTENCES: dict[Step, str] = {
    Step.ALLOW_CALL: "Allow it with `--allow {0}`.",
    Step.ANSWER_YES: "Pass `--yes` to allow it for this command.",
    Step.APPROVE_SERVER: "Approve it with `{rook}mcp approve {0}`.",
    Step.FIX_PROFILE: "Run `{rook}profile fix`.",
    Step.GENERATE: "Write one, or run `{rook}generate`.",
    Step.JUDGE_AGAIN: "Then `{rook}run --run {0} --phases judge` judges again, without calling the agent.",
    Step.LIFT_WRITE_HOLD: "Run without `--hold-writes`.",
    Step.LIST_SCENARIOS: "`{rook}scenarios list` shows what there is.",
    Step.LIST_SERVERS: "See `{rook}mcp list`.",
    Step.LOG_IN: "Add a key with `{rook}login`.",
    Step.RAISE_CALL_LIMIT: "Raise `--max-calls`.",
    Step.REPEAT_RUN: "Run it with `--repeat`.",
    Step.RESUME_RUN: "`{rook}run --resume {0}` does the rest.",
    Step.RUN_PHASES: "`{rook}run --run {0} --phases {1}` does the rest.",
    Step.RUN_SCENARIO: "Run it with `{rook}run --only {0}`.",
    Step.SET_JUDGE_MODEL: "Choose one with `{rook}model set NAME --role judge`.",
    Step.SET_VARIABLE: "Run `{rook}env set {0}`, or export it.",
    Step.SHOW_REPORT: "`{rook}report` lists failures.",
    Step.TEST_PROFILE: "Run `{rook}profile test` to see the exchange, and `{rook}profile fix` for a repair.",
}


def with_step(text: str, next_step: Step | NextStep | None, prefix: str = SHELL) -> str:
    """The text, then the sentence that says how to take the step. A subject that is not known is a placeholder."""
    if next_step is None:
        return text
    step, subjects = NextStep(next_step) if isinstance(next_step, Step) else next_step
    sentence = _SENTENCES[step].format(*subjects, "NAME", "NAME", rook=prefix)
    return f"{text} {sentence}" if text[-1:].strip() else text + sentence


def explained(error: RookError, prefix: str = SHELL) -> str:
    return with_step(error.message, error.next_step, prefix)
