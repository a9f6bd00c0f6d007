"""One error type for everything that a user can fix, and the exit codes."""

from enum import IntEnum, StrEnum, auto
from typing import Literal, NamedTuple

Remedy = Literal[
    "login",
    "repair_auth",
    "request_access",
    "retry",
    "wait",
    "server_error",
    "topup",
    "create_project",
    "pick_project",
    "explore_agents",
    "pick_agent",
    "agent_missing",
    "add_profile",
    "grant",
    "fix_input",
    "reconcile",
    "update",
    "report",
]


class Exit(IntEnum):
    OK = 0
    ERROR = 1
    GATE = 2
    UNAUTHORIZED = 3
    BUDGET = 4


class Step(StrEnum):
    """Something that the user can do with Rook. Each front end words it as a command, a key or an argument.

    Records and verdicts store these values, so a released one is never renamed.
    """

    ALLOW_CALL = auto()
    ANSWER_YES = auto()
    APPROVE_SERVER = auto()
    FIX_PROFILE = auto()
    GENERATE = auto()
    JUDGE_AGAIN = auto()
    LIFT_WRITE_HOLD = auto()
    LIST_SCENARIOS = auto()
    LIST_SERVERS = auto()
    LOG_IN = auto()
    RAISE_CALL_LIMIT = auto()
    REPEAT_RUN = auto()
    RESUME_RUN = auto()
    RUN_PHASES = auto()
    RUN_SCENARIO = auto()
    SET_JUDGE_MODEL = auto()
    SET_VARIABLE = auto()
    SHOW_REPORT = auto()
    TEST_PROFILE = auto()

    def on(self, *subjects: str) -> "NextStep":
        """This step, for the run, server or variable that it is about."""
        return NextStep(self, subjects)


class NextStep(NamedTuple):
    step: Step
    subjects: tuple[str, ...] = ()


class RookError(Exception):
    """The message names the cause, and `next_step` or the message the fix. `details` join the JSON document."""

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
        self.exit_code = exit_code
        self.details = details or {}

    def document(self) -> dict[str, object]:
        return {**self.details, "ok": False, "error": self.message, "remedy": self.remedy}


class RefusedError(RookError):
    """The user said no, or there was nobody to ask."""

    def __init__(self, message: str, next_step: Step | NextStep | None = None) -> None:
        super().__init__(message, "grant", next_step=next_step)
