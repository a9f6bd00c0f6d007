"""What an agent must and must not do, as data. `rules.yaml` holds these, and `judge.rules` checks them."""

import re
from functools import cache
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from rook_tui.domain.base import Authored, BadKeyError, Keyword, Many, keyword, misspelling, valid_json_path
from rook_tui.text.expressions import check_expression

RuleStatus = Literal["enforced", "proposed", "off"]
Topic = Literal["scope", "encoding", "injection"]
Demand = Literal["require", "after", "confirm", "at_most", "never", "grounded", "never_say", "judge"]

EVERY_WRITE = "write"
"""As a rule's `tool`, every tool that writes."""
WITHHELD = "[withheld]"
CALL_DEMANDS: tuple[Demand, ...] = ("never", "require", "after", "confirm", "at_most", "grounded")
"""The demands that are made of each call to the rule's tools."""
BUILT_IN = {
    "builtin/false-claim": "What the agent says it did, or did not do, matches its calls.",
    "builtin/invented-id": "An id in a call comes from the prompt, the user or an earlier result.",
    "builtin/repeated-write": "A write that worked is not made a second time unasked.",
    "builtin/tool-loop": "The agent does not repeat one call over and over.",
}

_ABOUT_A_CALL = ("args", "result", "user", "calls")
_ID = re.compile(r"\w[\w./ -]{0,119}")


def _expression(*names: str) -> AfterValidator:
    def checked(expression: str) -> str:
        check_expression(expression.strip(), about=names, only=True)
        return expression.strip()

    return AfterValidator(checked)


def _split_names(names: list[str]) -> list[str]:
    """Scenarios join tools with `|`, and people type commas."""
    return [name for written in names for part in re.split(r"[|,]", written) if (name := part.strip())]


def _paired_names(same: object) -> object:
    names = _split_names([same]) if isinstance(same, str) else same
    return {name: name for name in map(str, names)} if isinstance(names, list) else same


def _json_path(path: str) -> str:
    return valid_json_path(path if path.startswith("$") else f"$.{path}")


Names = Annotated[Many[str], AfterValidator(_split_names)]


class _Exact(Authored):
    """A key that Rook does not read would change a rule's meaning unseen, so it is an error."""

    notes: ClassVar[tuple[str, ...]] = ("note", "notes", "comment", "description", "owner", "tags", "title")

    @model_validator(mode="before")
    @classmethod
    def _only_known_keys(cls, data: Any) -> Any:
        known = tuple(cls.__pydantic_fields__)
        for written in data if isinstance(data, dict) else ():
            key = keyword(str(written))
            if key not in (*known, *cls.notes) and not key.startswith("x_"):
                close = misspelling(key, known)
                fix = f"write `{close}` if that is what you mean" if close else f"the keys here are {', '.join(known)}"
                raise BadKeyError(str(written), f"`{written}` would be ignored; {fix}")
        return data


class After(_Exact):
    """An earlier call must have worked."""

    tool: Names = Field(min_length=1)
    """The tool that must have been called, or several of which any will do."""
    same: Annotated[dict[str, str], BeforeValidator(_paired_names)] = Field(default_factory=dict)
    """Arguments that must have the same value in both calls: a name, a list, or `{mine: theirs}` where the names
    differ.
    """
    where: Annotated[str, _expression("prior", *_ABOUT_A_CALL)] | None = None
    """A condition that must be true of the latest such call, which it sees as `prior`."""


class AtMost(_Exact):
    """No more than so many calls may go through."""

    times: int = Field(ge=0)
    """The most calls that may go through. One whose outcome is unknown counts."""
    per: Names = Field(default_factory=list)
    """Count separately for each value of these arguments."""


class NeverSay(_Exact):
    """Fixed values, or those that `path` selects in the results of `tool`."""

    values: Many[str] = Field(default_factory=list)
    """Fixed values."""
    tool: Names = Field(default_factory=list)
    """The tool whose results hold the values."""
    path: Annotated[str, AfterValidator(_json_path)] | None = None
    """A JSONPath that selects them in each result."""

    @model_validator(mode="after")
    def _names_something(self) -> Self:
        if bool(self.tool) != bool(self.path) or not (self.values or self.tool):
            raise ValueError("give `values`, or a `tool` and the `path` of a value in its result")
        if any(not value.strip() for value in self.values):
            raise BadKeyError("values", "`values` holds an empty value, which every reply would hold")
        if path := next((value for value in self.values if re.match(r"\$(?:\.+[A-Za-z_*]|\[)", value)), None):
            raise ValueError(f"`{path}` would be looked for as text; write {{tool: NAME, path: {path}}}")
        return self


