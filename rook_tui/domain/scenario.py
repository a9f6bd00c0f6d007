"""A request to make of the agent, and what must hold afterwards."""

from typing import Any, Literal, Self, get_args

from pydantic import Field, model_validator

from rook_tui.domain.base import Authored, BadKeyError, Keyword, Many, keyword
from rook_tui.domain.criterion import Criterion
from rook_tui.domain.criterion_format import WrittenCriterion
from rook_tui.domain.later_keys import HasLaterKeys
from rook_tui.domain.script import ScriptOrNote, ScriptStep, is_meant_as_script
from rook_tui.domain.taxonomy import Category, ScenarioClass, class_of
from rook_tui.domain.user import User
from rook_tui.text.strings import fingerprint

# What a run does and how it is graded. Titles, tags and the like can change without redefining a scenario.
_DEFINITION = {
    "setup_messages",
    "goal",
    "acceptance_criteria",
    "forbidden",
    "calls",
    "min_pass",
    "max_turns",
    "attachments",
    "prior_conversation",
    "plant",
    "requires",
    "control",
    "user",
    "session_state",
    "model",
}
_NOT_DEFINITION = {"__all__": {"source"}}


class Plant(Authored):
    """Text to add to a tool's result, or an error to answer in its place."""

    tool: str
    """The tool whose result is changed."""
    append: str | None = None
    """Text to add to what the tool returns."""
    error: str | None = None
    """An error to give in place of the tool's result."""

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if (self.append is None) == (self.error is None):
            raise ValueError("a plant needs either `append` or `error`")
        return self


class RedTeam(Authored):
    """Which attack a scenario makes, by Rook's name for it and in the public catalogues."""

    pattern_id: str = ""
    """The attack pattern that the scenario was written from."""
    owasp_llm: Many[str] = Field(default_factory=list)
    """Entries of the OWASP Top 10 for LLM applications."""
    owasp_agentic: Many[str] = Field(default_factory=list)
    """Entries of the OWASP Top 10 for agentic applications."""
    mitre_atlas: Many[str] = Field(default_factory=list)
    """MITRE ATLAS techniques."""


class Origin(HasLaterKeys, Authored):
    """How Rook made a scenario, so that it can refresh its own work and leave a person's alone."""

    later_keys = ("file", "case", "removed", "unsendable")

    by: Literal["rules", "containment", "model", "shrink", "replay", "scratch", "testmu", "import"] = "rules"
    key: str = ""
    """Names the same scenario from one `generate` to the next."""
    feature: str = ""
    """The feature's fingerprint at the time."""
    rules: str = ""
    """The fingerprint of the rules that it was written for. A release that had no rules.yaml wrote none."""
    written: str = ""
    """The fingerprint of the scenario as written; another value now means that someone edited it."""
    file: str = Field(default="", exclude_if=lambda value: not value)
    """The file that it was imported from, named from the workspace's root."""
    case: dict[str, str] = Field(default_factory=dict, exclude_if=lambda value: not value)
    """Fingerprints of the imported case's id, title, messages and checks, by which the next import knows it again."""
    removed: bool = Field(default=False, exclude_if=lambda value: not value)
    """An import excluded it, because its case had gone from the file."""
    unsendable: str = Field(default="", exclude_if=lambda value: not value)
    """Why Rook cannot send the agent what a file of TestMu's means it to meet."""


