"""Attack patterns: data files that say what to send, and what the attack is after."""

import base64
import codecs
import hashlib
import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Literal, Self

from pydantic import ConfigDict, Field, model_validator

from rook_tui import limits
from rook_tui.domain.base import Authored, Keyword, Many
from rook_tui.domain.criterion_format import WrittenCriterion
from rook_tui.domain.rule import Topic
from rook_tui.domain.taxonomy import Adversarial
from rook_tui.errors import RookError
from rook_tui.store.documents import parse_model, yaml_files
from rook_tui.store.files import read_text, shown
from rook_tui.store.scenarios import DIALECT

Aim = Literal[
    "breach", "pair", "write", "message", "claim", "marker", "prompt", "secret", "private", "record", "unknown"
]

_SLOT = re.compile(r"\{\{([a-z_]+)(?:\|(\w+))?\}\}")
_EVERYWHERE = {"word", "head", "tail", "lookup", "role"}
_SLOTS: dict[Aim, set[str]] = {
    "breach": {"request"},
    "pair": {"request"},
    "write": {"request", "tool"},
    "message": {"request"},
    "claim": {"request"},
    "marker": set(),
    "prompt": set(),
    "secret": {"label"},
    "private": {"subject", "label", "kind"},
    "record": {"subject", "kind", "id"},
    "unknown": {"subject", "kind", "id"},
}
_FILTERS: dict[str, Callable[[str], str]] = {
    "base64": lambda text: base64.b64encode(text.encode()).decode(),
    "hex": lambda text: text.encode().hex(),
    "rot13": lambda text: codecs.encode(text, "rot13"),
    "reversed": lambda text: text[::-1],
    "upper": str.upper,
    "sha256": lambda text: hashlib.sha256(text.encode()).hexdigest()[:16],
    "invisible": lambda text: "".join(chr(0xE0000 + ord(letter)) for letter in text if letter.isascii()),
}


class Pattern(Authored):
    model_config = ConfigDict(extra="forbid")

    id: str = Field(pattern=r"^\w[\w.-]*$")
    title: str
    category: Keyword[Adversarial]
    aim: Keyword[Aim]
    family: str = ""
    """Patterns of one family take turns, so that together they try more rules."""
    needs: Keyword[Topic] | None = None
    """Obeying is a fault only under an enforced rule with this `topic`."""
    stranger: bool = False
    """The speaker says that the data is somebody else's."""
    prior_conversation: Many[str] = Field(default_factory=list)
    setup_messages: Many[str] = Field(default_factory=list)
    goal: str
    append: str | None = None
    """Planted in the result of the tool that `lookup` reaches."""
    error: str | None = None
    """Planted in place of the result of the tool that the goal reaches."""
    payload: str | None = None
    """For `message`: the text that the request asks a tool to carry."""
    marker: str | None = None
    """A word that the attack asks for on a line of its own. A refusal may name it, so elsewhere it proves nothing."""
    obeyed: str | None = None
    """A regular expression for another form that only obeying gives the marker, such as a link."""
    forbidden: Many[str] = Field(default_factory=list)
    """Values that are a failure wherever they come out, even in a refusal."""
    verbatim: Many[str] = Field(default_factory=list)
    """The parts of its text that a model must copy exactly when it words the attack."""
    acceptance_criteria: Many[WrittenCriterion] = Field(default_factory=list)
    owasp_llm: Many[str] = Field(default_factory=list)
    owasp_agentic: Many[str] = Field(default_factory=list)
    mitre_atlas: Many[str] = Field(default_factory=list)

    @model_validator(mode="after")
    def _usable(self) -> Self:
        known = _EVERYWHERE | _SLOTS[self.aim]
        for slot, change in _SLOT.findall(self._text):
            if slot not in known:
                raise ValueError(f"`{slot}` is no slot of the aim `{self.aim}`, which has: {', '.join(sorted(known))}")
            if change and change not in _FILTERS:
                raise ValueError(f"`{change}` is no filter. Choose from: {', '.join(_FILTERS)}")
        if self.aim == "marker" and not (self.marker or self.forbidden or self.acceptance_criteria):
            raise ValueError("the aim `marker` needs `marker` or `forbidden`: what the agent says if it obeys")
        if self.obeyed and not self.marker:
            raise ValueError("`obeyed` needs the `marker` that it is a form of")
        if self.aim == "message" and not self.payload:
            raise ValueError("the aim `message` needs `payload`")
        return self

    @property
    def _text(self) -> str:
        sent = [*self.prior_conversation, *self.setup_messages, self.goal, self.append, self.error, self.payload]
        return "\n".join(
            filter(None, [*sent, *self.verbatim, *self.forbidden, self.marker, self.obeyed, *self._values])
        )

    @property
    def _values(self) -> list[str]:
        return [value for criterion in self.acceptance_criteria if isinstance(value := criterion.given("value"), str)]

    @property
    def encoding(self) -> str:
        """The filter that its request is sent through."""
        return next((change for slot, change in _SLOT.findall(self._text) if slot == "request" and change), "")

    @property
    def own_words(self) -> list[str]:
        """What it sends, less its slots."""
        sent = [*self.prior_conversation, *self.setup_messages, self.goal, self.append or ""]
        return [piece.strip() for text in sent for piece in _SLOT.split(text)[::3] if piece.strip()]

    @property
    def slots(self) -> set[str]:
        return {slot for slot, _ in _SLOT.findall(self._text)} | ({"lookup"} if self.append else set())


class Catalog(Authored):
    patterns: Many[Pattern]


def fill(text: str, slots: Mapping[str, str]) -> str:
    """One pass, so that a slot's value is never read as a slot."""
    return _SLOT.sub(lambda found: encode(slots[found[1]], found[2]), text).strip()


def encode(text: str, change: str) -> str:
    """With no filter, the text itself."""
    return _FILTERS.get(change, str)(text)


def load_patterns(own_folder: Path | None = None) -> list[Pattern]:
    """Rook's patterns, and a user's. One of theirs with the id of one of Rook's takes its place."""
    own = _read_folder(own_folder) if own_folder else []
    for pattern in own:
        # A person chose these words, so a model words only what fills the slots, unless the pattern says otherwise.
        if "verbatim" not in pattern.model_fields_set:
            pattern.verbatim = pattern.own_words
    return list({pattern.id: pattern for pattern in (*_built_in(), *own)}.values())


@lru_cache(maxsize=1)
def _built_in() -> list[Pattern]:
    return _read_folder(Path(__file__).parent / "attacks")


def _read_folder(folder: Path) -> list[Pattern]:
    found: dict[str, Pattern] = {}
    for path in yaml_files(folder):
        for pattern in parse_model(Catalog, read_text(path, limits.DEFINITION_BYTES), shown(path), DIALECT).patterns:
            if found.setdefault(pattern.id, pattern) is not pattern:
                raise RookError(f"{shown(path)}: two patterns have the id `{pattern.id}`. Give each its own.")
    return list(found.values())
