"""Tools in any of the shapes that code gives them: functions, wrappers, classes, schemas and tables."""

import re

from rook_tui.domain.agent import Tool
from rook_tui.explore.code import nodes as n
from rook_tui.explore.code.literals import declared_fields, field, scalar, source_text, text_of
from rook_tui.explore.code.objects import class_of, super_call_of
from rook_tui.explore.code.program import Value
from rook_tui.explore.code.resolve import argument, dotted, entries, is_text, items, options
from rook_tui.explore.code.uses import called_by, uses
from rook_tui.explore.docstrings import summary_of
from rook_tui.explore.draft import Delegate, Toolbox
from rook_tui.explore.effects import writes
from rook_tui.explore.parameters import from_schema, from_signature, from_unpacking
from rook_tui.explore.servers import declared_servers
from rook_tui.text.strings import clip

NAME = ("name", "name_override", "tool_name", "toolName", "name_or_callable", "id")
SCHEMA = (
    *("parameters", "input_schema", "inputSchema", "schema", "args_schema", "params_json_schema", "inputs"),
    *("params", "args", "arguments", "input", "argsSchema", "parametersJsonSchema"),
)
BODY = (
    *("func", "function", "fn", "coroutine", "execute", "handler", "run", "_run", "forward", "_arun", "_call"),
    *("impl", "call", "callback", "on_invoke_tool"),
)
DESCRIPTION = ("description", "description_override", "tool_description", "desc", "doc", "help", "summary", "about")
_NAMES_IN_A_ROW = ("tool", "tool_name", "toolName")
HANDED_TO = ("agent", "agent_name", "agentName", "target")
_GROUPS = ("function_declarations", "functionDeclarations", "tools", "toolSpec", "function", "functions")
_WRITE_FLAGS = (
    "write",
    "writes",
    "mutates",
    "mutating",
    "side_effects",
    "sideEffects",
    "destructive",
    "is_write",
    "side_effect",
    "sideEffect",
    "isWrite",
    "mutation",
    "changes_state",
    "has_side_effects",
)
_READ_FLAGS = ("read_only", "readonly", "readOnly", "readOnlyHint", "read_only_hint")
_EFFECT_KEYS = ("kind", "effect", "access", "mode")
_EFFECTS = {"write": True, "mutation": True, "action": True, "read": False, "query": False}
_AGENT = re.compile(r"AgentTool$|[hH]andoff|\.(as_tool|asTool)$")
_MANY = re.compile(r"(?i:tool_?(kit|set|spec)|mcp|workbench)|[tT]ools(?![a-z])")
_HAS_TOOLS = re.compile(r"(?i)tool|search|agent|langchain|adk|strands|@ai-sdk|llama_index|agno")
_NO_NAME = re.compile(r"[{\n]|^$|.{65}")


def collect(toolbox: Toolbox, value: Value | None, key: str = "", depth: int = 0) -> None:
    """Add whatever tools a value holds. `key` is the name that a table files it under."""
    if value is None or depth > 8:
        return
    for option in options(value):
        node = option.node
        if isinstance(node, n.Seq | n.Concat) and not is_text(option) and not (depth and _row(toolbox, option, key)):
            for member in items(option):
                collect(toolbox, member, "", depth + 1)
        elif isinstance(node, n.Func):
            toolbox.add(tool := tool_from(option, key))
            toolbox.delegates.append(Delegate(option, "tool", tool.source, tool.name, tool.description))
        elif isinstance(node, n.Map):
            _mapping(toolbox, option, key, depth)
        elif isinstance(node, n.Class | n.Call):
            _made(toolbox, option, key, depth)
        elif isinstance(node, n.Const):
            if isinstance(node.value, str) and (key or re.fullmatch(r"[\w.-]+", node.value)):
                name = key or node.value
                said = node.value if " " in node.value else ""
                toolbox.add(
                    Tool(name=name, write=writes(name, said), description=clip(said, 600), source=option.source)
                )
        elif type(node) is n.Scope:
            collect(toolbox, option.at(_exports(option)), "", depth + 1)
        else:
            _ready_made(toolbox, option, key)


def _exports(module: Value) -> n.Map:
    scope = module.frame.scope
    if "TOOL_SPEC" in scope.bindings:
        return n.Map([(n.Const("toolSpec"), n.Name("TOOL_SPEC"))])
    return n.Map([(n.Const(name), n.Name(name)) for name in scope.bindings if _is_own_tool(scope, name)])


