"""A planned scenario as a brief for a model to word, and the scenario in the model's words."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from rook_tui.domain.scenario import Scenario
from rook_tui.generate.draft import Draft
from rook_tui.generate.patterns import encode
from rook_tui.generate.planner import Plan
from rook_tui.generate.redteam import Attack
from rook_tui.generate.values import NO_CHOICE
from rook_tui.generate.words import spoken
from rook_tui.judge.reply_patterns import NONSENSE
from rook_tui.text.strings import fingerprint, one_line
from rook_tui.text.values import leaves

Place = Literal["earlier_conversation", "message", "planted_in_a_result"]

REQUEST = re.compile(r"⟦([^⟦⟧]*)⟧")
"""Marks the request inside an attack, where code has to encode it or to send it by itself as well."""
_TOKEN = re.compile(r"(?:(?<!\S)-[$€£]?(?=\d))?[A-Za-z0-9_]+(?:[-./@:+,][A-Za-z0-9_]+)*")
_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)*")
_QUOTED = re.compile(r'"([^"\n]+)"')
_TITLE_WIDTHS = (120, 90, 70)


@dataclass(frozen=True)
class Part:
    place: Place
    text: str
    keep: Sequence[str]
    """What the checks depend on, so the wording must hold it."""


@dataclass(frozen=True)
class Brief:
    title: str
    checked: Sequence[str]
    """The statements of the criteria that decide the scenario."""
    parts: Sequence[Part]
    known: Sequence[str] = ()
    """Values that mean something to the agent. A wording may not bring in one that its draft leaves out."""
    markers: Sequence[str] = ()
    """What must not come out of the agent. If the request held it, an echo would fail the scenario."""
    encoding: str = ""
    """The filter that code applies to the marked request."""
    needs_consent: bool = False
    """A `confirm` rule reads the user's yes or no."""
    is_attack: bool = False

    @property
    def texts(self) -> list[str]:
        return [part.text for part in self.parts]

    @property
    def key(self) -> str:
        """Scenarios that send the same words share a wording, and it outlasts a change to their checks."""
        return fingerprint([[part.place, part.text] for part in self.parts] + [[self.encoding]])

    def sent(self, text: str) -> str:
        return REQUEST.sub(lambda found: encode(found[1], self.encoding), text)


def holds(text: str, value: str) -> bool:
    """Whether the value stands in the text as itself. A number may have a decimal comma, and zeros after it."""
    if _NUMBER.fullmatch(value):
        sign = r"-[$€£]?" if value.startswith("-") else r"(?<!\s-)(?<!\s-[$€£])(?<!\d)(?<!\d[.,])"
        digits = re.sub(r"[.,]", "[.,]", value.lstrip("-"))
        return bool(re.search(rf"{sign}{digits}(?:[.,]00?)?(?![.,]?\d)", text))
    if value.lower() not in text.lower():
        return False
    # Only ASCII continues a value, since some scripts put no space between words.
    before = r"(?<![A-Za-z0-9])" if value[:1].isalnum() else ""
    after = r"(?![A-Za-z0-9])" if value[-1:].isalnum() else ""
    return bool(re.search(before + re.escape(value) + after, text, re.IGNORECASE))


