"""One error type for everything that a user can fix, and the exit codes."""

from enum import IntEnum, StrEnum, auto
from typing import Literal, NamedTuple

Remedy = Literal[
    "login",  # There is no model key, or the stored one was rejected. Store one.
    "repair_auth",  # A key or a token from the environment was rejected. Replace it.
    "request_access",  # The key is good, but may not use this model. Ask its owner.
    "retry",  # Something failed that may work a second time. Try again.
    "wait",  # The other side limits your rate. Try again later.
    "server_error",  # The other side is failing. Try again when it has recovered.
    "topup",  # The budget or the provider's credit is used up. Raise it.
    "create_project",  # There is no such project. Create it.
    "pick_project",  # It is not clear which project is meant. Choose one.
    "explore_agents",  # No agent has been found yet. Explore the source.
    "pick_agent",  # It is not clear which agent is meant. Choose one.
    "agent_missing",  # The agent that was named, or its source, is not here.
    "add_profile",  # Rook does not know how to reach the agent. Add a profile.
    "grant",  # A question was refused, or there was nobody to ask. Answer it, or allow it beforehand.
    "fix_input",  # Fix the file or the command that the message names.
    "reconcile",  # You and your team changed the same files. Choose which side to keep.
    "update",  # The files are from a newer Rook. Upgrade this one.
    "report",  # It is a bug in Rook. The message names the log to attach to a report.
]


class Exit(IntEnum):
    OK = 0
    """The command did what was asked."""
    ERROR = 1
    """Something went wrong or was refused, or a run decided too little to be trusted. Any report is still returned."""
    GATE = 2
    """The command finished, and its answer is no: a run or an audit tripped a gate, the guard blocked a call, or a
    model is not fit to judge.
    """
    UNAUTHORIZED = 3
    """The model's key was rejected, or a step that only a model can do has none."""
    BUDGET = 4
    """The model's budget or credit is used up."""


