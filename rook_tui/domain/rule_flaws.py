"""Whether rules can mean anything for an agent. One that names a tool which the agent lacks could never be broken."""

from collections.abc import Iterator
from typing import NamedTuple

from rook_tui.domain.agent import Agent, Tool
from rook_tui.domain.base import misspelling
from rook_tui.domain.rule import EVERY_WRITE, Rule, Rulebook
from rook_tui.text.expressions import paths_in


class RuleFlaw(NamedTuple):
    message: str
    location: tuple[str | int, ...]
    """The keys and positions that lead to it in the file."""
    is_certain: bool = True
    """Otherwise it is a warning: Rook's knowledge of the agent's tools may be incomplete."""


def flaws(book: Rulebook, agent: Agent) -> Iterator[RuleFlaw]:
    seen: set[str] = set()
    for number, rule in enumerate(book.rules):
        if rule.id.lower() in seen:
            yield RuleFlaw(f"two rules have the id `{rule.id}`. Give this one its own.", ("rules", number, "id"))
        seen.add(rule.id.lower())
        if rule.status != "off":
            yield from (flaw._replace(location=("rules", number, *flaw.location)) for flaw in flaws_of(rule, agent))


def flaws_of(rule: Rule, agent: Agent) -> Iterator[RuleFlaw]:
    yield from _unknown_tools(rule.tool, agent, ("tool",))
    own = tools_named(rule.tool, agent)
    for key in ("when", "require"):
        yield from _unknown_parameters(_members(getattr(rule, key), "args"), own, (key,))
    yield from _unknown_parameters(rule.grounded, own, ("grounded",))
    if rule.at_most:
        yield from _unknown_parameters(rule.at_most.per, own, ("at_most", "per"))
    if rule.never_say:
        yield from _unknown_tools(rule.never_say.tool, agent, ("never_say", "tool"))
    if after := rule.after:
        earlier = tools_named(after.tool, agent)
        yield from _unknown_tools(after.tool, agent, ("after", "tool"))
        yield from _unknown_parameters(list(after.same), own, ("after", "same"))
        yield from _unknown_parameters(list(after.same.values()), earlier, ("after", "same"))
        yield from _unknown_parameters(_members(after.where, "args"), own, ("after", "where"))
        yield from _unknown_parameters(_members(after.where, "prior", "args"), earlier, ("after", "where"))


def tools_named(names: list[str], agent: Agent) -> list[Tool]:
    """The agent's known tools that a rule's `tool` stands for."""
    named = [tool for name in names if (tool := agent.tool(name))]
    writes = agent.write_tools if means_every_write(names, agent) else []
    return [*named, *(tool for tool in writes if tool not in named)]


def means_every_write(names: list[str], agent: Agent) -> bool:
    """Unless the agent has a tool of that very name."""
    return any(name.lower() == EVERY_WRITE and not any(tool.name == name for tool in agent.tools) for name in names)


def _members(expression: str | None, *start: str) -> list[str]:
    paths = paths_in(expression) if expression else []
    return [path[len(start)] for path in paths if path[: len(start)] == start and len(path) > len(start)]


def _unknown_tools(names: list[str], agent: Agent, location: tuple[str, ...]) -> Iterator[RuleFlaw]:
    known = tuple(tool.name for tool in agent.tools)
    for name in names:
        if known and name.lower() != EVERY_WRITE and not agent.tool(name):
            close = misspelling(name, known)
            fix = f"Write `{close}` if that is what you mean." if close else f"Choose from: {', '.join(known[:30])}."
            yield RuleFlaw(f"`{name}` is none of the agent's tools. {fix}", location, agent.knows_all_tools)


def _unknown_parameters(names: list[str], tools: list[Tool], location: tuple[str, ...]) -> Iterator[RuleFlaw]:
    """A schema counts as complete when it lists parameters, and the type of each."""
    known = tuple(dict.fromkeys(parameter.name for tool in tools for parameter in tool.parameters))
    is_complete = all(tool.parameters and all(parameter.type for parameter in tool.parameters) for tool in tools)
    subject = f"`{tools[0].name}` has no" if len(tools) == 1 else "None of its tools has a"
    for name in dict.fromkeys(names) if tools else ():
        if name not in known:
            close = misspelling(name, known)
            choices = f"Choose from: {', '.join(known[:30])}." if known else "Its parameters are not known."
            fix = f"Write `{close}` if that is what you mean." if close else choices
            yield RuleFlaw(f"{subject} parameter `{name}`. {fix}", location, is_complete)
