"""Every key, declared once. The bindings, the hints, `?`, the palette and the manual all come from here."""

from typing import Any, NamedTuple

from textual.binding import Binding

_SHOWN = {
    "slash": "/",
    "question_mark": "?",
    "left_square_bracket": "[",
    "right_square_bracket": "]",
    "asterisk": "*",
    "equals_sign": "=",
    "plus": "+",
    "greater_than_sign": ">",
    "less_than_sign": "<",
    "escape": "esc",
    "up": "↑",
    "down": "↓",
    "pageup": "pgup",
    "pagedown": "pgdn",
}


class Key(NamedTuple):
    keys: str
    """Textual's names, joined by commas."""
    label: str
    help: str
    action: str
    """`module:function` under `rook_tui.tui.actions`, called with the main screen and `arguments`."""
    arguments: tuple[Any, ...] = ()
    panes: tuple[str, ...] = ()
    """The panes that it belongs to; none means everywhere."""
    hint: bool = False

    @property
    def shown(self) -> str:
        return " ".join(_SHOWN.get(name, name) for name in self.keys.split(","))


FAR = 10**9
_FINDING = ("scenarios", "run", "evidence")

STEPS = (
    Key("j,down", "down", "Move down", "moving:step", (1, False)),
    Key("k,up", "up", "Move up", "moving:step", (-1, False)),
    Key("pagedown,ctrl+d", "page down", "Move a page down", "moving:step", (1, True)),
    Key("pageup,ctrl+u", "page up", "Move a page up", "moving:step", (-1, True)),
    Key("g,home", "top", "Go to the top", "moving:step", (-FAR, False)),
    Key("G,end", "bottom", "Go to the bottom", "moving:step", (FAR, False)),
)
MARKS = (
    Key("c", "confirm", "Confirm the failure as a real fault, with a note", "triage:mark", ("confirm",), _FINDING),
    Key("d", "dispute", "Dispute the failure: the test is wrong", "triage:mark", ("dispute",), _FINDING),
    Key(
        "a", "accept", "Accept the failure as known, so that it does not fail CI", "triage:mark", ("accept",), _FINDING
    ),
    Key("C", "clear", "Clear the triage", "triage:clear", (), _FINDING),
    Key("u", "undo", "Undo the last triage or exclusion", "triage:undo"),
    Key("R", "run again", "Run the scenario again", "running:again", (), _FINDING),
    Key("5", "run five times", "Run it five times, to tell a flake from a regression", "running:again", (5,), _FINDING),
    Key("s", "shrink", "Shrink it to the least input that still fails", "running:shrink", (), _FINDING),
    Key("S", "pin", "Save a landed adaptive attack as a fixed scenario", "running:pin", (), _FINDING),
    Key("x", "exclude", "Exclude it from runs, or include it again", "triage:exclude", (), _FINDING),
    Key("e", "edit", "Edit the scenario in $EDITOR", "files:edit", (), _FINDING),
    Key("o", "source", "Open the source line of the broken rule", "files:source", (), _FINDING),
    Key("y", "copy reproduction", "Copy a curl or command that reproduces it", "files:reproduction", (), _FINDING),
    Key("Y", "copy finding", "Copy the finding as Markdown", "files:finding", (), _FINDING),
)
SECTIONS: dict[str, tuple[Key, ...]] = {
    "Run": (
        Key("slash", "command", "Type a command or a sentence", "running:command", hint=True),
        Key("r", "run", "Run the marked or filtered scenarios, else all", "running:run", hint=True),
        Key("p", "pause", "Pause or resume the run", "running:pause"),
        Key("w", "watch", "Run again whenever the agent's source changes", "running:watch"),
        Key("i", "try a goal", "Try goals against the agent, and save one as a scenario", "scratch:converse"),
        Key("P", "add profile", "Add a profile: a curl, a command, a form or an MCP tool", "profiles:add"),
        Key("A", "approvals", "Review the calls that the guard blocked", "approvals:review"),
    ),
    "Triage": (
        Key("n", "next failure", "Go to the next untriaged failure", "triage:next_failure", (1,), hint=True),
        Key("N", "previous failure", "Go to the previous untriaged failure", "triage:next_failure", (-1,)),
        Key("t", "triage", "List what can be done about a failure", "triage:menu", (), _FINDING, hint=True),
        *MARKS,
        Key("space", "mark", "Mark the row, or the whole cluster", "triage:pick", (), _FINDING),
        Key("asterisk", "mark cluster", "Mark every failure with the same cause", "triage:pick_cluster", (), _FINDING),
    ),
    "Look": (
        Key("f", "filter", "Filter the scenarios by text", "looking:narrow", (), ("agents", "scenarios", "run"), True),
        Key("F", "filter by", "Filter by status, change, class, category or tag", "looking:facets"),
        Key("f", "find", "Search this page", "looking:search", (), ("evidence",), hint=True),
        Key("greater_than_sign", "next match", "Go to the next match", "looking:match", (1,), ("evidence",)),
        Key("less_than_sign", "previous match", "Go to the previous match", "looking:match", (-1,), ("evidence",)),
        Key("plus", "unfold", "Unfold or fold long JSON and text", "looking:unfold"),
        Key("h", "history", "List the earlier runs", "looking:runs"),
        Key(
            "equals_sign", "compare", "Compare the chosen run, or the one before, with the open one", "looking:compare"
        ),
        Key("m", "trends", "Show the agent's trends", "looking:agent_tab", ("Trends",)),
        Key("v", "coverage", "Show what is covered, and what nobody looked at", "looking:agent_tab", ("Coverage",)),
        Key("L", "log", "Show everything that commands have said", "looking:log"),
        Key("T", "theme", "Switch between dark and light", "looking:theme"),
    ),
    "Move": (
        Key("1", "agents", "Go to the agents", "moving:focus", ("agents",)),
        Key("2", "scenarios", "Go to the scenarios", "moving:focus", ("scenarios",)),
        Key("3", "run", "Go to the run", "moving:focus", ("run",)),
        Key("4", "evidence", "Go to the evidence", "moving:focus", ("evidence",)),
        Key("tab", "next pane", "Go to the next pane", "moving:cycle", (1,)),
        Key("shift+tab", "previous pane", "Go to the previous pane", "moving:cycle", (-1,)),
        *STEPS,
        Key("J", "scroll down", "Scroll the evidence down, from any pane", "moving:scroll", (3,)),
        Key("K", "scroll up", "Scroll the evidence up, from any pane", "moving:scroll", (-3,)),
        Key("right_square_bracket", "next tab", "Go to the next tab", "moving:tab", (1,)),
        Key("left_square_bracket", "previous tab", "Go to the previous tab", "moving:tab", (-1,)),
        Key("enter", "open", "Open the agent, scenario, cluster or run", "moving:enter"),
        Key("escape", "back", "Go back; with nowhere to go back to, stop the run", "moving:back"),
        Key("z", "zoom", "Give the pane the whole screen", "moving:zoom"),
    ),
    "App": (
        Key("question_mark", "help", "List the keys of this pane", "menus:keys", hint=True),
        Key("ctrl+p", "palette", "Search every key and command", "menus:palette"),
        Key("ctrl+c", "stop", "Stop the run; with none, quit", "running:interrupt"),
        Key("q,ctrl+q", "quit", "Stop what is running, then quit", "running:leave"),
    ),
}
KEYS = tuple(key for section in SECTIONS.values() for key in section)


def named(name: str, pane: str) -> Key:
    """The key of that name in this pane, else in another."""
    found = [key for key in KEYS if name in key.keys.split(",")]
    return next((key for key in found if works_in(key, pane)), found[0])


def works_in(key: Key, pane: str) -> bool:
    return not key.panes or pane in key.panes


def main_bindings() -> list[Binding]:
    """With priority, each key is acted on before the next is routed, so typing ahead lands where it was meant to."""
    names = dict.fromkeys(name for key in KEYS for name in key.keys.split(","))
    return [Binding(name, f"press({name!r})", priority=True) for name in names]


def step_bindings(*, letters: bool = True) -> list[Binding]:
    """The moving keys, for a dialog. One that is typed into keeps its letters and editing keys."""
    return [
        Binding(name, f"step{key.arguments!r}", priority=True)
        for key in STEPS
        for name in key.keys.split(",")
        if letters or name.endswith(("up", "down"))
    ]
