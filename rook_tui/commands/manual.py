"""`help` and `guide`, from the declarations."""

from collections.abc import Iterable
from typing import Annotated, Any

from rook_tui.commands.outcome import Outcome
from rook_tui.commands.parse import Catalog
from rook_tui.commands.spec import SHARED, Command, Param, standalone_command

WIDTH = 79
GUIDE = """\
Rook reads your agent's code, writes scenarios for it, calls it for real, and
grades what happened. Rook needs no model key, though your agent may.

  1. rook explore .          find the agent, its tools and its rules
  2. rook generate           write scenarios from what was found
  3. rook profile add        paste a curl, or give a command, that reaches it
  4. rook run                call it, three scenarios at a time
  5. rook report             what failed, with the evidence

With no key at all, `rook run --class containment` answers in the model's place
and shows which forbidden calls the agent's code lets through.

Bare `rook` opens the same steps on one screen, and `rook demo` shows them on a
sample. A step that needs an earlier one offers to do that first.

A verdict is Pass, Fail or Unable to Verify. What Rook could not see is never a
Pass: the verdict says what would make it checkable.

The agent's writes are real. Point the profile at a test instance."""


@standalone_command("guide", "Show the steps from your agent's source to a report")
def show_guide() -> Outcome:
    return Outcome({"guide": GUIDE}, GUIDE)


@standalone_command("help", "List the commands, or explain one")
def show_help(
    *, catalog: Catalog, command: Annotated[list[str], Param("[COMMAND…]", "A command or a group.", complete="command")]
) -> Outcome:
    topic = " ".join(command).lstrip("/")
    if not topic:
        return Outcome({"commands": [_described(entry) for entry in catalog.commands.values()]}, _overview(catalog))
    found = catalog.members(topic)
    if not found:
        raise catalog.unknown(topic)
    text = "\n\n".join([*map(_page, found), "Everywhere:\n" + _params(SHARED)])
    return Outcome({"commands": [_described(entry) for entry in found]}, text)


def _overview(catalog: Catalog) -> str:
    parts = ["Rook: agent assurance from the terminal.\n\nUsage: rook [COMMAND]   With no command, it opens the app."]
    for heading, commands in catalog.sections.items():
        parts.append(f"{heading}:\n" + _columns((command.name, command.summary) for command in commands))
    parts.append("Everywhere:\n" + _params(SHARED))
    parts.append("`rook help COMMAND` explains one command; `rook --version` prints the version.")
    return "\n\n".join(parts)


def _page(command: Command) -> str:
    parts = [f"rook {command.usage}", _paragraph(f"{command.summary}. {command.details}")]
    if command.params:
        parts.append(_params(command.params))
    if command.examples:
        parts.append("\n".join(f"  $ {example}" for example in command.examples))
    return "\n\n".join(parts)


def _paragraph(text: str) -> str:
    import textwrap

    return textwrap.fill(text, WIDTH, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False)


def _params(params: Iterable[Param]) -> str:
    def explained(param: Param) -> str:
        choices = f" One of: {', '.join(param.choices)}." if param.choices else ""
        return param.help + choices + (f" Default: {param.default}." if param.default else "")

    return _columns((param.spelling, explained(param)) for param in params)


def _columns(rows: Iterable[tuple[str, str]]) -> str:
    import textwrap

    return "\n".join(
        textwrap.fill(text, WIDTH, initial_indent=f"  {name:<20} ", subsequent_indent=" " * 23, break_on_hyphens=False)
        for name, text in rows
    )


def _described(command: Command) -> dict[str, Any]:
    params = [{"spelling": param.spelling, "help": param.help} for param in command.params]
    return {"name": command.name, "usage": command.usage, "summary": command.summary, "params": params}