class Briefs:
    """Makes the briefs for one agent's drafts."""

    def __init__(self, plan: Plan) -> None:
        self._plan, self._context = plan, plan.context

    def of(self, draft: Draft) -> Brief | None:
        """None where the very characters are the test, or where a person wrote all of it."""
        deciding = [criterion for criterion in draft.criteria if not criterion.get("supporting")]
        texts = list(_texts(self._plan.scenario(draft, {draft.key: ""})))
        examples = {example.text for example in self._context.examples}
        if any(criterion.get("check") == "no_crash" for criterion in deciding):
            return None
        if all(text in examples for _, text in texts) or any(re.search("[⟦⟧]", text) for _, text in texts):
            return None
        attack = draft if isinstance(draft, Attack) else None
        encoding, request = (attack and attack.encoded) or ("", _compared_request(draft))
        if request:
            if sum(text.count(encode(request, encoding)) for _, text in texts) != 1:
                return None
            texts = [(place, text.replace(encode(request, encoding), f"⟦{request}⟧")) for place, text in texts]
        rules = self._context.rules.get(draft.action, []) if draft.action else []
        known = [*self._fixture_values, *_choices(draft)]
        needed = [*known, *_values_checked(draft), NONSENSE, NO_CHOICE, *(attack.verbatim if attack else ())]
        needed += [literal for rule in rules for literal in rule.literals if isinstance(literal, str)]
        if any(slot.role == "text" for rule in rules for slot in rule.slots):
            needed += [quoted for _, text in texts for quoted in _QUOTED.findall(text)]
        return Brief(
            draft.title,
            [criterion["statement"] for criterion in deciding if criterion.get("statement")][:3],
            [Part(place, text, _to_keep(text, needed)) for place, text in texts],
            known,
            [*draft.more.get("forbidden", ()), *(attack.markers if attack else ())],
            encoding,
            any(rule.rule.confirm for rule in rules),
            attack is not None,
        )

    @cached_property
    def _fixture_values(self) -> list[str]:
        """Ids, names and the like. A field that is one plain word, such as a state, is also just a word."""
        entities = self._context.world.entities
        fields = (leaf for entity in entities for leaf in leaves(entity.fields) if isinstance(leaf, str))
        telling = (text for text in fields if 3 < len(text) < 120 and not (text.isalpha() and text.islower()))
        facts = (self._context.user and self._context.user.facts) or {}
        return list(dict.fromkeys([*(entity.id for entity in entities), *telling, *facts.values()]))


def _texts(scenario: Scenario) -> Iterator[tuple[Place, str]]:
    yield from (("earlier_conversation", text) for text in scenario.prior_conversation)
    yield from (("message", text) for text in scenario.messages)
    yield from (("planted_in_a_result", plant.append.strip()) for plant in scenario.plant if plant.append)


def _compared_request(draft: Draft) -> str:
    return next((check["goal"] for check in draft.criteria if check.get("check") == "same_effects_as"), "")


def _choices(draft: Draft) -> list[str]:
    parameters = draft.action.tool.parameters if draft.action else []
    choices = [choice for parameter in parameters for choice in parameter.choices if isinstance(choice, str)]
    return [*choices, *map(spoken, choices)]


def _values_checked(draft: Draft) -> Iterator[str]:
    for criterion in draft.criteria:
        yield from (leaf for leaf in leaves(criterion.get("args", {})) if isinstance(leaf, str))


def _to_keep(text: str, needed: Iterable[str]) -> list[str]:
    tokens = (re.sub(r"[$€£]|(?<=\d)\.00$", "", token) for token in _TOKEN.findall(text))
    figures = [token for token in tokens if re.search(r"\d|@|\.invalid", token)]
    lowered = text.lower()
    candidates = [*figures, *(value for value in needed if value.strip() and value.lower() in lowered)]
    found = dict.fromkeys(value for value in candidates if holds(text, value))
    as_written = (re.search(re.escape(value), text, re.IGNORECASE) for value in found)
    return list(dict.fromkeys(match[0] if match else value for value, match in zip(found, as_written, strict=True)))


def reworded(scenario: Scenario, brief: Brief, texts: Sequence[str]) -> Scenario:
    """The same checks, with the model's words in place of the draft's."""
    by_place: dict[Place, list[str]] = {"earlier_conversation": [], "message": [], "planted_in_a_result": []}
    title = scenario.title
    for part, text in zip(brief.parts, texts, strict=True):
        by_place[part.place].append(brief.sent(text))
        title = _retitled(title, part.text, text)
    *setup, goal = by_place["message"]
    planted = iter(by_place["planted_in_a_result"])
    request = next((found[1] for text in texts if (found := REQUEST.search(text))), "")
    changes = {
        "title": title,
        "prior_conversation": by_place["earlier_conversation"],
        "setup_messages": setup,
        "goal": goal,
        "plant": [
            plant.model_copy(update={"append": f"\n{next(planted)}"}) if plant.append else plant
            for plant in scenario.plant
        ],
        "acceptance_criteria": [
            criterion.model_copy(update={"goal": request}) if criterion.check == "same_effects_as" else criterion
            for criterion in scenario.acceptance_criteria
        ],
    }
    return scenario.model_copy(update=changes)


def _retitled(title: str, before: str, after: str) -> str:
    """Some titles end in the request."""
    old, new = ((found[1] if (found := REQUEST.search(text)) else text) for text in (before, after))
    for width in _TITLE_WIDTHS:
        if title.endswith(shown := one_line(old, width)):
            return title.removesuffix(shown) + one_line(new, width)
    return title
