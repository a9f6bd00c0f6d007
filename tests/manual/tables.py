"""The generated parts that are not about a file's keys."""

import importlib
import inspect
import pkgutil
from collections import defaultdict
from collections.abc import Iterable, Iterator

from textual.binding import Binding

import rook_tui.tui
from rook_tui import errors, limits
from rook_tui.commands.catalog import CATALOG
from rook_tui.commands.spec import SHARED, Command, Param
from rook_tui.domain.taxonomy import CLASSES
from rook_tui.llm import presets, settings
from rook_tui.protocols.registry import DECODERS
from rook_tui.tui.keys import GROUPS
from rook_tui.tui.pages import help as help_page
from tests.manual.declarations import attribute_meaning, described, literal_meanings
from tests.manual.markdown import code, prose, table


def commands() -> str:
    """In each section, the commands with no options share one table, and each of the others has a heading."""
    parts, first_taker = [], {}
    for heading, section in CATALOG.sections.items():
        parts.append(f"## {heading}")
        plain = [command for command in section if not any(param.flag for param in command.params)]
        if plain:
            parts.append(table(("Command", "Does"), map(_plain_command, plain)))
        for command in section:
            if command not in plain:
                parts += _command(command, first_taker)
    return "\n\n".join(parts)


def _plain_command(command: Command) -> tuple[str, str]:
    arguments = (f"`{param.spelling.strip('[]')}`: {_meaning(param, command.name)}" for param in _shown(command))
    return f"`rook {command.usage}`", " ".join([_purpose(command), *arguments])


def _command(command: Command, first_taker: dict[tuple[str, str], str]) -> Iterator[str]:
    """`first_taker` has the command under which each option was explained. A later one only names it."""
    own, inherited = [], defaultdict(list)
    for param in _shown(command):
        taker = first_taker.setdefault((param.spelling, _meaning(param, command.name)), command.name)
        (inherited[taker] if param.flag and taker != command.name else own).append(param)
    yield f"### rook {command.name}"
    yield f"`rook {command.usage}`"
    yield _purpose(command)
    if own:
        yield _params(own, command.name)
    if inherited:
        named = (f"{code(param.spelling for param in params)} as for `{taker}`" for taker, params in inherited.items())
        yield f"It takes {'; and '.join(named)}."


def _purpose(command: Command) -> str:
    summary = described(command.summary, f"The command `{command.name}`", "a summary")
    alone = f" `rook {command.name.split()[0]}` alone does the same." if command.default else ""
    return prose(f"{summary}. {command.details}".strip()) + alone


def _shown(command: Command) -> list[Param]:
    """An argument's help as short as "The server's name." says no more than the usage does."""
    return [param for param in command.params if param.flag or len(_meaning(param, command.name).split()) > 3]


def shared_flags() -> str:
    return _params(SHARED, "every command")


def _params(params: Iterable[Param], owner: str) -> str:
    return table(("Argument", "Meaning"), ((f"`{param.spelling}`", _meaning(param, owner)) for param in params))


def _meaning(param: Param, owner: str) -> str:
    text = prose(described(param.help, f"`{param.spelling}` of {owner}", "a help text"))
    choices = f" One of: {code(param.choices)}." if param.choices else ""
    return text + choices + (f" Default: `{param.default}`." if param.default else "")


def exit_codes() -> str:
    rows = ((str(member.value), attribute_meaning(errors.Exit, member.name)) for member in errors.Exit)
    return table(("Exit code", "Meaning"), rows)


def remedies() -> str:
    return table(("`remedy`", "Meaning"), _by_name(literal_meanings(errors, "Remedy")))


def categories() -> str:
    return table(("Class", "Categories"), ((f"`{name}`", code(members)) for name, members in CLASSES.items()))


def all_limits() -> str:
    def amount(name: str, value: float) -> str:
        if name.endswith("_BYTES"):
            return f"{value / limits.MIB:g} MiB"
        return f"{value:g} s" if name.endswith("_SECONDS") else f"{value:,}"

    named = {name: value for name, value in vars(limits).items() if name.isupper() and name != "MIB"}
    rows = ((amount(name, value), attribute_meaning(limits, name)) for name, value in named.items())
    return table(("Limit", "On what, and what happens beyond it"), rows)


def roles() -> str:
    return table(("Role", "What the model does"), _by_name(literal_meanings(settings, "Role")))


def providers() -> str:
    def row(name: str, meaning: str) -> tuple[str, ...]:
        preset = presets.PRESETS[name]
        address = code(filter(None, [preset.url_variable, preset.url]), ", else ")
        return f"`{name}`", meaning, address, code(preset.key_variables, " or "), code(filter(None, [preset.model]))

    rows = (row(*entry) for entry in literal_meanings(presets, "ProviderName").items())
    return table(("`--provider`", "What it is", "Usual address", "Key", "Usual model"), rows)


def protocols() -> str:
    rows = (
        (f"`{name}`", decoder.title, "yes" if decoder.example_body else "no")
        for name, decoder in sorted(DECODERS.items())
    )
    return table(("`protocol`", "Format", "Has a default `body`"), rows)


def app_keys() -> str:
    bindings, parts = _declared_bindings(), []
    for group in GROUPS:
        where = help_page.WHERE.get(group.description)
        rows = {
            (code(binding.key_display.split(), " "), described(binding.tooltip, f"The key {binding.key}", "a meaning"))
            for binding in bindings
            if binding.group == group
        }
        heading = f"{group.description}, {where}" if where else group.description
        parts.append(table(("Key", heading), sorted(rows, key=lambda row: (row[0].lower(), row[0].swapcase(), row[1]))))
    return "\n\n".join(parts)


def _declared_bindings() -> list[Binding]:
    """The keys of every widget that the app's own help can list."""
    modules = (importlib.import_module(m.name) for m in pkgutil.walk_packages(rook_tui.tui.__path__, "rook_tui.tui."))
    classes = (found for module in modules for _, found in inspect.getmembers(module, inspect.isclass))
    declared = (binding for found in classes for binding in vars(found).get("BINDINGS", ()))
    return [binding for binding in declared if isinstance(binding, Binding) and binding.group in GROUPS]


def first_run_keys() -> str:
    return table(("Key", "Does"), ((code(key.split(), " "), does) for key, does in help_page.FIRST_RUN_KEYS.items()))


def signs() -> str:
    return table(("Sign", "Means"), ((f"`{sign}`", meaning) for row in help_page.LEGEND for sign, _, meaning in row))


def _by_name(meanings: dict[str, str]) -> Iterator[tuple[str, str]]:
    return ((f"`{name}`", meaning) for name, meaning in meanings.items())
