"""The shape of a command's declaration. It is plain data, so help and completion import nothing heavy."""

from typing import Any, Literal, NamedTuple

Kind = Literal["text", "flag", "int", "float", "list", "words"]
"""A `list` takes commas and may repeat. `words` are taken as they are: all that follow, or the option repeated."""
Completion = Literal["agent", "scenario", "profile", "run", "class", "category", "tag", "sample", "command", "path"]


class Param(NamedTuple):
    spelling: str
    """`--total N` is an option, `--force` a flag, `ID` an argument, `[ID]` an optional one, `-- TEXT` the tail."""
    help: str
    kind: Kind = "text"
    default: Any = None
    choices: tuple[str, ...] = ()
    complete: Completion | None = None
    dest: str = ""
    """The handler's parameter, where the spelling does not give a usable name."""
    minimum: float | None = None

    @property
    def is_tail(self) -> bool:
        return self.spelling.startswith("-- ")

    @property
    def flag(self) -> str | None:
        return self.spelling.split()[0] if self.spelling.startswith("--") and not self.is_tail else None

    @property
    def name(self) -> str:
        return self.dest or (self.flag or self.spelling).strip("-[]… ").lower().replace("-", "_")


class Command(NamedTuple):
    name: str
    """One word, or a group and one word."""
    summary: str
    handler: str
    """`module:function` under `rook_tui.commands.handlers`, awaited with the session and each param by name."""
    params: tuple[Param, ...] = ()
    details: str = ""
    examples: tuple[str, ...] = ()
    default: bool = False
    """What its group does when no word follows."""
    standalone: bool = False
    """The handler is a plain function that needs no session."""
    slash: bool = True
    """Whether it makes sense in the command bar."""

    @property
    def usage(self) -> str:
        arguments = [param.spelling for param in self.params if not param.flag and not param.is_tail]
        options = ["[OPTIONS]"] if any(param.flag for param in self.params) else []
        tail = [f"[{param.spelling}]" for param in self.params if param.is_tail]
        return " ".join([self.name, *arguments, *options, *tail])


SHARED = (
    Param("--json", "Print exactly one JSON document; prose goes to stderr.", "flag"),
    Param("--yes", "Grant what this command asks, and store nothing.", "flag"),
    Param("--allow RULE", "Allow one call shape, as in notes.read_*.", "words"),
    Param("--offline", "Use no model, even with a key.", "flag"),
    Param("--verbose", "Say more.", "flag"),
)
