"""One error type for everything that a user can mend, and the exit codes."""

from enum import IntEnum
from typing import Literal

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


class RookError(Exception):
    """The message names the cause and the fix. `details` are added to the JSON document."""

    def __init__(
        self,
        message: str,
        remedy: Remedy = "fix_input",
        *,
        exit_code: Exit = Exit.ERROR,
        details: dict[str, object] | None = None,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.remedy: Remedy = remedy
        self.exit_code = exit_code
        self.details = details or {}

    def document(self) -> dict[str, object]:
        return {**self.details, "ok": False, "error": self.message, "remedy": self.remedy}


class RefusedError(RookError):
    """The user said no, or there was nobody to ask."""

    def __init__(self, message: str) -> None:
        super().__init__(message, "grant")