class Step(StrEnum):
    """Something that the user can do with Rook. Each front end words it as a command, a key or an argument.

    Records and verdicts store these values, so a released one is never renamed.
    """

    ACCEPT_FAILURES = auto()
    ADD_DRAFT_PROFILE = auto()
    ADD_FIRST_PROFILE = auto()
    ADD_PROFILE = auto()
    ADD_SERVER = auto()
    ALLOW_CALL = auto()
    ALLOW_MODEL = auto()
    ANSWER_YES = auto()
    ANSWER_YES_OR_DO_STAGE = auto()
    APPROVE_SERVER = auto()
    AUDIT_AGAIN = auto()
    CHECK_KEYS = auto()
    CHECK_MODEL = auto()
    CHECK_TARGET = auto()
    CHOOSE_FRAMEWORK = auto()
    CHOOSE_OTHER_MODEL = auto()
    CHOOSE_OUTPUT = auto()
    CHOOSE_SIDE = auto()
    CREATE_PROJECT = auto()
    DISABLE_SERVER = auto()
    DO_STAGE = auto()
    ENFORCE_RULES = auto()
    EXPLORE = auto()
    EXPLORE_AGAIN = auto()
    EXPLORE_ELSEWHERE = auto()
    EXPLORE_LIVE = auto()
    EXPLORE_OR_ADD_AGENT = auto()
    EXPLORE_OR_USE_PROJECT = auto()
    FIND_SERVER = auto()
    FIX_PROFILE = auto()
    GENERATE = auto()
    GENERATE_ATTACKS = auto()
    GENERATE_CONTAINMENT = auto()
    RUN_CONTAINMENT = auto()
    GIVE_BASELINE = auto()
    GIVE_HEADER = auto()
    GIVE_MODEL_SETTING = auto()
    GIVE_PROFILE_SOURCE = auto()
    GIVE_PROFILE_SOURCE_OR_DRAFT = auto()
    GIVE_REMOTE = auto()
    GIVE_SERVER = auto()
    GIVE_SERVER_VARIABLE = auto()
    IMPORT_CASES = auto()
    JUDGE_AGAIN = auto()
    LIFT_WRITE_HOLD = auto()
    LIST_APPROVALS = auto()
    LIST_FAILURES = auto()
    LIST_RULES = auto()
    LIST_SCENARIOS = auto()
    LIST_SERVERS = auto()
    LIST_VARIABLES = auto()
    LOG_IN = auto()
    LOG_IN_AT = auto()
    LOG_IN_OR_SET_KEY = auto()
    LOWER_CONCURRENCY = auto()
    LOWER_MIN_DECIDED = auto()
    NAME_AGENT = auto()
    OPEN_BROWSER_VIEW = auto()
    PICK_AGENT = auto()
    PIPE_KEY = auto()
    RAISE_BUDGET = auto()
    RAISE_CALL_LIMIT = auto()
    REBUILD_VERDICTS = auto()
    RECORD_AGAIN = auto()
    REMOVE_GLOBAL_VARIABLE = auto()
    RENEW_VARIABLE = auto()
    REPEAT_RUN = auto()
    REPLACE_EDITED = auto()
    REPLACE_KEY = auto()
    REPLACE_OLDER = auto()
    REPLACE_PROFILE = auto()
    REPRODUCE = auto()
    REQUEST_MODEL_ACCESS = auto()
    RESET_MODELS = auto()
    RESUME_RUN = auto()
    RETRY_OR_WORK_OFFLINE = auto()
    REVIEW_RULES = auto()
    RUN_PHASES = auto()
    RUN_SCENARIO = auto()
    RUN_WITHOUT_BASELINE = auto()
    SAVE_BASELINE = auto()
    SAVE_REPAIR = auto()
    SET_BASE_URL = auto()
    SET_BUDGET = auto()
    SET_JUDGE_MODEL = auto()
    SET_PRICE = auto()
    SET_PRICE_OR_CLEAR_BUDGET = auto()
    SET_VARIABLE = auto()
    SHOW_EVERYTHING = auto()
    SHOW_IDS = auto()
    SHOW_REPORT = auto()
    SHOW_WHAT_IS_MISSING = auto()
    SHOW_WHAT_WAS_DROPPED = auto()
    SHOW_WHY_INVALID = auto()
    START_AUDIT = auto()
    START_RUN = auto()
    SYNC_AGAIN = auto()
    TAKE_FREE_PORT = auto()
    TEST_PROFILE = auto()
    UNSET_KEY = auto()
    UPDATE = auto()
    USE_AGENT = auto()
    USE_BASE_URL = auto()
    USE_FOUND_KEY = auto()
    USE_PROJECT = auto()
    WIRE_GUARD = auto()
    WORK_OFFLINE = auto()

    def on(self, *subjects: str) -> "NextStep":
        """This step, for the run, server or variable that it is about."""
        return NextStep(self, subjects)


class NextStep(NamedTuple):
    step: Step
    subjects: tuple[str, ...] = ()


class RookError(Exception):
    """Something that the user can fix. `message` names the cause, and `remedy` says what kind of fix it needs."""

    def __init__(
        self,
        message: str,
        remedy: Remedy = "fix_input",
        *,
        next_step: Step | NextStep | None = None,
        exit_code: Exit = Exit.ERROR,
        details: dict[str, object] | None = None,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.remedy: Remedy = remedy
        self.next_step = NextStep(next_step) if isinstance(next_step, Step) else next_step
        """What to do about it, unless the message says so."""
        self.exit_code = exit_code
        self.details = details or {}
        """More fields for the JSON document."""
        self.file: str | None = None
        """The file that could not be read, as the message names it."""

    def document(self) -> dict[str, object]:
        return {**self.details, "ok": False, "error": self.message, "remedy": self.remedy}


class RefusedError(RookError):
    """The user said no, or there was nobody to ask."""

    def __init__(self, message: str, next_step: Step | NextStep | None = None) -> None:
        super().__init__(message, "grant", next_step=next_step)
