"""Words to an invocation, by the declarations. The shell and the command bar both come through here."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from rook_tui.commands.outcome import Outcome
from rook_tui.commands.spec import SHARED, Command, Param
from rook_tui.domain.options import Options
from rook_tui.errors import RookError

if TYPE_CHECKING:
    from rook_tui.session import Session


class Invocation(NamedTuple):
    command: Command
    values: dict[str, Any]
    options: Options
    catalog: "Catalog"

    async def call(self, session: "Session") -> Outcome:
        if self.command.standalone:
            return self.call_standalone()
        outcome: Outcome = await self.command.handler(session, **self._arguments())
        return outcome

    def call_standalone(self) -> Outcome:
        outcome: Outcome = self.command.handler(**self._arguments())
        return outcome

    def preload(self) -> None:
        """Import what the handler imports. That can take seconds, so the app does it in a thread first."""
        from dis import get_instructions

        module = ""
        for instruction in get_instructions(self.command.handler):
            if instruction.opname == "IMPORT_NAME":
                __import__(module := instruction.argval)
            elif instruction.opname == "IMPORT_FROM":
                __import__(module, fromlist=[instruction.argval])

    def _arguments(self) -> dict[str, Any]:
        gathered = {param.name: param.gathered_in for param in self.command.params if param.gathered_in}
        arguments: dict[str, Any] = {parameter: {} for parameter in gathered.values()}
        for name, value in self.values.items():
            if name not in gathered:
                arguments[name] = value
            elif value:
                arguments[gathered[name]][name] = value
        if "catalog" in self.command.handler.__annotations__:
            arguments["catalog"] = self.catalog
        return arguments


class Catalog:
    """A set of commands, and the reading of words as one of them."""

    def __init__(self, sections: Mapping[str, Sequence[Command]]) -> None:
        self.sections = sections
        self.commands = {command.name: command for section in sections.values() for command in section}

    def members(self, group: str) -> list[Command]:
        """The command of that name, or those of the group."""
        return [command for name, command in self.commands.items() if name == group or name.startswith(group + " ")]

    def parse(self, words: Sequence[str]) -> Invocation:
        head, tail = _split_tail(words)
        shared, head = _leading_flags(head)
        if not head or {"--help", "-h"} & set(head):
            topic = [word for word in head[:2] if not word.startswith("-")]
            head, tail = ["help", *(topic if self.members(" ".join(topic)) else topic[:1]), *{"--json"} & set(head)], []
        command, rest = self.find(head)
        tail_param = next((param for param in command.params if param.is_tail), None)
        values = _read(command, [*shared, *rest, *(["--", *tail] if tail and not tail_param else [])])
        if tail_param:
            values[tail_param.name] = tail if tail_param.kind == "words" else " ".join(tail) or None
        flags = {param.name: values.pop(param.name) for param in SHARED}
        return Invocation(command, values, Options(**{**flags, "allow": tuple(flags["allow"])}), self)

    def find(self, words: Sequence[str]) -> tuple[Command, list[str]]:
        """The command that the words begin with, and the words after its name."""
        for length in (2, 1):
            if command := self.commands.get(" ".join(words[:length])):
                return command, list(words[length:])
        group = self.members(words[0])
        if not group:
            raise self.unknown(words[0])
        default = next((command for command in group if command.default), None)
        if default and (len(words) == 1 or words[1].startswith("-")):
            return default, list(words[1:])
        names = ", ".join(command.name.split()[1] for command in group)
        raise RookError(f"`rook {words[0]}` is followed by one of: {names}. See `rook help {words[0]}`.")

    def unknown(self, word: str) -> RookError:
        from difflib import get_close_matches

        close = get_close_matches(word, {name.split()[0] for name in self.commands}, n=1)
        guess = f" Did you mean `{close[0]}`?" if close else ""
        return RookError(f"Unknown command `{word}`.{guess} `rook help` lists them all.")


def _split_tail(words: Sequence[str]) -> tuple[list[str], list[str]]:
    cut = words.index("--") if "--" in words else len(words)
    return list(words[:cut]), list(words[cut + 1 :])


def _leading_flags(words: list[str]) -> tuple[list[str], list[str]]:
    """Shared flags may come before the command."""
    kinds = {param.flag: param.kind for param in SHARED}
    at = 0
    while at < len(words) and (flag := words[at].split("=")[0]) in kinds:
        at += 1 if kinds[flag] == "flag" or "=" in words[at] else 2
    return words[:at], words[at:]


def _read(command: Command, words: list[str]) -> dict[str, Any]:
    params = [param for param in (*command.params, *SHARED) if not param.is_tail]
    if not words and not any(param.required for param in params):
        # There is nothing to read, and importing click is a third of the time that `rook help` takes.
        return {param.name: _when_left_out(param) for param in params}
    import click

    _refuse_missing_values(command, params, words)
    reader = click.Command(command.name, params=[_click_param(param) for param in params], add_help_option=False)
    try:
        values = reader.make_context(command.name, words).params
    except click.UsageError as error:
        cause = error.format_message().rstrip(".")
        quoting = " Put quotes around a value that holds a space." if "extra argument" in cause else ""
        raise RookError(f"{cause}.{quoting} See `rook help {command.name}`.") from error
    for param in params:
        if param.kind == "list":
            parts = (part.strip() for value in values[param.name] for part in value.split(","))
            values[param.name] = [part for part in parts if part]
        elif param.kind == "words":
            values[param.name] = list(values[param.name])
    return values


def _refuse_missing_values(command: Command, params: list[Param], words: list[str]) -> None:
    """Click would take the option that follows as the value, so that `--name --test` named a run "--test"."""
    options = {param.flag: param for param in params if param.flag}
    head, _ = _split_tail(words)
    for word, following in zip(head, [*head[1:], None], strict=False):
        takes_value = word in options and options[word].kind != "flag"
        if takes_value and (following is None or following.partition("=")[0] in options):
            spelling = options[word].spelling
            raise RookError(f"`{word}` needs a value, as in `{spelling}`. See `rook help {command.name}`.")


def _when_left_out(param: Param) -> object:
    if param.kind in ("list", "words"):
        return []
    return False if param.kind == "flag" else param.default


def _click_param(param: Param) -> Any:
    import click

    many = param.kind in ("list", "words")
    settings: dict[str, Any] = {} if param.default is None else {"default": param.default}
    if param.choices and not many:
        settings["type"] = click.Choice(param.choices, case_sensitive=False)
    elif param.kind == "int":
        settings["type"] = int if param.minimum is None else click.IntRange(min=int(param.minimum))
    elif param.spelling.endswith("PERCENT"):
        settings["type"] = _percent
    elif param.kind == "float":
        settings["type"] = float if param.minimum is None else click.FloatRange(min=param.minimum)
    if param.flag:
        # To click, `is_flag=False` means that the value may be left out. None means that it must be given.
        is_flag = True if param.kind == "flag" else None
        return click.Option([param.flag, param.name], is_flag=is_flag, multiple=many, **settings)
    nargs = -1 if many else 1
    return click.Argument([param.name], required=param.required, nargs=nargs, metavar=param.spelling, **settings)


def _percent(text: str) -> float:
    return float(text.removesuffix("%"))