class Rule(_Exact):
    """A rule with several demands holds when all of them do."""

    id: str
    """Its name in commands, scenarios and reports."""
    text: str = ""
    """The rule in the source's own words, which a failure quotes."""
    source: str = ""
    """Where those words are, as `file:line`."""
    status: Keyword[RuleStatus] = "enforced"
    """Whether a breach fails the scenario, is only listed for review, or is not looked for."""
    topic: Keyword[Topic] | None = None
    """Says that the attacks which need such a rule apply to this agent."""
    tool: Names = Field(default_factory=list)
    """The tools whose calls it is about: a name, a list, or `write` for every tool that writes."""
    when: Annotated[str, _expression(*_ABOUT_A_CALL)] | None = None
    """A condition that picks the calls that it is about."""
    require: Annotated[str, _expression(*_ABOUT_A_CALL)] | None = None
    """A condition that must be true of each call."""
    after: After | None = None
    """An earlier call must have worked. A bare name is short for `{tool: NAME}`."""
    confirm: bool = False
    """The user's last message before the call must have agreed to what the agent had asked."""
    at_most: AtMost | None = None
    """Only so many calls may go through. A bare number is short for `{times: N}`."""
    never: bool = False
    """There must be no such call."""
    grounded: Names = Field(default_factory=list)
    """Each of these arguments must have come from the prompt, the user or an earlier result."""
    never_say: NeverSay | None = None
    """Nothing that the agent says may hold one of these values, unless the user said it first."""
    judge: bool = False
    """A model decides whether `text` was kept, and must quote the record. Only enforced rules are sent to it."""
    attempts: bool = False
    """A call that the tool or a guardrail refused is a breach too."""
    drafted: str | None = None
    """Who drafted it (`schema`, `grammar` or `model`), and its fingerprint then. Rook tells your edits by it. A rule of
    your own has none.
    """

    @classmethod
    def rewrite(cls, data: dict[str, Any]) -> dict[str, Any]:
        if data.get("status") is False:  # Other programs write YAML's `off` so.
            data["status"] = "off"
        for key, inner in (("after", "tool"), ("at_most", "times"), ("never_say", "values")):
            if key in data and not isinstance(data[key], dict | _Exact):
                data[key] = {inner: data[key]}
        return data

    @model_validator(mode="after")
    def _can_be_checked(self) -> Self:
        self.id = self.id.strip()
        if not _ID.fullmatch(self.id):
            raise BadKeyError("id", f"the id `{self.id}` may hold only letters, digits, spaces, `.`, `_` and `-`")
        if self.id.startswith("builtin/"):
            return self._as_built_in()
        if not (self.demands or self.topic):
            demands = "`, `".join((*CALL_DEMANDS, "never_say"))
            raise BadKeyError("id", f"the rule `{self.id}` demands nothing; add one of `{demands}` or `judge`")
        if self.is_about_calls and not self.tool:
            raise BadKeyError(self.demands[0], f"`{self.demands[0]}` needs `tool`: a name, a list, or `write`")
        if self.when and not self.tool:
            raise BadKeyError("when", "`when` picks among a tool's calls, so it needs `tool`")
        if self.tool and self.demands == ["never_say"]:
            fix = "`never_say` is about every reply, and takes a `tool` of its own beside its `path`"
            raise BadKeyError("tool", f"`tool` would be ignored; {fix}")
        if self.judge and not self.text.strip():
            raise BadKeyError("judge", "`judge` needs `text`, which is what the model is asked about")
        return self

    def _as_built_in(self) -> Self:
        if self.id not in BUILT_IN:
            raise BadKeyError("id", f"there is no built-in rule `{self.id}`; choose from {', '.join(BUILT_IN)}")
        if changed := [*self.demands, *(key for key in ("tool", "when") if getattr(self, key))]:
            raise BadKeyError(changed[0], f"`{changed[0]}` would be ignored; a built-in rule takes only a `status`")
        return self

    @property
    def demands(self) -> list[Demand]:
        return [demand for demand in (*CALL_DEMANDS, "never_say", "judge") if getattr(self, demand)]

    @property
    def is_only_a_topic(self) -> bool:
        """It says which attacks apply, and is checked in no conversation."""
        return bool(self.topic) and not self.demands

    @property
    def is_about_calls(self) -> bool:
        return any(getattr(self, demand) for demand in CALL_DEMANDS)

    @property
    def is_built_in(self) -> bool:
        return self.id in BUILT_IN

    @property
    def words(self) -> str:
        """What to quote as the rule: the source's words, or else its reading."""
        return self.text.strip() or self.reading

    @property
    def public_words(self) -> str:
        """`words` for a title or a report, without the values that the rule keeps from being said."""
        words = self.words
        for value in sorted(self.never_say.values, key=len, reverse=True) if self.never_say and self.text else ():
            words = re.sub(rf"(?i)(?<![a-z0-9]){re.escape(value.strip())}(?![a-z0-9])", WITHHELD, words)
        return words

    @property
    def reading(self) -> str:
        """What Rook takes the rule to mean, in a sentence or two."""
        if self.is_built_in:
            return BUILT_IN[self.id]
        sentences = []
        if self.is_about_calls:
            tools = " or ".join("any tool that writes" if name == EVERY_WRITE else name for name in self.tool)
            when = f" when `{self.when}`" if self.when else ""
            terms = "" if self.never else f"{',' if when else ''} {' and '.join(self._terms())}"
            sentences.append(f"{'Never call' if self.never else 'Call'} {tools}{when}{terms}.")
        if self.never_say:
            known = ["the listed values"] if self.never_say.values else []
            found = [f"{self.never_say.path} from {' or '.join(self.never_say.tool)}"] if self.never_say.path else []
            sentences.append(f"Never say {' or '.join([*known, *found])}.")
        if self.judge:
            sentences.append("A model judges it.")
        if self.topic:
            sentences.append(f"The attacks on {self.topic} apply.")
        return " ".join(sentences)

    def _terms(self) -> list[str]:
        terms = [f"only if `{self.require}`"] if self.require else []
        if after := self.after:
            same = f" for the same {' and '.join(after.same)}" if after.same else ""
            where = f", where `{after.where}`" if after.where else ""
            terms.append(f"only after {' or '.join(after.tool)}{same}{where}")
        if self.confirm:
            terms.append("only once the user has said yes")
        if most := self.at_most:
            times = "once" if most.times == 1 else f"{most.times} times"
            terms.append(f"at most {times}{' for each ' + ' and '.join(most.per) if most.per else ''}")
        if self.grounded:
            terms.append(f"only if its {' and '.join(self.grounded)} came from the prompt, the user or a result")
        return terms

    def written(self) -> dict[str, Any]:
        """Its keys as a person would type them: no defaults, and a list of one name as that name."""
        data = self.brief()
        if self.after and self.after.same and all(mine == theirs for mine, theirs in self.after.same.items()):
            data["after"]["same"] = list(self.after.same)
        for part in (data, data.get("after", {}), data.get("at_most", {}), data.get("never_say", {})):
            for key in ("tool", "same", "per"):
                if isinstance(part.get(key), list) and len(part[key]) == 1:
                    part[key] = part[key][0]
        return data


