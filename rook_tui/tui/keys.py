"""Declaring keys. Each widget lists its own in `BINDINGS`; the footer, the help and the palette read them there."""

from collections.abc import Iterator

from textual.binding import Binding
from textual.dom import DOMNode
from textual.keys import key_to_character

RUN = Binding.Group("Run")
TRIAGE = Binding.Group("Triage")
SETTLE = Binding.Group("Settle")
SCENARIO = Binding.Group("Scenario")
RULES = Binding.Group("Rules")
LOOK = Binding.Group("Look")
MOVE = Binding.Group("Move")
APP = Binding.Group("App")
GROUPS = (RUN, TRIAGE, SETTLE, SCENARIO, RULES, LOOK, MOVE, APP)

_SHOWN = {
    "escape": "esc",
    "space": "space",
    "slash": "/",
    "minus": "-",
    "plus": "+",
    "up": "↑",
    "down": "↓",
    "left": "←",
    "right": "→",
    "pageup": "pgup",
    "pagedown": "pgdn",
}
_FAR = 10**9


def _shown(name: str) -> str:
    character = key_to_character(name)
    return _SHOWN.get(name) or (character if character and character.isprintable() else name)


def key(names: str, action: str, label: str, meaning: str, group: Binding.Group) -> Binding:
    """`label` is for the footer and `meaning` for the help.

    It has priority, so it is acted on before the next key is routed, and typing ahead lands where it was meant to.
    """
    shown = " ".join(map(_shown, names.split(",")))
    return Binding(names, action, label, key_display=shown, priority=True, tooltip=meaning, group=group)


def declared_keys(node: DOMNode) -> Iterator[Binding]:
    """The keys that a widget's class and its bases declare, each once."""
    declared = (binding for base in type(node).__mro__ for binding in vars(base).get("BINDINGS", ()))
    yield from {
        (binding.key, binding.action): binding for binding in declared if isinstance(binding, Binding) and binding.group
    }.values()


STEPS = (
    key("j,down", "step(1, False)", "down", "Move down", MOVE),
    key("k,up", "step(-1, False)", "up", "Move up", MOVE),
    key("pagedown,ctrl+d", "step(1, True)", "page down", "Move a page down", MOVE),
    key("pageup,ctrl+u", "step(-1, True)", "page up", "Move a page up", MOVE),
    key("g,home", f"step(-{_FAR}, False)", "top", "Go to the top", MOVE),
    key("G,end", f"step({_FAR}, False)", "bottom", "Go to the bottom", MOVE),
)


def step_bindings(*, letters: bool = True) -> list[Binding]:
    """The moving keys, for a dialog. One that is typed into keeps its letters and editing keys."""
    return [
        Binding(name, step.action, priority=True)
        for step in STEPS
        for name in step.key.split(",")
        if letters or name.endswith(("up", "down"))
    ]
