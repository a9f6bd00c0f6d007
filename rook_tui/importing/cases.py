"""What every format is read into, before it is compared with the scenarios that an agent has."""

from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from rook_tui import limits
from rook_tui.domain.agent import Agent
from rook_tui.domain.scenario import Scenario
from rook_tui.errors import RookError
from rook_tui.judge.validity import first_flaw
from rook_tui.store.documents import explain
from rook_tui.text.json_data import Json
from rook_tui.text.strings import clip

_LONGEST_QUOTE = 2000


class NoCounterpartError(Exception):
    """Rook has nothing that means the same. The message says why, as a clause."""


@dataclass
class Assertion:
    """One demand of the file, and what became of it."""

    kind: str
    """Its type, its metric or its column, as the file has it."""
    text: str = ""
    checks: list[Json] = field(default_factory=list)
    forbidden: list[str] = field(default_factory=list)
    difference: str = ""
    """How the checks differ from it in meaning, if they do."""
    why_not: str = ""
    """Why it was not carried over, if it was not."""

    @classmethod
    def not_carried(cls, kind: str, text: str, why: str) -> "Assertion":
        """It stays in the scenario, as a check that is never verified."""
        statement = clip(f"{kind}: {text}" if text else kind, _LONGEST_QUOTE)
        doubt = f"the `{kind}` assertion was not imported: {why}"
        return cls(kind, text, [{"statement": statement, "check": "unread", "doubt": doubt}], why_not=why)

    @property
    def needs_model(self) -> bool:
        return any(check["check"] == "llm_judge" for check in self.checks)

    def vetted(self) -> "Assertion":
        """Itself, unless one of its checks would make the whole scenario invalid."""
        checks = [{key: value for key, value in check.items() if key != "turn"} for check in self.checks]
        try:
            trial = Scenario.model_validate(
                {"id": "trial", "goal": "", "acceptance_criteria": checks, "forbidden": self.forbidden}
            )
        except ValidationError as error:
            return self.not_carried(self.kind, self.text, explain(error, editable=False).rstrip("."))
        flaw = first_flaw(trial, Agent(id="trial", name="trial"))
        return self.not_carried(self.kind, self.text, flaw.cause.rstrip(".")) if flaw else self


@dataclass
class Case:
    where: str
    """Its place in the file, as in "row 7" or "test 3"."""
    messages: list[str]
    assertions: list[Assertion]
    criteria: list[Json] | None = None
    """The checks, where they are not simply those of each assertion."""
    given_id: str = ""
    title: str = ""
    tags: list[str] = field(default_factory=list)
    settings: Json = field(default_factory=dict)
    """More of a scenario's keys."""
    skip_reason: str = ""
    """Why it cannot be sent to an agent, if it cannot."""


@dataclass
class CaseFile:
    format: str
    cases: list[Case] = field(default_factory=list)
    notes: dict[str, list[str]] = field(default_factory=dict)
    """Each thing that the user should know, with the places that it is about."""
    profile: dict[str, Any] | None = None
    """How the file reaches the agent, if it says."""

    def note(self, text: str, where: str = "") -> None:
        self.notes.setdefault(text, []).extend([where] if where else [])


def check_count(count: int, name: str) -> None:
    if count > limits.IMPORTED_CASES:
        raise RookError(f"{name} comes to more than the limit of {limits.IMPORTED_CASES:,} cases. Split it.")


def judged(statement: str) -> Json:
    return {"statement": statement, "check": "llm_judge"}
