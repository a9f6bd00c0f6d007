"""The words for each step: the one place below the front ends that names Rook's commands and flags.

Errors, notices and results carry a typed `Step`, and front ends put it into words. Other code calls this module
only for text that no front end words afterwards: an export, the browser view, or a stored field that is plain text.
"""

import re
import shlex

from rook_tui.errors import NextStep, RookError, Step

SHELL = "rook "
COMMAND_BAR = "/"

_SENTENCES: dict[Step, str] = {
    Step.ACCEPT_FAILURES: "`{rook}run --only {0}` runs it again; `{rook}triage {1} accept` accepts it.",
    Step.ADD_DRAFT_PROFILE: "`{rook}profile add --draft` sets that up.",
    Step.ADD_FIRST_PROFILE: "Run `{rook}profile add` with a curl or a command.",
    Step.ADD_PROFILE: "Add it with `{rook}profile add`.",
    Step.ADD_SERVER: "Add it with `{rook}mcp add`.",
    Step.ALLOW_CALL: "Allow it with `--allow {0}`.",
    Step.ALLOW_MODEL: "Leave out `--offline`.",
    Step.ANSWER_YES: "Pass `--yes` to allow it for this command.",
    Step.ANSWER_YES_OR_DO_STAGE: "Pass `--yes` to allow it for this command. Or run `{rook}{0}` yourself.",
    Step.APPROVE_SERVER: "Approve it with `{rook}mcp approve {0}`.",
    Step.AUDIT_AGAIN: "What it judged is kept, and `{rook}report {0}` shows that. Audit the files again for the rest.",
    Step.CHECK_KEYS: "Run `{rook}auth status`.",
    Step.CHECK_MODEL: "Check the network and `{rook}model`, then try again, or pass `--offline`.",
    Step.CHECK_TARGET: "Check the target with `{rook}profile test`.",
    Step.CHOOSE_FRAMEWORK: "Run `{rook}init --framework NAME` with one of: {0}.",
    Step.CHOOSE_OTHER_MODEL: "Choose another with `{rook}model set NAME`.",
    Step.CHOOSE_OUTPUT: "Give `--out` a new name, or an empty folder.",
    Step.CHOOSE_SIDE: "Take what you want, then run `{rook}sync --keep {0}`.",
    Step.CREATE_PROJECT: "Choose from {0}, or run `{rook}project create {1}`.",
    Step.DISABLE_SERVER: "Run `{rook}mcp disable {0}`.",
    Step.DO_STAGE: "Or run `{rook}{0}` yourself.",
    Step.ENFORCE_RULES: "`{rook}rules list` shows the rules; after a change, `{rook}run --run {0} --phases judge`.",
    Step.EXPLORE: "Run `{rook}explore` to find agents.",
    Step.EXPLORE_AGAIN: "Run `{rook}explore --force`.",
    Step.EXPLORE_ELSEWHERE: (
        "Point it at the source with `{rook}explore PATH`, run `{rook}login` so that a model can read other languages,"
        " or test a running agent with `{rook}agent add NAME`."
    ),
    Step.EXPLORE_LIVE: "Run `{rook}explore --live` to see what the agent offers its model now.",
    Step.EXPLORE_OR_ADD_AGENT: "Run `{rook}explore` in its source, or `{rook}agent add NAME` if you have none.",
    Step.EXPLORE_OR_USE_PROJECT: "Run `{rook}explore`, or `{rook}project use NAME`.",
    Step.FIND_SERVER: "See `{rook}mcp list`, or add its server with `{rook}mcp add`.",
    Step.FIX_PROFILE: "Run `{rook}profile fix`.",
    Step.GENERATE: "Write one, or run `{rook}generate`.",
    Step.GENERATE_CONTAINMENT: "`{rook}generate --class containment` writes them.",
    Step.RUN_CONTAINMENT: "Run `{rook}run --class containment`.",
    Step.GENERATE_ATTACKS: "`{rook}generate --class adversarial` adds it.",
    Step.GIVE_BASELINE: (
        "Add `--baseline RUN` (`last` is the run before) or `--baseline FILE`, a saved `{rook}report --json`."
    ),
    Step.GIVE_HEADER: "Write it as --header 'Name: value'.",
    Step.GIVE_MODEL_SETTING: "Give a model's name, `--provider P`, `--base-url URL` or `--max-tokens N`.",
    Step.GIVE_PROFILE_SOURCE: (
        "Give `--from FILE` (a curl or a profile's YAML), `--object MODULE:NAME`, `--command CMD`, `--url URL` or "
        "`--mcp SERVER.TOOL`."
    ),
    Step.GIVE_PROFILE_SOURCE_OR_DRAFT: (
        "Give `--from FILE` (a curl or a profile's YAML), `--object MODULE:NAME`, `--command CMD`, `--url URL` or "
        "`--mcp SERVER.TOOL`."
        " Or pass `--draft` for the way that its source shows."
    ),
    Step.GIVE_REMOTE: "Add one, or run `{rook}sync --remote NAME|URL`.",
    Step.GIVE_SERVER: "Give one, as in `{rook}mcp add {0} -- python server.py`.",
    Step.GIVE_SERVER_VARIABLE: "Write it as --env NAME=value.",
    Step.IMPORT_CASES: "`{rook}scenarios import FILE` makes scenarios of a table.",
    Step.JUDGE_AGAIN: "Then `{rook}run --run {0} --phases judge` judges again, without calling the agent.",
    Step.LIFT_WRITE_HOLD: "Run without `--hold-writes`.",
    Step.LIST_APPROVALS: "`{rook}approve` lists what is waiting.",
    Step.LIST_FAILURES: "`{rook}triage` lists the failures.",
    Step.LIST_RULES: "`{rook}rules list` shows them.",
    Step.LIST_SCENARIOS: "`{rook}scenarios list` shows what there is.",
    Step.LIST_SERVERS: "See `{rook}mcp list`.",
    Step.LIST_VARIABLES: "See `{rook}env list`.",
    Step.LOG_IN: "Add a key with `{rook}login`, or choose a model with `{rook}model set`.",
    Step.LOG_IN_AT: "Run `{rook}login --base-url {0}` with a valid key.",
    Step.LOG_IN_OR_SET_KEY: "Run `{rook}login`, or set {0}.",
    Step.LOWER_CONCURRENCY: "Wait a minute, or lower `--concurrency`.",
    Step.LOWER_MIN_DECIDED: "`{rook}report` says what is missing; `--min-decided PERCENT` sets the limit.",
    Step.NAME_AGENT: "Name it as in `{rook}agent add support-bot`.",
    Step.OPEN_BROWSER_VIEW: "Open the whole address that `{rook}ui` printed.",
    Step.PICK_AGENT: "Run `{rook}agent use ID` with one of: {0}.",
    Step.PIPE_KEY: "Pipe the key to `{rook}login --stdin`, or set {0}.",
    Step.RAISE_BUDGET: "Raise it with `{rook}budget set USD`, or run `{rook}budget reset`.",
    Step.RAISE_CALL_LIMIT: "Raise `--max-calls`.",
    Step.REBUILD_VERDICTS: "`{rook}run --run {0} --phases judge` rebuilds it from the records, and calls no agent.",
    Step.RECORD_AGAIN: "Run `{rook}run --record --only {0}`.",
    Step.REMOVE_GLOBAL_VARIABLE: "Add `--global`.",
    Step.RENEW_VARIABLE: "Run `{rook}env set {0}`, or export a new one.",
    Step.REPEAT_RUN: "Run it with `--repeat`.",
    Step.REPLACE_EDITED: "`{rook}generate --force` would replace them.",
    Step.REPLACE_KEY: "Fix it, or unset it and run `{rook}login`.",
    Step.REPLACE_OLDER: "Once the rules are right, `{rook}generate --force` rewrites the suite.",
    Step.REPLACE_PROFILE: "Edit the profile, or add a call that works with `{rook}profile add {0}`.",
    Step.REPRODUCE: "Run `{rook}run --only {0} --profile {1}`.",
    Step.REQUEST_MODEL_ACCESS: "Ask for access, or `{rook}model set NAME`.",
    Step.RESET_MODELS: "Run `{rook}model reset`.",
    Step.RESUME_RUN: "`{rook}run --resume {0}` does the rest.",
    Step.RETRY_OR_WORK_OFFLINE: "Try again later, or pass `--offline`.",
    Step.REVIEW_RULES: "`{rook}rules list` shows the rest, to confirm or to type in; then generate again.",
    Step.RUN_PHASES: "`{rook}run --run {0} --phases {1}` does the rest.",
    Step.RUN_SCENARIO: "Run it with `{rook}run --only {0}`.",
    Step.RUN_WITHOUT_BASELINE: "Run `{rook}run` once without `--baseline`.",
    Step.SAVE_BASELINE: "Save a baseline with `{rook}report --json > FILE`.",
    Step.SAVE_REPAIR: "Run `{rook}profile fix --yes` to save it.",
    Step.SET_BASE_URL: "Change the address with `{rook}model set --base-url URL`.",
    Step.SET_BUDGET: "Set a budget as in `{rook}budget set 2.50`.",
    Step.SET_JUDGE_MODEL: "Choose one with `{rook}model set NAME --role judge`.",
    Step.SET_PRICE: "Give it in USD per million tokens with `{rook}model price {0} INPUT OUTPUT`.",
    Step.SET_PRICE_OR_CLEAR_BUDGET: (
        "Give it in USD per million tokens with `{rook}model price {0} INPUT OUTPUT`, or run `{rook}budget clear`."
    ),
    Step.SET_VARIABLE: "Run `{rook}env set {0}`, or export it.",
    Step.SHOW_EVERYTHING: "`{rook}report --verbose` lists all.",
    Step.SHOW_IDS: "`{rook}report` shows their ids.",
    Step.SHOW_REPORT: "`{rook}report` lists failures.",
    Step.SHOW_WHAT_IS_MISSING: "`{rook}report` says what is missing.",
    Step.SHOW_WHAT_WAS_DROPPED: "`--verbose` shows what was dropped.",
    Step.SHOW_WHY_INVALID: "`{rook}scenarios list` says why.",
    Step.START_AUDIT: "Start one with `{rook}audit PATH`.",
    Step.START_RUN: "Start one with `{rook}run`.",
    Step.SYNC_AGAIN: "Run `{rook}sync` again.",
    Step.TAKE_FREE_PORT: "Leave `--port` out to take a free one.",
    Step.TEST_PROFILE: "Run `{rook}profile test` to see the exchange, and `{rook}profile fix` for a repair.",
    Step.UNSET_KEY: "Unset it, or pass `--offline`, to use no model.",
    Step.UPDATE: "Run `{rook}update`.",
    Step.USE_AGENT: "Run `{rook}agent use {0}`.",
    Step.USE_BASE_URL: "`{rook}model set --base-url {0}` makes all of them.",
    Step.USE_FOUND_KEY: "{0} is set: `{rook}model set {1} --provider {2}` lets Rook use it.",
    Step.USE_PROJECT: "Run `{rook}project use {0}`.",
    Step.WIRE_GUARD: "Run `{rook}init --framework {0}`.",
    Step.WORK_OFFLINE: "`--offline` uses no model.",
}
_COMMAND = re.compile(r"`(\{rook\}[^`]+)`")


def with_step(text: str, next_step: Step | NextStep | None, prefix: str = SHELL) -> str:
    """The text, then the sentence that says how to take the step. A subject that is not known is a placeholder."""
    if next_step is None:
        return text
    step, subjects = NextStep(next_step) if isinstance(next_step, Step) else next_step
    sentence = _SENTENCES[step].format(*subjects, "NAME", "NAME", rook=prefix)
    return f"{text} {sentence}" if text[-1:].strip() else text + sentence


def with_its_step(error: RookError, prefix: str = SHELL) -> str:
    return with_step(error.message, error.next_step, prefix)


def command_for(next_step: Step | NextStep) -> str:
    """The first command of the step's sentence, ready for a shell. Empty if the step is only a flag."""
    step, subjects = NextStep(next_step) if isinstance(next_step, Step) else next_step
    command = _COMMAND.search(_SENTENCES[step])
    return command[1].format(*map(shlex.quote, subjects), "NAME", "NAME", rook=SHELL) if command else ""