def _is_own_tool(scope: n.Scope, name: str) -> bool:
    node = scope.bindings[name][-1].node
    return isinstance(node, n.Func) or (isinstance(node, n.Call) and "tool" in n.last_name(node).lower())


def _row(toolbox: Toolbox, row: Value, key: str) -> bool:
    """`"name": (function, "description", {…})`, or the same with the name as its first cell."""
    cells = [option for cell in items(row) for option in options(cell)[:1]]
    functions = [cell for cell in cells if isinstance(cell.node, n.Func)]
    if not key and len(cells) > 1 and re.fullmatch(r"[\w.-]+", text_of(cells[0])):
        key, cells = text_of(cells[0]), cells[1:]
    if len(functions) != 1 or not key:
        return False
    tool = tool_from(functions[0], key)
    tool.description = next((text for cell in cells if " " in (text := text_of(cell))), tool.description)
    schemas = (from_schema(cell) for cell in cells if isinstance(cell.node, n.Map | n.Seq))
    tool.parameters = next(schemas, []) or tool.parameters
    tool.write = function_writes(key, tool.description, functions[0])
    toolbox.add(tool)
    return True


def _mapping(toolbox: Toolbox, mapping: Value, key: str, depth: int) -> None:
    pairs = entries(mapping)
    keys = dict(pairs)
    described = any(name in keys for name in (*DESCRIPTION, *SCHEMA, *BODY)) and (key or "name" in keys or "id" in keys)
    group = next((keys[name] for name in _GROUPS if name in keys), None)
    named = next((text_of(keys[name]) for name in _NAMES_IN_A_ROW if is_text_at(keys.get(name))), "")
    if named and not group and "name" not in keys and re.fullmatch(r"[\w.-]+", named) and not (key and described):
        _add(toolbox, tool_from(mapping, key or named), mapping)
    elif group and not any(isinstance(option.node, n.Func) for option in options(group)) and "name" not in keys:
        collect(toolbox, group, key, depth + 1)
    elif described or (is_text_at(keys.get("name")) and len(keys) < 6):
        _add(toolbox, tool_from(mapping, key), mapping)
    elif is_text_at(keys.get("type")):
        _hosted(toolbox, mapping, text_of(keys["type"]))
    elif key:
        toolbox.add(tool_from(mapping, key))
    else:
        for name, item in pairs:
            collect(toolbox, item, name or "", depth + 1)


def is_text_at(value: Value | None) -> bool:
    return any(map(is_text, options(value)))


def _hosted(toolbox: Toolbox, mapping: Value, kind: str) -> None:
    if kind in ("mcp", "function"):
        _ready_made(toolbox, mapping, "")
    else:
        toolbox.add(Tool(name=kind, write=writes(kind), source=mapping.source))


def _made(toolbox: Toolbox, made: Value, key: str, depth: int) -> None:
    origin, cls = dotted(made), class_of(made)
    if isinstance(made.node, n.Call) and _AGENT.search(origin):
        _delegate(toolbox, made, origin)
    elif cls and not _is_tool_class(made):
        toolbox.unknown(f"{n.last_name(cls.node)} at {made.source}")
    elif cls or (origin.endswith("Tool") and field(made, "name") and field(made, *SCHEMA, *DESCRIPTION)):
        _add(toolbox, tool_from(made, key), made)
    elif _MANY.search(origin.rpartition(".")[2]) or _MANY.search(n.last_name(made.node)) or "mcp" in origin.lower():
        inner = argument(made, 0 if re.search(r"FunctionToolset|load_tools$", origin) else None, "tools")
        collect(toolbox, inner, "", depth + 1)
        if not (attach(toolbox, made, ("tool", "add_function", "add_tool")) or inner):
            toolbox.connect(declared_servers(made), f"{n.last_name(made.node)} at {made.source}")
    elif n.last_name(made.node) == "ToolNode" or field(made, *_GROUPS[:2]):
        collect(toolbox, argument(made, 0, *_GROUPS), "", depth + 1)
    elif _defines_one(made):
        _add(toolbox, tool_from(made, key), made)
    elif re.search(r"(?i)tool|function", n.last_name(made.node)) and (inner := _wrapped(made)):
        collect(toolbox, inner, key, depth + 1)
    else:
        _ready_made(toolbox, made, key)