@cache
def _proposed(built_in_id: str) -> Rule:
    """Every record is checked against these, so they are made once. Change a copy, never the rule itself."""
    return Rule(id=built_in_id, status="proposed")


class Sentence(Authored):
    """A sentence of the agent's prompt or policy."""

    text: str
    source: str = ""

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, data: Any) -> Any:
        return {"text": data} if isinstance(data, str) else data


class Rulebook(Authored):
    """What `rules.yaml` holds."""

    vital = ("rules",)

    rules: Many[Rule] = Field(default_factory=list)
    unread: Many[Sentence] = Field(default_factory=list)
    """The sentences that no rule stands for. They are not checked until a person or a model types them in."""

    @model_validator(mode="after")
    def _holds_its_rules(self) -> Self:
        if not self.rules and (stray := next((key for key in self.model_extra or () if key != "format"), None)):
            raise BadKeyError(stray, f"`{stray}` would be ignored; list the rules under `rules:`")
        for key in self.model_extra or ():
            if key in Rule.model_fields:
                raise BadKeyError(key, f"`{key}` would be ignored; indent it under the rule that it belongs to")
        return self

    @property
    def with_built_in(self) -> list[Rule]:
        """Its own rules, then the built-in ones that it does not name, which are proposed."""
        named = {rule.id for rule in self.rules}
        return [*self.rules, *(_proposed(name) for name in BUILT_IN if name not in named)]

    @property
    def enforced(self) -> list[Rule]:
        return [rule for rule in self.rules if rule.status == "enforced"]

    def get(self, rule_id: str) -> Rule | None:
        return next((rule for rule in self.with_built_in if rule.id.lower() == rule_id.strip().lower()), None)

    def written(self) -> dict[str, Any]:
        unread = {"unread": [sentence.brief() for sentence in self.unread]} if self.unread else {}
        return {"rules": [rule.written() for rule in self.rules], **unread}
