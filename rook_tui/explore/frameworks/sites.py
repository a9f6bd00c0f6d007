"""What recognisers share: finding calls, naming an unnamed agent, and its system message."""

import re
from collections.abc import Iterable, Iterator

from rook_tui.explore.code import nodes as n
from rook_tui.explore.code.frames import Frame, Value, frame_of, value_in
from rook_tui.explore.code.literals import Passage, field, length, prompt_of, scalar
from rook_tui.explore.code.objects import class_of, lineage
from rook_tui.explore.code.program import Program
from rook_tui.explore.code.resolve import argument, bound, dotted, items, options, readings
from rook_tui.explore.words import vocabulary, words

_GENERIC = vocabulary("""
    agent agents root main default graph builder workflow app executor result response res resp completion stream run
    runner create build make get init setup load llm model chain with tools tool index src lib route api py ts js post
    options message reply call self the new async react state loop core utils compiled flow handler server bound
""")
_PROMPT_NAME = re.compile(r"(?i)prompt|instruction|system|persona|preamble|policy|rules|guidelines")
_COMMANDS = re.compile(r"(?i)\b(never|always|must|do not|only)\b")
OPENING = (
    r"(?:You(?: are|'re|’re) (?:an?|the|[A-Z]\w+)\b|Act as |Your (?:job|role|task) is "
    r"|You (?:work|help|handle|answer|run|manage|assist|serve|support|triage|staff|act|book|take|look after) )"
)
"""How a system prompt begins."""
_ADDRESSES_MODEL = re.compile(rf"(^|[.#:\n]\s*){OPENING}")


def calls_named(module: n.Module, names: Iterable[str]) -> list[tuple[n.Call, n.Scope]]:
    """In the order of the source, under any alias that an import gives."""
    wanted = set(names)
    for alias, bindings in module.scope.bindings.items():
        if any(isinstance(each.node, n.Import) and n.last_name(each.node) in wanted for each in bindings):
            wanted.add(alias)
    return sorted((each for name in wanted for each in module.calls.get(name, ())), key=lambda each: each[0].line)


def each_time(program: Program, node: n.Node, scope: n.Scope) -> list[Value]:
    """The expression once for each time that it is reached."""
    return [Value(node, frame) for frame in readings(node, scope, frame_of(program, scope.module.scope))]


def origins(call: Value) -> list[str]:
    """The library's names for what is called: itself, or a base of the project's own class."""
    assert isinstance(call.node, n.Call)
    if n.last_name(call.node) == ("__init__" if call.file.endswith(".py") else "super"):
        own = next((each for each in call.frame.scope.outwards() if isinstance(each, n.Class) and each.parent), None)
        bases = [value_in(call.program, own.parent, base) for base in own.bases] if own and own.parent else []
        return [dotted(each) for base in bases for each in options(base)]
    if cls := class_of(call):
        line = lineage(cls)
        builds_itself = any({"__init__", "constructor"} & getattr(each.node, "bindings", {}).keys() for each in line)
        return [] if builds_itself else [dotted(each) for each in line]
    return [dotted(each) for each in options(call.at(call.node.callee))]


def chain_start(value: Value) -> Value:
    """The start of a chain such as `StateGraph(…).addNode(…).compile()`."""
    while isinstance(value.node, n.Call) and isinstance(value.node.callee, n.Attr):
        owners = [each for each in options(value.at(value.node.callee.owner)) if isinstance(each.node, n.Call)]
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
    yield from (each.scope.name for each in chain if isinstance(each.scope, n.Class))
    yield from (
        getattr(each.call.node, "target", "") for each in chain if each.call and "agent" in each.scope.name.lower()
    )
    yield from (each.scope.name for each in chain if re.search(r"(?i)agent|graph|bot|assistant", each.scope.name))


def system_message(messages: Value | None) -> list[Passage]:
    for message in items(messages)[:4]:
        for each in options(message):
            role = scalar(field(each, "role", "type")) or (
                isinstance(each.node, n.Seq) and scalar(next(iter(items(each)), None))
            )
            if role in ("system", "developer") or "System" in n.last_name(each.node):
                return prompt_of(each)
    return []


def system_message_near(program: Program, scopes: Iterable[n.Scope]) -> list[Passage]:
    """The longest system message that is built within some scopes."""
    found = []
    for outer in scopes:
        module = outer.module
        built = [
            *(each for each in module.maps if _says_system(each[0])),
            *calls_named(module, ("SystemMessage", "from_messages", "fromMessages")),
        ]
        for node, scope in built:
            if outer in scope.outwards():
                value = value_in(program, scope, node)
                found.append(system_message(argument(value, 0) if n.last_name(node).startswith("from") else value))
    return max(found, key=length, default=[])


def _says_system(mapping: n.Map) -> bool:
    return any(isinstance(item, n.Const) and item.value in ("system", "developer") for _, item in mapping.entries)


def prompt_constant(program: Program, files: Iterable[str], *, sure: bool = False) -> Value | None:
    """The constant that reads most like a system prompt, in the first of the files that has one."""
    for file in files:
        with program.search.briefly():
            ranked = [(_likeness(name, value), value) for name, value in _texts(program, program.module(file))]
        rank, best = max(ranked, key=lambda each: each[0], default=((0, 0), None))
        if rank[0] >= (2 if sure else 1):
            return best
    return None


def _texts(program: Program, module: n.Module) -> Iterator[tuple[str, Value]]:
    """What has a prompt's name, and any string that opens as one does."""
    for scope in module.scopes:
        frame = frame_of(program, scope)
        for name, bindings in scope.bindings.items():
            given = isinstance(bindings[-1].node, n.Param | n.Class) and not getattr(bindings[-1].node, "default", None)
            if (_PROMPT_NAME.search(name) and not given) or _opens_as_prompt(bindings[-1].node):
                yield from ((name, each) for one in bound(frame, name) for each in options(one))
    for write in (each for owner in ("self", "this") for each in module.writes.get(owner, ())):
        if _opens_as_prompt(write.value):
            yield "", value_in(program, write.scope, write.value)
    for mapping, scope in module.maps:
        yield from (("", value_in(program, scope, item)) for _, item in mapping.entries if _opens_as_prompt(item))


def _opens_as_prompt(node: n.Node) -> bool:
    while isinstance(node, n.Concat) and node.parts:
        node = node.parts[0]
    return isinstance(node, n.Const) and bool(re.match(rf"\s*{OPENING}", str(node.value)))


def _likeness(name: str, value: Value) -> tuple[int, int]:
    text = "".join(each.text for each in prompt_of(value))
    if len(text) < 25 or " " not in text:
        return 0, 0
    named = bool(re.search(r"(?i)system|instructions|persona|preamble", name))
    commands = len(text) > 80 and bool(_COMMANDS.search(text))
    return 2 * bool(_ADDRESSES_MODEL.search(text[:400])) + named + ("prompt" in name.lower()) + commands, len(text)
