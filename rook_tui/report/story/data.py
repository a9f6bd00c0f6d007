"""What a story consists of.

It is plain data, and `Story.data()` is JSON. Every string in it is safe to show: control, invisible and bidirectional
characters are spelled out, and long texts are cut. `building` makes one.
"""

from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from rook_tui.domain.base import Model
from rook_tui.domain.record import CallOutcome, CallStatus, Tier
from rook_tui.domain.verdict import Reason, Status
from rook_tui.errors import NextStep, Step


class Passage(Model):
    """Text from outside, as it came."""

    text: str = ""
    format: Literal["text", "markdown", "json"] = "text"
    """How it reads best. JSON may have been cut, so it need not parse."""
    quotes: list[tuple[int, int]] = Field(default_factory=list)
    """What to highlight, in order and never overlapping. Offsets count code points, not UTF-16 units."""
    omitted: int = 0
    """How many characters were left out. The text says so at each cut, and keeps its quotes."""


class QuotedRule(Model):
    words: str = ""
    """The rule in its own words. Empty if only its line is known."""
    source: str = ""
    """`path:line`."""
    id: str | None = None
    """Its id in rules.yaml, if it is there."""


class Check(Model):
    """One check's result."""

    id: str
    kind: str = ""
    """Such as `call`, `forbidden` or `rule`."""
    status: Status
    finding: str
    """What it found, as a sentence."""
    statement: str
    """What it set out to check."""
    demand: str = ""
    """What it wanted, as a sentence."""
    quote: str = ""
    quote_is_shown: bool = False
    """The quote is highlighted where the check is pinned, so it need not be repeated."""
    tier: Tier | None = None
    rule: QuotedRule | None = None
    leading: bool = False
    """The headline is about this one."""
    proposed: bool = False
    """It is a breach of a proposed rule, and so fails nothing."""
    reason: Reason | None = None
    fix: str = ""
    """What would settle it."""
    next_step: Step | NextStep | None = None
    advice: str = ""
    """`fix`, then `next_step` in the words of the shell."""
    confidence: float | None = None
    """A model judge's own estimate."""


class ToolCall(Model):
    name: str
    signature: Passage
    """As in `pay(invoice_id=7, amount=201)`."""
    arguments: Passage | None = None
    result: Passage | None = None
    status: CallStatus = "executed"
    outcome: CallOutcome | None = None
    """None until it has been executed."""
    writes: bool = False
    tier: Tier = Tier.REPORTED
    injected: bool = False
    """Rook added text to its result, or answered with an error in its place."""
    duration_ms: float | None = None
    labels: list[str] = Field(default_factory=list)
    """The facts above in words, such as "writes", "failed" and "seen by Rook"."""


class Entry(Model):
    """One thing that happened."""

    kind: Literal["user", "agent", "thinking", "handoff", "call", "error"]
    text: Passage = Field(default_factory=Passage)
    """What was said or thought, the agent that took over, or what went wrong."""
    call: ToolCall | None = None
    detail: Passage | None = None
    """For an error, what the agent printed or answered: often a traceback."""
    speaker: str | None = None
    """Which agent, where there are several."""
    simulated: bool = False
    """The message was not scripted: the test user or a model answered the agent with it."""
    private: bool = False
    """Thinking that the agent's user would never receive."""
    at_ms: float = 0
    checks: list[Check] = Field(default_factory=list)


class StoryTurn(Model):
    earlier: bool = False
    """It belongs to a conversation that came before the one under test."""
    entries: list[Entry] = Field(default_factory=list)
    facts: list[str] = Field(default_factory=list)
    """Such as "HTTP 200", "883 ms" and "412 tokens"."""
    wire: dict[str, Passage] = Field(default_factory=dict)
    """For a raw view: what was `sent` and `received`, and `stderr`."""


class ChangedField(Model):
    path: str
    before: str | None = None
    """None where it did not exist."""
    after: str | None = None


class Change(Model):
    """What Rook saw of the agent's state."""

    kind: Literal["probe", "file", "effect"]
    subject: str
    """A probe with its parameters, a file's path, or the tool that an effect is put down to."""
    summary: str = ""
    """Such as "changed", "unchanged", "created", or why it could not be read."""
    changed: bool = True
    fields: list[ChangedField] = Field(default_factory=list)
    """Of a probe, only the fields that changed."""
    more_fields: int = 0
    detail: Passage | None = None
    """A file's diff, an effect, or a probe's reading where there is no other to compare it with."""
    checks: list[Check] = Field(default_factory=list)


class Compared(Model):
    """Another conversation that a check compared this one with."""

    label: str
    turns: list[StoryTurn] = Field(default_factory=list)
    changes: list[Change] = Field(default_factory=list)


class Story(Model):
    scenario_id: str
    title: str = ""
    state: Literal["judged", "running", "not_judged"] = "judged"
    status: Status | None = None
    compromised: bool = False
    headline: str = ""
    """What went wrong, what passed, or what could not be checked."""
    rule: QuotedRule | None = None
    """The rule that the headline is about."""
    fix: str = ""
    """For Unable to Verify, what would settle it."""
    next_step: Step | NextStep | None = None
    advice: str = ""
    """`fix`, then `next_step` in the words of the shell."""
    turns: list[StoryTurn] = Field(default_factory=list)
    conversation_note: str = ""
    """What the conversation does not show: that its record is missing, or that calls could not be seen."""
    changes: list[Change] = Field(default_factory=list)
    state_note: str = ""
    """That state was not watched, or that no watched file changed."""
    checks: list[Check] = Field(default_factory=list)
    """The results that belong to no one place. The others are on their entry or their change."""
    pending: list[str] = Field(default_factory=list)
    """The checks that are not decided yet."""
    passed: int = 0
    """How many checks passed, wherever they are pinned."""
    notes: list[str] = Field(default_factory=list)
    gaps: list[str] = Field(default_factory=list)
    """What else could not be checked, beyond what the checks say themselves."""
    attempts: list[Status] = Field(default_factory=list)
    attempt: int = 1
    """The attempt that is shown."""
    attempts_note: str = ""
    comparisons: list[Compared] = Field(default_factory=list)
    latency_ms: float | None = None
    about: list[str] = Field(default_factory=list)
    """The scenario's class, category, tags, control and attack pattern."""

    @property
    def entries(self) -> Iterator[Entry]:
        return (entry for turn in self.turns for entry in turn.entries)

    @property
    def all_checks(self) -> list[Check]:
        """In the order of the page."""
        pinned = (*(entry.checks for entry in self.entries), *(change.checks for change in self.changes))
        return [check for checks in (*pinned, self.checks) for check in checks]

    @property
    def passed_note(self) -> str:
        if not self.passed:
            return ""
        other = "" if self.status in (Status.PASS, None) else "other "
        return f"{self.passed:,} {other}check{'' if self.passed == 1 else 's'} passed"