def _is_tool_class(made: Value) -> bool:
    schema = isinstance(made.node, n.Class) and declared_fields(made)
    return bool(field(made, *NAME[:-1], *BODY) or super_call_of(made) or schema)


def _wrapped(call: Value) -> Value | None:
    inner = argument(call, 0, *BODY, "tool")
    return inner if any(isinstance(option.node, n.Call | n.Class) for option in options(inner)) else None


def _defines_one(call: Value) -> bool:
    if not isinstance(call.node, n.Call):
        return False
    first = options(argument(call, 0))
    named = any(map(is_text, first)) and len(call.node.args) > 2
    return bool(named or field(call, *DESCRIPTION, *SCHEMA[:7], "name", "tool_name") or _function_of(call))


def _delegate(toolbox: Toolbox, call: Value, origin: str) -> None:
    assert isinstance(call.node, n.Call)
    callee, agent = call.node.callee, argument(call, 0, *HANDED_TO)
    if isinstance(callee, n.Attr) and callee.name.startswith("as"):
        agent = call.at(callee.owner)
    if "andoff" in origin:
        toolbox.delegates += handed_to(call, agent)
        return
    name = text_of(field(call, *NAME)) or text_of(field(agent, "name"))
    description = text_of(field(call, *DESCRIPTION, "toolDescription") or field(agent, "description"))
    for option in options(agent):
        toolbox.delegates.append(Delegate(text_of(option) or option, "tool", call.source, name or None, description))
    if name:
        toolbox.add(Tool(name=name, write=True, description=description, source=call.source))


def handed_to(call: Value, agent: Value | None) -> list[Delegate]:
    """From a framework's `handoff(agent, …)`, which may rename the tool and say what it is for."""
    tool = text_of(argument(call, None, "tool_name_override", "toolNameOverride", "name")) or None
    purpose = text_of(argument(call, None, "tool_description_override", "toolDescriptionOverride", "description"))
    return [Delegate(text_of(option) or option, "transfer", call.source, tool, purpose) for option in options(agent)]


def _add(toolbox: Toolbox, tool: Tool, value: Value) -> None:
    if _NO_NAME.search(tool.name):
        toolbox.unknown(f"a tool at {value.source}")
        return
    toolbox.add(tool)
    if function := _function_of(value):
        toolbox.delegates.append(Delegate(function, "tool", tool.source, tool.name, tool.description))


def _ready_made(toolbox: Toolbox, value: Value, key: str) -> None:
    """A library's ready-made tool is listed by its class; the name that the model sees may differ."""
    origin = dotted(value)
    last = origin.rpartition(".")[2]
    imported = isinstance(value.node, n.Import) or (isinstance(value.node, n.Call) and _is_imported(value))
    imported = imported and bool(_HAS_TOOLS.search(origin))
    if key or (imported and not _MANY.search(last) and "mcp" not in origin.lower() and last.isidentifier()):
        name = key or last
        toolbox.add(Tool(name=name, write=writes(name), source=value.source))
        if key or isinstance(value.node, n.Import):
            return
    toolbox.unknown(f"{n.last_name(value.node) or last or 'tools'} at {value.source}")


def _is_imported(call: Value) -> bool:
    assert isinstance(call.node, n.Call)
    found = options(call.at(call.node.callee))
    return any(isinstance(callee.node, n.Import) and not callee.node.module.startswith(".") for callee in found)


def _function_of(value: Value) -> Value | None:
    if isinstance(value.node, n.Func):
        return value
    given = [field(value, name) for name in BODY]
    if isinstance(value.node, n.Call) and not class_of(value):
        given += map(value.at, value.node.args)
        if isinstance(value.node.callee, n.Call):  # tool("name")(function)
            given.append(value.at(value.node.callee))
    return next((option for one in given for option in options(one) if isinstance(option.node, n.Func)), None)


