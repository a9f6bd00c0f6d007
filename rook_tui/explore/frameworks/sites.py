"""What recognisers share: finding calls, naming an unnamed agent, and its system message."""

import re
from collections.abc import Iterable, Iterator

from rook_tui.explore.code import nodes as n
from rook_tui.explore.code.bindings import readings
from rook_tui.explore.code.literals import Passage, field, length, prompt_of, scalar
from rook_tui.explore.code.objects import class_of, lineage
from rook_tui.explore.code.program import Frame, Program, Value, frame_of, value_in
from rook_tui.explore.code.resolve import argument, dotted, items, options
from rook_tui.text.words import vocabulary, words

_GENERIC = vocabulary("""
    agent agents root main default graph builder workflow app executor result response res resp completion stream run
    runner create build make get init setup load llm model chain with tools tool index src lib route api py ts js post
    options message reply answer output call self the new async react state loop core utils compiled flow handler
    server bound
""")


def calls_named(module: n.Module, names: Iterable[str]) -> list[tuple[n.Call, n.Scope]]:
    """In the order of the source, under any alias that an import gives."""
    wanted = set(names)
    for alias, bindings in module.scope.bindings.items():
        if any(isinstance(binding.node, n.Import) and n.last_name(binding.node) in wanted for binding in bindings):
            wanted.add(alias)
    return sorted(
        (called for name in wanted for called in module.calls.get(name, ())), key=lambda called: called[0].line
    )


def each_time(program: Program, node: n.Node, scope: n.Scope) -> list[Value]:
    """The expression once for each time that it is reached."""
    return [Value(node, frame) for frame in readings(node, scope, frame_of(program, scope.module.scope))]


def origins(call: Value) -> list[str]:
    """The library's names for what is called: itself, or a base of the project's own class."""
    assert isinstance(call.node, n.Call)
    if n.last_name(call.node) == ("__init__" if call.file.endswith(".py") else "super"):
        own = next(
            (outer for outer in call.frame.scope.outwards() if isinstance(outer, n.Class) and outer.parent), None
        )
        bases = [value_in(call.program, own.parent, base) for base in own.bases] if own and own.parent else []
        return [dotted(option) for base in bases for option in options(base)]
    if cls := class_of(call):
        line = lineage(cls)
        builds_itself = any({"__init__", "constructor"} & getattr(base.node, "bindings", {}).keys() for base in line)
        return [] if builds_itself else [dotted(base) for base in line]
    return [dotted(option) for option in options(call.at(call.node.callee))]


def chain_start(value: Value) -> Value:
    """The start of a chain such as `StateGraph(…).addNode(…).compile()`."""
    while isinstance(value.node, n.Call) and isinstance(value.node.callee, n.Attr):
        owners = [option for option in options(value.at(value.node.callee.owner)) if isinstance(option.node, n.Call)]
        if not owners or owners[0].node is value.node:
            break
        value = owners[0]
    return value


def is_generic(name: str) -> bool:
    return set(words(name)) <= _GENERIC


def name_at(site: Value) -> str:
    """A name from the code around an agent that has none; empty if all of them could be any agent's."""
    return next((name.strip("_") for name in _names_around(site) if not is_generic(name)), "")


def _names_around(site: Value) -> Iterator[str]:
    frame: Frame | None = site.frame
    chain = []
    while frame:
        chain.append(frame)
        frame = frame.parent
    yield getattr(site.node, "target", "")
    yield from (outer.scope.name for outer in chain if isinstance(outer.scope, n.Class))
    yield from (
        getattr(outer.call.node, "target", "") for outer in chain if outer.call and "agent" in outer.scope.name.lower()
    )
    yield from (outer.scope.name for outer in chain if re.search(r"(?i)agent|graph|bot|assistant", outer.scope.name))


def system_message(messages: Value | None) -> list[Passage]:
    for message in items(messages)[:4]:
        for option in options(message):
            role = scalar(field(option, "role", "type")) or (
                isinstance(option.node, n.Seq) and scalar(next(iter(items(option)), None))
            )
            if role in ("system", "developer") or "System" in n.last_name(option.node):
                return prompt_of(option)
    return []


def system_message_near(program: Program, scopes: Iterable[n.Scope]) -> list[Passage]:
    """The longest system message that is built within some scopes."""
    found = []
    for outer in scopes:
        module = outer.module
        built = [
            *(literal for literal in module.maps if _says_system(literal[0])),
            *calls_named(module, ("SystemMessage", "from_messages", "fromMessages")),
        ]
        for node, scope in built:
            if outer in scope.outwards():
                value = value_in(program, scope, node)
                found.append(system_message(argument(value, 0) if n.last_name(node).startswith("from") else value))
    return max(found, key=length, default=[])


def _says_system(mapping: n.Map) -> bool:
    return any(isinstance(item, n.Const) and item.value in ("system", "developer") for _, item in mapping.entries)
