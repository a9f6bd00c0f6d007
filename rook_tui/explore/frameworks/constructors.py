"""Frameworks in which one call makes an agent. `catalog.py` describes each."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from rook_tui.domain.agent import HandoffKind
from rook_tui.explore.code import nodes as n
from rook_tui.explore.code.literals import Passage, field, prompt_of, text_of
from rook_tui.explore.code.program import Program, Value
from rook_tui.explore.code.resolve import argument, dotted, entries, items, options, returned
from rook_tui.explore.code.uses import is_one_of, uses
from rook_tui.explore.draft import Delegate, Draft, Toolbox
from rook_tui.explore.frameworks.sites import calls_named, each_time, name_at, origins, system_message
from rook_tui.explore.servers import declared_servers
from rook_tui.explore.tools import HANDED_TO, attach, collect, handed_to

_FACTORIES = ("from_tools", "from_agent_and_tools", "fromAgentAndTools")


@dataclass(frozen=True)
class Constructor:
    framework: str
    packages: str
    """A pattern for the start of the imported name."""
    names: str
    """The constructor's names, separated by spaces."""
    prompt: str = "instructions"
    """This and the fields below list keyword arguments, separated by spaces. A digit stands for a position."""
    name: str = "name"
    tools: str = "tools"
    delegates: str = ""
    delegation: HandoffKind = "transfer"
    servers: str = ""
    tool_methods: str = ""
    prompt_methods: str = ""
    inner: str = ""
    """An argument that holds more of the settings."""
    needs_tools: bool = False
    """Without tools, the call is a plain request to a model."""
    settings: Callable[[Value], Value | None] | None = None
    """Finds settings that lie outside the call."""
    finish: Callable[[Value, Draft], Draft | None] | None = None
    """What else is peculiar to the framework."""

    def matches(self, origin: str) -> bool:
        steps = [step for step in origin.split(".") if step not in _FACTORIES]
        return bool(re.match(rf"({self.packages})([./]|$)", origin)) and steps[-1] in self.names.split()


def recognise(program: Program, catalog: tuple[Constructor, ...]) -> Iterator[Draft]:
    names = {name for constructor in catalog for name in constructor.names.split()}
    packages = "|".join(dict.fromkeys(constructor.packages for constructor in catalog))
    imports = rf"(?:from|import|require)[ (]+['\"]?(?:{packages})(?:[\s./'\"]|$)"
    for module in program.candidates(_roots(names), imports):
        heirs = [scope.name for scope in module.scopes if names & set(map(n.last_name, getattr(scope, "bases", ())))]
        others = [other for heir in heirs for other in program.users(module.file, heir)[1:]]
        sites = calls_named(module, (*names, *heirs, "__init__", "super", *_FACTORIES))
        for call, scope in (*sites, *(called for other in others for called in calls_named(other, heirs))):
            values = each_time(program, call, scope)
            if spec := next(
                (constructor for constructor in catalog if any(map(constructor.matches, origins(values[0])))), None
            ):
                yield from filter(None, (_draft(spec, value) for value in values))


def _roots(names: set[str]) -> set[str]:
    """Fewer words to search for: any file that holds `LlmAgent` holds `Agent`."""
    return {name for name in names if not any(other != name and other in name for other in names)}


def _given(spec: Constructor, site: Value, keys: str) -> list[Value]:
    names = [key for key in keys.split() if not key.isdigit()]
    in_order = site.file.endswith(".py") or len(getattr(site.node, "args", ())) > 1
    position = next((int(key) for key in keys.split() if key.isdigit() and in_order), None)
    found = [value for name in names if (value := argument(site, None, name))]
    found = found or [given for given in [argument(site, position)] if given]
    if spec.settings and not found:
        found = [value for name in names if (value := field(spec.settings(site), name))]
    if spec.inner:
        found += [value for name in names if (value := _inside(argument(site, 0, *spec.inner.split()), name))]
    return found + [later for name in names for later in _set_later(site, name)]


def _inside(holder: Value | None, name: str) -> Value | None:
    found = field(holder, name)
    for option in options(holder) if not found and name in ("prompt", "system_message") else ():
        found = argument(option, 2)  # create_tool_calling_agent(model, tools, prompt)
    return found


def _set_later(site: Value, key: str) -> Iterator[Value]:
    """`agent.tools = […]` and `agent.handoffs.append(…)`."""
    target = getattr(site.node, "target", "")
    for module in site.program.users(site.file, f"{target}.{key}") if target else ():
        sets = [write for write in module.writes.get(target, ()) if getattr(write.key, "value", None) == key]
        adds = [write for write in module.writes.get(key, ()) if isinstance(write.owner, n.Attr)]
        for write in (*sets, *adds):
            owner = write.owner if write in sets else getattr(write.owner, "owner", write.owner)
            place = each_time(site.program, owner, write.scope)[0]
            if is_one_of(site, place):
                yield place.at(n.Seq([write.value]) if write.key is None else write.value)


def _draft(spec: Constructor, site: Value) -> Draft | None:
    toolbox = Toolbox()
    for given in _given(spec, site, spec.tools):
        for option in options(given):
            supplies = isinstance(option.node, n.Func) and not site.file.endswith(".py")
            for tools in returned(option) if supplies else [option]:
                collect(toolbox, tools)
    attach(toolbox, site, tuple(spec.tool_methods.split()))
    for given in _given(spec, site, spec.servers):
        for member in items(given):
            toolbox.connect(declared_servers(member), f"an MCP server at {member.source}")
    if spec.needs_tools and not (toolbox.tools or toolbox.dynamic or toolbox.servers):
        return None
    for given in _given(spec, site, spec.delegates):
        toolbox.delegates += _agents_in(given, spec.delegation)
    names = (text_of(given) for given in _given(spec, site, spec.name))
    name = " ".join(next((text for text in names if text and text[0] != "{"), "").split())
    description = text_of(argument(site, None, "description", "handoff_description", "handoffDescription"))
    draft = Draft(
        name or name_at(site), site.file, site.node.line, spec.framework, description, _prompt(spec, site), toolbox
    )
    draft.site, draft.made, draft.named = site.node, site, bool(name)
    return spec.finish(site, draft) if spec.finish else draft


def _prompt(spec: Constructor, site: Value) -> list[Passage]:
    parts = [prompt_of(given) for given in _given(spec, site, spec.prompt)]
    for use in uses(site, tuple(spec.prompt_methods.split())):
        parts.append(prompt_of(use.at(getattr(use.node, "decorates", None) or n.Node())))
    if not any(parts):
        parts = [system_message(argument(site, None, "messages"))]
    return [passage for part in parts if part for passage in (*part, part[-1]._replace(text="\n\n"))]


def _agents_in(value: Value, kind: HandoffKind) -> Iterator[Delegate]:
    for member in [item for _, item in entries(value)] or items(value):
        for option in options(member):
            if "andoff" in dotted(option).rpartition(".")[2]:
                yield from handed_to(option, argument(option, 0, *HANDED_TO))
            else:
                yield Delegate(text_of(option) or option, kind, member.source)