def tool_from(value: Value, key: str = "", registration: Value | None = None) -> Tool:
    """One tool. What is said about it where it is registered or decorated outranks its function."""
    function = _function_of(value)
    body = function.node if function and isinstance(function.node, n.Func) else None
    marks = (
        [function.at(decorator) for decorator in body.decorators if "tool" in callee_name(decorator)]
        if function and body
        else []
    )
    said = [
        place for place in (registration, None if value is function else value, super_call_of(value), *marks) if place
    ]
    calls = [place for place in said if isinstance(place.node, n.Call) and not class_of(place)]
    loose = [call.at(arg) for call in calls for arg in call.node.args]  # type: ignore[attr-defined]
    texts = [text for given in loose if (text := text_of(given))]

    def told(names: tuple[str, ...]) -> Value | None:
        return next((found for place in said for name in names if (found := _own(place, name))), None)

    cls = class_of(value)
    is_own_class = cls and not (body and body.name and not isinstance(body.parent, n.Class))
    owner = cls.node if cls and is_own_class and isinstance(cls.node, n.Class) else body
    name = (
        key
        or text_of(told(NAME))
        or next((text for text in texts[:1] if len(text.split()) < 6 and text[-1] != "."), "")
    )
    name = name or (owner.name if owner else "") or getattr(value.node, "target", "")
    description = text_of(told(DESCRIPTION)) or next((text for text in texts if text != name), "")
    description = description or summary_of(owner.doc if owner else "")
    schema = told(SCHEMA) or next((given for given in loose if _is_schema(given)), None)
    parameters = from_schema(schema) or (from_signature(function) if function and not _is_authoritative(schema) else [])
    if function and not parameters and _is_unreadable(schema):
        parameters = from_unpacking(function)
    flag = _flag(told(("annotations",)), told(_WRITE_FLAGS), told(_READ_FLAGS))
    flag = _EFFECTS.get(text_of(told(_EFFECT_KEYS)).lower()) if flag is None else flag
    write = function_writes(name, description, function) if flag is None else flag
    place = registration or cls or value
    source = place.source if place.node.line > 1 else place.program.tree.locate(place.file, 1, name)
    return Tool(name=name, write=write, description=clip(description, 600), parameters=parameters, source=source)


def function_writes(name: str, description: str, function: Value | None) -> bool:
    if function is None:
        return writes(name, description)
    return writes(name, description, source_text(function), map(source_text, called_by(function)))


def _is_authoritative(schema: Value | None) -> bool:
    """Whether it lists all the parameters. An empty list or mapping is only a base class's default."""
    return any(getattr(option.node, "items", getattr(option.node, "entries", True)) for option in options(schema))


def _is_unreadable(schema: Value | None) -> bool:
    """As one from a library is. It may well have parameters."""
    return not any(isinstance(option.node, n.Call | n.Map | n.Seq | n.Class) for option in options(schema))


def _own(value: Value, name: str) -> Value | None:
    found = argument(value, None, name) if isinstance(value.node, n.Call) else None
    found = found or (field(value, name) if class_of(value) or not isinstance(value.node, n.Call) else None)
    if found and any(isinstance(option.node, n.Func) for option in options(found)):
        return found.at(n.Call(found, []))
    return found


def _is_schema(value: Value) -> bool:
    mappings = [
        option for option in options(value) if isinstance(option.node, n.Map | n.Class) or "zod" in dotted(option)
    ]
    return bool(mappings) and not field(value, *DESCRIPTION[:1], *BODY, "inputSchema", "readOnlyHint")


def callee_name(decorator: n.Call) -> str:
    callee = decorator.callee
    return (n.last_name(callee) + (n.last_name(callee.owner) if isinstance(callee, n.Attr) else "")).lower()


def _flag(annotations: Value | None, write: Value | None, read: Value | None) -> bool | None:
    if isinstance(known := scalar(write), bool):
        return known
    known = scalar(read or field(annotations, *_READ_FLAGS))
    return not known if isinstance(known, bool) else None


def attach(toolbox: Toolbox, owner: Value, methods: tuple[str, ...]) -> bool:
    """Add the tools that are registered on an object after it is made."""
    found = uses(owner, methods)
    for site in found:
        assert isinstance(site.node, n.Call)
        first = argument(site, 0)
        if isinstance(site.node.decorates, n.Func):
            function = site.at(site.node.decorates)
            toolbox.add(tool := tool_from(function, registration=site))
            toolbox.delegates.append(Delegate(function, "tool", tool.source, tool.name, tool.description))
        elif is_text_at(first) or field(site, "name"):
            _add(toolbox, tool_from(site), site)
        elif first:
            collect(toolbox, first)
        else:
            _applied(toolbox, site)
    return bool(found)


def _applied(toolbox: Toolbox, site: Value) -> None:
    """`server.tool()(function)`."""
    for call, _ in site.frame.scope.module.calls.get(n.last_name(site.node), ()):
        if call.callee is site.node:
            collect(toolbox, argument(site.at(call), 0))
