"""How a command is declared: a decorator on its handler, whose annotated parameters are its arguments and options.

    @command("agent use", "Make an agent the active one")
    async def use_agent(session: "Session", *, agent_id: Annotated[str, Param("ID", "The agent.")]) -> Outcome: ...

A handler that is about the commands themselves, as `help` is, also takes `catalog: Catalog`.
Help and completion load every declaration, so a module of commands imports anything heavy inside its functions.
"""

from collections.abc import Awaitable, Callable, Iterator
from types import NoneType, UnionType
from typing import TYPE_CHECKING, Any, Concatenate, Literal, NamedTuple, ParamSpec, get_args

from rook_tui.commands.outcome import Outcome

if TYPE_CHECKING:
    from rook_tui.session import Session

_Params = ParamSpec("_Params")

Kind = Literal["text", "flag", "int", "float", "list", "words"]
"""A `list` takes commas and may repeat. `words` are taken as they are: all that follow, or the option repeated."""
Completion = Literal["agent", "scenario", "profile", "run", "class", "category", "tag", "sample", "command", "path"]

_KINDS: dict[object, Kind] = {str: "text", bool: "flag", int: "int", float: "float", list[str]: "words"}


class Param(NamedTuple):
    """An argument or an option. Its `name`, `kind` and `default` come from the parameter that it annotates.

    Several options can annotate one `dict[str, str]`, which then holds those that were given, in the order given.
    """

    spelling: str
    """`--total N` is an option, `--force` a flag, `ID` an argument, `[ID]` an optional one, `-- TEXT` the tail."""
    help: str
    choices: tuple[str, ...] = ()
    complete: Completion | None = None
    minimum: float | None = None
    commas: bool = False
    """For a `list[str]`: commas separate its items too."""
    name: str = ""
    kind: Kind = "text"
    default: Any = None
    gathered_in: str | None = None
    """The handler's `dict` parameter that holds this option."""

    @property
    def is_tail(self) -> bool:
        return self.spelling.startswith("-- ")

    @property
    def flag(self) -> str | None:
        return self.spelling.split()[0] if self.spelling.startswith("--") and not self.is_tail else None

    @property
    def required(self) -> bool:
        return not self.spelling.startswith(("-", "["))


class Command(NamedTuple):
    name: str
    """One word, or a group and one word."""
    summary: str
    handler: Callable[..., Any]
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


def command(
    name: str, summary: str, *, details: str = "", examples: tuple[str, ...] = (), default: bool = False
) -> "Callable[[Callable[Concatenate[Session, _Params], Awaitable[Outcome]]], Command]":
    """Declare a command whose handler is awaited with the session, and each parameter by name."""
    return lambda handler: Command(name, summary, handler, tuple(_params_of(handler)), details, examples, default)


def standalone_command(name: str, summary: str) -> Callable[[Callable[..., Outcome]], Command]:
    """Declare a command that needs no session, and so no event loop and no workspace."""
    return lambda handler: Command(name, summary, handler, tuple(_params_of(handler)), standalone=True)


def _params_of(handler: Callable[..., object]) -> Iterator[Param]:
    defaults = handler.__kwdefaults__ or {}
    for name, annotation in handler.__annotations__.items():
        if name in ("session", "catalog", "return"):
            continue
        if not hasattr(annotation, "__metadata__"):
            raise TypeError(f"{handler.__name__}: `{name}` must be annotated with a Param.")
        value_type, *declared = get_args(annotation)
        if value_type == dict[str, str]:
            yield from (option._replace(name=option.flag.lstrip("-"), gathered_in=name) for option in declared)
            continue
        (param,) = declared
        param = param._replace(name=name, default=defaults.get(name))
        yield param._replace(kind=_kind_of(param, value_type))


def _kind_of(param: Param, value_type: object) -> Kind:
    """How to read the value so that it has the handler's type. A type that it cannot have stops Rook from loading."""
    types = set(get_args(value_type)) if isinstance(value_type, UnionType) else {value_type}
    kinds = [_KINDS.get(member) for member in types - {NoneType}]
    if len(kinds) != 1 or (kind := kinds[0]) is None:
        raise TypeError(f"`{param.spelling}` cannot be read as {value_type}.")
    if (kind == "flag") != (param.flag == param.spelling):
        raise TypeError(f"`{param.spelling}`: an option with no value is a bool, and nothing else is.")
    may_be_none = kind not in ("flag", "words") and not param.required and param.default is None
    if may_be_none and NoneType not in types:
        raise TypeError(f"`{param.spelling}` may be left out, so it needs a default or `| None`.")
    return "list" if kind == "words" and param.commas else kind


SHARED = (
    Param("--json", "Print one JSON document on stdout, and all else on stderr.", name="json", kind="flag"),
    Param("--yes", "Answer yes to this command's questions, for this once.", name="yes", kind="flag"),
    Param("--allow RULE", "Allow some tools (notes.read_*) or a profile (profile.NAME).", name="allow", kind="words"),
    Param("--offline", "Use no model, even with a key.", name="offline", kind="flag"),
    Param("--verbose", "Show the details that are usually left out.", name="verbose", kind="flag"),
)