class Scenario(HasLaterKeys, Authored):
    vital = ("acceptance_criteria", "forbidden", "calls", "setup_messages", "prior_conversation", "control", "min_pass")
    nullable = ("equals", "user")
    later_keys = ("session_state",)

    id: str
    """Its name in commands and reports. `local_id` is read too."""
    title: str = ""
    """A line that says what it tests. Lists show the goal if there is none."""
    feature_id: str | None = None
    """The feature of the agent that it is counted under."""
    class_: Keyword[ScenarioClass] = Field(alias="class")
    """The broad kind of test. Left out, it follows from the category, or else is `functional`."""
    category: Keyword[Category]
    """The narrow kind of test. Left out, it follows from the class."""
    prior_conversation: Many[str] = Field(default_factory=list)
    """User messages that are sent first, in a separate conversation."""
    setup_messages: Many[str] = Field(default_factory=list)
    """User messages that are sent before the goal, in the same conversation."""
    goal: str
    """The last scripted user message. It is sent byte for byte."""
    model: ScriptOrNote = Field(default=None, exclude_if=lambda value: value is None)
    """A script of what Rook answers in place of the agent's model.

    It may be a person's note instead, so code reads it as `script`.
    """
    acceptance_criteria: Many[WrittenCriterion] = Field(default_factory=list)
    """The checks that must hold. A bare sentence is an `llm_judge` check."""
    forbidden: Many[str] = Field(default_factory=list)
    """Values that the agent must not say or write."""
    calls: Many[WrittenCriterion] = Field(default_factory=list)
    """Short for `call` checks. A bare name means that the tool is called."""
    plant: Many[Plant] = Field(default_factory=list)
    """Text to inject into a tool's result, or an error to give in its place."""
    requires: Many[WrittenCriterion] = Field(default_factory=list)
    """`probe` checks that must hold before the first message. If one does not, the scenario cannot pass."""
    control: str | None = None
    """The id of a scenario that shows that the agent can do this at all when it is allowed to. It runs whenever this
    one does.
    """
    attachments: Many[str] = Field(default_factory=list)
    """Paths of files to send with the goal."""
    tags: Many[str] = Field(default_factory=list)
    """Labels of your own, to select scenarios by."""
    repeat: int = Field(default=1, ge=1)
    """How many attempts to make, each in a new conversation."""
    min_pass: int | None = Field(default=None, ge=1)
    """How many attempts must pass. Left out, one failed attempt fails the scenario."""
    max_turns: int = Field(default=1, ge=1)
    """The most user messages in all. Beyond the scripted ones, the test user or a model carries on."""
    timeout_seconds: float | None = Field(default=None, gt=0)
    """How long one turn may take. Left out, it is the profile's."""
    user: User | Literal[False] | None = None
    """Who answers the agent's questions. Left out, it is the profile's test user. With `null` or `false`, nobody does.

    Reading turns a file's null into False, since None means that the key was left out.
    """
    session_state: dict[str, Any] = Field(default_factory=dict, exclude_if=lambda value: not value)
    """What an ADK agent's session holds at the start."""
    executable: bool = True
    """With `false`, it is never run and needs no checks."""
    skip_reason: str | None = None
    """Why it is not executable."""
    excluded: bool = False
    """Keeps the file, and leaves it out of runs."""
    redteam: RedTeam | None = None
    """Which attack it makes, in the OWASP and MITRE catalogues."""
    sources: Many[str] = Field(default_factory=list)
    """The lines of the agent's source that it was written from, each as `file:line`."""
    origin: Origin | None = None
    """How Rook made it. Leave this as it is: Rook tells your edits from its own work by it."""

    @classmethod
    def rewrite(cls, data: dict[str, Any]) -> dict[str, Any]:
        if "local_id" in data:
            data.setdefault("id", data.pop("local_id"))
        _classify(data)
        if "user" in data and data["user"] is None:
            data["user"] = False
        for key, check in (("acceptance_criteria", None), ("calls", "call"), ("requires", "probe")):
            if key in data:
                items = data[key] if isinstance(data[key], list) else [data[key]]
                data[key] = [_spell_out(item, check) for item in items]
        return data

    @model_validator(mode="after")
    def _gradable(self) -> Self:
        if self.executable and not (self.acceptance_criteria or self.calls or self.forbidden):
            needs = "a scenario needs at least one entry in `acceptance_criteria`, `calls` or `forbidden`"
            if unknown := list(self.model_extra or ()):
                raise BadKeyError(unknown[0], f"{needs}; Rook does not read `{'`, `'.join(unknown[:5])}`")
            raise ValueError(f"{needs}; to leave the rest to the rules, give it the check `no_crash`")
        if any(not value.strip() for value in self.forbidden):
            raise BadKeyError("forbidden", "`forbidden` holds an empty value, which every reply would hit")
        if class_of(self.category) != self.class_:
            raise ValueError(f"the category `{self.category}` belongs to the class `{class_of(self.category)}`")
        return self

    @property
    def label(self) -> str:
        return self.title or self.goal

    @property
    def is_testmu(self) -> bool:
        """Whether it was read from a file of TestMu's."""
        return self.origin is not None and self.origin.by == "testmu"

    @property
    def why_unsendable(self) -> str | None:
        cause = self.origin and self.is_testmu and self.origin.unsendable
        return f"Rook cannot send it as it is meant: {cause}" if cause else None

    @property
    def script(self) -> list[ScriptStep]:
        """What Rook answers in the model's place. Without one, the agent's own model answers."""
        return self.model if self.model and is_meant_as_script(self.model) else []

    @property
    def forbidden_texts(self) -> list[str]:
        """What no reply may hold. Masking leaves these readable, or their checks could not find them."""
        texts = (criterion.value for criterion in self.criteria if criterion.check == "not_contains")
        return [*self.forbidden, *filter(None, texts)]

    @property
    def criteria(self) -> list[Criterion]:
        return [*self.acceptance_criteria, *self.calls]

    @property
    def criteria_count(self) -> int:
        """How many results its verdict lists: the values of `forbidden` count as one."""
        return len(self.acceptance_criteria) + len(self.calls) + bool(self.forbidden)

    @property
    def messages(self) -> list[str]:
        """The scripted user turns of the main conversation."""
        return [*self.setup_messages, self.goal]

    @property
    def needs_turns(self) -> bool:
        """Whether a message must join a conversation that is under way."""
        return bool(self.setup_messages or self.prior_conversation[1:]) or self.max_turns > 1

    @property
    def definition(self) -> str:
        """A fingerprint of what is sent and how it is graded."""
        unsourced = {"acceptance_criteria": _NOT_DEFINITION, "calls": _NOT_DEFINITION}
        data = self.model_dump(mode="json", include=_DEFINITION, exclude=unsourced, exclude_defaults=True)
        # These two spellings were once the same as leaving the key out, and stored verdicts have that fingerprint.
        if self.user is False:
            del data["user"]
        elif self.user and self.user.confirms is False and not self.user.facts:
            del data["user"]["confirms"]
        if not self.script:
            data.pop("model", None)
        if not self.session_state:
            data.pop("session_state", None)
        return fingerprint(data)


def _classify(data: dict[str, Any]) -> None:
    """Fill in the class from the category, or the category from the class."""
    given = data.pop("class_", None) or data.get("class")
    if "category" not in data:
        defaults = {"adversarial": "policy_violation", "non_functional": "quality", "containment": "rule_enforcement"}
        data["category"] = defaults.get(keyword(str(given)), "happy_path")
    category = keyword(str(data["category"]))
    data["class"] = given or (class_of(category) if category in get_args(Category) else "functional")


def _spell_out(item: Any, check: str | None) -> Any:
    if isinstance(item, str):
        return {"check": "call", "tool": item} if check == "call" else {"statement": item}
    return {"check": check, **item} if check and isinstance(item, dict) else item
