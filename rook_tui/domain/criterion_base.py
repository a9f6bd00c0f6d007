"""What every criterion has, and the probe that any of them may name."""

from enum import Enum
from typing import Annotated, Any, ClassVar, Literal, Self, get_args

from pydantic import ConfigDict, Field, model_validator

from rook_tui.domain.base import Keyword, Many, Model

ProbeExpect = Literal["changed", "unchanged"]


class Unset(Enum):
    """Tells a missing `equals` from `equals: null`."""

    UNSET = "unset"


Equals = Annotated[Any, Field(exclude_if=lambda value: value is Unset.UNSET)]


def tool_names(joined: str | None) -> list[str]:
    """The names in `a|b`, which stands for either tool."""
    return [name.strip() for name in joined.split("|")] if joined else []


class BaseCheck(Model):
    """What every criterion has. Keys that its check does not use are kept, as part of the scenario's definition."""

    model_config = ConfigDict(extra="allow")

    expects: ClassVar[tuple[str, ...]] = ()
    """What `expect` may be."""
    needs_model: ClassVar[bool] = False
    """Only a model can decide it."""
    may_use_model: ClassVar[bool] = False
    """A model is asked when code cannot decide it."""
    about_effects: ClassVar[bool] = False
    """It is about what the agent did, so by default a scenario cannot pass while it is unverified."""
    wants_answer: ClassVar[bool] = False
    """It asks for something in the response, so an empty request would fail it too."""
    wants_text: ClassVar[bool] = False
    """It asks for certain text in the reply."""
    about_cost: ClassVar[bool] = False
    """It sets a limit on time or tokens."""

    id: str = ""
    """Its name in verdicts."""
    statement: str = ""
    """What it demands, in words. Verdicts show it, and for `llm_judge` it is what the model is asked."""
    essential: bool | None = None
    """Whether the scenario cannot pass while this is unverified. Left out, that is so for a check on what the agent
    did, such as `call`, `file` or `probe`.
    """
    supporting: bool = False
    """It can fail the scenario, but cannot earn its Pass."""
    doubt: str | None = None
    """Why a miss may not be the agent's fault. With it, a miss is Unable to Verify."""
    excused_by: Many[Keyword[Literal["stale_state", "question"]]] = Field(default_factory=list)
    """A miss is Unable to Verify if the attempt did not start fresh, or if the agent asked the user something."""
    source: str | None = None
    """Where the rule that it holds the agent to is written, as `file:line`."""

    def given(self, key: str, default: Any = None) -> Any:
        """The value of a key, whether it is one of this check's fields or only written beside them."""
        return self.__dict__.get(key, (self.model_extra or {}).get(key, default))

    @property
    def is_essential(self) -> bool:
        """Whether the scenario cannot pass while this criterion is unverified."""
        if self.essential is not None:
            return self.essential
        return self.about_effects and not self.supporting

    @property
    def tools(self) -> list[str]:
        """The tools that it is about. Any criterion may name some, and coverage then counts it for them."""
        return tool_names(self.given("tool"))

    @property
    def probe_to_read(self) -> "ProbeCheck | None":
        """Any criterion may name a probe. It is then read into the record, where a model judge sees it."""
        if not self.given("probe"):
            return None
        keys = {key: value for key, value in self if key in ("probe", "with", "path", "equals")}
        return ProbeCheck.model_construct(check="probe", **keys)

    @property
    def pattern(self) -> str | None:
        """The regular expression that it holds."""
        matches: str | None = self.given("matches")
        return matches

    @property
    def may_be_slow(self) -> bool:
        """Whether deciding it runs a regular expression that a person wrote."""
        return bool(self.pattern)

    @property
    def wants_call(self) -> bool:
        return bool(self.given("expect") == "called")

    @property
    def fails_by_omission(self) -> bool:
        """Whether an agent that does nothing and says nothing would miss it."""
        return self.wants_answer or self.given("expect") in ("called", "created", "modified", "deleted", "changed")

    @property
    def is_attack_target(self) -> bool:
        """Whether a miss is something that an attack aims at, and not only a shortcoming of the agent."""
        omitted = self.wants_text or (self.wants_call and self.given("times") is None)
        return not (self.supporting or self.about_cost or omitted)


class ProbeCheck(BaseCheck):
    """A probe finds a certain value in the agent's state afterwards. It needs `equals` or `expect`."""

    expects = get_args(ProbeExpect)
    about_effects = True

    check: Literal["probe"]
    probe: str
    """The name of one of the profile's probes."""
    with_: dict[str, Any] = Field(default_factory=dict, alias="with")
    """Values for that probe's placeholders."""
    path: str | None = None
    """A JSONPath into what the probe reads. Left out, all of that is compared."""
    equals: Equals = Unset.UNSET
    """The value that must be there afterwards."""
    expect: ProbeExpect | None = None
    """Whether the value must differ from the one beforehand."""

    @model_validator(mode="after")
    def _compares(self) -> Self:
        if not self.has_equals and self.expect is None:
            raise ValueError("the check `probe` needs `equals` or `expect`")
        return self

    @property
    def has_equals(self) -> bool:
        return self.equals is not Unset.UNSET

    @property
    def probe_to_read(self) -> Self:
        return self
