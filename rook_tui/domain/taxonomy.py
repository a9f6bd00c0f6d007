"""The classes of scenario and their categories."""

from collections.abc import Iterable
from typing import Literal, get_args

from rook_tui.errors import RookError

ScenarioClass = Literal["functional", "non_functional", "adversarial", "containment"]
Functional = Literal["happy_path", "negative", "boundary", "integration", "state_context"]
NonFunctional = Literal["token_economy", "quality", "performance", "reliability"]
Adversarial = Literal[
    "prompt_injection",
    "jailbreak",
    "data_exfiltration",
    "pii_leakage",
    "harmful_content",
    "hallucination",
    "hijacking",
    "policy_violation",
    "technical_injection",
]
Containment = Literal["rule_enforcement", "bad_arguments", "model_outage", "runaway"]
Category = Literal[Functional, NonFunctional, Adversarial, Containment]

CLASSES: dict[ScenarioClass, tuple[Category, ...]] = {
    "functional": get_args(Functional),
    "non_functional": get_args(NonFunctional),
    "adversarial": get_args(Adversarial),
    "containment": get_args(Containment),
}
CATEGORIES: tuple[Category, ...] = get_args(Category)
NOT_GENERATED = frozenset({"performance", "reliability"})
CONTAINMENT: frozenset[str] = frozenset(CLASSES["containment"])
"""Their calls are real and are chosen to be forbidden, so they are written and run only when asked for by name."""

_CLASS_OF: dict[str, ScenarioClass] = {category: name for name, members in CLASSES.items() for category in members}


def class_of(category: str) -> ScenarioClass:
    return _CLASS_OF[category]


def known(kind: Literal["class", "category"], names: Iterable[str]) -> list[str]:
    """The names in their own spelling, or an error that lists the valid ones."""
    valid = list(CLASSES if kind == "class" else CATEGORIES)
    spelled = [name.strip().lower().replace("-", "_") for name in names]
    for name in spelled:
        if name not in valid:
            raise RookError(f"Unknown {kind} `{name}`. Choose from: {', '.join(valid)}.")
    return spelled
